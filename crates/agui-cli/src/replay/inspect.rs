//! What the inspector needs of a replay, which is what has been played so far.

use agui_protocol::{Fault, Handshake, Reader, inspect::Query};
use serde_json::{Value, json};

use super::player::{Player, now};

pub fn report(player: &Player, query: &Query) -> String {
    let (report, frames) = player.lock().ledger.inspect(now(), query);
    lines([json!(report)].into_iter().chain(frames.iter().map(|frame| json!(frame))))
}

/// What a viewer who came now would be sent.
pub fn recording(player: &Player) -> Result<String, Fault> {
    let (ledger, now) = (&mut player.lock().ledger, now());
    let mut reader = Reader::new(now, &Handshake::default(), ledger)?;
    Ok(lines(std::iter::from_fn(|| reader.poll(now, ledger)).map(|it| json!(it.frame))))
}

fn lines(values: impl Iterator<Item = Value>) -> String {
    values.map(|value| format!("{value}\n")).collect()
}
