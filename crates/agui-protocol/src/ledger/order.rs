//! Puts numbered frames and chunks in order, and ignores repeats.

use std::{collections::BTreeMap, iter::Peekable, sync::Arc, vec};

use serde::{Deserialize, Serialize};

use super::{Ledger, Producer, Receipt, commit::Note, html::join_html, transaction::Transaction};
use crate::{
    Code, Fault, Id, Millis, SlotName,
    inspect::Gap,
    push::{self, Line},
};

type Lines<'a> = Peekable<vec::IntoIter<Line<'a>>>;

/// One numbering. A producer that names its run starts afresh in each, because the frames that a
/// Stop refuses would leave a gap in the next run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct LaneKey {
    pub producer: Id,
    agent: Id,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    run: Option<Id>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slot: Option<SlotName>,
}

#[derive(Clone)]
pub(super) struct Lane {
    next: u64,
    parked: BTreeMap<u64, Parked>,
    /// When the wait for `next` began.
    pub since: Millis,
    /// Whether that wait timed out. Early frames are then refused, which tells their producer.
    given_up: bool,
}

/// A frame that came early. It is stored, so that a restart does not lose it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Parked {
    source: Arc<str>,
    /// The run that it arrived in, which keeps it out of a later run's answer.
    run: Option<Id>,
    /// Its line, until its push has been answered.
    #[serde(skip)]
    line: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum LaneStep {
    Park { seq: u64, frame: Parked },
    Advance { next: u64 },
    GiveUp,
}

impl LaneKey {
    pub fn missing(&self, seq: u64) -> String {
        match &self.slot {
            Some(slot) => format!("chunk {seq} of `{slot}`"),
            None => format!("frame {seq}"),
        }
    }

    fn gap(&self, seq: u64) -> Fault {
        let missing = self.missing(seq);
        Code::Gap.because(format!("{missing} never arrived; send it, and all after it, again"))
    }
}

impl Lane {
    pub fn new(key: &LaneKey) -> Self {
        Self { next: key.slot.is_some().into(), parked: BTreeMap::new(), since: 0, given_up: false }
    }

    pub fn apply(&mut self, step: &LaneStep, now: Millis) {
        match step {
            LaneStep::Park { seq, frame } => {
                if self.parked.is_empty() {
                    self.since = now;
                }
                self.parked.insert(*seq, Parked { line: None, ..frame.clone() });
            }
            LaneStep::Advance { next } => {
                let parked = self.parked.split_off(next);
                *self = Self { next: *next, parked, since: now, given_up: false };
            }
            LaneStep::GiveUp => {
                self.parked.clear();
                self.given_up = true;
            }
        }
    }

    /// The steps that bring it about from a new lane.
    pub fn steps(&self) -> impl Iterator<Item = LaneStep> {
        let parked = self
            .parked
            .iter()
            .map(|(seq, frame)| LaneStep::Park { seq: *seq, frame: frame.clone() });
        let given_up = self.given_up.then_some(LaneStep::GiveUp);
        [LaneStep::Advance { next: self.next }].into_iter().chain(parked).chain(given_up)
    }

    pub fn has_gap(&self) -> bool {
        !self.parked.is_empty()
    }

    /// What it waits for, or has given up waiting for.
    pub fn gap(&self, key: &LaneKey) -> Option<Gap> {
        (self.has_gap() || self.given_up).then(|| Gap {
            by: key.run.as_ref().unwrap_or(&key.producer).clone(),
            slot: key.slot.clone(),
            missing: self.next,
            parked: self.parked.len(),
        })
    }

    pub fn bytes(&self) -> usize {
        256 + self.parked.values().map(Parked::bytes).sum::<usize>()
    }
}

impl Parked {
    pub fn bytes(&self) -> usize {
        128 + self.source.len()
    }
}

