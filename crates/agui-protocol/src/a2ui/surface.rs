//! A surface, and the changes to it that frames carry.

use std::{fmt, sync::Arc};

use serde::Serialize;
use serde_json::{Map, Value};

use super::data;
use crate::{Block, Content, Id, Progress, block::json_bytes, decode};

/// How many of the latest written paths a surface remembers.
const JOURNAL: usize = 128;
/// How far back a write looks for an earlier one to the same path that it can take the place of.
const MERGE_WINDOW: usize = 64;
/// The key under which a component holds the moment that it was defined.
const DEFINED: &str = "@at";

/// An A2UI surface. Its block's id is its `surfaceId`.
///
/// The moments that it records come from a counter of its stream, so they also order the changes of
/// a surface that was deleted and created again.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Surface {
    /// `version`, `theme` and `sendDataModel`.
    settings: Value,
    components: Map<String, Value>,
    data: Value,
    /// The agent's answers to function calls, by [key](super::Call::key): `{}` while one is awaited,
    /// and then an object with `value` or `error`.
    answers: Map<String, Value>,
    /// When the agent last wrote to each path. A write that leaves the model as it was still clears
    /// what the user has typed there, so comparing values would not do.
    journal: Vec<(Id, u64)>,
    /// When a component or an answer last changed.
    revised: u64,
    bytes: usize,
}

decode!(Surface, json => Self {
    settings: json.required("settings")?,
    components: json.required("components")?,
    data: json.required("data")?,
    answers: json.required("answers")?,
    journal: json.required("journal")?,
    revised: json.required("revised")?,
    bytes: json.required("bytes")?,
});

/// One change to a [`Surface`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Delta {
    at: u64,
    set: Target,
    key: Id,
    /// Without one, what is at `key` is removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
}

decode!(Delta, json => Self {
    at: json.required("at")?,
    set: json.required("set")?,
    key: json.required("key")?,
    // v0.9 stores a `null`, which is not the same as no value.
    value: json.entry("value").map(Value::take),
});

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
enum Target {
    Component,
    Data,
    Answer,
    #[serde(skip)]
    Undo(Undo),
}

decode!(Target, json => match json.as_str()? {
    "component" => Self::Component,
    "data" => Self::Data,
    "answer" => Self::Answer,
    _ => return None,
});

/// Takes a change back. It never leaves the transaction that made it.
#[derive(Clone)]
struct Undo(Arc<dyn Fn(&mut Surface) + Send + Sync>);

impl Surface {
    pub(crate) fn new(settings: Value, at: u64) -> Self {
        let data = Value::Object(Map::new());
        let bytes = json_bytes(&settings) + json_bytes(&data);
        Self {
            settings,
            data,
            journal: vec![("".into(), at)],
            revised: at,
            bytes,
            ..Self::default()
        }
    }

    /// The version that its agent speaks: `v0.9`, `v0.9.1` or `1.0`.
    pub fn version(&self) -> &str {
        self.settings["version"].as_str().unwrap_or_default()
    }

    /// Whether that version is 1.0.
    pub fn is_v1(&self) -> bool {
        self.version() == "1.0"
    }

    /// Its `primaryColor`, `iconUrl` and `agentDisplayName`.
    pub fn theme(&self) -> &Value {
        &self.settings["theme"]
    }

    /// Whether its data model goes along with every message to its agent.
    pub fn sends_data_model(&self) -> bool {
        self.settings["sendDataModel"] == true
    }

    /// The component with this id, and the moment that it was defined.
    pub fn component(&self, id: &str) -> Option<(&Value, u64)> {
        let component = self.components.get(id)?;
        Some((component, component[DEFINED].as_u64()?))
    }

    /// All its components, whether or not the root leads to them.
    pub fn defined(&self) -> impl Iterator<Item = &Value> {
        self.components.values()
    }

    /// The data model as the agent has written it.
    pub fn data(&self) -> &Value {
        &self.data
    }

    /// When a component or an answer of the agent's last changed.
    pub fn revised(&self) -> u64 {
        self.revised
    }

    /// When anything last changed.
    pub fn now(&self) -> u64 {
        self.journal.iter().fold(self.revised, |now, (_, at)| now.max(*at))
    }

