//! Tells the other nodes who watches a stream here, since an agent may skip what nobody sees.

use std::{
    collections::HashMap,
    mem,
    sync::{Arc, Mutex, PoisonError, Weak},
    time::{Duration, Instant},
};

use agui_protocol::{Fault, Id, SlotName};
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

use super::{AUDIT, CHECK, Cluster, Replica, Streams};
use crate::{
    Audience,
    stream::{State, Stream},
};

/// Lets a crowd of changes go out as one report.
const BETWEEN_REPORTS: Duration = Duration::from_millis(20);
/// How long a stream that is being loaded waits for the others' reports.
const GREETING: Duration = Duration::from_millis(250);

/// One node's viewers of one stream.
#[derive(Serialize, Deserialize)]
pub(crate) struct Census {
    node: Id,
    /// Whether the node has just loaded the stream, and so wants the others' reports.
    is_new: bool,
    pub viewers: usize,
    /// How many of them watch all slots. Only their throttling is counted in `slots`.
    watching_all: usize,
    pub slots: HashMap<SlotName, Audience>,
    #[serde(skip, default = "Instant::now")]
    heard: Instant,
}

impl Census {
    fn take(node: &Id, state: &State) -> Self {
        let (mut watching_all, mut slots) = (0, HashMap::<_, Audience>::new());
        for (_, reader) in &state.readers {
            watching_all += usize::from(reader.watches_all());
            for slot in reader.watched() {
                let audience = slots.entry(slot.clone()).or_default();
                audience.watching += usize::from(!reader.watches_all());
                audience.throttled += usize::from(reader.watches(slot) == Some(true));
            }
        }
        let (node, viewers) = (node.clone(), state.readers.len());
        Self { node, is_new: false, viewers, watching_all, slots, heard: Instant::now() }
    }

    pub fn audience(&self, slot: &SlotName) -> Audience {
        let named = self.slots.get(slot).copied().unwrap_or_default();
        Audience { watching: named.watching + self.watching_all, ..named }
    }

    /// A node repeats its report at each check, for as long as it lives and has the stream.
    fn is_current(&self) -> bool {
        self.heard.elapsed() < CHECK * 3
    }
}

impl Replica {
    /// The viewers on the other nodes.
    pub fn elsewhere(&self) -> impl Iterator<Item = &Census> {
        self.elsewhere.values().filter(|census| census.is_current())
    }
}

/// The streams whose reports are due.
#[derive(Clone, Default)]
pub(super) struct Reports(Arc<(Mutex<Streams>, Notify)>);

impl Reports {
    pub async fn send_all(self, cluster: Weak<Cluster>) {
        let (due, wake) = &*self.0;
        while let Some(cluster) = cluster.upgrade() {
            let due = mem::take(&mut *due.lock().unwrap_or_else(PoisonError::into_inner));
            let streams: Vec<_> = due.values().filter_map(Weak::upgrade).collect();
            join_all(streams.iter().map(|stream| cluster.report(stream, false))).await;
            drop((cluster, streams));
            sleep(BETWEEN_REPORTS).await;
            _ = timeout(AUDIT, wake.notified()).await;
        }
    }
}

impl Cluster {
    pub fn audience_changed(&self, stream: &Arc<Stream>) {
        let (due, wake) = &*self.reports.0;
        let mut due = due.lock().unwrap_or_else(PoisonError::into_inner);
        due.insert(stream.id.clone(), Arc::downgrade(stream));
        wake.notify_one();
    }

    /// Sends a report that is due now, so that it arrives before what its viewers do next.
    pub(super) async fn report_first(&self, stream: &Stream) -> Result<(), Fault> {
        let due =
            self.reports.0.0.lock().unwrap_or_else(PoisonError::into_inner).remove(&stream.id);
        match due {
            Some(_) => self.report(stream, false).await.map(drop),
            None => Ok(()),
        }
    }

    pub(super) async fn greet(&self, stream: &Stream) -> Result<(), Fault> {
        let others = self.report(stream, true).await?.saturating_sub(1);
        let has_heard = |state: &State| (state.elsewhere().count() >= others).then_some(());
        timeout(GREETING, stream.until_state(has_heard)).await.unwrap_or(Ok(()))
    }

    pub(super) fn count(&self, stream: &Arc<Stream>, report: &str) {
        let Ok(census) = serde_json::from_str::<Census>(report) else { return };
        if census.node == *self.redis.node() {
            return;
        }
        if census.is_new {
            self.audience_changed(stream);
        }
        _ = stream.with_replica(|replica, _| {
            replica.elsewhere.retain(|_, census| census.is_current());
            if replica.elsewhere.insert(census.node.clone(), census).is_none() {
                stream.announce();
            }
        });
    }

    /// Gives how many nodes have heard it.
    async fn report(&self, stream: &Stream, is_new: bool) -> Result<usize, Fault> {
        let census = Census { is_new, ..Census::take(self.redis.node(), &*stream.lock()?) };
        let report = serde_json::to_string(&census).unwrap_or_default();
        Ok(self.redis.say(&stream.id, &report).await?)
    }
}
