//! `cargo xtask dist`: the crates, the npm tarball and the Python wheel. Nothing is published.

use std::{fs, path::PathBuf};

use agui_bundle::{Profile, Run, Workspace, command};
use anyhow::Result;

use crate::{package, python, step};

/// Fills `target/dist`.
pub fn dist(workspace: &Workspace, profile: Profile) -> Result<()> {
    let dist = workspace.target.join("dist");
    if dist.exists() {
        fs::remove_dir_all(&dist)?;
    }
    fs::create_dir_all(&dist)?;
    for (name, file) in crates(workspace)? {
        fs::copy(file, dist.join(name + ".crate"))?;
    }
    package::build(workspace, profile)?;
    let mut npm = command("npm")?;
    npm.current_dir(workspace.root.join("packages/elements"));
    npm.args(["pack", "--silent", "--ignore-scripts", "--pack-destination"]).arg(&dist).run()?;
    python::wheel(workspace, &dist)?;
    step(&format!("The packages are in {}", dist.display()));
    Ok(())
}

/// Packages the crates and unpacks them into the folder that it gives.
pub fn unpacked_crates(workspace: &Workspace) -> Result<PathBuf> {
    let folder = workspace.target.join("unpacked");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    for (_, file) in crates(workspace)? {
        // Files in a package have a fixed time. With `-m`, cargo sees that they may have changed.
        command("tar")?.current_dir(&folder).arg("-xmf").arg(file).run()?;
    }
    Ok(folder)
}

/// Each package's `NAME-VERSION` and file. Verifying would compile all dependencies anew for each.
fn crates(workspace: &Workspace) -> Result<Vec<(String, PathBuf)>> {
    step("Packaging the crates");
    let metadata = agui_xtask::metadata(workspace, &["--no-deps"])?;
    let (mut cargo, mut crates) = (workspace.cargo("package")?, Vec::new());
    for package in metadata["packages"].as_array().into_iter().flatten() {
        let text = |key| package[key].as_str().unwrap_or_default();
        if package["publish"].is_null() {
            cargo.args(["--package", text("name")]);
            let name = format!("{}-{}", text("name"), text("version"));
            let file = workspace.target.join("package").join(format!("{name}.crate"));
            crates.push((name, file));
        }
    }
    cargo.args(["--quiet", "--no-verify", "--allow-dirty"]).run()?;
    Ok(crates)
}
