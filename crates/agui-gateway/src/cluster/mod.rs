//! Several nodes on one Redis.
//!
//! A ledger applies a change before it is stored, so only one node writes a stream. Any other that
//! needs the stream follows it by replaying its commits, and forwards writes to the writer. Whoever
//! first has a write for a stream with no living writer claims it, and recovers it as a restart
//! would.

mod census;
mod forward;
mod replica;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    time::{Duration, Instant},
};

use agui_protocol::{Fault, Id};
use futures_util::{StreamExt, stream};
use tokio::sync::RwLock;

pub(crate) use self::{census::Census, replica::Replica};
use self::{census::Reports, forward::Post};
use crate::{
    hub::Hub,
    store::redis::{Notice, Redis},
    stream::{Stream, unavailable},
    write::Request,
};

const AUDIT: Duration = Duration::from_millis(500);
/// How often a stream is compared with Redis, in case a notice has gone missing.
const CHECK: Duration = Duration::from_secs(15);
/// How many streams an audit works on at once.
const SIDE_BY_SIDE: usize = 64;

type Streams = HashMap<Id, Weak<Stream>>;

pub(crate) struct Cluster {
    hub: Weak<Hub>,
    redis: Arc<Redis>,
    /// The streams whose channels this node is subscribed to.
    followed: Mutex<Streams>,
    /// Keeps the end of a subscription from overtaking the start of the next to the same stream.
    subscribing: RwLock<()>,
    post: Post,
    reports: Reports,
}

impl Cluster {
    pub fn new(hub: Weak<Hub>, redis: Arc<Redis>) -> Arc<Self> {
        let (followed, subscribing, post, reports) = Default::default();
        Arc::new(Self { hub, redis, followed, subscribing, post, reports })
    }

    pub fn start(self: &Arc<Self>) {
        let cluster = Arc::downgrade(self);
        self.redis.listen(move |notice| cluster.upgrade().map_or((), |it| it.hear(notice)));
        tokio::spawn(self.reports.clone().send_all(Arc::downgrade(self)));
        let cluster = Arc::downgrade(self);
        tokio::spawn(async move {
            while let Some(cluster) = cluster.upgrade() {
                cluster.audit().await;
                drop(cluster);
                tokio::time::sleep(AUDIT).await;
            }
        });
        tracing::info!(node = %self.redis.node(), "joined the cluster");
    }

    /// Fills a new stream from Redis, and keeps it current from then on.
    pub async fn follow(self: &Arc<Self>, stream: &Arc<Stream>) -> Result<(), Fault> {
        {
            let _subscribing = self.subscribing.read().await;
            self.followed().insert(stream.id.clone(), Arc::downgrade(stream));
            self.redis.follow(&stream.id).await?;
        }
        tokio::try_join!(self.catch_up(stream), self.greet(stream)).map(drop)
    }

    /// Lets the other nodes take this one's streams at once.
    pub async fn leave(&self) {
        self.redis.resign().await;
    }

    fn hear(self: Arc<Self>, notice: Notice) {
        match notice {
            Notice::Commit(id, after, entry) => {
                if let Some(stream) = self.stream(&id)
                    && !replica::take_commit(&stream, after, &entry)
                {
                    self.catch_up_soon(stream);
                }
            }
            Notice::Changed(id) => self.stream(&id).map_or((), |it| self.catch_up_soon(it)),
            Notice::Said(id, words) => self.stream(&id).map_or((), |it| self.count(&it, &words)),
            Notice::Letter(letter) => self.open_letter(letter),
            Notice::Parcel(key) => drop(tokio::spawn(async move {
                self.redis.collect(&key).await.ok().flatten().map(|it| self.open_letter(it))
            })),
            Notice::Resumed => {
                for stream in self.streams() {
                    _ = stream.with_replica(|replica, _| replica.check_at = Instant::now());
                }
            }
        }
    }

    fn catch_up_soon(self: Arc<Self>, stream: Arc<Stream>) {
        tokio::spawn(async move { self.catch_up(&stream).await });
    }

    async fn audit(self: &Arc<Self>) {
        self.unfollow_unused().await;
        let (mut due, mut by_writer) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for stream in self.streams() {
            _ = stream.with_replica(|replica, ledger| {
                if replica.check_at <= Instant::now() {
                    replica.check_at = Instant::now() + CHECK;
                    due.push(stream.clone());
                }
                if let Some(writer) = replica.follows().filter(|_| ledger.exists()) {
                    by_writer.entry(writer.clone()).or_default().push(stream.clone());
                }
            });
        }
        let check = |stream: Arc<Stream>| async move {
            if self.check(&stream).await.is_err() {
                _ = stream.with_replica(|replica, _| replica.check_at = Instant::now());
            }
        };
        stream::iter(due).for_each_concurrent(SIDE_BY_SIDE, check).await;

        for (writer, streams) in by_writer {
            let is_gone = match &writer {
                Some(writer) => self.redis.has_expired(writer).await.unwrap_or(false),
                None => true,
            };
            let writer = writer.as_ref();
            let take = |it: Arc<Stream>| async move { _ = self.take_over(&it, writer).await };
            let orphans = stream::iter(streams.into_iter().filter(|_| is_gone).collect::<Vec<_>>());
            orphans.for_each_concurrent(SIDE_BY_SIDE, take).await;
        }
    }

    async fn check(self: &Arc<Self>, stream: &Arc<Stream>) -> Result<(), Fault> {
        self.redis.follow(&stream.id).await?;
        self.catch_up(stream).await?;
        self.audience_changed(stream);
        // After a failure, its writer loads it again only when asked, and only then ends its runs.
        if stream
            .with_replica(|replica, ledger| replica.follows().is_some() && !ledger.is_idle())?
        {
            let (hub, stream) = (self.hub()?, stream.clone());
            tokio::spawn(async move { hub.write(&stream, Request::Load).await });
        }
        Ok(())
    }

    async fn take_over(
        self: &Arc<Self>,
        stream: &Arc<Stream>,
        from: Option<&Id>,
    ) -> Result<(), Fault> {
        let hub = self.hub()?;
        hub.drain.check_staying()?;
        self.redis.claim(&stream.id, from, self.redis.node()).await?;
        hub.metrics.takeovers.inc_by(from.is_some().into());
        self.catch_up(stream).await
    }

    async fn unfollow_unused(&self) {
        let is_unused = |stream: &Weak<Stream>| stream.upgrade().is_none_or(|it| it.is_closed());
        if !self.followed().values().any(is_unused) {
            return;
        }
        let _alone = self.subscribing.write().await;
        let unused: Vec<_> =
            self.followed().extract_if(|_, it| is_unused(it)).map(|it| it.0).collect();
        // A subscription that this fails to end goes with its connection.
        let end = |id: Id| async move { _ = self.redis.unfollow(&id).await };
        stream::iter(unused).for_each_concurrent(SIDE_BY_SIDE, end).await;
    }

    fn hub(&self) -> Result<Arc<Hub>, Fault> {
        self.hub.upgrade().ok_or_else(unavailable)
    }

    fn stream(&self, id: &str) -> Option<Arc<Stream>> {
        self.followed().get(id)?.upgrade()
    }

    fn streams(&self) -> Vec<Arc<Stream>> {
        self.followed().values().filter_map(Weak::upgrade).collect()
    }

    fn followed(&self) -> MutexGuard<'_, Streams> {
        self.followed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
