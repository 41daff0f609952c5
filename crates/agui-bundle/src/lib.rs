//! Builds agui's WebAssembly bundles.
//!
//! `cargo xtask` and the build script of `agui-runtime` both bundle through this library. It is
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

#[doc(hidden)]
pub use embed::embed;
#[doc(hidden)]
pub use generated::PROFILES;
#[doc(hidden)]
pub use tools::{Run, Tools};
#[doc(hidden)]
pub use workspace::BrowserCrate;
pub use workspace::{Profile, Workspace};
