//! What an agent needs to carry a conversation on: its blocks, and what it keeps beside them.

use std::sync::Arc;

use agui_protocol::{
    Block, Fault,
    ledger::{Producer, Receipt},
    push::Payload,
};
use serde_json::{Map, Value, json};

use super::{SlotHandle, Ui};
use crate::edge;

impl Ui {
    /// The domain that the agent is registered under.
    pub fn domain(&self) -> &str {
        &self.producer.agent
    }

    /// The id of the run, which no other run of the stream has.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     assert_eq!(ui.domain(), "chat");
    ///     ui.log(format!("{} of the stream {}", ui.run_id(), ui.stream_id()));
    ///     Ok(())
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// # }
    /// ```
    pub fn run_id(&self) -> &str {
        self.producer.run.as_deref().unwrap_or_default()
    }

    /// Keeps a value in the stream for this agent's later runs, or forgets the key if it is null.
    /// It survives a restart and goes when the stream does. No viewer or subscriber sees it.
    ///
    /// ```
    /// # use agui_test::Chat;
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     let turns = ui.kept()?.get("turns").and_then(|it| it.as_u64()).unwrap_or(0) + 1;
    ///     ui.keep("turns", turns.into())?;
    ///     Ok(ui.markdown(format!("Turn {turns}")))
    /// })
    /// .await;
    /// chat.end().await;
    /// chat.ask("Again").await;
    /// assert!(chat.transcript().ends_with("Turn 2"));
    /// # }
    /// ```
    ///
    /// # Errors
    /// If the run has ended, or the stream is full.
    pub fn keep(&self, key: &str, value: Value) -> Result<(), Fault> {
        self.stream.change(|state, now| state.ledger.keep(now, &self.producer, key, value))
    }

    /// All that this agent has kept in the stream.
    ///
    /// # Errors
    /// If the store has failed.
    pub fn kept(&self) -> Result<Map<String, Value>, Fault> {
        Ok(self.stream.lock()?.ledger.kept(self.domain()).cloned().unwrap_or_default())
    }

    /// Applies a payload of any kind. Unlike other writes, one that is refused does not end the run.
    ///
    /// # Errors
    /// If it is refused, or the run has ended.
    #[doc(hidden)]
    pub fn send(&self, payload: Payload) -> Result<(), Fault> {
        self.submit(Ok(payload), None, |_, _| ()).map(drop)
    }

    /// Applies frames and chunks, a line each, as a push over HTTP does: whole or not at all.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     ui.push(r#"{"type":"data","payload":{"kind":"text","content":"Saved."}}"#)?;
    ///     Ok(ui.stored().await?)
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// assert!(chat.transcript().ends_with("Saved."));
    /// # }
    /// ```
    ///
    /// # Errors
    /// With the line and the fix. The run goes on.
    pub fn push(&self, lines: &str) -> Result<Receipt, Fault> {
        edge::push(&self.hub, &self.stream, &self.producer, None, lines.as_bytes())
    }

    /// Notes something for developers, who see it in the inspector. No slot shows it.
    pub fn log(&self, line: impl Into<Value>) {
        _ = self.send(Payload::Log(json!({ "message": line.into() }).to_string()));
    }

    /// A handle that still writes once the run has ended, to tidy up after a Stop.
    ///
    /// ```
    /// # use agui_gateway::Ui;
    /// # use agui_test::Chat;
    /// struct Busy(Ui);
    ///
    /// impl Drop for Busy {
    ///     fn drop(&mut self) {
    ///         self.0.after_run().slot("chat:status:main").clear();
    ///     }
    /// }
    ///
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     ui.slot("chat:status:main").text("Searching…");
    ///     let _busy = Busy(ui);
    ///     std::future::pending().await
    /// })
    /// .await;
    /// chat.until(|chat| chat.text("chat:status:main") == "Searching…").await;
    /// chat.stop().await;
    /// chat.until(|chat| chat.text("chat:status:main").is_empty()).await;
    /// # }
    /// ```
    #[must_use]
    pub fn after_run(&self) -> Self {
        let producer = Producer { run: None, ..Producer::clone(&self.producer) };
        Self { producer: Arc::new(producer), ..self.clone() }
    }
}

impl SlotHandle {
    /// The block as it is now, or with no block named, all of the slot's.
    ///
    /// # Errors
    /// If the slot's name is bad, or the store has failed.
    pub fn read(&self) -> Result<Vec<Block>, Fault> {
        let (name, state) = (self.slot.clone()?, self.ui.stream.lock()?);
        let Some(slot) = state.ledger.slots().get(&name) else { return Ok(Vec::new()) };
        Ok(match &self.id {
            Some(id) => slot.get(id).into_iter().cloned().collect(),
            None => slot.blocks().cloned().collect(),
        })
    }

    /// Closes the block, if it is an open question or form. It then shows as not answered.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # use serde_json::json;
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     let survey = ui.transcript().block("survey");
    ///     survey.form(json!({ "type": "string", "title": "Any comment?" }), None)?;
    ///     survey.withdraw()?;
    ///     assert!(!survey.read()?[0].state.is_open());
    ///     Ok(())
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// # }
    /// ```
    ///
    /// # Errors
    /// If the slot is not the agent's, or the run has ended.
    pub fn withdraw(&self) -> Result<(), Fault> {
        let (slot, id) = (self.slot.clone()?, self.id.clone().unwrap_or_default());
        let Ui { stream, producer, .. } = &self.ui;
        stream.change(|state, now| state.ledger.withdraw(now, producer, &slot, &id))
    }
}