    /// The paths that the agent has written since `moment`, as far as they are remembered.
    pub fn written_since(&self, moment: u64) -> impl Iterator<Item = &str> {
        self.journal.iter().filter(move |(_, at)| *at > moment).map(|(path, _)| &**path)
    }

    /// Whether [`Surface::written_since`] gives every write since `moment`.
    pub fn remembers(&self, moment: u64) -> bool {
        self.written_since(moment).count() < JOURNAL
    }

    /// The `dataRef`s of its components, which are given as literals.
    pub(crate) fn data_refs(&self) -> impl Iterator<Item = &Value> {
        self.components.values().filter_map(|component| component["props"].get("dataRef"))
    }

    pub(crate) fn answers(&self) -> &Map<String, Value> {
        &self.answers
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn apply(&mut self, Delta { at, set, key, value }: &Delta) {
        let mut value = value.clone();
        let map = match set {
            Target::Undo(Undo(undo)) => return undo(self),
            Target::Data => return self.write(*at, key, value),
            Target::Answer => &mut self.answers,
            Target::Component => {
                if let Some(Value::Object(component)) = &mut value {
                    component.insert(DEFINED.into(), (*at).into());
                }
                &mut self.components
            }
        };
        let bytes = |value: Option<&Value>| value.map_or(0, |value| key.len() + json_bytes(value));
        self.bytes = (self.bytes + bytes(value.as_ref())).saturating_sub(bytes(map.get(&**key)));
        put(map, key, value);
        self.revised = *at;
    }

    fn write(&mut self, at: u64, path: &Id, value: Option<Value>) {
        // The gateway has checked the path, so only a removal of nothing can be out of reach.
        if let Ok(reach) = data::reach(&self.data, path) {
            let before = data::bytes_at(&self.data, reach);
            _ = data::write(&mut self.data, path, value);
            self.bytes = (self.bytes + data::bytes_at(&self.data, reach)).saturating_sub(before);
        }
        // Merged frames bring writes out of order, and must leave the same journal.
        self.journal.retain(|(written, _)| written != path);
        let place = self.journal.partition_point(|(_, earlier)| *earlier < at);
        self.journal.insert(place, (path.clone(), at));
        if self.journal.len() > JOURNAL {
            self.journal.remove(0);
        }
    }

    /// The change that would take `deltas` back. It holds what they replace, never the surface. A
    /// write to the model depends on those before it, so there is none for several of these.
    pub(crate) fn inverse(&self, deltas: &[Delta]) -> Option<Delta> {
        let (mut entries, mut restore_data) = (Vec::new(), None);
        for Delta { set, key, value, .. } in deltas {
            match set {
                Target::Component => {
                    entries.push((true, key.clone(), self.components.get(&**key).cloned()))
                }
                Target::Answer => {
                    entries.push((false, key.clone(), self.answers.get(&**key).cloned()))
                }
                Target::Data if deltas.len() == 1 => {
                    let reach = data::reach(&self.data, key).ok();
                    restore_data =
                        reach.map(|reach| data::restorer(&self.data, reach, value.is_none()));
                }
                _ => return None,
            }
        }
        let (journal, revised, bytes) = (self.journal.clone(), self.revised, self.bytes);
        let undo = move |surface: &mut Self| {
            for (is_component, key, old) in entries.iter().rev() {
                let map =
                    if *is_component { &mut surface.components } else { &mut surface.answers };
                put(map, key, old.clone());
            }
            restore_data.iter().for_each(|restore| restore(&mut surface.data));
            (surface.journal, surface.revised, surface.bytes) = (journal.clone(), revised, bytes);
        };
        Some(Delta { at: 0, set: Target::Undo(Undo(Arc::new(undo))), key: "".into(), value: None })
    }
}

impl Delta {
    /// The component that it defines, if it does.
    pub fn defined(&self) -> Option<&Value> {
        self.value.as_ref().filter(|_| matches!(self.set, Target::Component))
    }

    pub(crate) fn component(at: u64, id: Id, component: Value) -> Self {
        Self { at, set: Target::Component, key: id, value: Some(component) }
    }

    pub(crate) fn data(at: u64, path: Id, value: Option<Value>) -> Self {
        Self { at, set: Target::Data, key: path, value }
    }

