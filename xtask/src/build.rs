//! `cargo xtask build`.

use std::{env::consts::EXE_SUFFIX, path::PathBuf};

use agui_bundle::{Profile, Run, Workspace};
use anyhow::{Result, bail};

use crate::{setup, step};

pub fn build(workspace: &Workspace, args: &[&str]) -> Result<()> {
    let profile = if args.contains(&"--dev") { Profile::Dev } else { Profile::Release };
    let named: Vec<_> = args.iter().copied().filter(|arg| *arg != "--dev").collect();
    let names = if named.is_empty() { &["agui", "server"] } else { named.as_slice() };
    if let Some(other) = names.iter().find(|name| !["agui", "server"].contains(name)) {
        bail!("`build` takes --dev, and `agui` and `server` or else `package`, but not `{other}`");
    }
    programs(workspace, profile, names)?;
    for name in names {
        step(&format!("Built {}", path(workspace, profile, name).display()));
    }
    Ok(())
}

/// Builds the named programs, and the site if the server is among them.
pub fn programs(workspace: &Workspace, profile: Profile, names: &[&str]) -> Result<()> {
    let mut cargo = workspace.cargo("build")?;
    // With `--workspace`, dependencies get the same features whichever program is named.
    cargo.arg("--workspace").args(names.iter().flat_map(|name| ["--bin", name]));
    if profile == Profile::Release {
        setup::root_packages(workspace)?;
        cargo.arg("--release");
    } else {
        // This turns on the features that tests add, so `test` does not compile everything again.
        cargo.arg("--examples");
    }
    step(&format!("Building {}", names.join(" and ")));
    cargo.run()?;
    if names.contains(&"server") {
        site(workspace, profile)?;
    }
    Ok(())
}

pub fn site(workspace: &Workspace, profile: Profile) -> Result<()> {
    step("Building the site");
    workspace.build_site(profile)
}

pub fn path(workspace: &Workspace, profile: Profile, name: &str) -> PathBuf {
    workspace.target.join(profile.folder()).join(format!("{name}{EXE_SUFFIX}"))
}

/// The variables that tell browser tests and benchmarks where the programs are.
pub fn locations(workspace: &Workspace, profile: Profile) -> [(&'static str, PathBuf); 3] {
    [
        ("AGUI_BIN", path(workspace, profile, "agui")),
        ("AGUI_SERVER_BIN", path(workspace, profile, "server")),
        ("LEPTOS_SITE_ROOT", workspace.root.join("target").join("site")),
    ]
}
