//! The operator's log.

use std::io::{self, IsTerminal};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{
    Layer, filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt,
};

/// Libraries that log whole requests and answers.
const TALKATIVE: [&str; 2] = ["genai", "rmcp"];

/// What is logged, and how.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct LogConfig {
    /// The least that is logged: error, warn, info or debug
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
