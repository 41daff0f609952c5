//! `<agui-component>`: the place of a component that the page has registered.

pub mod app;

use agui_protocol::component_name;
use js_sys::{Array, Function, JSON, Map, Set, TypeError, WeakMap};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;

use super::gestures;
use crate::js::{self, Outcome};

thread_local! {
    /// Each name's `{mount, update, unmount}`.
    static RENDERERS: Map = Map::new().set(&app::COMPONENT.into(), &app::renderer());
    /// The elements that are in the page.
    static PLACES: Set = Set::new(&JsValue::UNDEFINED);
    /// The `{renderer, props}` that each element has mounted.
    static MOUNTED: WeakMap = WeakMap::new();
}

/// `agui.registerComponent`, which gives its own undo.
pub fn register(name: &JsValue, renderer: &JsValue) -> Outcome {
    let refuse = |problem: &str| TypeError::new(&["agui.registerComponent: ", problem].concat());
    let name = component_name(&name.as_string().ok_or_else(|| refuse("give a name first"))?);
    let (key, renderers) = (JsValue::from(&name), RENDERERS.with(Map::clone));
    if !js::get(renderer, "mount").is_function() {
        return Err(refuse("give an object with a `mount` function").into());
    }
    if renderers.has(&key) || agui_view::catalog::deferred::has(&name) {
        return Err(refuse(
            &["`", &name, "` is in the catalog already; choose another name"].concat(),
        )
        .into());
    }
    renderers.set(&key, renderer);
    reconsider_all();
    let renderer = renderer.clone();
    let undo = js::callback(move |_: JsValue| {
        if renderers.get(&key) == renderer {
            renderers.delete(&key);
            reconsider_all();
        }
    });
    Ok(undo.into())
}

/// Has an element look at its place and its props again, once the patch that changed them is over.
pub fn reconsider(element: Element) {
    js::spawn(async move { settle(&element) });
}

fn reconsider_all() {
    PLACES.with(|all| Array::from(all)).iter().for_each(|it| reconsider(it.unchecked_into()));
}

fn settle(element: &Element) {
    let attribute = |name| JsValue::from(element.get_attribute(name));
    let mut renderer = JsValue::UNDEFINED;
    if element.is_connected() {
        PLACES.with(|places| places.add(element));
        renderer = RENDERERS.with(|renderers| renderers.get(&attribute("data-component")));
    } else {
        PLACES.with(|places| places.delete(element));
    }
    let (last, json) = (MOUNTED.with(|all| all.get(element)), attribute("data-props"));
    let old = js::get(&last, "renderer");
    js::attribute(element, "data-missing", renderer.is_undefined().then_some(""));
    if old == renderer && (old.is_undefined() || js::get(&last, "props") == json) {
        return;
    }
    MOUNTED.with(|all| all.set(element, &js::object(&[("renderer", &renderer), ("props", &json)])));
    let props = js::from_json(Ok(json.as_string().unwrap_or_default()));
    if old == renderer && js::get(&old, "update").is_function() {
        return run(&old, "update", element, &props);
    }
    if js::get(&old, "unmount").is_function() {
        run(&old, "unmount", element, &JsValue::UNDEFINED);
    }
    element.set_text_content(None);
    if !renderer.is_undefined() {
        run(&renderer, "mount", element, &props);
    }
}

/// A renderer that throws leaves a placeholder, and the rest of the page alive.
fn run(renderer: &JsValue, method: &str, element: &Element, props: &JsValue) {
    let context = js::object(&[("emit", &emitter(element.clone()))]);
    if let Err(error) = js::call(renderer, method, &[element, props, &context]) {
        element.set_text_content(None);
        js::attribute(element, "data-missing", Some(""));
        MOUNTED.with(|all| all.delete(element));
        let _ = js::call(&js::window(), "reportError", &[&error]);
    }
}

fn emitter(element: Element) -> Function {
    js::function(move |name, data| {
        let name =
            name.as_string().ok_or_else(|| TypeError::new("emit: give the action's name"))?;
        let json = JSON::stringify(&data)?.as_string().unwrap_or_default();
        let (element, data) = (element.clone(), serde_json::from_str(&json).unwrap_or_default());
        js::spawn(async move { _ = gestures::act(&element, &name, &data) });
        Ok(JsValue::UNDEFINED)
    })
}
