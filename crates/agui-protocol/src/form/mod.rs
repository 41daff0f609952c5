//! Forms made from JSON Schemas.

mod declared;
mod read_only;
mod reference;
mod secret;

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

pub use self::{reference::resolve, secret::is_secret};
use crate::{
    Block, Code, Content, Fault, Op, Progress, block::json_bytes, decode, limits::check_nesting,
};

/// A form. It can be submitted while its block is open.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Form {
    /// The JSON Schema of what it asks for. In a write, null keeps the one that the form has.
    pub schema: Value,
    /// The values that it starts with, without secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial: Option<Value>,
    /// What the user has submitted, without secrets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Value>,
    /// The agent's objections: an object with a message for each JSON pointer.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub errors: Value,
    /// How often it has been submitted. A draft from before an answer must not return after it.
    pub round: u64,
}

decode!(Form, json => Self {
    schema: json.required("schema")?,
    initial: json.optional("initial")?,
    answer: json.optional("answer")?,
    errors: json.optional("errors")?,
    round: json.optional("round")?,
});

impl Form {
    /// A form that asks for a value of `schema`.
    pub fn new(schema: Value, initial: Option<Value>) -> Self {
        Self { schema, initial, ..Self::default() }
    }

    /// What opens a form again, with the user's values and a message for each JSON pointer.
    pub fn rejection<'a>(errors: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self { errors: errors.into_iter().collect(), ..Self::default() }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.values().map(|(_, value)| json_bytes(value)).sum()
    }

    fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        let given = [("initial", &self.initial), ("answer", &self.answer)];
        let given = given.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        given.chain([("content", &self.schema), ("errors", &self.errors)])
    }

    /// Completes what an agent has written with what the form held before, if it was there.
    pub(crate) fn follow(&mut self, earlier: Option<(&Self, Progress)>) -> Result<(), Fault> {
        for (name, value) in self.values() {
            check_nesting(value).map_err(|fault| fault.in_field(name))?;
        }
        if self.schema.is_null() {
            let fix = "missing; give a JSON Schema, or the `id` of the form to reject";
            let (earlier, _) = earlier.ok_or(Code::Invalid.because(fix).in_field("content"))?;
            self.schema.clone_from(&earlier.schema);
            self.initial = self.initial.take().or_else(|| earlier.initial.clone());
        }
        let initial = self.initial.take().map(|it| secret::without_secrets(&self.schema, it));
        self.initial = initial.transpose().map_err(|fault| fault.in_field("initial"))?;

        let Some((earlier, state)) = earlier else { return Ok(()) };
        self.round = earlier.round;
        let is_same_question = state.is_open() || !self.errors.is_null();
        if is_same_question && self.initial == earlier.initial {
            self.answer.clone_from(&earlier.answer);
        }
        Ok(())
    }

    /// Gives the op that shows the form as answered, and the data for the agent.
    pub(crate) fn submit(&self, block: &Block, data: Value) -> Result<(Option<Op>, Value), Fault> {
        self.check_read_only(&data)?;
        let answer = Some(secret::without_secrets(&self.schema, data.clone())?);
        let form = Self { answer, errors: Value::Null, round: self.round + 1, ..self.clone() };
        let content = Content::Form(Arc::new(form));
        Ok((Some(Op::put(Block { content, state: Progress::Done, ..block.clone() })), data))
    }
}
