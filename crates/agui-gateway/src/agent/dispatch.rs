//! Starts an agent's task for each run, and brings users' events to it.

use std::{collections::HashMap, panic::AssertUnwindSafe, sync::Arc};

use agui_protocol::{
    Event, Id, Millis, Run, RunStatus, SlotName,
    ledger::{Ledger, Producer},
};
use futures_util::FutureExt;
use tokio::sync::oneshot::{self, Receiver, Sender, error::TryRecvError};

use super::{AgentError, Prompt, Turn, Ui, UserEvent};
use crate::{
    hub::Hub,
    stream::{State, Stream},
};

type Place = (SlotName, Id);

/// Who gets a block's next event.
#[derive(Default)]
pub(crate) struct Handlers {
    /// Runs that wait for the answer to a question.
    waiting: HashMap<Place, Sender<UserEvent>>,
    /// Closes when the block's latest event has been handled.
    busy: HashMap<Place, Receiver<()>>,
}

impl Handlers {
    pub(super) fn wait(&mut self, slot: &SlotName, block: &Id, answer: Sender<UserEvent>) {
        self.waiting.retain(|_, waiter| !waiter.is_closed());
        self.waiting.insert((slot.clone(), block.clone()), answer);
    }

    /// Gives what to wait for before handling an event, and what to hold while doing so.
    fn line_up(&mut self, event: &UserEvent) -> (Option<Receiver<()>>, Sender<()>) {
        self.busy.retain(|_, done| done.try_recv() == Err(TryRecvError::Empty));
        let (handling, done) = oneshot::channel();
        (self.busy.insert((event.slot.clone(), event.block_id.clone()), done), handling)
    }
}

/// Hands each new event to the run that waits for it, or else starts a run for it.
pub(crate) fn deliver(hub: &Hub, State { ledger, handlers, .. }: &mut State, now: Millis) {
    ledger.deliver(now, |id, event| {
        let event = user_event(id, event)?;
        let unclaimed = match handlers.waiting.remove(&(event.slot.clone(), event.block_id.clone()))
        {
            Some(waiter) => waiter.send(event).err()?,
            None => event,
        };
        hub.agents.owner(&unclaimed.slot).map(|(domain, _)| domain.clone())
    });
}

/// Starts a run's task, if its agent lives in this process.
pub(crate) fn start(hub: &Arc<Hub>, stream: &Arc<Stream>, state: &mut State, run: Run) {
    let Some(Some(agent)) = hub.agents.0.get(&run.agent).cloned() else { return };
    let Some(turn) = turn(&state.ledger, &run) else { return };
    let (earlier, handling) = match &turn {
        Turn::Event(event) => Some(state.handlers.line_up(event)).unzip(),
        Turn::Prompt(_) => (None, None),
    };
    let producer = Producer {
        name: run.agent.clone(),
        agent: run.agent,
        run: Some(run.id.clone()),
        domains: Some(agent.domains.clone()),
    };
    let (ui, stream) = (Ui::new(hub.clone(), stream.clone(), producer), stream.clone());
    hub.runtime.spawn(async move {
        let work = AssertUnwindSafe(async {
            if let Some(earlier) = earlier.flatten() {
                _ = earlier.await;
            }
            (agent.run)(ui.clone(), turn).await
        });
        tokio::select! {
            biased;
            _ = stream.until_ended(&run.id) => {}
            outcome = work.catch_unwind() => match outcome {
                Ok(Ok(())) => ui.end(RunStatus::Completed),
                Ok(Err(error)) => ui.fail(&*error),
                Err(_) => ui.fail(&*AgentError::from("the agent panicked")),
            },
        }
        drop(handling);
    });
}

fn turn(ledger: &Ledger, run: &Run) -> Option<Turn> {
    if let Some(id) = run.event {
        return user_event(id, ledger.events().get(id.checked_sub(1)?)?).map(Turn::Event);
    }
    let mut earlier = Vec::new();
    for event in ledger.events() {
        match event {
            Event::Prompt { run: id, text, .. } if *id == run.id => {
                let is_retry = !shows_prompt(ledger, run);
                return Some(Turn::Prompt(Prompt { text: text.clone(), earlier, is_retry }));
            }
            Event::Prompt { agent, text, .. } if *agent == run.agent => earlier.push(text.clone()),
            _ => {}
        }
    }
    None
}

/// A retry adds no prompt to the transcript.
fn shows_prompt(ledger: &Ledger, run: &Run) -> bool {
    let transcript = SlotName::transcript(&run.agent).ok();
    let slot = transcript.and_then(|name| ledger.slots().get(&name));
    slot.is_some_and(|slot| slot.blocks().rev().any(|block| block.by == run.id))
}

fn user_event(id: usize, event: &Event) -> Option<UserEvent> {
    let Event::Event { name, slot, block_id, data } = event.clone() else { return None };
    Some(UserEvent { id, name, slot, block_id, data })
}
