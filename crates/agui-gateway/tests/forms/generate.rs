//! Random schemas, values that fit them, and the gestures that enter those values.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::user::User;

const KEYS: [&str; 8] = ["z", "a.b", "a/b", "~0", "名 称", "0", "a#b", "constructor"];
const TEXTS: [&str; 7] = ["x", "007", " 𠮷 ", "null", "</textarea>", "a\"b", "１２"];

pub enum Kind {
    Text,
    Integer,
    Number,
    Boolean,
    Date,
    Moment,
    Choice(Vec<Value>),
    Choices,
    Anything,
    /// Each key, whether it is required, and whether it is nullable.
    Object(Vec<(&'static str, bool, bool, Kind)>),
    List(Box<Kind>),
    Tuple(Vec<Kind>),
    Map(Box<Kind>),
    Tagged(Vec<Kind>),
    /// An object whose box, when ticked, calls for one more field.
    Conditional(Box<Kind>),
}

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    rng.choice(options).unwrap().clone()
}

impl Kind {
    pub fn new(rng: &mut Rng, depth: usize) -> Self {
        let inner = |rng: &mut Rng| Self::new(rng, depth - 1);
        match rng.usize(if depth == 0 { 0..9 } else { 5..18 }) {
            0 => Self::Text,
            1 => Self::Integer,
            2 => Self::Number,
            3 => Self::Boolean,
            4 => Self::Date,
            5 => Self::Moment,
            6 => Self::Choice(vec![json!(1), json!("1"), json!(""), json!("低"), json!([false])]),
            7 => Self::Choices,
            8 => Self::Anything,
            9 => Self::List(inner(rng).into()),
            10 => Self::Tuple(vec![inner(rng), inner(rng)]),
            11 => Self::Map(inner(rng).into()),
            12 => Self::Tagged(vec![inner(rng), inner(rng)]),
            13 => Self::Conditional(inner(rng).into()),
            _ => {
                let (mut keys, count) = (KEYS, rng.usize(1..5));
                rng.shuffle(&mut keys);
                let member = |key: &&'static str| (*key, rng.bool(), rng.u8(..4) == 0, inner(rng));
                Self::Object(keys[..count].iter().map(member).collect())
            }
        }
    }

    /// The whole schema. Some of its parts stand under `$defs` or in an `allOf`.
    pub fn schema(&self, rng: &mut Rng) -> Value {
        let mut definitions = Map::new();
        let mut schema = self.part(rng, &mut definitions);
        schema["$defs"] = definitions.into();
        schema
    }

    fn part(&self, rng: &mut Rng, defs: &mut Map<String, Value>) -> Value {
        let schema = match self {
            Self::Text => json!({"type": "string", "maxLength": 11}),
            Self::Integer => json!({"type": "integer"}),
            Self::Number => json!({"type": "number", "multipleOf": 0.01}),
            Self::Boolean => json!({"type": "boolean"}),
            Self::Date => json!({"type": "string", "format": "date"}),
            Self::Moment => json!({"type": "string", "format": "date-time"}),
            Self::Choice(options) => json!({"enum": options}),
            Self::Choices => {
                json!({"type": "array", "uniqueItems": true, "items": {"enum": TEXTS}})
            }
            Self::Anything => json!({"description": "Any JSON."}),
            Self::List(item) => json!({"type": "array", "items": item.part(rng, defs)}),
            Self::Map(item) => {
                json!({"type": "object", "additionalProperties": item.part(rng, defs)})
            }
            Self::Tuple(items) => {
                let items: Vec<_> = items.iter().map(|item| item.part(rng, defs)).collect();
                json!({"type": "array", "prefixItems": items, "minItems": 2, "maxItems": 2})
            }
            Self::Object(members) => {
                let mut schema = json!({"type": "object", "properties": {}});
                for (key, _, nullable, kind) in members {
                    let part = kind.part(rng, defs);
                    schema["properties"][key] =
                        if *nullable { json!({"anyOf": [part, {"type": "null"}]}) } else { part };
                }
                schema["required"] = members.iter().filter(|it| it.1).map(|it| it.0).collect();
                schema
            }
            Self::Tagged(branches) => {
                let branch = |(tag, kind): (usize, &Self)| {
                    let properties = json!({"tag": {"const": tag}, "body": kind.part(rng, defs)});
                    json!({"type": "object", "properties": properties, "required": ["tag", "body"]})
                };
                json!({"oneOf": branches.iter().enumerate().map(branch).collect::<Vec<_>>()})
            }
            Self::Conditional(kind) => json!({
                "type": "object",
                "properties": {"on": {"type": "boolean"}},
                "required": ["on"],
                "if": {"properties": {"on": {"const": true}}},
                "then": {"properties": {"more": kind.part(rng, defs)}, "required": ["more"]},
            }),
        };
        match rng.u8(..5) {
            0 => json!({"allOf": [schema]}),
            1 => {
                let name = format!("D{}", defs.len());
                defs.insert(name.clone(), schema);
                json!({"$ref": format!("#/$defs/{name}")})
            }
            _ => schema,
        }
    }

