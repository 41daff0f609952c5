//! Finds the programs that a build needs, and installs those that are missing.

use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

pub(crate) const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// conda-forge has the wasm32 library for few versions, and it must match the compiler exactly.
const CONDA_RUST: &str = "1.96.0";

/// What cargo tells a program or build script about its own package. A nested cargo would take
/// these for the user's settings, and build the wrong thing or build it again.
const INHERITED: &str = "CARGO CARGO_ENCODED_RUSTFLAGS CLIPPY_ARGS DEBUG HOST NUM_JOBS OPT_LEVEL \
    OUT_DIR PROFILE RUSTC RUSTC_LINKER RUSTC_WORKSPACE_WRAPPER RUSTDOC TARGET";
const INHERITED_PREFIXES: [&str; 4] =
    ["CARGO_CFG_", "CARGO_FEATURE_", "CARGO_MANIFEST_", "CARGO_PKG_"];

/// A search path for programs, which the programs started from it inherit.
#[derive(Clone, Debug)]
pub struct Tools {
    path: OsString,
}

impl Tools {
    /// The user's own `PATH`.
    pub fn system() -> Self {
        Self { path: env::var_os("PATH").unwrap_or_default() }
    }

    /// A Rust toolchain that can build for the browser: the user's, if it has wasm32 or rustup can
    /// add it, or else conda-forge's.
    pub fn rust_with_wasm() -> Result<Self> {
        let name = format!("rust-{CONDA_RUST}");
        let installed = [Self::system(), Self::under(&cache(&name)?)?];
        if let Some(tools) = installed.into_iter().find(Self::has_wasm) {
            return Ok(tools);
        }
        eprintln!("Adding Rust's {WASM_TARGET} target with rustup");
        let added = Command::new("rustup").args(["target", "add", WASM_TARGET]).run();
        if added.is_ok() && Self::system().has_wasm() {
            return Ok(Self::system());
        }
        let packages =
            [format!("rust={CONDA_RUST}"), format!("rust-std-{WASM_TARGET}={CONDA_RUST}")];
        Self::from_conda(&name, &packages.each_ref().map(String::as_str), Self::has_wasm)
            .with_context(|| {
                format!(
                    "Rust cannot build for the browser, and rustup could not add that; install \
                     Rust from https://rustup.rs and run `rustup target add {WASM_TARGET}`"
                )
            })
    }

    /// Puts conda-forge's `packages` first on the path, installing them in `~/.cache/agui/NAME`
    /// unless what is there already `works`.
    pub fn from_conda(name: &str, packages: &[&str], works: fn(&Self) -> bool) -> Result<Self> {
        let prefix = cache(name)?;
        let tools = Self::under(&prefix)?;
        if !works(&tools) {
            let (list, place) = (packages.join(" and "), prefix.display());
            eprintln!("Installing {list} from conda-forge into {place}");
            let mut micromamba = Self::system().command("micromamba")?;
            micromamba.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]);
            micromamba.arg(&prefix).args(packages).run()?;
            ensure!(works(&tools), "what was installed does not work; delete {place} to try again");
        }
        Ok(tools)
    }

    /// Prepares to run `program`.
    pub fn command(&self, program: &str) -> Result<Command> {
        let found = which::which_in(program, Some(&self.path), ".");
        let mut command = Command::new(found.ok().with_context(|| {
            format!("`{program}` was not found; install it, or add its folder to PATH")
        })?);
        for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
            let prefixed = INHERITED_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
            if prefixed || INHERITED.split(' ').any(|inherited| inherited == name) {
                command.env_remove(name);
            }
        }
        command.env("PATH", &self.path);
        Ok(command)
    }

    /// What `program` prints, if it exists and succeeds.
    pub fn ask(&self, program: &str, args: &[&str]) -> Option<String> {
        let output = self.command(program).ok()?.args(args).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    fn under(prefix: &Path) -> Result<Self> {
        // The last two are where conda puts programs on Windows.
        let own = [prefix.join("bin"), prefix.join("Library").join("bin"), prefix.to_owned()];
        let path = env::join_paths(own.into_iter().chain(env::split_paths(&Self::system().path)))?;
        Ok(Self { path })
    }

    fn has_wasm(&self) -> bool {
        self.ask("rustc", &["--print", "target-libdir", "--target", WASM_TARGET])
            .is_some_and(|library| Path::new(&library).is_dir())
    }
}

fn cache(name: &str) -> Result<PathBuf> {
    let home = env::home_dir().context("there is no home folder to install tools in; set HOME")?;
    Ok(home.join(".cache").join("agui").join(name))
}

/// Running a command for its effect.
pub trait Run {
    /// Waits for the command, and fails with its command line unless it succeeds.
    fn run(&mut self) -> Result<()>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let program = Path::new(self.get_program()).file_name().unwrap_or_default();
        let words: Vec<_> = [program].into_iter().chain(self.get_args()).collect();
        let line = words.join(" ".as_ref()).display().to_string();
        let status = self.status().with_context(|| format!("could not start `{line}`"))?;
        ensure!(status.success(), "`{line}` failed ({status})");
        Ok(())
    }
}
