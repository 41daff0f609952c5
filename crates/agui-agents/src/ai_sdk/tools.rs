//! The chunks about tool calls. Each changes a part, and the page then shows that part's state.

use agui_protocol::{Tool, ToolStatus};
use serde_json::{Value, json};

use super::translate::{copy, string};
use crate::{
    conversation::{Ask, Conversation},
    failure::Failure,
    surface,
};

/// `head` is the index of the message that is being written.
pub(super) fn handle(
    conversation: &mut Conversation,
    head: usize,
    kind: &str,
    chunk: &Value,
) -> Result<(), Failure> {
    let state = match kind {
        "tool-input-start" => "input-streaming",
        "tool-input-available" => "input-available",
        "tool-approval-request" => "approval-requested",
        "tool-approval-response" => "approval-responded",
        "tool-output-available" => "output-available",
        "tool-input-error" | "tool-output-error" => "output-error",
        "tool-output-denied" => "output-denied",
        _ => return Ok(()),
    };
    let index = part(conversation, head, kind, chunk)?;
    let part = &mut conversation.edit(index).value;
    part["state"] = state.into();
    part.as_object_mut().and_then(|part| part.shift_remove("preliminary"));
    copy(
        chunk,
        part,
        &[
            "input",
            "output",
            "preliminary",
            "errorText",
            "providerExecuted",
            "title",
            "toolMetadata",
        ],
    );
    if let Some(metadata) = chunk.get("providerMetadata").filter(|it| !it.is_null()) {
        let is_result = state.starts_with("output");
        part[if is_result { "resultProviderMetadata" } else { "callProviderMetadata" }] =
            metadata.clone();
    }
    if kind == "tool-approval-request" {
        let mut approval = json!({ "id": string(chunk, "approvalId")? });
        copy(chunk, &mut approval, &["inputSchemaInput", "isAutomatic", "signature"]);
        for (from, to) in [("approvalDescriptor", "descriptor"), ("reason", "requestReason")] {
            chunk.get(from).into_iter().for_each(|value| approval[to] = value.clone());
        }
        part["approval"] = approval;
    } else if kind == "tool-approval-response" {
        copy(chunk, &mut part["approval"], &["approved", "reason"]);
    }
    show(conversation, index);
    Ok(())
}

/// Shows again the calls of a message that its user has just approved.
pub(super) fn resume(conversation: &mut Conversation, head: usize) {
    for index in head..conversation.items().len() {
        if conversation.items()[index].value["state"] == "approval-responded" {
            conversation.edit(index).block = None;
            show(conversation, index);
        }
    }
}

/// Puts a question in the place of each call that waits for the user.
pub(super) fn ask(conversation: &mut Conversation, head: usize) {
    for index in head..conversation.items().len() {
        let part = &conversation.items()[index].value;
        let (name, input) = (name(part), &part["input"]);
        let ask = match part["state"].as_str() {
            Some("approval-requested") => {
                let title = part["title"].as_str().unwrap_or(name);
                let title =
                    conversation.pick(format!("Run {title}?"), format!("要运行 {title} 吗？"));
                let reason =
                    part["approval"]["requestReason"].as_str().map(|it| [it, "\n"].concat());
                Ask::Approval {
                    title,
                    description: format!("{}{input}", reason.unwrap_or_default()),
                }
            }
            Some("input-available") if part["providerExecuted"] != true => {
                Ask::for_result(name, input)
            }
            _ => continue,
        };
        if let Some(block) = conversation.edit(index).block.take() {
            conversation.remove(&block);
        }
        conversation.ask(ask, index.into());
    }
}

/// The part that a chunk is about. Models reuse ids, so an input never joins a finished call.
fn part(
    conversation: &mut Conversation,
    head: usize,
    kind: &str,
    chunk: &Value,
) -> Result<usize, Failure> {
    let parts = &conversation.items()[head..];
    let found = if kind == "tool-approval-response" {
        let id = string(chunk, "approvalId")?;
        parts.iter().rposition(|part| part.value["approval"]["id"] == id)
    } else {
        let id = string(chunk, "toolCallId")?;
        parts.iter().rposition(|part| part.value["toolCallId"] == id)
    };
    let is_input = kind.starts_with("tool-input");
    if let Some(at) = found.filter(|at| {
        !is_input || parts[*at].value["state"].as_str().is_some_and(|it| it.starts_with("input"))
    }) {
        return Ok(head + at);
    }
    if !is_input {
        return Err(Failure::malformed(format!("`{kind}` for a call that never started")));
    }
    let (id, name) = (string(chunk, "toolCallId")?, string(chunk, "toolName")?);
    Ok(conversation.push(match chunk["dynamic"] == true {
        true => json!({ "type": "dynamic-tool", "toolName": name, "toolCallId": id }),
        false => json!({ "type": format!("tool-{name}"), "toolCallId": id }),
    }))
}

fn show(conversation: &mut Conversation, index: usize) {
    let item = &conversation.items()[index];
    let (part, block) = (&item.value, item.block.clone());
    let status = match part["state"].as_str() {
        Some("approval-requested") => ToolStatus::Pending,
        Some("approval-responded") if part["approval"]["approved"] != true => ToolStatus::Stopped,
        Some("output-available") if part["preliminary"] != true => ToolStatus::Done,
        // Its `errorText` is an exception's, and so stays off the page.
        Some("output-error") => ToolStatus::Failed,
        Some("output-denied") => ToolStatus::Stopped,
        _ => ToolStatus::Running,
    };
    let (name, args) = (name(part).into(), part.get("input").cloned());
    let mut result = part.get("output").filter(|_| status != ToolStatus::Failed).cloned();
    let surfaces = result.take_if(|output| output["a2ui_operations"].is_array());
    let block = conversation.tool(block, Tool { name, status, args, result });
    conversation.edit(index).block = Some(block);
    surfaces.iter().for_each(|output| surface::apply_news(conversation, &Value::Null, output));
}

fn name(part: &Value) -> &str {
    let of_type = part["type"].as_str().and_then(|it| it.strip_prefix("tool-"));
    of_type.or(part["toolName"].as_str()).unwrap_or_default()
}
