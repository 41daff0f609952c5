//! Starts the programs that a build needs.

use std::{env, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

pub(crate) const WASM_TARGET: &str = "wasm32-unknown-unknown";

/// What cargo tells a program or build script about its own package. A nested cargo would take
/// these for the user's settings, and build the wrong thing or build it again.
const INHERITED: &str = "CARGO CARGO_ENCODED_RUSTFLAGS CLIPPY_ARGS DEBUG HOST NUM_JOBS OPT_LEVEL \
    OUT_DIR PROFILE RUSTC RUSTC_LINKER RUSTC_WORKSPACE_WRAPPER RUSTDOC TARGET";
const INHERITED_PREFIXES: [&str; 4] =
    ["CARGO_CFG_", "CARGO_FEATURE_", "CARGO_MANIFEST_", "CARGO_PKG_"];

/// Prepares to run `program`, which is found on `PATH`.
pub fn command(program: &str) -> Result<Command> {
    let mut command = Command::new(which::which(program).ok().with_context(|| {
        format!("`{program}` was not found; install it, or add its folder to PATH")
    })?);
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        let prefixed = INHERITED_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
        if prefixed || INHERITED.split(' ').any(|inherited| inherited == name) {
            command.env_remove(name);
        }
    }
    Ok(command)
}

/// Has rustup add the browser's target, unless Rust can already build for it.
pub(crate) fn add_wasm_target() -> Result<()> {
    let mut rustc = command("rustc")?;
    let library = rustc.args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?;
    if Path::new(String::from_utf8_lossy(&library.stdout).trim()).is_dir() {
        return Ok(());
    }
    eprintln!("Adding Rust's {WASM_TARGET} target with rustup");
    Command::new("rustup").args(["target", "add", WASM_TARGET]).run().with_context(|| {
        format!(
            "Rust cannot build for the browser, and rustup could not add that; install Rust from \
             https://rustup.rs and run `rustup target add {WASM_TARGET}`"
        )
    })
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
