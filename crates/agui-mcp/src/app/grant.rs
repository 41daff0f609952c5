//! The component's props, and what they grant.

use std::sync::Arc;

use agui_gateway::{Declaration, mcp::COMPONENT};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{MESSAGE, Sandbox, network::Declared};
use crate::{host::McpHost, rpc::Error, server::Server, tool::Tool};

/// A third party's HTML app in a sandbox, for what no other component can show. Give `server` and
/// `resourceUri`, or else `htmlContent`. It must start with MCP Apps' `ui/initialize` handshake. It
/// raises `message` with `{text}` when it speaks to you.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub(super) struct Props {
    /// The name of the MCP server that it comes from, and whose tools it calls.
    server: Option<String>,
    /// The server's resource that holds it.
    #[schemars(pattern(r"^ui://"))]
    pub resource_uri: Option<String>,
    /// Its HTML, which may be percent-encoded after the prefix `url_encoded:`.
    pub html_content: Option<String>,
    /// The origins that `htmlContent` needs. It gets those that the operator allows.
    #[serde(default)]
    pub csp: Declared,
    /// The only tools that it may call. By default a resource may call all that its server opens
    /// to apps, and `htmlContent` none.
    allowed_tools: Option<Vec<String>>,
    /// The tool whose call it shows.
    pub tool_name: Option<String>,
}

/// The props that only the page reads. In a surface they may be bound.
#[derive(JsonSchema)]
#[schemars(rename_all = "camelCase")]
#[expect(dead_code, reason = "it only gives their schema")]
struct Shown {
    /// Its name, for its caption and for screen readers.
    title: Option<String>,
    /// The call's arguments.
    tool_input: Option<Map<String, Value>>,
    /// The call's MCP result, with `content` and `structuredContent`.
    tool_result: Option<Map<String, Value>>,
    /// Why the call will have no result.
    tool_cancelled: Option<String>,
    /// Never granted, since they need an origin.
    permissions: Option<Map<String, Value>>,
}

/// The catalog's entry.
pub(crate) fn declaration<'a>(servers: impl Iterator<Item = &'a String>) -> Declaration {
    let mut entry = Declaration::of::<Props>(COMPONENT, &[MESSAGE]);
    let mut shown = Declaration::of::<Shown>(COMPONENT, &[]).props["properties"].take();
    if let Some((all, shown)) = entry.props["properties"].as_object_mut().zip(shown.as_object_mut())
    {
        all.append(shown);
    }
    entry.props["properties"]["server"]["enum"] = servers.cloned().collect();
    // Put this way, an error names what is missing.
    entry.props["if"] = json!({ "required": ["htmlContent"] });
    entry.props["then"] = json!({ "properties": { "resourceUri": false } });
    entry.props["else"] = json!({ "required": ["server", "resourceUri"] });
    entry.props["dependentRequired"] = json!({ "allowedTools": ["server"] });
    let note = r#"This app needs JavaScript. <span lang="zh">此应用需要 JavaScript。</span>"#;
    let html = format!(r#"<noscript><p class="agui-unavailable" lang="en">{note}</p></noscript>"#);
    Declaration { html: Some(Arc::new(move |_| Some(html.clone()))), ..entry }
}

/// An app as its block describes it.
pub(super) struct App<'a> {
    pub props: Props,
    pub server: Option<&'a Server>,
    pub sandbox: &'a Sandbox,
}

impl<'a> App<'a> {
    pub fn new(host: &'a McpHost, props: Value) -> Result<Self, Error> {
        let sandbox = host.sandbox.as_ref().ok_or_else(|| Error::refused("apps are turned off"))?;
        // A user can write to a surface's data, so no grant may come from there.
        let props: Props = serde_json::from_value(props).map_err(|_| {
            Error::refused(
                "only `title`, `toolInput`, `toolResult` and `toolCancelled` may be bound",
            )
        })?;
        let server = props.server.as_ref().map(|name| {
            host.servers.get(name).ok_or_else(|| Error::refused("its MCP server is not set up"))
        });
        Ok(Self { server: server.transpose()?, props, sandbox })
    }

    /// Tells it from any other app that its block may hold later.
    pub fn fingerprint(&self) -> String {
        let Props { server, resource_uri, html_content, .. } = &self.props;
        let mut hasher = blake3::Hasher::new();
        for part in [server, resource_uri, html_content] {
            hasher.update(blake3::hash(part.as_deref().unwrap_or_default().as_bytes()).as_bytes());
        }
        hasher.finalize().to_string()
    }

    /// Its server, if that has made it. HTML from an agent only borrows a server.
    pub fn maker(&self) -> Option<&'a Server> {
        self.server.filter(|_| self.props.html_content.is_none())
    }

    /// The tools that it may call.
    pub async fn tools(&self) -> Result<Vec<Tool>, Error> {
        let Some(server) = self.server else { return Ok(Vec::new()) };
        Ok(server.tools().await?.iter().filter(|tool| self.may_call(tool)).cloned().collect())
    }

    /// A model can write `htmlContent`, so that gets no tool that is hidden from models.
    fn may_call(&self, tool: &Tool) -> bool {
        let is_listed = |list: &Vec<String>| list.iter().any(|name| name == tool.name());
        let is_listed = self.props.allowed_tools.as_ref().map(is_listed);
        tool.is_visible_to("app")
            && match self.maker() {
                Some(_) => is_listed != Some(false),
                None => is_listed == Some(true) && tool.is_visible_to("model"),
            }
    }
}
