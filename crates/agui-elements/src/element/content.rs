//! An element's children: its placeholder, or the root of a slot's blocks.
//!
//! What is known of them is kept on the JavaScript side, where it outlasts the element's removal
//! from the page and goes with the element.

use agui_protocol::SlotName;
use agui_view::Embedded;
use js_sys::WeakMap;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlTemplateElement};

use crate::js;

#[wasm_bindgen(module = "/js/placeholder.js")]
extern "C" {
    #[wasm_bindgen(js_name = setAside)]
    fn set_aside(element: &Element);
    #[wasm_bindgen(js_name = bringBack)]
    fn bring_back(element: &Element);
}

thread_local! {
    /// The `{stream, slot}` that each element was last bound to.
    static SOURCES: WeakMap = WeakMap::new();
}

pub fn stream(element: &Element) -> Option<String> {
    source(element, "stream")
}

pub fn slot(element: &Element) -> Option<SlotName> {
    source(element, "slot")?.parse().ok()
}

pub fn bind(element: &Element, stream: &str, slot: &SlotName) {
    let source = js::object(&[("stream", &stream.into()), ("slot", &slot.as_str().into())]);
    SOURCES.with(|sources| sources.set(element, &source));
}

/// The stream of the server's state, while that has not been taken.
pub fn embedded_stream(element: &Element) -> Option<String> {
    embedded(element)?.get_attribute("data-agui-state")
}

/// The server's state, if it is this build's and has not been taken.
pub fn read_embedded(element: &Element) -> Option<Embedded> {
    Embedded::parse(&embedded(element)?.content().text_content()?)
}

/// Takes the `state` that has been read out of the element, and gives it back if it is for this slot.
pub fn take_embedded(
    element: &Element,
    state: Option<Embedded>,
    stream: &str,
    slot: &SlotName,
) -> Option<Embedded> {
    let template = embedded(element)?;
    template.content().set_text_content(None);
    let is_foreign = template.get_attribute("data-agui-state").is_some_and(|its| its != stream)
        || state.as_ref().is_some_and(|state| state.slot != *slot);
    if is_foreign {
        clear(element);
    }
    state.filter(|_| !is_foreign)
}

pub fn root(element: &Element) -> Option<Element> {
    js::find(element, ":scope > .agui-blocks")
}

/// The root, which takes the placeholder's place if there is none yet.
pub fn ensure_root(element: &Element) -> Element {
    root(element).unwrap_or_else(|| {
        set_aside(element);
        let root = js::create("div");
        root.set_class_name("agui-blocks");
        let _ = element.append_with_node_1(&root);
        root
    })
}

/// Puts the placeholder back.
pub fn clear(element: &Element) {
    root(element).iter().for_each(Element::remove);
    bring_back(element);
}

/// Clears what came from another slot or stream. With no `stream`, that is still undecided.
pub fn clear_unless_of(element: &Element, stream: Option<&str>, slot: Option<&SlotName>) {
    let Some(last) = self::stream(element) else { return };
    let is_same =
        stream.is_none_or(|stream| stream == last) && self::slot(element).as_ref() == slot;
    // State that has not been taken came with new content from the server.
    if !is_same && embedded(element).is_none() {
        clear(element);
    }
}

fn embedded(element: &Element) -> Option<HtmlTemplateElement> {
    let template = js::find(element, ":scope > template[data-agui-state]")?;
    template.dyn_into().ok().filter(|it: &HtmlTemplateElement| it.content().has_child_nodes())
}

fn source(element: &Element, part: &str) -> Option<String> {
    let source: JsValue = SOURCES.with(|sources| sources.get(element));
    source.is_object().then(|| js::get(&source, part).as_string())?
}
