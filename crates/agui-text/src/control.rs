//! The controls of forms, with their values.

use agui_view::markup::Parts;

use crate::layout::{Layout, Look};

/// A longer list shows only what is chosen.
const MOST_OPTIONS: usize = 12;

pub fn text(control: &Parts, layout: Layout) -> String {
    let value = control.attr("value").unwrap_or_default();
    let has = |attribute| control.attr(attribute).is_some();
    match (control.tag, control.attr("type")) {
        ("label", _) if has("data-required") => layout.line(control) + "*",
        ("label", _) => layout.line(control),
        ("button", _) => match (layout.line(control), control.attr("aria-label")) {
            (label, Some(name)) if label.is_empty() => format!("[{name}]"),
            (label, _) => format!("[{label}]"),
        },
        ("progress", _) => format!("{:.0}%", value.parse().unwrap_or(0.0) * 100.0),
        ("select", _) if control.children.len() > MOST_OPTIONS => {
            let chosen = control.elements().find(|option| option.attr("selected").is_some());
            field(&chosen.map_or_default(Look::text))
        }
        ("select", _) => {
            let options = control.elements().filter(|option| !option.children.is_empty());
            let option =
                |it: &Parts| format!("{} {}", radio(it.attr("selected").is_some()), it.text());
            options.map(option).collect::<Vec<_>>().join(" ")
        }
        ("textarea", _) => field(&control.text()),
        (_, Some("hidden")) => String::new(),
        (_, Some("checkbox")) => if has("checked") { "[x]" } else { "[ ]" }.into(),
        (_, Some("radio")) => radio(has("checked")).into(),
        (_, Some("password")) if !value.is_empty() => field("••••"),
        _ => field(value),
    }
}

fn radio(is_chosen: bool) -> &'static str {
    if is_chosen { "(x)" } else { "( )" }
}

fn field(value: &str) -> String {
    format!("[{}]", if value.is_empty() { "____" } else { value })
}
