//! Folds references, `allOf` and "or null" into one schema, from which a control can be chosen.

use std::mem;

use serde_json::Value;

use super::{
    check::types,
    env::{Env, get, items, list, members, object, only, plain, set, text},
};

const MAX_DEPTH: usize = 32;

/// A schema with all its keywords at the top. Those that depend on the value, and those that came
/// second, are under `allOf`.
#[derive(Clone)]
pub struct Flat {
    pub schema: Value,
    pub nullable: bool,
    /// The references that led to it.
    pub followed: Vec<String>,
}

impl Flat {
    pub fn of(schema: &Value, env: &Env<'_>) -> Self {
        let mut flat = Self { schema: object(), nullable: false, followed: Vec::new() };
        flat.add(schema, env, 0);
        flat
    }

    /// Adds a schema that applies too. Keywords that are there already win.
    pub fn add(&mut self, part: &Value, env: &Env<'_>, depth: usize) {
        if depth > MAX_DEPTH || !env.spend(weight(part)) {
            return;
        }
        let mut inner = Vec::new();
        let mut rule = object();
        for (keyword, value) in members(part) {
            match keyword {
                "$defs" | "definitions" => {}
                "$ref" | "$dynamicRef" | "$recursiveRef" => {
                    self.followed.extend(value.as_str().map(Into::into));
                    inner.extend(env.target(value));
                }
                "allOf" => inner.extend(items(value)),
                "anyOf" | "oneOf" => {
                    let is_something = |branch: &&Value| get(branch, "type") != "null";
                    let others: Vec<_> = items(value).iter().filter(is_something).collect();
                    self.nullable |= others.len() < items(value).len();
                    match others[..] {
                        [one] => inner.push(one),
                        _ => self.put("anyOf", Value::Array(others.into_iter().cloned().collect())),
                    }
                }
                "if" | "then" | "else" | "dependencies" | "dependentRequired"
                | "dependentSchemas" => set(&mut rule, keyword, value.clone()),
                _ => self.put(keyword, value.clone()),
            }
        }
        if !members(&rule).is_empty() {
            self.put("allOf", Value::Array(vec![rule]));
        }
        self.nullable |= types(get(part, "type")).iter().any(|name| name == "null")
            || list(part, "enum").contains(&Value::Null);
        inner.into_iter().for_each(|part| self.add(part, env, depth + 1));
    }

    fn put(&mut self, keyword: &str, value: Value) {
        match (keyword, self.schema.get_mut(keyword), value) {
            (_, None, value) => set(&mut self.schema, keyword, value),
            ("required" | "allOf", Some(Value::Array(known)), Value::Array(more)) => {
                known.extend(more);
            }
            ("properties", Some(known), more) => {
                for (key, more) in members(&more) {
                    let both = match known.get_mut(key) {
                        Some(first) => all_of(mem::take(first), more.clone()),
                        None => more.clone(),
                    };
                    set(known, key, both);
                }
            }
            ("items", Some(known @ Value::Object(_)), more @ Value::Object(_)) => {
                *known = all_of(mem::take(known), more);
            }
            ("enum", Some(Value::Array(known)), Value::Array(more)) if more.len() < 1000 => {
                known.retain(|option| more.contains(option));
            }
            (_, Some(_), value) => self.put("allOf", Value::Array(vec![only(keyword, value)])),
        }
    }

    /// Its types, without null. A schema that names none is known by its keywords.
    pub fn types(&self) -> Vec<&str> {
        let named = types(get(&self.schema, "type")).iter().filter_map(Value::as_str);
        let mut names: Vec<_> = named.filter(|name| *name != "null").collect();
        let implied = [("properties", "object"), ("items", "array"), ("prefixItems", "array")];
        if names.is_empty() {
            names.extend(implied.iter().find(|it| self.schema.get(it.0).is_some()).map(|it| it.1));
        }
        names
    }

