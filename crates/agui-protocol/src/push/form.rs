//! A form, or the rejection of its answer.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::fields::Fields;
use crate::{Content, Fault, fault::quote, form::Form};

pub(super) fn content(fields: &mut Fields) -> Result<Content, Fault> {
    let schema = match fields.json("content")? {
        Some(Value::String(json)) => serde_json::from_str(json.trim_start_matches('\u{feff}'))
            .map_err(|error| fields.fault("content", &format!("not JSON ({error})")))?,
        schema => schema.unwrap_or_default(),
    };
    let errors = errors(fields)?;
    if !(schema.is_object() || schema.is_null() && !errors.is_null()) {
        return Err(fields.fault("content", "not a schema; give a JSON Schema, as an object"));
    }
    Ok(Content::Form(Arc::new(Form { errors, ..Form::new(schema, fields.json("initial")?) })))
}

fn errors(fields: &mut Fields) -> Result<Value, Fault> {
    let fix = r#"give a message for each JSON pointer, as in {"/email":"Already taken."}"#;
    let given = match fields.json("errors")? {
        None => Map::new(),
        Some(Value::Object(errors)) => errors,
        Some(_) => return Err(fields.fault("errors", &format!("not an object; {fix}"))),
    };
    let is_sound = |(pointer, message): &(&String, &Value)| {
        message.as_str().is_some_and(|it| !it.is_empty())
            && (pointer.is_empty() || pointer.starts_with('/'))
    };
    match given.iter().find(|error| !is_sound(error)) {
        Some((key, _)) => Err(fields.fault("errors", &format!("{} is wrong; {fix}", quote(key)))),
        None => Ok(if given.is_empty() { Value::Null } else { given.into() }),
    }
}
