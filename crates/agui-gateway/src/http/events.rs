//! What users do, as server-sent events for an outside agent.

use std::time::Duration;

use agui_protocol::{Code, Event, HEARTBEAT};
use axum::{
    Extension,
    extract::Path,
    http::request::Parts,
    response::{Response, sse::Event as SseEvent},
};
use futures_util::stream;
use serde::Serialize;
use tokio::time::timeout;

use super::{
    request::{LAST_EVENT_ID, Refusal, header},
    sse,
};
use crate::{
    Gateway,
    access::{Access, Grant},
    now,
};

/// An event with its id, which is the same however often it is read.
#[derive(Serialize)]
struct Numbered {
    id: usize,
    #[serde(flatten)]
    event: Event,
}

pub(super) async fn events(
    Extension(gateway): Extension<Gateway>,
    Path(id): Path<String>,
    request: Parts,
) -> Result<Response, Refusal> {
    let grant = gateway.authorize((&request).into(), &id, Access::Push).await?;
    gateway.hub.drain.check_viewers()?;
    let stored = grant.stream.lock()?.ledger.events().len();
    let last = header(&request, LAST_EVENT_ID)?.filter(|id| !id.is_empty()).unwrap_or("0");
    let seen = last.parse().ok().filter(|seen| *seen <= stored).ok_or_else(|| {
        let message = format!("not an id that this stream has sent; the last is {stored}");
        Code::Invalid.because(message).in_field("Last-Event-ID")
    })?;
    // Some clients and proxies report a response only once it has a body.
    let hello = stream::iter([SseEvent::default().comment("events")]);
    Ok(sse::respond(futures_util::StreamExt::chain(
        hello,
        stream::unfold((gateway, grant, seen), next),
    )))
}

type Place = (Gateway, Grant, usize);

async fn next((gateway, grant, mut seen): Place) -> Option<(SseEvent, Place)> {
    let wait = Duration::from_millis(HEARTBEAT.min(grant.expires.saturating_sub(now())));
    let found = grant.stream.until(|ledger| {
        let found = ledger.events().iter().skip(seen).find_map(|event| {
            seen += 1;
            concerns(&grant, event).then(|| Numbered { id: seen, event: event.clone() })
        });
        found.map(Some).or_else(|| gateway.hub.drain.check_viewers().err().map(|_| None))
    });
    let event = match timeout(wait, found).await {
        Ok(found) => found.ok()?.map(|event| sse::event(Some(event.id.to_string()), &event))?,
        Err(_) => SseEvent::default().comment("heartbeat"),
    };
    (now() < grant.expires).then_some((event, (gateway, grant, seen)))
}

/// An agent that is confined to some domains hears nothing of the others.
fn concerns(grant: &Grant, event: &Event) -> bool {
    let Some(domains) = &grant.domains else { return true };
    let domain = match event {
        Event::Prompt { agent, .. } | Event::Stop { agent, .. } | Event::Error { agent, .. } => {
            agent
        }
        Event::Event { slot, .. } => slot.domain(),
    };
    domains.iter().any(|own| **own == *domain)
}
