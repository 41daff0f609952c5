//! Serves the browser runtime that the build script has embedded.

use agui_gateway::{Assets, Gateway};
use axum::{
    Router,
    http::{header, request::Parts},
    routing::get,
};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));

pub fn router<S: Clone + Send + Sync + 'static>(gateway: &Gateway) -> Router<S> {
    gateway.under_base_path(routes())
}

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
