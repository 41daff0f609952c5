//! The replay's own page: the controls, and each slot of the recording.

use agui_protocol::Content;
use agui_view::{
    Language,
    catalog::built_in,
    markup::{Node, el},
};
use axum::{Router, http::header, response::Html, routing::get};
use indexmap::IndexSet;
use serde_json::json;

use crate::file::Step;

const PAGE: &str = include_str!("../../page/replay.html");
const SCRIPT: &str = include_str!("../../js/replay.js");
const STYLE: &str = include_str!("../../page/replay.css");

pub fn html(file: &str, language: Language, steps: &[Step]) -> String {
    let names = steps.iter().flat_map(|step| &step.edits).map(|edit| &edit.slot);
    let names: IndexSet<_> = names.filter(|name| !name.is_reserved()).collect();
    let cards = names.iter().map(|name| {
        let waiting = el("p").class("waiting").text(language.pick("Nothing yet.", "暂无内容。"));
        el("section")
            .attr("aria-label", name.as_str())
            .child(el("h2").text(name.as_str()))
            .child(el("agui-slot").attr("name", name.as_str()).child(waiting))
    });
    let slots =
        el("main").attr("lang", language.tag()).attr("data-components", own_components(steps));
    let slots = Node::from(slots.children(cards));
    let name = file.rsplit(['/', '\\']).next().unwrap_or_default();
    // The slots come last, so that no name is searched for a placeholder.
    let (top, bottom) = PAGE.split_once("<main></main>").unwrap_or((PAGE, ""));
    [&top.replace("{file}", &Node::Text(name.into()).to_string()), &slots.to_string(), bottom]
        .concat()
}

/// The names of the application's components, as JSON. The page shows their props in their place.
fn own_components(steps: &[Step]) -> String {
    let blocks = steps.iter().flat_map(|step| &step.edits).filter_map(|edit| edit.op.block());
    let names = blocks.filter_map(|block| match &block.content {
        Content::Component(it) if built_in(&it.kind).is_none() => Some(&it.kind),
        _ => None,
    });
    json!(names.collect::<IndexSet<_>>()).to_string()
}

pub fn router(html: String, media_origins: &[String]) -> Router {
    let media = media_origins.join(" ");
    let policy = format!(
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; \
         connect-src 'self'; img-src data: {media}; media-src data: {media}; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
    let file = |kind, text| get(([(header::CONTENT_TYPE, kind)], text));
    Router::new()
        .route("/", get(([(header::CONTENT_SECURITY_POLICY, policy)], Html(html))))
        .route("/replay.js", file("text/javascript; charset=utf-8", SCRIPT))
        .route("/replay.css", file("text/css; charset=utf-8", STYLE))
}
