//! Connects models, and agents that speak AG-UI, A2A or the Vercel AI SDK's stream, to agui.
//!
//! ```
//! use agui_agents::{Model, Remote};
//! use agui_gateway::{Config, Gateway};
//!
//! let builder = Gateway::builder(Config::new("data"))
//!     .agent("chat", Model::openai("http://127.0.0.1:11434/v1", "qwen3")?)
//!     .agent("travel", Remote::ag_ui("http://127.0.0.1:8000/")?);
//! # Ok::<(), agui_agents::SetupError>(())
//! ```
//!
//! Each protocol has a translator, which turns its events into changes to a conversation and does
//! no I/O. A session loads that conversation from the stream, and takes the changes back there.

mod a2a;
mod ag_ui;
mod ai_sdk;
mod conversation;
mod failure;
mod model;
mod remote;
mod session;
mod spec;
mod sse;
mod surface;
mod upstream;

pub use self::{failure::SetupError, model::Model, remote::Remote, spec::AgentFlags};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/models.md")]
struct Manual;

/// How often in one turn a model may correct a call that was refused.
const MOST_REPAIRS: usize = 2;
/// The most faults that an agent is told of at once.
const MOST_FAULTS: usize = 10;
/// The result of a call that a Stop or a crash left without one.
const INTERRUPTED: &str = "The call was interrupted, and has no result.";
