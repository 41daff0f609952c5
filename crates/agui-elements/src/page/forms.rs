//! Sends each `form[data-agui-input]` through its stream's connection, instead of navigating.

use agui_protocol::Fault;
use js_sys::{Array, JSON, Object};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{
    Element, Event, FormData, HtmlFormElement, HtmlTextAreaElement, KeyboardEvent, SubmitEvent,
};

use super::origin;
use crate::{Connection, dom::control::is_confirming, js};

const FORM: &str = "form[data-agui-input]";
const PROMPT: &str = "textarea[name=text]";

pub fn install() {
    let (document, on_submit) = (js::document(), js::callback(|event| submit(&event)));
    js::listen(&document, "submit", &on_submit);
    // A submit leaves neither its shadow root nor a form around its own, but the click or key that
    // leads to it does.
    let reach = js::callback(move |event: Event| {
        let origin = origin(&event)?;
        let limit = js::closest(&origin, "form form").map(Into::into);
        js::listen(&limit.unwrap_or_else(|| origin.get_root_node()), "submit", &on_submit);
        Some(())
    });
    for name in ["click", "keydown"] {
        let _ = document.add_event_listener_with_callback_and_bool(name, &reach, true);
    }
    js::listen(&document, "keydown", &js::callback(|event| submit_on_enter(&event)));
}

fn submit_on_enter(event: &KeyboardEvent) -> Option<()> {
    if js::get(event, "key") != "Enter"
        || event.shift_key()
        || is_confirming(event)
        || event.default_prevented()
    {
        return None;
    }
    let prompt = origin(event).filter(|it| it.matches(PROMPT) == Ok(true))?;
    let form: HtmlFormElement = js::closest(&prompt, FORM)?.unchecked_into();
    event.prevent_default();
    form.request_submit().ok()
}

fn submit(event: &SubmitEvent) -> Option<()> {
    let form =
        origin(event).filter(|it| it.matches(FORM) == Ok(true) && !event.default_prevented())?;
    let input = read(&form, event.submitter().as_deref())?;
    let connection = Connection::named(js::get(&input, "stream").as_string().as_deref())?;
    event.prevent_default();

    let prompt = js::find(&form, PROMPT).filter(|_| js::get(&input, "type") == "prompt");
    let draft = prompt.map(JsCast::unchecked_into).map(|it: HtmlTextAreaElement| (it.value(), it));
    if form.has_attribute("data-pending") || draft.iter().any(|(text, _)| text.trim().is_empty()) {
        return None;
    }
    js::attribute(&form, "data-pending", Some(""));
    js::attribute(&form, "data-error", None);
    draft.iter().for_each(|(_, prompt)| fill(prompt, ""));
    let sent = connection.submit(&input);
    js::spawn(async move { finish(&form, draft, sent.await) });
    Some(())
}

fn finish(
    form: &Element,
    draft: Option<(String, HtmlTextAreaElement)>,
    outcome: Result<JsValue, Fault>,
) {
    js::attribute(form, "data-pending", None);
    match outcome {
        Ok(receipt) => js::emit(form, "agui-sent", &receipt),
        Err(fault) => {
            if let Some((text, prompt)) = draft {
                let since = prompt.value();
                fill(&prompt, &[&*text, if since.is_empty() { "" } else { "\n" }, &since].concat());
            }
            js::attribute(form, "data-error", Some(&fault.message));
            js::emit(form, "agui-error", &js::fault(&fault));
        }
    }
}

/// The form's fields as the JSON of an input.
fn read(form: &Element, submitter: Option<&Element>) -> Option<JsValue> {
    let fields = FormData::new_with_form(form.unchecked_ref()).ok()?;
    if let Some((name, value)) =
        submitter.and_then(|it| it.get_attribute("name").zip(it.get_attribute("value")))
    {
        fields.set_with_str(&name, &value).ok()?;
    }
    // The server's key is for one submission of a page that has no script.
    fields.delete("key");
    if fields.get("agent") == "" {
        fields.delete("agent");
    }
    let input: Object = Object::from_entries(&Array::from(&fields)).ok()?;
    if let Some(data) = fields.get("data").as_string().and_then(|json| JSON::parse(&json).ok()) {
        js::set(&input, "data", &data);
    }
    Some(input.into())
}

/// Sets the text, and tells any framework that keeps a copy.
fn fill(prompt: &HtmlTextAreaElement, text: &str) {
    prompt.set_value(text);
    js::emit(prompt, "input", &JsValue::NULL);
}