    /// The branches of its union, unless they only constrain what stands beside them.
    pub fn branches(&self, env: &Env<'_>) -> Vec<Self> {
        let branches: Vec<_> =
            list(&self.schema, "anyOf").iter().map(|branch| Self::of(branch, env)).collect();
        let known = get(&self.schema, "properties");
        let describes = |branch: &Self| match get(&branch.schema, "properties") {
            Value::Object(own) => own.keys().any(|key| known.get(key).is_none()),
            _ => {
                known.is_null()
                    && ["type", "const", "enum", "anyOf"].iter().any(|it| branch.has(it))
            }
        };
        if branches.iter().any(describes) { branches } else { Vec::new() }
    }

    /// Its values with their titles, if it lists them all. Null is not among them.
    pub fn options(&self, env: &Env<'_>, depth: usize) -> Option<Vec<(Value, String)>> {
        let titled = |value: &Value, title: Option<&str>| {
            (value.clone(), title.map_or_else(|| plain(value), Into::into))
        };
        let mut options = Vec::new();
        if let Some(value) = self.schema.get("const") {
            options.push(titled(value, text(&self.schema, "title").filter(|_| depth > 0)));
        } else if let Value::Array(values) = get(&self.schema, "enum") {
            let titles = list(&self.schema, "enumNames");
            for (at, value) in values.iter().enumerate().filter(|(_, value)| !value.is_null()) {
                options.push(titled(value, titles.get(at).and_then(Value::as_str)));
            }
        } else {
            for branch in list(&self.schema, "anyOf").iter().filter(|_| depth < 4) {
                options.extend(Self::of(branch, env).options(env, depth + 1)?);
            }
        }
        (!options.is_empty()).then_some(options)
    }

    /// What to call it as a branch of a union.
    pub fn caption(&self) -> Option<String> {
        let tag = |schema: &Value| match list(schema, "enum") {
            [one] => Some(plain(one)),
            _ => schema.get("const").map(plain),
        };
        let properties = members(get(&self.schema, "properties"));
        (text(&self.schema, "title").map(Into::into).or_else(|| tag(&self.schema)))
            .or_else(|| properties.iter().find_map(|(_, schema)| tag(schema)))
            .or_else(|| Some(self.followed.first()?.rsplit_once('/')?.1.into()))
            .or_else(|| properties.first().map(|(key, _)| (*key).into()))
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.schema.get(keyword).is_some()
    }
}

/// The subschemas that the conditions of a [`Flat`] schema bring in for this value.
pub fn consequences(schema: &Value, value: &Value, env: &Env<'_>) -> Vec<Value> {
    let mut parts = Vec::new();
    for rule in list(schema, "allOf") {
        if let Some(condition) = rule.get("if") {
            let branch = if env.check(condition, value).is_ok() { "then" } else { "else" };
            parts.extend(rule.get(branch).cloned());
        }
        for keyword in ["dependencies", "dependentRequired", "dependentSchemas"] {
            for (key, needs) in members(get(rule, keyword)) {
                if value.get(key).is_some() {
                    parts.extend(dependency(key, needs, value, env));
                }
            }
        }
    }
    parts
}

/// In a dependency, the property's own value picks the branch of a `oneOf`.
fn dependency(key: &str, needs: &Value, value: &Value, env: &Env<'_>) -> Option<Value> {
    if needs.is_array() {
        return Some(only("required", needs.clone()));
    }
    let Value::Array(branches) = get(needs, "oneOf") else { return Some(needs.clone()) };
    let chooser = only(key, get(value, key).clone());
    let mut branch = branches.iter().find(|branch| env.resembles(branch, &chooser))?.clone();
    // Narrowed to the value that it has, the property could never be changed again.
    branch.get_mut("properties").into_iter().for_each(|all| set(all, key, true.into()));
    Some(branch)
}

fn all_of(first: Value, second: Value) -> Value {
    only("allOf", Value::Array(vec![first, second]))
}

/// Roughly what a copy costs.
pub fn weight(value: &Value) -> usize {
    1 + match value {
        Value::String(text) => text.len() / 32,
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(members) => members.values().map(weight).sum(),
        _ => 0,
    }
}
