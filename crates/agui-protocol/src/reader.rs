//! The gateway's side of one connection: what to send next.
//!
//! A reader is a cursor per slot, not a queue. It takes frames from the ledger only when its link
//! can carry them, so one that stalls holds almost nothing and slows no one.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    mem,
};

use indexmap::IndexMap;

use crate::{
    Body, Code, Content, Data, Edit, Fault, Frame, HEARTBEAT, Handshake, Meta, Millis, Reset,
    RunStatus, SlotName, Snapshot, Welcome,
    ledger::{Entry, History, Ledger, Ticket},
};

/// The time between deliveries to a throttled slot.
const THROTTLED_INTERVAL: Millis = 500;
/// About the most that one frame of a reset holds, unless a single block is larger.
const PART_BYTES: usize = 128 << 10;

/// A frame to send.
#[derive(Debug)]
pub struct Delivery {
    /// The frame.
    pub frame: Frame,
    /// Where a reader that keeps one position for all slots resumes after this frame, if that has
    /// changed: the seq that every watched slot is current through, or else [`Reader::LOST`].
    pub through: Option<u64>,
}

/// One connection's place in a stream.
#[derive(Default)]
pub struct Reader {
    cursors: IndexMap<SlotName, u64>,
    /// Whether it also watches slots that appear later.
    watches_all: bool,
    /// See [`Reader::admitted_at`].
    admitted: u64,
    throttled: HashSet<SlotName>,
    interval: Millis,
    next_delivery: Millis,
    next_throttled_delivery: Millis,
    next_heartbeat: Millis,
    /// The head that all slots but the throttled were brought to.
    delivered: Option<u64>,
    throttled_are_behind: bool,
    /// Snapshots, which may hold edits that are not stored yet.
    held: Vec<(SlotName, Snapshot)>,
    held_until: Ticket,
    outbox: VecDeque<Delivery>,
}

pub(crate) const LOST: u64 = (1 << 53) - 1;

impl Reader {
    /// The position of a reader that only a snapshot can help: its content came from another log,
    /// or its slots stand at different points of this one. It is past every head.
    pub const LOST: u64 = LOST;

    /// Answers a handshake.
    ///
    /// # Errors
    /// If the handshake is past a limit or has an impossible rate.
    pub fn new(now: Millis, handshake: &Handshake, ledger: &Ledger) -> Result<Self, Fault> {
        let mut reader = Self { outbox: VecDeque::with_capacity(1), ..Self::default() };
        reader.subscribe(handshake, ledger)?;
        let (epoch, head) = (ledger.epoch(), ledger.history().head());
        let welcome = Welcome { epoch, head, media_origins: ledger.rules().media_origins.clone() };
        reader.queue_unnumbered(now, Body::Init(welcome), ledger);
        Ok(reader)
    }

    /// Keeps from it what had been replaced or deleted by this seq. It gets a snapshot where the
    /// edits would show that, whatever cursor it claims.
    #[must_use]
    pub fn admitted_at(self, seq: u64) -> Self {
        Self { admitted: seq, ..self }
    }

    /// Changes what is watched. A slot that stays keeps its cursor, since frames are in flight.
    ///
    /// # Errors
    /// As [`Reader::new`].
    pub fn subscribe(&mut self, handshake: &Handshake, ledger: &Ledger) -> Result<(), Fault> {
        let limit = ledger.rules().limits.slots;
        let named = handshake.slots.as_deref().unwrap_or_default();
        if named.len().max(handshake.cursors.len()).max(handshake.throttled.len()) > limit {
            let message = format!("over the limit of {limit} slots; watch fewer");
            return Err(Code::TooLarge.because(message).in_field("slots"));
        }
        self.interval = match handshake.max_chunk_rate {
            None => 0,
            Some(rate) if rate > 0.0 => (1000.0 / rate).ceil().min(3_600_000.0) as Millis,
            Some(_) => {
                let message = "not above 0; give the most deliveries a second";
                return Err(Code::Invalid.because(message).in_field("maxChunkRate"));
            }
        };

        let same_log = handshake.epoch.is_none_or(|epoch| epoch == ledger.epoch());
        let head = ledger.history().head();
        let checked = |seq| if seq == 0 || same_log && seq <= head { seq } else { LOST };
        let given = |slot| handshake.cursors.get(slot).copied().unwrap_or(handshake.through);
        let (before, runs) = (mem::take(&mut self.cursors), SlotName::control());
        let mut slots: Vec<_> = named.iter().chain([runs]).collect();
        if handshake.slots.is_none() {
            slots.extend(handshake.cursors.keys().chain(before.keys()));
            slots.extend(ledger.history().latest().keys());
        }
        for slot in slots {
            let kept = before.get(slot).copied().filter(|_| given(slot) != LOST);
            self.cursors.insert(slot.clone(), kept.unwrap_or_else(|| checked(given(slot))));
        }
        self.watches_all = handshake.slots.is_none();
        self.throttled = handshake.throttled.iter().cloned().collect();
        self.delivered = None;
        Ok(())
    }

