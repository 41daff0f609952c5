//! agui's browser runtime inside an axum server, for pages that are not made with Leptos.
//!
//! [`router`] serves `elements.js` and what it loads. Behind `agui_gateway::with_page`, a handler
//! writes its page with [`head`], [`slot`] and [`prompt_form`]. The build script compiles the
//! runtime, so it needs Rust's `wasm32-unknown-unknown` target, and adds that if it is missing.

mod page;

// The build script compiles it. This tells cargo that the dependency is in use.
use agui_elements as _;
use agui_gateway::{Assets, Gateway};
pub use agui_view::Page;
use axum::Router;

pub use self::page::{head, prompt_form, slot};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

/// The runtime's files, beside the gateway's routes.
///
/// ```
/// fn routes(gateway: &agui_gateway::Gateway) -> axum::Router {
///     gateway.router().merge(agui_runtime::router(gateway))
/// }
/// ```
pub fn router<S: Clone + Send + Sync + 'static>(gateway: &Gateway) -> Router<S> {
    gateway.under_base_path(routes())
}

/// The same under `/agui`, for a server that has no gateway.
#[doc(hidden)]
pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Assets::from_iter(FILES.iter().copied()).bundle_routes("elements")
}
