//! The routes for MCP Apps.

use axum::{Extension, Json, body::Body, extract::Path, http::request::Parts};
use serde::Deserialize;
use serde_json::Value;

use super::request::Refusal;
use crate::{
    Gateway,
    access::{Access, Credentials},
    mcp::{AppContext, AppRequest, Place, contexts, turned_off},
};

#[derive(Deserialize)]
struct Asked {
    stream: String,
    proof: Option<String>,
    #[serde(flatten)]
    place: Place,
    message: Option<Value>,
}

/// Takes what a page asks for one of its apps. The app never has the viewer's credentials.
pub(super) async fn call(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    let Asked { stream: id, proof, place, message } = gateway.read_json(body).await?;
    let credentials = Credentials { request: &request, token: None, proof: proof.as_deref() };
    let (grant, may_act) = match gateway.authorize(credentials, &id, Access::Act).await {
        Ok(grant) => (grant, true),
        Err(_) => (gateway.authorize(credentials, &id, Access::Read).await?, false),
    };
    let mcp = &gateway.hub.catalog.mcp;
    let host = mcp.host.clone().filter(|_| mcp.apps.is_some()).ok_or_else(turned_off)?;
    let stream = grant.stream;
    let request = AppRequest { gateway, stream, place, request, proof, may_act, message };
    request.check_place()?;
    Ok(Json(host.answer(request).await))
}

/// Gives an outside agent what its apps want it to know.
pub(super) async fn context(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
) -> Result<Json<Vec<AppContext>>, Refusal> {
    let grant = gateway.authorize((&request).into(), &id, Access::Push).await?;
    let is_theirs = |context: &AppContext| grant.covers(context.slot.domain());
    Ok(Json(contexts(&grant.stream.lock()?.ledger).filter(is_theirs).collect()))
}
