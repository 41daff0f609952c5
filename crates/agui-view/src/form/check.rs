//! Checks values for quick feedback. It fails only what the gateway would refuse too, and passes
//! with a [doubt](Env::doubts) what it cannot judge.

use serde_json::Value;

use super::env::{Env, get, items, list, members, text};

const MAX_DEPTH: usize = 200;

/// The key of a message, and what goes into it.
pub type Failure<'a> = (&'a str, &'a Value);
type Verdict<'a> = Result<(), Failure<'a>>;

#[derive(Clone, Copy)]
pub struct Check<'a> {
    env: &'a Env<'a>,
    /// Whether to look only at what tells the branches of a union apart.
    by_tags: bool,
    depth: usize,
}

impl<'a> Env<'a> {
    pub fn check(&'a self, schema: &'a Value, value: &Value) -> Verdict<'a> {
        Check { env: self, by_tags: false, depth: 0 }.schema(schema, value)
    }

    /// Whether a value that may be incomplete or out of range is of the schema's kind.
    pub fn resembles(&self, schema: &Value, value: &Value) -> bool {
        Check { env: self, by_tags: true, depth: 0 }.schema(schema, value).is_ok()
    }
}

impl<'a> Check<'a> {
    fn schema(mut self, schema: &'a Value, value: &Value) -> Verdict<'a> {
        self.depth += 1;
        let Value::Object(keywords) = schema else {
            return if *schema == false { Err(("invalid", schema)) } else { Ok(()) };
        };
        if self.depth > MAX_DEPTH || !self.env.spend(1 + keywords.len()) {
            self.env.doubt();
            return Ok(());
        }
        // Before 2019-09, a reference hides the keywords beside it.
        let hidden = keywords.contains_key("$ref") && self.env.is_draft("draft-0");
        for (keyword, limit) in keywords {
            if (!hidden || keyword == "$ref") && !self.keyword(schema, keyword, limit, value)? {
                let is_format = keyword == "format";
                return Err((limit.as_str().filter(|_| is_format).unwrap_or(keyword), limit));
            }
        }
        Ok(())
    }

    /// Gives whether the value meets one keyword, or the failure of a subschema.
    fn keyword(
        self,
        schema: &'a Value,
        keyword: &str,
        limit: &'a Value,
        value: &Value,
    ) -> Result<bool, Failure<'a>> {
        match (keyword, value) {
            ("type", _) => return Ok(types(limit).iter().any(|name| is_of_type(name, value))),
            ("const", _) => return Ok(same(limit, value)),
            ("enum", _) => return Ok(items(limit).iter().any(|option| same(option, value))),
            ("$ref", _) => match self.env.target(limit) {
                Some(target) => self.schema(target, value)?,
                None => self.env.doubt(),
            },
            ("allOf", _) => items(limit).iter().try_for_each(|part| self.schema(part, value))?,
            ("anyOf" | "oneOf", _) => self.union(keyword, items(limit), value)?,
            ("properties", _) => {
                for (key, member) in members(value) {
                    self.schema(get(limit, key), member)?;
                }
            }
            ("additionalProperties", _) if schema.get("patternProperties").is_none() => {
                for (key, member) in members(value) {
                    if get(schema, "properties").get(key).is_none() {
                        self.schema(limit, member)?;
                    }
                }
            }
            _ if self.by_tags => {}
            ("not", _) => return Ok(self.surely(limit, value) != Some(true)),
            ("if", _) => {
                if let Some(holds) = self.surely(limit, value) {
                    self.schema(get(schema, if holds { "then" } else { "else" }), value)?;
                }
            }
            ("required", Value::Object(_)) => return Ok(has_all(value, limit)),
            ("dependencies" | "dependentRequired" | "dependentSchemas", _) => {
                if keyword != "dependencies" && self.env.is_draft("draft-0") {
                    return Ok(true);
                }
                for (key, needs) in members(limit) {
                    if value.get(key).is_some() {
                        has_all(value, needs).ok_or(("required", needs))?;
                        self.schema(needs, value)?;
                    }
                }
            }
            ("prefixItems", _) if self.env.is_draft("draft-0") || self.env.is_draft("2019") => {
                self.env.doubt();
            }
            ("prefixItems" | "items", Value::Array(values)) => {
                let skipped = if limit.is_array() { 0 } else { list(schema, "prefixItems").len() };
                for (at, value) in values.iter().enumerate().skip(skipped) {
                    let place = items(limit).get(at).unwrap_or(limit);
                    self.schema(place, value)?;
                }
            }
            ("uniqueItems", Value::Array(values)) if *limit == true => {
                if self.env.spend(values.len().saturating_mul(values.len()) / 8) {
                    let repeats = |at: usize| values[..at].iter().any(|it| same(it, &values[at]));
                    return Ok(!(0..values.len()).any(repeats));
                }
                self.env.doubt();
            }
            ("pattern", Value::String(value)) => {
                match self.env.host.matches(limit.as_str().unwrap_or_default(), value) {
                    Some(matches) => return Ok(matches),
                    None => self.env.doubt(),
                }
            }
            ("format", Value::String(value)) => {
                self.env.doubt();
                return Ok(may_have_format(text(schema, keyword), value));
            }
            (
                "$dynamicRef"
                | "$recursiveRef"
                | "additionalItems"
                | "contains"
                | "contentEncoding"
                | "contentMediaType"
                | "patternProperties"
                | "propertyNames"
                | "unevaluatedItems"
                | "unevaluatedProperties",
                _,
            ) => self.env.doubt(),
            _ => return Ok(limit.as_f64().is_none_or(|limit| self.within(keyword, limit, value))),
        }
        Ok(true)
    }

