//! Keeps the user's selection while the nodes under it are rebuilt.

use std::cell::Cell;

use js_sys::JsString;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, Node, Selection, Text};

use super::RANGE;
use crate::js;

const SHOW_TEXT: u32 = 4;

thread_local! {
    /// Asking the browser may force a layout, so it is asked only when the selection changes.
    static IS_SELECTING: Cell<bool> = const { Cell::new(false) };
}

/// One end of a selection.
struct End {
    node: Node,
    offset: u32,
    /// The block that it lies in, and how far into the block's text.
    place: Option<(Element, u32)>,
}

pub fn install() {
    let note = || IS_SELECTING.set(selection().is_some_and(|selection| !selection.is_collapsed()));
    js::listen(&js::document(), "selectionchange", &js::callback(move |_: Event| note()));
    note();
}

/// The selection, if anything is selected.
pub fn current() -> Option<Selection> {
    IS_SELECTING.get().then(selection)?
}

/// Calls `change`. If that disturbs a selection in `root`, selects the same stretch of text again.
pub fn preserve(root: &Element, change: &mut dyn FnMut()) {
    let held = current().and_then(|selection| {
        let anchor = End::new(root, selection.anchor_node()?, selection.anchor_offset());
        let focus = End::new(root, selection.focus_node()?, selection.focus_offset());
        anchor.place.as_ref().or(focus.place.as_ref())?;
        Some((selected_text(&selection), selection, anchor, focus))
    });
    change();
    if let Some((text, selection, anchor, focus)) = held
        && selected_text(&selection) != text
    {
        let ((anchor, from), (focus, to)) = (anchor.locate(), focus.locate());
        let _ = selection.set_base_and_extent(&anchor, from, &focus, to);
    }
}

impl End {
    fn new(root: &Element, node: Node, offset: u32) -> Self {
        let element = node.dyn_ref::<Element>().cloned().or_else(|| node.parent_element());
        let block = element.and_then(|element| js::closest(&element, ".agui-block"));
        let place = block.filter(|block| root.contains(Some(block))).and_then(|block| {
            let before = RANGE.with(|range| {
                range.set_start(&block, 0).and(range.set_end(&node, offset)).ok()?;
                Some(range.to_string().length())
            })?;
            Some((block, before))
        });
        Self { node, offset, place }
    }

    /// The node and offset that it has now.
    fn locate(self) -> (Node, u32) {
        let Some((block, mut left)) = self.place else { return (self.node, self.offset) };
        let texts = js::document().create_tree_walker_with_what_to_show(&block, SHOW_TEXT).ok();
        while let Some(text) = texts.as_ref().and_then(|texts| texts.next_node().ok()?) {
            let length = text.unchecked_ref::<Text>().length();
            if left <= length {
                return (text, left);
            }
            left -= length;
        }
        let end = block.child_nodes().length();
        (block.into(), end)
    }
}

fn selection() -> Option<Selection> {
    js::document().get_selection().ok()?
}

fn selected_text(selection: &Selection) -> Option<JsString> {
    Some(selection.get_range_at(0).ok()?.to_string())
}
