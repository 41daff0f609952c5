//! Responses of server-sent events.

use std::convert::Infallible;

use axum::{
    http::{HeaderName, header},
    response::{IntoResponse, Response, Sse, sse::Event},
};
use futures_util::{Stream, StreamExt};
use serde::Serialize;

/// Tells nginx to pass each piece on as it comes.
pub(super) const UNBUFFERED: (HeaderName, &str) =
    (HeaderName::from_static("x-accel-buffering"), "no");

pub(super) fn respond(events: impl Stream<Item = Event> + Send + 'static) -> Response {
    let headers = [UNBUFFERED, (header::CACHE_CONTROL, "no-cache, no-store, no-transform")];
    (headers, Sse::new(events.map(Ok::<_, Infallible>))).into_response()
}

/// An event of one line of JSON. `id` must not hold a line break.
pub(super) fn event(id: Option<String>, data: &impl Serialize) -> Event {
    let event = id.into_iter().fold(Event::default(), Event::id);
    event.data(serde_json::to_string(data).unwrap_or_default())
}
