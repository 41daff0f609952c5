//! What requests ask of a stream's ledger. They are data, so that a node can hand them to another.

use std::sync::Arc;

use agui_protocol::{
    Action, Fault, Id, Millis, RunStatus,
    ledger::{Ledger, Producer, Receipt},
};
use axum::body::Bytes;
use serde::{Deserialize, Serialize};

use crate::{
    drafts::{self, Draft},
    edge,
    hub::{Hub, INLINE_BYTES},
    mcp::{Place, keep_context},
    random,
    stream::{State, Stream, unavailable},
};

/// A write that has been authorised.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Request {
    /// Makes the stream exist.
    Create,
    /// Frames or chunks, as JSON Lines.
    Push {
        producer: Producer,
        key: Option<String>,
        #[serde(skip)]
        body: Bytes,
    },
    Input {
        key: Option<String>,
        action: Action,
    },
    /// A prompt, unless the agent has answered one or is at it.
    Open {
        agent: Id,
        text: String,
    },
    Draft(Draft),
    AppContext {
        place: Place,
        text: String,
    },
    /// Nothing but that the writer has the stream in memory.
    Load,
    /// Sends all pages back to snapshots.
    Rewind,
}

impl Hub {
    /// Carries out a request on the node that writes the stream, and waits until it is durable.
    pub async fn write(
        self: &Arc<Self>,
        stream: &Arc<Stream>,
        request: Request,
    ) -> Result<Receipt, Fault> {
        let kind = request.kind();
        let outcome = async {
            if let Some(cluster) = &self.cluster
                && let Some(receipt) = Box::pin(cluster.forward(stream, &request)).await?
            {
                return Ok(receipt);
            }
            request.perform(self, stream).await
        };
        let outcome = outcome.await;
        self.metrics.wrote(kind, outcome.as_ref().err());
        outcome
    }
}

impl Request {
    pub fn body(&self) -> &[u8] {
        match self {
            Self::Push { body, .. } => body,
            _ => &[],
        }
    }

    pub fn with_body(self, body: Bytes) -> Self {
        match self {
            Self::Push { producer, key, .. } => Self::Push { producer, key, body },
            other => other,
        }
    }

    /// Only the stream's writer may call this.
    pub async fn perform(self, hub: &Arc<Hub>, stream: &Arc<Stream>) -> Result<Receipt, Fault> {
        if hub.store.is_away() {
            return Err(unavailable());
        }
        let receipt = match self {
            Self::Push { producer, key, body } => push(hub, stream, producer, key, body).await?,
            Self::Input { key, action } => input(hub, stream, key, action).await?,
            Self::Open { agent, text } => stream.change(|state, now| {
                if has_opened(&state.ledger, &agent) {
                    return Ok(Receipt::default());
                }
                admit_input(hub, state, now)?;
                act(hub, state, now, None, Action::Prompt { text, agent })
            })?,
            other => stream.change(|State { ledger, .. }, now| {
                match other {
                    Self::Create => ledger.create(),
                    Self::Draft(draft) => drafts::keep(ledger, now, draft)?,
                    Self::AppContext { place, text } => keep_context(ledger, now, &place, &text)?,
                    Self::Rewind => ledger.rewind(now, random() as u32),
                    _ => {}
                }
                Ok(Receipt::default())
            })?,
        };
        tokio::select! {
            biased;
            stored = stream.stored() => stored.map(|()| receipt),
            () = hub.store.outage() => Err(unavailable()),
        }
    }

    fn kind(&self) -> &'static str {
        match self {
            Self::Push { .. } => "push",
            Self::Input { .. } => "input",
            _ => "other",
        }
    }
}

/// Whether an agent has a run that is going, or that need not be made again.
pub(crate) fn has_opened(ledger: &Ledger, agent: &str) -> bool {
    let latest = ledger.runs().find(|(domain, _)| ***domain == *agent);
    latest.is_some_and(|(_, run)| !matches!(run.status, RunStatus::Failed | RunStatus::Interrupted))
}

async fn push(
    hub: &Arc<Hub>,
    stream: &Arc<Stream>,
    producer: Producer,
    key: Option<String>,
    body: Bytes,
) -> Result<Receipt, Fault> {
    stream.change(|state, now| state.pushes.admit(now, hub.rules.limits.push_rate, "pushes"))?;
    // A small schema can take long to compile.
    let has_schema = || body.windows(7).any(|part| part.eq_ignore_ascii_case(b"+schema"));
    let (is_small, stream) = (body.len() <= INLINE_BYTES && !has_schema(), stream.clone());
    let apply = move |hub: &Hub| edge::push(hub, &stream, &producer, key.as_deref(), &body);
    if is_small {
        return apply(hub);
    }
    let _turn = hub.large_pushes.acquire().await;
    hub.blocking(apply).await
}

async fn input(
    hub: &Arc<Hub>,
    stream: &Arc<Stream>,
    key: Option<String>,
    action: Action,
) -> Result<Receipt, Fault> {
    stream.change(|state, now| admit_input(hub, state, now))?;
    let (is_event, target) = (matches!(action, Action::Event { .. }), stream.clone());
    let check = move |_: &Hub| Ok((edge::check_action(&target, &action)?, action));
    let (checked, action) = if is_event { hub.blocking(check).await? } else { check(hub)? };
    stream.change(|state, now| {
        checked.confirm(&state.ledger, &action)?;
        act(hub, state, now, key.as_deref(), action)
    })
}

fn admit_input(hub: &Hub, state: &mut State, now: Millis) -> Result<(), Fault> {
    state.inputs.admit(now, hub.rules.limits.input_rate, "inputs")
}

fn act(
    hub: &Hub,
    State { ledger, .. }: &mut State,
    now: Millis,
    key: Option<&str>,
    action: Action,
) -> Result<Receipt, Fault> {
    let is_prompt = matches!(action, Action::Prompt { .. });
    let receipt = ledger.input(now, key, action, |agent| {
        let is_outside = hub.agents.is_outside(agent)?;
        // A run that started here now would be cut short.
        if is_outside { Ok(true) } else { hub.drain.check_staying().map(|()| false) }
    })?;
    if is_prompt {
        drafts::forget_place(ledger, now);
    }
    Ok(receipt)
}
