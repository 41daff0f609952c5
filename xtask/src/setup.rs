//! Finds or installs what the commands need besides Rust.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use agui_bundle::{Run, Tools, Workspace};
use anyhow::{Context, Result};

use crate::step;

pub fn root_packages(workspace: &Workspace) -> Result<()> {
    packages(&Tools::system(), &workspace.root)
}

/// Runs `npm ci` in `folder`, unless its lock file is the one that was last installed.
pub fn packages(tools: &Tools, folder: &Path) -> Result<()> {
    let lock = folder.join("package-lock.json");
    let wanted = fs::read(&lock).with_context(|| format!("reading {}", lock.display()))?;
    let installed = folder.join("node_modules").join(".installed-lock.json");
    if fs::read(&installed).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    step(&format!("Installing npm packages in {}", folder.display()));
    let mut npm = tools.command("npm").context("this needs Node.js, from https://nodejs.org")?;
    npm.current_dir(folder).args(["ci", "--include=dev", "--no-audit", "--no-fund"]).run()?;
    Ok(fs::write(installed, wanted)?)
}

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
