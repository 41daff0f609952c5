//! Stopping without a loss: viewers move to other nodes, and runs get time to finish.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use agui_protocol::{Code, Fault};
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use crate::{Gateway, hub::Hub};

const LOOK_AGAIN: Duration = Duration::from_millis(50);
/// How long the last commits, and giving up the lease, may each take.
const LAST_WRITES: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Drain {
    has_begun: AtomicBool,
    dismisses_viewers: AtomicBool,
}

impl Drain {
    pub fn has_begun(&self) -> bool {
        self.has_begun.load(Ordering::Acquire)
    }

    /// Refuses what would start work on this node.
    pub fn check_staying(&self) -> Result<(), Fault> {
        if self.has_begun() { Err(stopping("try again")) } else { Ok(()) }
    }

    /// Refuses a connection that would do better on another node.
    pub fn check_viewers(&self) -> Result<(), Fault> {
        let is_dismissed = self.dismisses_viewers.load(Ordering::Acquire);
        if is_dismissed { Err(stopping("reconnect")) } else { Ok(()) }
    }
}

impl Gateway {
    /// Stops in good order. It takes no more prompts for agents in this process, tells viewers to
    /// reconnect, gives the runs that are going up to `grace`, and then closes.
    /// [`Gateway::serve`] calls it on SIGTERM.
    ///
    /// With the embedded store viewers have no other node to go to, so they stay until the end.
    ///
    /// ```
    /// # use agui_gateway::{Config, Gateway};
    /// # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
    /// # let folder = tempfile::tempdir()?;
    /// # let gateway = Gateway::builder(Config::new(folder.path())).open()?;
    /// assert!(gateway.is_ready());
    /// gateway.drain(std::time::Duration::from_secs(20)).await;
    /// assert!(gateway.metrics().contains("agui_ready 0"));
    /// # Ok(()) }
    /// ```
    pub async fn drain(&self, grace: Duration) {
        let hub = &self.hub;
        tracing::info!(?grace, "draining");
        hub.drain.has_begun.store(true, Ordering::Release);
        if hub.cluster.is_some() {
            dismiss_viewers(hub);
        }
        let runs_end = async {
            while working(hub) > 0 {
                sleep(LOOK_AGAIN).await;
            }
        };
        _ = timeout(grace, runs_end).await;
        let (streams, interrupted) = (hub.loaded(), working(hub));
        _ = timeout(LAST_WRITES, join_all(streams.iter().map(|stream| stream.stored()))).await;
        dismiss_viewers(hub);
        if let Some(cluster) = &hub.cluster {
            _ = timeout(LAST_WRITES, cluster.leave()).await;
        }
        // Lets connections send their last frames.
        sleep(LOOK_AGAIN).await;
        hub.close();
        tracing::info!(interrupted, "drained");
    }
}

fn dismiss_viewers(hub: &Hub) {
    hub.drain.dismisses_viewers.store(true, Ordering::Release);
    hub.loaded().iter().for_each(|stream| stream.announce());
}

/// In how many streams an agent in this process is at work.
fn working(hub: &Hub) -> usize {
    let streams = hub.loaded();
    let states = streams.iter().filter_map(|stream| stream.lock().ok());
    states.filter(|state| state.is_writer() && state.ledger.is_working()).count()
}

fn stopping(fix: &str) -> Fault {
    Code::Unavailable.because(format!("this server is stopping; {fix}"))
}
