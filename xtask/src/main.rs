//! Builds, runs, tests and benchmarks this workspace. `cargo xtask help` lists the commands.

mod build;
mod check;
mod dist;
mod measure;
mod package;
mod python;
mod setup;
mod template;

use std::process::ExitCode;

use agui_bundle::Profile;
use agui_template::Source;
use agui_xtask::{Product, step, workspace};
use anyhow::{Result, bail};

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  dev [ARGS]                   Run the product with ARGS; rebuild and reload it on each change
  new DIR                      Make a product of your own that depends on this clone
  example                      Run the qiankun portal with its React, Vue and Leptos apps
  test [ARGS]                  Run the Rust and Python tests, then Playwright with ARGS
  template                     Test a new project on the packaged crates, and the tutorial in it
  lint                         Check the formatting, lints and types of Rust, JavaScript and Python
  licenses                     Check the licences of all crates against deny.toml
  build [--dev] [agui|server]  Build the programs and the site, for release unless --dev
  build [--dev] package        Build the npm package in packages/elements
  dist [--dev]                 Put the crates, the npm tarball and the wheel in target/dist
  bench [NAME] [ARGS]          Measure a release build beside its peers
  weigh                        Check the size of a release of the elements against its budget
  simulate [N]                 Run the protocol through N random schedules (100000)";

fn main() -> ExitCode {
    agui_xtask::run(run)
}

fn run(args: &[&str]) -> Result<()> {
    let product = || Product::new(workspace()?);
    match args {
        ["dev", rest @ ..] => product()?.dev(rest),
        ["new", folder] => {
            let source = Source::Checkout(agui_xtask::root()?);
            agui_template::create(folder.as_ref(), None, &source).map(|next| println!("{next}"))
        }
        ["licenses"] => check::licenses(&workspace()?),
        ["template"] => template::check(&workspace()?),
        ["dist"] => dist::dist(&workspace()?, Profile::Release),
        ["dist", "--dev"] => dist::dist(&workspace()?, Profile::Dev),
        ["example"] => package::example(&product()?),
        ["build", "package"] => package::build(&workspace()?, Profile::Release),
        ["build", "--dev", "package"] => package::build(&workspace()?, Profile::Dev),
        ["test", rest @ ..] => check::test(&product()?, rest),
        ["lint"] => check::lint(&product()?),
        ["build", rest @ ..] => build::build(&product()?, rest),
        ["bench", rest @ ..] => measure::bench(&product()?, rest),
        ["weigh"] => measure::weigh(&workspace()?),
        ["simulate"] => measure::simulate(&workspace()?, "100000"),
        ["simulate", schedules] => measure::simulate(&workspace()?, schedules),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => bail!("`{}` is not a command\n\n{USAGE}", args.join(" ")),
    }
}
