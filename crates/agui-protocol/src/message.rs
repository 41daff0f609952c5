//! What a page sends to the gateway, and what an agent hears of it.

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::{Map, Value};

use crate::{DEFAULT_AGENT, Fault, Id, SlotName};

/// A message from a page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum ClientMessage {
    /// Names the slots to watch. On a WebSocket, a later one changes them.
    Handshake(Box<Handshake>),
    /// Asks for a slot's frames to be merged into two deliveries a second, or lifts that.
    Backpressure {
        /// The slot.
        slot: SlotName,
        /// Whether to throttle it.
        throttle: bool,
    },
    /// Shows that the page is alive. The gateway needs no cursor from it: a handshake brings one.
    Ack,
}

/// What a reader wants, and what it has already.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Handshake {
    /// The stream.
    pub stream: String,
    /// A viewer token, for a WebSocket, which cannot send one as a header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<String>,
    /// See [`Input::proof`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proof: Option<String>,
    /// The slots. Without a list, all of them. The control slot is always included.
    pub slots: Option<Vec<SlotName>>,
    /// The most deliveries a second. Frames in between are merged.
    pub max_chunk_rate: Option<f64>,
    /// The epoch that the cursors belong to.
    pub epoch: Option<u32>,
    /// The seq that each slot is at.
    #[cfg_attr(test, schemars(with = "std::collections::HashMap<SlotName, u64>"))]
    pub cursors: IndexMap<SlotName, u64>,
    /// The seq that every slot without a cursor is current through, as in `Last-Event-ID`.
    pub through: u64,
    /// The slots to start throttled.
    pub throttled: Vec<SlotName>,
    /// Ends the response once the reader has caught up, to leave the connection to other tabs.
    pub once: bool,
    /// Lets a crowd of frames come in one WebSocket message, a line each.
    pub batch: bool,
}

/// Something that a user did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Input {
    /// The stream. A WebSocket knows it already.
    #[serde(default)]
    pub stream: String,
    /// An idempotency key. An input that repeats one is ignored.
    #[serde(default, alias = "idempotencyKey", skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Shows that a request made with a cookie comes from one of the gateway's own pages, where a
    /// proxy hides the public host and the browser does not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<String>,
    /// What the user did.
    #[serde(flatten, deserialize_with = "named_action")]
    #[cfg_attr(test, schemars(with = "Action"))]
    pub action: Action,
}

/// In a flattened enum, serde would take a number as `type` for the position of a variant.
fn named_action<'de, D: Deserializer<'de>>(fields: D) -> Result<Action, D::Error> {
    let fields = Map::deserialize(fields)?;
    let name = fields.get("type").map(String::deserialize).transpose();
    name.and_then(|_| Action::deserialize(fields)).map_err(D::Error::custom)
}

/// The things that a user can do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Action {
    /// Starts a run, and stops the one that this agent has going.
    Prompt {
        /// What the user wrote.
        text: String,
        /// The agent's domain.
        #[serde(default = "default_agent")]
        agent: Id,
    },
    /// Stops one agent's run, or all runs.
    Stop {
        /// The agent's domain.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agent: Option<Id>,
    },
    /// Asks again what a run that ended early was asked.
    Retry {
        /// The run.
        run: Id,
    },
    /// Acts on a block that offers it.
    Event {
        /// The action, such as `submit`.
        name: String,
        /// The block's slot.
        slot: SlotName,
        /// The block.
        block_id: Id,
        /// What the user entered.
        #[serde(default)]
        data: Value,
    },
}

/// What an agent hears. Viewers never see these, because they can hold what a user typed in secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Event {
    /// A run has started.
    Prompt {
        /// The agent's domain.
        agent: Id,
        /// The run.
        run: Id,
        /// What the user wrote.
        text: String,
    },
    /// A run was stopped or interrupted, and its frames are refused from now on.
    Stop {
        /// The agent's domain.
        agent: Id,
        /// The run.
        run: Id,
    },
    /// The user acted on a block.
    Event {
        /// The action.
        name: String,
        /// The block's slot.
        slot: SlotName,
        /// The block.
        block_id: Id,
        /// What the user entered.
        data: Value,
    },
    /// Something that a producer sent turned out wrong after its push was answered.
    Error {
        /// The domain that it was written to or for.
        agent: Id,
        /// The producer or run.
        producer: Id,
        /// What went wrong.
        #[serde(flatten)]
        fault: Fault,
    },
}

fn default_agent() -> Id {
    DEFAULT_AGENT.into()
}
