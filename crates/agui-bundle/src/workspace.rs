//! Compiles a workspace's crates for the browser.

use std::{
    env::{self, consts::EXE_SUFFIX},
    fs,
    path::{self, Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::{
    generated,
    tools::{Run, WASM_TARGET, add_wasm_target, command},
};

/// Tells a build script which project is being built. Its own crate may lie far from that.
const PROJECT: &str = "AGUI_PROJECT";

/// Whether to build quickly or to build something small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// Unoptimised, with function names in stack traces.
    Dev,
    /// Optimised, minified and compressed.
    Release,
}

impl Profile {
    /// The folder under `target` that native programs of this profile land in.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Dev => "debug",
            Self::Release => "release",
        }
    }
}

/// A crate that runs in the browser, and the one feature that it is built with.
#[derive(Clone, Copy, Debug)]
pub struct BrowserCrate<'a> {
    pub(crate) package: &'a str,
    feature: &'static str,
    /// Whether it has a panic hook. Without one, a release can drop the messages.
    pub(crate) prints_panics: bool,
}

impl<'a> BrowserCrate<'a> {
    /// The runtime behind `elements.js`.
    pub const ELEMENTS: Self =
        Self { package: "agui-elements", feature: "standalone", prints_panics: false };
    /// The overlay behind `inspector.js`.
    pub const INSPECTOR: Self =
        Self { package: "agui-inspector", feature: "overlay", prints_panics: false };

    /// A product's own crate.
    pub fn app(package: &'a str) -> Self {
        Self { package, feature: "hydrate", prints_panics: true }
    }

    /// Whether its built-in components are served apart. A product is likely to use them.
    pub(crate) fn is_split(self) -> bool {
        self.package == Self::ELEMENTS.package
    }
}

/// A checkout, and where it is built.
#[derive(Debug)]
pub struct Workspace {
    /// The folder of the root `Cargo.toml`.
    pub root: PathBuf,
    /// Cargo's target folder.
    pub target: PathBuf,
    /// The folder with the npm packages to use.
    project: PathBuf,
}

impl Workspace {
    /// Installs the wasm32 target if it is missing.
    pub fn new(root: &Path, target: &Path) -> Result<Self> {
        add_wasm_target()?;
        let (root, target) = (path::absolute(root)?, path::absolute(target)?);
        Ok(Self { project: root.clone(), root, target })
    }

    /// For a build script: uses the npm packages of the project whose xtask has started the build.
    pub(crate) fn within_project(self) -> Self {
        Self { project: env::var_os(PROJECT).map_or(self.project, PathBuf::from), ..self }
    }

    /// Prepares `cargo SUBCOMMAND` in the root.
    pub fn cargo(&self, subcommand: &str) -> Result<Command> {
        let mut cargo = command("cargo")?;
        cargo.current_dir(&self.root).arg(subcommand);
        cargo.env("CARGO_TARGET_DIR", &self.target).env(PROJECT, &self.project);
        Ok(cargo)
    }

    /// Prepares `cargo SUBCOMMAND` for one crate alone, on wasm32. Built together with the rest, it
    /// would get the server's features.
    pub fn cargo_for_browser(&self, subcommand: &str, krate: BrowserCrate) -> Result<Command> {
        let mut cargo = self.nested_cargo(subcommand)?;
        cargo.args(["--package", krate.package, "--target", WASM_TARGET]);
        cargo.args(["--no-default-features", "--features", krate.feature]);
        Ok(cargo)
    }

    /// Prepares a program from the project's `node_modules`, if it is installed.
    pub fn npm_tool(&self, name: &str) -> Option<Command> {
        let folder = self.project.join("node_modules").join(".bin");
        let mut command = Command::new(which::which_in(name, Some(folder), ".").ok()?);
        command.current_dir(&self.root);
        Some(command)
    }

    /// Whether a release build can be made as small as possible. It works without.
    pub fn can_shrink(&self) -> bool {
        self.npm_tool("wasm-opt").is_some() && self.npm_tool("esbuild").is_some()
    }

    /// The files and manifests that the last build of `krate` read from this checkout.
    pub(crate) fn sources(&self, krate: BrowserCrate, profile: Profile) -> Result<Vec<PathBuf>> {
        let rule = fs::read_to_string(self.wasm_file(krate, profile).with_extension("d"))?;
        let mut sources = prerequisites(&rule).context("cargo's dependency file has no rule")?;
        let folders = sources.iter().flat_map(|source| source.ancestors());
        let folders = folders.filter(|folder| folder.starts_with(&self.root));
        let manifests: Vec<_> = folders.map(|folder| folder.join("Cargo.toml")).collect();
        sources.extend(manifests.into_iter().filter(|manifest| manifest.is_file()));
        sources.push(self.root.join("Cargo.lock"));
        sources.sort();
        sources.dedup();
        Ok(sources)
    }

    pub(crate) fn compile(&self, krate: BrowserCrate, profile: Profile) -> Result<PathBuf> {
        let mut cargo = self.cargo_for_browser("rustc", krate)?;
        cargo.args(["--lib", "--crate-type", "cdylib"]);
        if profile == Profile::Release {
            cargo.args(["--profile", "wasm-release"]);
        }
        if krate.is_split() {
            cargo.args(["--", "-Clink-arg=--emit-relocs"]);
        }
        cargo.run()?;
        Ok(self.wasm_file(krate, profile))
    }

    pub(crate) fn compile_bundler(&self) -> Result<PathBuf> {
        let mut cargo = self.nested_cargo("build")?;
        cargo.args(["--package", "agui-bundle", "--bin", "bundler", "--profile", "bundler"]);
        if self.root.join("crates").join("agui-bundle").is_dir() {
            cargo.args(["--features", "bundler"]);
        } else {
            let host = self.wasm_target().join("bundler-host");
            generated::bundler_host(&host, &self.root)?;
            cargo.arg("--manifest-path").arg(host.join("Cargo.toml"));
        }
        cargo.run()?;
        Ok(self.wasm_target().join("bundler").join(format!("bundler{EXE_SUFFIX}")))
    }

    /// A folder of its own, because cargo keeps the usual one locked while a build script runs.
    pub(crate) fn wasm_target(&self) -> PathBuf {
        self.target.join("wasm")
    }

    fn nested_cargo(&self, subcommand: &str) -> Result<Command> {
        let mut cargo = self.cargo(subcommand)?;
        // Build scripts are not given RUSTFLAGS, so xtask must build without them to match.
        cargo.env("CARGO_TARGET_DIR", self.wasm_target()).env_remove("RUSTFLAGS");
        Ok(cargo)
    }

    fn wasm_file(&self, krate: BrowserCrate, profile: Profile) -> PathBuf {
        let folder = if profile == Profile::Release { "wasm-release" } else { "debug" };
        let name = format!("{}.wasm", krate.package.replace('-', "_"));
        self.wasm_target().join(WASM_TARGET).join(folder).join(name)
    }
}

/// Reads a Makefile rule, in which a backslash protects a space inside a path.
fn prerequisites(rule: &str) -> Option<Vec<PathBuf>> {
    let list = rule.lines().next()?.split_once(": ")?.1.replace("\\ ", "\0");
    Some(list.split(' ').map(|path| path.replace('\0', " ").into()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_keep_their_spaces_and_drive_letters() {
        let found = prerequisites("C:\\a.wasm: C:\\My\\ Work\\lib.rs /项目/b.js\r\n").unwrap();
        assert_eq!(found, [Path::new("C:\\My Work\\lib.rs"), Path::new("/项目/b.js")]);
    }
}
