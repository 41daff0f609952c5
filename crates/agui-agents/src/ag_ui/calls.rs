//! The tool calls of a run.

use agui_protocol::{Id, Tool, ToolStatus};
use indexmap::IndexMap;
use serde_json::{Value, json};

use super::request::{self, About, Resume};
use crate::{
    conversation::{Ask, Conversation, arguments},
    failure::Failure,
    surface::{self, RENDER, Surfaces},
};

#[derive(Default)]
pub(super) struct Calls(IndexMap<String, Call>);

#[derive(Default)]
struct Call {
    name: String,
    arguments: String,
    /// The message that it joins once its arguments are complete.
    parent: Option<usize>,
    block: Option<Id>,
    surfaces: Surfaces,
    has_result: bool,
    is_refused: bool,
}

impl Calls {
    /// Shows the calls that an answer lets go on. No event of this run starts them.
    pub fn resumed(conversation: &mut Conversation) -> Self {
        let mut calls = Self::default();
        for entry in Resume::all(conversation) {
            if let Some(call) = entry.call.as_ref().and_then(|id| calls.recall(conversation, id)) {
                call.is_refused = entry.is_refusal();
                if !call.is_refused {
                    call.show(conversation, ToolStatus::Running, None);
                }
            }
        }
        calls
    }

    pub fn knows(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    pub fn start(
        &mut self,
        conversation: &mut Conversation,
        id: &str,
        name: String,
        parent: Option<usize>,
    ) {
        let mut call = Call { name, parent, ..Call::default() };
        call.show(conversation, ToolStatus::Running, None);
        self.0.insert(id.into(), call);
    }

    pub fn extend(
        &mut self,
        conversation: &mut Conversation,
        id: &str,
        delta: &str,
    ) -> Result<(), Failure> {
        let call = self.0.get_mut(id);
        let call =
            call.ok_or_else(|| Failure::malformed("arguments for a call that never started"))?;
        call.arguments.push_str(delta);
        if call.arguments.len() > crate::sse::MOST_BYTES {
            return Err(Failure::too_large());
        }
        if call.name == RENDER {
            call.surfaces.feed(conversation, delta);
        }
        Ok(())
    }

    pub fn end(&mut self, conversation: &mut Conversation, id: &str) {
        let Some(call) = self.0.get_mut(id) else { return };
        let Some(parent) = call.parent.take() else { return };
        let function = json!({ "name": call.name, "arguments": call.arguments });
        let listed = &mut conversation.edit(parent).value["toolCalls"];
        let mut calls = listed.as_array_mut().map_or_default(std::mem::take);
        calls.push(json!({ "id": id, "type": "function", "function": function }));
        *listed = calls.into();
        call.begin(conversation);
    }

    /// Calls that come in chunks have no event that ends them.
    pub fn end_all(&mut self, conversation: &mut Conversation) {
        let open = self.0.iter().filter(|(_, call)| call.parent.is_some());
        let open: Vec<_> = open.map(|(id, _)| id.clone()).collect();
        open.iter().for_each(|id| self.end(conversation, id));
    }

    /// Shows a call that is in the history, though no event has told of it.
    pub fn adopt(&mut self, conversation: &mut Conversation, id: &str) {
        if let Some(call) = self.recall(conversation, id) {
            call.begin(conversation);
        }
    }

    pub fn result(&mut self, conversation: &mut Conversation, id: &str, content: &Value) {
        self.end(conversation, id);
        let mut resume = Resume::all(conversation);
        resume.retain(|entry| entry.call.as_deref() != Some(id));
        Resume::keep(conversation, resume);
        let Some(call) = self.recall(conversation, id).filter(|call| !call.has_result) else {
            return;
        };
        call.has_result = true;
        let text = content.as_str().filter(|text| text.starts_with(['{', '[']));
        let result = text.map_or_else(|| content.clone(), arguments);
        let has_surfaces = result["a2ui_operations"].is_array();
        let status = if call.is_refused { ToolStatus::Stopped } else { ToolStatus::Done };
        call.show(conversation, status, (!has_surfaces).then(|| result.clone()));
        if has_surfaces {
            surface::apply_news(conversation, &Value::Null, &result);
        }
    }

    /// Takes back a result that is an exception's text.
    pub fn fail(&mut self, conversation: &mut Conversation, id: &str) {
        if let Some(call) = self.recall(conversation, id) {
            call.has_result = true;
            call.show(conversation, ToolStatus::Failed, None);
        }
    }

    /// Takes a call off the page while a question stands for it, and gives its name and arguments.
    pub fn suspend(
        &mut self,
        conversation: &mut Conversation,
        id: &str,
    ) -> Option<(String, Value)> {
        self.recall(conversation, id)?;
        let call = self.0.shift_remove(id)?;
        call.block.iter().for_each(|block| conversation.remove(block));
        Some((call.name, arguments(&call.arguments)))
    }

    /// Deals with the calls that the agent has left to its client: a surface gets the verdict on
    /// it, and the user is asked for any other result. Gives whether to call the agent again now.
    pub fn settle(
        &mut self,
        conversation: &mut Conversation,
        pending: Option<&[String]>,
        faults: &[String],
    ) -> bool {
        let open = self.0.iter().filter(|(_, call)| !call.has_result && !call.is_refused);
        let open: Vec<_> = open.map(|(id, call)| (id.clone(), call.name == RENDER)).collect();
        let (mut has_rendered, mut has_asked) = (false, false);
        for (id, is_surface) in open {
            let is_pending = pending.is_some_and(|pending| pending.contains(&id));
            if is_surface {
                request::push_result(conversation, &id, &surface::verdict(faults));
                has_rendered |= is_pending || !faults.is_empty();
            } else if !is_pending {
                // Many agents run their tools themselves and send no result.
                self.0[&id].show(conversation, ToolStatus::Done, None);
            } else if let Some((name, arguments)) = self.suspend(conversation, &id) {
                conversation.ask(Ask::for_result(&name, &arguments), json!(About::Call(id)));
                has_asked = true;
            }
        }
        has_rendered && !has_asked
    }

    /// The call with this id, from this run or else from the history.
    fn recall(&mut self, conversation: &Conversation, id: &str) -> Option<&mut Call> {
        if !self.knows(id) {
            let listed =
                conversation.items().iter().rev().filter_map(|it| it.value["toolCalls"].as_array());
            let function = &listed.flatten().find(|call| call["id"] == id)?["function"];
            let [name, arguments] =
                ["name", "arguments"].map(|key| function[key].as_str().unwrap_or_default().into());
            self.0.insert(id.into(), Call { name, arguments, ..Call::default() });
        }
        self.0.get_mut(id)
    }
}

impl Call {
    /// Its arguments are complete.
    fn begin(&mut self, conversation: &mut Conversation) {
        self.show(conversation, ToolStatus::Running, None);
        if self.name == RENDER {
            self.surfaces.finish(conversation, &arguments(&self.arguments));
        }
    }

    fn show(&mut self, conversation: &mut Conversation, status: ToolStatus, result: Option<Value>) {
        if self.name != RENDER {
            let args = (!self.arguments.is_empty()).then(|| arguments(&self.arguments));
            let tool = Tool { name: self.name.clone(), status, args, result };
            self.block = Some(conversation.tool(self.block.take(), tool));
        }
    }
}
