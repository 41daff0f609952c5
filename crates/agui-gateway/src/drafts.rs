//! What a browser with no script has left in widgets, for the page that it loads next. It is kept in
//! the stream, since that page may come from another node.

use agui_protocol::{
    Fault, Millis,
    ledger::{Ledger, Producer},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// What the stream keeps them under. No agent's domain can be spelt so.
const KEEPER: &str = "page:drafts";
const PLACE: &str = "place";
/// Blocks of one stream whose drafts are kept.
const MOST_DRAFTS: usize = 16;

/// What a widget's post leaves.
#[derive(Serialize, Deserialize)]
pub(crate) struct Draft {
    /// The widget's draft key.
    pub key: String,
    pub draft: Option<Value>,
    /// The fragment that the browser is sent back to.
    pub place: Option<String>,
}

pub(crate) fn keep(ledger: &mut Ledger, now: Millis, draft: Draft) -> Result<(), Fault> {
    let Draft { key, draft, place } = draft;
    let entry = draft.map(|draft| json!({ "key": key, "draft": draft, "ts": now }));
    set(ledger, now, &blake3::hash(key.as_bytes()).to_string(), entry.into())?;
    set(ledger, now, PLACE, place.into())?;
    let oldest = entries(ledger).min_by_key(|(_, entry)| entry["ts"].as_u64());
    match oldest.filter(|_| entries(ledger).count() > MOST_DRAFTS) {
        Some((name, _)) => set(ledger, now, &name.clone(), Value::Null),
        None => Ok(()),
    }
}

/// Each draft and its key.
pub(crate) fn all(ledger: &Ledger) -> impl Iterator<Item = (&str, &Value)> {
    entries(ledger).filter_map(|(_, entry)| Some((entry["key"].as_str()?, &entry["draft"])))
}

/// The fragment that the browser was last sent back to, until the next prompt.
pub(crate) fn place(ledger: &Ledger) -> Option<&str> {
    ledger.kept(KEEPER)?.get(PLACE)?.as_str()
}

pub(crate) fn forget_place(ledger: &mut Ledger, now: Millis) {
    _ = set(ledger, now, PLACE, Value::Null);
}

fn entries(ledger: &Ledger) -> impl Iterator<Item = (&String, &Value)> {
    ledger.kept(KEEPER).into_iter().flatten().filter(|(name, _)| *name != PLACE)
}

fn set(ledger: &mut Ledger, now: Millis, name: &str, value: Value) -> Result<(), Fault> {
    ledger.keep(now, &Producer::keeper(KEEPER), name, value)
}
