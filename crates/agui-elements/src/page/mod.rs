//! What a page has once, however many elements it holds.

mod copy;
mod follow;
mod forms;
mod narrator;
mod notices;

use agui_view::Language;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event};

pub use self::{
    follow::Following,
    narrator::{Narrator, news},
    notices::show_connections,
};
use crate::{dom::selection, element, js};

pub fn install() {
    element::add_styles(&js::document());
    selection::install();
    forms::install();
    copy::install();
    notices::install();
}

/// The nearest `lang` attribute.
pub fn language_tag(element: &Element) -> Option<String> {
    js::closest(element, "[lang]")
        .or_else(|| js::document().document_element())?
        .get_attribute("lang")
}

pub fn language(element: &Element) -> Language {
    Language::from_tag(&language_tag(element).unwrap_or_default())
}

/// The element that an event began at, even inside a shadow root.
pub fn origin(event: &Event) -> Option<Element> {
    event.composed_path().get(0).dyn_into().ok()
}
