//! Keeps one connection alive: which transport to try, when to give it up, and when to try again.

use std::collections::VecDeque;

use fastrand::Rng;

use super::{Command, Status, Transport};
use crate::{Millis, SILENCE};

/// How long a WebSocket may take to answer. Some proxies neither pass nor refuse an upgrade.
const WEBSOCKET_PATIENCE: Millis = 5_000;
/// A timer that fires after a tab was frozen may run before the frames that came meanwhile, so a
/// link is only given up if it is still silent this much later.
const SECOND_LOOK: Millis = 1_000;
const FIRST_DELAY: Millis = 250;
const LONGEST_DELAY: Millis = 15_000;
/// A link that lasted this long was good, and the delays start over.
const STABLE: Millis = 5_000;
/// Refusals in a row, each with fresh credentials, that count as lasting.
const LASTING_REFUSALS: u32 = 3;
const POLL_INTERVAL: Millis = 1_000;

pub(super) struct Link {
    pub status: Status,
    pub transport: Transport,
    /// Whether each SSE response should end once it has caught up.
    pub polls: bool,
    pub commands: VecDeque<Command>,
    /// The transport that the page insists on.
    only: Option<Transport>,
    phase: Phase,
    deadline: Millis,
    suspect: bool,
    failures: u32,
    refusals: u32,
    rng: Rng,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Waiting,
    Opening,
    Open { since: Millis },
}

impl Link {
    pub fn new(only: Option<Transport>, seed: u64) -> Self {
        Self {
            status: Status::Connecting,
            transport: only.unwrap_or(Transport::WebSocket),
            polls: false,
            commands: VecDeque::new(),
            only,
            phase: Phase::Waiting,
            deadline: 0,
            suspect: false,
            failures: 0,
            refusals: 0,
            rng: Rng::with_seed(seed),
        }
    }

    pub fn deadline(&self) -> Millis {
        self.deadline
    }

    pub fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open { .. })
    }

    pub fn is_waiting(&self) -> bool {
        self.phase == Phase::Waiting
    }

    pub fn tick(&mut self, now: Millis) {
        if now < self.deadline {
            return;
        }
        if self.is_waiting() {
            self.phase = Phase::Opening;
            let is_trial = self.transport == Transport::WebSocket && self.only.is_none();
            self.expect_within(now, if is_trial { WEBSOCKET_PATIENCE } else { SILENCE });
            self.commands.push_back(Command::Open(self.transport));
        } else if self.suspect {
            self.lost(now, false);
        } else {
            (self.suspect, self.deadline) = (true, now + SECOND_LOOK);
        }
    }

    pub fn opened(&mut self, now: Millis) {
        (self.phase, self.status, self.refusals) = (Phase::Open { since: now }, Status::Live, 0);
    }

    pub fn heard(&mut self, now: Millis) {
        self.expect_within(now, SILENCE);
    }

    /// The response ended in good order.
    pub fn ended(&mut self, now: Millis) {
        if self.polls && self.transport == Transport::Sse && self.is_open() {
            self.failures = 0;
            self.wait(now + POLL_INTERVAL);
        } else {
            self.lost(now, false);
        }
    }

    pub fn lost(&mut self, now: Millis, refused: bool) {
        match self.phase {
            Phase::Waiting => return,
            Phase::Opening
                if !refused && self.only.is_none() && self.transport == Transport::WebSocket =>
            {
                self.transport = Transport::Sse;
                return self.wait(now);
            }
            Phase::Open { since } if now >= since + STABLE => self.failures = 0,
            _ => {}
        }
        self.refusals = if refused { self.refusals + 1 } else { 0 };
        self.status = match self.status {
            _ if self.refusals >= LASTING_REFUSALS => Status::Failed,
            Status::Connecting if self.failures == 0 => Status::Connecting,
            _ => Status::Reconnecting,
        };
        self.transport = self.only.unwrap_or(Transport::WebSocket);
        // Jitter keeps the pages of a restarted server from all coming back at once.
        let longest = (FIRST_DELAY << self.failures.min(10)).min(LONGEST_DELAY);
        self.failures += 1;
        let delay = self.rng.u64(longest / 2..=longest);
        self.wait(now + delay);
    }

    /// Connects anew, with no delay and no change of status.
    pub fn reopen(&mut self, now: Millis) {
        self.wait(now);
    }

    fn wait(&mut self, until: Millis) {
        if !self.is_waiting() {
            self.commands.clear();
            self.commands.push_back(Command::Close);
        }
        (self.phase, self.deadline) = (Phase::Waiting, until);
    }

    fn expect_within(&mut self, now: Millis, patience: Millis) {
        (self.suspect, self.deadline) = (false, now + patience - SECOND_LOOK);
    }
}
