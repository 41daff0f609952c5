//! Keeps what form controls show in step with their markup, which they ignore once they are used.

use std::cell::RefCell;

use wasm_bindgen::JsValue;
use web_sys::Element;

use crate::js;

/// The `keyCode` of a key that an input method has taken.
const TAKEN: u32 = 229;

thread_local! {
    static COMPOSING: RefCell<Option<Element>> = RefCell::default();
}

/// Names the control that an input method is at work in.
pub fn set_composing(control: Option<Element>) {
    COMPOSING.set(control);
}

/// Whether a key belongs to an input method. Safari ends a composition before the keydown that
/// confirms it, which only its code tells.
pub fn is_confirming(keydown: &JsValue) -> bool {
    js::get(keydown, "isComposing").is_truthy() || js::get(keydown, "keyCode") == TAKEN
}

/// Sets an attribute, or removes it, and has a control show the change.
pub(super) fn set_attribute(element: &Element, name: &str, value: Option<&str>) {
    js::attribute(element, name, value);
    match name {
        "checked" | "selected" => js::set(element, name, &value.is_some().into()),
        "value" if element.local_name() == "input" => show_default(element),
        _ => {}
    }
}

/// Setting a value, even the same one, would move the caret and end a composition.
pub(super) fn show_default(control: &Element) {
    let default = js::get(control, "defaultValue");
    let is_composing = COMPOSING.with_borrow(|it| it.as_ref() == Some(control));
    if js::get(control, "value") != default && !is_composing {
        js::set(control, "value", &default);
    }
}
