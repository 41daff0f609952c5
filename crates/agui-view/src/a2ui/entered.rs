//! What the user has entered. It stays in the page until an action carries it to the agent.

use agui_protocol::a2ui::{
    Surface,
    coerce::object,
    data::{self, fingerprint, overlap},
};
use serde_json::{Map, Value};

use super::tree::Name;

/// Marks an edit, or a part's state, that must stay out of drafts.
pub(super) const SECRET: &str = "secret";

#[derive(Default)]
pub(super) struct Entered {
    /// By path: the `value`, the moment of the surface that it was made `at`, a fingerprint of the
    /// `base` that it covers and, until it has been sent, the `control` that made it.
    edits: Map<String, Value>,
    /// The agent's model with the edits, while there are any.
    model: Option<Value>,
    /// By part: what is not in the model, such as the open tab.
    states: Map<String, Value>,
    /// Whether the user has pressed a button whose checks fail, so that all failures show.
    pub was_blocked: bool,
}

impl Entered {
    pub fn from_draft(draft: &Value) -> Self {
        let entries = |name: &str| {
            let mut entries = draft[name].as_object().cloned().unwrap_or_default();
            entries.retain(|_, entry| entry.is_object());
            entries
        };
        Self {
            edits: entries("edits"),
            model: None,
            states: entries("states"),
            was_blocked: draft["blocked"] == true,
        }
    }

    pub fn draft(&self) -> Option<Value> {
        let public = |entries: &Map<String, Value>| {
            let mut entries = entries.clone();
            entries.retain(|_, entry| entry[SECRET].is_null());
            entries.into()
        };
        let is_empty = self.edits.is_empty() && self.states.is_empty() && !self.was_blocked;
        (!is_empty).then(|| {
            object([
                ("edits", public(&self.edits)),
                ("states", public(&self.states)),
                ("blocked", self.was_blocked.into()),
            ])
        })
    }

    /// The data model as the user sees it.
    pub fn model<'a>(&'a self, surface: &'a Surface) -> &'a Value {
        self.edited().unwrap_or(surface.data())
    }

    /// Likewise, if it differs from the agent's.
    pub fn edited(&self) -> Option<&Value> {
        self.model.as_ref()
    }

    pub fn write(
        &mut self,
        surface: &Surface,
        path: &str,
        value: Value,
        control: Name,
        is_secret: bool,
    ) {
        let is_secret = is_secret || self.holds_secret(&[path.into()]);
        let model = self.model.get_or_insert_with(|| surface.data().clone());
        _ = data::write(model, path, Some(value.clone()));
        let edit = object([
            ("value", value),
            ("at", surface.now().into()),
            ("base", base(surface, path)),
            ("control", control.text().into()),
            (SECRET, if is_secret { true.into() } else { Value::Null }),
        ]);
        self.edits.insert(path.into(), edit);
    }

    /// Lets the agent's newer writes win, except in the control that the user is typing in. Adds the
    /// paths that change by that to `written`.
    pub fn follow(&mut self, surface: &Surface, focused: Option<&str>, written: &mut Vec<String>) {
        let now = surface.now();
        self.edits.retain(|path, edit| {
            let at = edit["at"].as_u64().filter(|at| *at <= now).unwrap_or(0);
            let is_overwritten = surface.written_since(at).any(|written| overlap(written, path))
                || !surface.remembers(at) && edit["base"] != base(surface, path);
            let stays = !is_overwritten || focused.is_some() && edit["control"].as_str() == focused;
            if !stays {
                written.push(path.clone());
            } else if let Some(edit) = edit.as_object_mut() {
                edit.insert("at".into(), now.into());
                edit.insert("base".into(), base(surface, path));
            }
            stays
        });
        self.model = (!self.edits.is_empty()).then(|| {
            let mut model = surface.data().clone();
            for (path, edit) in self.edits.iter().filter(|(path, _)| is_editable(path)) {
                _ = data::write(&mut model, path, Some(edit["value"].clone()));
            }
            model
        });
    }

    /// From now on the agent may clear even the control that has the focus.
    pub fn mark_sent(&mut self) {
        for edit in self.edits.values_mut().filter_map(Value::as_object_mut) {
            edit.insert("control".into(), Value::Null);
        }
        self.was_blocked = false;
    }

    /// Whether the user's own value shows at a path.
    pub fn has_edit(&self, path: &str) -> bool {
        self.edits.contains_key(path)
    }

    pub fn holds_secret(&self, paths: &[String]) -> bool {
        let mut secrets = self.edits.iter().filter(|(_, edit)| edit[SECRET] == true);
        !paths.is_empty()
            && secrets.any(|(secret, _)| paths.iter().any(|path| overlap(path, secret)))
    }

    pub fn get(&self, part: Name, key: &str) -> &Value {
        let state = if self.states.is_empty() { None } else { self.states.get(&part.text()) };
        state.map_or(&Value::Null, |state| &state[key])
    }

    pub fn set(&mut self, part: Name, key: &str, value: Value) {
        if *self.get(part, key) != value
            && let Value::Object(state) =
                self.states.entry(part.text()).or_insert(Map::new().into())
        {
            state.insert(key.into(), value);
        }
    }
}

/// Whether a path lies inside the model, and not so deep that copying that could overflow the stack.
pub(super) fn is_editable(path: &str) -> bool {
    path.starts_with('/') && path.matches('/').count() < agui_protocol::Limits::NESTING
}

fn base(surface: &Surface, path: &str) -> Value {
    let text = data::get(surface.data(), path).map(Value::to_string);
    (fingerprint(0, &text.unwrap_or_default()) as u32).into()
}
