//! Turns the events of one AG-UI run into changes to the conversation.

use std::collections::HashMap;

use agui_protocol::ToolStatus;
use serde_json::{Map, Value, json};

use super::{
    activity::{self, Activities},
    calls::Calls,
    event::{Event, Interrupt, Outcome},
    request::{self, About, Resume},
};
use crate::{
    conversation::{Ask, Conversation, Item, Voice},
    failure::Failure,
    session::Translator,
};

pub(super) struct Run {
    /// The index of each message of this run, by whether it is reasoning and its id. Agents reuse
    /// ids from one run to the next.
    messages: HashMap<(bool, String), usize>,
    /// The ids that a chunk with none continues.
    last_text: String,
    last_reasoning: String,
    last_call: Option<String>,
    calls: Calls,
    activities: Activities,
    outcome: Option<Outcome>,
}

pub(super) enum Ending {
    Done,
    Cancelled,
    /// The history has a result that the agent waits for.
    Again,
}

impl Translator for Run {
    fn handle(&mut self, conversation: &mut Conversation, data: &str) -> Result<(), Failure> {
        // Some servers end every stream as OpenAI's do.
        if data == "[DONE]" {
            return Ok(());
        }
        let event = serde_json::from_str(data)?;
        if !matches!(event, Event::ToolCallChunk { .. } | Event::Other) {
            self.end_chunked_call(conversation);
        }
        self.apply(conversation, event)
    }

    fn is_over(&self) -> bool {
        self.outcome.is_some()
    }
}

impl Run {
    pub fn new(conversation: &mut Conversation) -> Self {
        Self {
            messages: HashMap::new(),
            last_text: conversation.new_id().to_string(),
            last_reasoning: conversation.new_id().to_string(),
            last_call: None,
            calls: Calls::resumed(conversation),
            activities: Activities::default(),
            outcome: None,
        }
    }

