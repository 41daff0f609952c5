//! A page's copy of the slots that it watches.

use std::{mem, sync::Arc};

use indexmap::IndexMap;

use crate::{Block, Edit, Meta, Reset, Slot, SlotName, Snapshot, Welcome, reader::LOST};

/// A frame that does not follow from what the page has. Reconnecting mends that.
pub(super) struct Gap;

#[derive(Default)]
pub(super) struct Replica {
    pub epoch: Option<u32>,
    pub slots: IndexMap<SlotName, Slot>,
    arriving: Option<Arriving>,
}

/// A reset whose last part is still to come.
struct Arriving {
    slot: SlotName,
    seq: u64,
    parts: usize,
    blocks: Vec<Arc<Block>>,
}

impl Replica {
    /// Takes the state that came with server-rendered HTML, unless the slot is known already.
    pub fn adopt(&mut self, epoch: u32, slot: SlotName, snapshot: Snapshot) {
        let same_log = *self.epoch.get_or_insert(epoch) == epoch;
        let seq = if same_log || snapshot.seq == 0 { snapshot.seq } else { LOST };
        self.slots.entry(slot).or_insert_with(|| Snapshot { seq, ..snapshot }.into());
    }

    /// Content from another log stays on the page until a reset takes its place.
    pub fn welcome(&mut self, welcome: &Welcome) {
        let same_log = self.epoch.replace(welcome.epoch) == Some(welcome.epoch);
        for slot in self.slots.values_mut() {
            if slot.seq > if same_log { welcome.head } else { 0 } {
                slot.seq = LOST;
            }
        }
        self.arriving = None;
    }

    /// Gives whether the edit was new.
    pub fn edit(&mut self, meta: &Meta, edit: &Edit) -> Result<bool, Gap> {
        let (seq, prev) = meta.seq.zip(meta.prev).ok_or(Gap)?;
        let slot = self.slots.entry(edit.slot.clone()).or_default();
        if prev == slot.seq {
            slot.apply(&edit.op);
            slot.seq = seq;
            Ok(true)
        } else if seq <= slot.seq && slot.seq != LOST {
            Ok(false)
        } else {
            Err(Gap)
        }
    }

    /// Gives whether the slot has changed.
    pub fn reset(&mut self, meta: &Meta, reset: Reset) -> Result<bool, Gap> {
        let seq = meta.seq.ok_or(Gap)?;
        let slot = self.slots.entry(reset.slot.clone()).or_default();
        if seq <= slot.seq && slot.seq != LOST {
            return Ok(false);
        }
        let arriving = self.arriving.get_or_insert(Arriving {
            slot: reset.slot.clone(),
            seq,
            parts: 0,
            blocks: Vec::new(),
        });
        if (&arriving.slot, arriving.seq, arriving.parts + 1) != (&reset.slot, seq, reset.part) {
            return Err(Gap);
        }
        arriving.parts += 1;
        arriving.blocks.extend(reset.blocks);
        if reset.part < reset.parts {
            return Ok(false);
        }
        slot.restore(Snapshot { seq, blocks: mem::take(&mut arriving.blocks) });
        self.arriving = None;
        Ok(true)
    }
}
