//! JSON Schemas, checked with the jsonschema crate inside bounds of time and stack.

mod cost;
mod outline;

use std::sync::Arc;

use jsonschema::{
    PatternOptions, ValidationError, ValidationOptions, Validator,
    error::ValidationErrorKind as Kind,
};
use serde_json::Value;

use self::{cost::Meter, outline::Outline};

/// The most problems that are reported for one value.
const MAX_PROBLEMS: usize = 1000;
const MAX_MESSAGE_CHARS: usize = 300;

/// A schema of draft 7, 2019-09 or 2020-12, ready to check values. Clones are cheap.
///
/// Formats are asserted. A `$ref` must point into the schema itself: nothing is ever fetched.
///
/// ```
/// use agui_content::{Problem, Schema};
/// use serde_json::json;
///
/// let schema = Schema::compile(&json!({"properties": {"age": {"minimum": 0}}}))?;
/// assert!(schema.problems(&json!({"age": 3})).is_empty());
/// let Problem { pointer, keyword, .. } = &schema.problems(&json!({"age": -3}))[0];
/// assert_eq!([pointer, keyword], ["/age", "minimum"]);
/// # Ok::<(), agui_content::Problem>(())
/// ```
#[derive(Clone, Debug)]
pub struct Schema(Arc<(Validator, Outline)>);

/// What is wrong with a schema or with a value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("at `{}`: {message}", if pointer.is_empty() { "/" } else { pointer })]
pub struct Problem {
    /// Where, as a JSON pointer. For a missing property it is where that should be.
    pub pointer: String,
    /// The keyword that is not met, such as `minimum`, or `limit` for a limit of the gateway.
    pub keyword: String,
    /// The cause, in English. It never quotes a checked value, which may be a secret.
    pub message: String,
}

impl Schema {
    /// Checks and compiles a schema.
    ///
    /// # Errors
    /// If it is invalid, refers to anything outside itself, loops without descending into the value,
    /// or has a pattern that [`check_pattern`](crate::check_pattern) refuses.
    pub fn compile(schema: &Value) -> Result<Self, Problem> {
        let outline = Outline::of(schema)?;
        Meter::new(&outline).check_references()?;
        let validator = options().with_draft(outline.draft).build(schema).map_err(|error| {
            Problem::new(error.instance_path().as_str(), error.kind().keyword(), &error.to_string())
        })?;
        Ok(Self(Arc::new((validator, outline))))
    }

    /// What is wrong with `value`. It is valid if there is nothing.
    pub fn problems(&self, value: &Value) -> Vec<Problem> {
        let (validator, outline) = &*self.0;
        let Some(cost) = Meter::new(outline).measure(0, value, 0) else {
            return vec![Problem::new("", "limit", "too large or too deeply nested to check")];
        };
        if validator.is_valid(value) {
            return Vec::new();
        }
        let mut problems = Vec::new();
        if cost.allows_details() {
            validator
                .iter_errors(value)
                .take(MAX_PROBLEMS)
                .for_each(|e| explain(&e, &mut problems));
        }
        if problems.is_empty() {
            problems.push(Problem::new("", "schema", "does not match the schema"));
        }
        problems.truncate(MAX_PROBLEMS);
        problems
    }
}

impl Problem {
    fn new(pointer: &str, keyword: &str, message: &str) -> Self {
        let message = message.chars().take(MAX_MESSAGE_CHARS).collect();
        Self { pointer: pointer.into(), keyword: keyword.into(), message }
    }
}

pub(crate) fn options() -> ValidationOptions<'static> {
    let patterns = PatternOptions::fancy_regex().backtrack_limit(100_000);
    jsonschema::options().offline().should_validate_formats(true).with_pattern_options(patterns)
}

fn child_pointer(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

fn explain(error: &ValidationError<'_>, problems: &mut Vec<Problem>) {
    let (at, keyword) = (error.instance_path().as_str(), error.kind().keyword());
    let problem = |pointer: &str| Problem::new(pointer, keyword, &error.masked().to_string());
    match error.kind() {
        Kind::Required { property: Value::String(key) } => {
            problems.push(problem(&child_pointer(at, key)));
        }
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => {
            let mut meant =
                context.iter().filter(|errors| !errors.iter().any(|e| rules_out(e, at)));
            match (meant.next(), meant.next()) {
                (Some(errors), None) => errors.iter().for_each(|error| explain(error, problems)),
                _ => problems.push(problem(at)),
            }
        }
        _ => problems.push(problem(at)),
    }
}

/// Whether an error shows that its branch of the union at `at` was not meant: the type or tag differs.
fn rules_out(error: &ValidationError<'_>, at: &str) -> bool {
    let depth =
        error.instance_path().as_str().get(at.len()..).map(|rest| rest.matches('/').count());
    match error.kind() {
        Kind::Type { .. } => depth == Some(0),
        Kind::Constant { .. } => depth <= Some(1),
        Kind::Enum { options } => {
            depth <= Some(1) && options.as_array().is_some_and(|options| options.len() == 1)
        }
        _ => false,
    }
}
