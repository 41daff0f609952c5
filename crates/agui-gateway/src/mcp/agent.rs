//! What an agent in the gateway's process can do with MCP servers.

use serde_json::Value;

use super::{AppContext, contexts};
use crate::{SlotHandle, Ui};

/// A tool of an MCP server, as a model's API takes it.
#[derive(Clone, Debug)]
pub struct ToolSpec {
    /// `SERVER__TOOL`, in letters, digits, `_` and `-`.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The JSON Schema of its arguments.
    pub parameters: Value,
}

impl Ui {
    /// The tools that the operator's MCP servers open to models. A server that is down gives none.
    pub async fn tools(&self) -> Vec<ToolSpec> {
        match &self.catalog().mcp.host {
            Some(host) => host.tools().await,
            None => Vec::new(),
        }
    }

    /// What the apps in this agent's slots have last said of their state.
    pub fn app_contexts(&self) -> Vec<AppContext> {
        let Ok(state) = self.stream.lock() else { return Vec::new() };
        contexts(&state.ledger).filter(|it| self.producer.may_write(it.slot.domain())).collect()
    }
}

impl SlotHandle {
    /// Calls one of [`Ui::tools`], and shows its app or its A2UI in this slot. It gives the text of
    /// the result, for a model to read.
    ///
    /// ```
    /// # use agui_gateway::{AgentError, Ui};
    /// # use serde_json::json;
    /// async fn forecast(ui: Ui) -> Result<(), AgentError> {
    ///     let text = ui.transcript().call_tool("weather__forecast", json!({ "city": "Oslo" })).await?;
    ///     ui.markdown(text);
    ///     Ok(())
    /// }
    /// ```
    ///
    /// # Errors
    /// If there is no such tool, or it fails. The text is for a model too.
    pub async fn call_tool(&self, name: &str, arguments: Value) -> Result<String, String> {
        let host = self.ui.catalog().mcp.host.as_ref();
        let host = host.ok_or("this gateway has no MCP servers; add one with --mcp")?;
        host.call_tool(self, name, arguments).await
    }
}
