//! What happens to the page that its connections must hear of.

use wasm_bindgen::JsValue;
use web_sys::Event;

use super::Connection;
use crate::js;

/// Has connections follow the network, and the user's turning to this tab or leaving it.
pub fn watch() {
    let wake = js::callback(|event: Event| {
        if event.type_() == "online" || !js::document().hidden() {
            Connection::all().iter().for_each(Connection::wake);
        }
    });
    for name in ["online", "visibilitychange", "focus"] {
        js::listen(&js::window(), name, &wake);
    }
    let leave = js::callback(|_: JsValue| Connection::all().iter().for_each(Connection::leave));
    js::listen(&js::window(), "pagehide", &leave);
}
