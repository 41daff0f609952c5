//! Follows what the page receives and paints, and pins that to the frames of the log.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    mem,
};

use agui_protocol::{Body, Data, Frame, SlotName};

use super::{MOST_ROWS, Session, Status};
use crate::{Time, history::Carrier, page::Page};

#[derive(Default)]
pub(super) struct Link {
    /// The seq that the page has of each slot, once a frame has shown it.
    cursors: HashMap<SlotName, u64>,
    epoch: Option<u32>,
    /// The page hears of a frame before the inspector does, so these wait for the log.
    arrivals: VecDeque<Arrival>,
    throttled: HashSet<String>,
    was_live: bool,
}

struct Arrival {
    seq: u64,
    at: Time,
    step: Step,
}

enum Step {
    /// It brought the slot's frames after `prev`.
    Received {
        prev: u64,
        is_snapshot: bool,
        was_throttled: bool,
    },
    Painted,
}

impl Session {
    /// The page has received this frame.
    pub fn received(&mut self, json: &str, at: Time) {
        let Ok(Frame { meta, body }) = serde_json::from_str(json) else {
            return self.mark(at, Status::Error, None, "a frame could not be read".into());
        };
        let seq = meta.seq.unwrap_or_default();
        match body {
            Body::Data(Data::Slot(edit)) | Body::End(Data::Slot(edit)) => {
                self.delivered(edit.slot, meta.prev, seq, at);
            }
            Body::Reset(reset) if reset.part == reset.parts => {
                self.delivered(reset.slot, None, seq, at);
            }
            Body::Init(welcome) => {
                if self.link.epoch.replace(welcome.epoch).is_some_and(|it| it != welcome.epoch) {
                    self.link.cursors.clear();
                }
                let text = format!("connected; the stream is at seq {}", welcome.head);
                self.mark(at, Status::Connected, None, text);
            }
            _ => {}
        }
    }

    /// An element has changed to show its slot at `seq`.
    pub fn painted(&mut self, seq: u64, at: Time) {
        self.arrive(Arrival { seq, at, step: Step::Painted });
    }

    /// Judges a delivery as the page's own client does. A snapshot has no `prev`.
    fn delivered(&mut self, slot: SlotName, prev: Option<u64>, seq: u64, at: Time) {
        let cursor = self.link.cursors.get(&slot).copied();
        let name = Some(slot.as_str());
        match (cursor, prev) {
            (Some(cursor), _) if seq <= cursor => {
                let text = format!("seq {seq} came again, and was skipped");
                return self.mark(at, Status::Repeat, name, text);
            }
            (Some(cursor), Some(prev)) if prev != cursor => {
                let text = format!(
                    "seq {seq} follows {prev}, but the page has {cursor}; it reconnects for the rest"
                );
                return self.mark(at, Status::Gap, name, text);
            }
            _ => {}
        }
        let step = Step::Received {
            prev: prev.or(cursor).unwrap_or(0),
            is_snapshot: prev.is_none(),
            was_throttled: self.link.throttled.contains(slot.as_str()),
        };
        self.link.cursors.insert(slot, seq);
        self.arrive(Arrival { seq, at, step });
    }

    fn arrive(&mut self, arrival: Arrival) {
        if self.link.arrivals.len() == MOST_ROWS {
            self.link.arrivals.pop_front();
        }
        self.link.arrivals.push_back(arrival);
    }

    pub(super) fn match_arrivals(&mut self) {
        let head = self.history.head();
        for arrival in mem::take(&mut self.link.arrivals) {
            if arrival.seq > head {
                self.link.arrivals.push_back(arrival);
            } else {
                self.pin(&arrival);
            }
        }
    }

    /// Goes back through the slot's frames, for as long as the arrival is the first to cover them.
    fn pin(&mut self, Arrival { seq: last, at, step }: &Arrival) {
        let mut seq = *last;
        while let Some(frame) = self.history.get_mut(seq) {
            match *step {
                Step::Received { prev, is_snapshot, was_throttled }
                    if seq > prev && frame.received.is_none() =>
                {
                    (frame.received, frame.was_throttled) = (Some(*at), was_throttled);
                    frame.carrier = match (is_snapshot, seq == *last) {
                        (true, _) => Carrier::Snapshot,
                        (false, true) => Carrier::Itself,
                        (false, false) => Carrier::Merged(*last),
                    };
                }
                Step::Painted if frame.received.is_some() && frame.painted.is_none() => {
                    frame.painted = Some(*at);
                }
                _ => return,
            }
            self.changed_from = self.changed_from.min(frame.row);
            seq = frame.prev;
        }
    }

    pub(super) fn look_at_link(&mut self, page: &Page, stream: &str, now: Time) {
        let throttled = page.places_of(stream).filter(|place| place.is_throttled);
        let throttled: HashSet<_> = throttled.map(|place| place.slot.clone()).collect();
        for slot in &throttled - &self.link.throttled {
            let text = "it renders slowly, so it gets two deliveries a second".into();
            self.mark(now, Status::Throttled, Some(&slot), text);
        }
        self.link.throttled = throttled;

        let is_live = page.connections.iter().any(|it| it.stream == stream && it.state == "live");
        if mem::replace(&mut self.link.was_live, is_live) && !is_live {
            self.mark(now, Status::Lost, None, "the connection was lost".into());
        }
    }
}
