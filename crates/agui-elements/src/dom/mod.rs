//! Brings the DOM from one tree of markup to the next.
//!
//! A DOM call here fails only if someone else has changed the nodes, which the next patch notices
//! and repairs. So such failures are ignored, and nothing panics.

pub mod control;
mod morph;
mod pair;
mod patch;
pub mod selection;

pub use morph::morph;
pub use patch::patch;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::{DocumentFragment, Element, Range, Text};

thread_local! {
    /// One for all, because every change to the DOM must update each range not yet collected.
    static RANGE: Range = Range::new().unwrap_throw();
}

/// Parses `html` as the content of `parent`, whose tag and namespace decide what it means. Parsing
/// in place would drop our forms wherever the host has a form around the slot.
fn parse(parent: &Element, html: &str) -> Option<DocumentFragment> {
    let twin: Element = wasm_bindgen::JsCast::unchecked_into(parent.clone_node().ok()?);
    twin.set_inner_html(html);
    RANGE
        .with(|range| range.select_node_contents(&twin).and_then(|()| range.extract_contents()))
        .ok()
}

/// Changes only the end that differs, so that a selection before it holds.
fn edit_text(node: &Text, old: &str, new: &str) {
    let _ = if let Some(more) = new.strip_prefix(old) {
        node.append_data(more)
    } else {
        let same = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
        let (kept, rest) = new.split_at(new.floor_char_boundary(same));
        node.replace_data(utf16_length(kept), u32::MAX, rest)
    };
}

fn utf16_length(text: &str) -> u32 {
    text.chars().map(|character| character.len_utf16() as u32).sum()
}
