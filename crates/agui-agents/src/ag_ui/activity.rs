//! What an agent shows of its work besides messages: state, activities, steps and sub-agents.

use agui_protocol::{Id, Tool, ToolStatus};
use indexmap::IndexMap;
use json_patch::PatchOperation;
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::STATE;
use crate::{conversation::Conversation, failure::Failure, sse::MOST_BYTES, surface};

const SURFACE: &str = "a2ui-surface";
/// The latest steps that are listed. A graph that loops has no end of them.
const MOST_STEPS: usize = 50;

#[derive(Default)]
pub(super) struct Activities {
    /// The activities that show as tool calls: their blocks, their types and what they show.
    plain: IndexMap<Id, (String, Option<Value>)>,
    steps: Vec<(String, bool)>,
    steps_block: Option<Id>,
    subagents: IndexMap<String, (Id, String)>,
}

pub(super) fn set_state(conversation: &mut Conversation, state: Value) {
    conversation.share("main", &state);
    conversation.set_note(STATE, state);
}

pub(super) fn patch_state(conversation: &mut Conversation, delta: &[Value]) -> Result<(), Failure> {
    let state = Some(conversation.note(STATE)).filter(|state| !state.is_null());
    if let Some(state) = patched(state.cloned().unwrap_or(json!({})), delta)? {
        set_state(conversation, state);
    }
    Ok(())
}

/// Applies a JSON Patch whole, or else not at all. Operations of unknown kinds are dropped.
fn patched(mut value: Value, patch: &[Value]) -> Result<Option<Value>, Failure> {
    let mut copied = 0;
    for operation in patch.iter().filter_map(|it| PatchOperation::deserialize(it).ok()) {
        // Only these two can make a value far larger or deeper than the patch is.
        let moved = match &operation {
            PatchOperation::Copy(copy) => Some((&copy.from, &copy.path)),
            PatchOperation::Move(moved) => Some((&moved.from, &moved.path)),
            _ => None,
        };
        if let Some((Some(part), to)) = moved.map(|(from, to)| (value.pointer(from.as_str()), to)) {
            copied += part.to_string().len();
            if copied > MOST_BYTES / 16 || to.count() + depth(part) > agui_protocol::Limits::NESTING
            {
                return Err(Failure::malformed("a patch that copies too much, or nests too deep"));
            }
        }
        if operation.path().count() > agui_protocol::Limits::NESTING {
            return Err(Failure::malformed("a patch that nests too deep"));
        }
        if let Err(error) = json_patch::patch(&mut value, &[operation]) {
            tracing::warn!(cause = %error.kind, "a patch does not apply, so the old value stays");
            return Ok(None);
        }
    }
    Ok(Some(value))
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(map) => 1 + map.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

impl Activities {
    pub fn snapshot(
        &mut self,
        conversation: &mut Conversation,
        id: &str,
        kind: &str,
        content: Value,
        replace: bool,
    ) {
        let key = format!("activity:{id}");
        let old = conversation.note(&key).clone();
        if !replace && !old.is_null() {
            return;
        }
        let block = old["block"].as_str().map_or_else(|| conversation.new_id(), Id::from);
        if kind == SURFACE && content["a2ui_operations"].is_array() {
            if self.plain.shift_remove(&block).is_some() {
                conversation.remove(&block);
            }
            surface::apply_news(conversation, &old["content"], &content);
        } else if let Some(name) = conversation.component_named(kind) {
            conversation.component(&block, &name, content.clone());
        } else if kind == SURFACE && content["status"] == "failed" {
            self.plain.shift_remove(&block);
            conversation.end_tool(&block, kind, ToolStatus::Failed, None);
        } else {
            // A surface that is being built tells of its errors, which are not for the page.
            let shown = (kind != SURFACE).then(|| content.clone());
            conversation.end_tool(&block, kind, ToolStatus::Running, shown.clone());
            self.plain.insert(block.clone(), (kind.into(), shown));
        }
        conversation.set_note(&key, json!({ "block": block, "content": content }));
    }

    pub fn delta(
        &mut self,
        conversation: &mut Conversation,
        id: &str,
        kind: &str,
        patch: &[Value],
    ) -> Result<(), Failure> {
        let Some(old) = conversation.note(&format!("activity:{id}")).get("content") else {
            return Ok(());
        };
        if let Some(content) = patched(old.clone(), patch)? {
            self.snapshot(conversation, id, kind, content, true);
        }
        Ok(())
    }

    pub fn start_step(&mut self, conversation: &mut Conversation, name: String) {
        self.steps.push((name, false));
        self.steps.drain(..self.steps.len().saturating_sub(MOST_STEPS));
        self.show_steps(conversation);
    }

    pub fn finish_step(&mut self, conversation: &mut Conversation, name: &str) {
        if let Some((_, is_done)) = self.steps.iter_mut().rfind(|step| step.0 == name && !step.1) {
            *is_done = true;
            self.show_steps(conversation);
        }
    }

    pub fn start_subagent(
        &mut self,
        conversation: &mut Conversation,
        id: String,
        name: String,
        task: Option<String>,
    ) {
        let (status, args) = (ToolStatus::Running, task.map(Value::from));
        let block =
            conversation.tool(None, Tool { name: name.clone(), status, args, result: None });
        self.subagents.insert(id, (block, name));
    }

    pub fn end_subagent(
        &mut self,
        conversation: &mut Conversation,
        id: &str,
        status: ToolStatus,
        result: Option<Value>,
    ) {
        if let Some((block, name)) = self.subagents.swap_remove(id) {
            conversation.end_tool(&block, &name, status, result);
        }
    }

    /// The run has finished, and with it all that has no event of its own to say so.
    pub fn finish(&mut self, conversation: &mut Conversation) {
        for (block, (kind, shown)) in self.plain.drain(..) {
            conversation.end_tool(&block, &kind, ToolStatus::Done, shown);
        }
        if self.steps.iter().any(|(_, is_done)| !is_done) {
            self.steps.iter_mut().for_each(|(_, is_done)| *is_done = true);
            self.show_steps(conversation);
        }
    }

    fn show_steps(&mut self, conversation: &mut Conversation) {
        let block = self.steps_block.get_or_insert_with(|| conversation.new_id());
        let props = |open: &str| {
            let step = |(title, is_done): &(String, bool)| json!({ "title": title, "status": if *is_done { "completed" } else { open } });
            json!({ "steps": self.steps.iter().map(step).collect::<Vec<_>>() })
        };
        conversation.component(block, "steps", props("running"));
        let is_open = self.steps.iter().any(|(_, is_done)| !is_done);
        conversation.if_cut_short(block, "steps", is_open.then(|| props("failed")));
    }
}
