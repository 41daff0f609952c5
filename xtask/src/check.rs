//! `cargo xtask test` and `cargo xtask lint`.

use std::process::Command;

use agui_bundle::{BrowserCrate, Profile, Run, Workspace};
use agui_xtask::{Product, setup::npm_tool};
use anyhow::{Context, Result};

use crate::{build, package, python, setup, step};

pub fn test(product: &Product, playwright_args: &[&str]) -> Result<()> {
    let workspace = &product.workspace;
    let redis = ("AGUI_TEST_REDIS", setup::redis()?);
    let programs =
        [redis.clone(), ("CHROMIUM", setup::chromium()?), ("AGUI_NGINX", setup::nginx()?)];
    setup::root_packages(workspace)?;
    let python = python::example_agents(workspace)?;

    // Building the programs together with the tests gives their dependencies one set of features.
    step("Building the programs and their tests");
    workspace.cargo("build")?.args(["--workspace", "--bins", "--tests"]).run()?;
    step("Running the Rust tests");
    workspace.cargo("test")?.args(["--workspace", "--quiet"]).env_remove(redis.0).run()?;
    step("Running the gateway's tests again, on two nodes and Redis");
    let mut again = workspace.cargo("test")?;
    again.args(["--workspace", "--test", "gateway", "--quiet", "--", "--include-ignored"]);
    // That one only waits out a socket's silence, in which no store has a part.
    again.args(["--skip", "with_no_pong"]).envs([redis]).run()?;
    python::test(product)?;

    product.build_site(Profile::Dev)?;
    package::build(workspace, Profile::Dev)?;
    step("Running the browser tests");
    let mut playwright = npm_tool(workspace, "playwright")?;
    playwright
        .args(["test", "--config", "end2end"])
        .args(playwright_args)
        .env("AGUI_PYTHON", python);
    playwright.envs(programs).envs(build::locations(product, Profile::Dev)?).run()
}

pub fn lint(product: &Product) -> Result<()> {
    let workspace = &product.workspace;
    const STRICT: [&str; 4] = ["--all-targets", "--", "-D", "warnings"];
    // Cargo has lints of its own, such as that of unused dependencies.
    const STRICT_CARGO: [(&str, &str); 1] = [("CARGO_BUILD_WARNINGS", "deny")];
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
    workspace.cargo("clippy")?.args(everything).args(STRICT).envs(STRICT_CARGO).run()?;
    step("Checking the Rust docs");
    // `--examples` turns on the features that tests add, so no dependency is checked again.
    let mut doc = workspace.cargo("doc")?;
    doc.args(everything).args(["--no-deps", "--lib", "--examples"]);
    doc.env("RUSTDOCFLAGS", "-D warnings").run()?;
    step("Checking the Rust for the browser");
    for krate in [BrowserCrate::ELEMENTS, BrowserCrate::INSPECTOR, product.app()?] {
        workspace.cargo_for_browser("clippy", krate)?.args(STRICT).run()?;
    }
    Ok(())
}

pub fn licenses(workspace: &Workspace) -> Result<()> {
    step("Checking the licences");
    let mut deny = Command::new(setup::cargo_deny()?);
    deny.current_dir(&workspace.root).args(["check", "licenses"]).run()
}
