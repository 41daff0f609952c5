//! In the browser, the runtime takes over from what the server rendered.

use agui_elements::{Connection, Options};
use js_sys::Reflect;
use leptos::{html, prelude::*};

use crate::context::{Agui, Handover, running};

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
