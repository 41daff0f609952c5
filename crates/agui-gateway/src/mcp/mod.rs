//! The place where the crate `agui-mcp` plugs in, so that a gateway without it links no MCP client.
//!
//! The gateway decides who a viewer is and which block holds an app. The [`Host`] decides the rest.

mod agent;
mod context;
mod request;

use std::sync::Arc;

use agui_protocol::{Code, Content, Fault, SlotName, ledger::Ledger};
use axum::Router;
use futures_util::future::BoxFuture;
use serde_json::Value;

pub use self::{agent::ToolSpec, context::AppContext, request::AppRequest};
pub(crate) use self::{
    context::{contexts, keep as keep_context},
    request::Place,
};
use crate::{BasePath, Declaration, SlotHandle};

/// The catalog's name for an MCP App, which A2UI spells `McpApp`.
pub const COMPONENT: &str = "mcp-app";

/// Settings that make a [`Host`].
pub trait Setup: Send {
    /// Makes it. No server need be up yet.
    ///
    /// # Errors
    /// If the settings contradict each other.
    fn start(self: Box<Self>, base_path: &BasePath) -> Result<Box<dyn Host>, Fault>;
}

/// Stands between the gateway and the operator's MCP servers.
pub trait Host: Send + Sync {
    /// What apps need, if they are turned on.
    fn apps(&self) -> Option<Apps>;

    /// Gives an object with a JSON-RPC `result` or `error`.
    fn answer(&self, request: AppRequest) -> BoxFuture<'_, Value>;

    /// See [`Ui::tools`](crate::Ui::tools).
    fn tools(&self) -> BoxFuture<'_, Vec<ToolSpec>>;

    /// See [`SlotHandle::call_tool`].
    fn call_tool<'a>(
        &'a self,
        slot: &'a SlotHandle,
        name: &'a str,
        arguments: Value,
    ) -> BoxFuture<'a, Result<String, String>>;
}

/// What a gateway that shows apps has more.
pub struct Apps {
    /// The catalog's entry for [`COMPONENT`].
    pub declaration: Declaration,
    /// See [`Gateway::frame_source`](crate::Gateway::frame_source).
    pub frame_source: String,
    /// The sandbox and the page's scripts, which hold nothing of any stream.
    pub routes: Router,
}

/// A gateway's host, if it has one.
#[derive(Default)]
pub(crate) struct Mcp {
    pub host: Option<Arc<dyn Host>>,
    pub apps: Option<Apps>,
    rates: request::Rates,
}

impl Mcp {
    pub fn start(setup: Option<Box<dyn Setup>>, base_path: &BasePath) -> Result<Self, Fault> {
        let host =
            setup.map(|setup| setup.start(base_path)).transpose()?.map(Arc::<dyn Host>::from);
        Ok(Self { apps: host.as_ref().and_then(|host| host.apps()), host, ..Self::default() })
    }
}

pub(crate) fn turned_off() -> Fault {
    Code::Forbidden.because("MCP Apps are off; the operator turns them on with --mcp-apps")
}

/// An app that a page can see.
struct Found<'a> {
    props: &'a Value,
    actions: Vec<&'a str>,
}

/// The app that a block is, or that its surface has under the component id `part`.
fn find<'a>(
    ledger: &'a Ledger,
    slot: &SlotName,
    block: &str,
    part: Option<&str>,
) -> Option<Found<'a>> {
    let block = ledger.slots().get(slot)?.get(block).filter(|block| block.is_shown())?;
    match (&block.content, part) {
        (Content::Component(it), None) if it.kind == COMPONENT && !it.loading && !it.refused => {
            Some(Found {
                props: &it.props,
                actions: it.actions.iter().map(String::as_str).collect(),
            })
        }
        (Content::Surface(surface), Some(part)) => {
            let (_, it) = surface.reachable().find(|(id, _)| *id == part)?;
            let actions =
                it["onActions"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let is_app =
                it["component"] == agui_protocol::a2ui::EXTENSION && it["name"] == COMPONENT;
            is_app.then(|| Found { props: &it["props"], actions: actions.collect() })
        }
        _ => None,
    }
}
