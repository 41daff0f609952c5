//! A commit that stands for all before it. Without it, a stream that keeps replacing its content
//! would stay within its limits and yet fill the disk, and take ever longer to load.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Commit, History, Ledger, commit::Note};
use crate::{Millis, Slot, SlotName, Snapshot};

/// A log may outgrow twice its stream's content by this much.
const SLACK_BYTES: usize = 1 << 20;
/// About what a commit, a note or a key takes in the store besides its content.
const RECORD_BYTES: usize = 128;

/// What a checkpoint holds in the place of edits. Its notes bring back the rest.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Base {
    /// How many commits come before it.
    commits: u64,
    seq: u64,
    slots: IndexMap<SlotName, Snapshot>,
}

impl Ledger {
    /// Whether the log has outgrown the stream's content, so that a checkpoint would pay.
    pub fn needs_checkpoint(&self) -> bool {
        self.log_bytes > SLACK_BYTES + 2 * (self.bytes + self.keys.len() * RECORD_BYTES)
    }

    /// What to store in the place of the commit that was just taken, and of all before it. Nothing
    /// may have changed since [`Ledger::take_commit`].
    pub fn checkpoint(&mut self, now: Millis) -> Commit {
        debug_assert!(self.exists() && !self.has_commit());
        let mut notes = vec![Note::Created { epoch: self.birth }];
        notes.extend((self.rewound != 0).then_some(Note::Rewound { mark: self.rewound }));
        notes.extend(self.events.iter().cloned().map(Note::Event));
        notes.push(Note::Delivered { through: self.events_delivered });
        for (key, receipt) in &self.keys {
            notes.push(Note::Key { key: key.clone(), receipt: receipt.clone() });
        }
        for (key, lane) in &self.lanes {
            notes.extend(lane.steps().map(|step| Note::Lane { lane: key.clone(), step }));
        }
        for ((slot, id), open) in &self.open_html {
            notes.push(Note::Html { slot: slot.clone(), id: id.clone(), step: open.step() });
        }
        for (agent, kept) in &self.kept {
            let note = |(key, value): (&String, &serde_json::Value)| Note::Kept {
                agent: agent.clone(),
                key: key.clone(),
                value: value.clone(),
            };
            notes.extend(kept.iter().map(note));
        }
        notes.extend(self.fences.keys().map(|it| Note::Fence { agent: it.clone(), up: true }));
        if !self.remarks.is_empty() {
            // Last, since it takes the place of the remarks that the notes above give rise to.
            notes.push(Note::Remarks(self.remarks.clone()));
        }

        let slots = self.slots.iter().map(|(name, slot)| (name.clone(), slot.snapshot())).collect();
        let base = Base { commits: self.commits_taken - 1, seq: self.seq, slots };
        self.log_bytes = 0;
        Commit { ts: now, last_id: self.last_id, base: Some(base), edits: Vec::new(), notes }
    }

    pub(super) fn restore(&mut self, Base { commits, seq, slots }: Base) {
        *self = Self::new(self.id.clone(), self.birth, self.rules.clone());
        (self.commits_taken, self.commits_stored, self.seq) = (commits, commits, seq);
        let latest = slots.iter().map(|(name, slot)| (name.clone(), slot.seq));
        self.history = History::starting_at(seq, latest.collect());
        for (name, snapshot) in slots {
            let slot = Slot::from(snapshot);
            let hidden = slot.blocks().filter(|block| !block.is_shown());
            self.waiting.extend(hidden.map(|block| (name.clone(), block.id.clone())));
            self.bytes += slot.bytes();
            self.slots.insert(name, slot);
        }
    }
}

impl Commit {
    /// Whether it stands for all commits before it.
    pub fn is_checkpoint(&self) -> bool {
        self.base.is_some()
    }

    /// Makes a checkpoint the first commit of another store's log.
    pub fn make_first(&mut self) {
        self.base.iter_mut().for_each(|base| base.commits = 0);
    }

    /// Roughly what it adds to the log.
    pub fn bytes(&self) -> usize {
        let note = |note: &Note| match note {
            Note::Log { text, .. } | Note::Remark { text, .. } => RECORD_BYTES + text.len(),
            _ => RECORD_BYTES + note.bytes(),
        };
        let edits: usize = self.edits.iter().map(|edit| edit.op.bytes()).sum();
        edits + self.notes.iter().map(note).sum::<usize>()
    }
}
