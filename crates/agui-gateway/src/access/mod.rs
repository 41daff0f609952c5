//! Who may do what. Every route gets its stream from [`Gateway::authorize`].

pub(crate) mod origin;
mod owner;
mod signer;
mod token;

use std::sync::Arc;

use agui_protocol::{Code, Fault, Id, Millis};
use axum::http::{Method, header, request::Parts};

pub(crate) use self::{
    owner::{Identify, Owner, is_stream_id, prefix_of},
    signer::Signer,
    token::{Access, Token},
};
use crate::{
    Gateway, Origin, now,
    stream::{Stream, unavailable},
};

/// How long a connection lasts on a cookie or a sign-in before it must show that again.
const SESSION_CHECK: Millis = 3_600_000;

/// What the gateway checks credentials against.
pub(crate) struct Guard {
    pub signer: Signer,
    pub secret: Option<blake3::Hash>,
    pub identify: Option<Identify>,
    pub origins: Vec<Origin>,
}

/// What a request has to show.
#[derive(Clone, Copy)]
pub(crate) struct Credentials<'a> {
    pub request: &'a Parts,
    /// A token from a WebSocket's handshake.
    pub token: Option<&'a str>,
    pub proof: Option<&'a str>,
}

/// The proof that a request may use a stream.
#[derive(Clone)]
pub(crate) struct Grant {
    pub stream: Arc<Stream>,
    pub expires: Millis,
    /// What had been replaced or deleted by this seq is not its holder's to see.
    pub admitted: u64,
    /// The slot domains that an agent's token is confined to.
    pub domains: Option<Vec<Id>>,
}

enum Caller {
    Operator,
    Bearer(Token),
    Owner(Owner),
}

impl Grant {
    /// An agent that is confined to some domains learns nothing of the others.
    pub fn covers(&self, domain: &str) -> bool {
        self.domains.as_ref().is_none_or(|own| own.iter().any(|it| **it == *domain))
    }
}

impl<'a> From<&'a Parts> for Credentials<'a> {
    fn from(request: &'a Parts) -> Self {
        Self { request, token: None, proof: None }
    }
}

impl Guard {
    /// The app's user if there is a hook for that, and otherwise the cookie's visitor.
    pub async fn owner(&self, request: &Parts) -> Option<Owner> {
        match &self.identify {
            Some(identify) => identify(request.clone()).await.map(Owner::User),
            None => Owner::from_cookie(&self.signer, request),
        }
    }

    /// Whether this is the secret, or a token that is still good.
    pub fn is_credential(&self, word: &str) -> bool {
        self.secret == Some(self.signer.hash("secret", word))
            || Token::verify(&self.signer, word).is_ok()
    }

    pub fn check_origin(&self, request: &Parts) -> Result<(), Fault> {
        origin::check(request, &self.origins, false)
    }

    pub async fn check_operator(&self, request: &Parts) -> Result<(), Fault> {
        match self.caller(request.into()).await? {
            Caller::Operator => Ok(()),
            _ => Err(Access::Operate.refusal()),
        }
    }

    async fn caller(&self, credentials: Credentials<'_>) -> Result<Caller, Fault> {
        let Credentials { request, token, proof } = credentials;
        if let Some(bearer) = token.or_else(|| bearer(request)) {
            if self.secret == Some(self.signer.hash("secret", bearer)) {
                return Ok(Caller::Operator);
            }
            match Token::verify(&self.signer, bearer) {
                // It may be the app's own kind of bearer, which the hook knows.
                Err(_) if self.identify.is_some() && token.is_none() => {}
                verified => return verified.map(Caller::Bearer),
            }
        }
        let owner = self.owner(request).await.ok_or_else(|| {
            Code::Unauthorized
                .because("no valid credential; send `Authorization: Bearer TOKEN`, or sign in")
        })?;
        if request.method != Method::GET {
            let has_proof = proof.is_some_and(|proof| owner.is_proof(&self.signer, proof));
            origin::check(request, &self.origins, has_proof)?;
        }
        Ok(Caller::Owner(owner))
    }
}

impl Gateway {
    /// Checks a request's right to a stream. Only the operator learns whether an id exists.
    pub(crate) async fn authorize(
        &self,
        credentials: Credentials<'_>,
        id: &str,
        needed: Access,
    ) -> Result<Grant, Fault> {
        let caller = self.guard.caller(credentials).await?;
        if id.is_empty() {
            return Err(Code::Invalid.because("missing; give the stream's id").in_field("stream"));
        }
        let (is_theirs, access, expires) = match &caller {
            Caller::Operator => (true, needed, Millis::MAX),
            Caller::Bearer(token) => (*token.stream == *id, token.access, token.expires),
            Caller::Owner(owner) => {
                let is_theirs = prefix_of(id) == Some(&owner.prefix(&self.guard.signer));
                (is_theirs, Access::Act, now() + SESSION_CHECK)
            }
        };
        if !is_theirs {
            return Err(Code::Forbidden.because("this credential is for another stream"));
        }
        if !access.covers(needed) {
            return Err(needed.refusal());
        }

        let missing =
            || Code::NotFound.because("no such stream; create one with POST /agui/streams");
        if !is_stream_id(id) {
            return Err(missing());
        }
        let stream = self.hub.stream(id).await?;
        let (exists, epoch) =
            stream.lock().map(|state| (state.ledger.exists(), state.ledger.birth()))?;
        match caller {
            Caller::Bearer(token) if exists && token.epoch == epoch => {
                // The inspector is there to show the past.
                let admitted = if self.hub.rules.inspect { 0 } else { token.seq };
                Ok(Grant { stream, expires, admitted, domains: token.domains })
            }
            Caller::Operator | Caller::Owner(_) if exists || prefix_of(id).is_some() => {
                Ok(Grant { stream, expires, admitted: 0, domains: None })
            }
            _ => Err(missing()),
        }
    }
}

fn bearer(request: &Parts) -> Option<&str> {
    let (scheme, token) =
        request.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

pub(crate) fn random_id() -> Result<String, Fault> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|_| unavailable())?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}
