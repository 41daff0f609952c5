//! The elements that show a slot. Their children belong to the runtime, not to Leptos.

use leptos::prelude::*;

use crate::side;

/// Shows a slot.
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
