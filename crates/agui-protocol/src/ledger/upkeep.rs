//! What happens to a stream as time passes, and after a restart.

use std::sync::Arc;

use super::{Ledger, runs::end_tool};
use crate::{Block, Content, Id, Millis, Op, Progress, Revision, RunStatus, SlotName, ToolStatus};

/// How long text that belongs to no run stays open after its last piece. Such a producer need not
/// send `end`, and the `*` of a final "5*" must not stay hidden as half-written syntax.
const PAUSE: Millis = 3_000;

/// How long an outside writer has been quiet.
#[derive(Clone, Copy)]
pub(super) struct Silence {
    since: Millis,
    paused: bool,
}

impl Ledger {
    /// Completes a restart. Runs of the process that died are interrupted, and nothing reruns.
    /// Outside agents could not reach the gateway meanwhile, so their clocks start again.
    pub fn recover(&mut self, now: Millis) {
        let running = self.runs().filter(|(_, run)| run.status == RunStatus::Running);
        for run in running.map(|(_, run)| run.clone()).collect::<Vec<_>>() {
            if run.outside {
                self.heard(&run.id, now);
            } else if self.awaits_answer(&run.id) {
                // Its question stays open, and the answer starts a run of its own.
                self.end(now, &run.id, RunStatus::Completed);
            } else {
                self.end(now, &run.id, RunStatus::Interrupted);
            }
        }
        let writing = self.unfinished().filter(|(_, block)| is_being_written(block));
        let writers: Vec<_> = writing.map(|(_, block)| block.by.clone()).collect();
        writers.iter().for_each(|by| self.heard(by, now));
        self.lanes.values_mut().for_each(|lane| lane.since = now);
        self.tick(now);
    }

    /// Lets time pass. Call it about once a second.
    pub fn tick(&mut self, now: Millis) {
        let lease = self.rules.limits.lease;
        self.rest(now);
        self.forget_html(now);
        self.give_up_on_gaps(now);
        self.fences.retain(|_, since| now < *since + lease);

        let is_due = |Silence { since, paused }| {
            now >= since + if paused { lease } else { PAUSE.min(lease) }
        };
        let due = self.silences.iter().filter(|(_, silence)| is_due(**silence));
        for (by, since) in due.map(|(by, silence)| (by.clone(), silence.since)).collect::<Vec<_>>()
        {
            if now >= since + lease {
                self.expire(now, &by);
            } else {
                self.silences.insert(by.clone(), Silence { since, paused: true });
                self.pause(now, &by);
            }
        }
    }

    /// The part of [`Ledger::tick`] that changes nothing, for a ledger that only replays.
    pub fn rest(&mut self, now: Millis) {
        self.history.rest(now);
    }

    /// Whether a restart would interrupt a run.
    pub fn is_working(&self) -> bool {
        self.runs().any(|(_, run)| run.is_running() && !run.outside && !self.awaits_answer(&run.id))
    }

    /// Whether the stream has nothing to store and nothing to wait for, and so may leave memory.
    pub fn is_idle(&self) -> bool {
        !self.has_commit()
            && self.commits_stored == self.commits_taken
            && self.silences.is_empty()
            && self.fences.is_empty()
            && !self.lanes.values().any(|lane| lane.has_gap())
            && self.runs().all(|(_, run)| run.status != RunStatus::Running)
    }

    /// Supplies highlighted code or MathML, unless the block has been rewritten since `seen`, has
    /// this piece already, or the stream is full. The plain source then stays.
    pub fn typeset(
        &mut self,
        now: Millis,
        slot: &SlotName,
        id: &Id,
        seen: Revision,
        piece: (u64, Arc<str>),
    ) {
        let (key, html) = piece;
        let block = self.slots.get(slot).and_then(|slot| slot.revision(id));
        let is_wanted = block.is_some_and(|(block, revision)| {
            revision.written == seen.written && block.typeset.iter().all(|(have, _)| *have != key)
        });
        if is_wanted && self.bytes + html.len() <= self.rules.limits.stream_bytes {
            self.amend(now, |batch| batch.edit(slot, Op::Typeset { id: id.clone(), key, html }));
        }
    }

    pub(super) fn heard(&mut self, by: &Id, now: Millis) {
        self.silences.insert(by.clone(), Silence { since: now, paused: false });
    }

    pub(super) fn unfinished(&self) -> impl Iterator<Item = (&SlotName, &Block)> {
        let blocks =
            self.slots.iter().flat_map(|(name, slot)| slot.blocks().map(move |it| (name, it)));
        blocks.filter(|(_, block)| !block.state.is_final())
    }

    fn awaits_answer(&self, by: &Id) -> bool {
        self.unfinished().any(|(_, block)| block.by == *by && block.content.asks())
    }

    fn pause(&mut self, now: Millis, by: &Id) {
        if self.is_running(by) {
            return;
        }
        self.amend(now, |batch| {
            batch.edit_unfinished(by, |block| {
                let is_open_text = block.content.text().is_some() && block.state.is_open();
                is_open_text.then(|| Op::Mark { id: block.id.clone(), state: Progress::Paused })
            });
        });
        let is_unsettled = |block: &Block| is_being_written(block) || !block.is_shown();
        if !self.unfinished().any(|(_, block)| block.by == *by && is_unsettled(block)) {
            self.silences.swap_remove(by);
        }
    }

    fn expire(&mut self, now: Millis, by: &Id) {
        if !self.is_running(by) {
            self.pause(now, by);
            self.amend(now, |batch| {
                batch.report_waiting(by);
                batch.report_surfaces(by);
                batch.edit_unfinished(by, |block| match &block.content {
                    Content::Tool(tool) => Some(end_tool(block, tool, ToolStatus::Failed)),
                    Content::Surface(_) => {
                        Some(Op::Mark { id: block.id.clone(), state: Progress::Done })
                    }
                    _ => None,
                });
            });
        } else if self.awaits_answer(by) {
            // It is the user who is silent.
            return self.heard(by, now);
        } else {
            self.end(now, by, RunStatus::Interrupted);
        }
        self.silences.swap_remove(by);
    }
}

/// Whether the block shows a spinner or hides half-written syntax.
fn is_being_written(block: &Block) -> bool {
    let can_spin = matches!(block.content, Content::Tool(_) | Content::Surface(_));
    block.state.is_open() && (can_spin || block.content.text().is_some())
}
