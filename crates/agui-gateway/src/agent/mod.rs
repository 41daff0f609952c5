//! Agents that run in the gateway's process.

mod ui;

use std::{error::Error, panic::AssertUnwindSafe, sync::Arc};

use agui_protocol::{
    Code, Event, Fault, Id, RunStatus,
    ledger::{Ledger, Producer},
};
use futures_util::{FutureExt, future::BoxFuture};
use indexmap::IndexMap;

pub use self::ui::{SlotHandle, ToolCall, Ui};
use crate::{hub::Hub, stream::Stream};

/// Why a run failed. It goes to the operator's log; the page only learns that the run failed.
pub type AgentError = Box<dyn Error + Send + Sync>;

/// Answers prompts by writing to slots. See the [crate's example](crate).
pub trait Agent: Send + Sync + 'static {
    /// The slot domains that it may write to, besides the one that it is registered under.
    fn domains(&self) -> &[&str] {
        &[]
    }

    /// Answers one prompt. A reload or a lost connection does not disturb it. Stop, or a newer
    /// prompt, drops the future.
    fn run(&self, ui: Ui, prompt: Prompt) -> impl Future<Output = Result<(), AgentError>> + Send;
}

/// What the user asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Prompt {
    /// The question.
    pub text: String,
    /// The questions put to this agent before in the same stream, oldest first.
    pub earlier: Vec<String>,
}

type Runner = Box<dyn Fn(Ui, Prompt) -> BoxFuture<'static, Result<(), AgentError>> + Send + Sync>;

struct Registered {
    domains: Vec<Id>,
    run: Runner,
}

/// The agents by domain. An outside agent is known by name only.
#[derive(Default)]
pub(crate) struct Agents(IndexMap<Id, Option<Arc<Registered>>>);

impl Agents {
    pub fn add(&mut self, domain: &str, agent: impl Agent) {
        let domains = [domain].iter().chain(agent.domains()).map(|name| Id::from(*name)).collect();
        let agent = Arc::new(agent);
        let run: Runner = Box::new(move |ui, prompt| {
            let agent = agent.clone();
            async move { agent.run(ui, prompt).await }.boxed()
        });
        self.0.insert(domain.into(), Some(Arc::new(Registered { domains, run })));
    }

    pub fn add_outside(&mut self, domain: &str) {
        self.0.insert(domain.into(), None);
    }

    pub fn domains(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|domain| &**domain)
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

/// Starts a run, if its agent lives in this process.
pub(crate) fn start(hub: &Hub, stream: &Arc<Stream>, domain: &Id, run: &Id, text: &str) {
    let Some(Some(agent)) = hub.agents.0.get(domain).cloned() else { return };
    let (stream, domain, run, text) =
        (stream.clone(), domain.clone(), run.clone(), text.to_owned());
    hub.runtime.spawn(async move {
        let prompt =
            Prompt { text, earlier: earlier_prompts(&stream.lock()?.ledger, &domain, &run) };
        let producer = Producer {
            name: domain.clone(),
            agent: domain.clone(),
            run: Some(run.clone()),
            domains: Some(agent.domains.clone()),
        };
        let ui = Ui::new(stream.clone(), producer);
        let work = AssertUnwindSafe((agent.run)(ui.clone(), prompt)).catch_unwind();
        let is_over = |ledger: &Ledger| ledger.running(&domain).is_none_or(|it| it.id != run);
        tokio::select! {
            biased;
            _ = stream.until(|ledger| is_over(ledger).then_some(())) => {}
            outcome = work => match outcome {
                Ok(Ok(())) => ui.end(RunStatus::Completed),
                Ok(Err(error)) => ui.fail(&error),
                Err(_) => ui.fail(&"the agent panicked"),
            },
        }
        Ok::<(), Fault>(())
    });
}

fn earlier_prompts(ledger: &Ledger, domain: &Id, current: &Id) -> Vec<String> {
    let prompts = ledger.events().iter().filter_map(|event| match event {
        Event::Prompt { agent, run, text } if agent == domain => Some((run, text)),
        _ => None,
    });
    prompts.take_while(|(run, _)| *run != current).map(|(_, text)| text.clone()).collect()
}
