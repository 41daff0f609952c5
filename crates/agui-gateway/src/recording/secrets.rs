//! Hides the credentials that an agent has put in frames. Its viewers have seen them, but a
//! recording is passed on to others. What users type in secret is in no frame to begin with.

use std::collections::HashSet;

use agui_protocol::{Body, Data, Frame, Op, form::is_secret};
use serde_json::{Value, json};

pub const HIDDEN: &str = "[hidden]";

/// How the names of credentials end, in lower case and with letters only.
const CREDENTIALS: [&str; 15] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "token",
    "apikey",
    "secretkey",
    "privatekey",
    "authorization",
    "cookie",
    "accesskey",
    "credential",
    "credentials",
    "密码",
    "密钥",
];

/// The keys in surfaces' data that obscured fields are bound to. Data may come before its field, so
/// they are found before any frame is written.
pub(super) struct Secrets(HashSet<String>);

impl Secrets {
    pub fn of(frames: &[Frame]) -> Self {
        let mut keys = HashSet::new();
        for frame in frames.iter().filter(|frame| changes_surface(frame)) {
            each_value(&mut json!(frame.body), &mut |value| {
                let path = value["value"]["@path"].as_str().filter(|_| is_obscured(value));
                keys.extend(path.map(last_key));
            });
        }
        Self(keys)
    }

    /// A frame, without secrets.
    pub fn hide(&self, mut frame: Value) -> Value {
        let payload = &mut frame["payload"];
        for delta in items(payload, "deltas") {
            let is_bound = delta["key"].as_str().is_some_and(|it| self.0.contains(&last_key(it)));
            match delta.get_mut("value") {
                Some(value) if is_bound => hide(value),
                Some(value) => self.hide_in_surface(value),
                None => {}
            }
        }
        items(payload, "blocks").for_each(|block| self.hide_in_block(block));
        self.hide_in_block(payload);
        frame
    }

    fn hide_in_block(&self, block: &mut Value) {
        let format = block["format"].as_str().unwrap_or_default().to_owned();
        let Some(content) = block.get_mut("content") else { return };
        match &*format {
            "tool" => each_value(content, &mut |value| hide_members(value, is_credential)),
            "surface" => self.hide_in_surface(content),
            "form" => each_value(&mut content["schema"], &mut |schema| {
                if is_secret(schema) {
                    schema.as_object_mut().and_then(|keywords| keywords.shift_remove("default"));
                }
            }),
            _ => {}
        }
    }

    fn hide_in_surface(&self, part: &mut Value) {
        each_value(part, &mut |value| match value.get("component") {
            Some(_) if is_obscured(value) => hide_members(value, |key| key == "value"),
            Some(_) => {}
            None => hide_members(value, |key| self.0.contains(key)),
        });
    }
}

fn changes_surface(frame: &Frame) -> bool {
    match &frame.body {
        Body::Data(Data::Slot(edit)) => {
            let block = edit.op.block();
            matches!(edit.op, Op::Revise { .. }) || block.is_some_and(|it| it.surface().is_some())
        }
        Body::Reset(reset) => reset.blocks.iter().any(|block| block.surface().is_some()),
        _ => false,
    }
}

fn is_obscured(component: &Value) -> bool {
    component["component"] == "TextField" && component["variant"] == "obscured"
}

pub fn is_credential(key: &str) -> bool {
    let letters = key.replace(|it: char| !it.is_alphabetic(), "").to_lowercase();
    CREDENTIALS.iter().any(|ending| letters.ends_with(ending))
}

fn last_key(pointer: &str) -> String {
    pointer.rsplit('/').next().unwrap_or_default().replace("~1", "/").replace("~0", "~")
}

fn hide_members(value: &mut Value, is_meant: impl Fn(&str) -> bool) {
    let members = value.as_object_mut().into_iter().flatten();
    members.filter(|(key, _)| is_meant(key)).for_each(|(_, member)| hide(member));
}

fn hide(value: &mut Value) {
    match value {
        Value::String(text) if !text.is_empty() => HIDDEN.clone_into(text),
        Value::Array(items) => items.iter_mut().for_each(hide),
        _ => {}
    }
}

fn items<'a>(object: &'a mut Value, key: &str) -> impl Iterator<Item = &'a mut Value> {
    object.get_mut(key).and_then(Value::as_array_mut).into_iter().flatten()
}

fn each_value(value: &mut Value, visit: &mut dyn FnMut(&mut Value)) {
    visit(value);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| each_value(item, visit)),
        Value::Object(members) => members.values_mut().for_each(|it| each_value(it, visit)),
        _ => {}
    }
}
