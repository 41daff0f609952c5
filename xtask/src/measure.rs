//! `cargo xtask bench`, `cargo xtask weigh` and `cargo xtask simulate`.

use std::fs;

use agui_bundle::{Profile, Run, Workspace, command};
use agui_xtask::Product;
use anyhow::{Result, ensure};

use crate::{build, setup, step};

/// In bytes after brotli. They stop growth; `cargo xtask bench weight` compares with the peers.
const RUNTIME_BUDGET: u64 = 190_000;
const COMPONENTS_BUDGET: u64 = 36_000;

pub fn bench(product: &Product, args: &[&str]) -> Result<()> {
    let workspace = &product.workspace;
    let chromium = setup::chromium()?;
    setup::packages(&workspace.root.join("bench"))?;
    build::programs(product, Profile::Release, &["agui", "bench-server"])?;
    // Only this scenario needs the product, whose release takes minutes to build.
    if args.contains(&"hosts") || args.iter().all(|arg| arg.starts_with('-')) {
        product.build(Profile::Release)?;
    }

    step("Running the benchmarks");
    let mut node = command("node")?;
    node.current_dir(&workspace.root).arg("bench/run.mjs").args(args);
    node.env("AGUI_TEST_REDIS", setup::redis()?);
    node.env("CHROMIUM", chromium).envs(build::locations(product, Profile::Release)?).run()
}

/// Fails if a release of the elements has outgrown its budget.
pub fn weigh(workspace: &Workspace) -> Result<()> {
    setup::root_packages(workspace)?;
    step("Weighing a release of the elements");
    let folder = workspace.target.join("weighed");
    workspace.build_elements(Profile::Release, &folder)?;
    let (mut runtime, mut components) = (0, 0);
    for file in fs::read_dir(folder)? {
        let file = file?;
        match file.file_name().to_string_lossy().strip_suffix(".br") {
            // A page loads `runtime.js` only in the place of `elements.js`, which is larger.
            None | Some("runtime.js") => {}
            Some(name) if name.ends_with(".components.wasm") => {
                components += file.metadata()?.len()
            }
            Some(_) => runtime += file.metadata()?.len(),
        }
    }
    for (part, bytes, budget) in
        [("runtime", runtime, RUNTIME_BUDGET), ("components", components, COMPONENTS_BUDGET)]
    {
        println!("{part}: {bytes} of {budget} bytes");
        ensure!(
            bytes <= budget,
            "over the budget for the {part}; see \"Size\" in docs/performance.md"
        );
    }
    Ok(())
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
