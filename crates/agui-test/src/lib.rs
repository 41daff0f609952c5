//! Runs an agent with no browser, answers its forms and reads its slots.
//!
//! A [`Chat`] is a real gateway on a temporary store, one stream, and the user of that stream.
//!
//! ```
//! use agui_gateway::{Agent, AgentError, Prompt, Ui};
//! use agui_test::{Chat, RunStatus};
//!
//! struct Echo;
//!
//! impl Agent for Echo {
//!     async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
//!         ui.slot("chat:summary:main").markdown(format!("**{}**", prompt.text));
//!         Ok(())
//!     }
//! }
//!
//! # #[tokio::main] async fn main() {
//! let mut chat = Chat::new(Echo).await;
//! assert_eq!(chat.ask("Hello").await, RunStatus::Completed);
//! assert_eq!(chat.text("chat:summary:main"), "Hello");
//! # }
//! ```
//!
//! As a test's assertions do, its methods panic when something goes wrong. A wait that lasts a
//! minute panics with what the slots show.

mod link;
mod log;
mod slots;

use std::time::Duration;

use agui_gateway::{Agent, AgentError, Builder, Config, Gateway, Prompt, Ui};
pub use agui_protocol::{Block, Content, Fault, RunStatus};
use agui_protocol::{DEFAULT_AGENT, Limits};
use axum::http::Method;
use serde_json::{Value, json};
use tempfile::TempDir;

pub use self::log::log;
use self::{link::Link, slots::Slots};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/testing.md")]
struct Manual;

/// How long a wait may last before it counts as a hang.
const PATIENCE: Duration = Duration::from_secs(60);

/// A conversation with an agent.
///
/// ```
/// # use agui_test::{Chat, RunStatus};
/// # use serde_json::json;
/// # #[tokio::main] async fn main() {
/// let mut chat = Chat::running(async |ui| {
///     let word = if ui.approve("Send it?").await? { "Sent." } else { "Kept." };
///     Ok(ui.slot("chat:status:main").text(word))
/// })
/// .await;
/// chat.answer(json!({ "approved": true })).await.unwrap();
/// assert_eq!(chat.end().await, RunStatus::Completed);
/// assert_eq!(chat.text("chat:status:main"), "Sent.");
/// # }
/// ```
pub struct Chat {
    link: Link,
    folder: TempDir,
    agent: String,
    stream: String,
    token: String,
    slots: Slots,
    /// How many runs had ended before the last input, or have been reported since.
    ends_seen: usize,
}

impl Chat {
    /// Talks to an agent under the domain `chat`.
    pub async fn new(agent: impl Agent) -> Self {
        Self::open(DEFAULT_AGENT, |config| Gateway::builder(config).agent(DEFAULT_AGENT, agent))
            .await
    }

    /// Starts one run that does `work`, to try code that takes a [`Ui`] with no agent around it.
    ///
    /// ```
    /// # #[tokio::main] async fn main() {
    /// let mut chat = agui_test::Chat::running(async |ui| Ok(ui.markdown("*Hello*"))).await;
    /// chat.end().await;
    /// assert!(chat.transcript().ends_with("Hello"));
    /// # }
    /// ```
    pub async fn running<F>(work: impl Fn(Ui) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<(), AgentError>> + Send,
    {
        struct Work<W>(W);
        impl<W, F> Agent for Work<W>
        where
            W: Fn(Ui) -> F + Send + Sync + 'static,
            F: Future<Output = Result<(), AgentError>> + Send,
        {
            async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
                self.0(ui).await
            }
        }
        let mut chat = Self::new(Work(work)).await;
        chat.prompt("Go").await;
        chat
    }

