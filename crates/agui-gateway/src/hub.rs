//! The streams in memory: loading them, giving them time, and letting them go.

use std::{
    collections::HashMap,
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak, mpsc},
    thread,
    time::{Duration, Instant},
};

use agui_protocol::{
    Fault, Id, Millis,
    ledger::{Commit, Ledger, Rules},
};
use tokio::{
    runtime::Handle,
    sync::{OnceCell, Semaphore},
};

use crate::{
    Catalog,
    agent::{self, Agents},
    committer, now,
    store::{Store, StoreError},
    stream::{Stream, unavailable},
    subscribers::Subscribers,
};

const TICK: Duration = Duration::from_millis(500);
/// How long a stream that nobody uses stays in memory.
const IDLE: Millis = 60_000;
const RETENTION_CHECK: Duration = Duration::from_secs(3_600);

type Cell = Arc<OnceCell<Arc<Stream>>>;

pub(crate) struct Hub {
    pub rules: Arc<Rules>,
    pub catalog: Arc<Catalog>,
    pub agents: Agents,
    pub subscribers: Subscribers,
    pub runtime: Handle,
    /// Keeps highlighting from taking every core.
    pub typesetting: Arc<Semaphore>,
    /// Bounds the memory that parsing takes, which is several times the size of a push.
    pub large_pushes: Semaphore,
    /// Widgets hold a blocking thread while they wait for another, so they must not take them all.
    pub widgets: Semaphore,
    store: Mutex<Store>,
    /// A cell for each stream, so that a crowd that returns after a restart loads it once.
    streams: Mutex<HashMap<Id, Cell>>,
    committer: mpsc::Sender<Arc<Stream>>,
}

impl Hub {
    pub fn start(
        store: Store,
        rules: Rules,
        catalog: Arc<Catalog>,
        agents: Agents,
        subscribers: Subscribers,
        retention: Option<Duration>,
    ) -> io::Result<Arc<Self>> {
        let (committer, queue) = mpsc::channel();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let hub = Arc::new(Self {
            rules: Arc::new(rules),
            catalog,
            agents,
            subscribers,
            runtime: Handle::try_current().map_err(io::Error::other)?,
            typesetting: Arc::new(Semaphore::new(cores.div_ceil(2))),
            large_pushes: Semaphore::new(cores),
            widgets: Semaphore::new(64),
            store: Mutex::new(store),
            streams: Mutex::default(),
            committer,
        });
        let weak = Arc::downgrade(&hub);
        thread::Builder::new()
            .name("agui-commit".into())
            .spawn(move || committer::run(&weak, &queue))?;
        tokio::spawn(every(TICK, Arc::downgrade(&hub), Self::tick));
        tokio::spawn(sweep(Arc::downgrade(&hub)));
        if let Some(age) = retention {
            let period = (age / 4).clamp(TICK, RETENTION_CHECK);
            tokio::spawn(every(period, Arc::downgrade(&hub), move |hub| hub.expire(age)));
        }
        Ok(hub)
    }

    /// The stream with this id. One that the store lacks is empty, and exists once written to.
    pub async fn stream(self: &Arc<Self>, id: &str) -> Result<Arc<Stream>, Fault> {
        let id = Id::from(id);
        let cell = {
            let mut streams = self.streams();
            let cell = streams.entry(id.clone()).or_default();
            if let Some(stream) = cell.get().filter(|stream| stream.is_closed()) {
                stream.announce();
                *cell = Cell::default();
            }
            cell.clone()
        };
        let stream = cell.get_or_try_init(|| self.load(id)).await?;
        // A stream that was just loaded may have undelivered events, and recovery to store.
        stream.change(|state, now| {
            state.last_used = now;
            agent::deliver(self, state, now);
            Ok(stream.clone())
        })
    }

