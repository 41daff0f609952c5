//! The one error that agents, pages and operators see.

use serde::Serialize;

use crate::decode;

/// A refusal. Its message names what arrived and what to do next, since its reader may be a model
/// that will try again.
///
/// ```
/// use agui_protocol::{Code, Fault};
///
/// let fault: Fault = Code::Invalid.because("missing; give a city").in_field("city");
/// assert_eq!((fault.code.status(), &*fault.message), (400, "`city`: missing; give a city"));
/// ```
#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Fault {
    /// The kind of refusal.
    pub code: Code,
    /// The cause and the fix.
    pub message: String,
    /// The line of a push that caused it, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// The field that caused it, such as `payload.op`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
}

decode!(Fault, json => Self {
    code: json.required("code")?,
    message: json.required("message")?,
    line: json.optional("line")?,
    field: json.optional("field")?,
});

/// The kinds of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// The input is malformed.
    Invalid,
    /// The credential is missing, wrong or expired.
    Unauthorized,
    /// The credential does not allow this.
    Forbidden,
    /// There is no such stream, run or agent.
    NotFound,
    /// The input does not fit the state of the stream.
    Conflict,
    /// The run has ended, so its agent should stop.
    RunEnded,
    /// An earlier numbered frame never arrived.
    Gap,
    /// The input is past a limit of size, count or nesting.
    TooLarge,
    /// The input is past a limit of rate.
    TooFast,
    /// The gateway cannot store anything for now. Repeating the request is safe.
    Unavailable,
}

decode!(Code {
    Invalid = "invalid",
    Unauthorized = "unauthorized",
    Forbidden = "forbidden",
    NotFound = "not-found",
    Conflict = "conflict",
    RunEnded = "run-ended",
    Gap = "gap",
    TooLarge = "too-large",
    TooFast = "too-fast",
    Unavailable = "unavailable",
});

impl Code {
    /// The HTTP status for this kind.
    pub fn status(self) -> u16 {
        match self {
            Self::Invalid => 400,
            Self::Unauthorized => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::Conflict | Self::RunEnded | Self::Gap => 409,
            Self::TooLarge => 413,
            Self::TooFast => 429,
            Self::Unavailable => 503,
        }
    }

    /// A fault of this kind.
    pub fn because(self, message: impl Into<String>) -> Fault {
        Fault { code: self, message: message.into(), line: None, field: None }
    }
}

impl Fault {
    /// Names the field at fault.
    #[must_use]
    pub fn in_field(mut self, field: impl Into<String>) -> Self {
        let field = field.into();
        self.message = format!("`{field}`: {}", self.message);
        self.field = Some(field);
        self
    }

    /// Names the line at fault.
    #[must_use]
    #[doc(hidden)]
    pub fn on_line(mut self, line: usize) -> Self {
        self.message = format!("line {line}: {}", self.message);
        self.line = Some(line);
        self
    }
}

/// Quotes untrusted text for a message, cut short so that an error never echoes a large input.
pub(crate) fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
