//! The names of keys and channels. Redis Cluster keeps those with the same `{tag}` on one shard,
//! where a script can use them together.

use crate::access::prefix_of;

/// The store's version and signing key.
pub(super) const STORE: &str = "agui:store";

pub(super) struct Keys {
    /// Channels are shared by all of a server's databases, so their names hold its number.
    pub database: i64,
}

impl Keys {
    /// A stream's head, its log, its bucket's index, its owner's set, and its channel.
    pub fn of_stream(&self, stream: &str) -> [String; 5] {
        let bucket = bucket(stream);
        [
            format!("agui:{{{bucket}}}:head:{stream}"),
            format!("agui:{{{bucket}}}:log:{stream}"),
            index(bucket),
            Self::owned_by(prefix_of(stream).unwrap_or(stream)),
            self.channel(stream),
        ]
    }

    pub fn owned_by(prefix: &str) -> String {
        format!("agui:{{{}}}:owner:{prefix}", bucket(prefix))
    }

    pub fn indexes() -> impl Iterator<Item = String> {
        (0..=u8::MAX).map(index)
    }

    pub fn channel(&self, stream: &str) -> String {
        format!("agui:{{{}}}:{}:stream:{stream}", bucket(stream), self.database)
    }

    /// The stream of a channel, unless that is a node's inbox.
    pub fn stream_of(channel: &str) -> Option<&str> {
        Some(channel.split_once(":stream:")?.1)
    }

    pub fn inbox(&self, node: &str) -> String {
        format!("agui:{{{node}}}:{}:inbox", self.database)
    }

    pub fn lease(node: &str) -> String {
        format!("agui:{{{node}}}:lease")
    }

    pub fn parcel(node: &str, number: u64) -> String {
        format!("agui:{{{node}}}:parcel:{number}")
    }
}

/// An owner's streams share a bucket, so that one script can create a stream and count it.
fn bucket(stream: &str) -> u8 {
    blake3::hash(prefix_of(stream).unwrap_or(stream).as_bytes()).as_bytes()[0]
}

fn index(bucket: u8) -> String {
    format!("agui:{{{bucket}}}:index")
}