    /// Talks to the agent of this domain, in a gateway that `set_up` builds from the given settings.
    ///
    /// ```
    /// # use agui_gateway::{Agent, AgentError, Gateway, Prompt, Ui};
    /// # use agui_test::{Chat, RunStatus};
    /// # struct Echo;
    /// # impl Agent for Echo {
    /// #     async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
    /// #         Ok(ui.markdown(prompt.text))
    /// #     }
    /// # }
    /// # #[tokio::main] async fn main() {
    /// let set_up = |config| Gateway::builder(config).agent("help", Echo);
    /// let mut chat = Chat::open("help", set_up).await;
    /// chat.ask("Hello").await;
    /// chat.restart_with(set_up).await;
    /// assert_eq!(chat.blocks("help:transcript:main").count(), 2);
    /// # }
    /// ```
    pub async fn open(agent: &str, set_up: impl FnOnce(Config) -> Builder) -> Self {
        log::capture();
        let folder = TempDir::new().expect("a folder for the store");
        let link = Link::open(set_up(config(&folder)));
        let made = link.json(Method::POST, "/streams", link::SECRET, &json!({})).await;
        let made = made.expect("a stream");
        let [stream, token] =
            ["id", "viewerToken"].map(|it| made[it].as_str().unwrap_or("").into());
        let (agent, slots) = (agent.into(), Slots::default());
        Self { link, folder, agent, stream, token, slots, ends_seen: 0 }
    }

