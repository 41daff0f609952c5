//! An axum app that writes its own HTML.

use std::sync::Arc;

use agui_gateway::{Gateway, with_page};
use agui_runtime::{Page, head, prompt_form, slot};
use axum::{Extension, Router, middleware::from_fn_with_state, response::Html, routing::get};

pub fn routes(gateway: &Gateway) -> Router {
    Router::new()
        .route("/", get(home).layer(from_fn_with_state(gateway.clone(), with_page)))
        .merge(gateway.router())
        .merge(agui_runtime::router(gateway))
}

async fn home(Extension(page): Extension<Arc<Page>>) -> Html<String> {
    let head = head(&page);
    let answers = slot(&page, "chat:transcript:main", "How can we help?");
    let fields = r#"<textarea name="text" aria-label="Question"></textarea><button>Send</button>"#;
    let form = prompt_form(&page, "chat", fields);
    Html(format!("<!doctype html><title>Shop</title>{head}<body>{answers}{form}"))
}
