//! What a page with slots needs in its head.

use leptos::{nonce::use_nonce, prelude::*};

use crate::side;

/// Inlines the slots' styles, and tells the browser which stream to connect to. With JavaScript
/// off, it reloads the page every two seconds while a run is going.
#[component]
pub fn AguiHead() -> impl IntoView {
    let handover = side::handover();
    let refresh = (!handover.running().is_empty()).then(|| {
        view! { <noscript inner_html=r#"<meta http-equiv="refresh" content="2">"#></noscript> }
    });
    view! {
        <meta name="agui" content=serde_json::to_string(&handover).ok() />
        <style data-agui-style="" nonce=use_nonce() inner_html=agui_view::STYLE></style>
        {refresh}
    }
}
