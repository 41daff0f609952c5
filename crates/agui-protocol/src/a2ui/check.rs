//! Checks components, and gives them the model's one spelling.

use serde_json::{Map, Value, json};

use super::{
    EXTENSION, Platform,
    basic::{self, Field, Shape},
    message::{Version, check_catalog},
    resolve::is_link,
    template,
};
use crate::{
    Code, Component, Fault, component_name,
    fault::quote,
    ledger::{Rules, Verdict},
    name::check_id,
};

/// The gateway's engine for ECMAScript patterns.
pub struct Patterns {
    /// Checks that a pattern is valid and cannot run away, or gives the cause and the fix.
    pub check: fn(&str) -> Result<(), String>,
    /// Whether a pattern matches somewhere in a text, if the pattern is valid.
    pub matches: fn(&str, &str) -> Option<bool>,
}

impl Platform for Patterns {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        (self.matches)(pattern, text)
    }
}

/// Checks the values of one message.
pub(crate) struct Checker<'a> {
    version: Version,
    rules: &'a Rules,
    /// The JSON pointer to what is being checked.
    path: String,
    /// Whether that is the call which a button makes.
    in_action: bool,
    /// Whether that is part of a template, where arguments are not typed and calls stay local.
    in_template: bool,
    /// What is doubtful, but may show.
    pub remarks: Vec<Fault>,
}

type Checked<T = Value> = Result<T, Fault>;

impl<'a> Checker<'a> {
    pub fn new(version: Version, rules: &'a Rules, path: String) -> Self {
        Self { version, rules, path, in_action: false, in_template: false, remarks: Vec::new() }
    }

    /// Gives a component, whose id was taken out, in the model's spelling.
    pub fn component(&mut self, mut given: Map<String, Value>, old: Option<&Value>) -> Checked {
        for name in ["checks", "accessibility"] {
            if let Some(value) = given.shift_remove(&format!("@{name}")) {
                given.insert(name.into(), value);
            }
        }
        given.shift_remove("@metadata");
        for name in ["@catalogId", "catalogId"] {
            if let Some(id) = given.shift_remove(name) {
                self.at(name, |it| check_catalog(&id).map_err(|problem| it.fault(problem)))?;
            }
        }
        let Some(Value::String(name)) = given.shift_remove("component") else {
            let fix = r#"give the type as a string, with the props beside it: "component": "Text""#;
            return self.at("component", |it| Err(it.fault(fix)));
        };
        let mut component = self.take_fields(&mut given, basic::COMMON)?;
        if let Some(entry) = basic::find(basic::COMPONENTS, &name) {
            component.extend(self.fields(given, entry.fields)?);
            component.insert("component".into(), name.into());
        } else {
            component.extend(self.extension(&name, given, old)?);
        }
        Ok(component.into())
    }

    /// Gives the parts of a theme that are known. It may have others.
    pub fn theme(&mut self, theme: Value) -> Checked {
        let Value::Object(mut theme) = theme else { return Ok(Value::Null) };
        self.take_fields(&mut theme, basic::THEME).map(Into::into)
    }

    fn extension(
        &mut self,
        given: &str,
        mut props: Map<String, Value>,
        old: Option<&Value>,
    ) -> Checked<Map<String, Value>> {
        check_id(given, &self.path)?;
        let mut component = self.take_fields(&mut props, basic::EXTENSION)?;
        component.insert("component".into(), EXTENSION.into());
        component.insert("name".into(), component_name(given).into());
        component.insert("props".into(), self.members(props)?);
        let new = as_mounted(&component.clone().into());
        let old = old.map(as_mounted).filter(|old| old.kind == new.kind && !old.loading);
        match (self.rules.check_component)(old.as_ref(), &new) {
            Verdict::Sound => {}
            Verdict::Unknown(fault) => self.remarks.push(self.relocate(fault)),
            Verdict::Unfit(fault) => return Err(self.relocate(fault)),
        }
        Ok(component)
    }

