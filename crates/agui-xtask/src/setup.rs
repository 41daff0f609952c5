//! Finds or installs what the commands need besides Rust.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

use agui_bundle::{Run, Workspace, command};
use anyhow::{Context, Result};

use crate::step;

/// Installs the npm packages of the workspace's root.
pub fn root_packages(workspace: &Workspace) -> Result<()> {
    packages(&workspace.root)
}

/// Installs the npm packages of `folder`, unless its lock file is the one that was last installed.
pub fn packages(folder: &Path) -> Result<()> {
    let lock = folder.join("package-lock.json");
    let installed = folder.join("node_modules").join(".installed-lock.json");
    if fs::read(&lock).is_ok_and(|wanted| fs::read(&installed).is_ok_and(|it| it == wanted)) {
        return Ok(());
    }
    step(&format!("Installing npm packages in {}", folder.display()));
    let mut npm = command("npm").context("this needs Node.js 26, from https://nodejs.org")?;
    // A new project gets its lock file here.
    npm.current_dir(folder).arg(if lock.exists() { "ci" } else { "install" });
    npm.args(["--include=dev", "--no-audit", "--no-fund"]).run()?;
    fs::copy(&lock, installed).with_context(|| format!("reading {}", lock.display()))?;
    Ok(())
}

/// Prepares a program from the root's npm packages.
pub fn npm_tool(workspace: &Workspace, name: &str) -> Result<Command> {
    workspace.npm_tool(name).with_context(|| format!("`{name}` is missing; run `npm ci`"))
}

/// The browser that `CHROMIUM` names, or else the first of its kind that is installed.
pub fn chromium() -> Result<PathBuf> {
    const ON_PATH: [&str; 5] =
        ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];
    const ON_LINUX: [&str; 2] = ["/snap/bin/chromium", "/opt/google/chrome/chrome"];
    const IN_APPLICATIONS: [&str; 5] = [
        "Chromium.app/Contents/MacOS/Chromium",
        "Google Chrome.app/Contents/MacOS/Google Chrome",
        r"Chromium\Application\chrome.exe",
        r"Google\Chrome\Application\chrome.exe",
        r"Microsoft\Edge\Application\msedge.exe",
    ];
    if let Some(chosen) = env::var_os("CHROMIUM").filter(|chosen| !chosen.is_empty()) {
        return which::which(&chosen).ok().with_context(|| {
            format!("CHROMIUM is {chosen:?}, which is not a program; correct it or unset it")
        });
    }
    let on_windows = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].map(env::var_os);
    let on_macos =
        [Some("/Applications".into()), env::home_dir().map(|it| it.join("Applications"))];
    let folders = on_windows.into_iter().flatten().map(PathBuf::from);
    let folders = folders.chain(on_macos.into_iter().flatten());
    let applications = folders.flat_map(|folder| IN_APPLICATIONS.map(|name| folder.join(name)));
    let mut candidates = ON_PATH.iter().chain(&ON_LINUX).map(PathBuf::from).chain(applications);
    candidates.find_map(|candidate| which::which(candidate).ok()).context(
        "no Chromium or Chrome was found; install one (on Debian, `apt install chromium`), or \
         set CHROMIUM to its path",
    )
}
