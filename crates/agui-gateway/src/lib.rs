//! Hosts agui's streams, runs and agents as an axum router.
//!
//! ```
//! use agui_gateway::{Agent, AgentError, Config, Gateway, Prompt, Ui};
//!
//! struct Echo;
//!
//! impl Agent for Echo {
//!     async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
//!         ui.slot("chat:summary:main").text(prompt.text);
//!         Ok(())
//!     }
//! }
//!
//! # #[tokio::main] async fn main() -> Result<(), AgentError> {
//! # let folder = tempfile::tempdir()?;
//! let gateway = Gateway::builder(Config::new(folder.path())).agent("chat", Echo).open()?;
//! let app: axum::Router = gateway.router();
//! # Ok(()) }
//! ```

mod access;
mod agent;
mod archive;
mod catalog;
mod cluster;
mod committer;
mod config;
mod drafts;
mod drain;
mod edge;
mod gateway;
mod http;
mod hub;
mod log;
#[doc(hidden)]
pub mod mcp;
mod metrics;
mod rate;
#[doc(hidden)]
pub mod recording;
mod settings;
mod store;
mod stream;
mod subscribers;
mod subscription;
mod typeset;
mod write;

pub use agui_protocol::{Code, Fault, Frame, Limits};
pub use agui_view::catalog::Declaration;

pub use self::{
    agent::{
        Agent, AgentError, Ask, ComponentHandle, DataQuery, Prompt, Rows, SlotHandle, Sort,
        ToolCall, Ui, UserEvent,
    },
    archive::{Archive, ArchiveError, Dump, Imported},
    catalog::Catalog,
    config::{Config, Origin},
    gateway::{Builder, DryRun, Gateway, OpenError},
    http::{Assets, BasePath, Opening, Refusal, with_page},
    log::{Confidential, LogConfig},
    settings::settings,
    store::redis::{ClusterConfig, RedisUrl},
    stream::Audience,
};

#[doc(inline)]
pub use self::mcp::{AppContext, ToolSpec};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/gateway.md")]
#[doc = include_str!("../../../docs/security.md")]
struct Manual;

/// The wall clock, which the protocol's logic takes as an argument.
fn now() -> agui_protocol::Millis {
    std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

/// A number that no other call gives, in this process or another. It is no secret.
fn random() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ())
}
