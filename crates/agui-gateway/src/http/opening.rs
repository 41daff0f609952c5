//! Conversations that an agent begins.

use std::{sync::Arc, time::Duration};

use agui_protocol::{Action, Fault, Run, RunStatus, SlotName, ledger::Ledger};

use crate::{Gateway, stream::Stream};

/// A run that takes longer streams the rest to the page.
const PATIENCE: Duration = Duration::from_secs(2);

/// Makes [`with_page`](crate::with_page) show a conversation that an agent fills at each visitor's
/// first visit, such as a dashboard. The page waits up to two seconds for the run, and a run that
/// failed is made again at the next visit.
///
/// ```
/// # use agui_gateway::{Gateway, Opening, with_page};
/// use axum::{Extension, Router, middleware::from_fn_with_state};
///
/// fn dashboard(pages: Router, gateway: Gateway) -> Router {
///     let opening =
///         Opening { conversation: "today".into(), agent: "chat".into(), prompt: "Sum up".into() };
///     pages.route_layer(from_fn_with_state(gateway, with_page)).route_layer(Extension(opening))
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Opening {
    /// The conversation's name, in place of `?c=NAME`.
    pub conversation: String,
    /// The agent's domain.
    pub agent: String,
    /// What the agent is asked.
    pub prompt: String,
}

impl Opening {
    pub(super) async fn make(&self, gateway: &Gateway, stream: &Arc<Stream>) -> Result<(), Fault> {
        gateway.check_room(stream).await?;
        let started = stream.change(|state, now| {
            let status = self.latest_run(&state.ledger).map(|run| run.status);
            if !matches!(status, None | Some(RunStatus::Failed | RunStatus::Interrupted)) {
                return Ok(None);
            }
            state.inputs.admit(now, gateway.limits().input_rate, "inputs")?;
            let prompt = Action::Prompt { text: self.prompt.clone(), agent: (*self.agent).into() };
            let is_outside = |agent: &str| gateway.hub.agents.is_outside(agent);
            Ok(state.ledger.input(now, None, prompt, is_outside)?.run)
        })?;
        let Some(run) = started else { return Ok(()) };
        let ended = stream.until(|ledger| (!ledger.is_running(&run)).then_some(()));
        tokio::time::timeout(PATIENCE, ended).await.unwrap_or(Ok(()))
    }

    fn latest_run<'a>(&self, ledger: &'a Ledger) -> Option<&'a Run> {
        let mut runs = ledger.slots().get(&SlotName::runs())?.runs();
        runs.find(|(agent, _)| ***agent == *self.agent).map(|(_, run)| run)
    }
}
