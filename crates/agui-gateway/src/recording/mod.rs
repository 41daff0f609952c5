//! Recordings: all that a stream's viewers were sent, as JSON Lines.
//!
//! A [`Header`] comes first, then a [`Frame`] for each edit, and then the [`RecordedRows`]. Every
//! later release must open them, so a change to the JSON of any of these needs a new
//! [`Header::VERSION`].

pub(crate) mod secrets;

use std::{collections::HashMap, sync::Arc};

use agui_protocol::{
    Fault, Frame, Handshake, Id, Meta, Reader, SlotName,
    ledger::{Commit, Ledger},
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use self::secrets::Secrets;
use crate::{access::Grant, hub::Hub, stream::Stream};

/// A recording holds the rows of this many `dataRef`s, the last ones.
const MOST_REFERENCES: usize = 64;
/// The most rows that it holds of each.
const MOST_ROWS: usize = 10_000;

/// The first line of a recording.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    /// Always [`Header::FORMAT`].
    pub format: String,
    /// The version of the format.
    pub version: u64,
    /// The stream that was recorded.
    pub stream: String,
    /// The seq of the last frame. A file that ends before it has been cut off.
    pub seq: u64,
    /// The origins that the gateway let images load from.
    pub media_origins: Vec<String>,
}

impl Header {
    /// What tells a recording from other JSON Lines.
    pub const FORMAT: &str = "agui-recording";
    /// The version that this release writes, which is the newest that it reads.
    pub const VERSION: u64 = 1;
}

/// The payload of a `rows` line: what stood behind a `dataRef` at the time of the export.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecordedRows {
    /// The `dataRef`.
    #[serde(rename = "ref")]
    pub reference: Value,
    /// How many rows the agent had, which may be more than were recorded.
    pub total: usize,
    /// The first rows, in the agent's own order.
    pub rows: Vec<Value>,
}

/// The recording of a stream, for someone who may read it.
pub(crate) async fn export(hub: &Arc<Hub>, grant: &Grant) -> Result<String, Fault> {
    let (stream, admitted) = (&grant.stream, grant.admitted);
    stream.stored().await?;
    // It takes several times the memory of the log, as the parsing of a large push does.
    let turn = hub.large_pushes.acquire().await;
    let (id, commits) = (stream.id.clone(), hub.commits(&stream.id).await?);
    let write = move |hub: &Hub| Ok(write_frames(hub, &id, frames(hub, &id, commits, admitted)?));
    let mut file = hub.blocking(write).await?;
    drop(turn);
    for (reference, (slot, block)) in references(stream)? {
        let query = json!({ "ref": reference, "limit": MOST_ROWS });
        // A page shows that these rows did not load, and so will the replay.
        let Ok(mut payload) = hub.rows(stream, &slot, &block, &query).await else { continue };
        payload["ref"] = reference;
        file += &format!("{}\n", json!({ "type": "rows", "payload": payload }));
        if file.len() > 4 * hub.rules.limits.stream_bytes {
            break;
        }
    }
    Ok(file)
}

fn frames(hub: &Hub, id: &Id, commits: Vec<Commit>, admitted: u64) -> Result<Vec<Frame>, Fault> {
    let mut commits = commits.into_iter();
    let Some(first) = commits.next() else { return Ok(Vec::new()) };
    // A reader gives what came before the viewer's time, or before a checkpoint.
    let (mut ledger, mut ts) = (Ledger::new(id.clone(), 0, hub.rules.clone()), first.ts());
    ledger.replay(first);
    while ledger.seq() < admitted
        && let Some(commit) = commits.next()
    {
        ts = commit.ts();
        ledger.replay(commit);
    }
    let mut reader = Reader::new(ts, &Handshake::default(), &ledger)?.admitted_at(admitted);
    let sent = std::iter::from_fn(|| reader.poll(ts, &mut ledger)).map(|it| it.frame);
    let mut frames: Vec<_> = sent.filter(|frame| frame.meta.seq.is_some()).collect();

    let mut cursors: HashMap<_, _> =
        ledger.slots().iter().map(|(name, slot)| (name.clone(), slot.seq)).collect();
    let mut seq = ledger.seq();
    for commit in commits {
        for edit in commit.edits() {
            seq += 1;
            let prev = cursors.insert(edit.slot.clone(), seq).or(Some(0));
            let meta = Meta { stream_id: id.clone(), seq: Some(seq), prev, ts: commit.ts() };
            frames.push(Frame { meta, body: edit.clone().into() });
        }
    }
    Ok(frames)
}

fn write_frames(hub: &Hub, id: &Id, frames: Vec<Frame>) -> String {
    let header = Header {
        format: Header::FORMAT.into(),
        version: Header::VERSION,
        stream: id.to_string(),
        seq: frames.iter().filter_map(|frame| frame.meta.seq).max().unwrap_or(0),
        media_origins: hub.rules.media_origins.clone(),
    };
    let secrets = Secrets::of(&frames);
    let lines = frames.into_iter().map(|frame| secrets.hide(json!(frame)));
    [json!(header)].into_iter().chain(lines).map(|line| format!("{line}\n")).collect()
}

/// The `dataRef`s that show, each with a block that offers it.
fn references(stream: &Stream) -> Result<IndexMap<Value, (SlotName, Id)>, Fault> {
    let mut found = IndexMap::new();
    for (name, slot) in stream.lock()?.ledger.slots() {
        for block in slot.blocks().filter(|block| block.is_shown()) {
            let place = |reference: &Value| (reference.clone(), (name.clone(), block.id.clone()));
            found.extend(block.content.data_refs().map(place));
        }
    }
    Ok(found.split_off(found.len().saturating_sub(MOST_REFERENCES)))
}
