//! Creating, inspecting and deleting streams, and making tokens for them.

use std::sync::Arc;

use agui_protocol::{Code, Fault, Id, SlotName};
use axum::{
    Extension, Json,
    body::Body,
    extract::Path,
    http::{StatusCode, request::Parts},
};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::{Value, json};

use super::request::Refusal;
use crate::{
    Audience, Gateway,
    access::{Access, Owner, Token, random_id},
    now,
    stream::Stream,
    write::Request,
};

const DAY: u32 = 86_400;
const LONGEST_LIFE: u32 = 365 * DAY;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewStream {
    /// The id that the app's `identify` hook gives for the user who is to own it.
    owner: Option<String>,
}

/// Unknown fields are refused, because a misspelt restriction would grant more than was meant.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct NewToken {
    access: Access,
    /// Seconds.
    expires_in: Option<u32>,
    domains: Option<Vec<Id>>,
}

pub(super) async fn create(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    gateway.guard.check_operator(&request).await?;
    let NewStream { owner } = gateway.read_json(body).await?;
    let id = match owner {
        Some(user) => Owner::User(user).stream(&gateway.guard.signer, &random_id()?)?,
        None => random_id()?,
    };
    let stream = gateway.hub.stream(&id).await?;
    let token =
        issue(&gateway, &stream, NewToken { access: Access::Act, ..NewToken::default() }).await?;
    Ok(Json(json!({ "id": id, "viewerToken": token.sign(&gateway.guard.signer) })))
}

pub(super) async fn token(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
    body: Body,
) -> Result<Json<Value>, Refusal> {
    let grant = gateway.authorize((&request).into(), &id, Access::Operate).await?;
    let wanted = gateway.read_json(body).await?;
    let token = issue(&gateway, &grant.stream, wanted).await?;
    let signed = token.sign(&gateway.guard.signer);
    Ok(Json(json!({ "token": signed, "access": token.access, "expiresAt": token.expires })))
}

async fn issue(gateway: &Gateway, stream: &Arc<Stream>, wanted: NewToken) -> Result<Token, Fault> {
    let NewToken { access, expires_in, domains } = wanted;
    let seconds = Some(expires_in.unwrap_or(DAY)).filter(|life| (1..=LONGEST_LIFE).contains(life));
    let seconds = seconds.ok_or_else(|| {
        Code::Invalid.because(format!("give 1 to {LONGEST_LIFE} seconds")).in_field("expiresIn")
    })?;
    if (access == Access::Push) != domains.as_ref().is_some_and(|domains| !domains.is_empty()) {
        let message = "a `push` token, and no other, lists the slot domains that it may write to";
        return Err(Code::Invalid.because(message).in_field("domains"));
    }
    for domain in domains.iter().flatten() {
        SlotName::transcript(domain).map_err(|fault| fault.in_field("domains"))?;
    }
    gateway.check_room(stream).await?;
    gateway.hub.write(stream, Request::Create).await?;
    gateway.hub.catch_up(stream).await?;
    let (epoch, seq) = stream.lock().map(|state| (state.ledger.birth(), state.ledger.seq()))?;
    let expires = now() + u64::from(seconds) * 1_000;
    Ok(Token { stream: stream.id.clone(), epoch, seq, access, domains, expires })
}

/// The runs, and who watches each slot that has content or a reader.
pub(super) async fn status(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
) -> Result<Json<Value>, Refusal> {
    let grant = gateway.authorize((&request).into(), &id, Access::Push).await?;
    let status = {
        let state = grant.stream.lock()?;
        let mut slots = IndexMap::<_, Audience>::new();
        for slot in state.ledger.slots().keys().chain(state.watched()) {
            if !slot.is_reserved() && grant.covers(slot.domain()) {
                slots.entry(slot).or_insert_with(|| state.audience(slot));
            }
        }
        let runs: IndexMap<_, _> =
            state.ledger.runs().filter(|(agent, _)| grant.covers(agent)).collect();
        json!({ "id": id, "seq": state.ledger.seq(), "viewers": state.viewers(), "runs": runs, "slots": slots })
    };
    grant.stream.stored().await?;
    Ok(Json(status))
}

pub(super) async fn delete(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
) -> Result<StatusCode, Refusal> {
    let grant = gateway.authorize((&request).into(), &id, Access::Operate).await?;
    gateway.hub.delete(vec![grant.stream.id.clone()], None).await?;
    Ok(StatusCode::NO_CONTENT)
}
