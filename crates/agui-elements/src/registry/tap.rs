//! All that the inspector needs of the runtime. The rest of it is a bundle of its own.

use std::{cell::RefCell, rc::Rc};

use agui_protocol::Snapshot;
use agui_view::{MediaPolicy, Settings, SlotView, catalog::deferred, markup::el};
use js_sys::Array;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::{
    Connection, dom,
    element::{self, components},
    js, page,
    widget::Browser,
};

#[wasm_bindgen(module = "/js/inspect.js")]
extern "C" {
    #[wasm_bindgen(js_name = offerInspector)]
    fn offer_inspector(runtime: &JsValue, tap: &JsValue);
}

#[wasm_bindgen(module = "/js/places.js")]
extern "C" {
    #[wasm_bindgen(js_name = placeTools)]
    fn place_tools() -> JsValue;
}

thread_local! {
    /// There while the inspector is open.
    static LISTENER: RefCell<Option<JsValue>> = const { RefCell::new(None) };
}

pub fn install(runtime: &JsValue) {
    let text = |value: JsValue| value.as_string().unwrap_or_default();
    let connections = js::function(|listener, _| {
        LISTENER.set(Some(listener).filter(JsValue::is_function));
        Ok(Array::from_iter(Connection::all().iter().map(Connection::describe)).into())
    });
    let morph = js::function(move |element, html| {
        dom::morph(element.unchecked_ref(), &el("div").trusted_html(text(html)));
        Ok(JsValue::UNDEFINED)
    });
    let render =
        js::function(move |blocks, json| Ok(render(blocks.unchecked_ref(), &text(json)).into()));
    let tap = place_tools();
    for (name, function) in [("connections", connections), ("morph", morph), ("render", render)] {
        js::set(&tap, name, &function);
    }
    offer_inspector(runtime, &tap);
}

/// Passes on the text of a frame.
pub fn received(stream: &str, frame: &str) {
    if let Some(listener) = LISTENER.with_borrow(Clone::clone) {
        let _ = js::call(&listener, "call", &[&JsValue::NULL, &stream.into(), &frame.into()]);
    }
}

/// The HTML of another state of the slot that `blocks` shows, with none of the user's drafts.
fn render(blocks: &Element, snapshot: &str) -> Option<String> {
    let mount = element::mount_around(blocks)?;
    let snapshot: Snapshot = agui_protocol::decode::Decode::decode(&mut snapshot.parse().ok()?)?;
    if components::must_wait(&|| snapshot.blocks.iter().any(|it| deferred::is_in_block(it))) {
        return None;
    }
    let origins = mount.connection.client().welcome()?.media_origins.clone();
    let settings = Settings { language: page::language(blocks), media: MediaPolicy { origins } };
    let view = SlotView::new(mount.slot.clone(), mount.connection.address().clone(), settings);
    let mut view = view.with_host(Rc::new(Browser::for_local_form(blocks))).with_instance(1);
    let mut html = String::new();
    view.render(&snapshot.into()).write_html(&mut html);
    Some(html)
}
