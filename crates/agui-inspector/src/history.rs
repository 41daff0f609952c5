//! A stream's log as far back as it is kept, and its slots at any point of that.

use std::collections::VecDeque;

use agui_protocol::{Content, Edit, Id, Meta, Op, Slot, SlotName};
use indexmap::IndexMap;

use crate::Time;

pub type Slots = IndexMap<SlotName, Slot>;

/// The least number of frames between two keyframes.
const KEYFRAME_SPACING: usize = 2_000;

#[derive(Default)]
pub struct History {
    /// The seq before the first frame, and the slots as they were then.
    pub start: u64,
    base: Slots,
    pub frames: VecDeque<Logged>,
    pub bytes: usize,
    /// The slots after the last frame.
    pub slots: Slots,
    /// The slots at some earlier seqs, so that a drag backwards need not fold the whole log.
    keyframes: VecDeque<(u64, Slots)>,
    /// The frames since the last keyframe, and their bytes.
    unkeyed: (usize, usize),
    /// The last point that was asked for, from which a later one is quick to reach.
    visited: Option<(u64, Slots)>,
}

/// A frame of the log, and what became of it on this page.
pub struct Logged {
    pub seq: u64,
    pub prev: u64,
    pub edit: Edit,
    /// The agent or producer that wrote it.
    pub writer: Option<Id>,
    pub bytes: usize,
    /// Its payload, unless that is text, which `edit` can be searched for.
    json: Option<Box<str>>,
    /// By the gateway's clock.
    pub committed: Time,
    pub received: Option<Time>,
    pub painted: Option<Time>,
    pub carrier: Carrier,
    pub was_throttled: bool,
    /// Its place among the session's rows.
    pub row: usize,
}

/// How a frame travelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Carrier {
    Itself,
    /// As a part of the frame with this seq.
    Merged(u64),
    Snapshot,
}

impl History {
    /// The history after a checkpoint.
    pub fn starting_from(base: Slots) -> Self {
        let start = base.values().map(|slot| slot.seq).max().unwrap_or(0);
        Self { start, slots: base.clone(), base, ..Self::default() }
    }

    pub fn head(&self) -> u64 {
        self.frames.back().map_or(self.start, |frame| frame.seq)
    }

    pub fn get(&self, seq: u64) -> Option<&Logged> {
        self.frames.get(self.index(seq)?)
    }

    pub fn get_mut(&mut self, seq: u64) -> Option<&mut Logged> {
        self.index(seq).and_then(|index| self.frames.get_mut(index))
    }

    pub fn push(&mut self, frame: Logged) {
        frame.apply(&mut self.slots);
        self.bytes += frame.bytes;
        self.unkeyed = (self.unkeyed.0 + 1, self.unkeyed.1 + frame.bytes);
        // A keyframe copies the blocks that change after it, so it may not outweigh its frames.
        if self.unkeyed.0.is_multiple_of(KEYFRAME_SPACING) && self.unkeyed.1 > weight(&self.slots) {
            self.keyframes.push_back((frame.seq, self.slots.clone()));
            self.unkeyed = (0, 0);
        }
        self.frames.push_back(frame);
    }

    /// Forgets the oldest frame, but not what it did.
    pub fn forget_oldest(&mut self) {
        let Some(frame) = self.frames.pop_front() else { return };
        frame.apply(&mut self.base);
        self.keyframes.pop_front_if(|(seq, _)| *seq <= frame.seq);
        (self.start, self.bytes) = (frame.seq, self.bytes - frame.bytes);
    }

    /// The slots as they were at `seq`, or at the nearest point that is kept.
    pub fn at(&mut self, seq: u64) -> &Slots {
        let seq = seq.clamp(self.start, self.head());
        let keyframe = self.keyframes.iter().rfind(|(at, _)| *at <= seq);
        let (key, keyed) = keyframe.map_or((self.start, &self.base), |(at, slots)| (*at, slots));
        let visited = self.visited.take().filter(|(at, _)| (key..=seq).contains(at));
        let (from, mut slots) = visited.unwrap_or_else(|| (key, keyed.clone()));
        let through = |seq| self.frames.partition_point(|frame| frame.seq <= seq);
        let between = through(from)..through(seq);
        self.frames.range(between).for_each(|frame| frame.apply(&mut slots));
        &self.visited.insert((seq, slots)).1
    }

    fn index(&self, seq: u64) -> Option<usize> {
        // Seqs have no holes, unless a recording has merged its first frames.
        let from_end = usize::try_from(self.head().checked_sub(seq)?).ok()?;
        let guess = self.frames.len().checked_sub(from_end + 1);
        let guess = guess.filter(|index| self.frames[*index].seq == seq);
        guess.or_else(|| self.frames.binary_search_by_key(&seq, |frame| frame.seq).ok())
    }
}

impl Logged {
    /// `line` is the frame's JSON.
    pub fn new(meta: &Meta, edit: Edit, line: &str, writer: Option<Id>, row: usize) -> Self {
        let payload = line.split_once(r#""payload":"#).map_or(line, |(_, payload)| payload);
        Self {
            seq: meta.seq.unwrap_or_default(),
            prev: meta.prev.unwrap_or_default(),
            json: text_of(&edit.op).is_none().then(|| payload.into()),
            edit,
            writer,
            bytes: line.len(),
            committed: meta.ts as Time,
            received: None,
            painted: None,
            carrier: Carrier::Itself,
            was_throttled: false,
            row,
        }
    }

    /// What it says, to search in.
    pub fn content(&self) -> &str {
        self.json.as_deref().or_else(|| text_of(&self.edit.op)).unwrap_or_default()
    }

    pub fn op_name(&self) -> &'static str {
        match self.edit.op {
            Op::Append { .. } => "append",
            Op::Insert { .. } => "insert",
            Op::Replace { .. } => "replace",
            Op::Delete { .. } => "delete",
            Op::Update { .. } => "update",
            Op::Revise { .. } => "revise",
            Op::Mark { .. } => "mark",
            Op::Release { .. } => "release",
            Op::Typeset { .. } => "typeset",
        }
    }

    /// Whether it is the placeholder for a component that the catalog has refused.
    pub fn is_refused(&self) -> bool {
        let content = self.edit.op.block().map(|block| &block.content);
        matches!(content, Some(Content::Component(component)) if component.refused)
    }

    fn apply(&self, slots: &mut Slots) {
        let slot = slots.entry(self.edit.slot.clone()).or_default();
        slot.apply(&self.edit.op);
        slot.seq = self.seq;
    }
}

/// Roughly the bytes that a copy takes.
fn weight(slots: &Slots) -> usize {
    let blocks = slots.values().flat_map(Slot::blocks);
    blocks.map(|block| 256 + block.content.text().map_or(0, str::len)).sum()
}

pub fn text_of(op: &Op) -> Option<&str> {
    match &op.block()?.content {
        Content::Prompt(text) => Some(text),
        content => content.text(),
    }
}
