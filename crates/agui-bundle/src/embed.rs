//! For a build script whose crate carries a bundle, since `cargo install` never runs xtask.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use crate::{Profile, Workspace, generated};

/// Fills a folder, and gives every file whose change calls for another build.
type Build = fn(&Workspace, Profile, &Path) -> Result<Vec<PathBuf>>;

/// Has `build` make a bundle, and writes `$OUT_DIR/assets.rs`. That is an expression of type
/// `&[(&str, &[u8])]`: each file's name and bytes.
pub fn embed(build: Build) -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let assets = out.join("assets");
    fs::create_dir_all(&assets)?;
    // Clippy makes no binary, so it can do without the files.
    println!("cargo::rerun-if-env-changed=CLIPPY_ARGS");
    if env::var_os("CLIPPY_ARGS").is_none() {
        bundle(build, &assets)?;
    }
    let mut entries = Vec::new();
    for entry in fs::read_dir(&assets)? {
        let entry = entry?;
        let (name, path) = (entry.file_name(), entry.path());
        entries.push(format!("({name:?}, include_bytes!({path:?})),"));
    }
    entries.sort();
    let list = format!("{{ const ASSETS: &[(&str, &[u8])] = &[{}]; ASSETS }}", entries.concat());
    Ok(fs::write(out.join("assets.rs"), list)?)
}

fn bundle(build: Build, assets: &Path) -> Result<()> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    // Only `cargo package` writes this file. A package has no workspace around it, and never changes.
    let is_packaged = package.join("Cargo.toml.orig").exists();
    let root = if is_packaged {
        let root = assets.with_file_name("workspace");
        generated::from_packages(&root, &package)?;
        root
    } else {
        package.ancestors().nth(2).context("the crate is not in its workspace")?.into()
    };
    // OUT_DIR is under TARGET/PROFILE/build. xtask builds wasm in the same TARGET.
    let target = assets.ancestors().skip_while(|folder| !folder.ends_with("build")).nth(2);
    let target = target.context("OUT_DIR is not in a target folder")?;
    let workspace = Workspace::new(&root, target)?.within_project();
    let profile = if env::var("PROFILE")? == "release" { Profile::Release } else { Profile::Dev };
    if profile == Profile::Release && !workspace.can_shrink() {
        println!(
            "cargo::warning=the browser's code works, but is larger without wasm-opt and esbuild; \
             `cargo xtask build` installs and uses them"
        );
        // A missing path counts as changed at every build, which only a clone's own builds should pay.
        if workspace.target.starts_with(&root) {
            println!("cargo::rerun-if-changed={}", root.join("node_modules/.bin").display());
        }
    }
    for source in build(&workspace, profile, assets)?.iter().filter(|_| !is_packaged) {
        println!("cargo::rerun-if-changed={}", source.display());
    }
    Ok(())
}
