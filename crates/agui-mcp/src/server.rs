//! The connection to one MCP server, which is made when it is first needed and again after a failure.

use std::{
    fmt::Display,
    sync::Arc,
    time::{Duration, Instant},
};

use rmcp::{
    ClientLifecycleMode, ClientServiceExt, Peer, RoleClient, ServiceError,
    model::{
        CallToolRequestParams, ClientCapabilities, ClientConfig, Implementation, ProtocolVersion,
        ReadResourceRequestParams,
    },
    service::RunningService,
    transport::{
        StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::{sync::Mutex, time::timeout};

use crate::{
    Endpoint,
    rpc::Error,
    tool::{A2UI_KEY, A2UI_TYPE, APP_TYPE, Tool},
};

const TOOL_TIME: Duration = Duration::from_secs(60);
/// For anything but a tool. It covers the ten seconds that `rmcp` waits for a server of the newer kind.
const LOOKUP_TIME: Duration = Duration::from_secs(15);
/// How long a list of tools is trusted.
const LIST_LIFE: Duration = Duration::from_secs(10);
const MOST_PAGES: usize = 100;
/// All viewers share the connection.
const MOST_IN_FLIGHT: usize = 256;

type Client = Arc<RunningService<RoleClient, ClientConfig>>;

pub(crate) struct Server {
    endpoint: Endpoint,
    shows_apps: bool,
    client: Mutex<Option<Client>>,
    tools: Mutex<Option<(Instant, Arc<[Tool]>)>>,
}

impl Server {
    pub fn new(endpoint: Endpoint, shows_apps: bool) -> Self {
        Self { endpoint, shows_apps, client: Mutex::default(), tools: Mutex::default() }
    }

    pub fn name(&self) -> &str {
        &self.endpoint.name
    }

    pub async fn tools(&self) -> Result<Arc<[Tool]>, Error> {
        let known = self.tools.lock().await.clone();
        if let Some((_, tools)) = known.filter(|(at, _)| at.elapsed() < LIST_LIFE) {
            return Ok(tools);
        }
        let list =
            |peer: Peer<_>| async move { peer.list_all_tools_with_max_pages(MOST_PAGES).await };
        let listed = self.ask(LOOKUP_TIME, list).await?.items;
        let tools: Arc<[Tool]> = listed.iter().map(|tool| Tool(to_json(tool))).collect();
        *self.tools.lock().await = Some((Instant::now(), tools.clone()));
        Ok(tools)
    }

    /// Calls a tool once. A call that is cut off may have had its effect, so it is never repeated.
    pub async fn call(&self, tool: &Tool, arguments: Map<String, Value>) -> Result<Value, Error> {
        let params = CallToolRequestParams::new(tool.name().to_owned()).with_arguments(arguments);
        self.ask(TOOL_TIME, |peer| async move { peer.call_tool(params).await }).await.map(to_json)
    }

    pub async fn read(&self, uri: &str) -> Result<Value, Error> {
        let params = ReadResourceRequestParams::new(uri);
        let read = |peer: Peer<_>| async move { peer.read_resource(params).await };
        self.ask(LOOKUP_TIME, read).await.map(to_json)
    }

    async fn ask<T, F>(
        &self,
        time: Duration,
        request: impl FnOnce(Peer<RoleClient>) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, ServiceError>>,
    {
        let late = |_| self.failure("did not answer in time", &"the time ran out");
        let client = timeout(LOOKUP_TIME, self.client()).await.map_err(late)??;
        match timeout(time, request(client.peer().clone())).await.map_err(late)? {
            Ok(answer) => Ok(answer),
            Err(ServiceError::McpError(error)) => {
                Err(Error { code: error.code.0, message: error.message.into() })
            }
            Err(error @ (ServiceError::TransportSend(_) | ServiceError::TransportClosed)) => {
                self.client.lock().await.take_if(|current| Arc::ptr_eq(current, &client));
                Err(self.failure("cannot be reached", &error))
            }
            Err(error) => Err(self.failure("gave an answer that cannot be used", &error)),
        }
    }

    async fn client(&self) -> Result<Client, Error> {
        let mut current = self.client.lock().await;
        if let Some(client) = current.as_ref().filter(|it| !it.peer().is_transport_closed()) {
            return Ok(client.clone());
        }
        let mut transport =
            StreamableHttpClientTransportConfig::with_uri(self.endpoint.url.as_str())
                .max_concurrent_requests(MOST_IN_FLIGHT);
        transport.auth_header.clone_from(&self.endpoint.token);
        let lifecycle = ClientLifecycleMode::Auto {
            preferred_versions: vec![ProtocolVersion::LATEST],
            legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
        };
        let transport = StreamableHttpClientTransport::from_config(transport);
        let client = self.introduction().serve_with_lifecycle(transport, lifecycle).await;
        let client = client.map_err(|error| self.failure("cannot be reached", &error))?;
        Ok(current.insert(Arc::new(client)).clone())
    }

    fn introduction(&self) -> ClientConfig {
        let types = if self.shows_apps { &[APP_TYPE, A2UI_TYPE][..] } else { &[A2UI_TYPE] };
        let catalogs = &agui_protocol::a2ui::capabilities()["a2uiRendererCapabilities"];
        let extensions = json!({
            "io.modelcontextprotocol/ui": { "mimeTypes": types },
            A2UI_KEY: { "rendererCapabilities": catalogs },
        });
        let mut capabilities = ClientCapabilities::default();
        capabilities.extensions = serde_json::from_value(extensions).ok();
        ClientConfig::new(capabilities, Implementation::new("agui", env!("CARGO_PKG_VERSION")))
    }

    /// The cause may quote the server's answer, so only the operator's debug log gets it.
    fn failure(&self, what: &str, cause: &dyn Display) -> Error {
        let Endpoint { url, token, .. } = &self.endpoint;
        let text = cause.to_string().replace(url.as_str(), &url.origin().ascii_serialization());
        let text = token.iter().fold(text, |text, token| text.replace(token, "[key]"));
        tracing::warn!(server = self.name(), "an MCP server {what}");
        tracing::debug!(server = self.name(), text, "an MCP server {what}");
        Error::refused(format!("the MCP server `{}` {what}", self.name()))
    }
}

fn to_json(value: impl Serialize) -> Value {
    serde_json::to_value(value).unwrap_or_default()
}
