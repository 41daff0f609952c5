//! Conversations that an agent begins.

use std::{sync::Arc, time::Duration};

use agui_protocol::Fault;

use crate::{
    Gateway,
    stream::Stream,
    write::{Request, has_opened},
};

/// A run that takes longer streams the rest to the page.
const PATIENCE: Duration = Duration::from_secs(2);

/// Makes [`with_page`](crate::with_page) show a conversation that an agent fills at each visitor's
/// first visit, such as a dashboard. The page waits up to two seconds for the run, and a run that
/// failed is made again at the next visit.
///
/// ```
/// # use agui_gateway::{Config, Gateway, Opening, with_page};
/// use axum::{Extension, Router, middleware::from_fn_with_state, routing::get};
///
/// # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
/// # let folder = tempfile::tempdir()?;
/// # let gateway = Gateway::builder(Config::new(folder.path())).open()?;
/// let (conversation, agent, prompt) = ("today".into(), "chat".into(), "Sum up".into());
/// let dashboard: Router = Router::new()
///     .route("/", get("The page"))
///     .route_layer(from_fn_with_state(gateway, with_page))
///     .route_layer(Extension(Opening { conversation, agent, prompt }));
/// # Ok(()) }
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
        if has_opened(&stream.lock()?.ledger, &self.agent) {
            return Ok(());
        }
        gateway.check_room(stream).await?;
        let request = Request::Open { agent: (*self.agent).into(), text: self.prompt.clone() };
        let Some(run) = gateway.hub.write(stream, request).await?.run else { return Ok(()) };
        gateway.hub.catch_up(stream).await?;
        let ended = stream.until(|ledger| (!ledger.is_running(&run)).then_some(()));
        tokio::time::timeout(PATIENCE, ended).await.unwrap_or(Ok(()))
    }
}
