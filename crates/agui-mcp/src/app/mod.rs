//! MCP Apps: the component, its sandbox, and the answers to what an app asks.

mod grant;
mod methods;
mod network;
mod open;
mod sandbox;

use agui_gateway::mcp::AppRequest;
use serde_json::Value;

use self::grant::App;
pub use self::network::Source;
pub(crate) use self::{grant::declaration, sandbox::Sandbox};
use crate::{host::McpHost, rpc::Error};

/// The action by which an app speaks to its agent.
pub(crate) const MESSAGE: &str = "message";

/// Bytes in one message from an app.
const MESSAGE_BYTES: usize = 512 << 10;
/// Messages a second from one app, with bursts of five seconds' worth.
const MESSAGE_RATE: u32 = 20;
/// Requests a second for one app that need only read access. Each viewer opens it for itself.
const READ_RATE: u32 = 200;

/// Answers a page's request for one of its apps. Nothing is remembered between two requests, so each
/// is judged by what the stream holds now, and an app outlasts a restart of the gateway.
pub(crate) async fn answer(host: &McpHost, request: &AppRequest) -> Result<Value, Error> {
    let message = request.message();
    let method = message.map(|message| message["method"].as_str().unwrap_or_default());
    if method.is_some_and(methods::is_act) {
        request.check_may_act()?;
        request.admit("messages", MESSAGE_RATE)?;
    } else {
        request.admit("reads", READ_RATE)?;
    }
    let app = App::new(host, request.props()?)?;
    let Some((message, method)) = message.zip(method) else {
        return open::open(&app, request).await;
    };
    if message["app"] != app.fingerprint() {
        return Err(Error::refused("another app has taken this one's place"));
    }
    if message["params"].to_string().len() > MESSAGE_BYTES {
        let message = format!("over the limit of {MESSAGE_BYTES} bytes; send less at once");
        return Err(Error::bad_params(message));
    }
    methods::call(&app, request, method, &message["params"]).await
}
