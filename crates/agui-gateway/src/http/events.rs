//! What users do, as server-sent events for an outside agent.

use std::{mem, time::Duration};

use agui_protocol::{Code, Event, HEARTBEAT};
use axum::{Extension, extract::Path, http::request::Parts, response::Response};
use serde::Serialize;
use tokio::time::timeout;

use super::{
    request::{LAST_EVENT_ID, Refusal, header},
    sse::{self, Events, Source},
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
    Ok(sse::respond_for_long(&request, Listener { gateway, grant, seen, is_greeted: false }))
}

struct Listener {
    gateway: Gateway,
    grant: Grant,
    seen: usize,
    is_greeted: bool,
}

impl Source for Listener {
    async fn next(&mut self) -> Option<Events> {
        let Self { gateway, grant, seen, is_greeted } = self;
        // Some clients and proxies report a response only once it has a body.
        let wait = if mem::replace(is_greeted, true) { HEARTBEAT } else { 0 };
        let wait = Duration::from_millis(wait.min(grant.expires.saturating_sub(now())));
        let found = grant.stream.until(|ledger| {
            let found = ledger.events().iter().skip(*seen).find_map(|event| {
                *seen += 1;
                grant.covers(domain(event)).then(|| Numbered { id: *seen, event: event.clone() })
            });
            found.map(Some).or_else(|| gateway.hub.drain.check_viewers().err().map(|_| None))
        });
        let (found, mut events) = (timeout(wait, found).await, Events::new());
        match found {
            Ok(found) => found.ok()?.map(|event| events.add(Some(event.id), &event))?,
            Err(_) => events.comment("heartbeat"),
        }
        (now() < grant.expires).then_some(events)
    }
}

fn domain(event: &Event) -> &str {
    match event {
        Event::Prompt { agent, .. } | Event::Stop { agent, .. } | Event::Error { agent, .. } => {
            agent
        }
        Event::Event { slot, .. } => slot.domain(),
    }
}
