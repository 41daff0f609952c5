//! What a Rust app calls. The page's runtime may be another bundle's, so all goes through `agui`.

use agui_protocol::Id;
use js_sys::{Function, Object};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::EventTarget;

use crate::{Status, js, registry};

/// Makes this bundle the page's runtime, unless the page has one.
///
/// # Errors
/// If the page has another version of agui.
pub fn install() -> Result<(), JsValue> {
    registry::install().map(drop)
}

/// What the loader calls, with the address of the components that the bundler has split off.
#[cfg(feature = "standalone")]
#[wasm_bindgen::prelude::wasm_bindgen(js_name = install)]
pub fn install_split(components: JsValue) -> Result<(), JsValue> {
    crate::element::components::locate(components);
    install()
}

/// Calls [`install`] and `agui.registerComponent`, and gives the undo.
///
/// # Errors
/// If the catalog has a component of this name already.
pub fn register_component(name: &str, renderer: &JsValue) -> Result<Function, JsValue> {
    let undo = js::call(&registry::install()?, "registerComponent", &[&name.into(), renderer]);
    undo.map(JsCast::unchecked_into)
}

/// A share in a connection, until it is dropped.
pub struct Handle(EventTarget);

impl Handle {
    /// Calls [`install`] and `agui.connect`. With `undefined` for options, it joins the page's first
    /// connection.
    ///
    /// # Errors
    /// If the page has another version of agui.
    pub fn connect(options: &JsValue) -> Result<Self, JsValue> {
        let way = if options.is_undefined() { "join" } else { "connect" };
        Ok(Self(js::call(&registry::install()?, way, &[options])?.unchecked_into()))
    }

    /// Calls back whenever the state of the connection has changed.
    pub fn on_status(&self, callback: impl Fn(Status) + 'static) {
        const ALL: [Status; 4] =
            [Status::Connecting, Status::Live, Status::Reconnecting, Status::Failed];
        self.on("agui-state", "state", move |state| {
            ALL.into_iter().filter(|it| state == it.as_str()).for_each(&callback);
        });
    }

    /// Calls back with the agents that have a run going, whenever the runs have changed.
    pub fn on_running(&self, callback: impl Fn(Vec<Id>) + 'static) {
        self.on("agui-runs", "runs", move |runs| {
            let runs = Object::values(runs.unchecked_ref::<Object>());
            let going = runs.iter().filter(|run| js::get(run, "status") == "running");
            callback(
                going.filter_map(|run| js::get(&run, "agent").as_string()).map(Id::from).collect(),
            );
        });
    }

    fn on(&self, event: &str, part: &'static str, callback: impl Fn(JsValue) + 'static) {
        let listener = move |event: JsValue| callback(js::get(&js::get(&event, "detail"), part));
        js::listen(&self.0, event, &js::callback(listener));
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = js::call(&self.0, "close", &[]);
    }
}