    pub(crate) fn answer(at: u64, key: Id, answer: Option<Value>) -> Self {
        Self { at, set: Target::Answer, key, value: answer }
    }

    pub(crate) fn bytes(&self) -> usize {
        64 + self.key.len() + self.value.as_ref().map_or(0, json_bytes)
    }

    /// Adds this to the end of `deltas`, or lets it take the place of a write that it overwrites.
    pub(crate) fn merge_into(self, deltas: &mut Vec<Self>) {
        let sets_data = |delta: &Self| delta.set == Target::Data && delta.value.is_some();
        let meets =
            |other: &&mut Self| other.set == Target::Data && data::overlap(&other.key, &self.key);
        match deltas.iter_mut().rev().take(MERGE_WINDOW).find(meets) {
            Some(earlier) if earlier.key == self.key && sets_data(earlier) && sets_data(&self) => {
                *earlier = self;
            }
            _ => deltas.push(self),
        }
    }
}

impl Block {
    /// Changes the block's surface, and gives its bytes before and after. A writer opens the block.
    pub(crate) fn revise(&mut self, by: Option<&Id>, deltas: &[Delta]) -> (usize, usize) {
        let Content::Surface(surface) = &mut self.content else { return (0, 0) };
        if let Some(by) = by {
            (self.by, self.state) = (by.clone(), Progress::Open);
        }
        let before = surface.bytes;
        deltas.iter().for_each(|delta| surface.apply(delta));
        (before, surface.bytes)
    }

    /// The block's surface, if it holds one.
    #[doc(hidden)]
    pub fn surface(&self) -> Option<&Surface> {
        match &self.content {
            Content::Surface(surface) => Some(surface),
            _ => None,
        }
    }
}

fn put(map: &mut Map<String, Value>, key: &str, value: Option<Value>) {
    match value {
        Some(value) => map.insert(key.into(), value),
        None => map.shift_remove(key),
    };
}

impl PartialEq for Undo {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Undo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Undo")
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::json;

    use super::*;

    fn any_delta(rng: &mut Rng, at: u64) -> Delta {
        let mut path = String::new();
        for _ in 0..[0, 1, 1, 2, 2, 2, 3, 3][rng.usize(..8)] {
            path += ["/a", "/b", "/0", "/2", "/c~1d"][rng.usize(..5)];
        }
        let values = [json!(null), json!("销售"), json!([1, {}]), json!({ "a": [], "b": {} })];
        let value = rng.choice(values).filter(|_| rng.u8(..5) > 0);
        match rng.u8(..8) {
            0 => Delta::component(at, path.into(), json!({ "component": "Text", "text": value })),
            1 => Delta::answer(at, path.into(), value),
            _ => Delta::data(at, path.into(), value),
        }
    }

    /// Equal maps may differ in order, which shows when one is written as text.
    fn assert_same(one: &Surface, other: &Surface) {
        assert_eq!((one, one.data.to_string()), (other, other.data.to_string()));
    }

    #[test]
    fn deltas_can_be_taken_back_merged_and_sent() {
        let (mut rng, mut surface) = (Rng::with_seed(4), Surface::new(json!({}), 0));
        for burst in 0..50 {
            let (mut merged, mut reader) = (Vec::new(), surface.clone());
            for step in 1..30 {
                let delta = any_delta(&mut rng, burst * 30 + step);
                let is_write = delta.set == Target::Data && delta.value.is_some();
                if is_write && data::reach(&surface.data, &delta.key).is_err() {
                    continue;
                }
                let (before, undo) =
                    (surface.clone(), surface.inverse(std::slice::from_ref(&delta)).unwrap());
                surface.apply(&delta);
                let mut undone = surface.clone();
                undone.apply(&undo);
                assert_same(&undone, &before);

                let entries = surface.components.iter().chain(&surface.answers);
                let entries: usize =
                    entries.map(|(key, value)| key.len() + json_bytes(value)).sum();
                assert_eq!(
                    surface.bytes,
                    json_bytes(&json!({})) + json_bytes(&surface.data) + entries
                );

                let sent = serde_json::to_string(&delta).unwrap();
                serde_json::from_str::<Delta>(&sent).unwrap().merge_into(&mut merged);
            }
            merged.iter().for_each(|delta| reader.apply(delta));
            assert_same(&reader, &surface);
        }
    }
}
