//! The streams in memory: loading them, giving them time, and letting them go.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    thread,
    time::{Duration, Instant},
};

use agui_protocol::{
    Fault, Id, Millis,
    ledger::{Commit, Ledger, Rules},
};
use tokio::{
    runtime::Handle,
    sync::{OnceCell, Semaphore, mpsc},
    time::sleep,
};

use crate::{
    Catalog,
    agent::{self, Agents},
    cluster::{Cluster, Replica},
    committer,
    drain::Drain,
    metrics::Metrics,
    now, random,
    store::{Opened, Store},
    stream::{Stream, unavailable},
    subscribers::Subscribers,
};

const TICK: Duration = Duration::from_millis(500);
/// How long a stream that nobody uses stays in memory.
const IDLE: Millis = 60_000;
const RETENTION_CHECK: Duration = Duration::from_secs(3_600);
/// Work on more than this could hold up other requests.
pub(crate) const INLINE_BYTES: usize = 16 << 10;

type Cell = Arc<OnceCell<Arc<Stream>>>;

pub(crate) struct Hub {
    pub rules: Arc<Rules>,
    pub catalog: Arc<Catalog>,
    pub agents: Agents,
    pub subscribers: Subscribers,
    pub runtime: Handle,
    pub store: Arc<dyn Store>,
    /// Present if other nodes may share the store.
    pub cluster: Option<Arc<Cluster>>,
    pub drain: Drain,
    pub metrics: Metrics,
    /// Keeps highlighting from taking every core.
    pub typesetting: Arc<Semaphore>,
    /// Bounds the memory that parsing takes, which is several times the size of a push.
    pub large_pushes: Semaphore,
    /// Widgets hold a blocking thread while they wait for another, so they must not take them all.
    pub widgets: Semaphore,
    /// A cell for each stream, so that a crowd that returns after a restart loads it once.
    streams: Mutex<HashMap<Id, Cell>>,
    committer: mpsc::UnboundedSender<Arc<Stream>>,
}

impl Hub {
    pub fn start(
        Opened { store, shared, .. }: Opened,
        rules: Rules,
        catalog: Arc<Catalog>,
        agents: Agents,
        subscribers: Subscribers,
        retention: Option<Duration>,
    ) -> Arc<Self> {
        // A stream is in this queue at most once, which bounds it.
        let (committer, queue) = mpsc::unbounded_channel();
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let hub = Arc::new_cyclic(|hub| Self {
            rules: Arc::new(rules),
            catalog,
            agents,
            subscribers,
            runtime: Handle::current(),
            store,
            cluster: shared.map(|redis| Cluster::new(hub.clone(), redis)),
            drain: Drain::default(),
            metrics: Metrics::default(),
            typesetting: Arc::new(Semaphore::new(cores.div_ceil(2))),
            large_pushes: Semaphore::new(cores),
            widgets: Semaphore::new(64),
            streams: Mutex::default(),
            committer,
        });
        hub.cluster.iter().for_each(Cluster::start);
        tokio::spawn(committer::run(Arc::downgrade(&hub), queue));
        tokio::spawn(tick(Arc::downgrade(&hub)));
        tokio::spawn(sweep(Arc::downgrade(&hub)));
        if let Some(age) = retention {
            tokio::spawn(expire(Arc::downgrade(&hub), age));
        }
        hub
    }

    /// The stream with this id, with all that any node has acknowledged. One that the store lacks
    /// is empty, and exists once written to.
    pub async fn stream(self: &Arc<Self>, id: &str) -> Result<Arc<Stream>, Fault> {
        let stream = loop {
            let cell = self.cell(id);
            let was_loaded = cell.initialized();
            // Boxed, or every request would carry the room that loading takes.
            let stream = cell.get_or_try_init(|| Box::pin(self.load(id.into()))).await?.clone();
            let caught_up = if was_loaded { self.catch_up(&stream).await } else { Ok(()) };
            // Catching up closes a copy of a stream that has been deleted.
            if !(was_loaded && stream.is_closed()) {
                break caught_up.map(|()| stream)?;
            }
        };
        // A stream that was just loaded may have undelivered events.
        stream.change(|state, now| {
            state.last_used = now;
            if state.is_writer() {
                agent::deliver(self, state, now);
            }
            Ok(stream.clone())
        })
    }

    /// Makes this node's copy of a stream show what its writer has acknowledged.
    pub async fn catch_up(&self, stream: &Arc<Stream>) -> Result<(), Fault> {
        let is_writer = stream.lock()?.is_writer();
        match &self.cluster {
            Some(cluster) if !is_writer => Box::pin(cluster.catch_up(stream)).await,
            _ => Ok(()),
        }
    }

