//! A2UI surfaces: v1.0, v0.9.1 and v0.9 as one model.
//!
//! The gateway reads a [`Message`], checks it and turns it into [`Delta`]s on a [`Surface`]. Pages
//! fold those, and work out what to show with a [`Resolver`]. They never check or translate.
//!
//! # The model
//!
//! A component is a JSON object in the spelling of v1.0 (`@path`, `@call`, `@@` for a literal `@`),
//! with `checks` and `accessibility` under their bare names. Two types are the model's own:
//!
//! | `component` | Meaning |
//! |---|---|
//! | [`EXTENSION`] | Another component of the catalog, with `name`, `props`, `onActions` and `children`. |
//! | `@refused` | Holds the place of a component that was wrong. |

mod basic;
mod check;
pub mod coerce;
pub mod data;
mod date;
mod describe;
mod graph;
mod message;
mod number;
mod outbound;
mod resolve;
mod surface;
pub mod template;

pub(crate) use self::{
    check::Checker,
    graph::{Audit, find_cycles},
    message::Request,
    outbound::{Raised, call_renderer, split_call_id},
};
pub use self::{
    check::Patterns,
    date::Timestamp,
    describe::{capabilities, prompt, tool_schema},
    message::Message,
    outbound::{data_models, is_message, rejection},
    resolve::{Call, Platform, Resolver},
    surface::{Delta, Surface},
};

/// The id of the component that a surface starts from.
pub const ROOT: &str = "root";
/// The type of a component that is not in the basic catalog.
pub const EXTENSION: &str = "@extension";
/// The type of a component that the gateway refused.
pub(crate) const REFUSED: &str = "@refused";
/// The id of agui's catalog: the basic catalog and all other components of the gateway's.
pub const CATALOG_ID: &str = "urn:agui:catalog:1";
/// The name of the event that asks the agent for the value of a function.
pub const CALL_AGENT: &str = "callAgentFunction";

/// The most items that one template repeats over.
pub const MAX_ITEMS: usize = 10_000;
/// The most components that a surface expands to.
pub const MAX_PARTS: usize = 100_000;
/// The most levels of components.
pub const MAX_DEPTH: usize = 50;
