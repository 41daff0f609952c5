//! Plays steps into a ledger, which readers then serve as they do a gateway's.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, UNIX_EPOCH},
};

use agui_gateway::DryRun;
use agui_protocol::{Edit, Millis, Op, ledger::Ledger};
use serde_json::{Value, json};
use tokio::{sync::watch, time::Instant};

use super::{
    settings::{Changes, Fault, Settings},
    untrusted::Cleaner,
};
use crate::file::Step;

/// The time between frames that do not tell theirs.
const USUAL_GAP: Millis = 30;
/// A longer wait, as for a user's answer, is cut to this.
const LONGEST_GAP: Millis = 2_000;
/// At full speed, a recording plays in about this many commits, a millisecond apart.
const COMMITS: usize = 200;

#[derive(Clone)]
pub struct Player(Arc<Shared>);

struct Shared {
    state: Mutex<State>,
    changes: watch::Sender<()>,
}

pub struct State {
    pub ledger: Ledger,
    pub settings: Settings,
    /// For each connection, the seq that it has been sent all up to, unless it is behind.
    pub links: HashMap<u64, Option<u64>>,
    pub links_made: u64,
    /// The last fault that was asked for, and how many have been.
    pub asked: Option<(u64, Fault)>,
    pub injected: usize,
    frames_sent: usize,
    /// Each step's edits, and its time from the start.
    steps: Vec<(Millis, Vec<Edit>)>,
    position: usize,
    /// A moment, and the recording's time then.
    anchor: (Instant, f64),
    cleaner: Cleaner,
}

pub fn now() -> Millis {
    UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as Millis)
}

impl Player {
    /// It waits for the first connection, or the recording would be over before a page is open.
    pub fn start(steps: Vec<Step>, position: usize, settings: Settings, gateway: &DryRun) -> Self {
        let mut state = State {
            // A page that is still open from an earlier replay must not continue from its cursors.
            ledger: Ledger::new("replay".into(), now() as u32, gateway.rules.clone()),
            settings,
            links: HashMap::new(),
            links_made: 0,
            asked: None,
            injected: 0,
            frames_sent: 0,
            steps: timed(steps),
            position: 0,
            anchor: (Instant::now(), 0.0),
            cleaner: Cleaner::new(gateway.rules.clone()),
        };
        state.seek(position);
        let player = Self(Shared { state: state.into(), changes: watch::Sender::new(()) }.into());
        tokio::spawn(player.clone().play());
        player
    }

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.0.changes.subscribe()
    }

    /// Counts a new connection, and gives its id.
    pub fn connect(&self) -> u64 {
        let mut state = self.lock();
        if state.links_made == 0 {
            state.anchor.0 = Instant::now();
        }
        state.links_made += 1;
        let id = state.links_made;
        state.links.insert(id, None);
        self.0.changes.send_replace(());
        id
    }

    /// Gives the settings and the progress afterwards.
    pub fn control(&self, changes: &Changes) -> Value {
        let mut state = self.lock();
        state.anchor = (Instant::now(), state.clock().min(state.time_of(state.position)));
        state.settings.change(changes);
        if let Some(fault) = changes.fault {
            state.asked = Some((state.asked.map_or(1, |(count, _)| count + 1), fault));
        }
        let stepped = changes.step.map(|count| state.position.saturating_add(count));
        changes.seek.or(stepped).into_iter().for_each(|position| state.seek(position));
        self.0.changes.send_replace(());
        state.status()
    }

    async fn play(self) {
        let mut changes = self.changes();
        loop {
            let (played, wait) = {
                let mut state = self.lock();
                (state.play_due(), state.wait())
            };
            if played {
                self.0.changes.send_replace(());
                changes.mark_unchanged();
                // A change that came meanwhile was marked as seen too, so it looks again.
                tokio::time::sleep(Duration::from_millis(1)).await;
            } else {
                _ = tokio::time::timeout(wait, changes.changed()).await;
            }
        }
    }
}

impl State {
    /// The fault that the settings have for the next frame.
    pub fn scheduled_fault(&mut self) -> Option<Fault> {
        let Settings { inject, every, .. } = &self.settings;
        self.frames_sent += 1;
        let turn = (self.frames_sent / *every).checked_sub(1)?.checked_rem(inject.len())?;
        (self.frames_sent % *every == 0).then(|| inject[turn])
    }

    fn status(&self) -> Value {
        let current = self.links.values().filter(|seq| **seq == Some(self.ledger.seq())).count();
        let mut status = json!(self.settings);
        for (name, count) in [
            ("position", self.position),
            ("frames", self.steps.len()),
            ("viewers", self.links.len()),
            ("current", current),
            ("injected", self.injected),
        ] {
            status[name] = count.into();
        }
        status
    }

    fn is_playing(&self) -> bool {
        self.links_made > 0 && !self.settings.paused && self.position < self.steps.len()
    }

    /// The recording's time.
    fn clock(&self) -> f64 {
        let (moment, time) = self.anchor;
        match self.settings.speed.0 {
            _ if !self.is_playing() => time,
            f64::INFINITY => f64::INFINITY,
            speed => time + moment.elapsed().as_secs_f64() * 1_000.0 * speed,
        }
    }

    fn time_of(&self, index: usize) -> f64 {
        self.steps.get(index).or(self.steps.last()).map_or(0.0, |(time, _)| *time as f64)
    }

    fn wait(&self) -> Duration {
        let millis = (self.time_of(self.position) - self.clock()) / self.settings.speed.0;
        match self.is_playing() {
            true => Duration::try_from_secs_f64(millis / 1_000.0).unwrap_or_default(),
            false => Duration::from_secs(3_600),
        }
    }

    fn play_due(&mut self) -> bool {
        let due = self.steps.partition_point(|(time, _)| *time as f64 <= self.clock());
        let end = due.min(self.position + self.steps.len().div_ceil(COMMITS));
        let plays = self.is_playing() && end > self.position;
        if plays {
            self.advance(Vec::new(), end);
        }
        plays
    }

    /// Going back is one more edit to each slot, so connections go on as they are.
    fn seek(&mut self, position: usize) {
        let (position, mut edits) = (position.min(self.steps.len()), Vec::new());
        if position < self.position {
            let empty = |slot: &_| Edit { slot: Clone::clone(slot), op: Op::Delete { id: None } };
            (self.position, edits) = (0, self.ledger.slots().keys().map(empty).collect());
        }
        self.advance(edits, position);
        self.anchor = (Instant::now(), self.time_of(position.saturating_sub(1)));
    }

    fn advance(&mut self, first: Vec<Edit>, end: usize) {
        let edits = self.steps[self.position..end].iter().flat_map(|(_, edits)| edits);
        self.ledger.impose(now(), self.cleaner.clean(first.iter().chain(edits)));
        self.position = end;
        if let Some((_, commit)) = self.ledger.take_commit(now()) {
            self.ledger.stored(commit);
        }
    }
}

fn timed(steps: Vec<Step>) -> Vec<(Millis, Vec<Edit>)> {
    let (mut time, mut last) = (0, None);
    let place = |Step { ts, edits }| {
        let gap = ts.zip(last).map(|(ts, last): (Millis, _)| ts.saturating_sub(last));
        (time, last) = (time + gap.unwrap_or(USUAL_GAP).min(LONGEST_GAP), ts);
        (time, edits)
    };
    steps.into_iter().map(place).collect()
}
