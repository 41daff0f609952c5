//! The routes under `/agui`.

mod apps;
mod assets;
mod base_path;
mod catalog;
mod events;
mod handoff;
mod input;
mod inspect;
mod opening;
mod operate;
mod page;
mod push;
mod recording;
mod request;
mod serve;
mod server_function;
mod socket;
mod sse;
mod streams;
mod watch;
mod widget;

use std::time::Duration;

use axum::{
    Extension, Router,
    http::{HeaderName, HeaderValue, Method, header, request::Parts},
    routing::{get, post},
};
use server_fn::ServerFn;
use tower_http::cors::CorsLayer;

pub(crate) use self::request::parse_json;
use self::server_function::{Input, Watch};
pub use self::{
    assets::Assets, base_path::BasePath, opening::Opening, page::with_page, request::Refusal,
};
use crate::{Gateway, Origin};

impl Gateway {
    /// All routes, under the base path and `/agui`. Merge them into the application's router.
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        let style = Assets::from_iter([("elements.css", agui_view::STYLE)]);
        let css = async move |request: Parts| style.serve("elements.css", &request);
        let apps = self.hub.catalog.mcp.apps.as_ref().map(|apps| apps.routes.clone());
        let router = Router::new()
            .merge(apps.unwrap_or_default().with_state(()))
            .merge(inspect::routes(self))
            .route(Watch::PATH, get(Watch::run_on_server).post(Watch::run_on_server))
            .route(Input::PATH, post(Input::run_on_server))
            .route("/agui/ws", get(socket::upgrade))
            .route("/agui/widget", post(widget::post))
            .route("/agui/data", post(widget::data))
            .route("/agui/mcp/call", post(apps::call))
            .route("/agui/catalog", get(catalog::describe))
            .route("/agui/conversation", get(page::conversation))
            .route("/agui/health", get(operate::health))
            .route("/agui/ready", get(operate::ready))
            .route("/agui/dumps", post(operate::import))
            .route("/agui/streams", post(streams::create).get(operate::list))
            .route("/agui/streams/{id}/dump", get(operate::export))
            .route("/agui/streams/{id}", get(streams::status).delete(streams::delete))
            .route("/agui/streams/{id}/tokens", post(streams::token))
            .route("/agui/streams/{id}/frames", post(push::push))
            .route("/agui/streams/{id}/events", get(events::events))
            .route("/agui/streams/{id}/app-context", get(apps::context))
            .route("/agui/streams/{id}/recording", get(recording::export))
            .route("/agui/streams/{id}/html", get(page::slot_html))
            .route("/agui/elements.css", get(css))
            .layer(Extension(self.clone()));
        let origins = &self.guard.origins;
        let router = if origins.is_empty() { router } else { router.layer(cors(origins)) };
        self.under_base_path(router)
    }
}

/// Lets pages on these origins use the routes.
pub(crate) fn cors(origins: &[Origin]) -> CorsLayer {
    let origins = origins.iter().flat_map(|it| HeaderValue::from_str(it.as_str()));
    CorsLayer::new()
        .allow_origin(origins.collect::<Vec<_>>())
        .allow_credentials(true)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([
            header::AUTHORIZATION,
            header::CONTENT_TYPE,
            HeaderName::from_static(request::IDEMPOTENCY_KEY),
            HeaderName::from_static(request::LAST_EVENT_ID),
        ])
        .max_age(Duration::from_secs(3_600))
}
