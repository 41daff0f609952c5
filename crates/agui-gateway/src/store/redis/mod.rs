//! The store on Redis Streams, which nodes share. Each change to a stream is one script, so it is
//! atomic, and tells the nodes that follow the stream as it happens.

mod connection;
mod keys;
mod link;
mod peers;
mod settings;

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use agui_protocol::{Id, Millis};
use futures_util::{
    FutureExt, StreamExt, TryStreamExt,
    future::{BoxFuture, join_all},
    stream,
};
use redis::{Script, ScriptInvocation, cmd};

pub(crate) use self::peers::{Entry, Notice, Tail};
pub use self::settings::{ClusterConfig, RedisUrl};
use self::{keys::Keys, link::Link};
use super::{Append, Key, Pending, Position, Store, StoreError};
use crate::access::prefix_of;

static APPEND: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("append.lua")));
static DELETE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("delete.lua")));

/// How long commits wait for Redis to return. Runs that are going outlast an outage this short.
const PATIENCE: Duration = Duration::from_secs(30);
const BETWEEN_TRIES: Duration = Duration::from_millis(50);
const REPLICA_WAIT: Duration = Duration::from_secs(2);
/// How many commands a chore has in flight, so that commits get their turn.
const SIDE_BY_SIDE: usize = 16;

pub(crate) struct Redis {
    link: Arc<Link>,
    replicas: usize,
}

impl Redis {
    pub(super) fn open(
        url: &RedisUrl,
        config: &ClusterConfig,
        new_key: Key,
    ) -> Result<(Arc<Self>, Key), StoreError> {
        let (link, key) = Link::open(url, config, new_key)?;
        Ok((Arc::new(Self { link, replicas: config.redis_replicas }), key))
    }

    fn keys(&self) -> &Keys {
        &self.link.keys
    }

    /// A call of a script on a stream, whose keys, and the command to publish with, all take first.
    fn on<'a>(&self, script: &'a Script, stream: &str) -> ScriptInvocation<'a> {
        let mut call = script.prepare_invoke();
        call.key(&self.keys().of_stream(stream)).arg(self.link.publish_command());
        call
    }

    /// Tries the commits whose outcome is unknown. A repeat of one that is stored changes nothing.
    async fn try_appends(&self, now: Millis, group: &[Append], outcomes: &mut [Option<bool>]) {
        let open = group.iter().zip(outcomes).filter(|(_, outcome)| outcome.is_none());
        let (tried, outcomes): (Vec<_>, Vec<_>) = open.unzip();
        let answers = join_all(tried.into_iter().map(|append| self.try_append(now, append))).await;
        let is_copied = self.wait_for_replicas().await;
        let mut failure = None;
        for (outcome, answer) in outcomes.into_iter().zip(answers) {
            *outcome = match answer {
                Ok(true) if !is_copied => None,
                Ok(follows) => Some(follows),
                Err(StoreError::Away) => None,
                Err(error) => {
                    failure = Some(error);
                    Some(false)
                }
            };
        }
        if let Some(error) = failure {
            tracing::error!(%error, "Redis refused commits");
        }
    }

    async fn try_append(&self, now: Millis, append: &Append) -> Result<bool, StoreError> {
        let Append { stream, after, term, lines, checkpoint } = append;
        let mut call = self.on(&APPEND, stream);
        call.arg(&**stream).arg(&*self.link.node).arg(after.commits).arg(after.term).arg(term);
        call.arg(now).arg(prefix_of(stream).is_some()).arg(checkpoint.is_some());
        call.arg(Notice::for_commit(append));
        for line in checkpoint.as_ref().unwrap_or(lines).lines() {
            call.arg(line);
        }
        self.link.invoke(&call).await
    }

    async fn wait_for_replicas(&self) -> bool {
        if self.replicas == 0 {
            return true;
        }
        let mut wait = cmd("WAIT");
        wait.arg(self.replicas).arg(REPLICA_WAIT.as_millis() as u64);
        let copies = self.link.query::<usize>(&wait).await;
        if let Ok(copies) = copies
            && copies < self.replicas
        {
            tracing::error!(copies, wanted = self.replicas, "too few replicas have the commits");
        }
        copies.is_ok_and(|copies| copies >= self.replicas)
    }

    async fn list_bucket(&self, index: String) -> Result<Vec<(String, Millis)>, StoreError> {
        let (mut found, mut cursor) = (Vec::new(), 0);
        loop {
            let mut scan = cmd("ZSCAN");
            scan.arg(&index).arg(cursor).arg("COUNT").arg(1_000);
            let (next, page): (u64, Vec<(String, f64)>) = self.link.query(&scan).await?;
            found.extend(page.into_iter().map(|(id, written)| (id, written as Millis)));
            cursor = next;
            if cursor == 0 {
                return Ok(found);
            }
        }
    }

    async fn delete_one(&self, id: Id, since: Option<Millis>) -> Result<Option<Id>, StoreError> {
        let mut call = self.on(&DELETE, &id);
        call.arg(&*id).arg(Notice::CHANGED).arg(since);
        Ok(self.link.invoke::<bool>(&call).await?.then_some(id))
    }
}

impl Store for Redis {
    fn append(&self, now: Millis, group: Vec<Append>) -> Pending<'_, Vec<bool>> {
        Box::pin(async move {
            let (mut outcomes, started) = (vec![None; group.len()], Instant::now());
            loop {
                self.try_appends(now, &group, &mut outcomes).await;
                let is_hopeless = started.elapsed() > PATIENCE || self.link.is_closed();
                if is_hopeless || !outcomes.contains(&None) {
                    return Ok(outcomes.into_iter().map(|it| it == Some(true)).collect());
                }
                tokio::time::sleep(BETWEEN_TRIES).await;
            }
        })
    }

    fn load<'a>(&'a self, stream: &'a Id) -> Pending<'a, String> {
        Box::pin(async move {
            let Tail { entries, .. } = self.read(stream, Position::default()).await?;
            Ok(entries.iter().flat_map(|entry| [&entry.json, "\n"]).collect())
        })
    }

    fn list(&self) -> Pending<'_, BTreeMap<Id, Millis>> {
        Box::pin(async move {
            let buckets = stream::iter(Keys::indexes()).map(|index| self.list_bucket(index));
            let found: Vec<_> = buckets.buffer_unordered(SIDE_BY_SIDE).try_concat().await?;
            Ok(found.into_iter().map(|(id, written)| (id.into(), written)).collect())
        })
    }

    fn count<'a>(&'a self, prefix: &'a str) -> Pending<'a, usize> {
        Box::pin(async move { self.link.query(cmd("SCARD").arg(Keys::owned_by(prefix))).await })
    }

    fn delete(&self, streams: Vec<Id>, unused_since: Option<Millis>) -> Pending<'_, Vec<Id>> {
        Box::pin(async move {
            let deletions = stream::iter(streams).map(|id| self.delete_one(id, unused_since));
            let deleted: Vec<_> = deletions.buffer_unordered(SIDE_BY_SIDE).try_collect().await?;
            if !self.wait_for_replicas().await {
                return Err(StoreError::Away);
            }
            Ok(deleted.into_iter().flatten().collect())
        })
    }

    fn is_away(&self) -> bool {
        self.link.is_down()
    }

    fn outage(&self) -> BoxFuture<'_, ()> {
        self.link.outage().boxed()
    }

    fn close(&self) {
        self.link.close();
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.link.close();
    }
}
