//! agui's browser runtime inside an axum server, for pages that are not made with Leptos.
//!
//! [`router`] serves `elements.js` and what it loads. Behind `agui_gateway::with_page`, a handler
//! writes its page with [`head`], [`slot`] and [`prompt_form`]. The build script compiles the
//! runtime, so it needs Rust's `wasm32-unknown-unknown` target, and adds that if it is missing.

mod page;

use agui_gateway::{Assets, Gateway};
pub use agui_view::Page;
use axum::{
    Router,
    http::{header, request::Parts},
    routing::get,
};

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
pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let assets: Assets = FILES.iter().copied().collect();
    let file = get(async move |request: Parts| {
        let name = request.uri.path().trim_start_matches("/agui/");
        let is_hashed = name.starts_with("elements-");
        let file = if is_hashed {
            assets.serve_hashed(name, &request)
        } else {
            assets.serve(name, &request)
        };
        // The code is public. What it may read is decided by the gateway's own CORS.
        ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], file)
    });
    let paths = ["/agui/elements.js", "/agui/runtime.js", "/agui/elements-{hashed}"];
    paths.into_iter().fold(Router::new(), |all, path| all.route(path, file.clone()))
}
