//! In the browser, the runtime takes over from what the server rendered.

use std::{any::Any, cell::RefCell, rc::Rc};

use agui_elements::{Connection, Options};
use js_sys::{Function, JSON, Object, Reflect};
use leptos::{
    html,
    prelude::*,
    wasm_bindgen::{JsCast, JsValue, closure::Closure},
};
pub use serde::de::DeserializeOwned as Props;

use crate::{
    Emit,
    context::{Agui, Handover, running},
};

pub fn handover() -> Handover {
    let meta = document().query_selector("meta[name=agui]").ok().flatten();
    let json = meta.and_then(|meta| meta.get_attribute("content")).unwrap_or_default();
    serde_json::from_str(&json).ok().expect("put <AguiHead/> in the page's head")
}

/// Connects for as long as the page lives.
pub fn connect(agui: Agui, Handover { address, epoch, runs, .. }: Handover) {
    // Hydration must find the page as the server left it.
    queue_microtask(move || {
        let options = Options { address, epoch, runs, ..Options::default() };
        agui_elements::connect(options).on_change(move |connection: &Connection| {
            agui.status.set(connection.status());
            agui.running.set(running(connection.runs().iter().map(|(agent, run)| (agent, run))));
        });
    });
    window_event_listener_untyped("agui-sent", move |_| agui.error.set(None));
    window_event_listener_untyped("agui-error", move |event| {
        let detail = Reflect::get(&event, &"detail".into());
        let message = detail.and_then(|detail| Reflect::get(&detail, &"message".into()));
        agui.error.set(message.ok().and_then(|message| message.as_string()));
    });
}

pub fn element(
    tag: &'static str,
    attribute: &'static str,
    name: String,
    template: Option<String>,
    placeholder: Option<Children>,
) -> AnyView {
    let element = html::custom(tag).attr(attribute, name);
    if Owner::current_shared_context().is_some_and(|context| context.during_hydration()) {
        return element.into_any();
    }
    let template = template.map(|template| html::template().inner_html(template));
    element.child((template, placeholder.map(|view| view()))).into_any()
}

/// A name, and its `{mount, update, unmount}`.
pub type Entry = (String, JsValue);

/// An element, its props, and what unmounts its view when it is dropped.
type Instance<P> = (JsValue, ArcRwSignal<P>, Box<dyn Any>);
type Method<P> =
    Box<dyn Fn(&mut Vec<Instance<P>>, JsValue, JsValue, JsValue) -> Result<(), JsValue>>;

pub fn entry<P, V>(name: &str, _: &[&str], view: fn(Signal<P>, Emit) -> V) -> Entry
where
    P: Props + Send + Sync + 'static,
    V: IntoView + 'static,
{
    let mounted = Rc::new(RefCell::new(Vec::new()));
    let method = |body: Method<P>| {
        let mounted = mounted.clone();
        let run = move |element, props, cx| body(&mut mounted.borrow_mut(), element, props, cx);
        Closure::<dyn Fn(_, _, _) -> Result<(), JsValue>>::new(run).into_js_value()
    };
    let mount = method(Box::new(move |all, element, props, context| {
        let props = ArcRwSignal::new(parse::<P>(&props)?);
        let (signal, emit) = (props.clone(), Reflect::get(&context, &"emit".into())?);
        let emit = move |(name, json): (String, String)| {
            let data = JSON::parse(&json).unwrap_or(JsValue::NULL);
            let _ = emit.unchecked_ref::<Function>().call2(&JsValue::NULL, &name.into(), &data);
        };
        let root = move || view(signal.into(), Emit(UnsyncCallback::new(emit)));
        let handle = leptos::mount::mount_to(element.clone().unchecked_into(), root);
        all.push((element, props, Box::new(handle) as Box<dyn Any>));
        Ok(())
    }));
    let update = method(Box::new(|all, element, props, _| {
        let props = parse::<P>(&props)?;
        if let Some((_, signal, _)) = all.iter().find(|it| it.0 == element) {
            signal.set(props);
        }
        Ok(())
    }));
    let unmount = method(Box::new(|all, element, _, _| {
        all.retain(|it| it.0 != element);
        Ok(())
    }));
    let renderer = Object::new();
    for (key, method) in [("mount", mount), ("update", update), ("unmount", unmount)] {
        let _ = Reflect::set(&renderer, &key.into(), &method);
    }
    (name.into(), renderer.into())
}

pub fn register((name, renderer): Entry) {
    // Hydration must find the page as the server left it.
    queue_microtask(move || {
        if let Err(error) = agui_elements::register_component(&name, &renderer) {
            leptos::web_sys::console::error_1(&error);
        }
    });
}

fn parse<P: Props>(props: &JsValue) -> Result<P, JsValue> {
    let json = String::from(JSON::stringify(props)?);
    serde_json::from_str(&json).map_err(|error| js_sys::Error::new(&error.to_string()).into())
}
