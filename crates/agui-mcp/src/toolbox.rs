//! The servers' tools as a model sees them. What a tool returns for the user goes to the page.

use std::hash::{BuildHasher, RandomState};

use agui_gateway::{SlotHandle, ToolSpec, mcp::COMPONENT};
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::{
    app::MESSAGE,
    host::McpHost,
    server::Server,
    tool::{A2UI_KEY, A2UI_TYPE, Tool, has_type, items, text_of},
};

/// The longest name of a tool that the models' APIs take.
const NAME_BYTES: usize = 64;
/// The most of a result that a model is given.
const TEXT_BYTES: usize = 100_000;

impl McpHost {
    /// A server that is down gives no tools, and the others still do.
    pub(crate) async fn model_tools(&self) -> Vec<ToolSpec> {
        let of_server = async |server: &Server| {
            let tools = server.tools().await.unwrap_or_default();
            let specs = tools.iter().filter(|it| it.is_visible_to("model")).map(|tool| ToolSpec {
                name: model_name(server.name(), tool.name()),
                description: tool.0["description"].as_str().unwrap_or(tool.title()).into(),
                parameters: tool.0["inputSchema"].clone(),
            });
            specs.collect::<Vec<_>>()
        };
        let lists: Vec<_> = self.servers.values().map(of_server).collect();
        join_all(lists).await.concat()
    }

    pub(crate) async fn call_for_model(
        &self,
        slot: &SlotHandle,
        name: &str,
        arguments: Value,
    ) -> Result<String, String> {
        let unknown = || "there is no tool of this name; use one from the list".to_owned();
        let server = name.split_once("__").and_then(|(server, _)| self.servers.get(server));
        let server = server.ok_or_else(unknown)?;
        let tools = server.tools().await.map_err(|error| error.message)?;
        let is_meant =
            |it: &&Tool| it.is_visible_to("model") && model_name(server.name(), it.name()) == name;
        let tool = tools.iter().find(is_meant).ok_or_else(unknown)?;
        let arguments = match arguments {
            Value::Object(arguments) => arguments,
            Value::Null => Default::default(),
            _ => return Err("the arguments must be a JSON object".into()),
        };

        let result = server.call(tool, arguments.clone()).await.map_err(|error| error.message)?;
        let text = for_model(&result);
        if result["isError"] == true {
            return Err(text);
        }
        let (shown, mut faults) = show_surfaces(slot, server, tool, &result).await;
        // A tool with both has its app for hosts that cannot draw its A2UI.
        let Some(uri) = tool.app().filter(|_| self.sandbox.is_some() && !shown) else {
            return Ok(with_outcome(text, shown, &faults));
        };
        let props = json!({
            "title": tool.title(),
            "server": server.name(),
            "resourceUri": uri,
            "toolName": tool.name(),
            "toolInput": arguments,
            "toolResult": result,
        });
        let id = format!("app-{:x}", RandomState::new().hash_one(name));
        let mounted = slot.component(&id).on(&[MESSAGE]).mount(COMPONENT, props);
        faults = mounted.err().map(|fault| fault.message).into_iter().collect();
        Ok(with_outcome(text, faults.is_empty(), &faults))
    }
}