    /// A value that can be entered. Where a blank would stand for no value, it is not blank.
    pub fn value(&self, rng: &mut Rng) -> Value {
        match self {
            Self::Text => pick(rng, &TEXTS).into(),
            Self::Integer => pick(rng, &[0, -7, 42, i64::MAX, i64::MIN]).into(),
            Self::Number => {
                serde_json::from_str(&format!("{}.{}7", rng.i16(..), rng.u8(..10))).unwrap()
            }
            Self::Boolean => rng.bool().into(),
            Self::Date => "2028-02-29".into(),
            Self::Moment => {
                format!("2027-01-01T0{}:30:1{}+08:00", rng.u8(..10), rng.u8(..10)).into()
            }
            Self::Choice(options) => pick(rng, options),
            Self::Choices => TEXTS.into_iter().filter(|it| *it == "007" || rng.bool()).collect(),
            Self::Anything => pick(rng, &[json!({"a": [1, null]}), json!("text"), json!(false)]),
            Self::List(item) => (0..rng.u8(1..4)).map(|_| item.value(rng)).collect(),
            Self::Tuple(items) => items.iter().map(|item| item.value(rng)).collect(),
            Self::Map(item) => {
                KEYS[..rng.usize(1..4)].iter().map(|key| (*key, item.value(rng))).collect()
            }
            Self::Object(members) => {
                let mut object = json!({});
                for (at, (key, required, nullable, kind)) in members.iter().enumerate() {
                    let is_blank = at > 0 && rng.u8(..3) == 0 && !matches!(kind, Self::Boolean);
                    match (is_blank, required, nullable) {
                        (true, false, _) => {}
                        (true, true, true) => object[key] = Value::Null,
                        (_, true, false) => object[key] = kind.value(rng),
                        _ => object[key] = kind.telling_value(rng),
                    }
                }
                object
            }
            Self::Tagged(branches) => {
                let tag = rng.usize(..branches.len());
                json!({"tag": tag, "body": branches[tag].value(rng)})
            }
            Self::Conditional(kind) if rng.bool() => json!({"on": true, "more": kind.value(rng)}),
            Self::Conditional(_) => json!({"on": false}),
        }
    }

    /// A value that does not look like an optional group that was left alone.
    fn telling_value(&self, rng: &mut Rng) -> Value {
        fn tells(value: &Value) -> bool {
            match value {
                Value::Array(items) => items.iter().any(tells),
                Value::Object(members) => members.values().any(tells),
                _ => !matches!(value, Value::Null | Value::Bool(false)),
            }
        }
        let mut values = std::iter::repeat_with(|| self.value(rng));
        values.find(|value| value.is_boolean() || tells(value)).unwrap()
    }

