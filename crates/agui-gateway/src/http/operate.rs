//! Routes for whoever runs the gateway: probes, and whole streams.

use agui_protocol::{Code, Fault};
use axum::{
    Extension, Json,
    body::Body,
    extract::Path,
    http::{StatusCode, header, request::Parts},
    response::IntoResponse,
};
use serde_json::{Value, json};

use super::request::{Refusal, Upload, read_body};
use crate::{ArchiveError, Dump, Gateway, Imported, stream::unavailable};

/// A log is at most about three times its stream's content, and JSON's escapes add to that.
const DUMP_PER_STREAM_BYTE: usize = 6;

pub(super) async fn health() -> &'static str {
    "alive\n"
}

pub(super) async fn ready(Extension(gateway): Extension<Gateway>) -> (StatusCode, &'static str) {
    match (gateway.is_ready(), gateway.hub.drain.has_begun()) {
        (true, _) => (StatusCode::OK, "ready\n"),
        (false, true) => (StatusCode::SERVICE_UNAVAILABLE, "draining\n"),
        (false, false) => (StatusCode::SERVICE_UNAVAILABLE, "the store is out of reach\n"),
    }
}

pub(super) async fn list(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
) -> Result<Json<Vec<Value>>, Refusal> {
    gateway.guard.check_operator(&request).await?;
    let streams = gateway.archive().list().await?.into_iter();
    Ok(Json(streams.map(|(id, written)| json!({ "id": id, "written": written })).collect()))
}

pub(super) async fn export(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
) -> Result<impl IntoResponse, Refusal> {
    gateway.guard.check_operator(&request).await?;
    let mut dump = Vec::new();
    gateway.archive().export(vec![id.into()], &mut dump).await?;
    Ok(([(header::CONTENT_TYPE, "application/jsonl"), (header::CACHE_CONTROL, "no-store")], dump))
}

pub(super) async fn import(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
    body: Body,
) -> Result<Json<Imported>, Refusal> {
    let body = Upload::from(body);
    gateway.guard.check_operator(&request).await?;
    let limit = gateway.limits().stream_bytes.saturating_mul(DUMP_PER_STREAM_BYTE);
    let body = read_body(body, limit).await?;
    let (archive, hub) = (gateway.archive(), gateway.hub);
    let import = async move { archive.import(Dump::read(&body[..]).await?).await };
    let imported = hub.blocking(move |hub| Ok(hub.runtime.block_on(import))).await??;
    imported.added.iter().for_each(|id| hub.forget(id));
    Ok(Json(imported))
}

impl From<ArchiveError> for Refusal {
    fn from(error: ArchiveError) -> Self {
        Self(match error {
            ArchiveError::Missing(_) => Code::NotFound.because(error.to_string()),
            ArchiveError::Dump { line, problem } => {
                Fault::on_line(Code::Invalid.because(problem), line)
            }
            ArchiveError::System(error) => {
                tracing::error!(%error, "an export or import failed");
                unavailable()
            }
        })
    }
}
