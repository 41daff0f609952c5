//! Where commits are kept: in a file that one process owns, or in Redis for any number of nodes.

mod embedded;
pub(crate) mod redis;

use std::{collections::BTreeMap, future::pending, sync::Arc};

use agui_protocol::{Fault, Id, Millis};
use futures_util::{FutureExt, future::BoxFuture};

use self::{embedded::Embedded, redis::Redis};
use crate::{Config, OpenError, stream::unavailable};

/// The format of both stores' layouts, of dumps, and of the commits in them all.
pub(crate) const VERSION: u8 = 1;

/// Signs cookies and tokens. It lives in the store, so that they hold on every node and restart.
pub(crate) type Key = [u8; 32];

pub(crate) type Pending<'a, T> = BoxFuture<'a, Result<T, StoreError>>;

/// A log of commits for each stream. A commit is a line of JSON, and a checkpoint is a commit that
/// takes the place of all before it.
pub(crate) trait Store: Send + Sync {
    /// Makes a group of commits durable, and gives for each whether it is known to be stored. One
    /// that does not follow what its stream has is refused alone.
    fn append(&self, now: Millis, group: Vec<Append>) -> Pending<'_, Vec<bool>>;

    /// A stream's commits from its last checkpoint on, a line each.
    fn load<'a>(&'a self, stream: &'a Id) -> Pending<'a, String>;

    /// All streams, and when each was last written to.
    fn list(&self) -> Pending<'_, BTreeMap<Id, Millis>>;

    /// How many streams have this owner's prefix.
    fn count<'a>(&'a self, prefix: &'a str) -> Pending<'a, usize>;

    /// Deletes streams, and gives those that it did. With `unused_since`, it spares those that were
    /// written to since then or that a node has in memory.
    fn delete(&self, streams: Vec<Id>, unused_since: Option<Millis>) -> Pending<'_, Vec<Id>>;

    /// Takes a step in erasing what deletions have left behind, and gives whether more are needed.
    fn sweep(&self) -> Pending<'_, bool> {
        async { Ok(false) }.boxed()
    }

    /// Whether it is known to be out of reach, so that a write need not be tried.
    fn is_away(&self) -> bool;

    /// Ends once it is out of reach.
    fn outage(&self) -> BoxFuture<'_, ()> {
        pending().boxed()
    }

    /// Lets go of the file or the connections. All calls fail from then on.
    fn close(&self);
}

/// Names a commit. Each writer of a stream picks a term of its own, so two logs that have the same
/// position have the same commits up to there, even if a failover has lost some.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Position {
    /// How many commits the stream has had.
    pub commits: u64,
    pub term: u64,
}

/// What to add to one stream's log, whole or not at all.
#[derive(Default)]
pub(crate) struct Append {
    pub stream: Id,
    /// Where the log must end for this to follow.
    pub after: Position,
    pub term: u64,
    /// Commits, with a line break between them.
    pub lines: String,
    /// What to store in the place of a single commit, and of all before it.
    pub checkpoint: Option<String>,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum StoreError {
    #[error("another process is using it; stop that, or choose another folder with --data")]
    InUse,
    #[error("it has format version {0} and this release reads up to {VERSION}; upgrade agui")]
    Version(String),
    #[error("its signing key is damaged, or has changed since this node started")]
    Key,
    #[error("it is out of reach")]
    Away,
    #[error(transparent)]
    File(redb::Error),
    #[error(transparent)]
    Redis(#[from] ::redis::RedisError),
    #[error(transparent)]
    System(#[from] std::io::Error),
}

/// The cause goes to the operator's log, and not to the caller.
impl From<StoreError> for Fault {
    fn from(error: StoreError) -> Self {
        if !matches!(error, StoreError::Away) {
            tracing::error!(%error, "the store failed");
        }
        unavailable()
    }
}

/// The store that the settings name.
pub(crate) struct Opened {
    pub store: Arc<dyn Store>,
    pub key: Key,
    /// The same store, if other nodes may share it.
    pub shared: Option<Arc<Redis>>,
}

/// Opens or creates a store. A new one gets `key`, or else a random key.
pub(crate) fn open(config: &Config, key: Option<Key>) -> Result<Opened, OpenError> {
    tokio::runtime::Handle::try_current().map_err(std::io::Error::other)?;
    let mut random = Key::default();
    getrandom::fill(&mut random).map_err(|error| std::io::Error::other(error.to_string()))?;
    let new_key = key.unwrap_or(random);
    match &config.cluster.redis {
        Some(url) => match Redis::open(url, &config.cluster, new_key) {
            Ok((redis, key)) => Ok(Opened { store: redis.clone(), key, shared: Some(redis) }),
            Err(cause) => Err(OpenError::Redis { address: url.to_string(), cause: cause.into() }),
        },
        None => match Embedded::open(&config.data, new_key) {
            Ok((store, key)) => Ok(Opened { store: Arc::new(store), key, shared: None }),
            Err(cause) => {
                Err(OpenError::Store { folder: config.data.clone(), cause: cause.into() })
            }
        },
    }
}
