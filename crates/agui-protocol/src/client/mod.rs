//! A page's side of one stream, with no browser in it.
//!
//! The host reports what happens through the `handle_*` methods. After each, it runs the commands
//! of [`Client::poll_command`], redraws [`Client::take_changed`], and sets a timer for
//! [`Client::deadline`].

mod link;
mod pace;
mod replica;

use std::mem;

use indexmap::{IndexMap, IndexSet};

use self::{
    link::Link,
    pace::Pace,
    replica::{Gap, Replica},
};
use crate::{
    Body, ClientMessage, Data, Fault, Frame, Handshake, Millis, Slot, SlotName, Snapshot, Welcome,
};

/// The ways to reach a gateway.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transport {
    /// `GET /ws`.
    WebSocket,
    /// `POST /watch`, answered with server-sent events.
    Sse,
}

/// The state of the connection, as elements show it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has not been live yet.
    Connecting,
    /// Frames arrive as they are stored.
    Live,
    /// It was lost, and is being tried again.
    Reconnecting,
    /// The gateway keeps refusing it. It is still tried now and then.
    Failed,
}

/// What the host must do.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Get fresh credentials, connect, and send [`Client::handshake`].
    Open(Transport),
    /// Send this over the open WebSocket.
    Send(ClientMessage),
    /// Close the connection, and report nothing more from it.
    Close,
}

/// How to connect.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The stream.
    pub stream: String,
    /// The one transport to use. By default it tries WebSocket, and then SSE.
    pub transport: Option<Transport>,
    /// The most deliveries a second.
    pub max_chunk_rate: Option<f64>,
    /// Seeds the jitter of delays.
    pub seed: u64,
}

/// The slots of one stream, and the connection that keeps them current.
pub struct Client {
    options: Options,
    replica: Replica,
    link: Link,
    watched: IndexMap<SlotName, Pace>,
    /// Whether the gateway has yet to hear of a change to `watched`.
    outdated: bool,
    changed: IndexSet<SlotName>,
    welcome: Option<Welcome>,
    fault: Option<Fault>,
}

impl Status {
    /// The word for it in attributes and events.
    #[doc(hidden)]
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Connecting => "connecting",
            Self::Live => "live",
            Self::Reconnecting => "reconnecting",
            Self::Failed => "failed",
        }
    }
}

impl Client {
    /// A client that connects at its first [`Client::poll_command`].
    pub fn new(options: Options) -> Self {
        Self {
            link: Link::new(options.transport, options.seed),
            options,
            replica: Replica::default(),
            watched: IndexMap::new(),
            outdated: false,
            changed: IndexSet::new(),
            welcome: None,
            fault: None,
        }
    }

    /// Continues a slot from the state that server-rendered HTML held, unless it is known already.
    /// Call it before [`Client::watch`].
    pub fn adopt(&mut self, epoch: u32, slot: SlotName, snapshot: Snapshot) {
        if !self.watched.contains_key(&slot) && (self.link.is_waiting() || !slot.is_reserved()) {
            self.replica.adopt(epoch, slot, snapshot);
        }
    }

    /// Keeps a slot current. The control slot always is.
    pub fn watch(&mut self, slot: SlotName) {
        self.outdated |= !self.watched.contains_key(&slot);
        self.watched.entry(slot).or_default();
    }

    /// Stops keeping a slot current. Its state stays, to show at once if it is watched again.
    pub fn unwatch(&mut self, slot: &SlotName) {
        self.outdated |= self.watched.swap_remove(slot).is_some();
    }

    /// Makes SSE poll instead of holding a connection, of which HTTP/1.1 allows a browser six.
    pub fn set_polling(&mut self, polls: bool) {
        let changes = mem::replace(&mut self.link.polls, polls) != polls;
        self.outdated |= changes && self.link.transport == Transport::Sse;
    }

    /// The first message of a connection. The host adds its credentials.
    pub fn handshake(&mut self) -> Handshake {
        self.outdated = false;
        let is_wanted = |slot: &SlotName| slot.is_reserved() || self.watched.contains_key(slot);
        let slots =
            self.replica.slots.iter().filter(|(name, slot)| slot.seq > 0 && is_wanted(name));
        let throttled = self.watched.iter().filter(|(_, pace)| pace.throttled);
        Handshake {
            stream: self.options.stream.clone(),
            slots: Some(self.watched.keys().cloned().collect()),
            max_chunk_rate: self.options.max_chunk_rate,
            epoch: self.replica.epoch,
            cursors: slots.map(|(name, slot)| (name.clone(), slot.seq)).collect(),
            throttled: throttled.map(|(slot, _)| slot.clone()).collect(),
            once: self.link.polls && self.link.transport == Transport::Sse,
            batch: true,
            ..Handshake::default()
        }
    }

