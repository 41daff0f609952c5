//! A stream in memory: its ledger behind a lock, and the means to wait for it.

use std::sync::{
    Arc, Mutex, MutexGuard,
    atomic::{AtomicBool, Ordering},
    mpsc,
};

use agui_protocol::{Code, Fault, Id, Millis, Reader, SlotName, ledger::Ledger};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use slab::Slab;
use tokio::sync::watch;

use crate::{agent::Handlers, now, rate::Rate, typeset::Typesetter};

pub(crate) struct Stream {
    pub id: Id,
    state: Mutex<State>,
    /// Set when the ledger may differ from the store. The next request loads the stream afresh.
    closed: AtomicBool,
    /// Signals that a commit is stored, or that the stream has closed.
    progress: watch::Sender<()>,
    committer: mpsc::Sender<Arc<Stream>>,
}

pub(crate) struct State {
    pub ledger: Ledger,
    pub readers: Slab<Reader>,
    pub typesetter: Typesetter,
    pub handlers: Handlers,
    pub inputs: Rate,
    pub pushes: Rate,
    pub fetches: Rate,
    /// What a browser with no script has left in widgets, for the page that it loads next.
    pub drafts: IndexMap<String, Value>,
    /// The fragment that such a browser was last sent back to, until the next prompt.
    pub place: Option<String>,
    pub last_used: Millis,
    /// Whether it is in the committer's queue.
    pub queued: bool,
}

/// Who is looking at a slot.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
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
    pub fn new(ledger: Ledger, committer: mpsc::Sender<Arc<Stream>>) -> Arc<Self> {
        let id = ledger.id().clone();
        let state = State {
            ledger,
            readers: Slab::new(),
            typesetter: Typesetter::default(),
            handlers: Handlers::default(),
            inputs: Rate::default(),
            pushes: Rate::default(),
            fetches: Rate::default(),
            drafts: IndexMap::new(),
            place: None,
            last_used: now(),
            queued: false,
        };
        Arc::new(Self {
            id,
            state: Mutex::new(state),
            closed: false.into(),
            progress: watch::Sender::new(()),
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

    /// Changes the stream, and has the change stored soon.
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
        let mut progress = self.progress();
        loop {
            if let Some(found) = find(&self.lock()?.ledger) {
                return Ok(found);
            }
            progress.changed().await.map_err(|_| unavailable())?;
        }
    }

    pub fn progress(&self) -> watch::Receiver<()> {
        self.progress.subscribe()
    }

    pub fn announce(&self) {
        self.progress.send_replace(());
    }

    /// Fails all that waits on the stream, disconnects its readers and cancels its runs.
    pub fn close(&self) {
        self.closed.store(true, Ordering::Release);
        self.announce();
    }
}

impl State {
    pub fn audience(&self, slot: &SlotName) -> Audience {
        let mut audience = Audience::default();
        for throttled in self.readers.iter().filter_map(|(_, reader)| reader.watches(slot)) {
            audience.watching += 1;
            audience.throttled += usize::from(throttled);
        }
        audience
    }
}
