//! One connection to a replay, and what goes wrong on it.

use std::{collections::VecDeque, time::Duration};

use agui_protocol::{Body, Frame, Handshake, Reader};
use serde_json::json;
use tokio::{sync::watch, time::Instant};

use super::{
    player::{Player, State, now},
    settings::Fault,
};

/// How long a page has to notice a lost frame. No real link loses one and stays open, and a page
/// cannot tell that the last frame of a slot is missing.
const GRACE: Duration = Duration::from_millis(500);
/// The most frames that are on their way at once.
const IN_FLIGHT: usize = 1_024;

pub struct Link {
    player: Player,
    id: u64,
    changes: watch::Receiver<()>,
    reader: Reader,
    once: bool,
    /// Frames up to this seq come unharmed, so that a page gets further with each reconnect.
    head: u64,
    /// How many faults had been asked for when it last looked.
    asked: u64,
    /// Frames on their way, each with the time of its arrival.
    wire: VecDeque<(Instant, String)>,
    /// A frame that waits to come after the next.
    overtaken: Option<String>,
    breaks_at: Option<Instant>,
}

/// A replay shows frames as they come, so it takes no notice of a page's rate and throttling.
fn unpaced(handshake: Handshake) -> Handshake {
    Handshake { max_chunk_rate: None, throttled: Vec::new(), ..handshake }
}

impl Link {
    pub fn open(player: &Player, handshake: Handshake) -> Result<Self, agui_protocol::Fault> {
        let (once, state) = (handshake.once, player.lock());
        let reader = Reader::new(now(), &unpaced(handshake), &state.ledger)?;
        let (head, asked) = (state.ledger.seq(), state.asked.map_or(0, |(count, _)| count));
        drop(state);
        let (id, changes, player) = (player.connect(), player.changes(), player.clone());
        let (wire, overtaken, breaks_at) = Default::default();
        Ok(Self { player, id, changes, reader, once, head, asked, wire, overtaken, breaks_at })
    }

    /// Changes what is watched.
    pub fn subscribe(&mut self, handshake: Handshake) -> Result<(), agui_protocol::Fault> {
        self.reader.subscribe(&unpaced(handshake), &self.player.lock().ledger)
    }

    /// The next message, or `None` when the link ends. Cancelling the wait loses nothing.
    pub async fn next(&mut self) -> Option<String> {
        loop {
            self.changes.mark_unchanged();
            let heartbeat = self.fill();
            if let Some((_, message)) = self.wire.pop_front_if(|(at, _)| *at <= Instant::now()) {
                return Some(message);
            }
            let is_broken = self.breaks_at.is_some_and(|at| at <= Instant::now());
            if is_broken || self.once && self.wire.is_empty() {
                return None;
            }
            let times = [self.wire.front().map(|(at, _)| *at), self.breaks_at];
            let wake = times.into_iter().flatten().min().unwrap_or(heartbeat);
            _ = tokio::time::timeout_at(wake, self.changes.changed()).await;
        }
    }

    /// Puts new frames on the wire, and gives the time of the next heartbeat.
    fn fill(&mut self) -> Instant {
        let player = self.player.clone();
        let state = &mut *player.lock();
        if state.asked.is_some_and(|(count, it)| count > self.asked && it == Fault::Disconnect) {
            self.asked = state.asked.map_or(0, |(count, _)| count);
            (self.breaks_at, state.injected) = (Some(Instant::now()), state.injected + 1);
            self.wire.clear();
        }
        while self.wire.len() < IN_FLIGHT
            && self.breaks_at.is_none_or(|at| at > Instant::now())
            && let Some(delivery) = self.reader.poll(now(), &mut state.ledger)
        {
            self.send(&delivery.frame, state);
        }
        let is_current = self.wire.is_empty() && self.breaks_at.is_none();
        state.links.insert(self.id, is_current.then(|| state.ledger.seq()));
        let quiet = self.reader.deadline(&state.ledger).saturating_sub(now());
        Instant::now() + Duration::from_millis(quiet)
    }

    fn send(&mut self, frame: &Frame, state: &mut State) {
        let arrival = Instant::now() + Duration::from_millis(state.settings.delay.into());
        let (text, fault) = (json!(frame).to_string(), self.fault(frame, state));
        state.injected += usize::from(fault.is_some());
        let messages = match fault {
            None => vec![Some(text), self.overtaken.take()],
            Some(Fault::Repeat) => vec![Some(text.clone()), Some(text)],
            Some(Fault::Garbage) => {
                vec![Some(text[..text.floor_char_boundary(text.len() / 2)].into()), Some(text)]
            }
            Some(fault @ (Fault::Drop | Fault::Swap | Fault::Disconnect)) => {
                self.overtaken = (fault == Fault::Swap).then_some(text);
                let grace = if fault == Fault::Disconnect { Duration::ZERO } else { GRACE };
                self.breaks_at = Some(arrival + grace);
                Vec::new()
            }
        };
        self.wire.extend(messages.into_iter().flatten().map(|message| (arrival, message)));
    }

    fn fault(&mut self, frame: &Frame, state: &mut State) -> Option<Fault> {
        let is_edit = matches!(frame.body, Body::Data(_) | Body::End(_));
        if !is_edit || frame.meta.seq <= Some(self.head) || self.breaks_at.is_some() {
            return None;
        }
        match state.asked.filter(|(count, _)| *count > self.asked) {
            Some((count, fault)) => {
                self.asked = count;
                Some(fault)
            }
            None => state.scheduled_fault(),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.player.lock().links.remove(&self.id);
    }
}
