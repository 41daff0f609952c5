//! A stream in memory: its ledger behind a lock, and the means to wait for it.

use std::sync::{
    Arc, Mutex, MutexGuard,
    atomic::{AtomicBool, Ordering},
};

use agui_protocol::{Code, Fault, Id, Millis, Reader, SlotName, ledger::Ledger};
use serde::{Deserialize, Serialize};
use slab::Slab;
use tokio::sync::{Notify, futures::Notified, mpsc::UnboundedSender};

use crate::{
    agent::Handlers,
    cluster::{Census, Replica},
    now,
    rate::Rate,
    typeset::Typesetter,
};

pub(crate) struct Stream {
    pub id: Id,
    state: Mutex<State>,
    /// Set when the ledger may differ from the store. The next request loads the stream afresh.
    closed: AtomicBool,
    /// Signals that a commit is stored, or that the stream has closed.
    progress: Notify,
    /// Signals only those commits that start or end a run, so that tokens do not wake their agent.
    runs: Notify,
    committer: UnboundedSender<Arc<Stream>>,
}

pub(crate) struct State {
    pub ledger: Ledger,
    /// Its standing among the nodes, if there may be others.
    pub replica: Option<Box<Replica>>,
    pub readers: Slab<Reader>,
    pub typesetter: Typesetter,
    pub handlers: Handlers,
    pub inputs: Rate,
    pub pushes: Rate,
    pub fetches: Rate,
    pub last_used: Millis,
    /// Whether it is in the committer's queue.
    pub queued: bool,
}

/// Who is looking at a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Audience {
    /// The connections that watch it.
    pub watching: usize,
    /// How many of those have throttled it, because it renders slowly.
    pub throttled: usize,
}

pub(crate) fn unavailable() -> Fault {
    Code::Unavailable.because("the store is unavailable, so this may not be saved; try again")
}

impl Stream {
    pub fn new(
        ledger: Ledger,
        replica: Option<Box<Replica>>,
        committer: UnboundedSender<Arc<Stream>>,
    ) -> Arc<Self> {
        let id = ledger.id().clone();
        let state = State {
            ledger,
            replica,
            readers: Slab::new(),
            typesetter: Typesetter::default(),
            handlers: Handlers::default(),
            inputs: Rate::default(),
            pushes: Rate::default(),
            fetches: Rate::default(),
            last_used: now(),
            queued: false,
        };
        Arc::new(Self {
            id,
            state: Mutex::new(state),
            closed: false.into(),
            progress: Notify::new(),
            runs: Notify::new(),
            committer,
        })
    }

    /// Whether the stream has closed, or a panic has left its ledger in doubt.
    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire) || self.state.is_poisoned()
    }

    pub fn lock(&self) -> Result<MutexGuard<'_, State>, Fault> {
        self.state.lock().ok().filter(|_| !self.is_closed()).ok_or_else(unavailable)
    }

    /// Changes the stream, and has the change stored soon. Only its writer may change its ledger, so
    /// routes go through [`Hub::write`](crate::hub::Hub::write).
    pub fn change<T>(
        self: &Arc<Self>,
        change: impl FnOnce(&mut State, Millis) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut state = self.lock()?;
        let outcome = change(&mut state, now());
        if !state.queued && state.ledger.has_commit() {
            state.queued = true;
            self.committer.send(self.clone()).map_err(|_| unavailable())?;
        }
        outcome
    }

    /// Waits until all that the stream holds now is durable.
    pub async fn stored(&self) -> Result<(), Fault> {
        let ticket = self.lock()?.ledger.ticket();
        self.until(|ledger| ledger.is_stored(ticket).then_some(())).await
    }

    /// Looks at the ledger now, and again after each commit, until `find` gives something.
    pub async fn until<T>(&self, mut find: impl FnMut(&Ledger) -> Option<T>) -> Result<T, Fault> {
        self.until_state(|state| find(&state.ledger)).await
    }

    pub async fn until_state<T>(&self, find: impl FnMut(&State) -> Option<T>) -> Result<T, Fault> {
        self.wait(&self.progress, find).await
    }

    /// Waits until a run of this node's has ended.
    pub async fn until_ended(&self, run: &str) -> Result<(), Fault> {
        self.wait(&self.runs, |state| (!state.ledger.is_running(run)).then_some(())).await
    }

    /// Ends at the next announcement after this call.
    pub fn progress(&self) -> Notified<'_> {
        self.progress.notified()
    }

    pub fn announce(&self) {
        self.progress.notify_waiters();
    }

    pub fn announce_runs(&self) {
        self.runs.notify_waiters();
    }

    /// Fails all that waits on the stream, disconnects its readers and cancels its runs.
    pub fn close(&self) {
        self.closed.store(true, Ordering::Release);
        self.announce();
        self.announce_runs();
    }

    async fn wait<T>(
        &self,
        signal: &Notify,
        mut find: impl FnMut(&State) -> Option<T>,
    ) -> Result<T, Fault> {
        loop {
            let changed = signal.notified();
            if let Some(found) = find(&*self.lock()?) {
                return Ok(found);
            }
            changed.await;
        }
    }
}

impl State {
    /// Whether this node writes the stream.
    pub fn is_writer(&self) -> bool {
        self.replica.as_ref().is_none_or(|replica| replica.follows().is_none())
    }

    /// Whether nothing depends on this node's keeping the stream in memory.
    pub fn is_idle(&self) -> bool {
        !self.is_writer() || self.ledger.is_idle()
    }

    /// Who is looking at a slot, on all nodes.
    pub fn audience(&self, slot: &SlotName) -> Audience {
        let here = self.readers.iter().filter_map(|(_, reader)| reader.watches(slot));
        let here = here.map(|throttled| Audience { watching: 1, throttled: throttled.into() });
        let all = here.chain(self.elsewhere().map(|census| census.audience(slot)));
        all.fold(Audience::default(), |sum, more| Audience {
            watching: sum.watching + more.watching,
            throttled: sum.throttled + more.throttled,
        })
    }

    /// The connections to the stream, on all nodes.
    pub fn viewers(&self) -> usize {
        self.readers.len() + self.elsewhere().map(|census| census.viewers).sum::<usize>()
    }

    /// The slots that they are known to watch, with repeats.
    pub fn watched(&self) -> impl Iterator<Item = &SlotName> {
        let here = self.readers.iter().flat_map(|(_, reader)| reader.watched());
        here.chain(self.elsewhere().flat_map(|census| census.slots.keys()))
    }

    pub fn elsewhere(&self) -> impl Iterator<Item = &Census> {
        self.replica.iter().flat_map(|replica| replica.elsewhere())
    }
}
