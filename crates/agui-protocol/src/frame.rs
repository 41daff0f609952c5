//! What the gateway sends to a reader.

use std::sync::Arc;

use serde::Serialize;

use crate::{Block, Fault, Id, Millis, Op, SlotName, decode};

/// One SSE `data:` line or WebSocket message.
///
/// ```
/// use agui_protocol::{Body, Data, Edit, Frame, Meta, Reset, Slot, Welcome};
///
/// let Frame { meta: Meta { seq, .. }, body } = serde_json::from_str(
///     r#"{"meta":{"streamId":"s","seq":1,"prev":0,"ts":0},"type":"data","payload":{"kind":"slot",
///     "slot":"a:b:c","op":"append","id":"b1","format":"text/plain","content":"Hi","by":"run-1"}}"#,
/// )?;
/// let mut slot = Slot::default();
/// match body {
///     Body::Data(Data::Slot(Edit { op, .. })) => slot.apply(&op),
///     Body::Init(Welcome { head, .. }) => println!("frames up to {head} are history"),
///     Body::Reset(Reset { part, parts, .. }) => println!("part {part} of {parts} of a snapshot"),
///     _ => {}
/// }
/// assert_eq!((seq, &*slot.text()), (Some(1), "Hi"));
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Frame {
    /// Where it stands in its stream.
    pub meta: Meta,
    /// Its `type` and `payload`.
    #[serde(flatten)]
    pub body: Body,
}

decode!(Frame, json => Self { meta: json.required("meta")?, body: Decode::decode(json)? });

/// Where a frame stands in its stream.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Meta {
    /// The stream.
    pub stream_id: Id,
    /// The seq that the frame brings its slot to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seq: Option<u64>,
    /// The seq that the slot must be at for the frame to apply. A reader that is elsewhere has
    /// missed something, whatever the link did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prev: Option<u64>,
    /// When it was committed, or else sent.
    pub ts: Millis,
}

decode!(Meta, json => Self {
    stream_id: json.required("streamId")?,
    seq: json.optional("seq")?,
    prev: json.optional("prev")?,
    ts: json.required("ts")?,
});

/// The types of frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", content = "payload", rename_all = "kebab-case")]
pub enum Body {
    /// The answer to a handshake. It comes first.
    Init(Welcome),
    /// An edit to a slot.
    Data(Data),
    /// The edit to the control slot that ends a run. The stream goes on.
    End(Data),
    /// The state of a slot, for a reader too far behind to catch up by edits.
    Reset(Reset),
    /// Shows that the link is alive.
    Heartbeat,
    /// Says that an input sent over a WebSocket is stored.
    Ack {
        /// The input's idempotency key.
        key: Option<String>,
    },
    /// A refusal.
    Error(Fault),
}

decode!(Body, json => match &*json.required::<String>("type")? {
    "init" => Self::Init(json.required("payload")?),
    "data" => Self::Data(json.required("payload")?),
    "end" => Self::End(json.required("payload")?),
    "reset" => Self::Reset(json.required("payload")?),
    "heartbeat" => Self::Heartbeat,
    "ack" => Self::Ack { key: json.entry("payload")?.optional("key")? },
    "error" => Self::Error(json.required("payload")?),
    _ => return None,
});

/// The payload of `init`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Welcome {
    /// Changes when the log is recreated. Without it, a tab that saw seq 40 of a deleted stream
    /// would accept seq 41 of an unrelated one.
    pub epoch: u32,
    /// The last stored seq. Frames up to it are history, and later ones are news.
    pub head: u64,
    /// The origins that images may load from.
    pub media_origins: Vec<String>,
}

decode!(Welcome, json => Self {
    epoch: json.required("epoch")?,
    head: json.required("head")?,
    media_origins: json.required("mediaOrigins")?,
});

/// The payload of `data`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Data {
    /// Every kind that a producer may send reaches readers as this one.
    Slot(Edit),
}

decode!(Data, json => match &*json.required::<String>("kind")? {
    "slot" => Self::Slot(Decode::decode(json)?),
    _ => return None,
});

/// An op and the slot that it applies to.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Edit {
    /// The slot.
    pub slot: SlotName,
    /// The op.
    #[serde(flatten)]
    pub op: Op,
}

decode!(Edit, json => Self { slot: json.required("slot")?, op: Decode::decode(json)? });

/// The payload of `reset`. A large slot comes in parts, and changes when the last has arrived.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Reset {
    /// The slot.
    pub slot: SlotName,
    /// Which part this is, from 1.
    pub part: usize,
    /// How many parts there are.
    pub parts: usize,
    /// This part's blocks.
    pub blocks: Vec<Arc<Block>>,
}

decode!(Reset, json => Self {
    slot: json.required("slot")?,
    part: json.required("part")?,
    parts: json.required("parts")?,
    blocks: json.required("blocks")?,
});

impl Frame {
    /// A frame about the link, which has no place in the log.
    #[doc(hidden)]
    pub fn unnumbered(stream_id: Id, now: Millis, body: Body) -> Self {
        Self { meta: Meta { stream_id, seq: None, prev: None, ts: now }, body }
    }
}
