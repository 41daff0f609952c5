//! On the server, all comes from the request's [`Page`].

use std::sync::Arc;

use agui_view::{
    Page,
    catalog::{Declaration, ToHtml},
};
use http::request::Parts;
use leptos::{html::custom, prelude::*};

use crate::{Emit, context::Handover};

pub fn handover() -> Handover {
    Handover::from(&*expect_page())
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
    let placeholder = placeholder.map_or_default(|view| view().to_html());
    let html = shadow.unwrap_or_default() + &expect_page().slot_html(&slot, &placeholder);
    custom(tag).attr(attribute, name).inner_html(html).into_any()
}

/// The page that is provided as context, or else that in the request which `leptos_axum` provides.
pub fn page() -> Option<Arc<Page>> {
    let in_request = |request: &Parts| {
        // `generate_route_list` renders the app once, for a request with nothing in it.
        let stand_in = || request.headers.is_empty().then(Arc::<Page>::default);
        request.extensions.get().cloned().or_else(stand_in)
    };
    use_context().or_else(|| with_context(in_request)?)
}

fn expect_page() -> Arc<Page> {
    page().expect("put the middleware `agui_gateway::with_page` around this route")
}

/// Props that can be read from JSON, and described to an agent.
pub trait Props: serde::de::DeserializeOwned + schemars::JsonSchema {}
impl<T: serde::de::DeserializeOwned + schemars::JsonSchema> Props for T {}

pub type Entry = Declaration;

pub fn entry<P, V>(name: &str, actions: &[&str], view: fn(Signal<P>, Emit) -> V) -> Entry
where
    P: Props + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let html: ToHtml = Arc::new(move |props| {
        let props = P::deserialize(props).ok()?;
        let render = || view(Signal::stored(props), Emit(UnsyncCallback::new(drop))).to_html();
        Some(Owner::new().with(render))
    });
    Declaration { html: Some(html), ..Declaration::of::<P>(name, actions) }
}
