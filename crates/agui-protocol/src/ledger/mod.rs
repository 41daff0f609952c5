//! The gateway's side of one stream: it orders, checks and folds what producers and users send.
//!
//! A change applies to the ledger at once, whole or not at all. It then leaves in a [`Commit`], and
//! no reader sees it until the store has handed that commit back through [`Ledger::stored`].

mod checkpoint;
mod commit;
mod component;
mod depends;
mod form;
mod history;
mod html;
mod input;
mod kept;
mod order;
mod producer;
mod recorded;
mod remarks;
mod runs;
mod sequel;
mod surface;
mod transaction;
mod upkeep;
mod write;

use std::{collections::HashMap, mem, sync::Arc};

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value};

pub(crate) use self::history::{Entry, History};
use self::{
    commit::Note,
    html::OpenHtml,
    order::{Lane, LaneKey},
    remarks::Remarks,
    sequel::Sequel,
    upkeep::Silence,
};
pub use self::{
    commit::{Commit, Receipt},
    component::{CheckComponent, Verdict},
    form::SlotChecks,
    html::{CleanHtml, Cleaned},
    producer::Producer,
};
use crate::{Edit, Event, Fault, Id, Limits, Millis, Op, Run, Slot, SlotName};

/// How many idempotency keys a stream remembers, at the least.
const REMEMBERED_KEYS: usize = 10_000;

/// What all of a gateway's ledgers share.
pub struct Rules {
    /// The limits.
    pub limits: Limits,
    /// The origins that images may load from.
    pub media_origins: Vec<String>,
    /// Cleans an agent's HTML.
    pub clean_html: CleanHtml,
    /// Checks a component against the catalog.
    pub check_component: CheckComponent,
    /// Checks content against the schemas that are declared on slots.
    pub slot_checks: SlotChecks,
    /// Checks and runs the patterns in surfaces.
    pub patterns: crate::a2ui::Patterns,
    /// Whether to keep remarks for the inspector.
    pub inspect: bool,
}

/// Stands for everything that a ledger held at some moment. See [`Ledger::is_stored`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ticket(u64);

/// The state of one stream, and the logic that changes it. Whatever a note restores after a restart
/// must also be in [`Ledger::checkpoint`].
pub struct Ledger {
    id: Id,
    birth: u32,
    /// Differs after each [`Ledger::rewind`].
    rewound: u32,
    rules: Arc<Rules>,

    seq: u64,
    slots: IndexMap<SlotName, Slot>,
    events: Vec<Event>,
    /// How many events have been offered to the agents in this process.
    events_delivered: usize,
    lanes: IndexMap<LaneKey, Lane>,
    keys: IndexMap<String, Receipt>,
    /// What each agent keeps out of viewers' sight.
    kept: IndexMap<Id, Map<String, Value>>,
    open_html: HashMap<(SlotName, Id), OpenHtml>,
    /// Outside agents that the user has stopped, and when. Their frames that name no run are
    /// refused until they send `end`, the next prompt comes, or a lease has passed.
    fences: HashMap<Id, Millis>,
    /// Numbers the blocks and runs that the gateway names. An id is never used twice, so a stale
    /// page cannot answer a newer question.
    last_id: u64,
    bytes: usize,
    remarks: Remarks,

    /// Blocks that wait for what they depend on.
    waiting: IndexSet<(SlotName, Id)>,
    /// Outside runs and producers that have something unfinished.
    silences: IndexMap<Id, Silence>,
    /// Gone after any other edit.
    sequel: Option<Sequel>,

    unstored: Commit,
    /// Edits up to this seq may have been seen, so later ones no longer merge into them.
    sealed: u64,
    /// Roughly the size of the commits since the last checkpoint.
    log_bytes: usize,
    commits_taken: u64,
    commits_stored: u64,
    events_stored: usize,
    history: History,
}

