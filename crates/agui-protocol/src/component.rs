//! Components from the catalog.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::{block::json_bytes, decode};

/// A component of the catalog, and the data that it shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Component {
    /// Its name in the catalog, as [`component_name`] spells it.
    #[serde(rename = "type")]
    pub kind: String,
    /// An object.
    pub props: Value,
    /// The actions that go back to the agent.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub actions: Vec<String>,
    /// Whether its props are still to come.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub loading: bool,
    /// Whether the catalog has refused it, so that only a placeholder shows.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub refused: bool,
}

decode!(Component, json => Self {
    kind: json.required("type")?,
    props: json.required("props")?,
    actions: json.optional("actions")?,
    loading: json.optional("loading")?,
    refused: json.optional("refused")?,
});

impl Component {
    /// Sets each of these props, and removes those that are `null`.
    pub(crate) fn merge(&mut self, changes: &Map<String, Value>) {
        let Some(props) = self.props.as_object_mut() else { return };
        for (name, value) in changes {
            match value {
                Value::Null => props.shift_remove(name),
                _ => props.insert(name.clone(), value.clone()),
            };
        }
    }

    /// A copy with [`Component::merge`] done, for which nothing that `changes` replaces is copied.
    pub(crate) fn merged(&self, changes: &Map<String, Value>) -> Self {
        let kept = self.props.as_object().into_iter().flatten().map(|(name, value)| {
            (name.clone(), if changes.contains_key(name) { Value::Null } else { value.clone() })
        });
        let (kind, actions) = (self.kind.clone(), self.actions.clone());
        let mut copy = Self { kind, actions, props: kept.collect::<Map<_, _>>().into(), ..*self };
        copy.merge(changes);
        copy
    }

    /// What the props that `changes` names are now.
    pub(crate) fn before(&self, changes: &Map<String, Value>) -> Map<String, Value> {
        changes.keys().map(|name| (name.clone(), self.props[name].clone())).collect()
    }

    /// The bytes of the props that `changes` names.
    pub(crate) fn bytes_of(&self, changes: &Map<String, Value>) -> usize {
        let present = changes.keys().filter_map(|name| Some((name, self.props.get(name)?)));
        present.map(|(name, value)| name.len() + json_bytes(value)).sum()
    }

    pub(crate) fn bytes(&self) -> usize {
        let actions: usize = self.actions.iter().map(String::len).sum();
        self.kind.len() + json_bytes(&self.props) + actions
    }
}

/// The catalog's spelling of a component's name.
///
/// ```
/// use agui_protocol::component_name;
///
/// assert_eq!(component_name("LineChart"), "line-chart");
/// assert_eq!(component_name("risk_card"), "risk-card");
/// assert_eq!(component_name("DATA-TABLE"), "data-table");
/// ```
pub fn component_name(spelling: &str) -> String {
    let (mut name, mut last) = (String::new(), '-');
    for letter in spelling.chars() {
        if letter.is_ascii_uppercase() && (last.is_ascii_lowercase() || last.is_ascii_digit()) {
            name.push('-');
        }
        name.push(if letter == '_' { '-' } else { letter.to_ascii_lowercase() });
        last = letter;
    }
    name
}
