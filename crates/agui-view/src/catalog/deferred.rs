//! The built-in components and A2UI's icons, which the elements fetch only for a page that has one.
//!
//! All their code and data is reached through one static. The bundler moves what only that leads to,
//! and the static itself, into a wasm module of its own, so it reads as `None` until that module is
//! instantiated. In any other build the components are always there.

use std::hint::black_box;

use agui_protocol::{Block, Body, Content, Data, Frame, Op, a2ui::EXTENSION};
use serde_json::Value;

use super::{Kind, extra::KINDS};
use crate::{a2ui, style};

pub(crate) struct Deferred {
    pub kinds: &'static [Kind],
    /// The shapes of the icon that A2UI has this name for.
    pub icon: fn(&str) -> &'static str,
    pub style: &'static str,
}

/// The bundler knows it by its path.
static GATE: Option<&Deferred> =
    Some(&Deferred { kinds: KINDS, icon: a2ui::named_icon, style: style::COMPONENTS });

const NAMES: [&str; KINDS.len()] = {
    let (mut names, mut at) = ([""; KINDS.len()], 0);
    while at < names.len() {
        names[at] = KINDS[at].name;
        at += 1;
    }
    names
};

pub(crate) fn get() -> Option<&'static Deferred> {
    // The compiler must not look through it.
    *black_box(&GATE)
}

/// Whether the components can be rendered. Until then, each shows as unavailable.
pub fn is_loaded() -> bool {
    get().is_some()
}

/// Whether a built-in component has this name, loaded or not.
pub fn has(name: &str) -> bool {
    NAMES.contains(&name)
}

/// Whether a frame brings anything that holds one of them.
pub fn is_in_frame(frame: &Frame) -> bool {
    match &frame.body {
        Body::Reset(reset) => reset.blocks.iter().any(|block| is_in_block(block)),
        Body::Data(Data::Slot(edit)) => match &edit.op {
            Op::Revise { deltas, .. } => {
                deltas.iter().filter_map(|delta| delta.defined()).any(is_deferred)
            }
            op => op.block().is_some_and(is_in_block),
        },
        _ => false,
    }
}

/// Whether a block holds one of them, whether or not that shows yet.
pub fn is_in_block(block: &Block) -> bool {
    match &block.content {
        Content::Component(component) => has(&component.kind),
        Content::Surface(surface) => surface.defined().any(is_deferred),
        Content::Form(form) => is_in_schema(&form.schema),
        _ => false,
    }
}

/// Whether a form's schema asks for one of them as a field's control.
pub fn is_in_schema(schema: &Value) -> bool {
    match schema {
        Value::Array(items) => items.iter().any(is_in_schema),
        Value::Object(members) => members.iter().any(|(key, value)| {
            key == "x-widget" && value.as_str().is_some_and(has) || is_in_schema(value)
        }),
        _ => false,
    }
}

fn is_deferred(component: &Value) -> bool {
    let kind = &component["component"];
    *kind == "Icon" || *kind == EXTENSION && component["name"].as_str().is_some_and(has)
}
