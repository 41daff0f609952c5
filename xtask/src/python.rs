//! The Python package's lints and tests, and what the example agents need.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use agui_bundle::{Profile, Run, Workspace, command};
use agui_xtask::Product;
use anyhow::{Context, Result};

use crate::{build, setup, step};

const PACKAGE: &str = "packages/python";

pub fn lint(workspace: &Workspace) -> Result<()> {
    step("Checking the Python");
    let formatted = tool(workspace, "ruff")?.args(["format", "--check"]).run();
    formatted.context("Python is not formatted; run `target/venv/bin/ruff format`")?;
    tool(workspace, "ruff")?.arg("check").run()?;
    tool(workspace, "mypy")?.current_dir(workspace.root.join(PACKAGE)).run()
}

pub fn test(product: &Product) -> Result<()> {
    step("Running the Python tests");
    let mut pytest = tool(&product.workspace, "pytest")?;
    pytest.args(["--quiet", PACKAGE]).envs(build::locations(product, Profile::Dev)?).run()
}

/// Builds the wheel into `folder`.
pub fn wheel(workspace: &Workspace, folder: &Path) -> Result<()> {
    step("Building the wheel");
    let mut pip = tool(workspace, "pip")?;
    pip.args(["wheel", "--quiet", "--disable-pip-version-check", "--no-deps", "--wheel-dir"]);
    pip.arg(folder).arg(workspace.root.join(PACKAGE)).run()
}

/// Installs the example agents' SDKs, and gives the Python that has them.
pub fn example_agents(workspace: &Workspace) -> Result<PathBuf> {
    setup::packages(&workspace.root.join("examples/agents"))?;
    python(workspace)
}

fn tool(workspace: &Workspace, module: &str) -> Result<Command> {
    let mut command = Command::new(python(workspace)?);
    command.current_dir(&workspace.root).args(["-B", "-m", module]);
    Ok(command)
}

/// The interpreter of a virtual environment, which is made afresh when the pins have changed.
fn python(workspace: &Workspace) -> Result<PathBuf> {
    let pins = workspace.root.join(PACKAGE).join("requirements-dev.txt");
    let venv = workspace.target.join("venv");
    let (folder, system) = if cfg!(windows) { ("Scripts", "python") } else { ("bin", "python3") };
    let python = venv.join(folder).join("python").with_extension(env::consts::EXE_EXTENSION);
    let (wanted, installed) = (fs::read(&pins)?, venv.join("installed.txt"));
    if fs::read(&installed).is_ok_and(|installed| installed == wanted) {
        return Ok(python);
    }
    step(&format!("Installing Python packages in {}", venv.display()));
    let needed = "this needs Python 3.11 or later with venv; on Debian, `apt install python3-venv`";
    let mut create = command(system).context(needed)?;
    create.args(["-m", "venv", "--clear"]).arg(&venv).run().context(needed)?;
    let install =
        ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--requirement"];
    Command::new(&python).args(install).arg(&pins).run()?;
    fs::write(installed, wanted)?;
    Ok(python)
}
