//! Tells the build scripts of dependents where this crate is, to compile it for the browser.

fn main() -> Result<(), std::env::VarError> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=source={}", std::env::var("CARGO_MANIFEST_DIR")?);
    Ok(())
}
