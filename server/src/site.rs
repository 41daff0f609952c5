//! The page and its files.

use std::{convert::Infallible, env, fs, path::Path, sync::Arc, time::SystemTime};

use agui_gateway::{Gateway, with_page};
use agui_view::Page;
use app::{Brain, Route};
use axum::{
    Extension, Router,
    extract::{Request, State},
    http::{HeaderValue, header},
    middleware::from_fn_with_state,
    response::{Html, Redirect, Response},
    routing::get,
};
use leptos::{nonce::use_nonce, prelude::*};
use leptos_axum::{ResponseOptions, render_app_to_stream_in_order_with_context};
use tower_http::{
    compression::CompressionLayer, services::ServeDir, set_header::SetResponseHeaderLayer,
};

#[derive(Clone)]
struct Site {
    options: LeptosOptions,
    /// The path of the app's script and wasm, less their extensions.
    bundle: String,
    brain: Brain,
    /// The policy's directive for the sandbox of MCP Apps, which is empty while they are off.
    frames: String,
}

pub fn router(options: &LeptosOptions, gateway: &Gateway, brain: Brain) -> Router {
    let (root, package) = (Path::new(&*options.site_root), &options.site_pkg_dir);
    let (suffix, caching) = match release_hash(options) {
        Some(hash) => (format!(".{hash}"), "public, max-age=31536000, immutable"),
        None => (String::new(), "no-cache"),
    };
    let bundle = format!("/{package}/{}{suffix}", options.output_name);
    let frames = gateway.frame_source().map(|it| format!("; frame-src {it}")).unwrap_or_default();
    let files = ServeDir::new(root.join(&**package)).precompressed_br().precompressed_gzip();
    let files = Router::new().fallback_service(files).layer(set(header::CACHE_CONTROL, caching));
    // Portals on any origin may load this code. What it may read is up to `--allow-origin`.
    let code = Router::new()
        .route("/qiankun", get(Html(app::qiankun_entry(brain))))
        .route(
            "/agui/runtime.js",
            get(([(header::CONTENT_TYPE, "text/javascript")], runtime(&bundle))),
        )
        .nest_service(&format!("/{package}"), files)
        .layer(set(header::CACHE_CONTROL, "no-cache"))
        .layer(set(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"));
    let page_at = |route: Route| {
        get(page)
            .layer::<_, Infallible>(from_fn_with_state(gateway.clone(), with_page))
            .layer(Extension(route))
    };
    Router::new()
        .route("/", page_at(Route::Analyst))
        .route("/gallery", page_at(Route::Gallery).layer(Extension(crate::gallery::opening())))
        .route_layer(CompressionLayer::new())
        .route("/new", get(new_conversation))
        .merge(code)
        .fallback_service(ServeDir::new(root))
        .layer(set(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        // Not `no-referrer`: a form posted without JavaScript needs its `Origin` and `Referer`.
        .layer(set(header::REFERRER_POLICY, "same-origin"))
        .with_state(Site { options: options.clone(), bundle, brain, frames })
}

async fn page(
    State(Site { options, bundle, brain, frames }): State<Site>,
    Extension(page): Extension<Arc<Page>>,
    Extension(route): Extension<Route>,
    request: Request,
) -> Response {
    let reload_port = env::var_os("LEPTOS_WATCH").map(|_| options.reload_port);
    let context = move || {
        let policy = content_security_policy(&page, &frames, reload_port);
        expect_context::<ResponseOptions>().insert_header(header::CONTENT_SECURITY_POLICY, policy);
        provide_context(page.clone());
        provide_context(brain);
    };
    let shell = move || app::shell(options.clone(), &bundle, route);
    render_app_to_stream_in_order_with_context(context, shell)(request).await
}

/// The module that makes the product's wasm the runtime of another page.
fn runtime(bundle: &str) -> String {
    format!(
        "import init, {{ install }} from '..{bundle}.js'; export * from '..{bundle}.js'; \
         await init({{ module_or_path: new URL('..{bundle}.wasm', import.meta.url) }}); install();"
    )
}

/// Names need differ only among one visitor's conversations, so the time will do.
async fn new_conversation() -> Redirect {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    Redirect::to(&format!("/?c={:x}", now.as_millis()))
}

/// Only scripts and styles with this response's nonce apply, whatever gets into the page.
fn content_security_policy(page: &Page, frames: &str, reload_port: Option<u32>) -> HeaderValue {
    let nonce = use_nonce().expect("leptos_axum gives each response a nonce");
    let media = page.settings.media.origins.join(" ");
    let reload = reload_port.map(|port| format!(" ws://*:{port}")).unwrap_or_default();
    let policy = format!(
        "default-src 'none'; script-src 'nonce-{nonce}' 'wasm-unsafe-eval'; \
         style-src 'nonce-{nonce}'; img-src 'self' data: {media}; media-src 'self' {media}; \
         connect-src 'self'{reload}; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'{frames}"
    );
    policy.try_into().expect("the gateway has checked the origins")
}

/// A release's files have a hash in their names, which the build writes beside the server.
fn release_hash(options: &LeptosOptions) -> Option<String> {
    let file = env::current_exe().ok()?.with_file_name(&*options.hash_file);
    let hashes = fs::read_to_string(file).ok()?;
    hashes.lines().find_map(|line| line.strip_prefix("js: ")).map(Into::into)
}

fn set(name: header::HeaderName, value: &'static str) -> SetResponseHeaderLayer<HeaderValue> {
    SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value))
}
