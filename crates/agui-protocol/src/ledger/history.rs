//! The short ring of stored edits that all of a stream's readers share.

use std::collections::VecDeque;

use indexmap::IndexMap;

use crate::{Edit, Millis, SlotName};

/// The ring's size while a stream is busy, which carries a live reader through a burst.
const BUSY_BYTES: usize = 4 << 20;
/// The size that the ring shrinks to, as its entries pass `FRESH`.
const RESTING_BYTES: usize = 256 << 10;
const FRESH: Millis = 10_000;

/// The latest stored edits. A reader that has fallen out of it gets a snapshot.
#[derive(Default)]
pub(crate) struct History {
    entries: VecDeque<Entry>,
    bytes: usize,
    head: u64,
    latest: IndexMap<SlotName, u64>,
}

pub(crate) struct Entry {
    pub seq: u64,
    /// The seq of the same slot's edit before this one.
    pub prev: u64,
    pub ts: Millis,
    pub edit: Edit,
    bytes: usize,
}

impl History {
    /// The history after a checkpoint, which holds no edits.
    pub(super) fn starting_at(head: u64, latest: IndexMap<SlotName, u64>) -> Self {
        Self { head, latest, ..Self::default() }
    }

    /// The last stored seq.
    pub fn head(&self) -> u64 {
        self.head
    }

    /// Each slot's last stored seq.
    pub fn latest(&self) -> &IndexMap<SlotName, u64> {
        &self.latest
    }

    /// A slot's edits after `cursor`, newest first, unless some have left the ring.
    pub fn since(&self, slot: &SlotName, cursor: u64) -> Option<Vec<&Entry>> {
        let mut found = Vec::new();
        let mut seq = self.latest.get(slot).copied().unwrap_or(0);
        while seq > cursor {
            let age = usize::try_from(self.head - seq).ok()?;
            let entry = self.entries.iter().nth_back(age)?;
            found.push(entry);
            seq = entry.prev;
        }
        Some(found)
    }

    /// All edits after `seq`, oldest first, unless some have left the ring.
    pub fn after(&self, seq: u64) -> Option<impl Iterator<Item = &Entry>> {
        let newer = usize::try_from(self.head.saturating_sub(seq)).ok()?;
        Some(self.entries.range(self.entries.len().checked_sub(newer)?..))
    }

    pub(super) fn record(&mut self, ts: Millis, edits: Vec<Edit>) {
        // Trimming first keeps the newest commit, however large, for the readers that are current.
        self.trim(BUSY_BYTES, Millis::MAX);
        for edit in edits {
            self.head += 1;
            let prev = match self.latest.get_mut(&edit.slot) {
                Some(latest) => std::mem::replace(latest, self.head),
                None => self.latest.insert(edit.slot.clone(), self.head).unwrap_or(0),
            };
            let bytes = edit.op.bytes();
            self.bytes += bytes;
            self.entries.push_back(Entry { seq: self.head, prev, ts, edit, bytes });
        }
    }

    pub(super) fn rest(&mut self, now: Millis) {
        self.trim(RESTING_BYTES, now.saturating_sub(FRESH));
    }

    fn trim(&mut self, bytes: usize, older_than: Millis) {
        while self.bytes > bytes
            && let Some(oldest) = self.entries.pop_front_if(|entry| entry.ts < older_than)
        {
            self.bytes -= oldest.bytes;
        }
    }
}
