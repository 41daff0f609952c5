//! The requests of an app that reach beyond its page.

use agui_gateway::mcp::AppRequest;
use serde_json::{Value, json};
use url::Url;

use super::{App, MESSAGE};
use crate::{rpc::Error, tool::plain_text};

/// Bytes of text that a model gets from one message or context.
const TEXT_BYTES: usize = 32 << 10;
/// Messages a second to the agent, each of which starts a run.
const SAY_RATE: u32 = 1;

/// Whether a method changes something, and so needs a viewer who may act.
pub(super) fn is_act(method: &str) -> bool {
    !matches!(method, "tools/list" | "resources/read" | "ui/open-link")
}

pub(super) async fn call(
    app: &App<'_>,
    request: &AppRequest,
    method: &str,
    params: &Value,
) -> Result<Value, Error> {
    match method {
        "tools/call" => call_tool(app, params).await,
        "tools/list" => {
            let tools: Vec<_> = app.tools().await?.into_iter().map(|tool| tool.0).collect();
            Ok(json!({ "tools": tools }))
        }
        "resources/read" => {
            let server = app.maker().ok_or_else(|| Error::refused("this app has no resources"))?;
            server.read(ui_resource(string(params, "uri")?)?).await
        }
        "ui/open-link" => Ok(json!({ "url": link(string(params, "url")?)? })),
        "ui/message" => say(request, params).await,
        "ui/update-model-context" => {
            let data = params.get("structuredContent").filter(|it| !it.is_null());
            let parts = [plain_text(&params["content"]), data.map_or_default(Value::to_string)];
            request.keep_context(bounded(parts.join("\n").trim())?).await?;
            Ok(json!({}))
        }
        _ => Err(Error::no_method("this host does not have that method")),
    }
}

async fn call_tool(app: &App<'_>, params: &Value) -> Result<Value, Error> {
    let name = string(params, "name")?;
    let arguments = match &params["arguments"] {
        Value::Object(arguments) => arguments.clone(),
        Value::Null => Default::default(),
        _ => return Err(Error::bad_params("`arguments` must be an object")),
    };
    let tools = app.tools().await?;
    let Some((server, tool)) = app.server.zip(tools.iter().find(|tool| tool.name() == name)) else {
        // It does not learn whether the tool exists.
        return Err(Error::bad_params(
            "this app may not call that tool; `tools/list` names those it may",
        ));
    };
    server.call(tool, arguments).await
}

async fn say(request: &AppRequest, params: &Value) -> Result<Value, Error> {
    let text = plain_text(&params["content"]);
    if params["role"] != "user" || text.trim().is_empty() {
        return Err(Error::bad_params(r#"give the `role` "user", and `content` with some text"#));
    }
    let data = json!({ "text": bounded(&text)? });
    request.admit("messages to the agent", SAY_RATE)?;
    request.raise(MESSAGE, data).await?;
    Ok(json!({}))
}

/// A server's other resources are read with the operator's rights, and may be its files.
pub(super) fn ui_resource(uri: &str) -> Result<&str, Error> {
    let refusal = || Error::bad_params("an app may read only `ui://` resources");
    Some(uri).filter(|uri| uri.starts_with("ui://")).ok_or_else(refusal)
}

fn link(address: &str) -> Result<String, Error> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
    };
    let url = Url::parse(address).ok().filter(is_plain).map(String::from);
    url.ok_or_else(|| Error::bad_params("`url` must be http or https, with no user or password"))
}

fn string<'a>(params: &'a Value, name: &str) -> Result<&'a str, Error> {
    params[name].as_str().ok_or_else(|| Error::bad_params(format!("`{name}` must be a string")))
}

fn bounded(text: &str) -> Result<&str, Error> {
    let refusal =
        || Error::bad_params(format!("over the limit of {TEXT_BYTES} bytes for the agent"));
    Some(text).filter(|text| text.len() <= TEXT_BYTES).ok_or_else(refusal)
}
