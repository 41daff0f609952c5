//! A stream's frames over a WebSocket, and a page's messages back.

use std::time::Duration;

use agui_protocol::{
    Body, ClientMessage, Code, Fault, Frame, HEARTBEAT, Handshake, Id, Input, SILENCE,
};
use axum::{
    Extension,
    extract::ws::{Message, WebSocket, WebSocketUpgrade},
    http::request::Parts,
    response::Response,
};
use futures_util::SinkExt;
use serde::Deserialize;
use tokio::time::{Instant, interval_at, sleep_until, timeout};

use super::request::{Refusal, query};
use crate::{
    Gateway,
    access::{Access, Credentials},
    now,
    rate::Rate,
    subscription::Subscription,
};

const HANDSHAKE_WAIT: Duration = Duration::from_secs(10);
const MESSAGES_PER_SECOND: u32 = 200;
/// The default is 128 KiB for each connection, and pages send little.
const READ_BUFFER: usize = 1 << 10;
/// The most frames in one write, so that a busy stream still hears its page.
const BATCH: usize = 256;
/// This many frames go in one message, if the page agrees. A browser spends more on receiving a
/// message than on the frame in it.
const CROWD: usize = 16;
/// The slowest link that a large frame is given time for, in bytes a millisecond.
const SLOWEST_LINK: u64 = 8;

