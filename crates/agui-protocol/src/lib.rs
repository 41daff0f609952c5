//! The frames, the reducer and the delivery logic of agui, free of I/O and clocks.
//!
//! A stream is an ordered log of edits, and [`Slot::apply`] folds it into slots. The gateway, the
//! browser and the simulation all drive the same four parts:
//!
//! ```text
//! push::parse ─► Ledger ─► Reader ─► (network) ─► Client
//!   check        order,     merge,                 fold,
//!                commit     resume                 reconnect
//! ```

pub mod a2ui;
mod block;
pub mod client;
mod component;
pub mod decode;
mod fault;
pub mod form;
mod frame;
pub mod inspect;
pub mod ledger;
mod limits;
mod message;
mod name;
mod op;
pub mod push;
mod reader;
mod slot;

pub use block::{
    Block, Content, Image, Notice, Progress, Question, Run, RunStatus, Tool, ToolStatus,
};
pub use component::{Component, component_name};
pub use fault::{Code, Fault};
pub use frame::{Body, Data, Edit, Frame, Meta, Reset, Welcome};
pub use limits::Limits;
pub use message::{Action, ClientMessage, Event, Handshake, Input};
pub use name::{DEFAULT_AGENT, Id, SlotName};
pub use op::Op;
pub use reader::{Delivery, Reader};
pub use slot::{Revision, Slot, Snapshot};

/// Milliseconds: since the Unix epoch on the gateway, and since any fixed moment in a client.
pub type Millis = u64;

/// How often the gateway speaks on a link that has nothing else to carry.
pub const HEARTBEAT: Millis = 15_000;

/// How long a link may stay silent before either end gives it up.
pub const SILENCE: Millis = 45_000;
