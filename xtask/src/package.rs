//! The npm package, and `cargo xtask example`, which runs on it.

use std::fs;

use agui_bundle::{Profile, Run, Workspace, command};
use agui_xtask::Product;
use anyhow::Result;

use crate::{build, setup, step};

/// Fills `packages/elements/dist`.
pub fn build(workspace: &Workspace, profile: Profile) -> Result<()> {
    setup::root_packages(workspace)?;
    step("Building the npm package");
    let runtime = workspace.target.join("elements");
    workspace.build_elements(profile, &runtime)?;
    let script = workspace.root.join("packages/elements/build.js");
    command("node")?.args([script, runtime]).run()?;
    for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
        let copy = workspace.root.join("packages/elements/dist").join(licence);
        fs::copy(workspace.root.join(licence), copy)?;
    }
    Ok(())
}

pub fn example(product: &Product) -> Result<()> {
    let workspace = &product.workspace;
    product.build(Profile::Dev)?;
    build(workspace, Profile::Dev)?;
    let mut node = command("node")?;
    node.current_dir(&workspace.root).arg("examples/qiankun/start.js");
    node.envs(build::locations(product, Profile::Dev)?).run()
}
