//! All that is known of one stream: the gateway's log, and what this page has made of it.

mod link;
mod row;

use std::{
    collections::{HashMap, HashSet, VecDeque},
    mem,
};

use agui_protocol::{
    Body, Content, Data, Edit, Frame, Id, Meta, Reset, Slot, SlotName, Snapshot,
    inspect::{Gap, Remark, Report},
};
use indexmap::{IndexMap, IndexSet};

use self::link::Link;
pub use self::row::{Mark, Row, Status, Tone};
use crate::{
    Time,
    history::{History, Logged},
    page::Page,
};

/// Past either, the oldest quarter goes.
const MOST_ROWS: usize = 200_000;
const MOST_BYTES: usize = 128 << 20;
/// The most faults that findings are made from.
const MOST_FAULTS: usize = 200;

#[derive(Default)]
pub struct Session {
    pub history: History,
    /// Frames and marks, in order of time.
    pub rows: Vec<Row>,
    /// The first row that may have changed since the filter last looked.
    pub changed_from: usize,
    /// The latest marks that tell of something wrong.
    pub faults: VecDeque<Mark>,
    pub gaps: Vec<Gap>,
    pub agents: Vec<Id>,
    /// Each slot's last writer, and all the pairs that there have been.
    last_writers: HashMap<SlotName, Id>,
    pub writes: IndexSet<(Id, SlotName)>,
    /// Why the gateway does not answer the inspector.
    pub trouble: Option<String>,
    /// Whether the log has been read to its end once.
    pub is_loaded: bool,
    pub last_remark: u64,
    epoch: Option<u32>,
    opened: Time,
    /// How far the gateway's clock is ahead, and how long the request took that told this.
    skew: Option<(Time, Time)>,
    agents_of_runs: HashMap<Id, Id>,
    /// The slots that the page shows.
    shown: HashSet<String>,
    /// Marks that wait for the frames before them, oldest first.
    queued: VecDeque<Mark>,
    /// The slots of a checkpoint, while they are being read.
    checkpoint: IndexMap<SlotName, Snapshot>,
    link: Link,
}

impl Session {
    pub fn new(now: Time) -> Self {
        Self { opened: now, ..Self::default() }
    }

    /// A time of the gateway's, by the page's clock.
    pub fn local(&self, time: Time) -> Time {
        time - self.skew.map_or(0.0, |(ahead, _)| ahead)
    }

    /// The agent behind a run, or else the producer's name.
    pub fn writer<'a>(&'a self, by: &'a str) -> &'a str {
        self.agents_of_runs.get(by).map_or(by.trim_prefix("push:"), |agent| agent)
    }

