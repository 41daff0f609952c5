//! What an agent in the gateway's process can do with MCP servers.

use serde_json::Value;

use super::{AppContext, contexts};
use crate::{Confidential, SlotHandle, Ui};

/// A tool of an MCP server, as a model's API takes it. See [`SlotHandle::call_tool`].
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
    /// # use agui_gateway::{AppContext, ToolSpec};
    /// # use agui_test::{Chat, RunStatus};
    /// # use serde_json::json;
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     for ToolSpec { name, .. } in ui.tools().await {
    ///         if name == "weather__forecast" {
    ///             ui.markdown(ui.transcript().call_tool(&name, json!({ "city": "Oslo" })).await?);
    ///         }
    ///     }
    ///     for AppContext { title, text, .. } in ui.app_contexts() {
    ///         ui.transcript().text(format!("{title} says: {text}"));
    ///     }
    ///     Ok(())
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// # }
    /// ```
    ///
    /// # Errors
    /// If there is no such tool, or it fails. The text is for a model too.
    pub async fn call_tool(&self, name: &str, arguments: Value) -> Result<String, Confidential> {
        let failed = |text: &str| Confidential::new("an MCP tool failed", text);
        let host = self.ui.catalog().mcp.host.as_ref();
        let host =
            host.ok_or_else(|| failed("this gateway has no MCP servers; add one with --mcp"))?;
        host.call_tool(self, name, arguments).await.map_err(|text| failed(&text))
    }
}
