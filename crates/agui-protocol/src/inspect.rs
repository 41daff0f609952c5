//! What a gateway tells the inspector about a stream, besides its frames.

use serde::{Deserialize, Serialize};

use crate::{Id, Millis, SlotName};

/// What the inspector has already.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Query {
    /// The stream.
    pub stream: String,
    /// See [`Input::proof`](crate::Input::proof).
    pub proof: Option<String>,
    /// The seq of its last frame.
    pub seq: u64,
    /// The number of its last remark.
    pub remark: u64,
}

/// The first line of the answer to a [`Query`]. The newer frames follow, a line each and unmerged.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// The log that the seqs belong to.
    pub epoch: u32,
    /// The gateway's clock.
    pub now: Millis,
    /// Whether the newer frames have left the gateway's memory, so that none follow. The stream's
    /// recording has them.
    pub is_behind: bool,
    /// The domains of the gateway's agents.
    pub agents: Vec<Id>,
    /// The numberings that wait for a frame.
    pub gaps: Vec<Gap>,
    /// The newer remarks.
    pub remarks: Vec<Remark>,
}

/// A numbered frame that has not come, though later ones have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    /// The producer.
    pub by: Id,
    /// The slot, if chunks are numbered.
    pub slot: Option<SlotName>,
    /// The number that is missing.
    pub missing: u64,
    /// How many frames wait for it. None do once the wait has timed out.
    pub parked: usize,
}

/// Something that happened to a stream and is in no frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    /// Counts the stream's remarks, from 1.
    pub number: u64,
    /// When it happened.
    pub ts: Millis,
    /// What it is about.
    pub kind: Kind,
    /// The run or producer, unless it is about a user.
    pub by: Option<Id>,
    /// The slot, where that is known.
    pub slot: Option<SlotName>,
    /// The gateway's words, or the JSON of a `log` payload.
    pub text: String,
}

/// What a [`Remark`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A push, or one block of it, was refused.
    Refused,
    /// A numbered frame came early.
    Parked,
    /// A numbered frame, or what a block depends on, never came.
    Gap,
    /// Numbered frames came again, and were ignored.
    Repeat,
    /// A `log` payload.
    Log,
    /// A user acted on a block. What they entered is left out.
    Event,
}
