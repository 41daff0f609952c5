//! What apps want their agents to know. It starts no run, and waits for the agent's next.

use agui_protocol::{
    Fault, Id, Millis, SlotName,
    ledger::{Ledger, Producer},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Place, find};

/// What the stream keeps contexts under. No agent's domain can be spelt so.
const KEEPER: &str = "mcp:context";

/// The latest that an app has said with `ui/update-model-context`. The example of
/// [`call_tool`](crate::SlotHandle::call_tool) reads it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct AppContext {
    /// The app's slot.
    pub slot: SlotName,
    /// Its block.
    pub block_id: Id,
    /// Its `title`, which may be empty.
    pub title: String,
    /// Its text and then its JSON. A third party wrote it.
    pub text: String,
}

/// An empty text forgets the context.
pub(crate) fn keep(
    ledger: &mut Ledger,
    now: Millis,
    place: &Place,
    text: &str,
) -> Result<(), Fault> {
    let key = blake3::hash(json!(place).to_string().as_bytes()).to_string();
    let value = match props(ledger, place).filter(|_| !text.is_empty()) {
        Some(props) => json!({ "place": place, "from": props["resourceUri"], "text": text }),
        None => Value::Null,
    };
    ledger.keep(now, &Producer::keeper(KEEPER), &key, value)
}

/// The contexts of the apps that still show.
pub(crate) fn contexts(ledger: &Ledger) -> impl Iterator<Item = AppContext> {
    ledger.kept(KEEPER).into_iter().flat_map(|kept| kept.values()).filter_map(|kept| {
        let place = Place::deserialize(&kept["place"]).ok()?;
        let props = props(ledger, &place).filter(|props| props["resourceUri"] == kept["from"])?;
        let (title, text) = (props["title"].as_str().unwrap_or_default(), kept["text"].as_str()?);
        let Place { slot, block_id, .. } = place;
        Some(AppContext { slot, block_id, title: title.into(), text: text.into() })
    })
}

fn props<'a>(ledger: &'a Ledger, Place { slot, block_id, part }: &Place) -> Option<&'a Value> {
    find(ledger, slot, block_id, part.as_deref()).map(|app| app.props)
}
