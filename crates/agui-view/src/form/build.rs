//! Chooses a field for each part of a schema.

use agui_protocol::form::is_secret;
use serde_json::Value;

use super::{
    custom::component_of,
    edits::Edits,
    env::{Env, SCRIPTED, get, items, list, members, object, only, set, take, text},
    field::{Field, Role, Shape, escape},
    flat::{Flat, consequences, weight},
};

/// What a field costs, in the unit of [`Env::spend`]. It allows some 20,000.
const FIELD_COST: usize = 150;
const MAX_DEPTH: usize = 40;
/// How many conditions may follow from one another.
const MAX_ROUNDS: usize = 8;
/// The style sheet shows the chosen one of this many branches, with no script.
const STYLED_BRANCHES: usize = 8;

pub struct Builder<'a> {
    pub env: &'a Env<'a>,
    pub edits: &'a mut Edits,
    pub focused: Option<&'a str>,
    /// Whether the values are the user's own answer, in which a blank means a blank.
    pub is_answer: bool,
    /// The references that are open, outermost first.
    pub trail: Vec<String>,
    pub depth: usize,
}

impl Field {
    /// The start of a field inside this one.
    pub fn child(&self, step: &str, label: String) -> Self {
        let Self { secret, read_only, .. } = *self;
        let name = [&self.name, "/", step].concat();
        Self { name, label, required: true, secret, read_only, ..Self::default() }
    }
}

