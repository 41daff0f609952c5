//! A form's fields and errors, and what each gesture does to them.

use std::{collections::HashMap, mem};

use serde_json::Value;

use super::{
    build::Builder,
    check::same,
    custom::component_of,
    edits::Edits,
    env::{Env, get, items, members, object, only, parse, set, take},
    field::{Field, PARTIAL, Shape, code},
    flat::consequences,
    review::Review,
    rows::{parse_row_ids, row_ids},
};

pub struct State {
    /// The agent's values, or the user's own answer.
    pub given: Option<Value>,
    pub is_answer: bool,
    pub root: Field,
    pub has_buttons: bool,
    /// The message that shows for each name.
    pub errors: Value,
    /// Those of them that came from the agent or the gateway. Each stands until its field is edited.
    remote: Value,
    edits: Edits,
    /// Whether the user has tried to submit.
    is_tried: bool,
}

impl Default for State {
    fn default() -> Self {
        let (given, is_answer, root, has_buttons, edits, is_tried) = Default::default();
        Self {
            given,
            is_answer,
            root,
            has_buttons,
            errors: object(),
            remote: object(),
            edits,
            is_tried,
        }
    }
}

impl State {
    /// Takes a change by the agent, whose errors are by JSON pointer.
    pub fn renew(&mut self, errors: &Value, env: &Env<'_>, focused: Option<&str>) {
        let held = focused.and_then(|name| self.root.touch(name)).filter(|it| it.is_control());
        if let Some(field) = held {
            self.edits.pin(field, field.text());
        }
        for (name, _) in members(&mem::replace(&mut self.remote, object())) {
            take(&mut self.errors, name);
        }
        self.build(env, focused);
        for (pointer, message) in members(errors) {
            self.refuse(pointer, message.as_str(), env);
        }
    }

    /// Shows a message at the field for a JSON pointer, or else that its value is not accepted.
    pub fn refuse(&mut self, pointer: &str, message: Option<&str>, env: &Env<'_>) {
        let name = self.root.locate(pointer).unwrap_or(&self.root).name.clone();
        let message = match (get(&self.remote, &name).as_str(), message) {
            (Some(first), Some(second)) => [first, " ", second].concat().into(),
            _ => Value::from(message),
        };
        set(&mut self.errors, &name, wording(&message, env));
        set(&mut self.remote, &name, message);
        self.root.touch(&name);
    }

