//! Responses of server-sent events.

use std::{
    fmt::Display,
    io::{self, Write},
};

use axum::{
    body::Body,
    extract::ConnectInfo,
    http::{HeaderName, Version, header, request::Parts},
    response::{IntoResponse, Response},
};
use futures_util::{future::pending, stream};
use serde::Serialize;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use super::handoff::Handoff;

/// Tells nginx to pass each piece on as it comes.
pub(super) const UNBUFFERED: (HeaderName, &str) =
    (HeaderName::from_static("x-accel-buffering"), "no");
const HEADERS: [(HeaderName, &str); 3] = [
    UNBUFFERED,
    (header::CONTENT_TYPE, "text/event-stream"),
    (header::CACHE_CONTROL, "no-cache, no-store, no-transform"),
];
/// The room before a piece for the size of its chunk: eight digits and a line break.
const CHUNK_HEAD: usize = 10;

/// Gives a response's events, a piece at a time.
pub(super) trait Source: Send + 'static {
    /// Waits for events, and gives nothing once they have ended.
    fn next(&mut self) -> impl Future<Output = Option<Events>> + Send;
}

/// Events to send in one write.
pub(super) struct Events(Vec<u8>);

impl Events {
    pub fn new() -> Self {
        let mut bytes = Vec::with_capacity(512);
        bytes.resize(CHUNK_HEAD, 0);
        Self(bytes)
    }

    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    /// Adds an event of one line of JSON. `id` must not hold a line break.
    pub fn add(&mut self, id: Option<impl Display>, data: &impl Serialize) {
        id.iter().for_each(|id| _ = writeln!(self.0, "id: {id}"));
        self.0.extend(b"data: ");
        _ = serde_json::to_writer(&mut self.0, data);
        self.0.extend(b"\n\n");
    }

    pub fn comment(&mut self, word: &'static str) {
        _ = write!(self.0, ": {word}\n\n");
    }

    fn plain(&self) -> &[u8] {
        &self.0[CHUNK_HEAD..]
    }

    fn chunk(&mut self) -> &[u8] {
        let size = self.plain().len();
        _ = write!(&mut self.0[..CHUNK_HEAD], "{size:08x}\r\n");
        self.0.extend(b"\r\n");
        &self.0
    }
}

/// A response that leaves its connection fit for the next request.
pub(super) fn respond(source: impl Source) -> Response {
    let pieces = stream::unfold(source, |mut source| async {
        let piece = source.next().await?.plain().to_vec();
        Some((Ok::<_, !>(piece), source))
    });
    (HEADERS, Body::from_stream(pieces)).into_response()
}

/// A response that is meant to last. It takes its socket over, if the server lends that.
pub(super) fn respond_for_long(request: &Parts, source: impl Source) -> Response {
    let handoff = request.extensions.get::<ConnectInfo<Handoff>>();
    let (is_chunked, ConnectInfo(handoff)) = match (request.version, handoff.cloned()) {
        (Version::HTTP_11, Some(handoff)) => (true, handoff),
        (Version::HTTP_10, Some(handoff)) => (false, handoff),
        _ => return respond(source),
    };
    let body = stream::once(async move {
        handoff.request(move |socket| drop(tokio::spawn(send(socket, is_chunked, source))));
        pending::<Result<&[u8], !>>().await
    });
    (HEADERS, [(header::CONNECTION, "close")], Body::from_stream(body)).into_response()
}

async fn send(mut socket: TcpStream, is_chunked: bool, mut source: impl Source) -> io::Result<()> {
    loop {
        let mut byte = [0];
        let events = tokio::select! {
            biased;
            events = source.next() => events,
            // The client has nothing more to say, so this is its going.
            _ = socket.read(&mut byte) => return Ok(()),
        };
        // An empty chunk ends the body.
        let (is_last, mut events) = (events.is_none(), events.unwrap_or_else(Events::new));
        socket.write_all(if is_chunked { events.chunk() } else { events.plain() }).await?;
        if is_last {
            return Ok(());
        }
    }
}
