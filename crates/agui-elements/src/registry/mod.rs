//! The runtime's side of `window.__AGUI_REGISTRY__`, which all the bundles of a page share.
//!
//! The first bundle to get here becomes the page's runtime. Every bundle, that one too, then works
//! through `window.agui`, so no other defines an element or opens a connection.

pub mod feed;
pub mod handle;
pub mod tap;

use std::cell::{Cell, OnceCell};

use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::{
    element,
    js::{self, Outcome},
    page, widget,
};

#[wasm_bindgen(module = "/js/registry.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = openRegistry)]
    fn open_registry() -> Result<JsValue, JsValue>;
}

#[wasm_bindgen(module = "/js/places.js")]
extern "C" {
    #[wasm_bindgen(js_name = placeOf)]
    fn place_of(registry: &JsValue, element: &Element) -> JsValue;
    #[wasm_bindgen(js_name = watchPlaces)]
    fn watch_places(registry: &JsValue, with_tags: bool, changed: &Function) -> JsValue;
}

thread_local! {
    static WATCHER: OnceCell<JsValue> = const { OnceCell::new() };
    static IS_REFRESH_DUE: Cell<bool> = const { Cell::new(false) };
}

/// Makes this bundle the runtime unless the page has one, and gives `window.agui`.
pub fn install() -> Outcome {
    let registry = open_registry()?;
    if js::get(&registry, "runtime").is_undefined() {
        page::install();
        element::define();
        let changed = js::callback(|element| element::reconsider(&element));
        let _ = WATCHER.with(|it| it.set(watch_places(&registry, false, &changed)));
        let hold = js::function(|handle, options| handle::attach(handle, &options, true));
        let join = js::function(|handle, options| handle::attach(handle, &options, false));
        let register = js::function(|name, it| widget::component::register(&name, &it));
        let runtime = js::object(&[
            ("connect", &hold),
            ("join", &join),
            ("registerComponent", &register),
            ("loading", &js::function(|_, _| Ok(element::components::loading()))),
            ("refresh", &js::callback(|_: JsValue| refresh())),
        ]);
        tap::install(&runtime);
        js::call(&registry, "provide", &[&runtime])?;
    }
    Ok(js::get(&registry, "agui"))
}

/// What an element asks for, as `{name, stream, isRouted, source}`, or `undefined`.
pub fn place(element: &Element) -> JsValue {
    place_of(&registry(), element)
}

/// Applies the registry's slots, once for all the changes of a task.
fn refresh() {
    if !IS_REFRESH_DUE.replace(true) {
        js::spawn(async {
            IS_REFRESH_DUE.set(false);
            let _ = WATCHER.with(|it| it.get().map(|watcher| js::call(watcher, "rescan", &[])));
            element::reconsider_all();
            feed::refresh();
        });
    }
}

fn registry() -> JsValue {
    js::get(&js::window(), "__AGUI_REGISTRY__")
}
