//! What a gateway knows of a component.

use std::sync::Arc;

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Kind;

/// Renders a component's props as HTML, in which they must be escaped.
pub type ToHtml = Arc<dyn Fn(&Value) -> Option<String> + Send + Sync>;

/// An entry of the catalog, as agents see it. A `--catalog` file is a JSON list of these.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    /// Such as `risk-card`.
    pub name: String,
    /// Tells a model what it is for.
    #[serde(default)]
    pub description: String,
    /// The JSON Schema of its props.
    #[serde(default = "any_object")]
    pub props: Value,
    /// The actions that it may raise.
    #[serde(default)]
    pub actions: Vec<String>,
    /// Renders it on the server. Without this, it shows once the page's script has run.
    #[serde(skip)]
    pub html: Option<ToHtml>,
}

impl Declaration {
    /// The entry for a component with props of type `P`, whose doc comment describes it.
    pub fn of<P: JsonSchema>(name: &str, actions: &[&str]) -> Self {
        let props = schema_of::<P>();
        Self::new(name, props["description"].as_str().unwrap_or_default().into(), props, actions)
    }

    fn new(name: &str, description: String, mut props: Value, actions: &[&str]) -> Self {
        // These two are the Rust type's, and mean nothing to an agent.
        let is_own = |key: &str| matches!(key, "title" | "description");
        props.as_object_mut().into_iter().for_each(|schema| schema.retain(|key, _| !is_own(key)));
        let actions = actions.iter().map(ToString::to_string).collect();
        Self { name: name.into(), description, props, actions, html: None }
    }
}

impl From<&Kind> for Declaration {
    fn from(kind: &Kind) -> Self {
        Self::new(kind.name, kind.description.into(), (kind.schema)(), kind.actions)
    }
}

pub(super) fn schema_of<P: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|it| {
        (it.inline_subschemas, it.meta_schema) = (true, None);
    });
    settings.into_generator().into_root_schema_for::<P>().to_value()
}

fn any_object() -> Value {
    json!({ "type": "object" })
}
