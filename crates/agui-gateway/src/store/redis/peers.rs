//! What nodes use to work together: who writes a stream, who is alive, and messages.

use std::{
    sync::{
        LazyLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use agui_protocol::Id;
use redis::{Script, Value, cmd};

use super::{Redis, keys::Keys};
use crate::store::{Append, Position, StoreError};

static READ: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("read.lua")));
static CLAIM: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("claim.lua")));

/// Redis drops a subscriber whose messages pile up, so larger ones are fetched instead.
const MESSAGE_BYTES: usize = 32 << 10;
const PARCEL_SECONDS: u32 = 60;

/// What a stream's log holds after a position.
pub(crate) struct Tail {
    pub exists: bool,
    pub writer: Option<Id>,
    /// Whether the commit at that position is gone: with its stream, or in a failover.
    pub is_lost: bool,
    pub entries: Vec<Entry>,
}

pub(crate) struct Entry {
    pub position: Position,
    pub json: String,
}

/// What a node hears. Any of it can go missing, so it only hastens what a read would find.
pub(crate) enum Notice {
    /// A commit, and the position that it follows.
    Commit(Id, Position, Entry),
    /// Something else has happened to a stream's log or its writer.
    Changed(Id),
    /// What a node has said to all that follow a stream.
    Said(Id, String),
    /// A message for this node.
    Letter(Vec<u8>),
    /// The key of a larger one. See [`Redis::collect`].
    Parcel(String),
    /// This node was out of touch, so it has missed notices and may have lost its streams.
    Resumed,
}

impl Notice {
    pub(super) const CHANGED: &str = "!";

    pub(super) fn for_commit(Append { after, term, lines, .. }: &Append) -> String {
        if lines.len() > MESSAGE_BYTES || lines.contains('\n') {
            return Self::CHANGED.into();
        }
        format!("+{} {} {term} {lines}", after.commits, after.term)
    }

    pub(super) fn read(message: Vec<Value>) -> Option<Self> {
        let [Value::BulkString(channel), Value::BulkString(mut body)] =
            <[_; 2]>::try_from(message).ok()?
        else {
            return None;
        };
        let kind = body.drain(..body.len().min(1)).next()?;
        let Some(stream) = Keys::stream_of(str::from_utf8(&channel).ok()?) else {
            return Some(match kind {
                b'@' => Self::Parcel(String::from_utf8(body).ok()?),
                _ => Self::Letter(body),
            });
        };
        let body = String::from_utf8(body).ok()?;
        Some(match kind {
            b'+' => {
                let mut parts = body.splitn(4, ' ');
                let mut number = || parts.next()?.parse::<u64>().ok();
                let after = Position { commits: number()?, term: number()? };
                let position = Position { commits: after.commits.checked_add(1)?, term: number()? };
                Self::Commit(stream.into(), after, Entry { position, json: parts.next()?.into() })
            }
            b'>' => Self::Said(stream.into(), body),
            _ => Self::Changed(stream.into()),
        })
    }
}

impl Redis {
    /// This node's name.
    pub fn node(&self) -> &Id {
        &self.link.node
    }

    pub fn lease(&self) -> Duration {
        self.link.lease
    }

    /// Sets who hears notices. It must not wait, since it holds up the connection.
    pub fn listen(&self, listener: impl Fn(Notice) + Send + Sync + 'static) {
        _ = self.link.listener.set(Box::new(listener));
    }

    pub async fn follow(&self, stream: &str) -> Result<(), StoreError> {
        self.link.tune(true, &self.keys().channel(stream)).await
    }

    pub async fn unfollow(&self, stream: &str) -> Result<(), StoreError> {
        self.link.tune(false, &self.keys().channel(stream)).await
    }

    pub async fn read(&self, stream: &str, after: Position) -> Result<Tail, StoreError> {
        type Answer = (u64, Option<String>, bool, Vec<(u64, u64, String)>);
        let mut call = self.on(&READ, stream);
        call.arg(after.commits).arg(after.term);
        let (commits, writer, is_lost, entries): Answer = self.link.invoke(&call).await?;
        let entry = |(commits, term, json)| Entry { position: Position { commits, term }, json };
        let entries = entries.into_iter().map(entry).collect();
        Ok(Tail { exists: commits > 0, writer: writer.map(Into::into), is_lost, entries })
    }

    /// Makes `node` a stream's writer, if that is still `seen`. The one before can then append no
    /// more, so a wrong guess that it is dead costs its runs, but never order.
    pub async fn claim(
        &self,
        stream: &str,
        seen: Option<&Id>,
        node: &str,
    ) -> Result<(), StoreError> {
        let mut call = self.on(&CLAIM, stream);
        call.arg(node).arg(Notice::CHANGED).arg(seen.map(|seen| &**seen));
        self.link.invoke(&call).await
    }

    /// Whether a node's lease has run out, and not merely because Redis was away.
    pub async fn has_expired(&self, node: &str) -> Result<bool, StoreError> {
        let is_settled = self.link.is_settled();
        let is_held: bool = self.link.query(cmd("EXISTS").arg(Keys::lease(node))).await?;
        Ok(is_settled && !is_held)
    }

    pub async fn resign(&self) {
        self.link.resign().await;
    }

    /// Says something to the nodes that follow a stream, and gives their number with this one.
    pub async fn say(&self, stream: &str, words: &str) -> Result<usize, StoreError> {
        self.publish(self.keys().channel(stream), [">", words].concat().as_bytes()).await
    }

    /// Sends a node a message, and gives whether that was listening.
    pub async fn send(&self, node: &str, message: &[u8]) -> Result<bool, StoreError> {
        static PARCELS: AtomicU64 = AtomicU64::new(0);
        let inbox = self.keys().inbox(node);
        if message.len() <= MESSAGE_BYTES {
            return Ok(self.publish(inbox, &[b"=", message].concat()).await? > 0);
        }
        let key = Keys::parcel(self.node(), PARCELS.fetch_add(1, Ordering::Relaxed));
        let mut set = cmd("SET");
        self.link.query::<()>(set.arg(&key).arg(message).arg("EX").arg(PARCEL_SECONDS)).await?;
        let is_heard = self.publish(inbox, ["@", &key].concat().as_bytes()).await? > 0;
        if !is_heard {
            self.link.query::<()>(cmd("UNLINK").arg(key)).await?;
        }
        Ok(is_heard)
    }

    pub async fn collect(&self, parcel: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.link.query(cmd("GETDEL").arg(parcel)).await
    }

    async fn publish(&self, channel: String, body: &[u8]) -> Result<usize, StoreError> {
        self.link.query(cmd(self.link.publish_command()).arg(channel).arg(body)).await
    }
}
