//! Turns what an agent says about one task into changes to the conversation.

use agui_protocol::Id;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::parts;
use crate::{
    conversation::{Ask, Conversation},
    failure::Failure,
    session::Translator,
};

const CONTEXT: &str = "context";
const TASK: &str = "task";
const CARD: &str = "task-card";

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum State {
    Submitted,
    Working,
    /// It needs input, or a sign-in.
    Waiting,
    Completed,
    Failed,
    Canceled,
}

/// What is kept about a task until it has ended.
#[derive(Serialize, Deserialize)]
struct Known {
    id: String,
    state: State,
    card: Id,
    /// The status that it waits with.
    status: Value,
}

pub(super) struct Task {
    title: String,
    known: Option<Known>,
    /// How this turn has ended. A task that waits has ended a turn, though not yet the next.
    ending: Option<State>,
    /// Why it failed. That is an exception's text, so it is for the log only.
    cause: String,
    /// The agent's latest word on what it is doing.
    progress: Option<String>,
    /// Whether this turn has shown a surface, which then stands for a question.
    has_surface: bool,
    /// Counts what has changed, by which a task that makes no progress is known.
    pub changes: usize,
}

impl Translator for Task {
    fn handle(&mut self, conversation: &mut Conversation, data: &str) -> Result<(), Failure> {
        self.respond(conversation, &serde_json::from_str(data)?)
    }

    fn is_over(&self) -> bool {
        self.ending.is_some()
    }
}

impl Task {
    pub fn load(conversation: &mut Conversation, title: &str) -> Self {
        let mut known = Option::<Known>::deserialize(conversation.note(TASK)).unwrap_or_default();
        // The card of a task that was cut short says that it failed, which is final.
        if let Some(known) = known.as_mut().filter(|known| known.state != State::Waiting) {
            known.card = conversation.new_id();
        }
        let (title, cause) = (title.into(), String::new());
        Self { title, known, ending: None, cause, progress: None, has_surface: false, changes: 0 }
    }

    /// Something new is said, so only a task that waits for it goes on.
    pub fn leave(conversation: &mut Conversation) {
        if conversation.note(TASK)["state"] != json!(State::Waiting) {
            conversation.set_note(TASK, Value::Null);
        }
    }

    /// The id of the task, while it is at work.
    pub fn active(&self) -> Option<String> {
        let is_active = |known: &&Known| matches!(known.state, State::Submitted | State::Working);
        self.known.as_ref().filter(is_active).map(|known| known.id.clone())
    }

    /// Makes a message continue the context, and the task if that waits for it.
    pub fn address(&mut self, conversation: &mut Conversation, message: &mut Value) {
        self.known.take_if(|known| known.state != State::Waiting);
        match &self.known {
            Some(known) => message["taskId"] = known.id.as_str().into(),
            None => drop(conversation.split_off(0)),
        }
        if conversation.note(CONTEXT).is_string() {
            message["contextId"] = conversation.note(CONTEXT).clone();
        }
    }

    /// Takes one JSON-RPC response.
    pub fn respond(
        &mut self,
        conversation: &mut Conversation,
        response: &Value,
    ) -> Result<(), Failure> {
        if let Some(error) = response.get("error").filter(|error| !error.is_null()) {
            return Err(Failure::Reported(error.to_string()));
        }
        let result = response
            .get("result")
            .ok_or_else(|| Failure::malformed("a response with no `result`"))?;
        // 1.0 wraps an event in its kind, and 0.3 tags it. Both give a task bare when asked for one.
        let kinds = [
            ("task", "task"),
            ("message", "message"),
            ("statusUpdate", "status-update"),
            ("artifactUpdate", "artifact-update"),
        ];
        let event = kinds.into_iter().find_map(|(wrapper, tag)| {
            Some((wrapper, result.get(wrapper).or((result["kind"] == tag).then_some(result))?))
        });
        let is_bare = result["kind"].is_null() && result["status"].is_object();
        let Some((kind, event)) = event.or(is_bare.then_some(("task", result))) else {
            return Ok(());
        };
        if event["contextId"].as_str().is_some_and(|id| !id.is_empty()) {
            conversation.set_note(CONTEXT, event["contextId"].clone());
        }
        match kind {
            "message" => {
                self.say(conversation, event);
                if self.active().is_none() {
                    self.set_state(conversation, State::Completed);
                }
            }
            "artifactUpdate" => {
                self.artifact(conversation, &event["artifact"], event["append"] == true)?
            }
            _ => {
                for artifact in event["artifacts"].as_array().into_iter().flatten() {
                    self.artifact(conversation, artifact, false)?;
                }
                let id = event[if kind == "task" { "id" } else { "taskId" }].as_str();
                let id = id.ok_or_else(|| Failure::malformed("a task with no id"))?;
                self.status(conversation, id, &event["status"], kind == "task");
            }
        }
        Ok(())
    }