    /// Points a fault of the catalog's, which names a field of a component frame, into the message.
    fn relocate(&self, fault: Fault) -> Fault {
        let field = fault.field.unwrap_or_default();
        let mut problem = fault.message.replacen(&format!("`{field}`: "), "", 1);
        let place = match field.strip_prefix("props") {
            Some(prop) => prop,
            None if field.ends_with("onActions") => "/onActions",
            None => {
                let names: Vec<_> = basic::COMPONENTS.iter().map(|entry| entry.name).collect();
                problem += &format!("; the basic components are: {}", names.join(", "));
                "/component"
            }
        };
        Code::Invalid.because(problem).in_field([&self.path, place].concat())
    }

    /// Checks an object that may have these fields and no others.
    fn fields(
        &mut self,
        mut given: Map<String, Value>,
        fields: &[Field],
    ) -> Checked<Map<String, Value>> {
        let is_unknown = |name: &&String| fields.iter().all(|field| field.name != *name);
        if let Some(name) = given.keys().find(is_unknown) {
            let known: Vec<_> = fields.iter().map(|field| field.name).collect();
            return Err(self.fault(format!(
                "{} is unknown here; use: {}",
                quote(name),
                known.join(", ")
            )));
        }
        self.take_fields(&mut given, fields)
    }

    fn take_fields(
        &mut self,
        given: &mut Map<String, Value>,
        fields: &[Field],
    ) -> Checked<Map<String, Value>> {
        let mut checked = Map::new();
        for &Field { name, shape, is_required } in fields {
            match given.shift_remove(name).filter(|value| !value.is_null() || shape == Shape::Any) {
                Some(value) => {
                    drop(checked.insert(name.into(), self.at(name, |it| it.value(value, shape))?))
                }
                None if is_required => return self.at(name, |it| Err(it.wrong("missing", shape))),
                None => {}
            }
        }
        Ok(checked)
    }

    fn value(&mut self, value: Value, shape: Shape) -> Checked {
        use Shape::*;
        let fits = match (shape, value) {
            (Text | Number | Flag | Texts | Any | Template | Link | Icon, Value::Object(map))
                if self.dynamic_key(&map).is_some() =>
            {
                return self.dynamic(map, shape);
            }
            (Any, Value::Object(map)) => return self.members(map),
            (Any, Value::Array(items)) => return self.items(items, Any),
            (Texts, Value::Array(items)) => return self.items(items, FixedText),
            (Children, Value::Array(items)) => return self.items(items, Child),
            (List(shape, least), Value::Array(items)) if items.len() >= least => {
                return self.items(items, *shape);
            }
            (Children, Value::Object(map)) => {
                return self.fields(map, basic::REPEAT).map(Into::into);
            }
            (Icon, Value::Object(map)) => return self.fields(map, basic::SVG_PATH).map(Into::into),
            (Record(fields), Value::Object(map)) => {
                return self.fields(map, fields).map(Into::into);
            }
            (Action, Value::Object(map)) => return self.action(map),
            (
                Text | FixedText | Pattern | Template | Link | Colour | Child | Icon | OneOf(_),
                Value::String(text),
            ) => {
                return self.string(&text, shape).map(|()| text.into());
            }
            (Text | Number | Flag, value) if self.in_template => Some(value),
            (Number | FixedNumber, value) => Some(value).filter(Value::is_number),
            (Flag | FixedFlag, value) => Some(value).filter(Value::is_boolean),
            (Count(least), value) => {
                Some(value).filter(|it| it.as_u64().is_some_and(|it| it >= least))
            }
            (_, value) => (shape == Any).then_some(value),
        };
        fits.ok_or_else(|| self.wrong("wrong type", shape))
    }

    fn string(&mut self, text: &str, shape: Shape) -> Checked<()> {
        let is_hex =
            |digits: &str| digits.len() == 6 && digits.bytes().all(|it| it.is_ascii_hexdigit());
        let fits = match shape {
            Shape::Pattern => {
                return (self.rules.patterns.check)(text).map_err(|it| self.fault(it));
            }
            Shape::Template => return self.template(text),
            Shape::Child => return check_id(text, &self.path),
            Shape::OneOf(words) => words.contains(&text),
            Shape::Icon => basic::ICONS.contains(&text),
            Shape::Link => is_link(text),
            Shape::Colour => text.strip_prefix('#').is_some_and(is_hex),
            _ => true,
        };
        if fits {
            Ok(())
        } else {
            Err(self.wrong(&format!("{} is not allowed", quote(text)), shape))
        }
    }

