//! Holds an answer to the values that its form does not let the user edit.

use std::cell::Cell;

use serde_json::Value;

use super::{Form, is_secret, resolve, secret::has_subschema};
use crate::{Code, Fault};

/// The most subschemas that are looked at for one answer.
const MAX_STEPS: usize = 2_000_000;
/// The most references and branches that lead to one field.
const MAX_HOPS: usize = 32;

impl Form {
    /// Checks that `data` leaves each `readOnly` field as the form showed it.
    ///
    /// # Errors
    /// With the first field that differs.
    pub fn check_read_only(&self, data: &Value) -> Result<(), Fault> {
        if !has_subschema(&self.schema, |it| it["readOnly"] == true) {
            return Ok(());
        }
        let walk = Walk { root: &self.schema, steps: Cell::new(0) };
        let given = self.answer.as_ref().or(self.initial.as_ref());
        let field = Field { given, value: Some(data), is_required: true, is_locked: false };
        let outcome = walk.field(vec![&self.schema], field, 0);
        if walk.steps.get() > MAX_STEPS {
            return Err(
                Code::TooLarge.because("too large to check its read-only fields; send less")
            );
        }
        outcome.map_err(|pointer| {
            let message = "read-only; send it back as the form gave it";
            Code::Invalid.because(message).in_field(["data", &pointer].concat())
        })
    }
}

#[derive(Clone, Copy)]
struct Field<'a> {
    /// What the form started with.
    given: Option<&'a Value>,
    value: Option<&'a Value>,
    is_required: bool,
    /// Whether it is inside a read-only field.
    is_locked: bool,
}

/// Fails with a JSON pointer.
type Checked = Result<(), String>;

struct Walk<'a> {
    root: &'a Value,
    steps: Cell<usize>,
}

impl<'a> Walk<'a> {
    fn field(&self, schemas: Vec<&'a Value>, field: Field<'a>, hops: usize) -> Checked {
        let (parts, unions) = self.flatten(schemas);
        if self.steps.get() > MAX_STEPS || hops > MAX_HOPS {
            return Err(String::new());
        }
        // The stream holds no secret to compare with, and the schema enforces a constant.
        if parts.iter().any(|it| is_secret(it) || it.get("const").is_some()) {
            return Ok(());
        }
        let keyword = |name: &str| parts.iter().find_map(|it| it.get(name));
        let shown = field.given.or(keyword("default"));
        // With no value, a field that is required and read-only could never be submitted.
        let can_lock = shown.is_some() || !field.is_required;
        let is_locked =
            field.is_locked || can_lock && parts.iter().any(|it| it["readOnly"] == true);
        let Some(value) = field.value.filter(|it| !it.is_null()) else {
            return passes(!is_locked || field.given.is_none_or(is_blank));
        };
        let field = Field { given: shown, is_locked, ..field };
        if shown == Some(value) {
            return Ok(());
        }
        // The user may have chosen any branch that the value's tags allow.
        for branches in unions {
            let mut outcomes = branches.iter().filter(|it| self.may_be(it, value)).map(|branch| {
                let given = shown.filter(|given| self.may_be(branch, given));
                self.field(vec![branch], Field { given, ..field }, hops + 1)
            });
            let first = outcomes.next().unwrap_or(Ok(()));
            outcomes.find(Result::is_ok).unwrap_or(first)?;
        }
        match value {
            Value::Object(_) => self.members(&parts, field, value),
            Value::Array(items) => self.items(&parts, field, items),
            _ => passes(!is_locked || is_unchanged(shown, value, keyword("format"))),
        }
    }

