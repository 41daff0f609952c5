//! Keeps secrets out of what viewers are sent.

use std::{
    collections::{HashMap, HashSet},
    ptr,
};

use serde_json::Value;

use super::resolve;
use crate::{Code, Fault};

/// The most subschemas that are applied to the parts of one value.
const MAX_STEPS: usize = 2_000_000;

/// Whether a schema marks its value as one that only the agent may have.
pub fn is_secret(schema: &Value) -> bool {
    schema["writeOnly"] == true || ["format", "x-widget"].iter().any(|it| schema[it] == "password")
}

/// `value` without the members that are secret in any branch of `schema`. Secret items are null.
pub(super) fn without_secrets(schema: &Value, mut value: Value) -> Result<Value, Fault> {
    if has_subschema(schema, is_secret) {
        let mut walk = Walk { root: schema, targets: HashMap::new(), steps: 0 };
        walk.keeps(vec![schema], &mut value)?;
    }
    Ok(value)
}

pub(super) fn has_subschema(schema: &Value, wanted: fn(&Value) -> bool) -> bool {
    wanted(schema) || inside(schema).any(|it| has_subschema(it, wanted))
}

fn inside(value: &Value) -> impl Iterator<Item = &Value> {
    let members = value.as_object().into_iter().flat_map(|members| members.values());
    members.chain(value.as_array().into_iter().flatten())
}

struct Walk<'a> {
    root: &'a Value,
    targets: HashMap<&'a str, Option<&'a Value>>,
    steps: usize,
}

impl<'a> Walk<'a> {
    /// Clears the secrets in `value`, and gives whether it is not one itself.
    fn keeps(&mut self, schemas: Vec<&'a Value>, value: &mut Value) -> Result<bool, Fault> {
        let schemas = self.applying(schemas)?;
        if schemas.iter().any(|schema| is_secret(schema)) {
            *value = Value::Null;
            return Ok(false);
        }
        if let Value::Array(items) = value {
            for (at, item) in items.iter_mut().enumerate() {
                self.keeps(schemas.iter().flat_map(|it| for_item(it, at)).collect(), item)?;
            }
        } else if let Value::Object(members) = value {
            for (key, mut member) in std::mem::take(members) {
                let inner = schemas.iter().flat_map(|it| for_member(it, &key)).collect();
                if self.keeps(inner, &mut member)? {
                    members.insert(key, member);
                }
            }
        }
        Ok(true)
    }

    /// The schemas, and all that they may apply to the same value.
    fn applying(&mut self, mut open: Vec<&'a Value>) -> Result<Vec<&'a Value>, Fault> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        while let Some(schema) = open.pop() {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err(Code::TooLarge.because("too large to check for secrets; send less"));
            }
            let Value::Object(keywords) = schema else { continue };
            if !seen.insert(ptr::from_ref(schema)) {
                continue;
            }
            all.push(schema);
            for (keyword, value) in keywords {
                match (keyword.as_str(), value) {
                    ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(reference)) => {
                        let target = self.targets.entry(reference);
                        open.extend(*target.or_insert_with(|| resolve(self.root, reference)));
                    }
                    ("allOf" | "anyOf" | "oneOf" | "dependencies" | "dependentSchemas", _) => {
                        open.extend(inside(value));
                    }
                    ("then" | "else", _) => open.push(value),
                    _ => {}
                }
            }
        }
        Ok(all)
    }
}

fn for_item(schema: &Value, at: usize) -> impl Iterator<Item = &Value> {
    let own = schema["prefixItems"].get(at).or(schema["items"].get(at));
    let rest = ["items", "additionalItems", "unevaluatedItems"].map(|keyword| &schema[keyword]);
    own.into_iter().chain(rest.into_iter().filter(move |_| own.is_none()))
}

fn for_member<'a>(schema: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    let own = schema["properties"].get(key);
    let rest = ["additionalProperties", "unevaluatedProperties"].map(|keyword| &schema[keyword]);
    let rest = rest.into_iter().chain(inside(&schema["patternProperties"]));
    own.into_iter().chain(rest.filter(move |_| own.is_none()))
}
