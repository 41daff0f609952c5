//! The operator's log.

use std::{
    error::Error,
    fmt::Display,
    io::{self, IsTerminal},
};

use agui_protocol::Fault;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

/// Libraries that log whole requests and answers.
const TALKATIVE: [&str; 2] = ["genai", "rmcp"];

/// An error whose text may quote a user or an agent, as a server's answer often does.
///
/// When an [`Agent`](crate::Agent) returns one, its cause is logged, and its text only under
/// `--log debug`. A [`Fault`] is treated alike. Any other error is logged as it is.
///
/// ```
/// use agui_gateway::Confidential;
///
/// let error = "Lin".parse::<serde_json::Value>().unwrap_err();
/// let error = Confidential::new("the order is not JSON", error);
/// assert!(error.to_string().starts_with("expected value"));
/// assert_eq!(error.cause(), "the order is not JSON");
/// ```
#[derive(Debug, thiserror::Error)]
#[error("{text}")]
pub struct Confidential {
    cause: String,
    text: String,
}

impl Confidential {
    /// `cause` must quote nobody.
    pub fn new(cause: impl Into<String>, text: impl Display) -> Self {
        Self { cause: cause.into(), text: text.to_string() }
    }

    /// What may be logged at any level.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

impl From<&Fault> for Confidential {
    fn from(fault: &Fault) -> Self {
        let code = serde_json::json!(fault.code);
        let mut cause = format!("refused as {}", code.as_str().unwrap_or_default());
        cause.extend(fault.field.iter().map(|field| format!(" at `{}`", field.escape_debug())));
        Self::new(cause, fault)
    }
}

/// Logs that `what` has happened to an agent, with no content unless the level is `debug`.
pub(crate) fn failure(what: &str, stream: &str, agent: &str, error: &(dyn Error + 'static)) {
    let of_fault = error.downcast_ref::<Fault>().map(Confidential::from);
    match of_fault.as_ref().or(error.downcast_ref()) {
        Some(Confidential { cause, text }) => {
            tracing::error!(%stream, %agent, error = %cause, "{what}");
            tracing::debug!(%stream, %agent, text, "{what}");
        }
        None => tracing::error!(%stream, %agent, %error, "{what}"),
    }
}

/// What is logged, and how. [`Config`](crate::Config) has an example.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct LogConfig {
    /// The least that is logged: error, warn, info or debug. Only debug quotes users and agents
    #[arg(long = "log", env = "AGUI_LOG", value_name = "LEVEL", default_value = "info")]
    #[arg(help_heading = "Operation")]
    pub level: LevelFilter,

    /// Log a line of JSON for each event
    #[arg(long = "log-json", env = "AGUI_LOG_JSON", value_parser = clap::builder::BoolishValueParser::new())]
    #[arg(help_heading = "Operation")]
    pub json: bool,
}

impl Default for LogConfig {
    fn default() -> Self {
        Self { level: LevelFilter::INFO, json: false }
    }
}

impl LogConfig {
    /// Sends `tracing`'s events to standard error, unless the program has a subscriber already.
    /// Other crates stay at `info` or above, since below that they log what users send.
    pub fn init(&self) {
        let filter = Targets::new()
            .with_default(self.level.min(LevelFilter::INFO))
            .with_target("agui", self.level)
            .with_targets(TALKATIVE.map(|library| (library, LevelFilter::OFF)));
        let lines = fmt::layer().with_writer(io::stderr);
        let lines = match self.json {
            true => lines.json().flatten_event(true).boxed(),
            false => lines.with_ansi(io::stderr().is_terminal()).boxed(),
        };
        _ = tracing_subscriber::registry().with(lines).with(filter).try_init();
    }
}
