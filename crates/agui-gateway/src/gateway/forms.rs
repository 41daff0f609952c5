//! The operator's settings for forms: schemas on slots, and messages in other languages.

use agui_content::Schema;
use agui_protocol::{Code, Fault, ledger::SlotChecks};
use serde_json::Value;

use super::{Builder, Gateway};
use crate::edge::refuse;

impl Builder {
    /// Makes a slot take only content that a JSON Schema accepts. Its agent is told what fails.
    pub fn slot_schema(mut self, slot: &str, schema: Value) -> Self {
        self.slot_schemas.push((slot.into(), schema));
        self
    }

    /// Words the messages of forms for a language, such as `de`, as an object by key.
    pub fn messages(mut self, language: &str, messages: Value) -> Self {
        self.messages.push((language.into(), messages));
        self
    }
}

impl Gateway {
    /// The messages for a `lang` attribute, or for the first choice of an `Accept-Language` header.
    pub(crate) fn messages_for(&self, tags: &str) -> Option<&Value> {
        let tag = tags.split([',', ';']).next()?.trim();
        let find = |tag: &str| self.messages.iter().find(|it| it.0.eq_ignore_ascii_case(tag));
        find(tag).or_else(|| find(tag.split('-').next()?)).map(|(_, messages)| messages)
    }
}

pub(super) fn check_messages(all: &[(String, Value)]) -> Result<(), Fault> {
    let is_sound = |it: &Value| it.as_object().is_some_and(|it| it.values().all(Value::is_string));
    let Some((language, _)) = all.iter().find(|it| !is_sound(&it.1)) else { return Ok(()) };
    Err(Code::Invalid
        .because(format!("give the messages for `{language}` as an object of strings")))
}

pub(super) fn slot_checks(schemas: &[(String, Value)]) -> Result<SlotChecks, Fault> {
    let mut checks = SlotChecks::new();
    for (slot, schema) in schemas {
        let schema = Schema::compile(schema).map_err(|problem| {
            Code::Invalid.because(format!("the schema for `{slot}` is wrong {problem}"))
        })?;
        let fix = format!("; `{slot}` takes only what its schema accepts");
        let check = move |content: &Value| {
            refuse("content", &schema.problems(content))
                .map_err(|fault| Fault { message: fault.message + &fix, ..fault })
        };
        checks.insert(slot.parse()?, Box::new(check));
    }
    Ok(checks)
}
