//! A gateway whose agent does what the producers in `../node.mjs` do.

use std::time::Duration;

use agui_gateway::{Agent, AgentError, Config, Gateway, Prompt, Ui};
use clap::Parser;
use tokio::time::{MissedTickBehavior, interval};

#[derive(Parser)]
struct Args {
    /// The tokens to cycle through, as JSON
    tokens: String,
    /// The slot to write to
    #[arg(long)]
    slot: String,
    /// Write Markdown instead of plain text
    #[arg(long)]
    markdown: bool,
    #[command(flatten)]
    config: Config,
}

/// Answers `flat COUNT` and `paced PER_SECOND`.
struct Producer {
    tokens: Vec<String>,
    slot: String,
    markdown: bool,
}

impl Agent for Producer {
    async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
        let (mode, amount) = prompt.text.split_once(' ').ok_or("ask `flat N` or `paced N`")?;
        let (amount, slot) = (amount.parse::<u32>()?, ui.slot(&self.slot));
        let emit = |token| if self.markdown { slot.markdown(token) } else { slot.text(token) };
        let tokens = self.tokens.iter().cycle();
        // A peer's stream starts with its reader.
        while slot.audience().watching == 0 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        if mode == "flat" {
            for (token, count) in tokens.zip(1..=amount) {
                emit(token);
                if count % 64 == 0 {
                    tokio::task::yield_now().await;
                }
            }
        } else {
            let mut timer = interval(Duration::from_secs(1) / amount);
            timer.set_missed_tick_behavior(MissedTickBehavior::Delay);
            for token in tokens {
                timer.tick().await;
                emit(token);
            }
        }
        Ok(())
    }
}

#[tokio::main]
async fn main() -> Result<(), AgentError> {
    let Args { tokens, slot, markdown, config } = Args::parse();
    let producer = Producer { tokens: serde_json::from_str(&tokens)?, slot, markdown };
    let gateway = Gateway::builder(config).agent("chat", producer).open()?;
    Ok(gateway.serve(([127, 0, 0, 1], 0).into(), gateway.router()).await?)
}
