//! Builds agui's WebAssembly bundles.
//!
//! `cargo xtask` and the build script of the `agui` binary both bundle through this library. It is
//! quick to compile: wasm-bindgen and the compressors live in its `bundler` program, which is built
//! once, optimised, and then serves every caller and profile.
//!
//! ```no_run
//! use agui_bundle::{Profile, Workspace};
//!
//! let workspace = Workspace::new(".".as_ref(), "target".as_ref())?;
//! workspace.build_elements(Profile::Dev, "target/elements".as_ref())?;
//! # anyhow::Ok(())
//! ```

mod bundles;
mod embed;
mod generated;
mod module;
mod script;
mod tools;
mod workspace;

pub use embed::embed;
pub use generated::PROFILES;
pub use tools::{Run, Tools};
pub use workspace::{BrowserCrate, Profile, Workspace};