    /// Runs work that waits for the disk or takes long, off the threads that serve requests.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let hub = self.clone();
        tokio::task::spawn_blocking(move || work(&hub)).await.map_err(|_| unavailable())?
    }

    /// Uses the store. The cause of a failure goes to the operator's log, not to the caller.
    pub fn with_store<T>(
        &self,
        work: impl FnOnce(&mut Store) -> Result<T, StoreError>,
    ) -> Result<T, Fault> {
        work(&mut self.store.lock().unwrap_or_else(PoisonError::into_inner)).map_err(|error| {
            tracing::error!(%error, "the store failed");
            unavailable()
        })
    }

    pub fn delete(&self, id: &Id) -> Result<(), Fault> {
        self.with_store(|store| store.delete(std::slice::from_ref(id)))?;
        let cell = self.streams().remove(id);
        cell.iter().filter_map(|cell| cell.get()).for_each(|stream| stream.close());
        Ok(())
    }

    pub fn close(&self) {
        self.store.lock().unwrap_or_else(PoisonError::into_inner).close();
        self.loaded().iter().for_each(|stream| stream.close());
    }

    /// A stream's stored commits, from its last checkpoint on.
    pub async fn commits(self: &Arc<Self>, id: &Id) -> Result<Vec<Commit>, Fault> {
        let id = id.clone();
        self.blocking(move |hub| {
            let parse = |line: &str| {
                serde_json::from_str(line).map_err(|error| {
                    tracing::error!(stream = %id, column = error.column(), "a commit is unreadable");
                    unavailable()
                })
            };
            hub.with_store(|store| store.load(&id))?.lines().map(parse).collect()
        })
        .await
    }

    async fn load(self: &Arc<Self>, id: Id) -> Result<Arc<Stream>, Fault> {
        let commits = self.commits(&id).await?;
        let epoch = getrandom::u32().map_err(|_| unavailable())?;
        let mut ledger = Ledger::new(id, epoch, self.rules.clone());
        commits.into_iter().for_each(|commit| ledger.replay(commit));
        ledger.recover(now());
        Ok(Stream::new(ledger, self.committer.clone()))
    }

    fn tick(&self) {
        let mut idle = Vec::new();
        for stream in self.loaded() {
            let is_idle = stream.change(|state, now| {
                state.ledger.tick(now);
                let is_cold = now >= state.last_used + IDLE || !state.ledger.exists();
                Ok(is_cold && state.ledger.is_idle())
            });
            if is_idle.is_err() {
                stream.close();
            }
            idle.extend(is_idle.unwrap_or(true).then(|| stream.id.clone()));
        }
        let mut streams = self.streams();
        for id in idle {
            // With the map locked, nobody can get hold of a stream that nobody holds.
            let is_unused = |stream: &Arc<Stream>| {
                Arc::strong_count(stream) == 1
                    && stream.lock().is_ok_and(|state| state.ledger.is_idle())
            };
            let may_go = |cell: &Cell| {
                cell.get().is_some_and(|it| {
                    it.is_closed() || Arc::strong_count(cell) == 1 && is_unused(it)
                })
            };
            if streams.get(&id).is_some_and(may_go) {
                streams.remove(&id);
            }
        }
        streams.retain(|_, cell| cell.initialized() || Arc::strong_count(cell) > 1);
    }

    /// Deletes the streams that are past the retention, unless someone is using them.
    fn expire(&self, age: Duration) {
        let oldest = now().saturating_sub(age.as_millis().try_into().unwrap_or(Millis::MAX));
        // The store stays locked throughout, so no commit can slip in between the list and the end.
        _ = self.with_store(|store| {
            let mut old = store.list("")?;
            let mut streams = self.streams();
            let is_used = |cell: &Cell| {
                Arc::strong_count(cell) > 1
                    || cell.get().is_some_and(|it| Arc::strong_count(it) > 1)
            };
            old.retain(|id, written| *written < oldest && !streams.get(id).is_some_and(is_used));
            streams.retain(|id, _| !old.contains_key(id));
            drop(streams);
            if old.is_empty() { Ok(()) } else { store.delete(&old.into_keys().collect::<Vec<_>>()) }
        });
    }

    fn loaded(&self) -> Vec<Arc<Stream>> {
        self.streams().values().filter_map(|cell| cell.get().cloned()).collect()
    }

    fn streams(&self) -> MutexGuard<'_, HashMap<Id, Cell>> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn every(period: Duration, hub: Weak<Hub>, chore: impl Fn(&Hub) + Copy + Send + 'static) {
    loop {
        let Some(hub) = hub.upgrade() else { return };
        _ = tokio::task::spawn_blocking(move || chore(&hub)).await;
        tokio::time::sleep(period).await;
    }
}

/// Erases what deletions have left in the store's file. It rests far longer than it works, and
/// longer still after a failure, which most likely means that the disk is full.
async fn sweep(hub: Weak<Hub>) {
    const BETWEEN_STEPS: Duration = Duration::from_millis(5);
    const AFTER_FAILURE: Duration = Duration::from_secs(600);
    let mut worked = Duration::ZERO;
    loop {
        let Some(hub) = hub.upgrade() else { return };
        let step = |store: &mut Store| {
            let started = Instant::now();
            Ok((store.sweep()?, started.elapsed()))
        };
        let outcome = hub.blocking(move |hub| hub.with_store(step)).await;
        drop(hub);
        let rest = match outcome {
            Ok((true, took)) => {
                worked += took;
                BETWEEN_STEPS
            }
            Ok((false, took)) => TICK.max((std::mem::take(&mut worked) + took) * 50),
            Err(_) => AFTER_FAILURE,
        };
        tokio::time::sleep(rest).await;
    }
}