    /// Enters `value` in the blank field with this name.
    pub fn enter(&self, user: &mut User, name: &str, value: &Value) {
        let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let inside = |step: &str| format!("{name}/{step}");
        let items = value.as_array().into_iter().flatten().enumerate();
        match self {
            Self::Text | Self::Integer | Self::Number | Self::Date => {
                user.fill(name, &plain(value))
            }
            Self::Moment => user.fill(name, &plain(value)[..19]),
            Self::Anything => user.fill(name, &value.to_string()),
            Self::Boolean => [true, *value == true].into_iter().for_each(|it| user.check(name, it)),
            Self::Choice(_) if value.is_string() && *value != "低" => {
                user.fill(name, &value.to_string())
            }
            Self::Choice(_) => user.fill(name, &plain(value)),
            Self::Choices => {
                for item in value.as_array().unwrap() {
                    let code = if *item == "null" { item.to_string() } else { plain(item) };
                    user.input(name, &code, true);
                }
            }
            Self::Tuple(kinds) => {
                items.for_each(|(at, item)| kinds[at].enter(user, &inside(&at.to_string()), item));
            }
            Self::List(kind) => {
                for (at, item) in items {
                    user.press(&format!("add{name}"));
                    kind.enter(user, &inside(&at.to_string()), item);
                }
            }
            Self::Map(kind) => {
                for (at, (key, item)) in value.as_object().unwrap().iter().enumerate() {
                    user.press(&format!("add{name}"));
                    user.fill(&inside(&format!("{at}/key")), key);
                    kind.enter(user, &inside(&format!("{at}/value")), item);
                }
            }
            Self::Object(members) => {
                for (key, _, _, kind) in members.iter().filter(|it| !value[it.0].is_null()) {
                    let step = key.replace('~', "~0").replace('/', "~1").replace(' ', "~a");
                    kind.enter(user, &inside(&step), &value[key]);
                }
            }
            Self::Tagged(branches) => {
                let tag = value["tag"].as_u64().unwrap() as usize;
                user.select(name, &tag.to_string());
                branches[tag].enter(user, &inside(&format!("{tag}/body")), &value["body"]);
            }
            Self::Conditional(kind) => {
                Self::Boolean.enter(user, &inside("on"), &value["on"]);
                value.get("more").inspect(|more| kind.enter(user, &inside("more"), more));
            }
        }
    }
}

/// Any small JSON.
pub fn any_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 3 } else { 5 }) {
        0 => pick(rng, &[json!(null), json!(true), json!(false), json!(0), json!(1), json!(1.0)]),
        1 => {
            pick(rng, &[json!(2), json!(-3), json!(0.3), json!(19.99), json!(9007199254740993_u64)])
        }
        2 => pick(rng, &["", "a", "𠮷𠮷", "A1", "a@b.co", "@", "x:y", "１", "2027-02-30"]).into(),
        3 => (0..rng.u8(..4)).map(|_| any_value(rng, depth - 1)).collect(),
        _ => (0..rng.u8(..3))
            .map(|_| (pick(rng, &["a", "b", "c"]), any_value(rng, depth - 1)))
            .collect(),
    }
}

/// Any keywords in any mix, whether or not a form has controls for them.
pub fn any_schema(rng: &mut Rng, depth: usize, may_refer: bool) -> Value {
    let mut schema = json!({});
    for _ in 0..rng.u8(1..4) {
        let inner = |rng: &mut Rng| any_schema(rng, depth - 1, may_refer);
        let (keywords, value): (&[&str], _) = match rng.u8(..if depth == 0 { 12 } else { 22 }) {
            0 => (&["type"], pick(rng, &["integer", "number", "string", "object", "array"]).into()),
            1 => (&["const"], any_value(rng, 1)),
            2 => (&["enum"], json!([any_value(rng, 0), [any_value(rng, 0)]])),
            3 => (
                &["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
                pick(rng, &[json!(0), json!(0.3), json!(9007199254740992_u64)]),
            ),
            4 => (&["multipleOf"], pick(rng, &[0.01, 0.1, 2.0]).into()),
            5 => (&["minLength", "maxLength", "minItems", "maxItems"], rng.u8(..3).into()),
            6 => (&["pattern"], pick(rng, &[r"^\p{Script=Han}{2}$", r"(?=.*\d)A", r"^\d$"]).into()),
            7 => (&["format"], pick(rng, &["email", "uri", "date", "other"]).into()),
            8 => (&["required"], json!([pick(rng, &["a", "b"])])),
            9 => (
                &["uniqueItems", "additionalProperties", "unevaluatedProperties"],
                rng.bool().into(),
            ),
            10 if may_refer => (&["$ref"], "#/definitions/shared".into()),
            10 | 11 => (&["dependencies", "dependentRequired"], json!({"a": ["b"]})),
            12 | 13 => {
                (&["allOf", "anyOf", "oneOf", "prefixItems"], json!([inner(rng), inner(rng)]))
            }
            14 | 15 => (&["not"], inner(rng)),
            16 | 17 => {
                (schema["then"], schema["else"]) = (inner(rng), inner(rng));
                (&["if"], inner(rng))
            }
            18 | 19 => {
                (&["items", "contains", "additionalProperties", "propertyNames"], inner(rng))
            }
            _ => (
                &["properties", "patternProperties", "dependentSchemas", "dependencies"],
                json!({"a": inner(rng)}),
            ),
        };
        schema[pick(rng, keywords)] = value;
    }
    schema
}
