//! The components that agents may name, and what agents are told about them.

use std::{fs, sync::OnceLock};

use agui_content::Schema;
use agui_protocol::{Code, Component, Fault, component_name, ledger::Verdict};
use agui_view::catalog::{self, Declaration};
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::{
    Config,
    mcp::{self, Mcp},
};

/// The built-in components and the application's own.
///
/// ```
/// use agui_gateway::{Config, Declaration, Gateway};
/// use serde_json::json;
///
/// /// Shows a level of risk.
/// #[derive(schemars::JsonSchema)]
/// struct RiskCard {
///     level: u8,
/// }
///
/// # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
/// # let folder = tempfile::tempdir()?;
/// let own = [Declaration::of::<RiskCard>("risk-card", &["open"])];
/// let gateway = Gateway::builder(Config::new(folder.path())).components(own).open()?;
/// let catalog = gateway.catalog();
/// assert!(catalog.prompt().contains("Shows a level of risk."));
/// assert!(catalog.check_props("risk-card", &json!({ "level": "high" })).is_err());
/// # Ok(()) }
/// ```
pub struct Catalog {
    entries: IndexMap<String, Entry>,
    /// Whether the application has listed components of its own, and so has listed them all.
    is_closed: bool,
    /// What the operator's MCP servers add.
    pub(crate) mcp: Mcp,
}

struct Entry {
    declaration: Declaration,
    schema: OnceLock<Result<Schema, Fault>>,
}

impl Catalog {
    pub(crate) fn new(mut own: Vec<Declaration>, config: &Config, mcp: Mcp) -> Result<Self, Fault> {
        if let Some(file) = &config.catalog {
            own.extend(read_file(file)?);
        }
        let entry =
            |it: Declaration| (it.name.clone(), Entry { declaration: it, schema: OnceLock::new() });
        let app = mcp.apps.iter().map(|apps| apps.declaration.clone());
        let entries =
            catalog::kinds().iter().map(Declaration::from).chain(app).map(entry).collect();
        let mut catalog = Self { entries, is_closed: !own.is_empty(), mcp };
        for declaration in own {
            let name = component_name(&declaration.name);
            if name.trim().is_empty() {
                return Err(
                    Code::Invalid.because("a component has no name; give it one, as `risk-card`")
                );
            }
            let (name, entry) = entry(Declaration { name, ..declaration });
            entry.schema()?;
            if catalog.entries.insert(name.clone(), entry).is_some() {
                let message = format!("two components are named `{name}`; rename one");
                return Err(Code::Conflict.because(message));
            }
        }
        Ok(catalog)
    }

    /// The component with this name, such as `line-chart`.
    pub fn get(&self, name: &str) -> Option<&Declaration> {
        self.entries.get(name).map(|entry| &entry.declaration)
    }

    /// All components, the built-in ones first.
    pub fn declarations(&self) -> impl Iterator<Item = &Declaration> {
        self.entries.values().map(|entry| &entry.declaration)
    }

    /// Describes the components to a model.
    pub fn prompt(&self) -> String {
        let mut prompt = String::from(
            "You can show these components. Give each one an id, and use that id again to change \
             it in place. Props must fit the JSON Schema that follows its description.\n",
        );
        for Declaration { name, description, props, actions, .. } in self.declarations() {
            prompt += &format!("\n## {name}\n{description}\nProps: {props}\n");
            if !actions.is_empty() {
                prompt += &format!("Actions: {}\n", actions.join(", "));
            }
        }
        prompt
    }

    /// The JSON Schema for the arguments of a tool that mounts a component. They are fields of an
    /// `agui` payload.
    pub fn tool_schema(&self) -> Value {
        let names: Vec<_> = self.entries.keys().collect();
        let props = self.declarations().map(|it| {
            let mut props = json!({ "title": it.name, "description": it.description });
            let schema = it.props.as_object().cloned().unwrap_or_default();
            props.as_object_mut().into_iter().for_each(|props| props.extend(schema.clone()));
            props
        });
        json!({
            "type": "object",
            "properties": {
                "componentId": { "type": "string", "description": "Use it again to replace the component." },
                "componentType": { "type": "string", "enum": names },
                "props": { "anyOf": props.collect::<Vec<_>>() },
            },
            "required": ["componentId", "componentType", "props"],
        })
    }

