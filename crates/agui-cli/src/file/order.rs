//! Puts numbered lines in order. A ledger does that too, but forgets which line of the file a
//! waiting frame came from, and would go on waiting after the file's end.

use std::collections::BTreeMap;

use agui_protocol::{
    Id, Limits, SlotName,
    push::{self, Line},
};
use indexmap::IndexMap;

use super::{Item, Weight};

/// One numbering: that of frames, or of a slot's chunks, in one run.
type Key = (Option<Id>, Option<SlotName>);

pub struct Order {
    lanes: IndexMap<Key, Lane>,
    waiting: usize,
    limits: Limits,
    /// The last line that could not be read, and so may have had any number.
    pub last_unread: usize,
}

struct Lane {
    next: u64,
    /// The line that had the number before `next`.
    last_line: usize,
    waiting: BTreeMap<u64, Line<'static>>,
}

impl Order {
    pub fn new(limits: Limits) -> Self {
        Self { lanes: IndexMap::new(), waiting: 0, limits, last_unread: 0 }
    }

    /// Takes a line, and adds to `ready` those whose turn has come.
    pub fn take(
        &mut self,
        mut line: Line<'static>,
        ready: &mut Vec<Line<'static>>,
        out: &mut Vec<Item>,
    ) {
        let run = line.run.take();
        let Some(push::Order { slot, seq }) = line.order.take() else { return ready.push(line) };
        let next = slot.is_some().into();
        let entry = self.lanes.entry((run, slot));
        let index = entry.index();
        let lane = entry.or_insert_with(|| Lane { next, last_line: 0, waiting: BTreeMap::new() });
        if seq == lane.next {
            (lane.next, lane.last_line) = (seq + 1, line.number);
            ready.push(line);
            self.waiting -= lane.release(ready);
        } else if seq < lane.next || lane.waiting.contains_key(&seq) {
            let name = self.lanes.get_index(index).map(|(key, _)| name(key, seq));
            let message =
                format!("{} has come before, so this is ignored", name.unwrap_or_default());
            out.push(Item::problem(line.number, Weight::Remark, message));
        } else {
            lane.waiting.insert(seq, line);
            self.waiting += 1;
        }
        if self.waiting > self.limits.parked {
            self.give_up(ready, out);
        }
        if self.lanes.len() > 4 * self.limits.slots {
            // Those of the earliest runs are over.
            let mut old = self.lanes.len() / 2;
            self.lanes.retain(|(run, _), lane| {
                let goes = old > 0 && run.is_some() && lane.waiting.is_empty();
                old -= usize::from(goes);
                !goes
            });
        }
    }

    /// Reports each gap, and goes on after it.
    pub fn give_up(&mut self, ready: &mut Vec<Line<'static>>, out: &mut Vec<Item>) {
        for (key, lane) in &mut self.lanes {
            while let Some((&seq, line)) = lane.waiting.first_key_value() {
                if self.last_unread <= lane.last_line {
                    let missing = name(key, lane.next);
                    let message =
                        format!("{missing} is missing, so a gateway would hold this one back");
                    out.push(Item::problem(line.number, Weight::Flaw, message));
                }
                lane.next = seq;
                lane.release(ready);
            }
        }
        self.waiting = 0;
    }
}

impl Lane {
    /// Gives how many lines it has let go.
    fn release(&mut self, ready: &mut Vec<Line<'static>>) -> usize {
        let before = ready.len();
        while let Some(line) = self.waiting.remove(&self.next) {
            (self.next, self.last_line) = (self.next + 1, line.number);
            ready.push(line);
        }
        ready.len() - before
    }
}

fn name((_, slot): &Key, seq: u64) -> String {
    slot.as_ref().map_or(format!("frame {seq}"), |slot| format!("chunk {seq} of `{slot}`"))
}
