//! Tokens: a right to one stream, for a time.

use agui_protocol::{Code, Fault, Id, Millis};
use serde::{Deserialize, Serialize};

use super::Signer;
use crate::now;

/// What a request needs, and what a token allows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Access {
    /// Watching.
    #[default]
    Read,
    /// Watching, prompting, answering and stopping.
    Act,
    /// Pushing frames and reading events, as an outside agent.
    Push,
    /// Creating and deleting streams and making tokens. Only the secret allows it.
    #[serde(skip)]
    Operate,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Token {
    pub stream: Id,
    /// Ties it to this log, so that deleting a stream revokes its tokens.
    pub epoch: u32,
    /// The stream's seq when it was made.
    pub seq: u64,
    pub access: Access,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub domains: Option<Vec<Id>>,
    pub expires: Millis,
}

impl Access {
    pub(super) fn covers(self, needed: Self) -> bool {
        self == needed || (self, needed) == (Self::Act, Self::Read)
    }

    pub(super) fn refusal(self) -> Fault {
        Code::Forbidden.because(match self {
            Self::Read => "this credential may not watch; use a viewer token",
            Self::Act => "this credential may not act; use a token made with `\"access\":\"act\"`",
            Self::Push => "this credential is not an agent's; use the secret or a `push` token",
            Self::Operate => "this needs the producer secret",
        })
    }
}

impl Token {
    pub fn sign(&self, signer: &Signer) -> String {
        signer.sign("token", self)
    }

    pub(super) fn verify(signer: &Signer, signed: &str) -> Result<Self, Fault> {
        match signer.verify::<Self>("token", signed) {
            Some(token) if now() < token.expires => Ok(token),
            Some(_) => Err(Code::Unauthorized.because("the token has expired; get a new one")),
            None => Err(Code::Unauthorized
                .because("the bearer is neither this gateway's secret nor one of its tokens")),
        }
    }
}
