//! Builds agui's WebAssembly bundles.
//!
//! `cargo xtask` and the build script of `agui-runtime` both bundle through this library. It is
//! quick to compile: wasm-bindgen and the compressors live in its `bundler` program, which is built
//! once, optimised, and then serves every caller and profile.
//!
//! All of it is for agui's own crates.

mod bundles;
mod embed;
mod generated;
mod module;
mod script;
mod tools;
mod workspace;

#[doc(hidden)]
pub use embed::embed;
#[doc(hidden)]
pub use generated::PROFILES;
#[doc(hidden)]
pub use tools::{Run, command};
#[doc(hidden)]
pub use workspace::{BrowserCrate, Profile, Workspace};
