//! Builds, runs, tests and benchmarks this workspace. `cargo xtask help` lists the commands.

mod build;
mod check;
mod dev;
mod measure;
mod package;
mod python;
mod reload;
mod setup;

use std::{env, path::Path, process::ExitCode};

use agui_bundle::{Profile, Workspace};
use anyhow::{Context, Result, bail};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  dev                          Run the product; rebuild and reload it on each change
  example                      Run the qiankun portal with its React, Vue and Leptos apps
  test [ARGS]                  Run the Rust and Python tests, then Playwright with ARGS
  lint                         Check the formatting, lints and types of Rust, JavaScript and Python
  build [--dev] [agui|server]  Build the programs and the site, for release unless --dev
  build [--dev] package        Build the npm package in packages/elements
  bench [NAME] [ARGS]          Measure a release build beside its peers
  simulate [N]                 Run the protocol through N random schedules (100000)";

fn main() -> ExitCode {
    let args: Vec<String> = env::args().skip(1).collect();
    match run(&args.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(args: &[&str]) -> Result<()> {
    match args {
        ["dev"] => dev::dev(&workspace()?),
        ["example"] => package::example(&workspace()?),
        ["build", "package"] => package::build(&workspace()?, Profile::Release),
        ["build", "--dev", "package"] => package::build(&workspace()?, Profile::Dev),
        ["test", rest @ ..] => check::test(&workspace()?, rest),
        ["lint"] => check::lint(&workspace()?),
        ["build", rest @ ..] => build::build(&workspace()?, rest),
        ["bench", rest @ ..] => measure::bench(&workspace()?, rest),
        ["simulate"] => measure::simulate(&workspace()?, "100000"),
        ["simulate", schedules] => measure::simulate(&workspace()?, schedules),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("`{}` is not a command\n\n{USAGE}", args.join(" ")),
    }
}

fn workspace() -> Result<Workspace> {
    // Read now and not at compile time, because cargo does not rebuild a checkout that has moved.
    let package = env::var_os("CARGO_MANIFEST_DIR").context("run this as `cargo xtask`")?;
    let root = Path::new(&package).parent().context("xtask has no workspace")?;
    // This program is TARGET/PROFILE/xtask, wherever the user has put TARGET.
    let program = env::current_exe()?;
    Workspace::new(root, program.ancestors().nth(2).context("xtask has no target folder")?)
}

/// Announces the next step.
fn step(doing: &str) {
    eprintln!("==> {doing}");
}
