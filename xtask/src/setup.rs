//! Finds or installs what the commands need besides Rust.

use std::{env, path::PathBuf};

use agui_bundle::{Run, command};
pub use agui_xtask::setup::*;
use anyhow::{Context, Result};

use crate::step;

/// For the tests behind a proxy.
pub fn nginx() -> Result<PathBuf> {
    find_or_install(&["nginx", "/usr/sbin/nginx"], "nginx")
        .context("the tests need nginx; install it (on Debian, `apt install nginx-light`)")
}

/// Redis or Valkey, for the tests of several nodes.
pub fn redis() -> Result<PathBuf> {
    find_or_install(&["redis-server", "valkey-server"], "valkey-server").context(
        "the tests need Redis 7 or Valkey; install one (on Debian, `apt install redis-server`)",
    )
}

pub fn cargo_deny() -> Result<PathBuf> {
    find_or_install(&["cargo-deny"], "cargo-deny")
        .context("this needs cargo-deny; install it with `cargo install --locked cargo-deny`")
}

/// The first of the system's `programs`, or else the one that conda-forge's `package` is named for.
fn find_or_install(programs: &[&str], package: &str) -> Result<PathBuf> {
    if let Some(own) = programs.iter().find_map(|program| which::which(program).ok()) {
        return Ok(own);
    }
    let home = env::home_dir().context("there is no home folder to install tools in; set HOME")?;
    let prefix = home.join(".cache").join("agui").join(package);
    // The last two are where conda puts programs on Windows.
    let folders = [prefix.join("bin"), prefix.join("Library").join("bin"), prefix.clone()];
    let folders = env::join_paths(folders)?;
    let installed = || which::which_in(package, Some(&folders), ".");
    if installed().is_err() {
        step(&format!("Installing {package} from conda-forge into {}", prefix.display()));
        let mut micromamba = command("micromamba")?;
        micromamba.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]);
        micromamba.arg(&prefix).arg(package).run()?;
    }
    Ok(installed()?)
}
