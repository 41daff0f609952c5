//! The tree of fields, and the value that it stands for.

use serde_json::Value;

use super::{
    check::same,
    clock,
    env::{Env, items, members, object, parse, plain, set, text},
    number,
};
use crate::markup::Node;

/// The text of a date or time that is half typed, which its control does not give away.
pub const PARTIAL: &str = "\0";

/// What a field is edited with.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Shape {
    #[default]
    Text,
    Number,
    /// A number or a string, as a decimal is declared.
    NumberOrText,
    Time,
    DateTime,
    /// JSON, for whatever has no other control.
    Json,
    Check,
    Choice,
    /// Any of the options. Its text is a JSON array.
    Choices,
    /// A constant, which does not show.
    Fixed,
    Group,
    /// An array or a tuple. Its text lists the ids of its rows, as for the next two.
    List,
    /// An object whose keys the user chooses. Its rows are entries.
    Map,
    /// A group that contains itself, and so opens on request. It has at most one row.
    Fold,
    /// A key and a value.
    Entry,
    /// Its text is the number of the chosen branch.
    Union,
}

/// How a field belongs to its parent.
#[derive(Clone, Default, PartialEq)]
pub enum Role {
    /// As the whole, a row or a branch, which cannot be left out.
    #[default]
    Part,
    Property(String),
    /// Its members are its parent's.
    Inline,
}

#[derive(Default)]
pub struct Field {
    /// The name of its control: `#`, then its path. A row keeps its id when it moves.
    pub name: String,
    pub label: String,
    pub role: Role,
    pub schema: Value,
    pub shape: Shape,
    pub required: bool,
    pub nullable: bool,
    pub secret: bool,
    pub read_only: bool,
    /// The agent's value or the default. It goes back unchanged unless the user edits the field.
    pub given: Option<Value>,
    pub is_default: bool,
    /// `given`, as the control shows it.
    pub shown: String,
    /// What the user has made of `shown`.
    pub typed: Option<String>,
    /// Values with their titles.
    pub options: Vec<(Value, String)>,
    pub children: Vec<Field>,
    /// In a list, the rows that cannot move, and the most rows.
    pub fixed_rows: usize,
    pub max_rows: usize,
    /// In a group, what its conditions brought in when it was built.
    pub consequences: Option<Vec<Value>>,
    /// Its last rendering, while that holds.
    pub node: Option<Node>,
}

/// A field's value, none if it is blank, or the key of the message that says why it is unreadable.
pub type Reading = Result<Option<Value>, &'static str>;

impl Field {
    pub fn text(&self) -> &str {
        self.typed.as_deref().unwrap_or(&self.shown)
    }

    /// Whether it has a control of its own.
    pub fn is_control(&self) -> bool {
        use Shape::{Entry, Fixed, Fold, Group, List, Map};
        !matches!(self.shape, Fixed | Group | List | Map | Fold | Entry)
    }

    /// Whether there is anything in it to see.
    pub fn shows(&self) -> bool {
        self.shape != Shape::Fixed
            && (self.shape != Shape::Group || self.children.iter().any(Self::shows))
    }

