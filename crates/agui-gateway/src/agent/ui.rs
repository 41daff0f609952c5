//! An agent's handle on the page.

use std::{error::Error, sync::Arc};

use agui_protocol::{
    Code, Content, Fault, Id, Progress, Question, RunStatus, SlotName, Tool, ToolStatus,
    ledger::Producer,
    push::{self, Change, Payload, Write},
};
use serde_json::Value;
use tokio::sync::oneshot;

use super::UserEvent;
use crate::{
    Catalog, edge,
    hub::Hub,
    log,
    stream::{Audience, State, Stream},
};

/// Writes to the page during one run.
///
/// Writes return at once, and tokens that come in a burst travel as one frame. A write that is
/// refused, for a bad slot name, another agent's domain or a limit, ends the run as failed and logs
/// the cause. Writes after the run has ended do nothing.
///
/// ```
/// # use agui_test::{Chat, RunStatus};
/// # use serde_json::json;
/// # #[tokio::main] async fn main() {
/// let mut chat = Chat::running(async |ui| {
///     let call = ui.tool("count_orders", json!({ "year": 2026 }));
///     call.done(json!({ "orders": 1204 }));
///     ui.slot("chat:summary:main").replace().markdown("**1,204** orders");
///     if ui.approve("Send this to the sales team?").await? {
///         ui.markdown("Sent.");
///     }
///     Ok(())
/// })
/// .await;
/// chat.answer(json!({ "approved": true })).await.unwrap();
/// # assert_eq!(chat.end().await, RunStatus::Completed);
/// assert_eq!(chat.text("chat:summary:main"), "1,204 orders");
/// # }
/// ```
#[derive(Clone)]
pub struct Ui {
    pub(super) hub: Arc<Hub>,
    pub(crate) stream: Arc<Stream>,
    pub(crate) producer: Arc<Producer>,
}

/// Writes to one slot. By default each write continues the slot's last block, if that has the same
/// format, and otherwise adds a block.
///
/// ```
/// # use agui_test::{Chat, RunStatus};
/// # use serde_json::json;
/// # #[tokio::main] async fn main() {
/// let mut chat = Chat::running(async |ui| {
///     let notes = ui.slot("chat:notes:main");
///     let body = notes.clone().block("body");
///     body.markdown("Rain ");
///     body.markdown("by *noon*.");
///     notes.before("body").text("Today");
///     Ok(())
/// })
/// .await;
/// # assert_eq!(chat.end().await, RunStatus::Completed);
/// assert_eq!(chat.text("chat:notes:main"), "Today\n\nRain by noon.");
/// # }
/// ```
#[derive(Clone)]
pub struct SlotHandle {
    pub(crate) ui: Ui,
    pub(super) slot: Result<SlotName, Fault>,
    pub(super) id: Option<Id>,
    placement: Placement,
    depends_on: Vec<String>,
}

#[derive(Clone)]
enum Placement {
    Append,
    Replace,
    Before(Id),
}

/// A tool call that shows as running. If it has no outcome when the run ends, it shows as failed.
///
/// ```
/// # use agui_test::{Chat, RunStatus};
/// # use serde_json::json;
/// # #[tokio::main] async fn main() {
/// let mut chat = Chat::running(async |ui| {
///     let call = ui.tool("read_number", json!({ "text": "12" }));
///     match "12".parse::<u32>() {
///         Ok(number) => call.done(json!(number)),
///         Err(_) => call.failed(json!("That is no number.")),
///     }
///     Ok(())
/// })
/// .await;
/// # assert_eq!(chat.end().await, RunStatus::Completed);
/// assert!(chat.transcript().contains("read_number"));
/// # }
/// ```
#[must_use = "give the call an outcome with `done` or `failed`"]
pub struct ToolCall {
    block: SlotHandle,
    name: String,
}

impl Ui {
    pub(super) fn new(hub: Arc<Hub>, stream: Arc<Stream>, producer: Producer) -> Self {
        Self { hub, stream, producer: Arc::new(producer) }
    }

    /// The slot with this name, `domain:type:id`.
    pub fn slot(&self, name: &str) -> SlotHandle {
        self.handle(name.parse())
    }

    /// The agent's transcript, where prompts show.
    pub fn transcript(&self) -> SlotHandle {
        self.handle(SlotName::transcript(&self.producer.agent))
    }

    /// Appends Markdown to the transcript.
    pub fn markdown(&self, text: impl Into<String>) {
        self.transcript().markdown(text);
    }