    /// Throttles a watched slot, or releases it.
    pub fn throttle(&mut self, slot: SlotName, throttle: bool) {
        if !throttle {
            self.throttled.remove(&slot);
            self.delivered = None;
        } else if self.cursors.contains_key(&slot) {
            self.throttled.insert(slot);
        }
    }

    /// The slots that it is known to watch.
    pub fn watched(&self) -> impl Iterator<Item = &SlotName> {
        self.cursors.keys()
    }

    /// Whether it watches every slot, also those that appear later.
    pub fn watches_all(&self) -> bool {
        self.watches_all
    }

    /// Whether it watches a slot, and if so, whether that is throttled.
    pub fn watches(&self, slot: &SlotName) -> Option<bool> {
        let watches = self.watches_all || self.cursors.contains_key(slot);
        watches.then(|| self.throttled.contains(slot))
    }

    /// The next frame to send. After `None`, ask again when the ledger has stored a commit, or at
    /// [`Reader::deadline`].
    pub fn poll(&mut self, now: Millis, ledger: &mut Ledger) -> Option<Delivery> {
        if self.outbox.is_empty() && self.due(ledger).is_some_and(|due| now >= due) {
            self.keep_up(now, ledger).unwrap_or_else(|| self.refill(now, ledger));
        }
        if self.outbox.is_empty() && now >= self.next_heartbeat {
            self.queue_unnumbered(now, Body::Heartbeat, ledger);
        }
        let Some(delivery) = self.outbox.pop_front() else {
            // Or each reader would keep the room of its largest backlog.
            self.outbox.shrink_to(1);
            return None;
        };
        self.next_heartbeat = now + HEARTBEAT;
        Some(delivery)
    }

    /// When there will be a frame even if nothing more is stored.
    pub fn deadline(&self, ledger: &Ledger) -> Millis {
        let due = if self.outbox.is_empty() { self.due(ledger) } else { Some(0) };
        due.map_or(self.next_heartbeat, |due| due.min(self.next_heartbeat))
    }

    /// Whether it has sent all that was stored when it last looked.
    pub fn has_caught_up(&self) -> bool {
        self.delivered.is_some() && self.outbox.is_empty() && self.held.is_empty()
    }

    fn due(&self, ledger: &Ledger) -> Option<Millis> {
        if !ledger.is_stored(self.held_until) {
            None
        } else if self.delivered != Some(ledger.history().head()) {
            Some(self.next_delivery)
        } else {
            self.throttled_are_behind.then(|| self.next_delivery.max(self.next_throttled_delivery))
        }
    }

    /// Queues the news for a reader that was current, without a look at each slot that it watches.
    fn keep_up(&mut self, now: Millis, ledger: &Ledger) -> Option<()> {
        let history = ledger.history();
        // Past that, a look at each slot is the shorter way.
        let is_recent = |seq: &u64| history.head().abs_diff(*seq) <= self.cursors.len() as u64 + 8;
        let delivered = self.delivered.filter(is_recent).filter(|_| self.throttled.is_empty());
        let news = history.after(delivered?)?;
        let is_new = |entry: &&Entry| {
            if self.watches_all {
                self.cursors.entry(entry.edit.slot.clone()).or_insert(0);
            }
            // A snapshot may have taken its slot past the head.
            let cursor = self.cursors.get_mut(&entry.edit.slot).filter(|it| **it < entry.seq);
            cursor.map(|cursor| *cursor = entry.seq).is_some()
        };
        let entries = news.filter(is_new).collect();
        self.throttled_are_behind = false;
        self.queue_edits(entries, true, ledger);
        self.finish_round(now, true, history.head());
        Some(())
    }

    fn finish_round(&mut self, now: Millis, is_complete: bool, head: u64) {
        self.delivered = is_complete.then_some(head);
        if let Some(last) = self.outbox.back_mut() {
            last.through =
                Some(if is_complete && !self.throttled_are_behind { head } else { LOST });
            self.next_delivery = now + self.interval;
        }
    }

    fn refill(&mut self, now: Millis, ledger: &mut Ledger) {
        if self.held.is_empty() {
            self.hold_snapshots(now, ledger);
            if !ledger.is_stored(self.held_until) {
                return;
            }
        }
        let resets = !self.held.is_empty();
        let mut sent_throttled = self.held.iter().any(|(slot, _)| self.throttled.contains(slot));
        for (slot, snapshot) in mem::take(&mut self.held) {
            self.queue_reset(now, &slot, snapshot, ledger);
        }

        let history = ledger.history();
        let (mut entries, mut complete) = (Vec::new(), true);
        self.throttled_are_behind = false;
        for (slot, cursor) in &mut self.cursors {
            let latest = history.latest().get(slot).copied().unwrap_or(0);
            if *cursor >= latest && *cursor != LOST {
                continue;
            }
            let throttled = self.throttled.contains(slot);
            if throttled && now < self.next_throttled_delivery {
                self.throttled_are_behind = true;
            } else if let Some(missed) = missed(history, slot, *cursor, self.admitted) {
                entries.extend(missed);
                *cursor = latest;
                sent_throttled |= throttled;
            } else {
                complete = false;
            }
        }
        let current = complete && !self.throttled_are_behind;
        self.queue_edits(entries, current && !resets, ledger);
        self.finish_round(now, complete, history.head());
        if sent_throttled {
            self.next_throttled_delivery = now + THROTTLED_INTERVAL;
        }
    }

