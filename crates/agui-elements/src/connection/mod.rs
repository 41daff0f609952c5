//! Drives [`Client`] with the browser's network and timers, and passes on what it learns.

mod http;
mod lifecycle;
mod outbox;
mod pump;
mod tabs;
mod wire;

use std::{
    cell::{Cell, Ref, RefCell},
    rc::Rc,
};

use agui_protocol::{
    Fault, Frame, Id, Millis, Run, SlotName, Snapshot,
    client::{self, Client},
};
use agui_view::Address;
use wasm_bindgen::JsValue;

use self::{http::Credentials, outbox::Outbox, tabs::Tabs, wire::Wire};
use crate::{Status, Transport, element, js, page};

/// One delivery for each frame of a usual screen.
const DEFAULT_CHUNK_RATE: f64 = 60.0;

thread_local! {
    static OPEN: RefCell<Vec<Connection>> = {
        lifecycle::watch();
        RefCell::default()
    };
}

/// How to connect.
pub struct Options {
    /// The gateway and the stream.
    pub address: Address,
    /// A viewer token, or a function that gives one or a promise of one. Without it, the cookie is
    /// used.
    pub token: JsValue,
    /// The one transport to use. By default it tries WebSocket, and then SSE.
    pub transport: Option<Transport>,
    /// The most deliveries a second. The default is 60.
    pub max_chunk_rate: Option<f64>,
    /// The epoch of the page that the server rendered.
    pub epoch: u32,
    /// The control slot of the page that the server rendered.
    pub runs: Snapshot,
}

/// A page's connection to one stream. Clones share it, and it lasts until [`Connection::close`].
#[derive(Clone)]
pub struct Connection(Rc<Shared>);

struct Shared {
    address: Address,
    credentials: Credentials,
    client: RefCell<Client>,
    wire: RefCell<Option<Rc<Wire>>>,
    outbox: Outbox,
    /// The first frame that needs the built-in components and all after it, while those are fetched.
    held: RefCell<Vec<Frame>>,
    /// There while it has fallen back to SSE.
    tabs: RefCell<Option<Tabs>>,
    /// When the earliest timer fires.
    alarm: Cell<Millis>,
    is_pump_due: Cell<bool>,
    is_closed: Cell<bool>,
    told_status: Cell<Status>,
    told_fault: RefCell<Option<Fault>>,
}

/// What handles hear of.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    Status,
    Runs,
    Fault(&'a Fault),
}

impl Connection {
    /// The state of the connection.
    pub fn status(&self) -> Status {
        self.0.told_status.get()
    }

    /// Each agent's domain, and its latest run that is going or else its latest of all.
    pub fn runs(&self) -> Vec<(Id, Run)> {
        let client = self.client();
        let runs = || client.slot(&SlotName::runs()).into_iter().flat_map(|slot| slot.runs());
        // An agent has a run for its prompt, and others for events. Their ids count up.
        let rank = |run: &Run| (run.is_running(), run.id.len(), run.id.clone());
        let leading = runs().filter(|(agent, run)| {
            !runs().any(|(it, other)| it == *agent && rank(other) > rank(run))
        });
        leading.map(|(agent, run)| (agent.clone(), run.clone())).collect()
    }

    /// Takes the credentials from here on from another source.
    pub fn use_token(&self, token: JsValue) {
        self.0.credentials.replace(token);
        self.wake();
    }

    /// Ends the connection for good. Its elements keep their content until they get another.
    pub fn close(&self) {
        self.0.is_closed.set(true);
        self.0.wire.take().inspect(|wire| wire.close());
        self.0.tabs.take();
        OPEN.with_borrow_mut(|open| open.retain(|other| other != self));
        element::fed_by(self).iter().for_each(|mount| element::reconsider(&mount.element));
        page::show_connections();
    }
}

impl Connection {
    pub(crate) fn open(options: Options) {
        let mut client = Client::new(client::Options {
            stream: options.address.stream.clone(),
            transport: options.transport,
            max_chunk_rate: options.max_chunk_rate.or(Some(DEFAULT_CHUNK_RATE)),
            seed: js::random(),
        });
        if options.runs.seq > 0 {
            client.adopt(options.epoch, SlotName::runs(), options.runs);
        }
        let connection = Self(Rc::new(Shared {
            address: options.address,
            credentials: Credentials::new(options.token),
            client: client.into(),
            wire: RefCell::default(),
            outbox: Outbox::default(),
            held: RefCell::default(),
            tabs: RefCell::default(),
            alarm: Cell::new(Millis::MAX),
            is_pump_due: Cell::new(false),
            is_closed: Cell::new(false),
            told_status: Cell::new(Status::Connecting),
            told_fault: RefCell::default(),
        }));
        OPEN.with_borrow_mut(|open| open.push(connection.clone()));
        element::bind_waiting();
        connection.pump_soon();
    }

    pub(crate) fn all() -> Vec<Self> {
        OPEN.with_borrow(Vec::clone)
    }

    pub(crate) fn first() -> Option<Self> {
        Self::all().into_iter().next()
    }

    pub(crate) fn to(stream: &str) -> Option<Self> {
        Self::all().into_iter().find(|connection| connection.stream() == stream)
    }

    /// The connection to `stream`, or with no name the first.
    pub(crate) fn named(stream: Option<&str>) -> Option<Self> {
        stream.filter(|name| !name.is_empty()).map_or_else(Self::first, Self::to)
    }

    pub(crate) fn address(&self) -> &Address {
        &self.0.address
    }

    pub(crate) fn stream(&self) -> &str {
        &self.0.address.stream
    }

    /// For the inspector, which asks the gateway with the same credentials.
    pub(crate) fn describe(&self) -> JsValue {
        let Address { url, stream, proof } = self.address();
        js::object(&[
            ("url", &url.into()),
            ("stream", &stream.into()),
            ("proof", &proof.as_deref().into()),
            ("token", &self.0.credentials.source.borrow()),
            ("state", &self.status().as_str().into()),
            ("fault", &self.client().fault().map(js::fault).into()),
        ])
    }

    pub(crate) fn client(&self) -> Ref<'_, Client> {
        self.0.client.borrow()
    }

    pub(crate) fn adopt(&self, epoch: u32, slot: &SlotName, snapshot: Snapshot) {
        self.0.client.borrow_mut().adopt(epoch, slot.clone(), snapshot);
    }

    pub(crate) fn watch(&self, slot: &SlotName) {
        self.0.client.borrow_mut().watch(slot.clone());
        self.pump_soon();
    }

    pub(crate) fn unwatch(&self, slot: &SlotName) {
        self.0.client.borrow_mut().unwatch(slot);
        self.pump_soon();
    }

    pub(crate) fn rendered(&self, slot: &SlotName, millis: f64) {
        if self.0.client.borrow_mut().handle_render(slot, millis) {
            element::showing(self, slot).iter().for_each(|mount| mount.show_status());
            self.pump();
        }
    }

    /// The network is back or the user has turned to this tab, so any delay is over.
    fn wake(&self) {
        let connection = self.clone();
        js::spawn(async move {
            connection.0.tabs.borrow().iter().for_each(Tabs::touch);
            connection.0.client.borrow_mut().handle_wake(js::now());
            connection.pump();
        });
    }

    /// The page is going away, so other tabs can have its place.
    fn leave(&self) {
        self.0.tabs.take();
    }
}

impl PartialEq for Connection {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}
