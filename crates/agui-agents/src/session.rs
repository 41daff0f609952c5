//! One run of an adapter: it loads the conversation from the stream, and takes changes back there.

use std::{
    collections::HashMap,
    ops::{Deref, DerefMut},
    sync::{Arc, Mutex, PoisonError, Weak},
    time::{Duration, UNIX_EPOCH},
};

use agui_gateway::{AgentError, Confidential, Prompt, Ui, UserEvent};
use agui_protocol::{
    Code, Content, Fault, Id, RunStatus, SlotName, a2ui::rejection, push::Payload,
};
use reqwest::Response;
use serde_json::{Value, json};
use tokio::{
    sync::OwnedMutexGuard,
    time::{Instant, timeout_at},
};

use crate::{
    MOST_FAULTS,
    conversation::{Asked, Conversation, Mount, Step},
    failure::Failure,
    sse::Decoder,
    upstream::Upstream,
};

/// The protocol and the version of what is kept.
const FORMAT: &str = "format";
/// The id that the agent knows the conversation by.
pub(crate) const THREAD: &str = "thread";
/// What started the latest turn, by which a retry is known.
const CAUSE: &str = "cause";
/// The A2UI `error` messages that go to the agent with the next turn.
const REJECTIONS: &str = "rejections";
/// How long a finished stream is read on, since a server that loses its client may not save.
const LINGER: Duration = Duration::from_secs(2);

/// What the gateway started a run for.
pub(crate) enum Cause {
    Prompt(Prompt),
    Event(UserEvent),
}

/// What the agent is to be told.
pub(crate) enum Input {
    /// Something new, and the questions that the last turn ended with.
    New(News, Vec<Asked>),
    /// Nothing new: the last turn is tried again.
    Retry,
}

pub(crate) enum News {
    Prompt(String),
    Action(UserEvent),
    /// Every question has its answer.
    Answers,
}

/// Turns one response's events into changes to the conversation.
pub(crate) trait Translator {
    fn handle(&mut self, conversation: &mut Conversation, data: &str) -> Result<(), Failure>;

    /// Whether the agent has said that it is done.
    fn is_over(&self) -> bool;
}

/// Lets an agent take one turn at a time in each stream, since each builds on the history.
#[derive(Default)]
pub(crate) struct Turns(Mutex<HashMap<String, Weak<Line>>>);

#[derive(Default)]
struct Line {
    turn: Arc<tokio::sync::Mutex<()>>,
    /// The runs for events that hold the turn or wait for it. The gateway stops only a prompt's.
    events: Mutex<Vec<Weak<Ui>>>,
}

pub(crate) struct Session {
    pub ui: Arc<Ui>,
    conversation: Conversation,
    _turn: (Arc<Line>, OwnedMutexGuard<()>),
}

impl Turns {
    /// Waits for the turn, which a prompt takes away from whoever has it.
    pub async fn open(&self, ui: Ui, format: &str, cause: &Cause) -> Result<Session, Fault> {
        let (line, ui) = (self.line(ui.stream_id()), Arc::new(ui));
        {
            let mut events = line.events.lock().unwrap_or_else(PoisonError::into_inner);
            events.retain(|run| run.strong_count() > 0);
            match cause {
                Cause::Event(_) => events.push(Arc::downgrade(&ui)),
                Cause::Prompt(_) => {
                    events.iter().filter_map(Weak::upgrade).for_each(|run| stop(&run))
                }
            }
        }
        let turn = line.turn.clone().lock_owned().await;
        let conversation = load(&ui, format)?;
        Ok(Session { ui, conversation, _turn: (line, turn) })
    }

    fn line(&self, stream: &str) -> Arc<Line> {
        let mut lines = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if lines.len() == lines.capacity() {
            lines.retain(|_, line| line.strong_count() > 0);
        }
        let line = lines.get(stream).and_then(Weak::upgrade).unwrap_or_default();
        lines.insert(stream.into(), Arc::downgrade(&line));
        line
    }
}

