//! Builds a `RunAgentInput` from the conversation.

use std::{collections::HashMap, time::SystemTime};

use agui_gateway::UserEvent;
use chrono::DateTime;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{
    INTERRUPTED,
    conversation::{Asked, Conversation},
    session::{self, Input, News, THREAD},
};

pub(super) const STATE: &str = "state";
const RESUME: &str = "resume";
const FORWARDED: &str = "forwarded";

/// What is kept about a question.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum About {
    Interrupt {
        id: String,
        call: Option<String>,
        expires: Option<String>,
        has_form: bool,
    },
    /// A tool that the agent leaves to its client.
    Call(String),
}

/// The outcome of an interrupt. It is kept until the run has got past it, for a retry.
#[derive(Serialize, Deserialize)]
pub(super) struct Resume {
    id: String,
    pub call: Option<String>,
    /// The payload, unless the interrupt is cancelled.
    payload: Vec<Value>,
    /// Whether a run that carried it has started.
    pub is_delivered: bool,
}

impl Resume {
    pub fn all(conversation: &Conversation) -> Vec<Self> {
        Vec::deserialize(conversation.note(RESUME)).unwrap_or_default()
    }

    pub fn keep(conversation: &mut Conversation, all: Vec<Self>) {
        conversation.set_note(RESUME, json!((!all.is_empty()).then_some(all)));
    }

    pub fn is_refusal(&self) -> bool {
        self.payload.first().is_none_or(|payload| payload["approved"] == false)
    }
}

/// Puts what the user did into the history.
pub(super) fn prepare(conversation: &mut Conversation, input: Input, now: SystemTime) {
    let Input::New(news, questions) = input else {
        let has_calls = |message: &Value| message["toolCalls"].is_array();
        let is_resuming = !Resume::all(conversation).is_empty();
        return conversation.rewind(|message| {
            message["role"] == "user"
                || message["role"] == "tool"
                || is_resuming && has_calls(message)
        });
    };
    // The agent still waits for what never reached it, but must not act on it this late.
    let mut resume = Resume::all(conversation);
    resume.retain(|entry| !entry.is_delivered);
    resume.iter_mut().for_each(|entry| entry.payload.clear());
    resume.extend(questions.iter().filter_map(|asked| settle(conversation, asked, now)));
    Resume::keep(conversation, resume);
    let mut forwarded = Value::Null;
    match news {
        News::Prompt(text) => {
            let id = conversation.new_id();
            conversation.push(json!({ "id": id, "role": "user", "content": text }));
        }
        News::Action(event) => forwarded = log_action(conversation, &event),
        News::Answers => {}
    }
    conversation.set_note(FORWARDED, forwarded);
}

fn settle(conversation: &mut Conversation, asked: &Asked, now: SystemTime) -> Option<Resume> {
    match About::deserialize(&asked.about).ok()? {
        About::Call(call) => {
            push_result(conversation, &call, asked.answer()?["answer"].as_str()?);
            None
        }
        About::Interrupt { id, call, expires, has_form } => {
            let expires = expires.and_then(|time| DateTime::parse_from_rfc3339(&time).ok());
            let has_expired = expires.is_some_and(|time| SystemTime::from(time) <= now);
            let is_given = |answer: &&Value| has_form || answer["approved"] == true;
            let payload = asked.answer().filter(is_given).filter(|_| !has_expired).cloned();
            Some(Resume { id, call, payload: payload.into_iter().collect(), is_delivered: false })
        }
    }
}

pub(super) fn push_result(conversation: &mut Conversation, call: &str, content: &str) {
    let id = conversation.new_id();
    conversation.push(json!({ "id": id, "role": "tool", "toolCallId": call, "content": content }));
}

/// Tells of an action in both ways that A2UI's middleware does: as a call of `log_a2ui_event` in
/// the history, for a model, and in the `forwardedProps` that this gives, for code.
fn log_action(conversation: &mut Conversation, event: &UserEvent) -> Value {
    let (arguments, forwarded) = match event.data.get("action") {
        Some(action) if agui_protocol::a2ui::is_message(&event.data) => {
            let mut forwarded = event.data["metadata"].as_object().cloned().unwrap_or_default();
            forwarded.insert("a2uiAction".into(), json!({ "userAction": action }));
            (action.clone(), forwarded.into())
        }
        _ => (session::action(event), json!({ "action": session::action(event) })),
    };
    let (id, call) = (conversation.new_id(), conversation.new_id());
    let function = json!({ "name": "log_a2ui_event", "arguments": arguments.to_string() });
    let calls = json!([{ "id": call, "type": "function", "function": function }]);
    conversation.push(json!({ "id": id, "role": "assistant", "content": "", "toolCalls": calls }));
    push_result(conversation, &call, &session::describe(event));
    forwarded
}

pub(super) fn body(conversation: &mut Conversation) -> Value {
    let run = conversation.new_id();
    let or_empty = |name| {
        Some(conversation.note(name)).filter(|it| !it.is_null()).cloned().unwrap_or(json!({}))
    };
    let (thread, resume) = (conversation.note(THREAD), Resume::all(conversation));
    let mut body = json!({
        "threadId": thread,
        "runId": format!("{}-{run}", thread.as_str().unwrap_or_default()),
        "protocolVersion": "1.0",
        "state": or_empty(STATE),
        "messages": messages(conversation, &resume),
        "tools": [],
        "context": [],
        "forwardedProps": or_empty(FORWARDED),
    });
    let entry = |Resume { id, payload, .. }: &Resume| match payload.first() {
        Some(payload) => json!({ "interruptId": id, "status": "resolved", "payload": payload }),
        None => json!({ "interruptId": id, "status": "cancelled" }),
    };
    if !resume.is_empty() {
        body["resume"] = resume.iter().map(entry).collect();
    }
    body
}

/// Models insist that each call is followed at once by its result. So a late result moves up, and
/// a call that a Stop or a crash left without one is given one, unless it is being resumed.
fn messages(conversation: &Conversation, resume: &[Resume]) -> Vec<Value> {
    let mut groups: Vec<Vec<Value>> = Vec::new();
    let mut callers = HashMap::new();
    for item in conversation.items() {
        let message = item.with_text("content");
        match item.value["toolCallId"].as_str().and_then(|call| callers.get(call)) {
            Some(&group) => Vec::push(&mut groups[group], message),
            None if message["role"] == "activity" || is_empty_answer(&message) => {}
            None => {
                callers.extend(calls(&item.value).map(|call| (call, groups.len())));
                groups.push(vec![message]);
            }
        }
    }
    for (index, group) in groups.iter_mut().enumerate() {
        let is_resumed = |call: &str| {
            callers.get(call) == Some(&index)
                && resume.iter().any(|it| it.call.as_deref() == Some(call))
        };
        let is_open =
            |call: &&str| !is_resumed(call) && group.iter().all(|it| it["toolCallId"] != *call);
        let missing = calls(&group[0]).filter(is_open).map(|call| {
            let id = format!("{call}-result-{index}");
            json!({ "id": id, "role": "tool", "toolCallId": call, "content": INTERRUPTED, "error": INTERRUPTED })
        });
        let missing: Vec<_> = missing.collect();
        group.extend(missing);
    }
    groups.concat()
}

fn is_empty_answer(message: &Value) -> bool {
    message["role"] == "assistant"
        && message["content"].as_str().is_none_or(str::is_empty)
        && calls(message).next().is_none()
}

/// The ids of a message's tool calls.
pub(super) fn calls(message: &Value) -> impl Iterator<Item = &str> {
    message["toolCalls"].as_array().into_iter().flatten().filter_map(|call| call["id"].as_str())
}