impl Builder<'_> {
    pub fn root(&mut self, given: Option<&Value>) -> Field {
        let start = Field { name: "#".into(), required: true, ..Field::default() };
        let mut flat = Flat::of(self.env.root, self.env);
        flat.followed.push("#".into());
        self.field(start, flat, given)
    }

    pub fn field(&mut self, mut field: Field, mut flat: Flat, given: Option<&Value>) -> Field {
        let schema = &flat.schema;
        let is_property = matches!(field.role, Role::Property(_));
        if let Some(title) = text(schema, "title").filter(|_| is_property || field.name == "#") {
            field.label = title.into();
        }
        field.is_default = given.is_none();
        field.given = given.or(schema.get("default")).cloned();
        field.nullable = flat.nullable;
        field.secret |= is_secret(schema);
        // With no value, a field that is required and read-only could never be submitted.
        field.read_only |=
            *get(schema, "readOnly") == true && (field.given.is_some() || !field.required);

        let cost = FIELD_COST + field.given.as_ref().map_or(0, weight);
        let has_room = self.env.spend(cost) && self.depth < MAX_DEPTH;
        let recurs = flat.followed.iter().any(|reference| self.trail.contains(reference));
        let is_tuple = flat.has("prefixItems") || get(schema, "items").is_array();
        let mut branches = Vec::new();
        field.shape = match self.shape(&mut field, &mut flat, &mut branches) {
            Shape::Group | Shape::List | Shape::Map | Shape::Union if !has_room => Shape::Json,
            Shape::Group | Shape::List | Shape::Map | Shape::Union | Shape::Choices
                if component_of(&flat.schema).is_some() =>
            {
                Shape::Json
            }
            Shape::Group if recurs && is_property => Shape::Fold,
            // A tuple's rows are there unasked, so one that contains itself would never end.
            Shape::List if recurs && is_tuple => Shape::Json,
            shape => shape,
        };

        let open = self.trail.len();
        self.trail.extend(flat.followed.iter().cloned());
        self.depth += 1;
        match field.shape {
            Shape::Group => self.group(&mut field, &mut flat),
            Shape::Union => self.union(&mut field, &flat, branches, recurs),
            Shape::List | Shape::Map | Shape::Fold => self.rows(&mut field, &flat),
            _ => self.control(&mut field, &flat),
        }
        self.depth -= 1;
        self.trail.truncate(open);
        field.schema = flat.schema;
        field
    }

    fn shape(&self, field: &mut Field, flat: &mut Flat, branches: &mut Vec<Flat>) -> Shape {
        let env = self.env;
        if text(&flat.schema, "x-widget") == Some("json") {
            return Shape::Json;
        }
        if let Some(options) = flat.options(env, 0) {
            field.options = options;
            return match &field.options[..] {
                [(Value::Bool(true), _)] => Shape::Check,
                [_] if !flat.nullable && (field.required || flat.has("const")) => Shape::Fixed,
                _ => Shape::Choice,
            };
        }
        let types = flat.types();
        *branches = match types[..] {
            [_, _, ..] => {
                types.iter().map(|it| Flat::of(&only("type", (*it).into()), env)).collect()
            }
            ["string" | "number" | "integer"] => Vec::new(),
            _ => flat.branches(env),
        };
        if !branches.is_empty() && !flat.has("properties") {
            let is_plain = |branch: &Flat| {
                matches!(branch.types()[..], ["string" | "number" | "integer"])
                    && !["title", "format"].iter().any(|keyword| branch.has(keyword))
            };
            let texts = branches.iter().filter(|branch| branch.types() == ["string"]).count();
            return match (branches.iter().all(is_plain), texts) {
                (false, _) => Shape::Union,
                (true, 0) => Shape::Number,
                (true, texts) if texts == branches.len() => Shape::Text,
                (true, _) => Shape::NumberOrText,
            };
        }
        let schema = &flat.schema;
        match (types.first().copied().unwrap_or_default(), text(schema, "format")) {
            ("string", Some("time")) => Shape::Time,
            ("string", Some("date-time")) => Shape::DateTime,
            ("string", _) => Shape::Text,
            ("number" | "integer", _) => Shape::Number,
            ("boolean", _) => Shape::Check,
            ("object", _) if flat.has("properties") || flat.has("required") => Shape::Group,
            ("object", _)
                if *get(schema, "additionalProperties") == false
                    && !flat.has("patternProperties") =>
            {
                Shape::Group
            }
            ("object", _) if map_values(schema).is_some() => Shape::Map,
            ("array", _) if flat.has("items") || flat.has("prefixItems") => {
                let is_set = *get(schema, "uniqueItems") == true
                    || text(schema, "x-widget") == Some("checkboxes");
                let options = Flat::of(get(schema, "items"), env).options(env, 1);
                field.options = options.filter(|_| is_set).unwrap_or_default();
                if field.options.is_empty() { Shape::List } else { Shape::Choices }
            }
            ("", _) if flat.nullable && flat.has("type") => Shape::Fixed,
            _ => Shape::Json,
        }
    }

    pub fn control(&mut self, field: &mut Field, flat: &Flat) {
        match field.shape {
            Shape::Fixed => field.given = Some(field.options.pop().unwrap_or_default().0),
            // Consent is the user's to give.
            Shape::Check if !field.options.is_empty() && (field.is_default || !self.is_answer) => {
                field.given = None;
            }
            Shape::Json => {
                field.secret |= mentions_secret(&flat.schema, Some(self.env.root), self.env)
            }
            _ => {}
        }
        field.shown = field.given.as_ref().map_or_default(|it| field.show(it, self.env));
        self.edits.apply(field, self.focused);
    }

    fn group(&mut self, field: &mut Field, flat: &mut Flat) {
        let is_rule = |rule: &Value| {
            members(rule).iter().any(|(key, _)| *key == "if" || key.starts_with("depend"))
        };
        let has_rules = list(&flat.schema, "allOf").iter().any(is_rule);
        self.properties(field, flat, !has_rules);
        if !has_rules {
            return;
        }
        let (base, mut known) = (flat.clone(), Vec::new());
        for _ in 0..MAX_ROUNDS {
            let parts = consequences(&flat.schema, &field.gather(self.env), self.env);
            if parts == known {
                break;
            }
            flat.clone_from(&base);
            parts.iter().for_each(|part| flat.add(part, self.env, 0));
            self.properties(field, flat, false);
            known = parts;
        }
        field.consequences = Some(known);
    }

    /// `keeps_rest` says whether given members that have no field go back as they came.
    fn properties(&mut self, group: &mut Field, flat: &Flat, keeps_rest: bool) {
        let (schema, env) = (&flat.schema, self.env);
        let mut rest = group.given.clone().filter(Value::is_object).unwrap_or_else(object);
        let is_answered = self.is_answer && !group.is_default;
        let (properties, mut required, mut keys) = (get(schema, "properties"), object(), object());
        let ordered = list(schema, "x-order").iter().filter_map(Value::as_str);
        ordered
            .filter(|key| properties.get(key).is_some())
            .for_each(|key| set(&mut keys, key, Value::Null));
        members(properties).into_iter().for_each(|(key, _)| set(&mut keys, key, Value::Null));
        for key in list(schema, "required").iter().filter_map(Value::as_str) {
            set(&mut required, key, Value::Null);
            set(&mut keys, key, Value::Null);
        }

        group.children.clear();
        let others = map_values(schema);
        for (key, _) in members(&keys) {
            let given = take(&mut rest, key);
            let part = properties.get(key).or(others).unwrap_or(&Value::Null);
            if *part == false {
                continue;
            }
            let mut part = Flat::of(part, env);
            if is_answered && given.is_none() {
                take(&mut part.schema, "default");
            }
            let mut start = group.child(&escape(key, true), key.into());
            (start.role, start.required) =
                (Role::Property(key.into()), required.get(key).is_some());
            let child = self.field(start, part, given.as_ref());
            group.children.push(child);
        }

        tell_apart(&mut group.children);

        let mut inline = group.child("~", String::new());
        inline.role = Role::Inline;
        let names = list(get(schema, "propertyNames"), "enum");
        let has_more_keys = names.is_empty() || names.len() > group.children.len();
        let part = if !flat.branches(env).is_empty() {
            only("anyOf", get(schema, "anyOf").clone())
        } else if let Some(values) = others.filter(|values| values.is_object() && has_more_keys) {
            let mut map = only("additionalProperties", values.clone());
            set(&mut map, "type", "object".into());
            map
        } else if keeps_rest && *get(schema, "additionalProperties") != false {
            only("const", rest.clone())
        } else {
            return;
        };
        let given = Some(&rest).filter(|rest| !members(rest).is_empty());
        if given.is_some() || part.get("const").is_none() {
            let child = self.field(inline, Flat::of(&part, env), given);
            group.children.push(child);
        }
    }

    fn union(&mut self, union: &mut Field, flat: &Flat, branches: Vec<Flat>, recurs: bool) {
        let env = self.env;
        let given = union.given.clone().filter(|given| !given.is_null());
        let meant = given.as_ref().and_then(|given| {
            let valid = branches.iter().position(|it| env.check(&it.schema, given).is_ok());
            valid.or_else(|| branches.iter().position(|it| env.resembles(&it.schema, given)))
        });
        union.shown = meant.map_or_default(|at| at.to_string());
        self.edits.apply(union, self.focused);

        let mut shared = flat.schema.clone();
        for keyword in ["anyOf", "title", "description", "default", "x-widget"] {
            take(&mut shared, keyword);
        }
        // With no script, all branches are in the page and the style sheet shows the chosen one.
        let has_all = !SCRIPTED && !recurs && branches.len() <= STYLED_BRANCHES;
        for (at, mut branch) in branches.into_iter().enumerate() {
            let label = branch.caption().unwrap_or_else(|| match branch.types()[..] {
                [name] if name != "object" => env.say(&["type.", name].concat(), ""),
                _ => env.say("option", &(at + 1).to_string()),
            });
            union.options.push((at.into(), label.clone()));
            if has_all || union.text() == at.to_string() {
                branch.add(&shared, env, 0);
                branch.nullable = false;
                let given = given.as_ref().filter(|_| meant == Some(at));
                let child = self.field(union.child(&at.to_string(), label), branch, given);
                union.children.push(child);
            }
        }
    }
}

