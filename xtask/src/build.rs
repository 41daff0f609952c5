//! `cargo xtask build`.

use std::path::PathBuf;

use agui_bundle::{Profile, Run};
use agui_xtask::Product;
use anyhow::{Result, bail};

use crate::{setup, step};

pub fn build(product: &Product, args: &[&str]) -> Result<()> {
    let profile = if args.contains(&"--dev") { Profile::Dev } else { Profile::Release };
    let named: Vec<_> = args.iter().copied().filter(|arg| *arg != "--dev").collect();
    let names = if named.is_empty() { &["agui", "server"] } else { named.as_slice() };
    if let Some(other) = names.iter().find(|name| !["agui", "server"].contains(name)) {
        bail!("`build` takes --dev, and `agui` and `server` or else `package`, but not `{other}`");
    }
    if names.contains(&"agui") {
        programs(product, profile, &["agui"])?;
    }
    if names.contains(&"server") {
        product.build(profile)?;
    }
    for name in names {
        step(&format!("Built {}", product.program(profile, name).display()));
    }
    Ok(())
}

/// Builds programs other than the product's server.
pub fn programs(product: &Product, profile: Profile, names: &[&str]) -> Result<()> {
    if profile == Profile::Release {
        setup::root_packages(&product.workspace)?;
    }
    step(&format!("Building {}", names.join(" and ")));
    product.cargo_build(profile, names)?.run()
}

/// The variables that tell browser tests and benchmarks where the programs are.
pub fn locations(product: &Product, profile: Profile) -> Result<Vec<(&'static str, PathBuf)>> {
    let agui = ("AGUI_BIN", product.program(profile, "agui"));
    Ok(product.locations(profile)?.into_iter().chain([agui]).collect())
}