    /// Runs work that takes long, off the threads that serve requests.
    pub async fn blocking<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let hub = self.clone();
        tokio::task::spawn_blocking(move || work(&hub)).await.map_err(|_| unavailable())?
    }

    /// Runs work on so many bytes, here if they are few.
    pub async fn sized<T: Send + 'static>(
        self: &Arc<Self>,
        bytes: usize,
        work: impl FnOnce(&Self) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        if bytes <= INLINE_BYTES { work(self) } else { self.blocking(work).await }
    }

    /// A stream's stored commits, from its last checkpoint on.
    pub async fn commits(self: &Arc<Self>, id: &Id) -> Result<Vec<Commit>, Fault> {
        let (lines, id) = (self.store.load(id).await?, id.clone());
        self.sized(lines.len(), move |_| lines.lines().map(|it| parse_commit(&id, it)).collect())
            .await
    }

    pub async fn delete(&self, ids: Vec<Id>, unused_since: Option<Millis>) -> Result<(), Fault> {
        self.store.delete(ids, unused_since).await?.iter().for_each(|id| self.forget(id));
        Ok(())
    }

    /// Closes the copy of a stream that has changed in the store.
    pub fn forget(&self, id: &str) {
        let cell = self.streams().remove(id);
        cell.iter().filter_map(|cell| cell.get()).for_each(|stream| stream.close());
    }

    pub fn close(&self) {
        self.store.close();
        self.loaded().iter().for_each(|stream| stream.close());
    }

    pub fn loaded(&self) -> Vec<Arc<Stream>> {
        self.streams().values().filter_map(|cell| cell.get().cloned()).collect()
    }

    fn cell(&self, id: &str) -> Cell {
        let mut streams = self.streams();
        if let Some(cell) = streams.get(id) {
            match cell.get().filter(|stream| stream.is_closed()) {
                // A panic may have closed it, which tells nobody.
                Some(stream) => stream.close(),
                None => return cell.clone(),
            }
        }
        streams.entry(id.into()).insert_entry(Cell::default()).get().clone()
    }

    async fn load(self: &Arc<Self>, id: Id) -> Result<Arc<Stream>, Fault> {
        let mut ledger = Ledger::new(id.clone(), random() as u32, self.rules.clone());
        if let Some(cluster) = &self.cluster {
            let stream = Stream::new(ledger, Some(Replica::new().into()), self.committer.clone());
            cluster.follow(&stream).await?;
            return recovered(stream).await;
        }
        let lines = self.store.load(&id).await?;
        let stream = self.sized(lines.len(), move |hub| {
            for line in lines.lines() {
                ledger.replay(parse_commit(&id, line)?);
            }
            ledger.recover(now());
            Ok(Stream::new(ledger, None, hub.committer.clone()))
        });
        recovered(stream.await?).await
    }

    fn tick(&self) {
        let mut idle = Vec::new();
        for stream in self.loaded() {
            let is_idle = stream.change(|state, now| {
                match state.is_writer() {
                    true => state.ledger.tick(now),
                    false => state.ledger.rest(now),
                }
                let is_cold = now >= state.last_used + IDLE || !state.ledger.exists();
                Ok(is_cold && state.is_idle())
            });
            if is_idle.is_err() {
                stream.close();
            }
            idle.extend(is_idle.unwrap_or(true).then(|| stream.id.clone()));
        }
        let mut streams = self.streams();
        for id in idle {
            let is_closed = |cell: &Cell| cell.get().is_some_and(|stream| stream.is_closed());
            if streams.get(&id).is_some_and(|cell| is_closed(cell) || is_unused(cell)) {
                streams.remove(&id);
            }
        }
        streams.retain(|_, cell| cell.initialized() || Arc::strong_count(cell) > 1);
    }

    /// Deletes the streams that are past the retention, unless someone is using them.
    async fn expire(&self, age: Duration) -> Result<(), Fault> {
        let oldest = now().saturating_sub(age.as_millis().try_into().unwrap_or(Millis::MAX));
        let mut old = self.store.list().await?;
        {
            let mut streams = self.streams();
            old.retain(|id, written| *written < oldest && streams.get(id).is_none_or(is_unused));
            streams.retain(|id, _| !old.contains_key(id));
        }
        self.delete(old.into_keys().collect(), Some(oldest)).await
    }

    fn streams(&self) -> MutexGuard<'_, HashMap<Id, Cell>> {
        self.streams.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) fn parse_commit(stream: &str, json: &str) -> Result<Commit, Fault> {
    serde_json::from_str(json).map_err(|error| {
        tracing::error!(stream, column = error.column(), "a commit is unreadable");
        unavailable()
    })
}

/// Stores what recovery has changed, so that no reader sees a dead run as going.
async fn recovered(stream: Arc<Stream>) -> Result<Arc<Stream>, Fault> {
    stream.change(|_, _| Ok(()))?;
    stream.stored().await.map(|()| stream)
}

/// With the map locked, no request can get hold of a stream that nobody holds.
fn is_unused(cell: &Cell) -> bool {
    let is_unused = |stream: &Arc<Stream>| {
        Arc::strong_count(stream) == 1 && stream.lock().is_ok_and(|state| state.is_idle())
    };
    Arc::strong_count(cell) == 1 && cell.get().is_some_and(is_unused)
}

async fn tick(hub: Weak<Hub>) {
    while let Some(hub) = hub.upgrade() {
        _ = tokio::task::spawn_blocking(move || hub.tick()).await;
        sleep(TICK).await;
    }
}

async fn expire(hub: Weak<Hub>, age: Duration) {
    while let Some(hub) = hub.upgrade() {
        _ = hub.expire(age).await;
        drop(hub);
        sleep((age / 4).clamp(TICK, RETENTION_CHECK)).await;
    }
}

/// Erases what deletions have left in the store. It rests far longer than it works, and longer
/// still after a failure, which most likely means that the disk is full.
async fn sweep(hub: Weak<Hub>) {
    const BETWEEN_STEPS: Duration = Duration::from_millis(5);
    const AFTER_FAILURE: Duration = Duration::from_secs(600);
    let mut worked = Duration::ZERO;
    while let Some(hub) = hub.upgrade() {
        let started = Instant::now();
        let outcome = hub.store.sweep().await.map_err(Fault::from);
        drop(hub);
        let rest = match outcome {
            Ok(true) => {
                worked += started.elapsed();
                BETWEEN_STEPS
            }
            Ok(false) => TICK.max(std::mem::take(&mut worked) * 50),
            Err(_) => AFTER_FAILURE,
        };
        sleep(rest).await;
    }
}
