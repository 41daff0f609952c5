//! JSON-RPC errors.

use agui_gateway::{Code, Fault};
use serde::Serialize;

/// Why a request of an app's, or to a server, has failed. The viewer can read it.
#[derive(Debug, Serialize)]
pub(crate) struct Error {
    pub code: i32,
    pub message: String,
}

impl Error {
    pub fn refused(message: impl Into<String>) -> Self {
        Self { code: -32000, message: message.into() }
    }

    pub fn no_method(message: impl Into<String>) -> Self {
        Self { code: -32601, message: message.into() }
    }

    pub fn bad_params(message: impl Into<String>) -> Self {
        Self { code: -32602, message: message.into() }
    }
}

impl From<Fault> for Error {
    fn from(Fault { code, message, .. }: Fault) -> Self {
        match code {
            Code::Invalid | Code::TooLarge => Self::bad_params(message),
            _ => Self::refused(message),
        }
    }
}
