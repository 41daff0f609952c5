//! A2A 1.0 and 0.3 over JSON-RPC. The agent keeps the history, under a context's id.

mod card;
mod parts;
mod task;

use std::time::{Duration, Instant};

use agui_gateway::{Ui, UserEvent};
use agui_protocol::{Code, push::Payload};
use reqwest::header::CONTENT_TYPE;
use serde_json::{Value, json};
use tokio::time::sleep;

use self::{
    card::{Call, Card},
    task::{State, Task},
};
use crate::{
    failure::Failure,
    session::{self, Input, News, Session, THREAD, Translator},
    upstream::Upstream,
};

/// The parts and the metadata of the latest message, for a retry.
const MESSAGE: &str = "message";
/// How long to wait before asking after a task. It doubles with each connection that fails.
const PAUSE: Duration = Duration::from_millis(250);
const MOST_MISSES: u32 = 3;

/// Follows one task, and cancels it if the run is stopped.
struct Follower<'a> {
    upstream: &'a Upstream,
    session: &'a mut Session,
    card: Card,
    task: Task,
}

pub(crate) async fn converse(
    upstream: &Upstream,
    session: &mut Session,
    input: Input,
) -> Result<(), Failure> {
    let is_retry = matches!(input, Input::Retry);
    if let Input::New(news, questions) = input {
        let answer = questions.iter().find_map(|asked| asked.answer()?.get("answer"));
        let mut message = match news {
            News::Prompt(text) => message(&session.ui, json!({ "text": text }), &Value::Null),
            News::Answers => message(&session.ui, json!({ "text": answer }), &Value::Null),
            News::Action(event) => message(&session.ui, action(&event), &event.data["metadata"]),
        };
        if let Some(parts) = message["parts"].as_array_mut() {
            parts.extend(session.take_rejections().into_iter().map(a2ui_part));
        }
        session.set_note(MESSAGE, message);
        Task::leave(session);
    }
    session.flush()?;
    let card = Card::fetch(upstream).await?;
    let task = Task::load(session, &card.name);
    Follower { upstream, session, card, task }.follow(is_retry).await
}

fn message(ui: &Ui, part: Value, more: &Value) -> Value {
    let mut metadata = ui.a2ui_metadata();
    for (name, value) in more.as_object().into_iter().flatten() {
        metadata[name] = value.clone();
    }
    json!({ "role": "ROLE_USER", "parts": [part], "metadata": metadata })
}

fn action(event: &UserEvent) -> Value {
    if !agui_protocol::a2ui::is_message(&event.data) {
        return json!({ "data": session::action(event) });
    }
    let mut message = event.data.clone();
    message.as_object_mut().and_then(|message| message.shift_remove("metadata"));
    a2ui_part(message)
}

fn a2ui_part(message: Value) -> Value {
    json!({ "data": [message], "metadata": { "mimeType": parts::A2UI } })
}

impl Follower<'_> {
    async fn follow(&mut self, is_retry: bool) -> Result<(), Failure> {
        // After a restart or a lost connection the task may have gone on, and must not run twice.
        let rejoined = match self.task.active().filter(|_| is_retry) {
            Some(id) => self.call(Call::Get(&id)).await,
            None => Err(Failure::Cut),
        };
        let mut outcome = match rejoined {
            Err(Failure::Cut | Failure::Reported(_)) => self.send().await,
            other => other,
        };
        let (mut misses, mut news) = (0, (self.task.changes, Instant::now()));
        while !self.task.is_over() {
            match outcome {
                Ok(()) => misses = 0,
                Err(Failure::Connection(_) | Failure::Status { .. })
                    if misses < MOST_MISSES && self.task.active().is_some() =>
                {
                    misses += 1
                }
                Err(failure) => return Err(failure),
            }
            if self.task.changes != news.0 {
                news = (self.task.changes, Instant::now());
            } else if news.1.elapsed() > self.upstream.timeout {
                return Err(Failure::Slow(self.upstream.timeout));
            }
            let id = self.task.active().ok_or(Failure::Cut)?;
            sleep(PAUSE * 2_u32.pow(misses)).await;
            outcome = self.rejoin(&id).await;
        }
        outcome?;
        if self.task.finish(self.session)? == State::Canceled {
            self.session.flush()?;
            session::stop(&self.session.ui);
            return Ok(());
        }
        Ok(self.session.keep_rejections()?)
    }

    async fn send(&mut self) -> Result<(), Failure> {
        let mut message = self.session.note(MESSAGE).clone();
        let (id, thread) = (self.session.new_id(), self.session.note(THREAD));
        message["messageId"] = format!("{}-{id}", thread.as_str().unwrap_or_default()).into();
        self.task.address(self.session, &mut message);
        let outcome = self.call(Call::Send(message)).await;
        self.task.end_if_refused(self.session, outcome)
    }

    async fn rejoin(&mut self, id: &str) -> Result<(), Failure> {
        let mut outcome = Err(Failure::Reported(String::new()));
        if self.card.can_stream {
            outcome = self.call(Call::Subscribe(id)).await;
        }
        // A task that has ended meanwhile takes no subscription.
        if matches!(outcome, Err(Failure::Reported(_))) {
            outcome = self.call(Call::Get(id)).await;
        }
        self.task.end_if_refused(self.session, outcome)
    }

    async fn call(&mut self, call: Call<'_>) -> Result<(), Failure> {
        let response = self.upstream.send(self.card.request(self.upstream, call)).await?;
        let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
        if kind.is_some_and(|kind| kind.to_ascii_lowercase().contains("event-stream")) {
            return self.session.pump(self.upstream, response, &mut self.task).await;
        }
        self.task.respond(self.session, &self.upstream.json(response).await?)?;
        Ok(self.session.flush()?)
    }
}

impl Drop for Follower<'_> {
    fn drop(&mut self) {
        // When the gateway itself goes down, the task goes on, and a retry rejoins it.
        let refusal = self.session.ui.send(Payload::Alive).err();
        let is_stopped = refusal.is_some_and(|fault| fault.code == Code::RunEnded);
        let Some(id) = self.task.active().filter(|_| is_stopped) else { return };
        self.task.cancel(self.session);
        let (request, upstream) =
            (self.card.request(self.upstream, Call::Cancel(&id)), self.upstream.clone());
        tokio::spawn(async move {
            if let Err(failure) = upstream.send(request).await {
                let error = upstream.report(&failure);
                tracing::warn!(error = error.cause(), "a task could not be cancelled");
            }
        });
    }
}
