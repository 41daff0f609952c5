//! `cargo xtask bench` and `cargo xtask simulate`.

use agui_bundle::{Profile, Run, Workspace};
use agui_xtask::Product;
use anyhow::{Result, ensure};

use crate::{build, setup, step};

pub fn bench(product: &Product, args: &[&str]) -> Result<()> {
    let workspace = &product.workspace;
    let chromium = setup::chromium()?;
    let tools = setup::node_22()?;
    setup::packages(&tools, &workspace.root.join("bench"))?;
    build::programs(product, Profile::Release, &["agui", "bench-server"])?;

    step("Running the benchmarks");
    let mut node = tools.command("node")?;
    node.current_dir(&workspace.root).arg("bench/run.mjs").args(args);
    node.env("CHROMIUM", chromium).envs(build::locations(product, Profile::Release)?).run()
}

pub fn simulate(workspace: &Workspace, schedules: &str) -> Result<()> {
    let is_count = schedules.parse::<u64>().is_ok_and(|count| count > 0);
    ensure!(
        is_count,
        "`{schedules}` is not a number of schedules; try `cargo xtask simulate 1000`"
    );
    step(&format!("Simulating {schedules} schedules"));
    let mut cargo = workspace.cargo("test")?;
    cargo.args(["--release", "--package", "agui-protocol", "--test", "simulation"]);
    cargo.env("AGUI_SCHEDULES", schedules).run()
}
