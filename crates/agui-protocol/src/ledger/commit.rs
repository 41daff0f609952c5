//! What the store keeps. Stored streams must open in every later release, so a change to the JSON
//! of these types, or of the types in them, needs a new store version and a migration.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    checkpoint::Base,
    html::HtmlStep,
    order::{LaneKey, LaneStep},
    remarks::Remarks,
};
use crate::{Edit, Event, Fault, Id, Millis, SlotName, block::json_bytes, inspect::Kind};

/// The changes to one stream that are stored together, whole or not at all.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Commit {
    pub(super) ts: Millis,
    pub(super) last_id: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) base: Option<Base>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) edits: Vec<Edit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) notes: Vec<Note>,
}

/// A change that viewers never see.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Note {
    Created { epoch: u32 },
    Rewound { mark: u32 },
    Event(Event),
    Delivered { through: usize },
    Key { key: String, receipt: Receipt },
    Lane { lane: LaneKey, step: LaneStep },
    Html { slot: SlotName, id: Id, step: HtmlStep },
    Fence { agent: Id, up: bool },
    Kept { agent: Id, key: String, value: Value },
    Log { by: Id, text: String },
    Remark { kind: Kind, by: Id, slot: Option<SlotName>, text: String },
    Remarks(Remarks),
}

/// The answer to a push or an input.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Receipt {
    /// The stream's seq afterwards.
    pub seq: u64,
    /// What was wrong with single blocks. The rest of the push has been applied.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<Fault>,
    /// How many of the frames wait for an earlier one.
    #[serde(skip_serializing_if = "is_zero")]
    pub parked: usize,
    /// How many of the frames were ignored, because their numbers had been used.
    #[serde(skip_serializing_if = "is_zero")]
    pub repeats: usize,
    /// The run that a prompt started.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<Id>,
}

impl Commit {
    /// The edits, in order. Each has the seq after the one before.
    pub fn edits(&self) -> &[Edit] {
        &self.edits
    }

    /// The events, in order.
    pub fn events(&self) -> impl Iterator<Item = &Event> {
        self.notes.iter().filter_map(|note| match note {
            Note::Event(event) => Some(event),
            _ => None,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.notes.is_empty()
    }
}

impl Note {
    /// Roughly the most memory that the note adds to a ledger.
    pub(super) fn bytes(&self) -> usize {
        const EVENT: usize = 256;
        match self {
            Self::Event(Event::Prompt { text, .. }) => EVENT + text.len(),
            Self::Event(Event::Event { data, .. }) => EVENT + json_bytes(data),
            Self::Event(_) => EVENT,
            Self::Lane { step: LaneStep::Park { frame, .. }, .. } => frame.bytes(),
            Self::Html { step, .. } => step.more.len(),
            Self::Kept { key, value, .. } => super::kept::bytes(key, value),
            _ => 0,
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
