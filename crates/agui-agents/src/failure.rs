//! Why a run failed, and why an adapter could not be set up.

use std::{error::Error, fmt::Display, iter::successors, time::Duration};

use agui_gateway::Confidential;
use agui_protocol::Fault;

use crate::{MOST_REPAIRS, sse::MOST_BYTES};

/// Why an adapter could not be set up. Its message names the fix.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub(crate) String);

/// Why a run failed. It goes to the operator's log, and never to a page.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Failure {
    #[error("the connection failed: {0}")]
    Connection(String),
    #[error("it answered {status}: {body}")]
    Status { status: reqwest::StatusCode, body: String },
    #[error("it was silent for {0:?}; if that is normal for it, raise the timeout")]
    Slow(Duration),
    #[error("its stream ended before the answer did")]
    Cut,
    #[error("it sent something malformed: {0}")]
    Malformed(String),
    #[error("it sent a value of the wrong type: {0}")]
    Mistyped(String),
    #[error("{MOST_REPAIRS} repairs did not mend its call: {0}")]
    Unmended(String),
    #[error("its answer ended early, for the reason `{0}`")]
    Early(String),
    #[error("it reported: {0}")]
    Reported(String),
    #[error("the gateway refused its output: {0}")]
    Refused(#[from] Fault),
}

impl Failure {
    /// What may be logged at any level. The whole text may echo the prompt.
    pub fn cause(&self) -> String {
        match self {
            Self::Status { status, .. } => format!("it answered {status}"),
            Self::Mistyped(_) => "it sent a value of the wrong type".into(),
            Self::Unmended(_) => format!("{MOST_REPAIRS} repairs did not mend its call"),
            Self::Reported(_) => "it reported an error".into(),
            Self::Refused(fault) => format!("its output was {}", Confidential::from(fault).cause()),
            Self::Connection(_)
            | Self::Slow(_)
            | Self::Cut
            | Self::Malformed(_)
            | Self::Early(_) => self.to_string(),
        }
    }

    /// `cause` must not quote the agent.
    pub fn malformed(cause: impl Display) -> Self {
        Self::Malformed(cause.to_string())
    }

    pub fn too_large() -> Self {
        Self::malformed(format!("a message over the limit of {MOST_BYTES} bytes"))
    }
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        // A URL's query can hold a key.
        let error = error.without_url();
        let causes = successors(Some(&error as &dyn Error), |error| (*error).source());
        Self::Connection(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        let text = error.to_string();
        let quotes = error.is_data() && !text.starts_with("missing field");
        if quotes { Self::Mistyped(text) } else { Self::Malformed(text) }
    }
}
