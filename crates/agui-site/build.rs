//! Embeds the folder that `AGUI_EMBED_SITE` names, as `cargo xtask build` has it do for a release.
//!
//! `$OUT_DIR/site.rs` is an expression of type `&[(&str, &[u8])]`: each file's name and bytes.

use std::{env, error::Error, fs, path::Path};

#[path = "src/folder.rs"]
mod folder;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=AGUI_EMBED_SITE");
    let mut entries = String::new();
    if let Some(site) = env::var_os("AGUI_EMBED_SITE") {
        println!("cargo::rerun-if-changed={}", site.display());
        for (name, path) in folder::files(site.as_ref())? {
            entries += &format!("({name:?}, include_bytes!({path:?})),");
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("site.rs"), format!("&[{entries}]"))?)
}
