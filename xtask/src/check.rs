//! `cargo xtask test` and `cargo xtask lint`.

use std::process::Command;

use agui_bundle::{BrowserCrate, Profile, Run, Workspace};
use anyhow::{Context, Result};

use crate::{build, package, python, setup, step};

pub fn test(workspace: &Workspace, playwright_args: &[&str]) -> Result<()> {
    let programs = [("CHROMIUM", setup::chromium()?), ("AGUI_NGINX", setup::nginx()?)];
    setup::root_packages(workspace)?;
    let example_agents = python::example_agents(workspace)?;

    // Building the programs together with the tests gives their dependencies one set of features.
    step("Building the programs and their tests");
    workspace.cargo("build")?.args(["--workspace", "--bins", "--tests"]).run()?;
    step("Running the Rust tests");
    workspace.cargo("test")?.args(["--workspace", "--quiet"]).run()?;
    python::test(workspace)?;

    build::site(workspace, Profile::Dev)?;
    package::build(workspace, Profile::Dev)?;
    step("Running the browser tests");
    let mut playwright = npm_tool(workspace, "playwright")?;
    playwright.args(["test", "--config", "end2end"]).args(playwright_args).envs(example_agents);
    playwright.envs(programs).envs(build::locations(workspace, Profile::Dev)).run()
}

pub fn lint(workspace: &Workspace) -> Result<()> {
    const STRICT: [&str; 4] = ["--all-targets", "--", "-D", "warnings"];
    setup::root_packages(workspace)?;

    step("Checking the formatting");
    let formatted = workspace.cargo("fmt")?.args(["--all", "--check"]).run();
    formatted.context("Rust is not formatted; run `cargo fmt --all`")?;
    let formatted = npm_tool(workspace, "prettier")?.args(["--check", "."]).run();
    formatted.context("JavaScript or CSS is not formatted; run `npx prettier --write .`")?;

    step("Checking the JavaScript");
    npm_tool(workspace, "eslint")?.args(["--max-warnings", "0"]).run()?;
    npm_tool(workspace, "tsc")?.run()?;
    python::lint(workspace)?;

    step("Checking the Rust for the server");
    let everything = ["--workspace", "--features", "agui-bundle/bundler"];
    workspace.cargo("clippy")?.args(everything).args(STRICT).run()?;
    step("Checking the Rust for the browser");
    for krate in [BrowserCrate::ELEMENTS, BrowserCrate::APP] {
        workspace.cargo_for_browser("clippy", krate)?.args(STRICT).run()?;
    }
    Ok(())
}

fn npm_tool(workspace: &Workspace, name: &str) -> Result<Command> {
    workspace.npm_tool(name).with_context(|| format!("`{name}` is missing; run `npm ci`"))
}