    /// The name of the first field that shows an error.
    pub fn first_error(&self) -> Option<&str> {
        fn first<'a>(field: &'a Field, errors: &Value) -> Option<&'a str> {
            let inner = field.parts().iter().find_map(|part| first(part, errors));
            inner.or(errors.get(&field.name).map(|_| &*field.name))
        }
        first(&self.root, &self.errors)
    }

    pub fn input(&mut self, name: &str, value: &str, checked: bool, env: &Env<'_>) -> Option<()> {
        let field = self.root.touch(name)?;
        let typed = match field.shape {
            Shape::Check => if checked { "true" } else { "" }.into(),
            Shape::Choices => {
                let before = parse(field.text()).unwrap_or_default();
                let was_chosen = |option: &Value| items(&before).iter().any(|it| same(it, option));
                field.choices(&|it| if code(it) == value { checked } else { was_chosen(it) })
            }
            _ => value.into(),
        };
        self.write(name, typed, env)
    }

    /// Takes an action of the component that stands for a field's control. The one with no name
    /// is the browser's, and says whether the control is half typed.
    pub fn act(&mut self, name: &str, action: &str, data: &Value, env: &Env<'_>) -> Option<()> {
        let field = self.root.touch(name)?;
        let typed = match action {
            "" if *data == true => PARTIAL.into(),
            "" => (field.text() == PARTIAL).then(String::new)?,
            _ => field.show(field.value_from(action, data)?, env),
        };
        self.write(name, typed, env).inspect(|()| self.leave(name, env))
    }

    fn write(&mut self, name: &str, typed: String, env: &Env<'_>) -> Option<()> {
        let field = self.root.touch(name).filter(|it| it.is_control() && !it.read_only)?;
        self.edits.write(field, typed);
        take(&mut self.remote, name);

        // What is being typed for the first time is not wrong yet.
        let is_judged = take(&mut self.errors, name).is_some() || !field.shown.is_empty();
        let is_judged = is_judged && !field.text().is_empty();
        if let Some((message, _)) = field.problem(env).filter(|_| is_judged) {
            set(&mut self.errors, name, message.into());
        }
        if field.shape == Shape::Union || is_outdated(&self.root, name, env) {
            self.build(env, None);
        }
        Some(())
    }

    /// Judges a field that the user has edited and left, and withdraws errors that no longer hold.
    pub fn leave(&mut self, name: &str, env: &Env<'_>) {
        let is_edited = self.root.touch(name).is_some_and(|field| field.typed.is_some());
        if is_edited || !members(&self.errors).is_empty() {
            self.judge(&|it| is_edited && it == name, env);
        }
    }

    /// Adds, removes or moves a row. Gives the list's name, and the end of the DOM id to focus.
    pub fn press(&mut self, target: &str, env: &Env<'_>) -> Option<(String, String)> {
        let (verb, name) = target.split_at(target.find('#')?);
        let list_name = if verb == "add" { name } else { name.rsplit_once('/')?.0 };
        let has_rows = |it: &&mut Field| matches!(it.shape, Shape::List | Shape::Map | Shape::Fold);
        let list = self.root.touch(list_name).filter(has_rows).filter(|it| !it.read_only)?;
        let mut ids = parse_row_ids(list.text());
        let at = list.children.iter().position(|row| row.name == name);
        let fresh = ids.iter().chain(&parse_row_ids(&list.shown)).max().map_or(0, |id| id + 1);
        match (verb, at.filter(|at| *at >= list.fixed_rows)) {
            ("add", _) if ids.len() < list.max_rows => ids.push(fresh),
            ("up", Some(at)) if at > list.fixed_rows => ids.swap(at, at - 1),
            ("down", Some(at)) if at + 1 < ids.len() => ids.swap(at, at + 1),
            ("remove", Some(at)) => {
                ids.remove(at);
                self.edits.forget(&list.children[at]);
            }
            _ => return None,
        }
        self.edits.write(list, row_ids(&ids));
        take(&mut self.remote, list_name);
        self.build(env, None);
        let next = match verb {
            "add" => self.root.touch(name)?.children.last()?.first_control().name.clone(),
            "remove" => ["add", list_name].concat(),
            _ => target.into(),
        };
        Some((list_name.into(), next))
    }

    /// Takes a posted form, in which a box that is not ticked is absent.
    pub fn fill(&mut self, fields: &[(String, String)], env: &Env<'_>) {
        let mut posted = HashMap::<_, Vec<_>>::new();
        for (name, value) in fields {
            posted.entry(name.as_str()).or_default().push(value.replace("\r\n", "\n"));
        }
        self.root.each(&mut |field| {
            let values = posted.get(&*field.name).map_or(&[][..], Vec::as_slice);
            let typed = match (field.shape, values) {
                _ if !field.is_control() || field.read_only => return,
                (Shape::Choices, _) => field.choices(&|option| values.contains(&code(option))),
                (Shape::Check, _) => if values.is_empty() { "" } else { "true" }.into(),
                (_, [value, ..]) => value.clone(),
                (_, []) => return,
            };
            if typed != field.text().replace("\r\n", "\n") {
                self.edits.write(field, typed);
                take(&mut self.remote, &field.name);
            }
        });
        self.is_tried = false;
        self.build(env, None);
    }

    /// The value to submit, or else `None`, with every error showing.
    pub fn conclude(&mut self, env: &Env<'_>) -> Option<Value> {
        let (value, is_valid) = self.verdict(env);
        self.is_tried = !is_valid;
        if is_valid {
            self.remote = object();
        }
        self.judge(&|_| !is_valid, env);
        if is_valid {
            self.show(object());
        } else if self.first_error().is_none() {
            self.refuse("", None, env);
        }
        is_valid.then_some(value)
    }

    /// The value, and whether it may be submitted. Only the whole schema can say that it may not:
    /// what is wrong for the chosen branch of a union may be right for another.
    pub fn verdict(&self, env: &Env<'_>) -> (Value, bool) {
        let value = self.root.value(env).unwrap_or_default();
        let is_valid =
            env.check(env.root, &value).is_ok() && !Review::of(&self.root, env).is_partial;
        (value, is_valid)
    }

    pub fn draft(&self) -> Option<Value> {
        let edits = self.edits.draft();
        let is_blank = members(&edits).is_empty() && members(&self.remote).is_empty();
        let mut draft = only("edits", edits);
        set(&mut draft, "tried", self.is_tried.into());
        set(&mut draft, "errors", self.remote.clone());
        (!is_blank || self.is_tried).then_some(draft)
    }

    pub fn restore(&mut self, draft: &Value, env: &Env<'_>) {
        self.edits = Edits::from_draft(get(draft, "edits"));
        self.is_tried = *get(draft, "tried") == true;
        for (name, _) in members(get(draft, "edits")) {
            take(&mut self.remote, name);
        }
        for (name, message) in members(get(draft, "errors")) {
            set(&mut self.remote, name, message.clone());
        }
        self.build(env, None);
        let is_tried = self.is_tried;
        self.judge(&|_| is_tried, env);
    }

    fn build(&mut self, env: &Env<'_>, focused: Option<&str>) {
        let Self { edits, is_answer, .. } = self;
        let (env, trail) = (&env.afresh(), Vec::new());
        let mut builder = Builder { env, edits, focused, is_answer: *is_answer, trail, depth: 0 };
        self.root = builder.root(self.given.as_ref());
        self.has_buttons = false;
        self.root.each(&mut |field| {
            self.has_buttons |= !field.is_control() && field.shape != Shape::Group && field.shows()
                || component_of(&field.schema).is_some();
        });
        if !members(&self.errors).is_empty() {
            self.judge(&|_| false, &env.afresh());
        }
    }

    /// Shows the errors that still hold, and those of the fields that are `due`.
    fn judge(&mut self, due: &dyn Fn(&str) -> bool, env: &Env<'_>) {
        let mut errors = object();
        for (name, message) in members(&self.remote) {
            set(&mut errors, name, wording(message, env));
        }
        for (name, message) in members(&Review::of(&self.root, env).errors) {
            if due(name) || self.errors.get(name).is_some() {
                set(&mut errors, name, message.clone());
            }
        }
        self.show(errors);
    }

    fn show(&mut self, errors: Value) {
        let before = mem::replace(&mut self.errors, errors);
        for (name, _) in [members(&before), members(&self.errors)].concat() {
            if before.get(name) != self.errors.get(name) {
                self.root.touch(name);
            }
        }
    }
}

/// Whether a change to the field with this name has changed what a condition around it calls for.
fn is_outdated(field: &Field, name: &str, env: &Env<'_>) -> bool {
    let differs =
        |known: &Vec<Value>| consequences(&field.schema, &field.gather(env), env) != *known;
    field.holds(name)
        && (field.consequences.as_ref().is_some_and(differs)
            || field.children.iter().any(|child| is_outdated(child, name, env)))
}

/// A draft leaves the gateway's verdict unworded, since a post does not tell the page's language.
fn wording(message: &Value, env: &Env<'_>) -> Value {
    if message.is_string() { message.clone() } else { env.say("invalid", "").into() }
}
