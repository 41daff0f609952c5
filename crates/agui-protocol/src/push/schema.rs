//! The JSON Schema of a line of a push. The gateway's tests hold it to the parser, both ways.

use serde_json::{Value, json};

use super::{
    fields::{COUNTS, MAX_DEPENDENCIES},
    words,
};
use crate::schema::{CONTROL, LONGEST_NAME};

pub fn definitions() -> Value {
    let ids = json!({ "type": "array", "maxItems": MAX_DEPENDENCIES, "items": named("Id") });
    json!({
        "PushLine": {
            "description": "One line of a push. A field that is null counts as missing, and unknown fields are ignored.",
            "oneOf": [named("PushFrame"), named("Chunk")],
        },
        "PushFrame": union("type", words::TYPES, frame),
        "Chunk": object(
            json!({ "slot": named("SlotName"), "data": named("SlotWrite") }),
            json!({ "seq": count(1), "run": named("Id") }),
        ).with("not", json!({ "required": ["type"] })),
        "Payload": union("kind", words::KINDS, payload),
        "SlotWrite": union("op", words::OPS, slot_write).with("allOf", json!([named("Placement")])),
        "Formatted": { "oneOf": formats() },
        "Placement": object(json!({}), json!({
            "id": named("Id"),
            "dependsOn": named("Ids"),
            "options": object(json!({}), json!({ "dependsOn": named("Ids") })),
        })),
        "Id": { "type": "string", "maxLength": LONGEST_NAME, "pattern": format!("^[^{CONTROL}]+$") },
        "Ids": { "anyOf": [ids, named("Id")] },
    })
}

fn frame(kind: &str) -> Value {
    let meta = object(json!({}), json!({ "seq": count(0), "run": named("Id") }));
    let payload = if kind == "data" { json!({ "payload": named("Payload") }) } else { json!({}) };
    object(payload, json!({ "meta": meta }))
}

fn payload(kind: &str) -> Value {
    let slot = json!({ "slot": named("SlotName") });
    let (required, optional) = match kind {
        "slot" => return object(slot, json!({})).with("allOf", json!([named("SlotWrite")])),
        "agui" => {
            let component = union("action", words::ACTIONS, component);
            return object(json!({}), slot).with("allOf", json!([component]));
        }
        "log" => return object(json!({}), slot),
        "text" | "reasoning" => (json!({ "content": text() }), slot),
        "tool" => {
            let statuses =
                words::STATUSES.iter().flat_map(|(_, spellings)| spellings.iter().copied());
            let name = text().with("pattern", r"\S".into());
            let required = json!({ "name": name, "status": word(&Vec::from_iter(statuses)) });
            (required, slot.with("args", json!({})).with("result", json!({})))
        }
        "a2ui" => {
            let message = json!({ "description": "One A2UI message.", "type": "object", "required": ["version"] });
            (json!({ "message": message }), slot)
        }
        "permission" => (json!({ "title": text() }), slot.with("description", text())),
        other => panic!("describe the payload `{other}` here"),
    };
    object(required, optional).with("allOf", json!([named("Placement")]))
}

fn slot_write(op: &str) -> Value {
    let optional = if op == "insert" { json!({ "position": named("Id") }) } else { json!({}) };
    match object(json!({}), optional) {
        write if op == "delete" => write,
        write => write.with("allOf", json!([named("Formatted")])),
    }
}

fn formats() -> [Value; 3] {
    let format = |kinds: &[&str], suffix: &str, rest: String| {
        let usual: Vec<_> = kinds.iter().map(|kind| [kind, suffix].concat()).collect();
        let pattern = format!(r"^\s*({}){rest}\s*$", any_case(kinds));
        json!({ "type": "string", "anyOf": [{ "enum": usual }, { "pattern": pattern }] })
    };
    let parameter = |name| format!(r"\s*;\s*{}", any_case(&[name]));
    let texts = format(
        &["text/plain", "text/markdown", "text/html"],
        "",
        format!("({})?", parameter("charset=utf-8")),
    );
    let images = format(words::IMAGES, ";base64", parameter("base64"));
    let errors = json!({
        "description": "A message for each JSON pointer.",
        "type": "object",
        "propertyNames": { "pattern": "^(/|$)" },
        "additionalProperties": { "type": "string", "minLength": 1 },
    });
    let schema =
        json!({ "description": "A JSON Schema, or its text.", "type": ["object", "string"] });
    let asks_or_rejects = json!([
        object(json!({ "content": schema }), json!({})),
        object(json!({ "errors": { "type": "object", "minProperties": 1 } }), json!({})),
    ]);
    let form = object(
        json!({ "format": format(&["application/json+schema"], "", String::new()) }),
        json!({ "content": schema, "initial": {}, "errors": errors }),
    );
    [
        object(json!({ "format": texts, "content": text() }), json!({})),
        object(json!({ "format": images, "content": text() }), json!({ "alt": text() })),
        form.with("anyOf", asks_or_rejects),
    ]
}

fn component(action: &str) -> Value {
    let options = json!({
        "slot": named("SlotName"),
        "onActions": named("Ids"),
        "loading": { "type": "boolean" },
        "dependsOn": named("Ids"),
    });
    let required = json!({ "componentId": named("Id") });
    let optional = json!({ "dependsOn": named("Ids"), "options": object(json!({}), options) });
    let props = json!({ "type": "object" });
    match action {
        "mount" => {
            object(required.with("componentType", named("Id")), optional.with("props", props))
        }
        "update" => object(required, optional.with("props", props)),
        _ => object(required, optional),
    }
}

/// Objects that are told apart by the word under `tag`.
fn union(tag: &str, words: &[&str], variant: fn(&str) -> Value) -> Value {
    let tagged = |name: &&str| {
        let mut variant = variant(name).with("title", (*name).into());
        variant["properties"][tag] = word(&[name]);
        variant
    };
    json!({ "type": "object", "required": [tag], "oneOf": Value::from_iter(words.iter().map(tagged)) })
}

fn object(required: Value, optional: Value) -> Value {
    let names = Value::from_iter(required.as_object().unwrap().keys().cloned());
    let mut properties = required;
    for (name, schema) in optional.as_object().unwrap() {
        properties[name] = json!({ "anyOf": [schema, { "type": "null" }] });
    }
    json!({ "type": "object", "properties": properties, "required": names })
}

/// The `enum` is for editors and generators, and the pattern has all spellings.
fn word(words: &[&str]) -> Value {
    let pattern = format!("^({})$", any_case(words));
    json!({ "type": "string", "anyOf": [{ "enum": words }, { "pattern": pattern }] })
}

fn any_case(words: &[&str]) -> String {
    let class = |letter: char| match letter {
        'a'..='z' => format!("[{letter}{}]", letter.to_ascii_uppercase()),
        '_' => "[_-]".into(),
        '+' => "[+]".into(),
        _ => letter.into(),
    };
    Vec::from_iter(words.iter().map(|word| String::from_iter(word.chars().map(class)))).join("|")
}

fn count(least: u64) -> Value {
    json!({ "type": "integer", "minimum": least, "exclusiveMaximum": COUNTS as u64 })
}

fn text() -> Value {
    json!({ "type": "string" })
}

fn named(definition: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{definition}") })
}

trait With {
    fn with(self, key: &str, value: Value) -> Value;
}

impl With for Value {
    fn with(mut self, key: &str, value: Value) -> Value {
        self[key] = value;
        self
    }
}
