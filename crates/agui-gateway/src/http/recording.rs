//! A stream as a `.agui` file.

use axum::{
    Extension,
    extract::Path,
    http::{header, request::Parts},
    response::{IntoResponse, Response},
};

use super::request::Refusal;
use crate::{Gateway, access::Access, recording};

pub(super) async fn export(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
) -> Result<Response, Refusal> {
    let grant = gateway.authorize((&request).into(), &id, Access::Read).await?;
    // It reads the whole log and asks agents for rows, so it takes a second's share of requests.
    grant.stream.change(|state, now| state.fetches.admit(now, 1, "exports"))?;
    let headers = [
        (header::CONTENT_TYPE, "application/jsonl; charset=utf-8".into()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{id}.agui\"")),
        (header::CACHE_CONTROL, "no-store".into()),
    ];
    Ok((headers, recording::export(&gateway.hub, &grant).await?).into_response())
}
