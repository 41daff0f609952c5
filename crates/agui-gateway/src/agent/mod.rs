//! Agents that run in the gateway's process.

mod a2ui;
mod ask;
mod component;
mod data;
mod dispatch;
mod memory;
mod ui;

use std::{error::Error, sync::Arc};

use agui_protocol::{Code, Fault, Id, SlotName};
use futures_util::{FutureExt, future::BoxFuture};
use indexmap::IndexMap;
use serde_json::Value;

pub use self::ask::Ask;
pub(crate) use self::dispatch::{Handlers, deliver, start};
pub use self::{
    component::ComponentHandle,
    data::{DataQuery, Rows, Sort},
    ui::{SlotHandle, ToolCall, Ui},
};

/// Why a run failed. It goes to the operator's log; the page only learns that the run failed.
/// Wrap text that quotes a user in [`Confidential`](crate::Confidential).
pub type AgentError = Box<dyn Error + Send + Sync>;

/// Answers prompts by writing to slots.
///
/// ```
/// use agui_gateway::{Agent, AgentError, Prompt, Ui, UserEvent};
/// # use agui_test::{Chat, RunStatus};
/// # use serde_json::json;
///
/// struct Greeter;
///
/// impl Agent for Greeter {
///     async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
///         let button = ui.transcript().component("greet").on(&["click"]);
///         Ok(button.mount("action-button", json!({ "label": "Greet", "value": prompt.text }))?)
///     }
///
///     async fn event(&self, ui: Ui, event: UserEvent) -> Result<(), AgentError> {
///         ui.transcript().text(format!("Hello, {}.", event.parse::<String>()?));
///         Ok(())
///     }
/// }
///
/// # #[tokio::main] async fn main() {
/// let mut chat = Chat::new(Greeter).await;
/// chat.ask("Lin").await;
/// chat.act("chat:transcript:main", "greet", "click", json!("Lin")).await.unwrap();
/// chat.end().await;
/// assert!(chat.transcript().ends_with("Hello, Lin."));
/// # }
/// ```
pub trait Agent: Send + Sync + 'static {
    /// The slot domains that it may write to, besides the one that it is registered under.
    ///
    /// ```
    /// # use agui_gateway::{Agent, AgentError, Prompt, Ui};
    /// struct Analyst;
    ///
    /// impl Agent for Analyst {
    ///     fn domains(&self) -> &[&str] {
    ///         &["finance"]
    ///     }
    ///
    ///     async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
    ///         Ok(ui.slot("finance:summary:q3").text("Up 4%"))
    ///     }
    /// }
    /// # #[tokio::main] async fn main() {
    /// # let mut chat = agui_test::Chat::new(Analyst).await;
    /// # chat.ask("Q3?").await;
    /// # assert_eq!(chat.text("finance:summary:q3"), "Up 4%");
    /// # }
    /// ```
    fn domains(&self) -> &[&str] {
        &[]
    }

    /// Answers one prompt. A reload or a lost connection does not disturb it. Stop, or a newer
    /// prompt, drops the future.
    fn run(&self, ui: Ui, prompt: Prompt) -> impl Future<Output = Result<(), AgentError>> + Send;

    /// Handles what the user does in one of its slots, in a run of its own: an action on a
    /// component, or an answer that no run is waiting for, as after a restart. Events on one block
    /// are handled one at a time, in order.
    fn event(
        &self,
        ui: Ui,
        event: UserEvent,
    ) -> impl Future<Output = Result<(), AgentError>> + Send {
        drop(ui);
        let UserEvent { name, block_id, .. } = event;
        async move { Err(format!("got `{name}` from `{block_id}`; implement `Agent::event`").into()) }
    }

    /// Gives the rows behind a `dataRef` that it has put in a component.
    fn data(&self, query: DataQuery) -> impl Future<Output = Result<Rows, AgentError>> + Send {
        drop(query);
        async { Err("a component has a `dataRef`; implement `Agent::data`".into()) }
    }
}

/// What the user asked. [`Agent`] has an example.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Prompt {
    /// The question.
    pub text: String,
    /// The questions put to this agent before in the same stream, oldest first.
    pub earlier: Vec<String>,
    /// Whether the user pressed Retry, so that this is the last of those questions again.
    pub is_retry: bool,
}

/// What the user did to a block. [`Agent`] has an example.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UserEvent {
    /// Unique within the stream. It is the same if the event comes again, after a crash or a retry.
    pub id: usize,
    /// The action, such as `submit`.
    pub name: String,
    /// The block's slot.
    pub slot: SlotName,
    /// The block.
    pub block_id: Id,
    /// What came with the action.
    pub data: Value,
}

enum Turn {
    Prompt(Prompt),
    Event(UserEvent),
}

type Runner = Box<dyn Fn(Ui, Turn) -> BoxFuture<'static, Result<(), AgentError>> + Send + Sync>;

type Resolver =
    Box<dyn Fn(DataQuery) -> BoxFuture<'static, Result<Rows, AgentError>> + Send + Sync>;

struct Registered {
    domains: Vec<Id>,
    run: Runner,
    data: Resolver,
}

/// The agents by domain. An outside agent is known by name only.
#[derive(Default)]
pub(crate) struct Agents(IndexMap<Id, Option<Arc<Registered>>>);

impl Agents {
    pub fn add(&mut self, domain: &str, agent: impl Agent) {
        let domains = [domain].iter().chain(agent.domains()).map(|name| Id::from(*name)).collect();
        let agent = Arc::new(agent);
        let resolver = agent.clone();
        let data: Resolver = Box::new(move |query| {
            let agent = resolver.clone();
            async move { agent.data(query).await }.boxed()
        });
        let run: Runner = Box::new(move |ui, turn| {
            let agent = agent.clone();
            match turn {
                Turn::Prompt(prompt) => async move { agent.run(ui, prompt).await }.boxed(),
                Turn::Event(event) => async move { agent.event(ui, event).await }.boxed(),
            }
        });
        self.0.insert(domain.into(), Some(Arc::new(Registered { domains, run, data })));
    }

    pub fn add_outside(&mut self, domain: &str) {
        self.0.insert(domain.into(), None);
    }

    pub fn domains(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|domain| &**domain)
    }

    /// The agent in this process that may write to a slot.
    fn owner(&self, slot: &SlotName) -> Option<(&Id, &Registered)> {
        let owns = |agent: &Arc<Registered>| agent.domains.iter().any(|it| **it == *slot.domain());
        let named = self.0.get_key_value(slot.domain());
        let found = named.or_else(|| self.0.iter().find(|(_, agent)| agent.iter().any(owns)));
        found.and_then(|(domain, agent)| Some((domain, &**agent.as_ref()?)))
    }

    /// A gateway with no agents of its own leaves every prompt to whoever reads its events.
    pub fn is_outside(&self, domain: &str) -> Result<bool, Fault> {
        match self.0.get(domain) {
            Some(agent) => Ok(agent.is_none()),
            None if self.0.is_empty() => Ok(true),
            None => {
                let known = self.domains().collect::<Vec<_>>().join(", ");
                let message = format!("no agent is named `{domain}`; use one of: {known}");
                Err(Code::NotFound.because(message).in_field("agent"))
            }
        }
    }
}
