//! With the feature `embed`, builds this crate for the browser, and lists the files in `assets.rs`.

#[cfg(feature = "embed")]
fn main() -> anyhow::Result<()> {
    agui_bundle::embed(agui_bundle::Workspace::build_inspector)
}

#[cfg(not(feature = "embed"))]
fn main() {
    println!("cargo::rerun-if-changed=build.rs");
}
