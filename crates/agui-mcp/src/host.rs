//! What the gateway sees of this crate.

use agui_gateway::{
    BasePath, Code, Fault, SlotHandle, ToolSpec,
    mcp::{AppRequest, Apps, Host, Setup},
};
use futures_util::{FutureExt, future::BoxFuture};
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::{
    Mcp,
    app::{self, Sandbox},
    server::Server,
};

/// The operator's servers, and the sandbox if apps are on.
pub(crate) struct McpHost {
    pub servers: IndexMap<String, Server>,
    pub sandbox: Option<Sandbox>,
}

impl Setup for Mcp {
    fn start(self: Box<Self>, base_path: &BasePath) -> Result<Box<dyn Host>, Fault> {
        let Self { servers: endpoints, apps, allow, sandbox } = *self;
        if !apps && (!allow.is_empty() || sandbox.is_some()) {
            return Err(Code::Invalid.because("--mcp-allow and --mcp-sandbox need --mcp-apps"));
        }
        let mut servers = IndexMap::new();
        for endpoint in endpoints {
            let name = endpoint.name.clone();
            if servers.insert(name.clone(), Server::new(endpoint, apps)).is_some() {
                let message = format!("two MCP servers are named `{name}`; rename one");
                return Err(Code::Conflict.because(message));
            }
        }
        Ok(Box::new(McpHost {
            servers,
            sandbox: apps.then(|| Sandbox::new(allow, sandbox, base_path)),
        }))
    }
}

impl Host for McpHost {
    fn apps(&self) -> Option<Apps> {
        self.sandbox.as_ref().map(|sandbox| Apps {
            declaration: app::declaration(self.servers.keys()),
            frame_source: sandbox.frame_source(),
            routes: sandbox.routes(),
        })
    }

    fn answer(&self, request: AppRequest) -> BoxFuture<'_, Value> {
        async move {
            match app::answer(self, &request).await {
                Ok(result) => json!({ "result": result }),
                Err(error) => json!({ "error": error }),
            }
        }
        .boxed()
    }

    fn tools(&self) -> BoxFuture<'_, Vec<ToolSpec>> {
        self.model_tools().boxed()
    }

    fn call_tool<'a>(
        &'a self,
        slot: &'a SlotHandle,
        name: &'a str,
        arguments: Value,
    ) -> BoxFuture<'a, Result<String, String>> {
        self.call_for_model(slot, name, arguments).boxed()
    }
}