/// The schema of the members that an object does not name, if one schema covers them.
pub fn map_values(schema: &Value) -> Option<&Value> {
    match (&members(get(schema, "patternProperties"))[..], get(schema, "additionalProperties")) {
        ([], values) if !members(values).is_empty() => Some(values),
        ([(_, values)], Value::Bool(false) | Value::Null) => Some(values),
        _ => None,
    }
}

/// Properties of one type all have that type's title.
fn tell_apart(fields: &mut [Field]) {
    let mut repeats = object();
    for field in &*fields {
        let is_repeat = repeats.get(&field.label).is_some();
        set(&mut repeats, &field.label, is_repeat.into());
    }
    for field in fields.iter_mut().filter(|field| *get(&repeats, &field.label) == true) {
        field.label = [&field.label, " (", field.key().unwrap_or_default(), ")"].concat();
    }
}

/// Whether JSON for this schema may hold a secret. A reference may lead to any in `root`.
fn mentions_secret(schema: &Value, root: Option<&Value>, env: &Env<'_>) -> bool {
    let mut inner = members(schema).into_iter().map(|(_, inner)| inner).chain(items(schema));
    is_secret(schema)
        || !env.spend(1)
        || schema.get("$ref").and(root).is_some_and(|root| mentions_secret(root, None, env))
        || inner.any(|it| mentions_secret(it, root, env))
}
