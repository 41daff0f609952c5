//! The product's own components, which the agent mounts by name like the built-in ones.

use agui_leptos::{Components, Emit};
use leptos::prelude::*;

/// A task with a checkbox, which raises `toggle` with its new state.
#[derive(serde::Deserialize)]
#[cfg_attr(feature = "ssr", derive(schemars::JsonSchema))]
struct TodoItem {
    title: String,
    urgent: bool,
    done: bool,
}

fn todo_item(props: Signal<TodoItem>, emit: Emit) -> impl IntoView {
    view! {
        <label class="card" class:done=move || props.read().done>
            <input
                type="checkbox"
                checked=move || props.read().done
                prop:checked=move || props.read().done
                on:change=move |event| emit.action("toggle", event_target_checked(&event))
            />
            <strong>{move || props.read().title.clone()}</strong>
            <span class="tag" hidden=move || !props.read().urgent>"Urgent"</span>
        </label>
    }
}

pub fn components() -> Components {
    Components::default().with("todo-item", &["toggle"], todo_item)
}
