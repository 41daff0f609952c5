//! Finds or installs what the commands need besides Rust.

use std::path::PathBuf;

use agui_bundle::Tools;
pub use agui_xtask::setup::*;
use anyhow::{Context, Result};

/// Node.js 22 or later, which the AI SDK needs.
pub fn node_22() -> Result<Tools> {
    fn is_recent(tools: &Tools) -> bool {
        let major = tools.ask("node", &["--print", "parseInt(process.versions.node) + ''"]);
        major.and_then(|major| major.parse().ok()).is_some_and(|major: u32| major >= 22)
    }
    if is_recent(&Tools::system()) {
        return Ok(Tools::system());
    }
    Tools::from_conda("node-22", &["nodejs=22"], is_recent).context(
        "the tests and benchmarks need Node.js 22 or later; install it from https://nodejs.org",
    )
}

/// The system's nginx, or else conda-forge's, for the tests behind a proxy.
pub fn nginx() -> Result<PathBuf> {
    if let Some(own) = ["nginx", "/usr/sbin/nginx"].iter().find_map(|it| which::which(it).ok()) {
        return Ok(own);
    }
    let tools = Tools::from_conda("nginx", &["nginx"], |it| it.ask("nginx", &["-v"]).is_some())
        .context("the tests need nginx; install it (on Debian, `apt install nginx-light`)")?;
    Ok(tools.command("nginx")?.get_program().into())
}

/// The system's Redis or Valkey, or else conda-forge's Valkey, for the tests of several nodes.
pub fn redis() -> Result<PathBuf> {
    if let Some(own) = ["redis-server", "valkey-server"].iter().find_map(|it| which::which(it).ok())
    {
        return Ok(own);
    }
    let works = |tools: &Tools| tools.ask("valkey-server", &["--version"]).is_some();
    let tools = Tools::from_conda("valkey", &["valkey-server"], works).context(
        "the tests need Redis 7 or Valkey; install one (on Debian, `apt install redis-server`)",
    )?;
    Ok(tools.command("valkey-server")?.get_program().into())
}

/// The system's cargo-deny, or else conda-forge's.
pub fn cargo_deny() -> Result<Tools> {
    let works = |tools: &Tools| tools.ask("cargo-deny", &["--version"]).is_some();
    Tools::from_conda("cargo-deny", &["cargo-deny"], works)
        .context("this needs cargo-deny; install it with `cargo install --locked cargo-deny`")
}
