//! The events of AG-UI 1.0 that have an effect. The others, and unknown ones, are skipped.

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "SCREAMING_SNAKE_CASE", rename_all_fields = "camelCase")]
pub(super) enum Event {
    RunStarted {},
    RunFinished {
        outcome: Option<Outcome>,
    },
    RunError {
        message: Option<String>,
    },
    StepStarted {
        step_name: String,
    },
    StepFinished {
        step_name: String,
    },
    TextMessageStart {
        message_id: String,
        role: Option<String>,
    },
    TextMessageContent {
        message_id: String,
        delta: String,
    },
    TextMessageChunk {
        message_id: Option<String>,
        role: Option<String>,
        delta: Option<String>,
    },
    ReasoningMessageStart {
        message_id: String,
    },
    ReasoningMessageContent {
        message_id: String,
        delta: String,
    },
    /// Before 1.0, reasoning was called thinking, and had no ids.
    #[serde(alias = "THINKING_TEXT_MESSAGE_CONTENT")]
    ReasoningMessageChunk {
        message_id: Option<String>,
        delta: Option<String>,
    },
    ThinkingTextMessageStart {},
    ReasoningEncryptedValue {
        subtype: String,
        entity_id: String,
        encrypted_value: String,
    },
    ToolCallStart {
        tool_call_id: String,
        tool_call_name: String,
        parent_message_id: Option<String>,
    },
    ToolCallArgs {
        tool_call_id: String,
        delta: String,
    },
    ToolCallEnd {
        tool_call_id: String,
    },
    ToolCallChunk {
        tool_call_id: Option<String>,
        tool_call_name: Option<String>,
        parent_message_id: Option<String>,
        delta: Option<String>,
    },
    ToolCallResult {
        message_id: String,
        tool_call_id: String,
        content: Value,
    },
    StateSnapshot {
        snapshot: Value,
    },
    StateDelta {
        delta: Vec<Value>,
    },
    MessagesSnapshot {
        messages: Vec<Map<String, Value>>,
    },
    ActivitySnapshot {
        message_id: String,
        activity_type: String,
        content: Value,
        replace: Option<bool>,
    },
    ActivityDelta {
        message_id: String,
        activity_type: String,
        patch: Vec<Value>,
    },
    SubagentStarted {
        subagent_run_id: String,
        name: String,
        description: Option<String>,
    },
    SubagentFinished {
        subagent_run_id: String,
        result: Option<Value>,
        outcome: Option<Value>,
    },
    SubagentError {
        subagent_run_id: String,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Outcome {
    pub r#type: String,
    pub interrupts: Vec<Interrupt>,
    pub pending_tool_call_ids: Option<Vec<String>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Interrupt {
    pub id: String,
    pub reason: Option<String>,
    pub message: Option<String>,
    pub tool_call_id: Option<String>,
    pub response_schema: Option<Map<String, Value>>,
    pub expires_at: Option<String>,
}