pub(super) async fn upgrade(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Refusal> {
    gateway.guard.check_origin(&request)?;
    let limit = gateway.limits().input_bytes;
    let upgrade =
        upgrade.max_message_size(limit).max_frame_size(limit).read_buffer_size(READ_BUFFER);
    Ok(upgrade.on_upgrade(|socket| async {
        let stream = query(&request, "stream").next().unwrap_or_default().into();
        let mut link = Link {
            socket,
            gateway,
            request,
            stream,
            token: None,
            rate: Rate::default(),
            batch: false,
        };
        if let Err(Ending::Refused(fault)) = link.serve().await {
            _ = link.say(Body::Error(fault)).await;
        }
        _ = timeout(HANDSHAKE_WAIT, link.socket.close()).await;
    }))
}

struct Link {
    socket: WebSocket,
    gateway: Gateway,
    request: Parts,
    stream: Id,
    token: Option<String>,
    rate: Rate,
    batch: bool,
}

enum Ending {
    /// The page has gone, or gone silent.
    Gone,
    Refused(Fault),
}

impl From<Fault> for Ending {
    fn from(fault: Fault) -> Self {
        Self::Refused(fault)
    }
}

/// Tells a message that steers the link from an input.
#[derive(Deserialize)]
struct Envelope {
    r#type: String,
}

impl Link {
    async fn serve(&mut self) -> Result<(), Ending> {
        let no_handshake = || Code::Invalid.because("send a `handshake` first, within 10 seconds");
        let first =
            timeout(HANDSHAKE_WAIT, self.first_message()).await.map_err(|_| no_handshake())??;
        let ClientMessage::Handshake(handshake) = self.gateway.parse_json(&first)? else {
            return Err(no_handshake().into());
        };
        // Boxed, like `handle`, or each idle connection would hold the room that they take.
        let mut subscription = Box::pin(self.subscribe(*handshake)).await?;
        drop(first);

        let (heartbeat, silence) =
            (Duration::from_millis(HEARTBEAT), Duration::from_millis(SILENCE));
        let mut pings = interval_at(Instant::now() + heartbeat, heartbeat);
        let mut heard = Instant::now();
        loop {
            tokio::select! {
                biased;
                message = self.socket.recv() => {
                    heard = Instant::now();
                    if let Some(json) = self.read(message)? {
                        Box::pin(self.handle(&json, &subscription)).await?;
                    }
                }
                () = sleep_until(heard + silence) => return Err(Ending::Gone),
                _ = pings.tick() => self.send([Message::Ping(Default::default())], 0).await?,
                delivery = subscription.next() => {
                    let Some(first) = delivery else { return Ok(()) };
                    let started = Instant::now();
                    self.deliver(first.frame, &mut subscription).await?;
                    // While a slow link takes a large frame, no ping can get through to be answered.
                    heard += started.elapsed();
                }
            }
        }
    }

    async fn first_message(&mut self) -> Result<Vec<u8>, Ending> {
        loop {
            let message = self.socket.recv().await;
            if let Some(json) = self.read(message)? {
                return Ok(json);
            }
        }
    }

    async fn subscribe(&mut self, handshake: Handshake) -> Result<Subscription, Fault> {
        if !handshake.stream.is_empty() {
            self.stream = handshake.stream.as_str().into();
        }
        self.token.clone_from(&handshake.token);
        self.batch = handshake.batch;
        let credentials =
            Credentials { request: &self.request, token: self.token.as_deref(), proof: None };
        let grant = self.gateway.authorize(credentials, &self.stream, Access::Read).await?;
        Subscription::new(&self.gateway.hub, grant, &handshake)
    }

    /// The JSON in a message, if it is not a ping or a pong.
    fn read(
        &mut self,
        message: Option<Result<Message, axum::Error>>,
    ) -> Result<Option<Vec<u8>>, Ending> {
        self.rate.admit(now(), MESSAGES_PER_SECOND, "messages")?;
        match message {
            None | Some(Ok(Message::Close(_))) => Err(Ending::Gone),
            Some(Ok(Message::Ping(_) | Message::Pong(_))) => Ok(None),
            Some(Ok(message)) => Ok(Some(message.into_data().into())),
            Some(Err(error)) => {
                let limit = self.gateway.limits().input_bytes;
                let fix = format!("send JSON within the limit of {limit} bytes");
                Err(Code::Invalid.because(format!("unreadable message ({error}); {fix}")).into())
            }
        }
    }

    async fn handle(&mut self, json: &[u8], subscription: &Subscription) -> Result<(), Ending> {
        let outcome = async {
            let Envelope { r#type: kind } = self.gateway.parse_json(json)?;
            if matches!(kind.as_str(), "handshake" | "backpressure" | "ack") {
                return steer(self.gateway.parse_json(json)?, subscription).map(|()| None);
            }
            let input = Input { stream: self.stream.to_string(), ..self.gateway.parse_json(json)? };
            let key = input.key.clone();
            self.gateway.act(&self.request, self.token.as_deref(), input).await?;
            Ok(Some(Body::Ack { key }))
        };
        match outcome.await {
            Ok(None) => Ok(()),
            Ok(Some(answer)) => self.say(answer).await,
            Err(fault) => self.say(Body::Error(fault)).await,
        }
    }

    /// Sends a frame, and in the same write those that are ready behind it.
    async fn deliver(
        &mut self,
        first: Frame,
        subscription: &mut Subscription,
    ) -> Result<(), Ending> {
        let (mut messages, mut bytes, mut next) = (Vec::new(), 0, Some(first));
        while let Some(frame) = next.take() {
            let json = serde_json::to_string(&frame).unwrap_or_default();
            bytes += json.len();
            messages.push(json);
            if messages.len() < BATCH {
                next = subscription.next_in_round(bytes).map(|delivery| delivery.frame);
            }
        }
        if self.batch && messages.len() >= CROWD {
            messages = vec![messages.join("\n")];
        }
        self.send(messages.into_iter().map(Message::text), bytes).await
    }

    async fn say(&mut self, body: Body) -> Result<(), Ending> {
        let frame = Frame::unnumbered(self.stream.clone(), now(), body);
        self.send([Message::text(serde_json::to_string(&frame).unwrap_or_default())], 0).await
    }

    async fn send(
        &mut self,
        messages: impl IntoIterator<Item = Message>,
        bytes: usize,
    ) -> Result<(), Ending> {
        let patience = Duration::from_millis(SILENCE + bytes as u64 / SLOWEST_LINK);
        let sending = async {
            for message in messages {
                self.socket.feed(message).await?;
            }
            self.socket.flush().await
        };
        timeout(patience, sending).await.ok().and_then(Result::ok).ok_or(Ending::Gone)
    }
}

fn steer(message: ClientMessage, subscription: &Subscription) -> Result<(), Fault> {
    subscription.steer(|reader, ledger| match message {
        ClientMessage::Handshake(handshake) => reader.subscribe(&handshake, ledger),
        ClientMessage::Backpressure { slot, throttle } => {
            reader.throttle(slot, throttle);
            Ok(())
        }
        ClientMessage::Ack => Ok(()),
    })?
}
