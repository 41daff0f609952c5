//! What the user of a chat sees.

use std::{collections::BTreeMap, fmt};

use agui_protocol::{Block, Body, Content, Data, Frame, Run, Slot, SlotName};
use agui_text::Text;
use serde_json::Value;

use crate::Chat;

#[derive(Default)]
pub(crate) struct Slots {
    by_name: BTreeMap<String, Slot>,
    runs: Slot,
    frames: Vec<Frame>,
    pub ended: Vec<Run>,
}

impl Slots {
    pub fn fold(&mut self, frame: Frame) {
        let next = self.frames.len() as u64 + 1;
        assert_eq!(frame.meta.seq, Some(next), "each frame comes once, in order");
        if let Body::Data(Data::Slot(edit)) | Body::End(Data::Slot(edit)) = &frame.body {
            match edit.slot == SlotName::runs() {
                true => self.runs.apply(&edit.op),
                false => self.by_name.entry(edit.slot.to_string()).or_default().apply(&edit.op),
            }
            if let Some(Block { content: Content::Run(run), .. }) = edit.op.block() {
                self.ended.extend((!run.is_running()).then(|| run.clone()));
            }
        }
        self.frames.push(frame);
    }

    pub fn is_idle(&self) -> bool {
        self.runs.runs().all(|(_, run)| !run.is_running())
    }

    /// The slot and the id of the first form or approval that can be answered.
    pub fn question(&self) -> Option<(String, String)> {
        let is_open = |it: &&Block| it.content.asks() && it.state.is_open() && it.is_shown();
        let mut slots = self.by_name.iter();
        slots.find_map(|(name, slot)| {
            Some((name.clone(), slot.blocks().find(is_open)?.id.to_string()))
        })
    }
}

impl Chat {
    /// A slot as plain text, with its forms, tables and charts. One with nothing in it is empty.
    pub fn text(&self, slot: &str) -> String {
        self.slots.by_name.get(slot).map_or_default(|slot| Text::default().slot(slot))
    }

    /// The agent's transcript as plain text.
    pub fn transcript(&self) -> String {
        self.text(&format!("{}:transcript:main", self.agent))
    }

    /// The blocks that a slot shows.
    pub fn blocks<'a>(&'a self, slot: &str) -> impl Iterator<Item = &'a Block> + use<'a> {
        let blocks = self.slots.by_name.get(slot).into_iter().flat_map(Slot::blocks);
        blocks.filter(|block| block.is_shown())
    }

    /// The props of each component of one kind that a slot shows, such as `line-chart`.
    pub fn props(&self, slot: &str, kind: &str) -> Vec<Value> {
        let props = |block: &Block| match &block.content {
            Content::Component(it) if it.kind == kind && !it.refused => Some(it.props.clone()),
            _ => None,
        };
        self.blocks(slot).filter_map(props).collect()
    }

    /// Every frame that has been taken so far.
    pub fn frames(&self) -> &[Frame] {
        &self.slots.frames
    }
}

/// Every slot as plain text, under its name.
impl fmt::Display for Chat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.slots.by_name.keys().try_for_each(|it| writeln!(f, "── {it} ──\n{}\n", self.text(it)))
    }
}
