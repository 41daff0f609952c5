//! Decides what screen readers hear of a slot: finished text, and changes of status.

use std::iter::successors;

use agui_protocol::{Body, Content, Data, Edit, Frame, Id, Op, SlotName, client::Client};
use web_sys::Node;

use super::notices;
use crate::{element::Mount, js};

/// Speech cannot be skimmed, so of a longer answer only about this many bytes are read out.
const MOST_BYTES: usize = 6_000;
/// Blocks that may wait to be read out, as they do while the tab is hidden. Older ones are dropped.
const MOST_QUEUED: usize = 8;

#[derive(Default)]
pub struct Narrator {
    queue: Vec<Id>,
    /// A block may go on after a pause, and then only the rest is news.
    last: Option<(Id, String)>,
}

/// The block that a frame, not yet applied, gives something to say about. History gives nothing.
pub fn news(client: &Client, frame: &Frame) -> Option<(SlotName, Id)> {
    let Body::Data(Data::Slot(Edit { slot, op })) = &frame.body else { return None };
    let known = || client.slot(slot)?.get(op.id()?);
    let (block, state) = match op {
        Op::Mark { state, .. } => {
            (known().filter(|it| it.state.is_open() && it.content.text().is_some())?, *state)
        }
        Op::Release { .. } => known().map(|block| (block, block.state))?,
        _ => op.block().map(|block| (block, block.state))?,
    };
    let is_worth_saying = match &block.content {
        Content::Tool(_) | Content::Question(_) | Content::Notice(_) => true,
        Content::Form(_) => state.is_open(),
        content => content.text().is_some() && !state.is_open(),
    };
    (is_worth_saying && frame.meta.seq? > client.welcome()?.head)
        .then(|| (slot.clone(), block.id.clone()))
}

impl Narrator {
    pub fn queue(&mut self, block: Id) {
        if self.queue.len() == MOST_QUEUED {
            self.queue.remove(0);
        }
        self.queue.push(block);
    }

    /// Reads out the queued blocks as `mount` now shows them.
    pub fn speak(&mut self, mount: &Mount) {
        for id in self.queue.drain(..) {
            let Some(block) = mount.block(&id) else { continue };
            let mut text = String::new();
            read(&js::find(&block, ".agui-headline").unwrap_or(block), &mut text);
            text.truncate(text.trim_end().len());

            let said = self.last.as_ref().filter(|(last, _)| *last == id);
            let rest = said.and_then(|(_, said)| text.strip_prefix(said)).unwrap_or(&text).trim();
            if !rest.is_empty() {
                notices::say(rest);
            }
            self.last = Some((id, text));
        }
    }
}

/// Unlike `innerText`, this needs no layout and stops early.
fn read(parent: &Node, text: &mut String) {
    for node in successors(parent.first_child(), Node::next_sibling) {
        if text.len() > MOST_BYTES {
            return;
        }
        match node.node_name().as_str() {
            "#text" => {
                let words = node.node_value().unwrap_or_default();
                text.push_str(&words[..words.floor_char_boundary(MOST_BYTES)]);
            }
            "BUTTON" | "annotation" => {}
            "A" | "B" | "CODE" | "DEL" | "EM" | "I" | "SPAN" | "STRONG" => read(&node, text),
            _ => {
                read(&node, text);
                text.push(' ');
            }
        }
    }
}