impl Ledger {
    /// A stream with nothing in it. Its first commit records `epoch`.
    pub fn new(id: Id, epoch: u32, rules: Arc<Rules>) -> Self {
        Self {
            id,
            birth: epoch,
            rewound: 0,
            rules,
            seq: 0,
            slots: IndexMap::new(),
            events: Vec::new(),
            events_delivered: 0,
            lanes: IndexMap::new(),
            keys: IndexMap::new(),
            kept: IndexMap::new(),
            open_html: HashMap::new(),
            last_id: 0,
            bytes: 0,
            remarks: Remarks::new(),
            waiting: IndexSet::new(),
            silences: IndexMap::new(),
            fences: HashMap::new(),
            sequel: None,
            unstored: Commit::default(),
            sealed: 0,
            log_bytes: 0,
            commits_taken: 0,
            commits_stored: 0,
            events_stored: 0,
            history: History::default(),
        }
    }

    /// Folds in a commit from the store. To go on writing after the last, call [`Ledger::recover`].
    pub fn replay(&mut self, mut commit: Commit) {
        match commit.base.take() {
            Some(base) => self.restore(base),
            None => self.log_bytes += commit.bytes(),
        }
        for edit in &commit.edits {
            self.apply(edit);
            self.number(edit);
        }
        commit.notes.iter().for_each(|note| self.note(note, commit.ts));
        self.last_id = commit.last_id;
        self.sealed = self.seq;
        self.commits_taken += 1;
        self.stored(commit);
    }

    /// Makes the stream exist in the store, though it holds nothing yet.
    pub fn create(&mut self) {
        if !self.exists() {
            self.unstored.notes.push(Note::Created { epoch: self.birth });
        }
    }

    /// Whether the stream is in the store, or on its way there.
    pub fn exists(&self) -> bool {
        self.commits_taken > 0 || self.has_commit()
    }

    /// Whether [`Ledger::take_commit`] has something to give.
    pub fn has_commit(&self) -> bool {
        !self.unstored.is_empty()
    }

    /// Takes what has changed since the last commit, and how many commits come before it.
    pub fn take_commit(&mut self, now: Millis) -> Option<(u64, Commit)> {
        if !self.has_commit() {
            return None;
        }
        self.sealed = self.seq;
        self.commits_taken += 1;
        let commit = Commit { ts: now, last_id: self.last_id, ..mem::take(&mut self.unstored) };
        self.log_bytes += commit.bytes();
        Some((self.commits_taken - 1, commit))
    }

    /// Lets readers see a commit, now that it is durable. Commits come back in order.
    pub fn stored(&mut self, commit: Commit) {
        self.commits_stored += 1;
        self.events_stored += commit.events().count();
        self.history.record(commit.ts, commit.edits);
    }

    /// A ticket for all that the ledger holds now. Whoever shows or acknowledges any of that must
    /// first wait until the ticket is stored.
    pub fn ticket(&mut self) -> Ticket {
        self.sealed = self.seq;
        Ticket(self.commits_taken + u64::from(self.has_commit()))
    }

    /// Whether all that a ticket stands for is durable.
    pub fn is_stored(&self, ticket: Ticket) -> bool {
        self.commits_stored >= ticket.0
    }

    /// The stream's id.
    pub fn id(&self) -> &Id {
        &self.id
    }

    /// Tells this stream from an earlier one with the same id.
    pub fn birth(&self) -> u32 {
        self.birth
    }

    /// Tells this log from any other in which the same seqs may mean something else.
    pub fn epoch(&self) -> u32 {
        self.birth ^ self.rewound
    }

    /// What the last [`Ledger::rewind`] was marked with, or 0.
    pub fn rewound(&self) -> u32 {
        self.rewound
    }

    /// Starts a new epoch, because the store has lost commits that readers may have seen. `mark`
    /// must be random, since the record of an earlier rewind may be among them.
    pub fn rewind(&mut self, now: Millis, mark: u32) {
        if self.exists() {
            self.log_note(Note::Rewound { mark }, now);
        }
    }

    /// How many commits are durable.
    pub fn commits_stored(&self) -> u64 {
        self.commits_stored
    }

    /// The seq of the last edit.
    pub fn seq(&self) -> u64 {
        self.seq
    }

    /// The slots, including changes that are not stored yet.
    pub fn slots(&self) -> &IndexMap<SlotName, Slot> {
        &self.slots
    }

    /// The runs that are going and each agent's latest, with their agents.
    pub fn runs(&self) -> impl Iterator<Item = (&Id, &Run)> {
        self.slots.get(SlotName::control()).into_iter().flat_map(Slot::runs)
    }

