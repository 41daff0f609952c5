//! Forms made from JSON Schemas.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Block, Fault, Op, Progress, block::json_bytes};

/// A form. It can be submitted while its block is open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Form {
    /// The JSON Schema of what it asks for.
    pub schema: Value,
    /// The values that it starts with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial: Option<Value>,
}

impl Form {
    pub(crate) fn bytes(&self) -> usize {
        json_bytes(&self.schema) + self.initial.as_ref().map_or(0, json_bytes)
    }

    /// Gives the op that shows the form as answered, and the data for the agent.
    pub(crate) fn submit(&self, block: &Block, data: Value) -> Result<(Option<Op>, Value), Fault> {
        Ok((Some(Op::Mark { id: block.id.clone(), state: Progress::Done }), data))
    }
}