    /// Checks props against a component's schema.
    ///
    /// # Errors
    /// With the path and the cause of the first few problems, or if there is no such component.
    pub fn check_props(&self, name: &str, props: &Value) -> Result<(), Fault> {
        /// A model mends a few at once better than one, and no better for hearing of hundreds.
        const MOST: usize = 5;
        let entry = self.entries.get(name).ok_or_else(|| self.unknown(name))?;
        let problems = entry.schema()?.problems(props);
        let Some((first, others)) = problems.split_first() else { return Ok(()) };
        let mut message = first.message.clone();
        for other in others.iter().take(MOST - 1) {
            message += &format!("; `props{}`: {}", other.pointer, other.message);
        }
        let known = entry.declaration.props["properties"].as_object();
        if let Some(known) = known.filter(|_| first.pointer.matches('/').count() <= 1) {
            let known: Vec<_> = known.keys().map(String::as_str).collect();
            message += &format!("; `{name}` takes: {}", known.join(", "));
        }
        Err(Code::Invalid.because(message).in_field(format!("props{}", first.pointer)))
    }

    pub(crate) fn judge(&self, old: Option<&Component>, new: &Component) -> Verdict {
        let Some(declaration) = self.get(&new.kind) else {
            if new.kind == mcp::COMPONENT {
                return Verdict::Unfit(mcp::turned_off().in_field("componentType"));
            }
            let mut fault = self.unknown(&new.kind);
            if self.is_closed {
                return Verdict::Unfit(fault);
            }
            fault.message += "; it shows only on a page that has registered it";
            return Verdict::Unknown(fault);
        };
        self.check(declaration, old, new).map_or_else(Verdict::Unfit, |()| Verdict::Sound)
    }

    pub(crate) fn html(&self, name: &str, props: &Value) -> Option<String> {
        self.get(name)?.html.as_ref()?(props)
    }

    fn check(
        &self,
        Declaration { name, actions, .. }: &Declaration,
        old: Option<&Component>,
        new: &Component,
    ) -> Result<(), Fault> {
        if let Some(stray) = new.actions.iter().find(|action| !actions.contains(action)) {
            let known = if actions.is_empty() { "none".into() } else { actions.join(", ") };
            let message = format!("`{name}` has no action `{stray}`; it has: {known}");
            return Err(Code::Invalid.because(message).in_field("options.onActions"));
        }
        if let Err(fault) = self.check_props(name, &new.props) {
            return if new.loading { Ok(()) } else { Err(fault) };
        }
        let old = old.map(|old| &old.props);
        let checked = catalog::built_in(name).map_or(Ok(()), |kind| (kind.check)(old, &new.props));
        checked.map_err(|message| Code::Invalid.because(message).in_field("props"))
    }

    fn unknown(&self, name: &str) -> Fault {
        let known = self.entries.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
        let message = format!("`{name}` is not in the catalog, which has: {known}");
        Code::Invalid.because(message).in_field("componentType")
    }
}

impl Entry {
    fn schema(&self) -> Result<&Schema, Fault> {
        let Declaration { name, props, .. } = &self.declaration;
        let invalid = |problem| Code::Invalid.because(format!("the props of `{name}`: {problem}"));
        self.schema
            .get_or_init(|| Schema::compile(props).map_err(invalid))
            .as_ref()
            .map_err(Fault::clone)
    }
}

/// Reads a `--catalog` file.
fn read_file(path: &std::path::Path) -> Result<Vec<Declaration>, Fault> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        let shape = r#"a JSON list of {"name", "description", "props", "actions"}"#;
        Code::Invalid.because(format!("cannot read {} as {shape}: {cause}", path.display()))
    };
    let text = fs::read_to_string(path).map_err(|error| unreadable(&error))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| unreadable(&error))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_component_needs_a_name() {
        let unnamed = serde_json::from_value(json!([{ "name": "" }])).unwrap();
        let fault = Catalog::new(unnamed, &Config::new("unused"), Mcp::default()).err().unwrap();
        assert!(fault.message.contains("has no name"));
    }
}
