//! Runs, tests and builds a product made with agui: the commands behind `cargo xtask`.
//!
//! They read the `[[workspace.metadata.leptos]]` table, as cargo-leptos does. A project's
//! `xtask/src/main.rs` is:
//!
//! ```
//! fn main() -> std::process::ExitCode {
//!     agui_xtask::run(agui_xtask::commands)
//! }
//! ```

mod dev;
mod product;
mod reload;
#[doc(hidden)]
pub mod setup;
mod test;

use std::{
    env,
    path::{Path, PathBuf},
    process::ExitCode,
};

use agui_bundle::{Profile, Workspace};
use anyhow::{Context, Result, bail};

#[doc(hidden)]
pub use self::product::{Product, metadata};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  dev [ARGS]     Run the product with ARGS; rebuild and reload it on each change
  test [ARGS]    Run the Rust tests, then Playwright with ARGS
  build [--dev]  Build one binary with the site inside; with --dev, a debug build and its site";

/// Calls `commands` with the program's arguments, and prints its error.
pub fn run(commands: impl FnOnce(&[&str]) -> Result<()>) -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    match commands(&args.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Carries out `dev`, `test`, `build` or `help`.
pub fn commands(args: &[&str]) -> Result<()> {
    let product = || Product::new(workspace()?);
    let build =
        |profile| product()?.build(profile).map(|it| step(&format!("Built {}", it.display())));
    match args {
        ["dev", rest @ ..] => product()?.dev(rest),
        ["test", rest @ ..] => product()?.test(rest),
        ["build"] => build(Profile::Release),
        ["build", "--dev"] => build(Profile::Dev),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("`{}` is not a command\n\n{USAGE}", args.join(" ")),
    }
}

/// The workspace of the `xtask` that is running.
#[doc(hidden)]
pub fn workspace() -> Result<Workspace> {
    // This program is TARGET/PROFILE/xtask, wherever the user has put TARGET.
    let program = env::current_exe()?;
    Workspace::new(&root()?, program.ancestors().nth(2).context("xtask has no target folder")?)
}

/// The folder above the `xtask` that is running.
#[doc(hidden)]
pub fn root() -> Result<PathBuf> {
    // Read now and not at compile time, because cargo does not rebuild a checkout that has moved.
    let package = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    Ok(Path::new(&package).parent().context("xtask has no workspace")?.into())
}

/// Announces the next step.
#[doc(hidden)]
pub fn step(doing: &str) {
    eprintln!("==> {doing}");
}