    /// Ends the gateway as a crash would, and starts another on its store, with this agent.
    ///
    /// ```
    /// # use agui_gateway::{Agent, AgentError, Gateway, Prompt, Ui};
    /// # use agui_test::{Chat, RunStatus};
    /// # struct Echo;
    /// # impl Agent for Echo {
    /// #     async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
    /// #         Ok(ui.markdown(prompt.text))
    /// #     }
    /// # }
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |_| std::future::pending().await).await;
    /// chat.restart(Echo).await;
    /// assert_eq!(chat.end().await, RunStatus::Interrupted);
    /// assert_eq!(chat.retry().await, RunStatus::Completed);
    /// # }
    /// ```
    pub async fn restart(&mut self, agent: impl Agent) {
        let domain = self.agent.clone();
        self.restart_with(|config| Gateway::builder(config).agent(&domain, agent)).await;
    }

    /// Restarts with a gateway that `set_up` builds.
    pub async fn restart_with(&mut self, set_up: impl FnOnce(Config) -> Builder) {
        self.link.close().for_each(|frame| self.slots.fold(frame));
        self.link = Link::open(set_up(config(&self.folder)));
        let path = format!("/streams/{}", self.stream);
        let status = self.link.json(Method::GET, &path, link::SECRET, &Value::Null).await;
        self.catch_up(&status.expect("the stream")).await;
    }

    /// Sends a prompt, and waits for its run to end. If the agent asks something on the way, use
    /// [`Chat::prompt`], [`Chat::answer`] and [`Chat::end`].
    pub async fn ask(&mut self, text: &str) -> RunStatus {
        self.prompt(text).await;
        self.end().await
    }

    /// Sends a prompt, and leaves its run going.
    pub async fn prompt(&mut self, text: &str) {
        let prompt = json!({ "type": "prompt", "text": text, "agent": self.agent });
        self.send(prompt).await.expect("the prompt is taken");
    }

    /// Waits for an open form or approval, and submits `data` to the first. An approval takes
    /// `{"approved": true}`.
    ///
    /// # Errors
    /// With the gateway's refusal, if `data` does not fit the form.
    pub async fn answer(&mut self, data: Value) -> Result<(), Fault> {
        self.wait("an open form or approval", |chat| chat.slots.question().is_some()).await;
        let (slot, block) = self.slots.question().unwrap_or_default();
        self.act(&slot, &block, "submit", data).await
    }

    /// Raises an action on a block, as a click on a component does.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # use serde_json::json;
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     let button = ui.slot("chat:card:main").component("again").on(&["click"]);
    ///     Ok(button.mount("action-button", json!({ "label": "Again" }))?)
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// assert!(chat.act("chat:card:main", "again", "click", json!(null)).await.is_ok());
    /// assert!(chat.act("chat:card:main", "again", "delete", json!(null)).await.is_err());
    /// # }
    /// ```
    ///
    /// # Errors
    /// With the gateway's refusal, if the block does not offer the action.
    pub async fn act(
        &mut self,
        slot: &str,
        id: &str,
        name: &str,
        data: Value,
    ) -> Result<(), Fault> {
        self.send(
            json!({ "type": "event", "slot": slot, "blockId": id, "name": name, "data": data }),
        )
        .await
    }

    /// Presses Stop.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     ui.markdown("So far");
    ///     std::future::pending().await
    /// })
    /// .await;
    /// chat.until(|chat| chat.transcript().ends_with("So far")).await;
    /// chat.stop().await;
    /// assert_eq!(chat.end().await, RunStatus::Stopped);
    /// # }
    /// ```
    pub async fn stop(&mut self) {
        self.send(json!({ "type": "stop" })).await.expect("Stop is taken");
    }

    /// Repeats the last run, which ended early, and waits for the end.
    pub async fn retry(&mut self) -> RunStatus {
        let run = &self.slots.ended.last().expect("a run to retry").id;
        self.send(json!({ "type": "retry", "run": run })).await.expect("the retry is taken");
        self.end().await
    }

    /// Waits until a run has ended since the last input and none is going, and tells how the last
    /// one ended. [`log`] has the cause of a failure.
    pub async fn end(&mut self) -> RunStatus {
        let is_over = |chat: &Self| chat.slots.ended.len() > chat.ends_seen && chat.slots.is_idle();
        self.wait("the end of the run", is_over).await;
        self.ends_seen = self.slots.ended.len();
        self.slots.ended[self.ends_seen - 1].status
    }

    /// Takes frames one at a time until `holds` is true.
    pub async fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        self.wait("a condition", holds).await;
    }

    /// The conversation as a `.agui` file, for `agui replay`.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     Ok(ui.markdown("Rain by noon."))
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// assert!(chat.recording().await.contains("Rain by noon."));
    /// assert!(chat.frames().is_sorted_by_key(|frame| frame.meta.seq));
    /// # }
    /// ```
    pub async fn recording(&self) -> String {
        let path = format!("/streams/{}/recording", self.stream);
        self.link.text(Method::GET, &path, &self.token, &Value::Null).await.expect("a recording")
    }

    /// Fetches what a table or a chart would: `query` is `{ref, offset?, limit, sort?}`, and the
    /// answer is `{rows, total}`.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # use serde_json::json;
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     let table = ui.slot("chat:card:main").component("orders");
    ///     Ok(table.mount("data-table", json!({ "dataRef": "open-orders" }))?)
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// let query = json!({ "ref": "all-orders", "limit": 10 });
    /// let refusal = chat.rows("chat:card:main", "orders", query).await.unwrap_err();
    /// assert_eq!(refusal.code.status(), 403);
    /// # }
    /// ```
    ///
    /// # Errors
    /// If the block has no such `dataRef`, or the agent fails.
    pub async fn rows(&self, slot: &str, id: &str, query: Value) -> Result<Value, Fault> {
        let body = json!({ "stream": self.stream, "slot": slot, "blockId": id, "query": query });
        self.link.json(Method::POST, "/data", &self.token, &body).await
    }

    async fn send(&mut self, mut input: Value) -> Result<(), Fault> {
        input["stream"] = json!(self.stream);
        let receipt = self.link.json(Method::POST, "/input", &self.token, &input).await?;
        self.catch_up(&receipt).await;
        // Stop ends its runs within the input. Any other input's run ends after it.
        if input["type"] != "stop" {
            self.ends_seen = self.slots.ended.len();
        }
        Ok(())
    }

    async fn catch_up(&mut self, answer: &Value) {
        let seq = answer["seq"].as_u64().unwrap_or(0);
        self.wait("stored frames", |chat| chat.frames().len() as u64 >= seq).await;
    }

    async fn wait(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        let deadline = tokio::time::Instant::now() + PATIENCE;
        while !holds(self) {
            match tokio::time::timeout_at(deadline, self.link.next()).await {
                Ok(Some(frame)) => self.slots.fold(frame),
                _ => panic!("waited in vain for {what}; the slots show:\n\n{self}"),
            }
        }
    }
}

fn config(folder: &TempDir) -> Config {
    // A test is quicker than any user.
    let limits = Limits { input_rate: 1_000_000, data_rate: 1_000_000, ..Limits::default() };
    Config { secret: Some(link::SECRET.into()), limits, ..Config::new(folder.path()) }
}
