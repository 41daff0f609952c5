//! The inspector's files, and what it is told of a stream. These routes exist only while it is on.

mod redact;

use agui_protocol::inspect::Query;
use axum::{
    Extension, Router,
    body::Body,
    http::{header, request::Parts},
    response::{IntoResponse, Response},
    routing::{get, post},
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
    let assets: Assets = gateway.inspector.iter().copied().collect();
    let file = get(async move |request: Parts| {
        let file = match request.uri.path().trim_start_matches("/agui/") {
            entry @ "inspector.js" => assets.serve(entry, &request),
            hashed => assets.serve_hashed(hashed, &request),
        };
        // The code is public, so it can tell a page that its origin is not allowed.
        ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], file)
    });
    Router::new()
        .route("/agui/inspect", post(report))
        .route("/agui/inspector.js", file.clone())
        .route("/agui/inspector-{hashed}", file)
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
