//! A component of the product's own, which agents mount by name like the built-in ones.

use agui_leptos::{Components, Emit};
use leptos::prelude::*;

/// The total for the range of dates that a chart shows. Its button raises `reset`.
#[derive(serde::Deserialize)]
#[cfg_attr(feature = "ssr", derive(serde::Serialize, schemars::JsonSchema))]
pub struct RangeSummary {
    /// The first and the last date.
    pub range: String,
    /// The total, with its unit.
    pub total: String,
    /// The button's label, if the range has been narrowed.
    pub reset: Option<String>,
}

fn range_summary(props: Signal<RangeSummary>, emit: Emit) -> impl IntoView {
    let reset = move |label| {
        view! {
            <button type="button" class="button" on:click=move |_| emit.action("reset", ())>
                {label}
            </button>
        }
    };
    view! {
        <div class="range-summary">
            <p aria-live="polite">
                <strong>{move || props.read().total.clone()}</strong>
                <span>{move || props.read().range.clone()}</span>
            </p>
            {move || props.read().reset.clone().map(reset)}
        </div>
    }
}

/// What the product adds to the catalog.
pub fn components() -> Components {
    Components::default().with("range-summary", &["reset"], range_summary)
}
