//! Keeps what the inspector shows besides frames. All of it follows from notes, so a ledger that
//! replays the log has the same remarks as the one that wrote it.

use std::collections::VecDeque;

use super::{Entry, Ledger, Producer, Receipt, commit::Note, order::LaneStep};
use crate::{
    Code, Event, Fault, Frame, Id, Meta, Millis, SlotName,
    fault::quote,
    inspect::{Kind, Query, Remark, Report},
};

/// Each kind has room of its own, so that a flood of log lines cannot push out a refusal.
const MOST_OF_A_KIND: usize = 200;
const LONGEST_TEXT: usize = 4_096;

/// The latest remarks, oldest first.
pub(super) type Remarks = VecDeque<Remark>;

impl Ledger {
    /// Stores how a push has gone, if the inspector would want to know.
    pub fn remark_on_push(
        &mut self,
        now: Millis,
        producer: &Producer,
        outcome: &Result<Receipt, Fault>,
    ) {
        match outcome.as_ref().map(|receipt| receipt.repeats) {
            Ok(0) => {}
            Ok(repeats) => {
                let text = format!("ignored {repeats} of a push's frames, whose numbers were used");
                self.store_remark(now, Kind::Repeat, producer, None, text);
            }
            Err(fault) => {
                let message = format!("a whole push: {}", fault.message);
                self.remark_on_refusal(now, producer, None, &fault.code.because(message));
            }
        }
    }

    /// Stores a refusal for the inspector, if that is on.
    pub fn remark_on_refusal(
        &mut self,
        now: Millis,
        producer: &Producer,
        slot: Option<SlotName>,
        fault: &Fault,
    ) {
        self.store_remark(now, Kind::Refused, producer, slot, fault.message.clone());
    }

    /// Answers the inspector, with the stored frames after its last. The remarks may not be stored
    /// yet, and the gateway fills in its agents.
    pub fn inspect(&self, now: Millis, query: &Query) -> (Report, Vec<Frame>) {
        let frame = |Entry { seq, prev, ts, edit, .. }: &Entry| Frame {
            meta: Meta { stream_id: self.id.clone(), seq: Some(*seq), prev: Some(*prev), ts: *ts },
            body: edit.clone().into(),
        };
        let frames = self.history.after(query.seq).map(|entries| entries.map(frame).collect());
        let report = Report {
            epoch: self.epoch(),
            now,
            is_behind: frames.is_none(),
            agents: Vec::new(),
            gaps: self.lanes.iter().filter_map(|(key, lane)| lane.gap(key)).collect(),
            remarks: self.remarks.iter().filter(|it| it.number > query.remark).cloned().collect(),
        };
        (report, frames.unwrap_or_default())
    }

    /// Keeps the remark that a note gives rise to, if any.
    pub(super) fn remark(&mut self, note: &Note, ts: Millis) {
        let (kind, by, slot, text) = match note {
            Note::Remarks(all) => return self.remarks.clone_from(all),
            Note::Remark { kind, by, slot, text } => (*kind, Some(by), slot.as_ref(), text.clone()),
            // Cut short, it would no longer be JSON, in which secrets can be found by their keys.
            Note::Log { by, text } if text.len() > LONGEST_TEXT => {
                let text = format!("({} bytes; at most {LONGEST_TEXT} are kept)", text.len());
                (Kind::Log, Some(by), None, text)
            }
            Note::Log { by, text } => (Kind::Log, Some(by), None, text.clone()),
            Note::Event(Event::Error { producer, fault, .. }) => {
                let kind = if fault.code == Code::Gap { Kind::Gap } else { Kind::Refused };
                (kind, Some(producer), None, clip(&fault.message))
            }
            Note::Event(Event::Event { name, slot, block_id, .. }) => {
                let text = format!("{} on the block {}", quote(name), quote(block_id));
                (Kind::Event, None, Some(slot), text)
            }
            Note::Lane { lane, step: LaneStep::Park { seq, .. } } => {
                let text = format!("{} came early, and waits", lane.missing(*seq));
                (Kind::Parked, Some(&lane.producer), lane.slot.as_ref(), text)
            }
            _ => return,
        };
        let number = self.remarks.back().map_or(0, |last| last.number) + 1;
        let is_alike = |remark: &Remark| remark.kind == kind;
        if self.remarks.iter().filter(|it| is_alike(it)).count() == MOST_OF_A_KIND {
            self.remarks.iter().position(is_alike).and_then(|oldest| self.remarks.remove(oldest));
        }
        let (by, slot) = (by.cloned(), slot.cloned());
        self.remarks.push_back(Remark { number, ts, kind, by, slot, text });
    }

    fn store_remark(
        &mut self,
        now: Millis,
        kind: Kind,
        producer: &Producer,
        slot: Option<SlotName>,
        text: String,
    ) {
        if self.rules.inspect {
            let by: Id = clip(producer.run.as_ref().unwrap_or(&producer.name)).into();
            self.create();
            self.log_note(Note::Remark { kind, by, slot, text: clip(&text) }, now);
        }
    }
}

fn clip(text: &str) -> String {
    text[..text.floor_char_boundary(LONGEST_TEXT)].into()
}
