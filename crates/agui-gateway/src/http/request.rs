//! What all routes share: reading a request, and refusing one.

use std::{mem, time::Duration};

use agui_protocol::{Code, Fault, Limits};
use axum::{
    Json,
    body::{Body, Bytes, HttpBody},
    http::{HeaderValue, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use futures_util::{StreamExt, TryStreamExt};
use serde::de::DeserializeOwned;
use tokio::time::timeout;
use url::form_urlencoded;

use crate::Gateway;

pub(super) const IDEMPOTENCY_KEY: &str = "idempotency-key";
pub(super) const LAST_EVENT_ID: &str = "last-event-id";

/// A fault as a response.
#[doc(hidden)]
pub struct Refusal(pub Fault);

impl From<Fault> for Refusal {
    fn from(fault: Fault) -> Self {
        Self(fault)
    }
}

impl Refusal {
    /// For a person to read. The browser's Back brings what they typed.
    pub(super) fn into_text(self) -> Response {
        (self.status(), self.0.message).into_response()
    }

    fn status(&self) -> StatusCode {
        StatusCode::from_u16(self.0.code.status()).unwrap_or(StatusCode::BAD_REQUEST)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let advice = match self.0.code {
            Code::Unauthorized => {
                Some([(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))])
            }
            Code::TooFast | Code::Unavailable => {
                Some([(header::RETRY_AFTER, HeaderValue::from(1))])
            }
            _ => None,
        };
        (self.status(), advice, Json(self.0)).into_response()
    }
}

/// A request's body. If it is dropped unread, it is drained for a while, since a client that sends
/// all of it before it listens would otherwise see a broken pipe in the place of the refusal.
pub(super) struct Upload(Body);

impl From<Body> for Upload {
    fn from(body: Body) -> Self {
        Self(body)
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        const PATIENCE: Duration = Duration::from_secs(10);
        if !self.0.is_end_stream() {
            let rest = mem::take(&mut self.0).into_data_stream();
            tokio::spawn(timeout(PATIENCE, rest.try_for_each(async |_| Ok(()))));
        }
    }
}

/// Reads a body. One that declares a length past the limit is refused unread.
pub(super) async fn read_body(body: impl Into<Upload>, limit: usize) -> Result<Bytes, Fault> {
    let too_large = || {
        Code::TooLarge
            .because(format!("the body is over the limit of {limit} bytes; send less at once"))
    };
    let (mut upload, mut bytes): (Upload, _) = (body.into(), Vec::new());
    if upload.0.size_hint().lower() > limit as u64 {
        return Err(too_large());
    }
    let mut pieces = mem::take(&mut upload.0).into_data_stream();
    while let Some(piece) = pieces.next().await {
        let piece =
            piece.map_err(|_| Code::Invalid.because("the body was cut off; send it again"))?;
        if bytes.len() + piece.len() > limit {
            upload.0 = Body::from_stream(pieces);
            return Err(too_large());
        }
        bytes.extend_from_slice(&piece);
    }
    Ok(bytes.into())
}

impl Gateway {
    /// Reads a body that is not a push as JSON.
    pub(super) async fn read_json<T: DeserializeOwned>(&self, body: Body) -> Result<T, Fault> {
        self.parse_json(&read_body(body, self.limits().input_bytes).await?)
    }

    pub(super) fn parse_json<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, Fault> {
        parse_json(self.limits(), body)
    }
}

/// Reads JSON, whatever the content type says. An empty body counts as `{}`.
pub(crate) fn parse_json<T: DeserializeOwned>(limits: &Limits, body: &[u8]) -> Result<T, Fault> {
    let json = Some(trim(body)).filter(|json| !json.is_empty()).unwrap_or(b"{}");
    limits.check_input(json)?;
    serde_json::from_slice(json)
        .map_err(|error| Code::Invalid.because(format!("unreadable JSON: {error}")))
}

pub(super) fn trim(body: &[u8]) -> &[u8] {
    body.trim_prefix("\u{feff}".as_bytes()).trim_ascii()
}

pub(super) fn header<'a>(request: &'a Parts, name: &str) -> Result<Option<&'a str>, Fault> {
    let text = request.headers.get(name).map(|value| str::from_utf8(value.as_bytes())).transpose();
    text.map_err(|_| Code::Invalid.because("not UTF-8").in_field(name))
}

/// The values that the query gives for a name.
pub(super) fn query<'a>(request: &'a Parts, name: &'a str) -> impl Iterator<Item = String> + 'a {
    let pairs = form_urlencoded::parse(request.uri.query().unwrap_or_default().as_bytes());
    pairs.filter(move |(key, _)| key == name).map(|(_, value)| value.into_owned())
}