    /// An agent that answers with an error has dropped the task, or has never heard of it.
    pub fn end_if_refused(
        &mut self,
        conversation: &mut Conversation,
        outcome: Result<(), Failure>,
    ) -> Result<(), Failure> {
        if let Err(Failure::Reported(_)) = outcome {
            self.set_state(conversation, State::Failed);
        }
        outcome
    }

    pub fn cancel(&mut self, conversation: &mut Conversation) {
        self.set_state(conversation, State::Canceled);
    }

    /// The turn is over.
    pub fn finish(&mut self, conversation: &mut Conversation) -> Result<State, Failure> {
        match self.ending.ok_or(Failure::Cut)? {
            State::Failed => return Err(Failure::Reported(std::mem::take(&mut self.cause))),
            State::Waiting if !self.has_surface => {
                conversation.ask(Ask::Text { title: None, description: None }, Value::Null);
            }
            _ => {}
        }
        self.ending.ok_or(Failure::Cut)
    }

    fn status(
        &mut self,
        conversation: &mut Conversation,
        id: &str,
        status: &Value,
        is_snapshot: bool,
    ) {
        let name =
            status["state"].as_str().unwrap_or_default().to_ascii_lowercase().replace('_', "-");
        let mut state = match name.trim_start_matches("task-state-") {
            "submitted" => State::Submitted,
            "input-required" | "auth-required" => State::Waiting,
            "completed" => State::Completed,
            "failed" | "rejected" => State::Failed,
            "canceled" | "cancelled" => State::Canceled,
            _ => State::Working,
        };
        self.known.take_if(|known| known.id != id);
        let known = self.known.get_or_insert_with(|| Known {
            id: id.into(),
            state,
            card: conversation.new_id(),
            status: Value::Null,
        });
        let message = &status["message"];
        // The stream that an answer opens starts with the task as it was before.
        let is_old = match &message["messageId"] {
            Value::Null => known.status == *status,
            id => known.status["message"]["messageId"] == *id,
        };
        if state == State::Waiting && is_snapshot && is_old && self.ending.is_none() {
            state = State::Working;
        } else if state == State::Waiting {
            known.status = status.clone();
        }
        let text = parts::text(message);
        self.changes += usize::from(known.state != state || !is_snapshot);
        match state {
            State::Failed | State::Canceled => {
                self.cause = format!("the task ended as {name}: {text}")
            }
            State::Submitted | State::Working if !is_old => {
                self.progress = Some(text).filter(|text| !text.is_empty()).or(self.progress.take());
            }
            _ => {}
        }
        self.set_state(conversation, state);
        match state {
            State::Waiting | State::Completed => self.say(conversation, message),
            State::Submitted | State::Working if !is_snapshot => {
                self.has_surface |= parts::show_surfaces(conversation, message)
            }
            _ => {}
        }
    }

    fn say(&mut self, conversation: &mut Conversation, message: &Value) {
        let id = message["messageId"].as_str().map_or_else(|| conversation.new_id(), Id::from);
        self.has_surface |=
            parts::show(conversation, &format!("message {id}"), message, false).has_surface;
    }

    fn artifact(
        &mut self,
        conversation: &mut Conversation,
        artifact: &Value,
        appends: bool,
    ) -> Result<(), Failure> {
        let id = artifact["artifactId"]
            .as_str()
            .ok_or_else(|| Failure::malformed("an artifact with no id"))?;
        let shown = parts::show(conversation, &format!("artifact {id}"), artifact, appends);
        self.has_surface |= shown.has_surface;
        self.changes += usize::from(shown.has_changed);
        Ok(())
    }

    fn set_state(&mut self, conversation: &mut Conversation, state: State) {
        let is_active = matches!(state, State::Submitted | State::Working);
        self.ending = (!is_active).then_some(state);
        let Some(known) = &mut self.known else { return };
        let card = |status: &str, description: Option<&str>| json!({ "title": self.title, "status": status, "description": description });
        let (status, description) = match state {
            State::Submitted if known.state == State::Submitted => {
                ("pending", self.progress.as_deref())
            }
            State::Submitted | State::Working => ("running", self.progress.as_deref()),
            State::Waiting => {
                ("paused", Some(conversation.pick("Waiting for your answer", "等待你的回答")))
            }
            State::Completed => ("completed", None),
            State::Failed => ("failed", None),
            State::Canceled => ("failed", Some(conversation.pick("Cancelled", "已取消"))),
        };
        // A card gets anywhere only by way of running.
        if matches!(status, "paused" | "completed") && known.state != state {
            conversation.component(&known.card, CARD, card("running", None));
        }
        conversation.component(&known.card, CARD, card(status, description));
        conversation.if_cut_short(&known.card, CARD, is_active.then(|| card("failed", None)));
        known.state = if status == "running" { State::Working } else { state };
        conversation.set_note(TASK, json!((is_active || state == State::Waiting).then_some(known)));
    }
}
