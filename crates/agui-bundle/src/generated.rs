//! Workspaces that are made on the spot, where agui's own is not at hand.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{
    BrowserCrate,
    bundles::{copy_tree, recreate},
};

/// The `[profile]` tables that a workspace needs to be bundled.
pub const PROFILES: &str = include_str!("../profiles.toml");
const OWN_FOLDER: &str = env!("CARGO_MANIFEST_DIR");

/// For the build script of a packaged crate: lays out the crates of its bundle as a checkout has
/// them. Each of its dependencies among those says where it is through its `links` key.
pub fn from_packages(root: &Path, package: &Path) -> Result<()> {
    let linked = env::vars_os().filter_map(|(variable, folder)| {
        let name = variable.to_str()?.strip_circumfix("DEP_AGUI_", "_SOURCE")?;
        Some((format!("agui-{}", name.to_lowercase()), PathBuf::from(folder)))
    });
    let mut own = vec![("agui-bundle".to_owned(), PathBuf::from(OWN_FOLDER))];
    // The inspector bundles itself. Any other would bring its server's dependencies along.
    let name = env::var("CARGO_PKG_NAME")?;
    own.extend((name == BrowserCrate::INSPECTOR.package).then(|| (name, package.into())));
    let mut manifest = format!(
        "[workspace]\nresolver = \"3\"\nmembers = [\"crates/*\"]\n{PROFILES}\n[patch.crates-io]\n"
    );
    recreate(root)?;
    for (name, folder) in linked.chain(own) {
        let copy = root.join("crates").join(&name);
        fs::create_dir_all(&copy)?;
        // A package that is built where it was unpacked has `root` in its target folder.
        for entry in fs::read_dir(&folder)?.flatten().filter(|it| it.file_name() != "target") {
            copy_tree(&entry.path(), &copy.join(entry.file_name()))?;
        }
        manifest += &format!("{name} = {{ path = \"crates/{name}\" }}\n");
    }
    fs::write(root.join("Cargo.lock"), fs::read(package.join("Cargo.lock"))?)?;
    Ok(fs::write(root.join("Cargo.toml"), manifest)?)
}

/// For a project that only depends on this crate, where cargo refuses to turn on its feature
/// `bundler`: a package `host` that does, with the project's version of wasm-bindgen.
pub fn bundler_host(root: &Path, project: &Path) -> Result<()> {
    // Cargo would warn of the settings for packages that are not here.
    let profiles = &PROFILES[PROFILES.find("[profile.bundler]").unwrap_or_default()..];
    let manifest = format!(
        "[package]\nname = \"host\"\nedition = \"2024\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n\
         [dependencies]\nagui-bundle = {{ path = {OWN_FOLDER:?}, features = [\"bundler\"] }}\n{profiles}"
    );
    let lock = fs::read(project.join("Cargo.lock")).context("reading Cargo.lock")?;
    fs::create_dir_all(root)?;
    // Cargo cuts its copy down, and need not do that again at each build.
    if !fs::read(root.join("project.lock")).is_ok_and(|last| last == lock) {
        fs::write(root.join("Cargo.lock"), &lock)?;
        fs::write(root.join("project.lock"), lock)?;
    }
    fs::write(root.join("lib.rs"), "")?;
    Ok(fs::write(root.join("Cargo.toml"), manifest)?)
}
