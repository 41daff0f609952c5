//! On the server, all comes from the request's [`Page`].

use std::sync::Arc;

use agui_view::Page;
use leptos::{html::custom, prelude::*};

use crate::context::Handover;

pub fn handover() -> Handover {
    Handover::from(&*page())
}

pub fn element(
    tag: &'static str,
    attribute: &'static str,
    name: String,
    template: Option<String>,
    placeholder: Option<Children>,
) -> AnyView {
    let slot = name.parse().unwrap_or_else(|fault| panic!("<{tag}>: {fault}"));
    let shadow =
        template.map(|html| format!(r#"<template shadowrootmode="open">{html}</template>"#));
    let placeholder = placeholder.map(|view| view().to_html()).unwrap_or_default();
    let html = shadow.unwrap_or_default() + &page().slot_html(&slot, &placeholder);
    custom(tag).attr(attribute, name).inner_html(html).into_any()
}

fn page() -> Arc<Page> {
    use_context().expect("provide the `Arc<Page>` from `agui_gateway::with_page` as context")
}