/// Applies the A2UI of a result, after the tool's layout. Gives whether any of it has applied.
async fn show_surfaces(
    slot: &SlotHandle,
    server: &Server,
    tool: &Tool,
    result: &Value,
) -> (bool, Vec<String>) {
    let (meta, mut faults) = (&result["_meta"][A2UI_KEY], Vec::new());
    let layouts = [&meta["resourceUri"], &tool.0["_meta"][A2UI_KEY]["resourceUri"]];
    let mut layout = Value::Null;
    if let Some(uri) = layouts.into_iter().find_map(Value::as_str) {
        layout = server.read(uri).await.map_err(|it| faults.push(it.message)).unwrap_or_default();
    }
    let embedded = items(&result["content"]).iter().map(|block| &block["resource"]);
    let mut messages = Vec::new();
    for contents in items(&layout["contents"]).iter().chain(embedded).filter(|it| is_a2ui(it)) {
        match serde_json::from_str(&text_of(contents).unwrap_or_default()) {
            Ok(Value::Array(list)) => messages.extend(list),
            Ok(message) => messages.push(message),
            Err(error) => faults.push(format!("its A2UI is not JSON: {error}")),
        }
    }
    messages.extend_from_slice(items(&meta["messages"]));
    let mut shown = false;
    for message in messages {
        match slot.a2ui(message) {
            Ok(()) => shown = true,
            Err(fault) => faults.push(fault.message),
        }
    }
    (shown, faults)
}

fn is_a2ui(contents: &Value) -> bool {
    has_type(contents, A2UI_TYPE) || has_type(contents, "application/json+a2ui")
}

/// A result as text, without what is meant for the page.
fn for_model(result: &Value) -> String {
    let part = |block: &Value| match block["type"].as_str()? {
        "text" => block["text"].as_str().map(str::to_owned),
        "resource" if is_a2ui(&block["resource"]) => None,
        "resource" => text_of(&block["resource"]),
        "resource_link" => block["uri"].as_str().map(str::to_owned),
        other => Some(format!("[{other} left out]")),
    };
    let mut text = items(&result["content"]).iter().filter_map(part).collect::<Vec<_>>().join("\n");
    if let Some(data) = result.get("structuredContent").filter(|_| text.is_empty()) {
        text = data.to_string();
    }
    if text.len() > TEXT_BYTES {
        text.truncate(text.floor_char_boundary(TEXT_BYTES));
        text += &format!("\n[cut at {TEXT_BYTES} bytes]");
    }
    text
}

fn with_outcome(text: String, shown: bool, faults: &[String]) -> String {
    match (faults.first(), shown) {
        (Some(fault), _) => format!("{text}\n[Its view could not be shown in full: {fault}]"),
        (None, true) => format!("{text}\n[The user sees this result as an interactive view.]"),
        (None, false) => text,
    }
}

/// `SERVER__TOOL`. Where that must be altered to suit the models' APIs, a hash keeps it unique.
fn model_name(server: &str, tool: &str) -> String {
    let name = format!("{server}__{tool}");
    let mut safe = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_");
    if safe != name || safe.len() > NAME_BYTES {
        safe.truncate(NAME_BYTES - 9);
        safe += &format!("_{:.8}", blake3::hash(tool.as_bytes()).to_hex());
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_suit_a_model_and_stay_apart() {
        assert_eq!(model_name("shop", "list_orders"), "shop__list_orders");
        let long = "x".repeat(100);
        let tools = ["a.b", "a/b", "a_b", "订单", "库存", &long, &long[1..]];
        let names: std::collections::HashSet<_> = tools.map(|it| model_name("shop", it)).into();
        assert_eq!(names.len(), tools.len());
        let is_safe = |it: u8| it.is_ascii_alphanumeric() || b"-_".contains(&it);
        assert!(names.iter().all(|name| name.len() <= NAME_BYTES && name.bytes().all(is_safe)));
    }

    #[test]
    fn a_model_reads_text_and_no_a2ui() {
        let surface =
            json!({ "type": "resource", "resource": { "mimeType": A2UI_TYPE, "text": "[]" } });
        let text = |text: &str| json!({ "type": "text", "text": text });
        assert_eq!(for_model(&json!({ "content": [text("42"), surface] })), "42");
        assert_eq!(for_model(&json!({ "structuredContent": { "n": 1 } })), r#"{"n":1}"#);
        let cut = for_model(&json!({ "content": [text(&"销".repeat(TEXT_BYTES))] }));
        assert!(cut.ends_with("销\n[cut at 100000 bytes]"));
    }
}