    /// Takes a snapshot of each slot that is due and that edits cannot bring up to date.
    fn hold_snapshots(&mut self, now: Millis, ledger: &mut Ledger) {
        let history = ledger.history();
        if self.watches_all {
            for slot in history.latest().keys() {
                self.cursors.entry(slot.clone()).or_insert(0);
            }
        }
        for (slot, cursor) in &mut self.cursors {
            let is_due = now >= self.next_throttled_delivery || !self.throttled.contains(slot);
            if is_due && missed(history, slot, *cursor, self.admitted).is_none() {
                let snapshot = ledger.slots().get(slot).map_or_default(|slot| slot.snapshot());
                *cursor = snapshot.seq;
                self.held.push((slot.clone(), snapshot));
            }
        }
        if !self.held.is_empty() {
            self.held_until = ledger.ticket();
            self.delivered = None;
        }
    }

    fn queue_reset(&mut self, now: Millis, slot: &SlotName, snapshot: Snapshot, ledger: &Ledger) {
        let (mut parts, mut part, mut bytes) = (Vec::new(), Vec::new(), 0);
        for block in snapshot.blocks {
            if bytes >= PART_BYTES {
                parts.push(mem::take(&mut part));
                bytes = 0;
            }
            bytes += block.bytes();
            part.push(block);
        }
        parts.push(part);
        let count = parts.len();
        for (blocks, part) in parts.into_iter().zip(1..) {
            let body = Body::Reset(Reset { slot: slot.clone(), part, parts: count, blocks });
            let mut frame = Frame::unnumbered(ledger.id().clone(), now, body);
            frame.meta.seq = Some(snapshot.seq);
            self.outbox.push_back(Delivery { frame, through: Some(LOST) });
        }
    }

    /// Queues edits in order, merged. With no rate to honour, only neighbours merge, so that the
    /// reader can resume after any frame.
    fn queue_edits(&mut self, mut entries: Vec<&Entry>, resumable: bool, ledger: &Ledger) {
        entries.sort_unstable_by_key(|entry| entry.seq);
        let neighbours_only = resumable && self.interval == 0 && self.throttled.is_empty();
        let mut merged: Vec<(Meta, Edit)> = Vec::with_capacity(1);
        let mut last_of_slot: HashMap<&SlotName, usize> = HashMap::new();
        for Entry { seq, prev, ts, edit, .. } in entries {
            let last = match neighbours_only {
                true => {
                    merged.last().filter(|(_, it)| it.slot == edit.slot).map(|_| merged.len() - 1)
                }
                false => last_of_slot.get(&edit.slot).copied(),
            };
            let mut op = edit.op.clone();
            if let Some((meta, earlier)) = last.map(|index| &mut merged[index]) {
                let Some(rest) = earlier.op.absorb(op) else {
                    (meta.seq, meta.ts) = (Some(*seq), *ts);
                    continue;
                };
                op = rest;
            }
            if !neighbours_only {
                last_of_slot.insert(&edit.slot, merged.len());
            }
            let meta = Meta {
                stream_id: ledger.id().clone(),
                seq: Some(*seq),
                prev: Some(*prev),
                ts: *ts,
            };
            merged.push((meta, Edit { slot: edit.slot.clone(), op }));
        }
        merged.sort_by_key(|(meta, _)| meta.seq);
        self.outbox.extend(merged.into_iter().map(|(meta, edit)| Delivery {
            through: if neighbours_only { meta.seq } else { Some(LOST) },
            frame: Frame { meta, body: edit.into() },
        }));
    }

    fn queue_unnumbered(&mut self, now: Millis, body: Body, ledger: &Ledger) {
        let frame = Frame::unnumbered(ledger.id().clone(), now, body);
        self.outbox.push_back(Delivery { frame, through: None });
    }
}

/// A slot's edits after `cursor`, unless it takes a snapshot.
fn missed<'a>(
    history: &'a History,
    slot: &SlotName,
    cursor: u64,
    admitted: u64,
) -> Option<Vec<&'a Entry>> {
    let missed = history.since(slot, cursor).filter(|_| cursor != LOST)?;
    let takes_back = |entry: &&Entry| entry.seq <= admitted && !entry.edit.op.only_adds();
    (slot.is_reserved() || !missed.iter().any(takes_back)).then_some(missed)
}

impl From<Edit> for Body {
    fn from(edit: Edit) -> Self {
        match edit.op.block().map(|block| &block.content) {
            Some(Content::Run(run)) if run.status != RunStatus::Running => {
                Self::End(Data::Slot(edit))
            }
            _ => Self::Data(Data::Slot(edit)),
        }
    }
}
