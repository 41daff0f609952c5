//! A gateway's process, and a disk that outlives it.

use std::collections::HashMap;

use agui_protocol::{
    Edit, Limits, Millis, Slot, SlotName, Snapshot,
    ledger::{Commit, Ledger},
};

use crate::{World, common::rules};

pub struct Server {
    pub ledger: Ledger,
    /// Counts restarts. Connections and requests of an earlier life are dead.
    pub life: u32,
    /// Every log that the stream has had. A log's place here is its epoch.
    pub logs: Vec<Log>,
    /// The commit that is with the store, and whether it has reached the disk.
    writing: Option<(Commit, bool)>,
    /// What the disk gets in the place of that commit.
    checkpoint: Option<Commit>,
}

/// What is on disk, and every state that each slot has had there.
#[derive(Default)]
pub struct Log {
    lines: Vec<String>,
    commits: u64,
    seq: u64,
    slots: HashMap<SlotName, (Slot, Vec<Snapshot>)>,
}

impl Log {
    pub fn states(&self, slot: &SlotName) -> &[Snapshot] {
        self.slots.get(slot).map_or(&[], |(_, states)| states)
    }

    pub fn latest(&self, slot: &SlotName) -> Snapshot {
        self.states(slot).last().cloned().unwrap_or_default()
    }

    pub fn check_shown(&self, slot: &SlotName, shown: &Snapshot) {
        let was_stored = *shown == Snapshot::default() || self.states(slot).contains(shown);
        assert!(was_stored, "{slot} showed a state that was never stored: {shown:?}");
    }

    fn append(&mut self, commit: &Commit, checkpoint: Option<&Commit>) {
        if checkpoint.is_some() {
            self.lines.clear();
        }
        let line = serde_json::to_string(checkpoint.unwrap_or(commit));
        self.lines.push(line.expect("a commit is JSON"));
        self.commits += 1;
        for Edit { slot, op } in commit.edits() {
            let (slot, states) = self.slots.entry(slot.clone()).or_default();
            self.seq += 1;
            slot.apply(op);
            slot.seq = self.seq;
            states.push(slot.snapshot());
        }
    }
}

impl Server {
    pub fn new() -> Self {
        Self {
            ledger: load(&Log::default(), 0, 0),
            life: 0,
            logs: vec![Log::default()],
            writing: None,
            checkpoint: None,
        }
    }

    pub fn log(&self) -> &Log {
        &self.logs[self.epoch()]
    }

    fn epoch(&self) -> usize {
        self.logs.len() - 1
    }

    /// Moves commits along: taken, then on disk, then answered.
    pub fn turn(&mut self, world: &mut World) {
        self.ledger.tick(world.now);
        let epoch = self.epoch();
        for _ in 0..world.burst() {
            match self.writing.take() {
                None => {
                    let Some((before, commit)) = self.ledger.take_commit(world.now) else { return };
                    assert_eq!(before, self.log().commits);
                    self.checkpoint = world.strikes(10).then(|| self.ledger.checkpoint(world.now));
                    self.writing = Some((commit, false));
                }
                Some((commit, false)) => {
                    self.logs[epoch].append(&commit, self.checkpoint.as_ref());
                    self.writing = Some((commit, true));
                }
                Some((commit, true)) => self.ledger.stored(commit),
            }
        }
    }

    pub fn crash(&mut self, world: &mut World) {
        let on_disk = self.writing.take().map(|(_, on_disk)| on_disk);
        world.saw("a lost commit", on_disk == Some(false));
        world.saw("a commit that was stored but not answered", on_disk == Some(true));
        let log = self.log();
        world.saw("a restart from a checkpoint", log.commits > log.lines.len() as u64);
        self.ledger = load(log, self.epoch(), world.now);
        self.life += 1;
    }

    pub fn recreate(&mut self, world: &mut World) {
        world.saw("a recreated log", self.log().seq > 0);
        self.writing = None;
        self.logs.push(Log::default());
        self.crash(world);
    }
}

fn load(log: &Log, epoch: usize, now: Millis) -> Ledger {
    // Writers here take 202 as final, which holds for as long as no gap times out.
    let limits = Limits { gap_timeout: 1 << 40, ..Limits::default() };
    let mut ledger = Ledger::new("s".into(), epoch as u32, rules(limits));
    for commit in &log.lines {
        ledger.replay(serde_json::from_str(commit).expect("a commit reads back"));
    }
    ledger.recover(now);
    ledger
}
