//! Makes a batch of changes apply whole or not at all.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{
    Ledger,
    commit::Note,
    html::OpenHtml,
    order::{Lane, LaneKey},
};
use crate::{Block, Code, Edit, Event, Fault, Id, Millis, Op, SlotName};

/// Changes in the making. Edits apply to the slots at once, so that later lines of a batch see
/// them, and are taken back on failure. Notes wait until the batch has succeeded.
pub(super) struct Transaction<'a> {
    pub ledger: &'a mut Ledger,
    pub now: Millis,
    /// The lanes that the batch has touched, as its notes will leave them.
    pub lanes: IndexMap<LaneKey, Lane>,
    /// Likewise for open HTML.
    pub open_html: HashMap<(SlotName, Id), OpenHtml>,
    /// The blocks that the batch has made wait.
    pub waiting: usize,
    /// The agents whose fences the batch has lifted.
    pub lifted: Vec<Id>,
    /// The memory that the batch's notes will add.
    pub note_bytes: usize,
    /// What was wrong with single blocks, which does not stop the batch.
    pub complaints: Vec<Fault>,
    edits: Vec<Edit>,
    undo: Vec<Vec<Op>>,
    notes: Vec<Note>,
    bytes_before: usize,
    slots_before: usize,
}

impl Ledger {
    pub(super) fn transact<T>(
        &mut self,
        now: Millis,
        change: impl FnOnce(&mut Transaction<'_>) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut transaction = Transaction::new(self, now);
        let outcome = change(&mut transaction);
        match outcome {
            Ok(_) => transaction.commit(),
            Err(_) => transaction.roll_back(),
        }
        outcome
    }

    /// A change of the gateway's own, which no limit stands in the way of.
    pub(super) fn amend(&mut self, now: Millis, change: impl FnOnce(&mut Transaction<'_>)) {
        let mut transaction = Transaction::new(self, now);
        change(&mut transaction);
        transaction.commit();
    }

    pub(super) fn block(&self, slot: &SlotName, id: &str) -> Option<&Block> {
        self.slots.get(slot)?.get(id)
    }
}

impl<'a> Transaction<'a> {
    fn new(ledger: &'a mut Ledger, now: Millis) -> Self {
        Self {
            now,
            lanes: IndexMap::new(),
            open_html: HashMap::new(),
            waiting: 0,
            lifted: Vec::new(),
            complaints: Vec::new(),
            edits: Vec::new(),
            undo: Vec::new(),
            notes: Vec::new(),
            note_bytes: 0,
            bytes_before: ledger.bytes,
            slots_before: ledger.slots.len(),
            ledger,
        }
    }

    pub fn edit(&mut self, slot: &SlotName, op: Op) {
        let undo = self.ledger.slots.get(slot).map(|slot| slot.inverse(&op));
        self.undo.push(undo.unwrap_or_else(|| vec![Op::Delete { id: None }]));
        self.waiting += usize::from(op.block().is_some_and(|block| !block.is_shown()));
        let edit = Edit { slot: slot.clone(), op };
        self.ledger.apply(&edit);
        self.edits.push(edit);
    }

    pub fn note(&mut self, note: Note) {
        self.note_bytes += note.bytes();
        self.notes.push(note);
    }

    pub fn tell(&mut self, event: Event) {
        self.note(Note::Event(event));
    }

    /// Tells the producer of a fault that affects one block only.
    pub fn complain(&mut self, fault: Fault) {
        /// More would not help anyone to mend them.
        const MOST: usize = 100;
        if self.complaints.len() < MOST {
            self.complaints.push(fault);
        }
    }

    /// A new id that starts with `prefix` and that no block of `slot` has.
    pub fn new_id(&mut self, prefix: &str, slot: &SlotName) -> Id {
        loop {
            self.ledger.last_id += 1;
            let id = format!("{prefix}-{}", self.ledger.last_id);
            if self.ledger.block(slot, &id).is_none() {
                return id.into();
            }
        }
    }

    /// Checks the stream as the last edit has left it. A full stream still takes what shrinks it.
    pub fn check_limits(&self) -> Result<(), Fault> {
        let Ledger { slots, bytes, rules, .. } = &*self.ledger;
        let (limits, bytes) = (&rules.limits, bytes + self.note_bytes);
        let blocks = self.edits.last().filter(|edit| edit.op.block().is_some());
        let blocks = blocks.and_then(|edit| slots.get(&edit.slot)).map_or(0, |s| s.blocks().len());
        let (limit, what, fix) = if slots.len() > limits.slots.max(self.slots_before) {
            (limits.slots, "slots in a stream", "reuse slots, or start a new stream")
        } else if blocks > limits.blocks {
            (limits.blocks, "blocks in a slot", "delete some, or append to a block")
        } else if bytes > limits.stream_bytes.max(self.bytes_before) {
            (limits.stream_bytes, "bytes in a stream", "delete content, or start a new stream")
        } else {
            return Ok(());
        };
        Err(Code::TooLarge.because(format!("over the limit of {limit} {what}; {fix}")))
    }

    fn commit(self) {
        let Self { ledger, now, edits, notes, waiting, .. } = self;
        if edits.is_empty() && notes.is_empty() {
            return;
        }
        ledger.create();
        let arrivals = ledger.arrivals(&edits, waiting);
        edits.into_iter().for_each(|edit| ledger.log(edit));
        notes.into_iter().for_each(|note| ledger.log_note(note, now));
        ledger.release_waiting(arrivals);
    }

    fn roll_back(self) {
        for (Edit { slot, .. }, undo) in self.edits.into_iter().zip(self.undo).rev() {
            undo.into_iter().for_each(|op| self.ledger.apply(&Edit { slot: slot.clone(), op }));
        }
        self.ledger.slots.truncate(self.slots_before);
    }
}
