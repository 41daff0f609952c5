//! A product as its manifest describes it, and how to build it.

use std::{
    env::consts::EXE_SUFFIX,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use agui_bundle::{BrowserCrate, Profile, Run, Workspace};
use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{setup, step};

/// A server, and the crate that it sends to browsers.
#[derive(Debug)]
pub struct Product {
    /// Where it is.
    pub workspace: Workspace,
    /// Its `[[workspace.metadata.leptos]]` table.
    settings: Value,
    /// The folders of the workspace's crates.
    crates: Vec<PathBuf>,
}

/// What `cargo metadata` says with these options.
pub fn metadata(workspace: &Workspace, options: &[&str]) -> Result<Value> {
    let mut cargo = workspace.cargo("metadata")?;
    let output = cargo.arg("--format-version=1").args(options).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "cargo cannot read the workspace's manifests");
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// The name and the folder of each package in that.
pub(crate) fn packages(metadata: &Value) -> impl Iterator<Item = (&str, &Path)> {
    metadata["packages"].as_array().into_iter().flatten().filter_map(|package| {
        Some((package["name"].as_str()?, Path::new(package["manifest_path"].as_str()?).parent()?))
    })
}

impl Product {
    /// Reads the workspace's first `[[workspace.metadata.leptos]]` table.
    pub fn new(workspace: Workspace) -> Result<Self> {
        let metadata = metadata(&workspace, &["--no-deps"])?;
        let crates = packages(&metadata).map(|(_, folder)| folder.into()).collect();
        Ok(Self { workspace, settings: metadata["metadata"]["leptos"][0].clone(), crates })
    }

    /// Builds the site and the server, and gives the server's path. A release has the site inside.
    pub fn build(&self, profile: Profile) -> Result<PathBuf> {
        let name = self.setting("bin-package")?;
        let mut cargo = self.cargo_build(profile, &[name])?;
        if profile == Profile::Release {
            setup::root_packages(&self.workspace)?;
            cargo.env("AGUI_EMBED_SITE", self.site()?);
        }
        self.build_site(profile)?;
        step(&format!("Building {name}"));
        cargo.run()?;
        Ok(self.program(profile, name))
    }

    /// Builds the site: the public files, and the bundle in `pkg`.
    pub fn build_site(&self, profile: Profile) -> Result<()> {
        step("Building the site");
        let public = self.workspace.root.join(self.setting("assets-dir")?);
        let (app, stem) = (self.app()?, self.setting("name")?);
        self.workspace.build_site(app, stem, profile, &public, &self.site()?)
    }

    /// Prepares the build of these programs.
    pub fn cargo_build(&self, profile: Profile, names: &[&str]) -> Result<Command> {
        let mut cargo = self.workspace.cargo("build")?;
        // With `--workspace`, dependencies get the same features whichever program is named.
        cargo.arg("--workspace").args(names.iter().flat_map(|name| ["--bin", name]));
        // `--examples` turns on the features that tests add, so they do not compile all again.
        cargo.arg(if profile == Profile::Release { "--release" } else { "--examples" });
        Ok(cargo)
    }

    /// Where a program of the workspace is, once it is built.
    pub fn program(&self, profile: Profile, name: &str) -> PathBuf {
        self.workspace.target.join(profile.folder()).join(format!("{name}{EXE_SUFFIX}"))
    }

    /// The crate for the browser.
    pub fn app(&self) -> Result<BrowserCrate<'_>> {
        self.setting("lib-package").map(BrowserCrate::app)
    }

    /// The variables that tell browser tests where the server and its site are.
    pub fn locations(&self, profile: Profile) -> Result<[(&'static str, PathBuf); 2]> {
        let server = self.program(profile, self.setting("bin-package")?);
        Ok([("AGUI_SERVER_BIN", server), ("LEPTOS_SITE_ROOT", self.site()?)])
    }

    /// The files and folders whose change calls for another build.
    pub(crate) fn sources(&self) -> Vec<PathBuf> {
        let more = self.settings["watch-additional-files"].as_array().into_iter().flatten();
        let named = more.chain([&self.settings["assets-dir"]]).filter_map(Value::as_str);
        let named = named.chain(["Cargo.toml"]).map(|name| self.workspace.root.join(name));
        let crates = self.crates.iter().map(|folder| {
            // The root has the target folder in it.
            if *folder == self.workspace.root { folder.join("src") } else { folder.clone() }
        });
        named.chain(crates).collect()
    }

    pub(crate) fn setting(&self, name: &str) -> Result<&str> {
        self.settings[name].as_str().with_context(|| {
            format!("`{name}` is missing from [[workspace.metadata.leptos]] in Cargo.toml")
        })
    }

    pub(crate) fn reload_port(&self) -> u64 {
        self.settings["reload-port"].as_u64().unwrap_or(3001)
    }

    fn site(&self) -> Result<PathBuf> {
        let site = self.workspace.root.join(self.setting("site-root")?);
        // Each build empties it.
        let is_safe = !site.join("Cargo.toml").exists()
            && !self.sources().iter().any(|it| it.starts_with(&site) || site.starts_with(it));
        ensure!(
            is_safe,
            "`site-root` holds sources; give it a folder of its own, as `target/site`"
        );
        Ok(site)
    }
}