fn load(ui: &Ui, format: &str) -> Result<Conversation, Fault> {
    let transcript = SlotName::transcript(ui.domain())?;
    let text_of =
        |id: &Id| Some(ui.transcript().block(id).read().ok()?.first()?.content.text()?.to_owned());
    let mut conversation = Conversation::new(ui.run_id().into(), transcript, ui.kept()?, text_of);
    conversation.components = ui.catalog().declarations().map(|it| it.name.clone()).collect();
    // The last run may have died with the process.
    conversation.cut_short();
    if conversation.note(FORMAT) != format {
        conversation.forget_all();
        conversation.set_note(FORMAT, format.into());
        // A stream that is deleted and made again has the same id, but is another conversation.
        let now = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        conversation.set_note(THREAD, format!("{}-{}-{now:x}", ui.stream_id(), ui.domain()).into());
    }
    Ok(conversation)
}

/// Ends a run as stopped.
pub(crate) fn stop(ui: &Ui) {
    _ = ui.send(Payload::End(RunStatus::Stopped));
}

impl Session {
    /// Gives nothing if the agent need not be called, as while more answers are to come.
    pub fn input(&mut self, cause: Cause) -> Option<Input> {
        let (mark, may_repeat) = match &cause {
            Cause::Prompt(prompt) => (json!(prompt.text), prompt.is_retry),
            Cause::Event(event) => (json!(event.id), true),
        };
        if may_repeat && *self.note(CAUSE) == mark {
            return Some(Input::Retry);
        }
        let news = match cause {
            Cause::Prompt(Prompt { text, .. }) => {
                self.follow_language(&text);
                News::Prompt(text)
            }
            Cause::Event(event) => match self.answer(&event.block_id, &event.data) {
                Some(0) => News::Answers,
                Some(_) => return None,
                None if self.is_stale_answer(&event) => return None,
                None => News::Action(event),
            },
        };
        self.set_note(CAUSE, mark);
        Some(Input::New(news, self.take_questions()))
    }

    /// Reads a response of server-sent events to its end.
    pub async fn pump(
        &mut self,
        upstream: &Upstream,
        mut response: Response,
        translator: &mut impl Translator,
    ) -> Result<(), Failure> {
        let (mut decoder, mut deadline) = (Decoder::default(), None);
        loop {
            deadline = translator.is_over().then(|| deadline.unwrap_or(Instant::now() + LINGER));
            let piece = match deadline {
                Some(end) => {
                    timeout_at(end, response.chunk()).await.ok().and_then(Result::ok).flatten()
                }
                None => upstream.in_time(response.chunk()).await??,
            };
            let Some(piece) = piece else { return Ok(()) };
            decoder.feed(&piece, |data| {
                translator.handle(&mut self.conversation, data)?;
                Ok(self.flush()?)
            })?;
        }
    }

    /// Takes the changes to the stream.
    pub fn flush(&mut self) -> Result<(), Fault> {
        flush(&self.ui, &mut self.conversation)
    }

    /// Takes what is wrong with the components and surfaces that were shown.
    pub fn take_faults(&mut self) -> Result<Vec<String>, Fault> {
        self.flush()?;
        let mut faults = std::mem::take(&mut self.faults);
        faults.extend(self.ui.check_surfaces().err().map(|fault| fault.message));
        Ok(faults)
    }

    /// Keeps what is wrong with this turn's A2UI for the next, in a protocol that has no way to
    /// reply. A turn of its own might run the agent's tools again, or pass for the user's answer.
    pub fn keep_rejections(&mut self) -> Result<(), Fault> {
        self.flush()?;
        let mut all = std::mem::take(&mut self.rejections);
        all.extend(self.ui.check_surfaces().err().map(|fault| rejection(&Value::Null, &fault)));
        all.truncate(MOST_FAULTS);
        self.set_note(REJECTIONS, json!((!all.is_empty()).then_some(all)));
        self.flush()
    }

