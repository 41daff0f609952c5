//! What the user has changed. The fields are built from the schema, the agent's values and this.

use serde_json::Value;

use super::{
    env::{get, items, members, object, set, take},
    field::{Field, PARTIAL, Shape},
};

/// For each name, `[typed, shown, is_fleeting]`. `shown` is what the edit replaced: if the agent gives
/// something else, its write is the newer one.
pub struct Edits(Value);

impl Default for Edits {
    fn default() -> Self {
        Self(object())
    }
}

impl Edits {
    pub fn from_draft(draft: &Value) -> Self {
        Self(if draft.is_object() { draft.clone() } else { object() })
    }

    /// All but the secrets.
    pub fn draft(&self) -> Value {
        let mut draft = object();
        for (name, edit) in members(&self.0) {
            if items(edit).last() == Some(&Value::Bool(false)) {
                set(&mut draft, name, edit.clone());
            }
        }
        draft
    }

    pub fn write(&mut self, field: &mut Field, typed: String) {
        // A box that was ticked and cleared means no, where an untouched one may mean nothing.
        if typed == field.shown && field.shape != Shape::Check {
            field.typed = None;
            take(&mut self.0, &field.name);
        } else {
            self.pin(field, &typed);
            field.typed = Some(typed);
        }
    }

    /// Notes `text` for the field, even if it shows that already.
    pub fn pin(&mut self, field: &Field, text: &str) {
        let is_fleeting = field.secret || text == PARTIAL;
        let edit = vec![text.into(), field.shown.as_str().into(), is_fleeting.into()];
        set(&mut self.0, &field.name, Value::Array(edit));
    }

    /// Gives a new field its edit, unless the agent has written to it since and the focus is elsewhere.
    pub fn apply(&mut self, field: &mut Field, focused: Option<&str>) {
        let [Value::String(typed), shown, _] = items(get(&self.0, &field.name)) else { return };
        let stands = *shown == *field.shown || focused.is_some_and(|name| field.holds(name));
        if stands && !field.read_only {
            self.write(field, typed.clone());
        } else {
            take(&mut self.0, &field.name);
        }
    }

    /// Forgets what was typed in a field and in all that it has held.
    pub fn forget(&mut self, field: &Field) {
        let mut rest = object();
        for (name, edit) in members(&self.0).into_iter().filter(|it| !field.holds(it.0)) {
            set(&mut rest, name, edit.clone());
        }
        self.0 = rest;
    }
}
