//! The browser runtime of agui: custom elements and their connection. It is empty on other targets.
//!
//! ```text
//! connection ─► element ─► dom
//!  frames in,    a mount    patches from
//!  inputs out    per slot   tree to tree
//! ```
//!
//! `registry` is what scripts and other bundles call, and `bundle` is what a Rust app calls.
//! `widget` brings the user's gestures to forms, components and surfaces.
//! `page` holds what a page has once: listeners for forms and copy buttons, notices and scrolling.
//!
//! Listeners of the host may call back in, so no `RefCell` is held while an event is dispatched,
//! and what the host asks for takes effect in a microtask.
#![cfg(target_arch = "wasm32")]

mod bundle;
mod connection;
mod dom;
mod element;
mod form;
mod js;
mod page;
mod registry;
mod widget;

pub use agui_protocol::client::Status;
use agui_protocol::client::Transport;
pub use bundle::{Handle, install, register_component};
use connection::Connection;

/// It is smaller than the standard one, and quicker.
#[cfg(feature = "standalone")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();
