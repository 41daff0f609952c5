//! In the browser, the runtime takes over from what the server rendered.

use std::{any::Any, cell::RefCell, mem::DropGuard, rc::Rc, sync::Arc};

use agui_elements::Handle;
use agui_view::{Address, Language, Page};
use js_sys::{Function, JSON, Object, Reflect};
use leptos::{
    html,
    mount::mount_to_renderer,
    prelude::*,
    wasm_bindgen::{JsCast, JsValue, closure::Closure},
    web_sys::{EventTarget, HtmlElement, console},
};
pub use serde::de::DeserializeOwned as Props;

use crate::{
    Emit,
    context::{Agui, Handover},
};

/// Where a sub-app stands, and what its portal has told it to connect to.
#[derive(Clone, Copy)]
struct Portal(StoredValue<(HtmlElement, JsValue), LocalStorage>);

/// Mounts an app as a sub-app of another page, and gives the function that unmounts it.
///
/// `connection` is the options of `agui.connect`, or `undefined` to use the page's first connection.
/// The app's language is that of the nearest `lang` attribute.
pub fn mount_sub_app<V: IntoView + 'static>(
    container: HtmlElement,
    connection: JsValue,
    app: fn() -> V,
) -> JsValue {
    // `mount_to` would warn that this is no client-only build.
    let mounted = mount_to_renderer(&container.clone(), move || {
        provide_context(Portal(StoredValue::new_local((container, connection))));
        app()
    });
    Closure::once_into_js(move || drop(mounted))
}

/// Makes this bundle the page's runtime, unless the page has one. A site's `runtime.js` calls it.
#[wasm_bindgen::prelude::wasm_bindgen(js_name = installAgui)]
pub fn install() -> Result<(), JsValue> {
    agui_elements::install()
}

/// Only a server has one.
pub fn page() -> Option<Arc<Page>> {
    None
}

pub fn handover() -> Handover {
    let Some((container, connection)) = portal() else {
        let handover = serde_json::from_str(&from_head()).ok();
        return handover.expect("put <AguiHead/> in the page's head");
    };
    let text = |name| get(&connection, name).as_string();
    let (url, stream) = (text("url").unwrap_or_default(), text("stream").unwrap_or_default());
    let tagged = container.closest("[lang]").ok().flatten().or(document().document_element());
    Handover {
        address: Address { url, stream, proof: text("proof") },
        epoch: 0,
        runs: Default::default(),
        language: Language::from_tag(
            &tagged.and_then(|it| it.get_attribute("lang")).unwrap_or_default(),
        ),
    }
}

/// Holds a share in the connection for as long as the app is mounted.
pub fn connect(agui: Agui) {
    let (root, options): (EventTarget, _) = match portal() {
        Some((container, connection)) => (container.into(), connection),
        None => {
            let handover = JSON::parse(&from_head()).unwrap_or_default();
            let address: Object = get(&handover, "address").into();
            (window().into(), Object::assign(&address, &Object::from(handover)).into())
        }
    };
    once_hydrated(move || {
        let handle = Handle::connect(&options)?;
        handle.on_status(move |status| _ = agui.status.try_set(status));
        handle.on_running(move |agents| _ = agui.running.try_set(agents));
        Ok(Box::new(handle))
    });
    for (name, is_fault) in [("agui-sent", false), ("agui-error", true)] {
        let note = Closure::<dyn Fn(JsValue)>::new(move |event| {
            // Elements raise faults too, such as a lost connection, and show those themselves.
            if get(&get(&event, "target"), "localName") == "form" {
                let message = get(&get(&event, "detail"), "message").as_string();
                agui.error.try_set(message.filter(|_| is_fault));
            }
        });
        let _ = root.add_event_listener_with_callback(name, note.as_ref().unchecked_ref());
        StoredValue::new_local(DropGuard::new((root.clone(), note), move |(root, note)| {
            _ = root.remove_event_listener_with_callback(name, note.as_ref().unchecked_ref());
        }));
    }
}

/// Runs `start` in a microtask, since hydration must find the page as the server left it. What it
/// gives is kept until the app is unmounted.
fn once_hydrated(start: impl FnOnce() -> Result<Box<dyn Any>, JsValue> + 'static) {
    let kept = StoredValue::new_local(None);
    queue_microtask(move || match start() {
        Ok(value) => drop(kept.try_set_value(Some(value))),
        Err(error) => console::error_1(&error),
    });
}

fn portal() -> Option<(HtmlElement, JsValue)> {
    use_context::<Portal>().map(|portal| portal.0.get_value())
}

fn from_head() -> String {
    let meta = document().query_selector("meta[name=agui]").ok().flatten();
    meta.and_then(|meta| meta.get_attribute("content")).unwrap_or_default()
}

fn get(target: &JsValue, name: &str) -> JsValue {
    Reflect::get(target, &name.into()).unwrap_or_default()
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
        let handle = mount_to_renderer(element.unchecked_ref(), root);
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
    once_hydrated(move || {
        let undo = agui_elements::register_component(&name, &renderer)?;
        Ok(Box::new(DropGuard::new(undo, |undo| _ = undo.call0(&JsValue::NULL))))
    });
}

fn parse<P: Props>(props: &JsValue) -> Result<P, JsValue> {
    let json = String::from(JSON::stringify(props)?);
    serde_json::from_str(&json).map_err(|error| js_sys::Error::new(&error.to_string()).into())
}