impl Transaction<'_> {
    pub(super) fn order(
        &mut self,
        producer: &Producer,
        lines: Vec<Line<'_>>,
    ) -> Result<Receipt, Fault> {
        let mut receipt = Receipt::default();
        let mut numbers = Vec::new();
        let mut lines = lines.into_iter().peekable();
        while let Some(line) = lines.next() {
            let number = line.number;
            let name =
                |fault: Fault| if fault.line.is_some() { fault } else { fault.on_line(number) };
            let place = self.take_line(producer, line, &mut lines, &mut receipt).map_err(name)?;
            self.check_limits().map_err(name)?;
            let complaints = self.complaints.iter().skip(receipt.errors.len());
            receipt.errors.extend(complaints.cloned().map(name));
            numbers.extend(place);
        }
        let waits = |(lane, seq): &&(usize, u64)| self.lanes[*lane].parked.contains_key(seq);
        receipt.parked = numbers.iter().filter(waits).count();

        for (key, lane) in std::mem::take(&mut self.lanes) {
            let before = self.ledger.lanes.get(&key).map_or(Lane::new(&key).next, |lane| lane.next);
            if lane.next > before {
                self.note(Note::Lane { lane: key, step: LaneStep::Advance { next: lane.next } });
            }
        }
        Ok(receipt)
    }

    /// Gives the index of the line's lane and its number there, if it has one.
    fn take_line(
        &mut self,
        producer: &Producer,
        mut line: Line<'_>,
        rest: &mut Lines<'_>,
        receipt: &mut Receipt,
    ) -> Result<Option<(usize, u64)>, Fault> {
        let run = line.run.as_ref().or(producer.run.as_ref());
        let Some(order) = line.order.clone() else {
            let author = self.author(producer, run, &line.payload)?;
            self.gather_html(&mut line, rest, None);
            return self.perform(producer, author, line.payload).map(|_| None);
        };
        let key = LaneKey {
            producer: producer.name.clone(),
            agent: producer.agent.clone(),
            run: run.cloned(),
            slot: order.slot,
        };
        let index = self.lane(&key);
        let lane = &self.lanes[index];
        if order.seq < lane.next || lane.parked.contains_key(&order.seq) {
            receipt.repeats += 1;
            return Ok(Some((index, order.seq)));
        }
        let author = self.author(producer, run, &line.payload)?;
        if order.seq > lane.next {
            let frame =
                Parked { source: line.source.into(), run: author.run, line: Some(line.number) };
            self.park(key, index, order.seq, frame)?;
        } else {
            self.gather_html(&mut line, rest, Some(index));
            self.perform(producer, author, line.payload)?;
            self.advance(producer, index)?;
        }
        Ok(Some((index, order.seq)))
    }

    /// Joins to a piece of HTML the pieces that would apply right after it.
    fn gather_html(&mut self, line: &mut Line<'_>, rest: &mut Lines<'_>, lane: Option<usize>) {
        let room = self.html_appetite(&line.payload);
        let mut lane = lane.map(|index| &mut self.lanes[index]);
        while let Some(next) = rest.peek() {
            let is_next = match (&line.order, &next.order, &lane) {
                (Some(order), Some(after), Some(lane)) => {
                    after.slot == order.slot && after.seq == lane.next + 1 && !lane.has_gap()
                }
                (order, after, _) => order.is_none() && after.is_none(),
            };
            if !(is_next
                && next.run == line.run
                && join_html(&mut line.payload, &next.payload, room))
            {
                return;
            }
            lane.iter_mut().for_each(|lane| lane.next += 1);
            rest.next();
        }
    }

    fn lane(&mut self, key: &LaneKey) -> usize {
        self.lanes.get_index_of(key).unwrap_or_else(|| {
            let lane = self.ledger.lanes.get(key).cloned().unwrap_or_else(|| {
                let lane = Lane::new(key);
                self.note_bytes += lane.bytes();
                lane
            });
            self.lanes.insert_full(key.clone(), lane).0
        })
    }

    fn park(&mut self, key: LaneKey, index: usize, seq: u64, frame: Parked) -> Result<(), Fault> {
        let (lane, limit) = (&mut self.lanes[index], self.ledger.rules.limits.parked);
        if lane.given_up {
            return Err(key.gap(lane.next));
        }
        if lane.parked.len() >= limit {
            let missing = key.missing(lane.next);
            return Err(Code::Gap.because(format!(
                "over the limit of {limit} frames waiting for {missing}; send that first"
            )));
        }
        lane.parked.insert(seq, frame.clone());
        self.note(Note::Lane { lane: key, step: LaneStep::Park { seq, frame } });
        Ok(())
    }

    /// Moves past the frame that was just applied, and applies those that waited for it.
    fn advance(&mut self, producer: &Producer, index: usize) -> Result<(), Fault> {
        loop {
            let lane = &mut self.lanes[index];
            lane.next += 1;
            lane.given_up = false;
            let Some(Parked { source, run, line }) = lane.parked.remove(&lane.next) else {
                return Ok(());
            };
            let outcome = push::parse_line(&source, 0).and_then(|Line { payload, .. }| {
                let author = self.author(producer, run.as_ref(), &payload)?;
                self.perform(producer, author, payload)
            });
            match (outcome, line) {
                // A parked frame grows manyfold when it is parsed, so this cannot wait for the last.
                (Ok(_), _) => self.check_limits()?,
                (Err(fault), Some(line)) => return Err(fault.on_line(line)),
                // Refusing this push for an earlier one's fault would keep the gap open for good.
                (Err(fault), None) => self.report(&producer.agent, &producer.name, fault),
            }
        }
    }
}

impl Ledger {
    pub(super) fn give_up_on_gaps(&mut self, now: Millis) {
        let timeout = self.rules.limits.gap_timeout;
        let overdue =
            self.lanes.iter().filter(|(_, lane)| lane.has_gap() && now >= lane.since + timeout);
        for (key, next) in overdue.map(|(key, lane)| (key.clone(), lane.next)).collect::<Vec<_>>() {
            self.amend(now, |batch| {
                batch.report(&key.agent, &key.producer, key.gap(next));
                batch.note(Note::Lane { lane: key, step: LaneStep::GiveUp });
            });
        }
    }
}
