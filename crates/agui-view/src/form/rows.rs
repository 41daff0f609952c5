//! The rows of a list, a map or a fold.

use serde_json::Value;

use super::{
    build::{Builder, map_values},
    env::{count, get, items, list, members, only, parse, set, take, text},
    field::{Field, Shape, code},
    flat::{Flat, weight},
};

/// A longer list is edited as JSON.
const MAX_ROWS: usize = 5000;
/// The most blank rows that `minItems` brings in.
const MAX_OFFERED: usize = 20;

impl Builder<'_> {
    pub fn rows(&mut self, field: &mut Field, flat: &Flat) {
        let (schema, env) = (&flat.schema, self.env);
        let whole = field.given.clone().unwrap_or_default();
        let (prefix, rest) = match (field.shape, get(schema, "items")) {
            (Shape::Map, _) => (&[][..], map_values(schema).unwrap_or(&Value::Null)),
            (Shape::Fold, _) => (&[][..], schema),
            (_, Value::Array(prefix)) => (&prefix[..], get(schema, "additionalItems")),
            (_, rest) => (list(schema, "prefixItems"), rest),
        };
        let given: Vec<_> = match field.shape {
            Shape::Map => members(&whole),
            Shape::List => items(&whole).iter().map(|item| ("", item)).collect(),
            _ => Vec::from_iter((whole.is_object() && !field.is_default).then_some(("", &whole))),
        };
        let mut rest_flat = Flat::of(rest, env);
        let recurs = rest_flat.followed.iter().any(|reference| self.trail.contains(reference));
        let least = count(schema, "minItems");
        let is_offered = field.required && !field.nullable && !recurs && field.given.is_none();
        let offered = least.filter(|_| is_offered).unwrap_or(0).min(MAX_OFFERED);

        field.fixed_rows = prefix.len();
        field.max_rows = match field.shape {
            Shape::Fold => 1,
            _ if !rest.is_object() && !prefix.is_empty() || *rest == false => prefix.len(),
            _ => count(schema, "maxItems").or(count(schema, "maxProperties")).unwrap_or(usize::MAX),
        };
        field.shown = row_ids(&Vec::from_iter(0..given.len().max(prefix.len()).max(offered)));
        self.edits.apply(field, self.focused);
        let ids = parse_row_ids(field.text());
        if ids.len() > MAX_ROWS {
            (field.shape, field.typed) = (Shape::Json, None);
            return self.control(field, flat);
        }
        if field.shape == Shape::Fold {
            take(&mut rest_flat.schema, "default");
        }

        for (at, id) in ids.into_iter().enumerate() {
            let part = prefix.get(at).map_or_else(|| rest_flat.clone(), |it| Flat::of(it, env));
            env.spend(weight(&part.schema));
            let title = text(&part.schema, "title");
            let label = match title {
                Some(title) if at < prefix.len() || field.shape == Shape::Fold => title.into(),
                _ => [title.unwrap_or(&field.label), " ", &(at + 1).to_string()].concat(),
            };
            let mut row = field.child(&id.to_string(), label);
            row.required = at >= prefix.len() || least.is_none_or(|least| at < least);
            let (key, given) = given.get(id).copied().unzip();
            if field.shape == Shape::Map {
                let mut keys = Flat::of(get(schema, "propertyNames"), env);
                keys.schema = key_schema(keys.schema);
                let key = key.map(Value::from);
                let key = self.field(row.child("key", env.say("key", "")), keys, key.as_ref());
                let value = self.field(row.child("value", env.say("value", "")), part, given);
                (row.shape, row.children) = (Shape::Entry, vec![key, value]);
            } else {
                row = self.field(row, part, given);
            }
            field.children.push(row);
        }
    }
}

/// A key is its control's text as it stands, whatever else its schema would call for.
fn key_schema(schema: Value) -> Value {
    let options = list(&schema, "enum");
    if options.len() > 1 && options.iter().all(|option| *option == *code(option)) {
        return schema;
    }
    let mut string = only("allOf", Value::Array(vec![schema]));
    set(&mut string, "type", "string".into());
    string
}

pub fn row_ids(ids: &[usize]) -> String {
    if ids.is_empty() { String::new() } else { Value::from(ids).to_string() }
}

pub fn parse_row_ids(text: &str) -> Vec<usize> {
    let ids = parse(text).unwrap_or_default();
    items(&ids).iter().filter_map(Value::as_u64).map(|id| id as u16 as usize).collect()
}
