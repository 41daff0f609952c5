//! Serves the browser runtime that the build script has embedded.

use axum::{
    Router,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
    routing::get,
};

const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/assets.rs"));
const ENTRIES: [&str; 2] = ["elements.js", "runtime.js"];

pub fn router() -> Router {
    let originals =
        FILES.iter().filter(|(name, _)| name.ends_with(".js") || name.ends_with(".wasm"));
    originals.fold(Router::new(), |router, &(name, bytes)| {
        router.route(
            &format!("/agui/{name}"),
            get(move |request| async move { file(name, bytes, &request) }),
        )
    })
}

fn file(name: &str, plain: &'static [u8], request: &HeaderMap) -> Response {
    let accepted = request.get(header::ACCEPT_ENCODING).and_then(|list| list.to_str().ok());
    let packed = [("br", ".br"), ("gzip", ".gz")].into_iter().find_map(|(encoding, extension)| {
        accepted?.split(',').find(|offer| offer.trim() == encoding)?;
        let (_, bytes) =
            FILES.iter().find(|(packed, _)| packed.strip_suffix(extension) == Some(name))?;
        Some((encoding, *bytes))
    });
    let kind =
        if name.ends_with(".wasm") { "application/wasm" } else { "text/javascript; charset=utf-8" };
    // These name the other files, and their names change with their content.
    let cache =
        if ENTRIES.contains(&name) { "no-cache" } else { "public, max-age=31536000, immutable" };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CACHE_CONTROL, cache),
        (header::VARY, "accept-encoding"),
        // The code is public. What it may read is decided by the gateway's own CORS.
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    let encoding = packed.map(|(encoding, _)| [(header::CONTENT_ENCODING, encoding)]);
    (headers, encoding, packed.map_or(plain, |(_, bytes)| bytes)).into_response()
}
