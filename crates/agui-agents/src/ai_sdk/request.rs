//! Builds the request that `useChat` would send.

use serde_json::{Value, json};

use crate::{
    INTERRUPTED,
    conversation::{Asked, Conversation},
    session::{self, Input, News, THREAD},
};

/// The action that the latest turn is about.
const ACTION: &str = "action";
/// What was wrong with the A2UI of the turn before it.
const ERRORS: &str = "a2uiErrors";

pub(super) fn body(conversation: &mut Conversation, input: Input) -> Value {
    match input {
        Input::New(news, questions) => {
            questions.iter().for_each(|asked| settle(conversation, asked));
            conversation.set_note(ACTION, Value::Null);
            let errors = conversation.take_rejections();
            conversation.set_note(ERRORS, json!((!errors.is_empty()).then_some(errors)));
            match news {
                News::Prompt(text) => say(conversation, &text),
                News::Action(event) => {
                    say(conversation, &session::describe(&event));
                    conversation.set_note(ACTION, session::action(&event));
                }
                News::Answers => {}
            }
        }
        Input::Retry => {
            let prompt =
                conversation.find(|item| item["role"] == "user").map_or(0, |head| head + 2);
            let is_settled = |part: &Value| {
                part["state"]
                    .as_str()
                    .is_some_and(|it| it.starts_with("output") || it == "approval-responded")
            };
            let tool = conversation.find(is_settled).map_or(0, |index| index + 1);
            conversation.split_off(prompt.max(tool).min(conversation.items().len()));
            close_calls(conversation, true);
        }
    }
    let messages = messages(conversation);
    let continued =
        messages.last().filter(|last| last["role"] == "assistant").map(|last| last["id"].clone());
    let mut body = json!({ "id": conversation.note(THREAD), "messages": messages, "trigger": "submit-message" });
    continued.into_iter().for_each(|id| body["messageId"] = id);
    for name in [ACTION, ERRORS].into_iter().filter(|name| !conversation.note(name).is_null()) {
        body[name] = conversation.note(name).clone();
    }
    body
}

/// A question is about the part with this index.
fn settle(conversation: &mut Conversation, asked: &Asked) {
    let index = asked.about.as_u64().and_then(|index| usize::try_from(index).ok());
    let index = index.filter(|index| *index < conversation.items().len());
    let Some((index, answer)) = index.zip(asked.answer()) else { return };
    let part = &mut conversation.edit(index).value;
    if part["state"] == "approval-requested" {
        part["state"] = "approval-responded".into();
        part["approval"]["approved"] = answer["approved"].clone();
    } else {
        part["state"] = "output-available".into();
        part["output"] = answer["answer"].clone();
    }
}

fn say(conversation: &mut Conversation, text: &str) {
    close_calls(conversation, false);
    let id = conversation.new_id();
    conversation.push(json!({ "id": id, "role": "user" }));
    conversation.push(json!({ "type": "text", "text": text }));
}

/// The SDK refuses a history in which a call has no outcome.
fn close_calls(conversation: &mut Conversation, keeps_approvals: bool) {
    for index in 0..conversation.items().len() {
        let part = &conversation.items()[index].value;
        let is_denied = match part["state"].as_str() {
            Some("approval-responded") if keeps_approvals => continue,
            Some("approval-requested" | "approval-responded") => {
                part["approval"]["approved"] != true
            }
            Some("input-available") => false,
            _ => continue,
        };
        let part = &mut conversation.edit(index).value;
        if is_denied {
            part["state"] = "output-denied".into();
            part["approval"]["approved"] = false.into();
        } else {
            part["state"] = "output-error".into();
            part["errorText"] = INTERRUPTED.into();
        }
    }
}

fn messages(conversation: &Conversation) -> Vec<Value> {
    let mut messages: Vec<(Value, Vec<Value>)> = Vec::new();
    for item in conversation.items() {
        match messages.last_mut() {
            _ if item.value.get("type").is_none() => {
                messages.push((item.value.clone(), Vec::new()))
            }
            Some((_, parts)) if item.value["state"] != "input-streaming" => {
                parts.push(item.with_text("text"))
            }
            _ => {}
        }
    }
    messages.retain(|(_, parts)| parts.iter().any(|part| part["type"] != "step-start"));
    let whole = |(mut head, parts): (Value, Vec<Value>)| {
        head["parts"] = parts.into();
        head
    };
    messages.into_iter().map(whole).collect()
}
