//! What a page with slots needs in its head.

use leptos::{nonce::use_nonce, prelude::*};

use crate::{context::Handover, side};

/// Inlines the slots' styles, and tells the browser which stream to connect to. With JavaScript
/// off, it reloads the page every two seconds while a run is going, unless that waits for the user.
///
/// It is empty on a route that has no [`Page`](crate::Page), such as that for signing in.
///
/// ```
/// use agui_leptos::{AguiHead};
/// use leptos::prelude::*;
///
/// # let html = Owner::new().with(|| {
/// # provide_context(std::sync::Arc::new(agui_leptos::Page::default()));
/// # agui_leptos::provide_agui();
/// view! { <head><title>"Help"</title><AguiHead /></head> }
/// # .to_html() });
/// # assert!(html.contains("data-agui-style"), "{html}");
/// ```
#[component]
pub fn AguiHead() -> impl IntoView {
    side::page().map(|page| {
        view! {
            <meta name="agui" content=serde_json::to_string(&Handover::from(&*page)).ok() />
            <style data-agui-style="" nonce=use_nonce() inner_html=agui_view::STYLE></style>
            {page.reload_html().map(|html| view! { <noscript inner_html=html></noscript> })}
        }
    })
}
