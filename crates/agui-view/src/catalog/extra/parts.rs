//! Markup and behaviour that several components share.

use serde_json::{Map, Value};

use crate::{
    catalog::{Cx, Icon, icon},
    markup::{Element, el},
};

/// An element with a class.
pub fn part(tag: &'static str, class: &'static str) -> Element {
    el(tag).class(class)
}

/// An agent's text, if it gave any. It may run in another direction than the page.
pub fn prose(tag: &'static str, class: &'static str, text: Option<&str>) -> Option<Element> {
    Some(part(tag, class).attr("dir", "auto").text(text.filter(|text| !text.is_empty())?))
}

/// A component's title. It is no heading, since only the page knows which level would be right.
pub fn title(text: Option<&str>) -> Option<Element> {
    prose("p", "agui-title", text)
}

/// Text for screen readers only.
pub fn unseen(text: &str) -> Element {
    part("span", "agui-unseen").text(text)
}

/// A button that asks something of the agent, which a double click must not ask twice.
pub fn request_button(cx: &Cx<'_>, target: &str) -> Element {
    cx.button(target).attr("data-once", "")
}

/// A button with an icon for its label.
pub fn icon_button(cx: &Cx<'_>, target: &str, glyph: Icon, label: &str) -> Element {
    let button = cx.button(target).class("agui-icon-button");
    button.attr("aria-label", label).attr("title", label).child(icon(glyph))
}

/// Marks a button as unavailable. Unlike `disabled`, this lets it keep the focus.
pub fn inert_if(button: Element, is_inert: bool) -> Element {
    button.attr_if("aria-disabled", is_inert.then_some("true"))
}

/// The index in a target such as `row3`, which [`numbered`] made.
pub fn index_in(target: &str, kind: &str) -> Option<usize> {
    target.strip_prefix(kind)?.parse().ok()
}

/// A target for one of many parts of a kind.
pub fn numbered(kind: &str, index: usize) -> String {
    [kind, &index.to_string()].concat()
}

/// A JSON object. `json!` would link a serializer for each type that it meets.
pub fn object(fields: &[(&str, Value)]) -> Value {
    let mut object = Map::new();
    for (name, value) in fields {
        object.insert((*name).into(), value.clone());
    }
    object.into()
}