    /// Whether `name` is its own or that of a field inside it.
    pub fn holds(&self, name: &str) -> bool {
        name.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// The field with this name. It and those around it will be rendered again.
    pub fn touch(&mut self, name: &str) -> Option<&mut Self> {
        self.node = None;
        if self.name == name {
            return Some(self);
        }
        self.children.iter_mut().find(|child| child.holds(name))?.touch(name)
    }

    /// Calls `visit` on it and on all inside it, in the order of the page.
    pub fn each(&mut self, visit: &mut dyn FnMut(&mut Self)) {
        visit(self);
        self.children.iter_mut().for_each(|child| child.each(visit));
    }

    /// The children that count. Of a union's, that is the chosen branch.
    pub fn parts(&self) -> &[Self] {
        if self.shape != Shape::Union {
            return &self.children;
        }
        let is_chosen = |branch: &&Self| branch.name.rsplit('/').next() == Some(self.text());
        self.children.iter().find(is_chosen).map_or(&[], std::slice::from_ref)
    }

    /// Whether the user or the agent has put something in it. Defaults do not count, or an optional
    /// group that has one could never be left out.
    pub fn is_filled(&self) -> bool {
        let is_given = !self.is_default && self.given.as_ref().is_some_and(|it| !it.is_null());
        let is_own = is_given || self.text() != self.shown;
        match self.shape {
            Shape::Fixed => false,
            Shape::Check => is_own,
            Shape::Group | Shape::Entry if self.given == Some(object()) => true,
            Shape::Group | Shape::Entry => self.children.iter().any(Self::is_filled),
            _ => is_own && !self.text().is_empty() || self.parts().iter().any(Self::is_filled),
        }
    }

    /// Whether it stands for a value even if its parts are blank.
    pub fn is_in_use(&self) -> bool {
        let is_untouched =
            self.typed.is_none() && self.given.as_ref().is_some_and(|it| !it.is_null());
        self.required && !self.nullable
            || self.is_filled()
            || match self.shape {
                Shape::Group => is_untouched && self.is_default,
                // Emptied, a list that had rows must not fall back to its default.
                _ => is_untouched || self.typed.is_some() && !self.shown.is_empty(),
            }
    }

    /// Its value, with unreadable fields left out.
    pub fn value(&self, env: &Env<'_>) -> Option<Value> {
        self.read(env).ok()?
    }

    pub fn read(&self, env: &Env<'_>) -> Reading {
        let value = match self.shape {
            Shape::Union | Shape::Fold => self.parts().first().and_then(|part| part.value(env)),
            Shape::Entry => self.children.last().and_then(|value| value.value(env)),
            Shape::Group | Shape::List | Shape::Map => self.is_in_use().then(|| self.gather(env)),
            _ => self.read_control(env)?,
        };
        // Left out, a value that was erased would fall back to its default.
        let is_null = self.nullable && (self.required || self.given.is_some());
        Ok(value.or(is_null.then_some(Value::Null)))
    }

    /// The value of its parts.
    pub fn gather(&self, env: &Env<'_>) -> Value {
        if self.shape == Shape::List {
            let mut rows: Vec<_> = self.children.iter().map(|row| row.value(env)).collect();
            while rows.pop_if(|last| last.is_none()).is_some() {}
            return Value::Array(rows.into_iter().map(Option::unwrap_or_default).collect());
        }
        let mut whole = object();
        for child in &self.children {
            match (child.value(env), child.key()) {
                (Some(value), Some(key)) => set(&mut whole, key, value),
                (Some(value), None) => {
                    members(&value).into_iter().for_each(|it| set(&mut whole, it.0, it.1.clone()));
                }
                (None, _) => {}
            }
        }
        whole
    }

    /// Its key in its parent's value.
    pub fn key(&self) -> Option<&str> {
        match &self.role {
            Role::Property(key) => Some(key),
            _ => self.children.first().filter(|_| self.shape == Shape::Entry).map(Self::text),
        }
    }

    fn read_control(&self, env: &Env<'_>) -> Reading {
        let typed = self.text();
        let lacks_offset = matches!(self.shape, Shape::Time | Shape::DateTime)
            && !typed.is_empty()
            && self.given_offset().is_none();
        if self.typed.is_none() && self.given.is_some() && !lacks_offset {
            return Ok(self.given.clone());
        }
        Ok(match self.shape {
            _ if typed == PARTIAL => return Err("partial"),
            Shape::Check => {
                (self.required || self.typed.is_some()).then(|| (!typed.is_empty()).into())
            }
            Shape::Choices if typed.is_empty() => {
                self.is_in_use().then(|| Value::Array(Vec::new()))
            }
            _ if typed.is_empty() => None,
            Shape::Number | Shape::Json if typed.trim().is_empty() => None,
            Shape::Number => Some(number::read(typed, env.host).ok_or("number")?),
            Shape::NumberOrText => Some(self.number_or_text(env)),
            Shape::Json | Shape::Choices => Some(parse(typed).ok_or("json")?),
            Shape::Choice => {
                self.options.iter().map(|it| &it.0).find(|it| code(it) == typed).cloned()
            }
            Shape::Time | Shape::DateTime => Some(self.moment(env)),
            _ if text(&self.schema, "format") == Some("uri") => Some(typed.trim().into()),
            _ => Some(typed.into()),
        })
    }

    /// A number if that loses nothing, such as a leading zero or a twentieth digit.
    fn number_or_text(&self, env: &Env<'_>) -> Value {
        let (typed, fits) = (self.text(), |value: &Value| env.check(&self.schema, value).is_ok());
        let is_exact = |number: &Value| number::show(number, env.host) == typed && fits(number);
        let is_best = |it: &Value| is_exact(it) || !typed.is_ascii() || !fits(&typed.into());
        number::read(typed, env.host).filter(is_best).unwrap_or_else(|| typed.into())
    }

    fn moment(&self, env: &Env<'_>) -> Value {
        let (local, offset) = (self.text(), self.offset(env));
        let value = clock::complete(local, &offset).into();
        let is_refused = env.check(&self.schema, &value).is_err();
        clock::in_utc(local, &offset, env.host).filter(|_| is_refused).map_or(value, Into::into)
    }

    /// The offset that its text is meant in.
    pub fn offset(&self, env: &Env<'_>) -> String {
        let given = self.given_offset().map(String::from);
        let user = clock::user_offset(self.text(), env.host);
        let offset = if self.shape == Shape::Time { given.or(user) } else { user.or(given) };
        offset.unwrap_or_else(|| "Z".into())
    }

    fn given_offset(&self) -> Option<&str> {
        Some(clock::split(self.given.as_ref()?.as_str()?).1).filter(|offset| !offset.is_empty())
    }

    /// How its control shows a value.
    pub fn show(&self, value: &Value, env: &Env<'_>) -> String {
        match (self.shape, value) {
            (_, Value::Null) => String::new(),
            (Shape::Check, _) => if *value == true { "true" } else { "" }.into(),
            (Shape::Choice, _) => code(
                self.options.iter().map(|it| &it.0).find(|it| same(it, value)).unwrap_or(value),
            ),
            (Shape::Choices, _) => {
                self.choices(&|option| items(value).iter().any(|it| same(it, option)))
            }
            (Shape::Json, _) => value.to_string(),
            (Shape::DateTime, Value::String(value)) => clock::show(value, env.host),
            (Shape::Time, Value::String(value)) => clock::split(value).0.into(),
            (_, Value::Number(_)) => number::show(value, env.host),
            _ => plain(value),
        }
    }

    /// The text that stands for some of its options.
    pub fn choices(&self, is_chosen: &dyn Fn(&Value) -> bool) -> String {
        let options = self.options.iter().map(|option| &option.0);
        let chosen: Vec<_> = options.filter(|option| is_chosen(option)).cloned().collect();
        if chosen.is_empty() { String::new() } else { Value::Array(chosen).to_string() }
    }

    /// The first control in it that the user can change, or else itself.
    pub fn first_control(&self) -> &Self {
        let inner = self.children.iter().map(Self::first_control);
        let mut inner = inner.filter(|field| field.is_control() && !field.read_only);
        if self.is_control() { self } else { inner.next().unwrap_or(self) }
    }

    /// The innermost field that shows for a JSON pointer into its value.
    pub fn locate(&self, pointer: &str) -> Option<&Self> {
        let inner = self.parts().iter().enumerate().rev().find_map(|(at, part)| {
            let step = match (self.shape, part.key()) {
                (Shape::List, _) => at.to_string(),
                (Shape::Group | Shape::Map, Some(key)) => escape(key, false),
                // An inline part stands only for the members that it has.
                (Shape::Group, None) => {
                    return part.locate(pointer).filter(|it| matches!(it.role, Role::Property(_)));
                }
                _ => return part.locate(pointer),
            };
            let rest = pointer.strip_prefix('/')?.strip_prefix(&step)?;
            (rest.is_empty() || rest.starts_with('/')).then(|| part.locate(rest))?
        });
        inner.or(self.shows().then_some(self))
    }
}

/// The `value` of an option's control, which tells 1 from "1" and "" from no choice.
pub fn code(option: &Value) -> String {
    match option.as_str() {
        Some(text) if !text.is_empty() && !text.contains('\r') && parse(text).is_none() => {
            text.into()
        }
        _ => option.to_string(),
    }
}

/// A key as a step of a JSON pointer. In a name it also holds no white space, since ids cannot.
pub fn escape(key: &str, for_name: bool) -> String {
    let mut step = String::new();
    for character in key.chars() {
        match character {
            '~' => step.push_str("~0"),
            '/' => step.push_str("~1"),
            ..=' ' if for_name => step.extend(['~', char::from(b'A' + character as u8)]),
            _ => step.push(character),
        }
    }
    step
}
