//! What every part of a form works with.

use std::cell::Cell;

use agui_protocol::form::resolve;
use serde_json::Value;

use crate::{Language, widget::Host};

/// The work that one gesture or update may cause, in JSON values visited. References can multiply,
/// so a small schema can describe any number of fields.
const FUEL: usize = 4_000_000;

/// Whether a script runs the form. Without one, every change of its fields takes a request.
pub const SCRIPTED: bool = cfg!(target_arch = "wasm32");

pub struct Env<'a> {
    /// The whole schema, which references point into.
    pub root: &'a Value,
    pub host: &'a dyn Host,
    pub language: Language,
    /// Counts the keywords that were passed unchecked, because only the gateway can judge them.
    pub doubts: Cell<usize>,
    fuel: Cell<usize>,
}

impl<'a> Env<'a> {
    pub fn new(root: &'a Value, host: &'a dyn Host, language: Language) -> Self {
        Self { root, host, language, doubts: Cell::new(0), fuel: Cell::new(FUEL) }
    }

    /// The same, with all its fuel.
    pub fn afresh(&self) -> Self {
        Self::new(self.root, self.host, self.language)
    }

    /// Gives whether there was that much left.
    pub fn spend(&self, work: usize) -> bool {
        let left = self.fuel.get().checked_sub(work);
        self.fuel.set(left.unwrap_or(0));
        left.is_some()
    }

    pub fn doubt(&self) {
        self.doubts.set(self.doubts.get() + 1);
    }

    pub fn target(&self, reference: &Value) -> Option<&'a Value> {
        resolve(self.root, reference.as_str()?)
    }

    /// Whether the schema names a draft that starts like this.
    pub fn is_draft(&self, start: &str) -> bool {
        let uri = text(self.root, "$schema").unwrap_or_default();
        uri.split('/').any(|part| part.starts_with(start))
    }
}

/// A keyword's value, or null.
#[inline(never)]
pub fn get<'a>(schema: &'a Value, keyword: &str) -> &'a Value {
    schema.get(keyword).unwrap_or(&Value::Null)
}

#[inline(never)]
pub fn text<'a>(schema: &'a Value, keyword: &str) -> Option<&'a str> {
    get(schema, keyword).as_str().filter(|text| !text.is_empty())
}

#[inline(never)]
pub fn list<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    items(get(schema, keyword))
}

pub fn count(schema: &Value, keyword: &str) -> Option<usize> {
    get(schema, keyword).as_f64().map(|count| count as usize)
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[inline(never)]
pub fn members(value: &Value) -> Vec<(&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value)).collect()
}

pub fn object() -> Value {
    Value::Object(serde_json::Map::new())
}

#[inline(never)]
pub fn set(object: &mut Value, key: &str, value: Value) {
    if let Value::Object(members) = object {
        members.insert(key.into(), value);
    }
}

#[inline(never)]
pub fn take(object: &mut Value, key: &str) -> Option<Value> {
    object.as_object_mut()?.swap_remove(key)
}

/// An object with one member.
pub fn only(key: &str, value: Value) -> Value {
    let mut object = object();
    set(&mut object, key, value);
    object
}

/// A string as it is, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

pub fn parse(json: &str) -> Option<Value> {
    serde_json::from_str(json).ok()
}
