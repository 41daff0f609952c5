//! Gives agui's agents the tools of MCP servers, and shows MCP Apps in a sandbox.
//!
//! ```
//! use agui_gateway::{Config, Gateway};
//! use agui_mcp::Mcp;
//!
//! # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
//! # let folder = tempfile::tempdir()?;
//! let mcp = Mcp {
//!     servers: vec!["weather=http://127.0.0.1:9000/mcp".parse()?],
//!     apps: true,
//!     ..Mcp::default()
//! };
//! let gateway = Gateway::builder(Config::new(folder.path())).mcp(mcp).open()?;
//! assert!(gateway.catalog().get("mcp-app").is_some());
//! # Ok(()) }
//! ```

mod app;
mod config;
mod host;
mod rpc;
mod server;
mod tool;
mod toolbox;

pub use self::{
    app::Source,
    config::{Endpoint, Mcp},
};
