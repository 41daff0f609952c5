//! Finds what is wrong with each field.

use serde_json::Value;

use super::{
    env::{Env, get, object, plain, set, text},
    field::{Field, Role, Shape},
};

/// What is wrong with the fields.
pub struct Review {
    /// A message for each name, in the order of the page.
    pub errors: Value,
    /// Whether the form's value leaves out something that the user began.
    pub is_partial: bool,
}

impl Review {
    pub fn of(root: &Field, env: &Env<'_>) -> Self {
        let mut review = Self { errors: object(), is_partial: false };
        review.visit(root, env);
        review
    }

    /// Gives whether the field or one inside it has an error.
    fn visit(&mut self, field: &Field, env: &Env<'_>) -> bool {
        let (mut found, mut keys) = (false, object());
        if field.shape == Shape::Union || field.is_in_use() {
            for part in field.parts() {
                found |= self.visit(part, env);
                let Some(key) = part.key().filter(|_| field.shape == Shape::Map) else { continue };
                if keys.get(key).is_some() && !key.is_empty() {
                    set(
                        &mut self.errors,
                        &part.first_control().name,
                        env.say("uniqueItems", "").into(),
                    );
                    (found, self.is_partial) = (true, true);
                }
                set(&mut keys, key, Value::Null);
            }
        }
        if found || field.shape == Shape::Fixed {
            return found;
        }
        let Some((message, is_partial)) = field.problem(env) else { return false };
        self.is_partial |= is_partial;
        set(&mut self.errors, &field.name, message.into());
        true
    }
}

impl Field {
    /// Its message, and whether it has no value for the gateway to judge.
    pub fn problem(&self, env: &Env<'_>) -> Option<(String, bool)> {
        let is_choice = matches!(self.shape, Shape::Choice | Shape::Union);
        let value = match self.read(env) {
            Err(unreadable) => return Some((env.say(unreadable, ""), true)),
            Ok(None) if self.required => {
                let key = if is_choice { "enum" } else { "required" };
                return Some((env.say(key, ""), self.role == Role::Part));
            }
            Ok(value) => value.filter(|value| !(value.is_null() && self.nullable))?,
        };
        let (keyword, limit) = env.check(&self.schema, &value).err()?;
        let key = match keyword {
            "const" | "enum" if self.shape == Shape::Check => "agree",
            "type" if self.shape == Shape::Number && value.is_number() => "integer",
            "required" => "incomplete",
            "minProperties" => "minItems",
            "maxProperties" => "maxItems",
            "minLength" if value == "" => "required",
            "enum" if !is_choice => "invalid",
            "pattern" if get(&self.schema, "format") == "email" => "email",
            other => other,
        };
        let limit =
            if limit.is_number() { super::number::show(limit, env.host) } else { plain(limit) };
        let message = text(&self.schema, "x-message").map(Into::into);
        Some((message.unwrap_or_else(|| env.say(key, &limit)), false))
    }
}