    /// A frame has arrived.
    pub fn handle_frame(&mut self, now: Millis, frame: Frame) {
        if self.link.is_waiting() {
            return;
        }
        self.link.heard(now);
        if let Err(Gap) = self.fold(now, frame) {
            self.link.lost(now, false);
        }
    }

    /// Part of a frame has arrived. On a slow link, a large one can outlast the time for silence.
    pub fn handle_bytes(&mut self, now: Millis) {
        if !self.link.is_waiting() {
            self.link.heard(now);
        }
    }

    /// An SSE response has ended in good order.
    pub fn handle_ended(&mut self, now: Millis) {
        self.link.ended(now);
    }

    /// The connection broke or could not be made. `fault` is the gateway's reason, if it gave one.
    pub fn handle_lost(&mut self, now: Millis, fault: Option<Fault>) {
        // A socket closes after its `error` frame, and that must not erase the reason.
        if self.link.is_waiting() {
            return;
        }
        let is_refusal = |fault: &Fault| matches!(fault.code.status(), 400..=428);
        self.link.lost(now, fault.as_ref().is_some_and(is_refusal));
        self.fault = fault;
    }

    /// The network is back, the tab is shown again, or the credentials have changed.
    pub fn handle_wake(&mut self, now: Millis) {
        if self.link.is_waiting() {
            self.link.reopen(now);
        }
    }

    /// A slot took this long to render. Gives whether that has throttled or released it.
    pub fn handle_render(&mut self, slot: &SlotName, millis: f64) -> bool {
        let changes = self.watched.get_mut(slot).is_some_and(|pace| pace.rendered(millis));
        if changes && self.link.is_open() && self.link.transport == Transport::WebSocket {
            let throttle = self.is_throttled(slot);
            let message = ClientMessage::Backpressure { slot: slot.clone(), throttle };
            self.link.commands.push_back(Command::Send(message));
        } else {
            self.outdated |= changes;
        }
        changes
    }

    /// The next thing to do.
    pub fn poll_command(&mut self, now: Millis) -> Option<Command> {
        if self.outdated && self.link.is_open() {
            match self.link.transport {
                Transport::WebSocket => {
                    let handshake = ClientMessage::Handshake(self.handshake().into());
                    self.link.commands.push_back(Command::Send(handshake));
                }
                Transport::Sse => self.link.reopen(now),
            }
        }
        self.link.tick(now);
        self.link.commands.pop_front()
    }

    /// When to call [`Client::poll_command`] again, if nothing happens before.
    pub fn deadline(&self) -> Millis {
        self.link.deadline()
    }

    /// The slots that have changed since the last call.
    pub fn take_changed(&mut self) -> impl Iterator<Item = SlotName> + use<> {
        mem::take(&mut self.changed).into_iter()
    }

    /// A slot's state, once anything is known of it.
    pub fn slot(&self, slot: &SlotName) -> Option<&Slot> {
        self.replica.slots.get(slot)
    }

    /// Whether a slot is throttled because it renders slowly.
    pub fn is_throttled(&self, slot: &SlotName) -> bool {
        self.watched.get(slot).is_some_and(|pace| pace.throttled)
    }

    /// The state of the connection.
    pub fn status(&self) -> Status {
        self.link.status
    }

    /// The transport that is in use, or will be tried next.
    pub fn transport(&self) -> Transport {
        self.link.transport
    }

    /// The gateway's latest answer to a handshake.
    pub fn welcome(&self) -> Option<&Welcome> {
        self.welcome.as_ref()
    }

    /// Why the gateway last refused the connection, until it is live again.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref()
    }

    fn fold(&mut self, now: Millis, Frame { meta, body }: Frame) -> Result<(), Gap> {
        match body {
            Body::Error(fault) => self.handle_lost(now, Some(fault)),
            Body::Init(welcome) if !self.link.is_open() => {
                self.link.opened(now);
                self.replica.welcome(&welcome);
                (self.welcome, self.fault) = (Some(welcome), None);
            }
            _ if !self.link.is_open() => return Err(Gap),
            Body::Data(Data::Slot(edit)) | Body::End(Data::Slot(edit)) => {
                if self.replica.edit(&meta, &edit)? {
                    self.changed.insert(edit.slot);
                }
            }
            Body::Reset(reset) => {
                let slot = reset.slot.clone();
                if self.replica.reset(&meta, reset)? {
                    self.changed.insert(slot);
                }
            }
            Body::Init(_) | Body::Heartbeat | Body::Ack { .. } => {}
        }
        Ok(())
    }
}
