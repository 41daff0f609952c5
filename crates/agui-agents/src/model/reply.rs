//! Turns the events of one response into changes to the conversation.

use agui_protocol::{Id, Tool, ToolStatus};
use genai::chat::{ChatStreamEvent, ContentPart, StopReason, StreamEnd, ToolCall};
use serde_json::json;

use super::tools::SHOW;
use crate::{
    conversation::{Conversation, Voice},
    failure::Failure,
    sse::MOST_BYTES,
    surface::{RENDER, Surfaces},
};

const MOST_CALLS: usize = 128;

pub(super) struct Reply {
    message: usize,
    reasoning: Option<usize>,
    calls: Vec<Call>,
    /// The call that has most recently shown A2UI.
    rendering: usize,
    repeats_arguments: bool,
    end: Option<StreamEnd>,
}

#[derive(Default)]
pub(super) struct Call {
    pub id: String,
    pub name: String,
    pub arguments: String,
    /// Its status on the page. A call that shows something has none.
    pub block: Option<Id>,
    pub surfaces: Surfaces,
    /// What was wrong with the A2UI that it has shown so far.
    pub faults: Vec<String>,
}

impl Reply {
    pub fn new(conversation: &mut Conversation, repeats_arguments: bool) -> Self {
        let message = conversation.push(json!({ "role": "assistant" }));
        Self {
            message,
            reasoning: None,
            calls: Vec::new(),
            rendering: 0,
            repeats_arguments,
            end: None,
        }
    }

    pub fn handle(
        &mut self,
        conversation: &mut Conversation,
        event: ChatStreamEvent,
    ) -> Result<(), Failure> {
        self.take_faults(conversation);
        match event {
            ChatStreamEvent::Chunk(chunk) => {
                // Models often start with blank lines, which would make a block of nothing.
                let is_first = conversation.items()[self.message].text.is_empty();
                let text = if is_first {
                    chunk.content.trim_start_matches(['\r', '\n'])
                } else {
                    &chunk.content
                };
                conversation.write(self.message, Voice::Answer, text);
            }
            ChatStreamEvent::ReasoningChunk(chunk) => {
                let index = *self
                    .reasoning
                    .get_or_insert_with(|| conversation.push(json!({ "role": "reasoning" })));
                conversation.write(index, Voice::Reasoning, &chunk.content);
            }
            ChatStreamEvent::ToolCallChunk(chunk) => {
                self.extend_call(conversation, chunk.tool_call)?
            }
            ChatStreamEvent::End(end) => self.end = Some(end),
            _ => {}
        }
        Ok(())
    }

    /// The response has ended. Gives the calls that it asks for.
    pub fn finish(
        mut self,
        conversation: &mut Conversation,
        is_first: bool,
    ) -> Result<Vec<Call>, Failure> {
        let end = self.end.take().ok_or(Failure::Cut)?;
        if let Some(StopReason::MaxTokens(reason) | StopReason::ContentFilter(reason)) =
            &end.captured_stop_reason
        {
            return Err(Failure::Early(reason.clone()));
        }
        if self.calls.is_empty() {
            let is_empty = is_first && conversation.items()[self.message].text.trim().is_empty();
            return if is_empty {
                Err(Failure::malformed("an empty answer"))
            } else {
                Ok(Vec::new())
            };
        }
        let mut thoughts = end.captured_content.map_or_default(|content| content.into_parts());
        if thoughts.is_empty() {
            thoughts.extend(end.captured_reasoning_content.map(ContentPart::ReasoningContent));
        }
        if !thoughts.is_empty() {
            conversation.edit(self.message).value["thoughts"] = json!(thoughts);
        }
        Ok(self.calls)
    }

    fn extend_call(
        &mut self,
        conversation: &mut Conversation,
        piece: ToolCall,
    ) -> Result<(), Failure> {
        let ToolCall { call_id: id, fn_name: name, fn_arguments, .. } = piece;
        let by_id = self.calls.iter().position(|call| call.id == id);
        let index = if name.is_empty() {
            // A piece that has no id of its own comes with `call_` and the index of its call.
            let by_index = id.strip_prefix("call_").and_then(|index| index.parse().ok());
            let index = by_index.filter(|index| *index < self.calls.len()).or(by_id);
            index
                .or(self.calls.len().checked_sub(1))
                .ok_or_else(|| Failure::malformed("a call with no name"))?
        } else {
            by_id.map_or_else(|| self.start_call(conversation, id, name), Ok)?
        };
        let call = &mut self.calls[index];
        let known = if self.repeats_arguments { call.arguments.len() } else { 0 };
        let delta = fn_arguments.as_str().and_then(|text| text.get(known..)).unwrap_or_default();
        call.arguments.push_str(delta);
        if call.arguments.len() > MOST_BYTES {
            return Err(Failure::too_large());
        }
        if call.name == RENDER {
            call.surfaces.feed(conversation, delta);
            self.rendering = index;
        }
        Ok(())
    }

    fn start_call(
        &mut self,
        conversation: &mut Conversation,
        id: String,
        name: String,
    ) -> Result<usize, Failure> {
        if self.calls.len() == MOST_CALLS {
            return Err(Failure::malformed(format!("over {MOST_CALLS} calls in one answer")));
        }
        let block = (name != RENDER && name != SHOW).then(|| {
            conversation.tool(
                None,
                Tool { name: name.clone(), status: ToolStatus::Pending, args: None, result: None },
            )
        });
        let id = if id.is_empty() { conversation.new_id().to_string() } else { id };
        self.calls.push(Call { id, name, block, ..Call::default() });
        Ok(self.calls.len() - 1)
    }

    /// What the gateway found wrong with the last event's output is the last rendering call's.
    fn take_faults(&mut self, conversation: &mut Conversation) {
        if let Some(call) = self.calls.get_mut(self.rendering) {
            call.faults.append(&mut conversation.faults);
        }
    }
}
