//! An overlay that shows a page's frames, and why a slot is empty.
//!
//! ```text
//! the gateway's log ──┐
//! the runtime's tap ──┼─► session ─► findings, frames, topology ─► HTML
//! the page's places ──┘      └─────► a slot as it was
//! ```
//!
//! `Inspector` has no I/O and no clock. The scripts in `js/` feed it and show what it gives. A
//! server needs only the feature `embed`, and passes `FILES` to its gateway's builder.

mod filter;
mod findings;
mod history;
mod inspector;
mod page;
mod session;
mod view;

#[doc(hidden)]
pub use inspector::Inspector;

/// The name and content of each file that a browser loads.
///
/// ```
/// use agui_gateway::{Config, Gateway};
///
/// let config = Config { inspect: true, ..Config::new("data") };
/// let builder = Gateway::builder(config).inspector(agui_inspector::FILES);
/// assert!(agui_inspector::FILES.iter().any(|(name, _)| *name == "inspector.js"));
/// ```
#[cfg(feature = "embed")]
pub const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// Milliseconds since the Unix epoch.
type Time = f64;
