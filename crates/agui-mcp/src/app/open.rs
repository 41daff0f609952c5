//! All that a page needs to start an app.

use agui_gateway::mcp::AppRequest;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{App, MESSAGE, MESSAGE_BYTES, MESSAGE_RATE, network::Declared};
use crate::{
    rpc::Error,
    server::Server,
    tool::{APP_TYPE, has_type, items, text_of},
};

const PROTOCOL_VERSION: &str = "2026-01-26";
const VIEW_STATE_BYTES: usize = 64 << 10;
/// Without this, a link to `#part` would lead to the relay's address.
const OWN_BASE: &str = r#"<base href="about:srcdoc">"#;
const PRELUDE: &str = concat!("<script>", include_str!("../../js/prelude.js"), "</script>");

struct Document {
    html: String,
    declared: Declared,
    has_border: bool,
}

pub(super) async fn open(app: &App<'_>, request: &AppRequest) -> Result<Value, Error> {
    let Document { html, declared, has_border } = match app.maker() {
        Some(server) => read(server, app.props.resource_uri.as_deref().unwrap_or_default()).await?,
        None => given(app),
    };
    let granted = app.sandbox.grant(&declared);
    if !declared.is_empty() {
        // A model may have written what `htmlContent` declares.
        let declared = app.maker().map(|_| json!(declared).to_string());
        let server = app.server.map(Server::name);
        tracing::info!(server, declared, granted = %json!(granted), "an app asks for the network");
    }
    let base = if granted.base_uri_domains.is_empty() { OWN_BASE } else { "" };

    let mut greeting = json!({
        "protocolVersion": PROTOCOL_VERSION,
        "hostInfo": { "name": "agui", "version": env!("CARGO_PKG_VERSION") },
        "hostCapabilities": {
            "openLinks": {},
            "logging": {},
            "sandbox": { "csp": granted, "permissions": {} },
            "viewState": { "maxBytes": VIEW_STATE_BYTES },
        },
        "hostContext": { "platform": "web", "displayMode": "inline", "availableDisplayModes": ["inline"] },
    });
    let may_act = request.check_may_act().is_ok();
    for (name, is_granted, capability) in [
        ("serverTools", may_act && app.server.is_some(), json!({})),
        ("serverResources", app.maker().is_some(), json!({})),
        ("message", may_act && request.offers(MESSAGE), json!({ "text": {} })),
        ("updateModelContext", may_act, json!({ "text": {}, "structuredContent": {} })),
    ] {
        if is_granted {
            greeting["hostCapabilities"][name] = capability;
        }
    }
    if let Some((server, name)) = app.maker().zip(app.props.tool_name.as_ref())
        && let Some(tool) = server.tools().await?.iter().find(|tool| tool.name() == name)
    {
        greeting["hostContext"]["toolInfo"] = json!({ "tool": tool.0 });
    }
    Ok(json!({
        "app": app.fingerprint(),
        "frame": app.sandbox.address(&granted),
        "html": ([base, PRELUDE, &html].concat()),
        "hasBorder": has_border,
        "limits": { "messageBytes": MESSAGE_BYTES, "messageRate": MESSAGE_RATE },
        "greeting": greeting,
    }))
}

async fn read(server: &Server, uri: &str) -> Result<Document, Error> {
    let resource = server.read(super::methods::ui_resource(uri)?).await?;
    let contents = items(&resource["contents"]).iter().find(|it| has_type(it, APP_TYPE));
    let Some((html, meta)) = contents.and_then(|it| Some((text_of(it)?, &it["_meta"]["ui"])))
    else {
        return Err(Error::refused(format!("the resource holds no text of the type {APP_TYPE}")));
    };
    let declared = Declared::deserialize(&meta["csp"]).unwrap_or_default();
    Ok(Document { html, declared, has_border: meta["prefersBorder"] != false })
}

fn given(App { props, .. }: &App<'_>) -> Document {
    let text = props.html_content.as_deref().unwrap_or_default();
    let decoded =
        text.strip_prefix("url_encoded:").map(|it| percent_decode_str(it).decode_utf8_lossy());
    let html = decoded.as_deref().unwrap_or(text).trim_start_matches('\u{feff}').to_owned();
    Document { html, declared: props.csp.clone(), has_border: true }
}
