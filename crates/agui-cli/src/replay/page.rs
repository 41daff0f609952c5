//! The replay's own page: the controls, and each slot of the recording.

use agui_view::{
    Language,
    markup::{Node, el},
};
use axum::{Router, http::header, response::Html, routing::get};
use indexmap::IndexSet;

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
    let slots = Node::from(el("main").attr("lang", language.tag()).children(cards));
    let name = file.rsplit(['/', '\\']).next().unwrap_or_default();
    // The slots come last, so that no name is searched for a placeholder.
    let (top, bottom) = PAGE.split_once("<main></main>").unwrap_or((PAGE, ""));
    [&top.replace("{file}", &Node::Text(name.into()).to_string()), &slots.to_string(), bottom]
        .concat()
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
