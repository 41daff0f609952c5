//! `input`: what users do, as JSON or as an HTML form.

use agui_protocol::{Code, Fault, Input};
use axum::{
    Json,
    body::Body,
    http::{header::REFERER, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use serde_json::{Map, Value};
use url::{Position, Url, form_urlencoded};

use super::request::{IDEMPOTENCY_KEY, Refusal, header, read_body, trim};
use crate::Gateway;

pub(super) async fn input(
    gateway: &Gateway,
    request: &Parts,
    body: Body,
) -> Result<Response, Refusal> {
    let body = read_body(body, gateway.limits().input_bytes).await?;
    let is_form = header(request, "content-type")?
        .is_some_and(|kind| kind.starts_with("application/x-www-form-urlencoded"));
    // `curl -d` sends JSON under the content type of a form.
    if is_form && !trim(&body).starts_with(b"{") {
        return Ok(
            match async { gateway.act(request, None, from_form(gateway, &body)?).await }.await {
                Ok(_) => Redirect::to(&way_back(gateway, request)).into_response(),
                Err(fault) => Refusal(fault).into_text(),
            },
        );
    }
    let mut input: Input = gateway.parse_json(&body)?;
    input.key = input.key.or(header(request, IDEMPOTENCY_KEY)?.map(Into::into));
    Ok(Json(gateway.act(request, None, input).await?).into_response())
}

fn from_form(gateway: &Gateway, body: &[u8]) -> Result<Input, Fault> {
    let mut fields = Map::new();
    for (name, text) in form_urlencoded::parse(body) {
        let value = match &*name {
            "data" => {
                gateway.parse_json(text.as_bytes()).map_err(|fault| fault.in_field("data"))?
            }
            // A page keeps its key after Back, so only the very same form counts as a repeat.
            "key" => blake3::hash(body).to_string().into(),
            "text" => text.into(),
            _ if text.is_empty() => continue,
            _ => text.into(),
        };
        fields.insert(name.into_owned(), value);
    }
    serde_json::from_value(Value::Object(fields))
        .map_err(|error| Code::Invalid.because(format!("unreadable form: {error}")))
}

/// The page that a form was sent from. It is never on a site that the operator has not allowed.
pub(super) fn way_back(gateway: &Gateway, request: &Parts) -> String {
    let referer = request.headers.get(REFERER).and_then(|url| Url::parse(url.to_str().ok()?).ok());
    let Some(page) = referer else { return format!("{}/", gateway.base_path()) };
    let origin = page.origin().ascii_serialization();
    if gateway.guard.origins.iter().any(|allowed| allowed.as_str() == origin) {
        return page.into();
    }
    format!("/{}", page[Position::BeforePath..].trim_start_matches(['/', '\\']))
}