    /// Shows a running tool in the transcript.
    pub fn tool(&self, name: &str, args: Value) -> ToolCall {
        self.transcript().tool(name, args)
    }

    /// Asks for approval in the transcript. See [`SlotHandle::approve`].
    ///
    /// # Errors
    /// If the question is removed, or the run ends, before there is an answer.
    pub async fn approve(&self, title: &str) -> Result<bool, Fault> {
        self.transcript().approve(title).await
    }

    /// The components that it may mount.
    pub fn catalog(&self) -> &Catalog {
        &self.hub.catalog
    }

    /// The id of the stream.
    pub fn stream_id(&self) -> &str {
        &self.stream.id
    }

    /// Waits until all that was written so far is durable.
    ///
    /// # Errors
    /// If the store has failed.
    pub async fn stored(&self) -> Result<(), Fault> {
        self.stream.stored().await
    }

    /// Checks and applies a payload. The inspector hears of a refusal, as one for `slot`.
    pub(super) fn submit(
        &self,
        payload: Result<Payload, Fault>,
        slot: Option<&SlotName>,
        then: impl FnOnce(&mut State, &Id),
    ) -> Result<Option<Id>, Fault> {
        let Self { stream, producer, .. } = self;
        let payload = payload.and_then(|it| edge::check_payload(&it).map(|()| it));
        stream.change(|state, now| {
            let outcome = payload.and_then(|payload| state.ledger.submit(now, producer, payload));
            let id = outcome.inspect_err(|fault| {
                state.ledger.remark_on_refusal(now, producer, slot.cloned(), fault);
            })?;
            Ok(id.inspect(|id| then(state, id)))
        })
    }

    pub(super) fn end(&self, status: RunStatus) {
        _ = self.stream.change(|state, now| {
            self.producer.run.iter().for_each(|run| state.ledger.end(now, run, status));
            Ok(())
        });
    }

    pub(super) fn fail(&self, error: &(dyn Error + 'static)) {
        log::failure("a run failed", &self.stream.id, &self.producer.agent, error);
        self.end(RunStatus::Failed);
    }

    fn handle(&self, slot: Result<SlotName, Fault>) -> SlotHandle {
        SlotHandle {
            ui: self.clone(),
            slot,
            id: None,
            placement: Placement::Append,
            depends_on: Vec::new(),
        }
    }
}

impl SlotHandle {
    /// Makes writes go to the block with this id, which the first one creates.
    #[must_use]
    pub fn block(self, id: &str) -> Self {
        Self { id: Some(id.into()), ..self }
    }

    /// Makes each write replace the block, or with no block named, the whole slot.
    #[must_use]
    pub fn replace(self) -> Self {
        Self { placement: Placement::Replace, ..self }
    }

    /// Makes each write insert a block before the one with this id.
    #[must_use]
    pub fn before(self, id: &str) -> Self {
        Self { placement: Placement::Before(id.into()), ..self }
    }

    /// Hides what is written until a block with this id, or a slot with this name, shows.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     let report = ui.slot("chat:report:main");
    ///     report.clone().depends_on("plot").html("<p>Figure 1: <em>sales</em></p>");
    ///     assert!(!report.read()?[0].is_shown());
    ///     report.clone().block("plot").image(b"GIF89a", "Sales by month");
    ///     assert!(report.read()?[0].is_shown());
    ///     Ok(())
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// # }
    /// ```
    #[must_use]
    pub fn depends_on(mut self, name: &str) -> Self {
        self.depends_on.push(name.into());
        self
    }

    /// Writes Markdown, which may be cut anywhere.
    pub fn markdown(&self, text: impl Into<String>) {
        _ = self.write(Ok(self.place(Content::Markdown(text.into()))));
    }

    /// Writes plain text.
    pub fn text(&self, text: impl Into<String>) {
        _ = self.write(Ok(self.place(Content::Plain(text.into()))));
    }

    /// Writes HTML, which is cleaned.
    pub fn html(&self, html: impl Into<String>) {
        _ = self.write(Ok(self.place(Content::Html(html.into()))));
    }

    /// Shows a PNG, JPEG, WebP, GIF or AVIF file.
    pub fn image(&self, file: &[u8], alt: &str) {
        _ = self.write(push::image(file, alt.into()).map(|image| self.place(image)));
    }

    /// Removes the block, or with no block named, all of the slot's.
    pub fn clear(&self) {
        _ = self.write(Ok(Change::Delete));
    }

