//! Short ways to say common things to JavaScript. Closures and tasks are boxed before they reach
//! wasm-bindgen, whose code for them would otherwise be repeated for each.

use std::pin::Pin;

use agui_protocol::{Fault, Millis};
use js_sys::{Array, Function, JSON, Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Document, Element, EventTarget, Performance, Window};

pub type Outcome = Result<JsValue, JsValue>;
pub type Task<T> = Pin<Box<dyn Future<Output = T>>>;

thread_local! {
    static PERFORMANCE: Performance = get(&window(), "performance").unchecked_into();
}

pub fn window() -> Window {
    js_sys::global().unchecked_into()
}

pub fn document() -> Document {
    window().document().unwrap_throw()
}

/// Milliseconds since the page began to load.
pub fn clock() -> f64 {
    PERFORMANCE.with(Performance::now)
}

pub fn now() -> Millis {
    clock() as Millis
}

/// 53 random bits, which are not secret.
pub fn random() -> u64 {
    (js_sys::Math::random() * (1_u64 << 53) as f64) as u64
}

/// A property, or `undefined` if `target` is no object.
pub fn get(target: &JsValue, name: &str) -> JsValue {
    Reflect::get(target, &name.into()).unwrap_or(JsValue::UNDEFINED)
}

pub fn set(target: &JsValue, name: &str, value: &JsValue) {
    let _ = Reflect::set(target, &name.into(), value);
}

/// Calls a method.
pub fn call(target: &JsValue, method: &str, arguments: &[&JsValue]) -> Outcome {
    get(target, method).unchecked_ref::<Function>().apply(target, &Array::from_iter(arguments))
}

pub fn object(entries: &[(&str, &JsValue)]) -> JsValue {
    let object = Object::new();
    entries.iter().for_each(|(name, value)| set(&object, name, value));
    object.into()
}

pub fn from_json(json: serde_json::Result<String>) -> JsValue {
    JSON::parse(&json.unwrap_or_default()).unwrap_or(JsValue::NULL)
}

pub fn fault(fault: &Fault) -> JsValue {
    from_json(serde_json::to_string(fault))
}

/// A function that lives until JavaScript lets go of it.
pub fn function(body: impl Fn(JsValue, JsValue) -> Outcome + 'static) -> Function {
    fn wrap(body: Box<dyn Fn(JsValue, JsValue) -> Outcome>) -> Function {
        Closure::wrap(body).into_js_value().unchecked_into()
    }
    wrap(Box::new(body))
}

/// A [`function`] that takes one argument of a known type. What `body` gives is ignored.
pub fn callback<T: JsCast, R>(body: impl Fn(T) -> R + 'static) -> Function {
    function(move |argument, _| {
        body(argument.unchecked_into());
        Ok(JsValue::UNDEFINED)
    })
}

pub fn listen(target: &EventTarget, name: &str, listener: &Function) {
    let _ = target.add_event_listener_with_callback(name, listener);
}

#[wasm_bindgen(module = "/js/element.js")]
extern "C" {
    /// Dispatches an event that bubbles, also out of shadow roots.
    pub fn emit(target: &EventTarget, name: &str, detail: &JsValue);
}

/// Sets an attribute, or removes it.
pub fn attribute(element: &Element, name: &str, value: Option<&str>) {
    let _ = match value {
        Some(value) => element.set_attribute(name, value),
        None => element.remove_attribute(name),
    };
}

pub fn create(tag: &str) -> Element {
    document().create_element(tag).unwrap_throw()
}

pub fn find(within: &Element, selector: &str) -> Option<Element> {
    within.query_selector(selector).ok()?
}

pub fn find_all(within: &Element, selector: &str) -> Vec<Element> {
    let Ok(found) = within.query_selector_all(selector) else { return Vec::new() };
    (0..found.length()).filter_map(|at| Some(found.item(at)?.unchecked_into())).collect()
}

pub fn closest(element: &Element, selector: &str) -> Option<Element> {
    element.closest(selector).ok()?
}

/// Starts a task in a microtask.
pub fn spawn(task: impl Future<Output = ()> + 'static) {
    wasm_bindgen_futures::spawn_local(Box::pin(task) as Task<()>);
}

pub fn promise(task: impl Future<Output = Outcome> + 'static) -> Promise {
    wasm_bindgen_futures::future_to_promise(Box::pin(task) as Task<Outcome>)
}

/// Waits for a promise. Any other value is its own outcome.
pub fn settled(value: &JsValue) -> JsFuture {
    Promise::resolve(value).into()
}

pub fn sleep(millis: Millis) -> JsFuture {
    settled(&Promise::new(&mut |wake, _| {
        let _ =
            window().set_timeout_with_callback_and_timeout_and_arguments_0(&wake, millis as i32);
    }))
}
