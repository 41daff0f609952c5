//! Holds a block back until what it depends on is there. It keeps its place in its slot meanwhile.

use std::collections::HashSet;

use super::{Ledger, transaction::Transaction};
use crate::{Block, Code, Edit, Fault, Id, Op, SlotName, fault::quote};

const MAX_WAITING: usize = 1_000;

impl Transaction<'_> {
    pub(super) fn missing(&self, mut names: Vec<String>) -> Result<Vec<String>, Fault> {
        names.retain(|name| !self.ledger.has(name));
        let is_full = |waiting| waiting + self.waiting >= MAX_WAITING;
        // The list also holds blocks that have been deleted since it was last pruned.
        let still_there = self.ledger.waiting.iter().filter_map(|(s, id)| self.ledger.block(s, id));
        if !names.is_empty() && is_full(self.ledger.waiting.len()) && is_full(still_there.count()) {
            let fix = "send what they depend on first";
            let message = format!("over the limit of {MAX_WAITING} waiting blocks; {fix}");
            return Err(Code::TooLarge.because(message).in_field("dependsOn"));
        }
        Ok(names)
    }

    /// Tells a writer that has finished about each of its blocks that never showed.
    pub(super) fn report_waiting(&mut self, by: &Id) {
        let mut faults = Vec::new();
        for (slot, block) in self.ledger.unfinished().filter(|(_, block)| block.by == *by) {
            if let Some(missing) = block.depends_on.iter().find(|name| !self.ledger.has(name)) {
                let (id, missing) = (quote(&block.id), quote(missing));
                let message =
                    format!("the block {id} is hidden until {missing} is there; send that");
                faults.push((slot.clone(), Code::Gap.because(message).in_field("dependsOn")));
            }
        }
        faults.into_iter().for_each(|(slot, fault)| self.report(slot.domain(), by, fault));
    }
}

impl Ledger {
    /// Whether a slot of this name shows something, or any slot shows a block of this id.
    fn has(&self, name: &str) -> bool {
        let named = name.parse().ok().and_then(|name: SlotName| self.slots.get(&name));
        // What a block depends on is mostly recent.
        named.is_some_and(|slot| slot.blocks().any(Block::is_shown))
            || self.slots.values().rev().any(|slot| slot.get(name).is_some_and(Block::is_shown))
    }

    /// The names that these edits may have brought, if any block could be waiting for one.
    pub(super) fn arrivals(&self, edits: &[Edit], newly_waiting: usize) -> HashSet<String> {
        if self.waiting.is_empty() && newly_waiting == 0 {
            return HashSet::new();
        }
        let blocks = edits.iter().filter_map(|edit| Some((&edit.slot, edit.op.block()?)));
        blocks.flat_map(|(slot, block)| [slot.to_string(), block.id.to_string()]).collect()
    }

    pub(super) fn release_waiting(&mut self, mut arrivals: HashSet<String>) {
        while !arrivals.is_empty() {
            let Self { waiting, slots, .. } = self;
            let block = |(slot, id): &(SlotName, Id)| slots.get(slot)?.get(id);
            waiting.retain(|place| block(place).is_some_and(|block| !block.is_shown()));

            let is_ready = |(slot, id): &&(SlotName, Id)| {
                let needs = self.block(slot, id).map_or(&[][..], |block| &block.depends_on);
                needs.iter().any(|name| arrivals.contains(name))
                    && needs.iter().all(|name| self.has(name))
            };
            let ready: Vec<_> = self.waiting.iter().filter(is_ready).cloned().collect();
            arrivals.clear();
            for (slot, id) in ready {
                arrivals.extend([slot.to_string(), id.to_string()]);
                let edit = Edit { slot, op: Op::Release { id } };
                self.apply(&edit);
                self.log(edit);
            }
        }
    }
}