    fn template(&mut self, text: &str) -> Checked<()> {
        let parts = template::parse(text).map_err(|(expected, rest)| {
            let place = if rest.is_empty() {
                "at the end".into()
            } else {
                format!("before {}", quote(rest))
            };
            self.fault(format!("expected {expected} {place}; write `\\${{` for a literal `${{`"))
        })?;
        let mut inside = Checker::new(Version::V1, self.rules, self.path.clone());
        inside.in_template = true;
        parts.into_iter().try_for_each(|part| inside.value(part, Shape::Any).map(drop))
    }

    fn items(&mut self, items: Vec<Value>, shape: Shape) -> Checked {
        let check = |(at, item): (usize, _)| self.at(&at.to_string(), |it| it.value(item, shape));
        items.into_iter().enumerate().map(check).collect()
    }

    /// Checks an object that is data, whose members may be dynamic.
    fn members(&mut self, map: Map<String, Value>) -> Checked {
        let mut checked = Map::new();
        for (key, value) in map {
            let value = self.at(&key, |it| it.value(value, Shape::Any))?;
            let key = match key.strip_prefix('@') {
                Some(_) if !self.version.is_v1() => format!("@{key}"),
                Some(rest) if !rest.starts_with('@') => {
                    return Err(
                        self.fault(format!("the key {} is reserved; double its `@`", quote(&key)))
                    );
                }
                _ => key,
            };
            checked.insert(key, value);
        }
        Ok(checked.into())
    }

