//! Tells agents what they may send: as a prompt, as a tool's schema and as capabilities.

use serde_json::{Value, json};

use super::{
    CATALOG_ID,
    basic::{self, Entry, Field, Shape},
};

const SPECIFICATION: &str = "https://a2ui.org/specification";

/// Teaches a model to write A2UI v0.9, the version that models know best. `extensions` are the names
/// of the catalog's other components, which its own prompt describes.
pub fn prompt(extensions: &[&str]) -> String {
    let line =
        |entry: &Entry| format!("- {}({}): {}\n", entry.name, signature(entry.fields), entry.about);
    let components: String = basic::COMPONENTS.iter().map(line).collect();
    let functions: String =
        basic::FUNCTIONS.iter().filter(|it| it.name != "@index").map(line).collect();
    let extensions: Vec<_> = extensions.iter().map(|name| pascal_case(name)).collect();
    include_str!("prompt.md")
        .replace("{catalog}", CATALOG_ID)
        .replace("{components}", &components)
        .replace("{functions}", &functions)
        .replace("{icons}", &basic::ICONS.join(", "))
        .replace("{extensions}", &extensions.join(", "))
}

/// The parameters of a tool that takes A2UI messages, as `{"messages": […]}`.
///
/// Props are left to the [`prompt`], since many providers refuse large unions in a tool's schema.
pub fn tool_schema(extensions: &[&str]) -> Value {
    let basic = basic::COMPONENTS.iter().map(|entry| entry.name.to_owned());
    let names: Vec<_> = basic.chain(extensions.iter().map(|name| pascal_case(name))).collect();
    let text = json!({ "type": "string" });
    let about_surface = |mut properties: Value, required: &[&str]| {
        properties["surfaceId"] = text.clone();
        json!({ "type": "object", "properties": properties, "required": ([&["surfaceId"], required].concat()) })
    };
    let component = json!({
        "type": "object",
        "description": "A component, with its props beside `id` and `component`.",
        "properties": { "id": text, "component": { "type": "string", "enum": names } },
        "required": ["id", "component"],
        "additionalProperties": true,
    });
    let create = json!({ "catalogId": { "type": "string", "enum": [CATALOG_ID] }, "sendDataModel": { "type": "boolean" } });
    let components = json!({ "components": { "type": "array", "items": component } });
    let data = json!({ "path": text, "value": { "description": "Any JSON value." } });
    let message = json!({
        "type": "object",
        "description": "`version` and exactly one other property.",
        "properties": {
            "version": { "type": "string", "enum": ["v0.9"] },
            "createSurface": about_surface(create, &["catalogId"]),
            "updateComponents": about_surface(components, &["components"]),
            "updateDataModel": about_surface(data, &[]),
            "deleteSurface": about_surface(json!({}), &[]),
        },
        "required": ["version"],
    });
    let messages = json!({ "type": "array", "description": "A2UI messages, applied in order.", "items": message });
    json!({ "type": "object", "properties": { "messages": messages }, "required": ["messages"] })
}

/// The transport metadata that tells an agent which catalogs it may use, in both versions.
pub fn capabilities() -> Value {
    let catalogs = |folder: &str| {
        let basic = format!("{SPECIFICATION}/{folder}/catalogs/basic/catalog.json");
        json!({ "supportedCatalogIds": [CATALOG_ID, basic] })
    };
    json!({
        "a2uiClientCapabilities": { "v0.9": catalogs("v0_9") },
        "a2uiRendererCapabilities": { "1.0": catalogs("v1_0") },
    })
}

/// `LineChart` for `line-chart`.
fn pascal_case(name: &str) -> String {
    let capitalise = |word: &str| {
        let mut letters = word.chars();
        letters
            .next()
            .map(|first| first.to_ascii_uppercase())
            .into_iter()
            .chain(letters)
            .collect::<String>()
    };
    name.split('-').map(capitalise).collect()
}

fn signature(fields: &[Field]) -> String {
    let describe = |field: &Field| {
        format!(
            "{}{}: {}",
            field.name,
            if field.is_required { "" } else { "?" },
            field.shape.brief()
        )
    };
    fields.iter().map(describe).collect::<Vec<_>>().join(", ")
}

impl Shape {
    /// The shape as a signature gives it. A capital letter marks what may be bound.
    fn brief(self) -> String {
        match self {
            Self::Text | Self::Template | Self::Link => "String",
            Self::Number => "Number",
            Self::Flag => "Boolean",
            Self::Texts => "StringList",
            Self::Any => "Any",
            Self::FixedText | Self::Colour => "string",
            Self::Pattern => "pattern",
            Self::FixedNumber => "number",
            Self::Count(_) => "integer",
            Self::FixedFlag => "boolean",
            Self::Icon => "icon",
            Self::Child => "id",
            Self::Children => "children",
            Self::Action => "action",
            Self::OneOf(words) => return words.join("|"),
            Self::List(shape, _) => return format!("[{}]", shape.brief()),
            Self::Record(fields) => return format!("{{{}}}", signature(fields)),
        }
        .into()
    }

    /// The shape as an error asks for it. `mark` is what `path` starts with in the agent's version.
    pub(super) fn wanted(self, mark: &str) -> String {
        let bindable = |literal: &str| {
            format!(r#"{literal}, {{"{mark}path": "/…"}} or a call that returns one"#)
        };
        match self {
            Self::Text | Self::Template => bindable("a string"),
            Self::Number => bindable("a number"),
            Self::Flag => bindable("a boolean"),
            Self::Texts => bindable("a list of strings"),
            Self::Link => bindable("an http, https, mailto or tel address"),
            Self::Any => "a value".into(),
            Self::FixedText | Self::FixedNumber | Self::FixedFlag | Self::Pattern => {
                format!("a literal {}", self.brief())
            }
            Self::Count(least) => format!("a whole number from {least}"),
            Self::Colour => "a colour such as `#3454d1`".into(),
            Self::OneOf(words) => format!("one of: {}", words.join(", ")),
            Self::Icon => format!(r#"{{"svgPath": "M…"}} or one of: {}"#, basic::ICONS.join(", ")),
            Self::Child => "the id of another component in the list".into(),
            Self::Children => r#"a list of ids, or {"componentId": ID, "path": "/list"}"#.into(),
            Self::Action => {
                r#"{"event": {"name": NAME, "context": {…}}} or {"functionCall": CALL}"#.into()
            }
            Self::List(_, least @ 1..) => format!("{}, with at least {least}", self.brief()),
            Self::List(..) | Self::Record(_) => self.brief(),
        }
    }
}
