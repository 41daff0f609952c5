//! `<agui-form>`: a slot's form, or one for a schema that the page gives it.

mod local;

use std::mem;

use agui_view::widget::{Effect, Gesture};
use js_sys::{Array, Function, JSON};
use serde_json::Value;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, css};

pub use self::local::{Local, settle};
use crate::{element, js, page, widget};

#[wasm_bindgen(module = "/js/form.js")]
extern "C" {
    #[wasm_bindgen(js_name = defineForm)]
    fn define_form(changed: &Function, ask: &Function);
}

pub fn define() {
    let ask = js::function(|element, request| {
        Ok(ask(element.unchecked_ref(), request.unchecked_ref()).unwrap_or_default())
    });
    define_form(&js::callback(|element| element::reconsider(&element)), &ask);
    let listener = js::callback(|event| report_partial(&event));
    for name in ["focusout", "keydown"] {
        let _ = js::document().add_event_listener_with_callback_and_bool(name, &listener, true);
    }
}

/// A date or time that is half typed reads as blank, and raises no `input`.
fn report_partial(event: &Event) -> Option<bool> {
    let is_done = event.type_() == "focusout" || js::get(event, "key") == "Enter";
    let moments = ".agui-form input:is([type^=date], [type=time])";
    let control = page::origin(event).filter(|it| is_done && it.matches(moments) == Ok(true))?;
    let data = js::get(&js::get(&control, "validity"), "badInput").is_truthy().into();
    let (name, action) =
        (control.get_attribute("name")?, Gesture::Action { name: "", data: &data });
    widget::act_on(&control, &mut |widget, cx| widget.handle(&name, action, cx))
}

/// An element's `schema`, from its property or else its attribute.
pub fn schema(element: &Element) -> Option<Value> {
    let schema = read(element, "schema").or_else(|| {
        let json = element.get_attribute("schema")?;
        Some(serde_json::from_str(&json).unwrap_or_default())
    })?;
    if !schema.is_object() {
        web_sys::console::error_1(&"agui: `schema` must be a JSON Schema, as an object".into());
    }
    Some(schema).filter(Value::is_object)
}

/// The messages that the page has for a language, or for the one that it is a variety of.
pub fn messages(tag: &str) -> Option<JsValue> {
    let page = js::document().document_element()?;
    let block = [tag, tag.split('-').next()?].into_iter().find_map(|tag| {
        js::find(&page, &["[data-agui-messages][lang=", &css::escape(tag), " i]"].concat())
    });
    JSON::parse(&block?.text_content()?).inspect_err(web_sys::console::error_1).ok()
}

fn read(element: &Element, property: &str) -> Option<Value> {
    let json = JSON::stringify(&js::get(element, property)).ok()?.as_string()?;
    serde_json::from_str(&json).ok().filter(|value: &Value| !value.is_null())
}

/// Puts a request to the element's last form. Gives its reply, or `true`, if there is a form.
fn ask(element: &Element, request: &Array) -> Option<JsValue> {
    let form = js::find_all(element, ".agui-form").pop()?;
    let name = request.get(0).as_string()?;
    let data = request.get(1).as_string().and_then(|json| serde_json::from_str(&json).ok());
    let (data, mut reply) = (data.unwrap_or_default(), None);
    widget::act_on(&form, &mut |widget, cx| {
        let mut effects = widget.handle("", Gesture::Action { name: &name, data: &data }, cx);
        reply = Some(match &mut effects[..] {
            [Effect::Raise { name: "", detail }] => mem::take(detail),
            _ => true.into(),
        });
        if name == "read" { Vec::new() } else { effects }
    });
    Some(js::from_json(Ok(reply?.to_string())))
}