    /// The key that makes an object a binding or a call in this version.
    fn dynamic_key(&self, map: &Map<String, Value>) -> Option<&'static str> {
        let has = |key: &&str| map.get(*key).is_some_and(Value::is_string);
        let only = |keys: &[&str]| map.keys().all(|key| keys.contains(&&**key));
        let is_plain = only(&["path"]) || only(&["call", "args", "returnType", "catalogId"]);
        let marked = ["@path", "@call"].into_iter().find(has).filter(|_| self.version.is_v1());
        marked.or(["path", "call"]
            .into_iter()
            .find(has)
            .filter(|_| is_plain && self.version != Version::V1))
    }

    fn dynamic(&mut self, mut map: Map<String, Value>, shape: Shape) -> Checked {
        let key = self.dynamic_key(&map).unwrap_or_default();
        let target = map.shift_remove(key).unwrap_or_default();
        let checked = match key {
            "@path" | "path" => json!({ "@path": target }),
            _ => self.call(target.as_str().unwrap_or_default(), &mut map, shape)?,
        };
        match map.keys().next() {
            Some(other) => {
                Err(self.fault(format!("{} cannot stand beside `{key}`; remove it", quote(other))))
            }
            None => Ok(checked),
        }
    }

    fn call(&mut self, name: &str, call: &mut Map<String, Value>, shape: Shape) -> Checked {
        let is_action = std::mem::take(&mut self.in_action);
        let (catalog, declared) = (call.shift_remove("catalogId"), call.shift_remove("returnType"));
        let args = match call.shift_remove("args") {
            None => Map::new(),
            Some(Value::Object(args)) => args,
            Some(_) => {
                return self.at("args", |it| {
                    Err(it.fault("wrong type; give an object of named arguments"))
                });
            }
        };
        let Some(function) = basic::find(basic::FUNCTIONS, name) else {
            if self.version.is_v1() && !self.in_template && !name.starts_with('@') {
                check_id(name, &self.path)?;
                return Ok(
                    json!({ "@call": name, "args": self.at("args", |it| it.members(args))? }),
                );
            }
            let known: Vec<_> = basic::FUNCTIONS.iter().map(|function| function.name).collect();
            return Err(self.fault(format!(
                "the function {} is unknown; use one of: {}",
                quote(name),
                known.join(", ")
            )));
        };
        if let Some(catalog) = catalog.filter(|_| self.version.is_v1()) {
            check_catalog(&catalog).map_err(|problem| self.fault(problem))?;
        }
        let returns = function.about;
        let fits = match shape {
            _ if returns == "void" => is_action,
            Shape::Flag => returns == "boolean",
            Shape::Texts => false,
            _ => true,
        };
        if !fits {
            return Err(self.wrong(&format!("`{name}` returns {returns}"), shape));
        }
        if declared.is_some_and(|it| it != returns && it != "any" && it != "validationResult") {
            return self.at("returnType", |it| {
                Err(it.fault(format!("`{name}` returns {returns}; leave this out")))
            });
        }
        let args = self.at("args", |it| it.fields(args, function.fields))?;
        if matches!(name, "length" | "numeric") && args.len() == 1 {
            return self
                .at("args", |it| Err(it.fault("there is no bound; give `min`, `max` or both")));
        }
        Ok(json!({ "@call": name, "args": args }))
    }

    fn action(&mut self, mut action: Map<String, Value>) -> Checked {
        // Some agents leave out the `event` around a name and a context.
        if action.contains_key("name") {
            action = Map::from_iter([("event".into(), action.into())]);
        }
        match (action.shift_remove("event"), action.shift_remove("functionCall"), action.len()) {
            (Some(Value::Object(mut event)), None, 0) => self.at("event", |it| {
                let context = it.at("context", |it| match event.shift_remove("context") {
                    Some(Value::Object(context)) => it.members(context),
                    None | Some(Value::Null) => Ok(json!({})),
                    Some(_) => Err(it.fault("wrong type; give an object")),
                })?;
                let mut event = it.fields(event, basic::EVENT)?;
                event.insert("context".into(), context);
                Ok(json!({ "event": event }))
            }),
            (None, Some(Value::Object(call)), 0) => {
                self.in_action = true;
                Ok(json!({ "functionCall": self.at("functionCall", |it| it.function(call))? }))
            }
            _ => Err(self.wrong("wrong shape", Shape::Action)),
        }
    }

    /// Checks a call that stands by itself.
    pub(super) fn function(&mut self, call: Map<String, Value>) -> Checked {
        if self.dynamic_key(&call).is_none_or(|key| key.ends_with("path")) {
            return Err(self.fault(format!(
                r#"not a call; give {{"{}call": NAME, "args": {{…}}}}"#,
                self.mark()
            )));
        }
        self.dynamic(call, Shape::Any)
    }

    fn at<T>(&mut self, segment: &str, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let outer = self.path.len();
        if !self.in_template {
            self.path.push('/');
            self.path.extend(segment.replace('~', "~0").replace('/', "~1").chars().take(60));
        }
        let checked = check(self);
        self.path.truncate(outer);
        checked
    }

    fn mark(&self) -> &'static str {
        if self.version.is_v1() { "@" } else { "" }
    }

    fn wrong(&self, problem: &str, shape: Shape) -> Fault {
        self.fault(format!("{problem}; give {}", shape.wanted(self.mark())))
    }

    pub fn fault(&self, problem: impl Into<String>) -> Fault {
        Code::Invalid.because(problem).in_field(&self.path)
    }
}

/// Whether a value in the model's spelling holds a binding, a call or an escaped key.
pub(super) fn is_dynamic(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(is_dynamic),
        Value::Object(map) => {
            map.iter().any(|(key, member)| key.starts_with('@') || is_dynamic(member))
        }
        _ => false,
    }
}

/// An extension as the catalog judges it. Bound props count as still loading, and are judged at the
/// end of the turn, when their data is there.
pub(super) fn as_mounted(extension: &Value) -> Component {
    let actions = extension["onActions"].as_array().into_iter().flatten();
    Component {
        kind: extension["name"].as_str().unwrap_or_default().into(),
        props: extension["props"].clone(),
        actions: actions.filter_map(|action| action.as_str().map(Into::into)).collect(),
        loading: is_dynamic(&extension["props"]),
        refused: false,
    }
}