    fn union(self, keyword: &str, branches: &'a [Value], value: &Value) -> Verdict<'a> {
        if keyword == "oneOf" {
            self.env.doubt();
        }
        let mut failure = ("invalid", &Value::Null);
        for branch in branches {
            match self.schema(branch, value) {
                Ok(()) => return Ok(()),
                Err(("type" | "const" | "enum", _)) => {}
                Err(telling) => failure = telling,
            }
        }
        Err(failure)
    }

    /// Whether the value is valid, if that is certain.
    fn surely(self, schema: &'a Value, value: &Value) -> Option<bool> {
        let doubts = self.env.doubts.get();
        let passes = self.schema(schema, value).is_ok();
        (!passes || self.env.doubts.get() == doubts).then_some(passes)
    }

    fn within(self, keyword: &str, limit: f64, value: &Value) -> bool {
        let (size, least, most) = match value {
            Value::String(text) => (text.chars().count(), "minLength", "maxLength"),
            Value::Array(items) => (items.len(), "minItems", "maxItems"),
            Value::Object(members) => (members.len(), "minProperties", "maxProperties"),
            _ => return value.as_f64().is_none_or(|number| self.in_range(keyword, limit, number)),
        };
        let size = size as f64;
        !(keyword == least && size < limit || keyword == most && size > limit)
    }

    fn in_range(self, keyword: &str, limit: f64, number: f64) -> bool {
        // Past 2^53, floats that are equal may stand for integers that differ.
        if number == limit && number.abs() >= 9e15 {
            self.env.doubt();
            return true;
        }
        match keyword {
            "minimum" => number >= limit,
            "maximum" => number <= limit,
            "exclusiveMinimum" => number > limit,
            "exclusiveMaximum" => number < limit,
            "multipleOf" => {
                self.env.doubt();
                let steps = (number / limit).abs();
                !steps.is_finite() || (steps - steps.round()).abs() <= steps * 1e-12
            }
            _ => true,
        }
    }
}

/// The names in a `type`, which is one or a list.
pub fn types(keyword: &Value) -> &[Value] {
    if keyword.is_string() { std::slice::from_ref(keyword) } else { items(keyword) }
}

fn is_of_type(name: &Value, value: &Value) -> bool {
    name == match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) if name == "integer" => {
            return value.as_f64().is_some_and(|number| number.fract() == 0.0);
        }
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn has_all(value: &Value, keys: &Value) -> bool {
    items(keys).iter().filter_map(Value::as_str).all(|key| value.get(key).is_some())
}

/// Catches the usual slips only.
fn may_have_format(format: Option<&str>, value: &str) -> bool {
    let splits = |at| value.split_once(at).is_some_and(|(start, _)| !start.is_empty());
    match format {
        Some("email") => splits('@') && !value.ends_with('@'),
        Some("uri") => splits(':'),
        _ => true,
    }
}

/// Equality as JSON Schema has it, where 1 equals 1.0.
pub fn same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(_), _) if one.is_f64() || other.is_f64() => one.as_f64() == other.as_f64(),
        (Value::Array(ones), Value::Array(others)) => {
            ones.len() == others.len() && ones.iter().zip(others).all(|(a, b)| same(a, b))
        }
        (Value::Object(ones), Value::Object(others)) => {
            ones.len() == others.len()
                && ones.iter().all(|(key, a)| others.get(key).is_some_and(|b| same(a, b)))
        }
        _ => one == other,
    }
}