    /// The response has ended.
    pub fn finish(
        mut self,
        conversation: &mut Conversation,
        faults: &[String],
    ) -> Result<Ending, Failure> {
        let outcome = self.outcome.take().ok_or(Failure::Cut)?;
        Resume::keep(conversation, Vec::new());
        if outcome.r#type == "cancelled" {
            return Ok(Ending::Cancelled);
        }
        self.activities.finish(conversation);
        let is_interrupted = !outcome.interrupts.is_empty();
        outcome.interrupts.into_iter().for_each(|interrupt| self.ask(conversation, interrupt));
        let pending = outcome.pending_tool_call_ids.as_deref();
        let again = self.calls.settle(conversation, pending, faults) && !is_interrupted;
        Ok(if again { Ending::Again } else { Ending::Done })
    }

    fn apply(&mut self, conversation: &mut Conversation, event: Event) -> Result<(), Failure> {
        let it = conversation;
        match event {
            Event::RunStarted {} => {
                self.outcome = None;
                let mut resume = Resume::all(it);
                resume.iter_mut().for_each(|entry| entry.is_delivered = true);
                Resume::keep(it, resume);
            }
            Event::RunFinished { outcome } => {
                self.calls.end_all(it);
                self.outcome = Some(outcome.unwrap_or_default());
            }
            Event::RunError { message } => {
                return Err(Failure::Reported(message.unwrap_or_default()));
            }

            Event::TextMessageStart { message_id, role } => {
                self.write(it, message_id, role.as_deref().unwrap_or("assistant"), "");
            }
            Event::TextMessageContent { message_id, delta } => {
                self.write(it, message_id, "assistant", &delta)
            }
            Event::TextMessageChunk { message_id, role, delta } => {
                message_id.into_iter().for_each(|id| self.last_text = id);
                let role = role.as_deref().unwrap_or("assistant");
                self.write(it, self.last_text.clone(), role, &delta.unwrap_or_default());
            }
            Event::ReasoningMessageStart { message_id } => {
                self.write(it, message_id, "reasoning", "")
            }
            Event::ReasoningMessageContent { message_id, delta } => {
                self.write(it, message_id, "reasoning", &delta)
            }
            Event::ReasoningMessageChunk { message_id, delta } => {
                message_id.into_iter().for_each(|id| self.last_reasoning = id);
                self.write(
                    it,
                    self.last_reasoning.clone(),
                    "reasoning",
                    &delta.unwrap_or_default(),
                );
            }
            Event::ThinkingTextMessageStart {} => self.last_reasoning = it.new_id().to_string(),
            Event::ReasoningEncryptedValue { subtype, entity_id, encrypted_value } => {
                self.encrypted(it, &subtype, &entity_id, encrypted_value);
            }
            Event::MessagesSnapshot { messages } => self.snapshot(it, messages),

            Event::ToolCallStart { tool_call_id, tool_call_name, parent_message_id } => {
                self.start_call(it, &tool_call_id, tool_call_name, parent_message_id);
            }
            Event::ToolCallArgs { tool_call_id, delta } => {
                self.calls.extend(it, &tool_call_id, &delta)?
            }
            Event::ToolCallEnd { tool_call_id } => self.calls.end(it, &tool_call_id),
            Event::ToolCallChunk { tool_call_id, tool_call_name, parent_message_id, delta } => {
                let unnamed =
                    || Failure::malformed("the first chunk of a call lacks its id or name");
                let id = tool_call_id.or(self.last_call.clone()).ok_or_else(unnamed)?;
                if !self.calls.knows(&id) {
                    self.end_chunked_call(it);
                    self.start_call(
                        it,
                        &id,
                        tool_call_name.ok_or_else(unnamed)?,
                        parent_message_id,
                    );
                }
                self.calls.extend(it, &id, &delta.unwrap_or_default())?;
                self.last_call = Some(id);
            }
            Event::ToolCallResult { message_id, tool_call_id, content } => {
                self.calls.result(it, &tool_call_id, &content);
                it.push(json!({ "id": message_id, "role": "tool", "toolCallId": tool_call_id, "content": content }));
            }

            Event::StateSnapshot { snapshot } => activity::set_state(it, snapshot),
            Event::StateDelta { delta } => activity::patch_state(it, &delta)?,
            Event::ActivitySnapshot { message_id, activity_type, content, replace } => {
                self.activities.snapshot(
                    it,
                    &message_id,
                    &activity_type,
                    content,
                    replace != Some(false),
                );
            }
            Event::ActivityDelta { message_id, activity_type, patch } => {
                self.activities.delta(it, &message_id, &activity_type, &patch)?;
            }
            Event::StepStarted { step_name } => self.activities.start_step(it, step_name),
            Event::StepFinished { step_name } => self.activities.finish_step(it, &step_name),
            Event::SubagentStarted { subagent_run_id, name, description } => {
                self.activities.start_subagent(it, subagent_run_id, name, description);
            }
            Event::SubagentFinished { subagent_run_id, result, outcome } => {
                let is_suspended = outcome.is_some_and(|outcome| outcome["type"] == "suspended");
                let status = if is_suspended { ToolStatus::Stopped } else { ToolStatus::Done };
                self.activities.end_subagent(it, &subagent_run_id, status, result);
            }
            Event::SubagentError { subagent_run_id } => {
                self.activities.end_subagent(it, &subagent_run_id, ToolStatus::Failed, None);
            }
            Event::Other => {}
        }
        Ok(())
    }

    fn message(&mut self, conversation: &mut Conversation, id: String, role: &str) -> usize {
        *self.messages.entry((role == "reasoning", id)).or_insert_with_key(|(_, id)| {
            conversation.push(json!({ "id": id, "role": role, "content": "" }))
        })
    }

    fn write(&mut self, conversation: &mut Conversation, id: String, role: &str, delta: &str) {
        let index = self.message(conversation, id, role);
        match voice(&conversation.items()[index].value) {
            Some(voice) => conversation.write(index, voice, delta),
            None => {
                if let Value::String(text) = &mut conversation.edit(index).value["content"] {
                    text.push_str(delta);
                }
            }
        }
    }

    fn start_call(
        &mut self,
        conversation: &mut Conversation,
        id: &str,
        name: String,
        parent: Option<String>,
    ) {
        let parent = self.message(conversation, parent.unwrap_or_else(|| id.into()), "assistant");
        self.calls.start(conversation, id, name, Some(parent));
    }

    fn end_chunked_call(&mut self, conversation: &mut Conversation) {
        if let Some(id) = self.last_call.take() {
            self.calls.end(conversation, &id);
        }
    }

    fn encrypted(
        &mut self,
        conversation: &mut Conversation,
        subtype: &str,
        id: &str,
        value: String,
    ) {
        if subtype == "tool-call" {
            self.calls.end(conversation, id);
            let owner = conversation.find(|message| request::calls(message).any(|call| call == id));
            let calls =
                owner.and_then(|at| conversation.edit(at).value["toolCalls"].as_array_mut());
            if let Some(call) = calls.into_iter().flatten().find(|call| call["id"] == id) {
                call["encryptedValue"] = value.into();
            }
        } else if let Some(index) = conversation.find(|message| message["id"] == id) {
            // pydantic-ai has no other place to say that a result is an error.
            let outcome = serde_json::from_str::<Value>(&value).unwrap_or_default();
            let message = &mut conversation.edit(index).value;
            message["encryptedValue"] = value.into();
            let call = message["toolCallId"].as_str().map(str::to_owned);
            if let Some(call) = call.filter(|_| outcome["pydantic_ai"]["outcome"] == "failed") {
                self.calls.fail(conversation, &call);
            }
        }
    }

    /// Makes these the history. Of what is new in them, only the answer to the latest prompt shows.
    fn snapshot(&mut self, conversation: &mut Conversation, messages: Vec<Map<String, Value>>) {
        self.calls.end_all(conversation);
        let messages: Vec<_> = messages.into_iter().map(Value::Object).collect();
        let same = conversation.items().iter().zip(&messages);
        let same =
            same.take_while(|(item, message)| item.with_text("content") == **message).count();
        let mut old = conversation.split_off(same);
        let is_known =
            |call: &str| old.iter().any(|it| request::calls(&it.value).any(|id| id == call));
        let new_calls =
            messages[same..].iter().flat_map(request::calls).filter(|call| !is_known(call));
        let new_calls: Vec<String> = new_calls.map(Into::into).collect();
        self.messages.retain(|_, index| *index < same);

        let last_prompt = messages.iter().rposition(|message| message["role"] == "user");
        for (index, message) in messages.into_iter().enumerate().skip(same) {
            let is_answer = last_prompt.is_none_or(|prompt| index > prompt);
            self.restore(conversation, &mut old, message, is_answer);
            if is_answer {
                let message = conversation.items()[index].value.clone();
                let calls =
                    request::calls(&message).filter(|id| new_calls.iter().any(|it| it == id));
                calls.for_each(|id| self.calls.adopt(conversation, id));
                match message["toolCallId"].as_str().filter(|id| self.calls.knows(id)) {
                    Some(id) if message["error"].is_string() => self.calls.fail(conversation, id),
                    Some(id) => self.calls.result(conversation, id, &message["content"]),
                    None => {}
                }
            }
        }
    }

    /// Adds a snapshot's message, with the blocks of the one that it stands for. Frameworks often
    /// stream a message under one id and store it under another.
    fn restore(
        &mut self,
        conversation: &mut Conversation,
        old: &mut Vec<Item>,
        mut message: Value,
        is_answer: bool,
    ) {
        let text = message["content"].as_str().unwrap_or_default().to_owned();
        let is_alike = |item: &Item| item.value["role"] == message["role"];
        let by_id = old.iter().position(|item| is_alike(item) && item.value["id"] == message["id"]);
        let by_text =
            || old.iter().position(|item| is_alike(item) && !text.is_empty() && item.text == text);
        let mut item = by_id.or_else(by_text).map_or_default(|index| old.remove(index));
        let voice = voice(&message).filter(|_| is_answer || !item.texts.is_empty());
        if voice.is_some() {
            message["content"] = "".into();
        }
        let id = message["id"].as_str().unwrap_or_default().to_owned();
        item.value = message;
        let index = conversation.push_item(item);
        if let Some(voice) = voice {
            conversation.rewrite(index, voice, &text);
            self.messages.insert((voice == Voice::Reasoning, id), index);
        }
    }

    fn ask(&mut self, conversation: &mut Conversation, interrupt: Interrupt) {
        let Interrupt { id, reason, message, tool_call_id: call, response_schema, expires_at } =
            interrupt;
        let tool = call.as_ref().and_then(|call| self.calls.suspend(conversation, call));
        let (name, arguments) = tool.map(|(name, arguments)| (name, arguments.to_string())).unzip();
        let title = message.or(name).or(reason).unwrap_or_default();
        let description = arguments.filter(|it| !title.contains(it)).unwrap_or_default();
        let about =
            About::Interrupt { id, call, expires: expires_at, has_form: response_schema.is_some() };
        let ask = match response_schema {
            Some(mut schema) => {
                schema.insert("title".into(), title.into());
                if !description.is_empty() {
                    schema.entry("description").or_insert(description.into());
                }
                Ask::Form(schema.into())
            }
            None => Ask::Approval { title, description },
        };
        conversation.ask(ask, json!(about));
    }
}

/// Only these roles show. A system message is the agent's own business.
fn voice(message: &Value) -> Option<Voice> {
    match message["role"].as_str()? {
        "assistant" => Some(Voice::Answer),
        "reasoning" => Some(Voice::Reasoning),
        _ => None,
    }
}
