//! `watch`: a stream's frames as server-sent events.

use std::fmt;

use agui_protocol::{Code, Delivery, Fault, Handshake, Reader};
use axum::{
    body::Body,
    http::{Method, request::Parts},
    response::Response,
};

use super::{
    request::{LAST_EVENT_ID, Refusal, header, query},
    sse::{self, Events, Source},
};
use crate::{
    Gateway,
    access::{Access, Credentials},
    subscription::Subscription,
};

/// The id of a frame after which slots stand at different points. Resuming there gives snapshots.
const RESET: &str = "reset";

/// A GET has its handshake in the query. The elements POST theirs, because a cursor for each of
/// hundreds of slots does not fit in a URL.
pub(super) async fn watch(
    gateway: &Gateway,
    request: &Parts,
    body: Body,
) -> Result<Response, Refusal> {
    let handshake = match request.method {
        Method::POST => gateway.read_json(body).await?,
        _ => from_query(request)?,
    };
    let credentials = Credentials { request, token: None, proof: handshake.proof.as_deref() };
    let grant = gateway.authorize(credentials, &handshake.stream, Access::Read).await?;
    let epoch = grant.stream.lock()?.ledger.epoch();
    let subscription = Subscription::new(&gateway.hub, grant, &handshake)?;
    let frames = Frames { subscription, epoch };
    Ok(if handshake.once { sse::respond(frames) } else { sse::respond_for_long(request, frames) })
}

struct Frames {
    subscription: Subscription,
    epoch: u32,
}

impl Source for Frames {
    async fn next(&mut self) -> Option<Events> {
        let first = self.subscription.next().await;
        let (mut events, epoch, mut next) = (Events::new(), self.epoch, Some(first?));
        while let Some(Delivery { frame, through }) = next {
            let id = |seq| {
                fmt::from_fn(move |id| match seq {
                    Reader::LOST => id.write_str(RESET),
                    seq => write!(id, "{seq}.{epoch}"),
                })
            };
            events.add(through.map(id), &frame);
            next = self.subscription.next_in_round(events.bytes());
        }
        Some(events)
    }
}

fn from_query(request: &Parts) -> Result<Handshake, Fault> {
    let slots = query(request, "slot").map(TryInto::try_into).collect::<Result<Vec<_>, Fault>>();
    let slots = slots.map_err(|fault| fault.in_field("slot"))?;
    let rate = query(request, "maxChunkRate").next().map(|rate| rate.parse()).transpose();
    let not_a_rate = |_| Code::Invalid.because("not a number").in_field("maxChunkRate");
    let position = header(request, LAST_EVENT_ID)?.filter(|id| !id.is_empty()).map(position);
    let not_an_id =
        || Code::Invalid.because("not an id that `watch` sent").in_field("Last-Event-ID");
    let (through, epoch) = position.unwrap_or(Some((0, None))).ok_or_else(not_an_id)?;
    Ok(Handshake {
        stream: query(request, "stream").next().unwrap_or_default(),
        slots: Some(slots).filter(|slots| !slots.is_empty()),
        max_chunk_rate: rate.map_err(not_a_rate)?,
        epoch,
        through,
        ..Handshake::default()
    })
}

/// Reads `SEQ.EPOCH`, a bare seq, or `reset`.
fn position(id: &str) -> Option<(u64, Option<u32>)> {
    match id.split_once('.') {
        Some((seq, epoch)) => Some((seq.parse().ok()?, Some(epoch.parse().ok()?))),
        None if id == RESET => Some((Reader::LOST, None)),
        None => Some((id.parse().ok()?, None)),
    }
}
