//! The browser runtime of agui: custom elements and their connection. It is empty on other targets.
//!
//! ```text
//! connection ─► element ─► dom
//!  frames in,    a mount    patches from
//!  inputs out    per slot   tree to tree
//! ```
//!
//! `widget` brings the user's gestures to forms, components and surfaces.
//! `page` holds what a page has once: listeners for forms and copy buttons, notices and scrolling.
//!
//! Listeners of the host may call back in, so no `RefCell` is held while an event is dispatched,
//! and what the host asks for takes effect in a microtask.
#![cfg(target_arch = "wasm32")]

mod connection;
mod dom;
mod element;
mod handle;
mod js;
mod page;
mod widget;

use std::cell::Cell;

pub use agui_protocol::client::{Status, Transport};
pub use connection::{Connection, Options};
use wasm_bindgen::JsValue;

thread_local! {
    /// Whether the page's elements are this bundle's.
    static INSTALLED: Cell<bool> = const { Cell::new(false) };
}

/// Defines the elements and `window.agui`, unless this bundle or another has done so.
pub fn start() {
    if js::get(&js::window(), "agui").is_undefined() {
        let connect = js::function(|options, _| handle::connect(&options, &JsValue::UNDEFINED));
        let register = js::function(|name, it| widget::component::register(&name, &it));
        let agui = js::object(&[("connect", &connect), ("registerComponent", &register)]);
        js::set(&js::window(), "agui", &agui);
        install();
    }
}

/// Connects the page's elements to a stream. It calls [`start`].
pub fn connect(options: Options) -> Connection {
    start();
    // If another bundle owns the elements, only a connection of its own can feed them.
    let foreign = (!INSTALLED.get()).then(|| handle::connect_foreign(&options));
    Connection::open(options, foreign)
}

/// Calls [`start`], and then `agui.registerComponent`.
///
/// # Errors
/// If the catalog has a component of this name already.
pub fn register_component(name: &str, renderer: &JsValue) -> Result<(), JsValue> {
    start();
    let agui = js::get(&js::window(), "agui");
    js::call(&agui, "registerComponent", &[&name.into(), renderer]).map(drop)
}

fn install() {
    if !INSTALLED.replace(true) {
        page::install();
        element::define();
    }
}

/// What `loader.js` calls, having defined `window.agui` itself.
#[cfg(feature = "standalone")]
mod standalone {
    use wasm_bindgen::prelude::*;

    #[wasm_bindgen]
    pub fn install() {
        super::install();
    }

    #[wasm_bindgen]
    pub fn connect(options: &JsValue, handle: &JsValue) -> Result<JsValue, JsValue> {
        super::handle::connect(options, handle)
    }

    #[wasm_bindgen(js_name = registerComponent)]
    pub fn register_component(name: &JsValue, renderer: &JsValue) -> Result<JsValue, JsValue> {
        super::widget::component::register(name, renderer)
    }
}