    /// Shows a running tool.
    pub fn tool(&self, name: &str, args: Value) -> ToolCall {
        let tool =
            Tool { name: name.into(), status: ToolStatus::Running, args: Some(args), result: None };
        let id = self.write(Ok(self.place(Content::Tool(tool)))).ok().flatten();
        ToolCall { block: Self { id, ..self.clone() }, name: name.into() }
    }

    /// Shows a question with Approve and Deny, and waits for the answer, from whichever tab.
    ///
    /// # Errors
    /// If the question is removed, or the run ends, before there is an answer.
    pub async fn approve(&self, title: &str) -> Result<bool, Fault> {
        let question = Question { title: title.into(), description: String::new(), approved: None };
        let answer = self.pose(self.place(Content::Question(question))).await?;
        Ok(answer.data["approved"] == true)
    }

    /// Who is looking at the slot. An agent can skip work that nobody sees, or send less to a slot
    /// that is throttled.
    ///
    /// ```
    /// # use agui_gateway::Audience;
    /// # use agui_test::{Chat, RunStatus};
    /// # use serde_json::json;
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     let detail = ui.slot("chat:detail:main");
    ///     let Audience { watching, throttled } = detail.audience();
    ///     if watching > throttled {
    ///         detail.text("Every step of the work");
    ///     }
    ///     Ok(())
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// assert_eq!(chat.text("chat:detail:main"), "");
    /// # }
    /// ```
    pub fn audience(&self) -> Audience {
        let audience = |slot| Some(self.ui.stream.lock().ok()?.audience(slot));
        self.slot.as_ref().ok().and_then(audience).unwrap_or_default()
    }

    pub(super) fn place(&self, content: Content) -> Change {
        match &self.placement {
            Placement::Append => Change::Append(content),
            Placement::Replace => Change::Replace(content),
            Placement::Before(id) => Change::Insert(content, Some(id.clone())),
        }
    }

    /// Writes a block that asks something, and waits until its answer is stored.
    pub(super) async fn pose(&self, change: Change) -> Result<UserEvent, Fault> {
        let (slot, (sender, answer)) = (self.slot.clone()?, oneshot::channel());
        let id = self.submit(Ok(change), |state, id| state.handlers.wait(&slot, id, sender));
        let id = id?.unwrap_or_default();
        let withdrawn = self.ui.stream.until(|ledger| {
            let block = ledger.slots().get(&slot).and_then(|slot| slot.get(&id));
            let stands = block.is_some_and(|it| it.content.asks() && it.state != Progress::Stopped);
            (!stands).then_some(())
        });
        let unanswered = || Code::Conflict.because("the question was closed with no answer");
        tokio::select! {
            biased;
            answer = answer => answer.map_err(|_| unanswered()),
            ended = withdrawn => ended.and(Err(unanswered())),
        }
    }

    /// Writes, and ends the run as failed if that is refused.
    pub(super) fn write(&self, change: Result<Change, Fault>) -> Result<Option<Id>, Fault> {
        self.submit(change, |_, _| ()).inspect_err(|fault| self.refused(fault))
    }

    /// Writes, and does `then` with the block's id before anything else can happen to the stream.
    pub(super) fn submit(
        &self,
        change: Result<Change, Fault>,
        then: impl FnOnce(&mut State, &Id),
    ) -> Result<Option<Id>, Fault> {
        let payload = self.slot.clone().and_then(|slot| {
            let (id, depends_on) = (self.id.clone(), self.depends_on.clone());
            Ok(Payload::Write(Write { slot: Some(slot), id, change: change?, depends_on }.into()))
        });
        self.ui.submit(payload, self.slot.as_ref().ok(), then)
    }

    fn refused(&self, fault: &Fault) {
        if !matches!(fault.code, Code::RunEnded | Code::Unavailable) {
            self.ui.fail(fault);
        }
    }
}

impl ToolCall {
    /// Shows that the call succeeded.
    pub fn done(self, result: Value) {
        self.finish(ToolStatus::Done, result);
    }

    /// Shows that the call failed. The user can read `result`.
    pub fn failed(self, result: Value) {
        self.finish(ToolStatus::Failed, result);
    }

    fn finish(self, status: ToolStatus, result: Value) {
        let tool = Tool { name: self.name, status, args: None, result: Some(result) };
        _ = self.block.write(Ok(Change::Tool(tool)));
    }
}
