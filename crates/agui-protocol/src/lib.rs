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
//!
//! An application needs only the types that are listed here: [`Block`] for what a slot holds, and
//! [`Frame`] for what a reader gets. The four parts are for agui's own crates.

#[doc(hidden)]
pub mod a2ui;
mod block;
#[doc(hidden)]
pub mod client;
mod component;
#[doc(hidden)]
pub mod decode;
mod fault;
#[doc(hidden)]
pub mod form;
mod frame;
#[doc(hidden)]
pub mod inspect;
#[doc(hidden)]
pub mod ledger;
mod limits;
mod message;
mod name;
mod op;
#[doc(hidden)]
pub mod push;
mod reader;
#[cfg(test)]
mod schema;
mod slot;

pub use block::{
    Block, Content, Image, Notice, Progress, Question, Run, RunStatus, Tool, ToolStatus,
};
pub use component::{Component, component_name};
pub use fault::{Code, Fault};
pub use frame::{Body, Data, Edit, Frame, Meta, Reset, Welcome};
pub use limits::Limits;
#[doc(hidden)]
pub use message::{Action, ClientMessage, Event, Handshake, Input};
#[doc(hidden)]
pub use name::DEFAULT_AGENT;
pub use name::{Id, SlotName};
pub use op::Op;
#[doc(hidden)]
pub use reader::{Delivery, Reader};
pub use slot::Slot;
#[doc(hidden)]
pub use slot::{Revision, Snapshot};

/// Milliseconds: since the Unix epoch on the gateway, and since any fixed moment in a client.
#[doc(hidden)]
pub type Millis = u64;

/// How often the gateway speaks on a link that has nothing else to carry.
#[doc(hidden)]
pub const HEARTBEAT: Millis = 15_000;

/// How long a link may stay silent before either end gives it up.
#[doc(hidden)]
pub const SILENCE: Millis = 45_000;
