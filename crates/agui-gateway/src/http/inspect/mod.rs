//! The inspector's files, and what it is told of a stream. These routes exist only while it is on.

mod redact;

use agui_protocol::inspect::Query;
use axum::{
    Extension, Router,
    body::Body,
    http::{header, request::Parts},
    response::{IntoResponse, Response},
    routing::post,
};
use serde_json::json;

use super::{Assets, request::Refusal};
use crate::{
    Gateway,
    access::{Access, Credentials},
    now,
};

pub(super) fn routes<S: Clone + Send + Sync + 'static>(gateway: &Gateway) -> Router<S> {
    if !gateway.hub.rules.inspect {
        return Router::new();
    }
    let files: Assets = gateway.inspector.iter().copied().collect();
    files.bundle_routes("inspector").route("/agui/inspect", post(report))
}

/// Keeps nothing between requests, so any node may answer each.
async fn report(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
    body: Body,
) -> Result<Response, Refusal> {
    let query: Query = gateway.read_json(body).await?;
    let credentials = Credentials { request: &request, token: None, proof: query.proof.as_deref() };
    let stream = gateway.authorize(credentials, &query.stream, Access::Read).await?.stream;
    let (mut report, frames) = {
        let (mut state, now) = (stream.lock()?, now());
        state.fetches.admit(now, gateway.limits().data_rate, "requests for data")?;
        state.ledger.inspect(now, &query)
    };
    stream.stored().await?;

    report.agents = gateway.hub.agents.domains().map(Into::into).collect();
    let guard = gateway.guard.clone();
    let lines = gateway.hub.blocking(move |_| {
        for remark in &mut report.remarks {
            remark.text = redact::redact(&remark.text, &|word| guard.is_credential(word));
        }
        report.now = now();
        let frames = frames.iter().flat_map(serde_json::to_string);
        let lines = [json!(report).to_string()].into_iter().chain(frames);
        Ok(lines.map(|line| line + "\n").collect::<String>())
    });
    let headers =
        [(header::CONTENT_TYPE, "application/jsonl"), (header::CACHE_CONTROL, "no-store")];
    Ok((headers, lines.await?).into_response())
}
