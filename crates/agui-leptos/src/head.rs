//! What a page with slots needs in its head.

use std::sync::Arc;

use agui_protocol::{Block, Content};
use agui_view::{
    Page,
    markup::{Node, el},
};
use leptos::{nonce::use_nonce, prelude::*};

use crate::side;

/// Inlines the slots' styles, and tells the browser which stream to connect to. With JavaScript
/// off, it reloads the page every two seconds while a run is going, unless that waits for the user.
#[component]
pub fn AguiHead() -> impl IntoView {
    let handover = side::handover();
    let page = use_context::<Arc<Page>>();
    let refresh = page.filter(|page| !handover.running().is_empty() && !awaits_user(page));
    let refresh = refresh.map(|page| view! { <noscript inner_html=reload(&page)></noscript> });
    view! {
        <meta name="agui" content=serde_json::to_string(&handover).ok() />
        <style data-agui-style="" nonce=use_nonce() inner_html=agui_view::STYLE></style>
        {refresh}
    }
}

fn reload(page: &Page) -> String {
    let content = page.reload_from.as_ref().map_or("2".into(), |url| ["2; url=", url].concat());
    Node::from(el("meta").attr("http-equiv", "refresh").attr("content", content)).to_string()
}

/// Whether a run has a question or an input open. A reload would wipe what is being typed there.
fn awaits_user(page: &Page) -> bool {
    let blocks = || page.slots.values().flat_map(|slot| &slot.blocks).map(Arc::as_ref);
    let is_awaited = |question: &Block| {
        blocks().any(|block| match &block.content {
            Content::Run(run) => run.is_running() && run.id == question.by,
            _ => false,
        })
    };
    let asks =
        |block: &Block| block.content.asks() || block.surface().is_some_and(|it| it.awaits_input());
    blocks().filter(|block| block.state.is_open() && asks(block)).any(is_awaited)
}
