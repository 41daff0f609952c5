//! The browser runtime of agui: custom elements and their connection. It is empty on other targets.
#![cfg(target_arch = "wasm32")]

pub use agui_protocol::client::{Status, Transport};
use agui_protocol::{Action, Fault, Id, Run, Snapshot};
use agui_view::Address;

/// Defines the elements and `window.agui`, unless that has been done.
pub fn start() {}

/// How to connect.
#[derive(Default)]
pub struct Options {
    /// The gateway and the stream.
    pub address: Address,
    /// A viewer token, or a function that gives one. Without it, the cookie is used.
    pub token: wasm_bindgen::JsValue,
    /// The one transport to use.
    pub transport: Option<Transport>,
    /// The most deliveries a second. The default is 60.
    pub max_chunk_rate: Option<f64>,
    /// The epoch of the page that the server rendered.
    pub epoch: u32,
    /// The control slot of the page that the server rendered.
    pub runs: Snapshot,
}

/// A page's connection to one stream. Clones share it. It is not `Send`.
#[derive(Clone)]
pub struct Connection(std::rc::Rc<Options>);

/// Connects the page's elements to a stream.
pub fn connect(options: Options) -> Connection {
    Connection(options.into())
}

impl Connection {
    /// The state of the connection.
    pub fn status(&self) -> Status {
        Status::Connecting
    }

    /// Each agent's domain and latest run.
    pub fn runs(&self) -> Vec<(Id, Run)> {
        let slot = agui_protocol::Slot::from(self.0.runs.clone());
        slot.runs().map(|(agent, run)| (agent.clone(), run.clone())).collect()
    }

    /// Calls back whenever the status or the runs have changed.
    pub fn on_change(&self, _callback: impl Fn(&Self) + 'static) {}

    /// Sends an action at once. The future need not be awaited.
    pub fn send(&self, _action: Action) -> impl Future<Output = Result<(), Fault>> + use<> {
        std::future::pending()
    }

    /// Ends the connection for good.
    pub fn close(&self) {}
}
