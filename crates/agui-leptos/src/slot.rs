//! The elements that show a slot. Their children belong to the runtime, not to Leptos.

use leptos::prelude::*;

use crate::side;

/// Shows a slot.
///
/// ```
/// use agui_leptos::{AguiSlot};
/// use leptos::prelude::*;
///
/// # let html = Owner::new().with(|| {
/// # provide_context(std::sync::Arc::new(agui_leptos::Page::default()));
/// # agui_leptos::provide_agui();
/// view! { <AguiSlot name="sales:summary:main">"Nothing yet."</AguiSlot> }
/// # .to_html() });
/// # assert!(html.contains("Nothing yet."), "{html}");
/// ```
///
/// # Panics
/// On the server, if `name` is not of the form `domain:type:id`.
#[component]
pub fn AguiSlot(
    /// The slot, such as `sales:summary:main`.
    #[prop(into)]
    name: String,
    /// Shows until the slot is first written to. It is not hydrated, so it cannot be reactive or
    /// have event handlers, but it can hold an [`AguiPromptForm`](crate::AguiPromptForm).
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    side::element("agui-slot", "name", name, None, children)
}

/// Shows a slot that holds an agent's form. It works before hydration and with JavaScript off.
///
/// ```
/// use agui_leptos::{AguiForm};
/// use leptos::prelude::*;
///
/// # let html = Owner::new().with(|| {
/// # provide_context(std::sync::Arc::new(agui_leptos::Page::default()));
/// # agui_leptos::provide_agui();
/// view! { <AguiForm slot_name="user:profile:form" /> }
/// # .to_html() });
/// # assert!(html.contains("<agui-form"), "{html}");
/// ```
///
/// # Panics
/// On the server, if `slot_name` is not of the form `domain:type:id`.
#[component]
pub fn AguiForm(
    /// The slot, such as `user:profile:form`.
    #[prop(into)]
    slot_name: String,
    /// A placeholder, as for [`AguiSlot`].
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    side::element("agui-form", "slot-name", slot_name, None, children)
}

/// Shows a slot inside a shadow root.
///
/// ```
/// use agui_leptos::{AguiElement};
/// use leptos::prelude::*;
///
/// # let html = Owner::new().with(|| {
/// # provide_context(std::sync::Arc::new(agui_leptos::Page::default()));
/// # agui_leptos::provide_agui();
/// view! { <AguiElement slot_name="sales:summary:main" template="<h2>Sales</h2><slot></slot>" /> }
/// # .to_html() });
/// # assert!(html.contains("shadowrootmode"), "{html}");
/// ```
///
/// # Panics
/// On the server, if `slot_name` is not of the form `domain:type:id`.
#[component]
pub fn AguiElement(
    /// The slot, such as `sales:summary:main`.
    #[prop(into)]
    slot_name: String,
    /// The shadow root's HTML, with a `<slot>` where the content goes. It is used as it is, so it
    /// must hold nothing from a user or an agent.
    #[prop(into)]
    template: String,
    /// A placeholder, as for [`AguiSlot`].
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    side::element("agui-element", "slot-name", slot_name, Some(template), children)
}