    /// The stored events. An event's id is its place here, from 1.
    pub fn events(&self) -> &[Event] {
        &self.events[..self.events_stored]
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    pub(crate) fn rules(&self) -> &Rules {
        &self.rules
    }

    fn apply(&mut self, Edit { slot, op }: &Edit) {
        self.sequel = None;
        let slot = slot_mut(&mut self.slots, slot);
        self.bytes -= slot.bytes();
        slot.apply(op);
        self.bytes += slot.bytes();
    }

    /// Gives an applied edit the next seq.
    fn number(&mut self, edit: &Edit) {
        self.seq += 1;
        slot_mut(&mut self.slots, &edit.slot).seq = self.seq;
        self.index(edit);
    }

    fn index(&mut self, Edit { slot, op }: &Edit) {
        if let Some(block) = op.block().filter(|block| !block.is_shown()) {
            self.waiting.insert((slot.clone(), block.id.clone()));
        }
        if let Op::Release { id } = op {
            self.waiting.swap_remove(&(slot.clone(), id.clone()));
        }
    }

    /// Queues an applied edit for the store, merged into its slot's last one if nobody has seen
    /// that. A burst of tokens thus costs the store and every reader one frame.
    fn log(&mut self, edit: Edit) {
        self.index(&edit);
        let Edit { slot, mut op } = edit;
        let last = self.slots.get(&slot).map_or(0, |slot| slot.seq);
        if last > self.sealed {
            let index = self.unstored.edits.len() - 1 - (self.seq - last) as usize;
            match self.unstored.edits[index].op.absorb(op) {
                Some(rest) => op = rest,
                None => return,
            }
        }
        let edit = Edit { slot, op };
        self.number(&edit);
        self.unstored.edits.push(edit);
    }

    fn log_note(&mut self, note: Note, now: Millis) {
        self.note(&note, now);
        self.unstored.notes.push(note);
    }

    fn note(&mut self, note: &Note, now: Millis) {
        if self.rules.inspect {
            self.remark(note, now);
        }
        match note {
            Note::Created { epoch } => self.birth = *epoch,
            Note::Rewound { mark } => self.rewound = *mark,
            Note::Event(event) => {
                self.bytes += note.bytes();
                self.events.push(event.clone());
            }
            Note::Key { key, receipt } => {
                if self.keys.len() == 2 * REMEMBERED_KEYS {
                    self.keys.drain(..REMEMBERED_KEYS);
                }
                self.keys.insert(key.clone(), receipt.clone());
            }
            Note::Lane { lane, step } => {
                let before = self.lanes.get(lane).map_or(0, Lane::bytes);
                let lane = self.lanes.entry(lane.clone()).or_insert_with_key(Lane::new);
                lane.apply(step, now);
                self.bytes = self.bytes + lane.bytes() - before;
            }
            Note::Html { slot, id, step } => self.note_html(slot, id, step),
            Note::Fence { agent, up: true } => drop(self.fences.insert(agent.clone(), now)),
            Note::Fence { agent, up: false } => drop(self.fences.remove(agent)),
            Note::Delivered { through } => {
                self.events_delivered = self.events_delivered.max(*through)
            }
            Note::Kept { agent, key, value } => self.note_kept(agent, key, value),
            Note::Log { .. } | Note::Remark { .. } | Note::Remarks(_) => {}
        }
    }

    /// Runs `change` unless `key` was seen before, and gives the same receipt either way.
    fn once(
        &mut self,
        now: Millis,
        key: Option<String>,
        change: impl FnOnce(&mut Self) -> Result<Receipt, Fault>,
    ) -> Result<Receipt, Fault> {
        if let Some(receipt) = key.as_ref().and_then(|key| self.keys.get(key)) {
            return Ok(receipt.clone());
        }
        let mut receipt = change(self)?;
        receipt.seq = self.seq;
        if let Some(key) = key {
            self.create();
            self.log_note(Note::Key { key, receipt: receipt.clone() }, now);
        }
        Ok(receipt)
    }
}

fn slot_mut<'a>(slots: &'a mut IndexMap<SlotName, Slot>, name: &SlotName) -> &'a mut Slot {
    let index = slots.get_index_of(name);
    let index = index.unwrap_or_else(|| slots.insert_full(name.clone(), Slot::default()).0);
    &mut slots[index]
}