    pub fn role(&self, writer: &str) -> &'static str {
        let mut agents = self.agents.iter().chain(self.agents_of_runs.values());
        if agents.any(|agent| **agent == *writer) { "agent" } else { "producer" }
    }

    /// The slot that a mark is about. A fault in a component names only the component.
    pub fn slot_of<'a>(&'a self, mark: &'a Mark) -> Option<&'a str> {
        mark.slot.as_deref().or_else(|| {
            let (id, _) = mark.component()?;
            let (name, _) = self.history.slots.iter().find(|(_, slot)| slot.get(id).is_some())?;
            Some(name.as_str())
        })
    }

    pub fn is_shown(&self, slot: &str) -> bool {
        self.shown.contains(slot)
    }

    /// The state of the slot that the page calls `name`.
    pub fn slot(&self, name: &str) -> Option<&Slot> {
        self.history.slots.get(&name.parse::<SlotName>().ok()?)
    }

    pub fn look_at(&mut self, page: &Page, stream: &str, now: Time) {
        let shown = page.places_of(stream).filter(|place| place.shows());
        let shown: HashSet<_> = shown.map(|place| place.slot.clone()).collect();
        if shown != self.shown {
            (self.shown, self.changed_from) = (shown, 0);
        }
        self.look_at_link(page, stream, now);
    }

    /// Takes the answer to a request that went out at `asked`. Gives whether its frames follow.
    pub fn take_report(&mut self, report: Report, asked: Time, now: Time) -> bool {
        if self.epoch.replace(report.epoch).is_some_and(|epoch| epoch != report.epoch) {
            let (shown, link) = (mem::take(&mut self.shown), mem::take(&mut self.link));
            *self = Self { shown, link, ..Self::new(now) };
            return false;
        }
        let took = now - asked;
        if self.skew.is_none_or(|(_, quickest)| took < quickest) {
            // The gateway read its clock at some moment of the request. The least skew that fits wins.
            let gateway = report.now as Time;
            self.skew = Some((gateway - gateway.max(asked.floor()).min(now), took));
        }
        (self.gaps, self.agents, self.trouble) = (report.gaps, report.agents, None);
        for Remark { number, ts, kind, by, slot, text } in report.remarks {
            self.last_remark = number;
            let (at, slot) = (self.local(ts as Time), slot.map(|slot| slot.to_string()));
            self.queue(Mark { at, status: kind.into(), slot, by, text });
        }
        !report.is_behind
    }

    /// Takes a line of the log. One that is no frame, or is known already, changes nothing.
    pub fn take_line(&mut self, line: &str) {
        let Ok(Frame { meta, body }) = serde_json::from_str(line) else { return };
        match body {
            Body::Reset(Reset { slot, blocks, .. }) => {
                let snapshot = self.checkpoint.entry(slot).or_default();
                snapshot.seq = meta.seq.unwrap_or_default();
                snapshot.blocks.extend(blocks);
            }
            Body::Data(Data::Slot(edit)) | Body::End(Data::Slot(edit)) => {
                self.restart_from_checkpoint();
                if meta.seq > Some(self.history.head()) {
                    self.log(&meta, edit, line);
                }
            }
            _ => {}
        }
    }

    /// The log has been read as far as it goes for now, or `trouble` says why not.
    pub fn settle(&mut self, trouble: Option<String>) {
        match trouble {
            Some(_) => self.checkpoint.clear(),
            None => self.restart_from_checkpoint(),
        }
        self.is_loaded |= trouble.is_none() && self.epoch.is_some();
        self.trouble = trouble;
        self.add_marks_before(Time::INFINITY);
        self.match_arrivals();
        self.trim();
    }

    /// Notes something that the page has seen.
    pub fn mark(&mut self, at: Time, status: Status, slot: Option<&str>, text: String) {
        // Each element of a connection raises the same error.
        if status != Status::Error || self.queued.back().is_none_or(|last| last.text != text) {
            self.queue(Mark { at, status, slot: slot.map(Into::into), by: None, text });
        }
    }

    fn queue(&mut self, mark: Mark) {
        self.queued.insert(self.queued.partition_point(|it| it.at <= mark.at), mark);
    }

    fn log(&mut self, meta: &Meta, edit: Edit, line: &str) {
        self.add_marks_before(self.local(meta.ts as Time));
        let writer = match edit.op.block() {
            Some(block) if let Content::Run(run) = &block.content => {
                self.agents_of_runs.insert(run.id.clone(), run.agent.clone());
                None
            }
            Some(block) => Some(self.writer(&block.by).into()),
            None => self.last_writers.get(&edit.slot).cloned(),
        };
        self.note_writer(writer.as_ref(), &edit.slot);
        let frame = Logged::new(meta, edit, line, writer, self.rows.len());
        self.rows.push(Row::Frame(frame.seq));
        self.history.push(frame);
    }

    fn note_writer(&mut self, writer: Option<&Id>, slot: &SlotName) {
        if let Some(writer) = writer.filter(|it| self.last_writers.get(slot) != Some(it)) {
            self.last_writers.insert(slot.clone(), writer.clone());
            self.writes.insert((writer.clone(), slot.clone()));
        }
    }

    fn add_marks_before(&mut self, time: Time) {
        while let Some(mark) = self.queued.pop_front_if(|mark| mark.at < time) {
            if mark.status.tone() == Tone::Error {
                self.faults.drain(..(self.faults.len() + 1).saturating_sub(MOST_FAULTS));
                self.faults.push_back(mark.clone());
            }
            self.rows.push(Row::Mark(mark.into()));
        }
    }

    /// Starts over from the checkpoint that has been read, if the frames before it are missing.
    fn restart_from_checkpoint(&mut self) {
        if self.checkpoint.is_empty() {
            return;
        }
        let slots = mem::take(&mut self.checkpoint).into_iter();
        let history = History::starting_from(slots.map(|(name, it)| (name, it.into())).collect());
        if history.start <= self.history.head() {
            return;
        }
        let runs = history.slots.values().flat_map(Slot::runs);
        self.agents_of_runs.extend(runs.map(|(agent, run)| (run.id.clone(), agent.clone())));
        for (name, slot) in history.slots.iter().filter(|(name, _)| !name.is_reserved()) {
            let writer = slot.blocks().next_back().map(|block| self.writer(&block.by).into());
            self.note_writer(writer.as_ref(), name);
        }
        self.rows.retain(|row| matches!(row, Row::Mark(_)));
        (self.history, self.changed_from) = (history, 0);
    }

    fn trim(&mut self) {
        if self.rows.len() <= MOST_ROWS && self.history.bytes <= MOST_BYTES {
            return;
        }
        let mut dropped = 0;
        while self.rows.len() - dropped > MOST_ROWS / 4 * 3
            || self.history.bytes > MOST_BYTES / 4 * 3
        {
            if let Row::Frame(_) = self.rows[dropped] {
                self.history.forget_oldest();
            }
            dropped += 1;
        }
        self.rows.drain(..dropped);
        self.history.frames.iter_mut().for_each(|frame| frame.row -= dropped);
        self.changed_from = 0;
    }
}