    /// Ends the turn. One that a Stop has cut short has not failed.
    pub fn close(
        mut self,
        upstream: &Upstream,
        outcome: Result<(), Failure>,
    ) -> Result<(), AgentError> {
        match outcome.and_then(|()| Ok(self.flush()?)) {
            Err(Failure::Refused(Fault { code: Code::RunEnded, .. })) => Ok(()),
            outcome => outcome.map_err(|failure| upstream.report(&failure).into()),
        }
    }

    /// Whether an event answers what this adapter once asked, or a form. A tool's form may hold
    /// secrets, so only a tool's approval goes to the model once nothing waits for it.
    fn is_stale_answer(&self, event: &UserEvent) -> bool {
        let block = self.ui.slot(event.slot.as_str()).block(&event.block_id).read();
        block.unwrap_or_default().iter().any(|block| match block.content {
            Content::Question(_) => block.id.starts_with(&*block.by),
            _ => block.content.asks(),
        })
    }
}

/// What is kept goes first, so that no question shows whose answer would not be understood.
fn flush(ui: &Ui, conversation: &mut Conversation) -> Result<(), Fault> {
    let (kept, steps) = conversation.take_changes();
    // A Stop must not leave half of a change to the history.
    kept.into_iter().try_for_each(|(key, value)| ui.after_run().keep(&key, value))?;
    for step in steps {
        let outcome = match step {
            Step::Write(write) => Ok(ui.send(Payload::Write(write.into()))?),
            Step::Withdraw(id) => Ok(ui.transcript().block(&id).withdraw()?),
            Step::Mount(Mount { slot, id, name, props, actions }) => {
                let actions: Vec<_> = actions.iter().map(String::as_str).collect();
                ui.slot(slot.as_str()).component(&id).on(&actions).mount(&name, props)
            }
            Step::A2ui { message, is_preview: true } => {
                _ = ui.slot(conversation.stage.as_str()).a2ui(message);
                Ok(())
            }
            Step::A2ui { message, is_preview: false } => {
                let outcome = ui.slot(conversation.stage.as_str()).a2ui(message.clone());
                outcome
                    .inspect_err(|fault| conversation.rejections.push(rejection(&message, fault)))
            }
        };
        match outcome {
            Err(fault) if matches!(fault.code, Code::RunEnded | Code::Unavailable) => {
                return Err(fault);
            }
            Err(fault) => {
                let (stream, agent) = (ui.stream_id(), ui.domain());
                let error = Confidential::from(&fault);
                tracing::warn!(stream, agent, error = error.cause(), "a block was refused");
                tracing::debug!(stream, agent, text = fault.message, "a block was refused");
                conversation.faults.push(fault.message);
            }
            Ok(()) => {}
        }
    }
    Ok(())
}

impl Conversation {
    /// Takes what [`Session::keep_rejections`] has kept.
    pub fn take_rejections(&mut self) -> Vec<Value> {
        let kept = self.note(REJECTIONS).as_array().cloned().unwrap_or_default();
        self.set_note(REJECTIONS, Value::Null);
        kept
    }
}

impl Drop for Session {
    /// A Stop drops the run's future, so this is the one place that every ending passes.
    fn drop(&mut self) {
        self.conversation.cut_short();
        _ = flush(&self.ui.after_run(), &mut self.conversation);
    }
}

impl Deref for Session {
    type Target = Conversation;

    fn deref(&self) -> &Conversation {
        &self.conversation
    }
}

impl DerefMut for Session {
    fn deref_mut(&mut self) -> &mut Conversation {
        &mut self.conversation
    }
}

/// What a user did to a component or a surface, in words for a model.
pub(crate) fn describe(event: &UserEvent) -> String {
    let UserEvent { name, block_id, data, .. } = event;
    format!("The user did `{name}` on `{block_id}`, with this data: {data}")
}

/// An action as JSON, for agents that handle it in code.
pub(crate) fn action(event: &UserEvent) -> Value {
    json!({ "name": event.name, "slot": event.slot, "blockId": event.block_id, "data": event.data })
}