    fn members(&self, parts: &[&'a Value], field: Field<'a>, value: &'a Value) -> Checked {
        let keys = |it: &'a Value| it.as_object().into_iter().flat_map(|members| members.keys());
        let given = field.given.unwrap_or(&Value::Null);
        let is_group = parts
            .iter()
            .any(|it| ["properties", "anyOf", "oneOf"].iter().any(|name| it.get(name).is_some()));
        for key in keys(value).chain(keys(given).filter(|key| value.get(key).is_none())) {
            let mut schemas: Vec<_> =
                parts.iter().filter_map(|it| it["properties"].get(key)).collect();
            let is_required =
                parts.iter().any(|it| list(&it["required"]).iter().any(|it| it == key));
            let is_entry = schemas.is_empty();
            if is_entry {
                schemas.extend(parts.iter().filter_map(|it| it.get("additionalProperties")));
            }
            // A condition or a branch may add a member to a group, or drop one.
            let is_stray = is_entry && is_group && !schemas.iter().any(|it| it.is_object());
            if is_stray && given.get(key).is_some() != value.get(key).is_some() {
                continue;
            }
            let member =
                Field { given: given.get(key), value: value.get(key), is_required, ..field };
            let outcome = if is_entry && !field.is_locked {
                self.row(&schemas, member, keys(given).map(|key| &given[key]))
            } else {
                self.field(schemas, member, 0)
            };
            let step = || key.replace('~', "~0").replace('/', "~1");
            outcome.map_err(|rest| format!("/{}{rest}", step()))?;
        }
        Ok(())
    }

    fn items(&self, parts: &[&'a Value], field: Field<'a>, items: &'a [Value]) -> Checked {
        let given = field.given.map_or(&[][..], list);
        for at in 0..items.len().max(given.len()) {
            let own =
                parts.iter().filter_map(|it| it["prefixItems"].get(at).or(it["items"].get(at)));
            let mut schemas: Vec<_> = own.collect();
            let is_row = schemas.is_empty();
            if is_row {
                schemas.extend(parts.iter().filter_map(|it| it.get("items")));
            }
            let item =
                Field { given: given.get(at), value: items.get(at), is_required: true, ..field };
            let outcome = if is_row && !field.is_locked {
                self.row(&schemas, item, given.iter())
            } else {
                self.field(schemas, item, 0)
            };
            outcome.map_err(|rest| format!("/{at}{rest}"))?;
        }
        Ok(())
    }

    /// Rows can be added, moved and removed, so one may be a new row or any of those given.
    fn row(
        &self,
        schemas: &[&'a Value],
        row: Field<'a>,
        rows: impl Iterator<Item = &'a Value>,
    ) -> Checked {
        let check =
            |given| self.field(schemas.to_vec(), Field { given, is_required: true, ..row }, 0);
        let mut others = [None].into_iter().chain(rows.map(Some));
        let outcome = check(row.given.filter(|_| row.value.is_some()));
        let has_room = |_: &_| self.steps.get() <= MAX_STEPS;
        if outcome.is_err() && others.by_ref().take_while(has_room).any(|it| check(it).is_ok()) {
            return Ok(());
        }
        outcome
    }

    /// The schemas that surely apply together with these, and the branches of their unions.
    fn flatten(&self, mut parts: Vec<&'a Value>) -> (Vec<&'a Value>, Vec<Vec<&'a Value>>) {
        let (mut unions, mut at) = (Vec::new(), 0);
        self.steps.update(|steps| steps + 1);
        while let Some(&part) = parts.get(at).filter(|_| self.steps.get() <= MAX_STEPS) {
            parts.extend(part["$ref"].as_str().and_then(|it| resolve(self.root, it)));
            parts.extend(list(&part["allOf"]));
            for keyword in ["anyOf", "oneOf"] {
                let branches = list(&part[keyword]).iter().filter(|it| it["type"] != "null");
                match Vec::from_iter(branches) {
                    one if one.len() <= 1 => parts.extend(one),
                    several => unions.push(several),
                }
            }
            let lists = ["required", "allOf", "anyOf", "oneOf"].map(|it| list(&part[it]).len());
            self.steps.update(|steps| steps + 1 + lists.iter().sum::<usize>() / 16);
            at += 1;
        }
        (parts, unions)
    }

    /// Whether no type, tag or missing member rules a branch out for a value.
    fn may_be(&self, branch: &'a Value, value: &Value) -> bool {
        let allows = |schema: &Value, value: &Value| {
            schema.get("const").is_none_or(|tag| tag == value)
                && schema["enum"].as_array().is_none_or(|tags| tags.contains(value))
        };
        self.flatten(vec![branch]).0.into_iter().all(|part| {
            let mut members = value.as_object().into_iter().flatten();
            let mut required = list(&part["required"]).iter().filter_map(Value::as_str);
            part["type"].as_str().is_none_or(|kind| {
                (kind == "object", kind == "array") == (value.is_object(), value.is_array())
            }) && allows(part, value)
                && members.all(|(key, member)| allows(&part["properties"][key], member))
                && (required.all(|key| value.get(key).is_some()) || is_tagged(part))
        })
    }
}

/// A tagged branch is known by its tag alone, since first values may be incomplete.
fn is_tagged(schema: &Value) -> bool {
    let mut properties = schema["properties"].as_object().into_iter().flatten();
    properties.any(|(_, it)| it.get("const").is_some() || list(&it["enum"]).len() == 1)
}

fn is_unchanged(shown: Option<&Value>, value: &Value, format: Option<&Value>) -> bool {
    match (shown.filter(|it| !it.is_null()), value) {
        // A required checkbox that nobody can tick.
        (None, _) => *value == false,
        (Some(shown), Value::Number(_)) if shown.is_f64() || value.is_f64() => {
            shown.as_f64() == value.as_f64()
        }
        // A time that was given with no offset goes back with the user's.
        (Some(Value::String(shown)), Value::String(text))
            if format.is_some_and(|it| it == "time" || it == "date-time") =>
        {
            let clock = shown.split_once(':').map_or("", |(_, clock)| clock);
            let has_offset = clock.contains(['Z', 'z', '+', '-']);
            !has_offset && text.starts_with(shown.split('.').next().unwrap_or(shown))
        }
        (Some(shown), _) => shown == value,
    }
}

fn is_blank(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|members| members.values().all(is_blank))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn passes(holds: bool) -> Checked {
    if holds { Ok(()) } else { Err(String::new()) }
}
