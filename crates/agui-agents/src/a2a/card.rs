//! The agent card, and the two versions of the protocol that it may offer.

use reqwest::{Method, RequestBuilder, StatusCode};
use serde_json::{Value, json};

use crate::{failure::Failure, upstream::Upstream};

const WELL_KNOWN: &str = "/.well-known/agent-card.json";
const A2UI_EXTENSION: &str = "https://a2ui.org/a2a-extension/a2ui/";
const A2UI_VERSIONS: [&str; 3] = ["v1.0", "v0.9.1", "v0.9"];

pub(super) struct Card {
    pub name: String,
    pub can_stream: bool,
    /// Whether it speaks 0.3, and not 1.0.
    is_legacy: bool,
    /// Only the path of the card's URL is used. The origin stays the operator's, so a card can
    /// neither send the gateway elsewhere nor lose it behind a proxy.
    path: String,
    tenant: Option<String>,
    /// The newest of its A2UI extensions that the gateway renders.
    extension: Option<String>,
}

/// The methods that are called.
pub(super) enum Call<'a> {
    /// Sends a message, which is spelt as in 1.0.
    Send(Value),
    Subscribe(&'a str),
    Get(&'a str),
    Cancel(&'a str),
}

impl Card {
    /// The operator's URL is that of the card, of the agent, or of its origin.
    pub async fn fetch(upstream: &Upstream) -> Result<Self, Failure> {
        let get =
            async |path: Option<&str>| upstream.send(upstream.request(Method::GET, path)).await;
        let base = upstream.url.path().trim_end_matches('/');
        let beside = (!base.ends_with(".json")).then(|| [base, WELL_KNOWN].concat());
        let response = match get(beside.as_deref()).await {
            Err(Failure::Status { status: StatusCode::NOT_FOUND, .. })
                if beside.is_some() && !base.is_empty() =>
            {
                get(Some(WELL_KNOWN)).await?
            }
            other => other?,
        };
        Self::read(&upstream.json(response).await?, upstream)
    }

    fn read(card: &Value, upstream: &Upstream) -> Result<Self, Failure> {
        let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
        let is_json_rpc =
            |binding: &Value| binding.as_str().is_none_or(|it| it.eq_ignore_ascii_case("JSONRPC"));
        let is_legacy =
            |it: &Value| it["protocolVersion"].as_str().is_some_and(|it| it.starts_with("0."));
        let mut interfaces = list(&card["supportedInterfaces"]);
        let main = json!({ "url": card["url"], "transport": card["preferredTransport"] });
        interfaces.extend([main].into_iter().chain(list(&card["additionalInterfaces"])).map(|it| {
            json!({ "url": it["url"], "protocolBinding": it["transport"], "protocolVersion": "0.3" })
        }));
        interfaces.retain(|it| it["url"].is_string() && is_json_rpc(&it["protocolBinding"]));
        let chosen = interfaces.iter().min_by_key(|it| is_legacy(it));
        let chosen =
            chosen.ok_or_else(|| Failure::malformed("a card that offers no JSON-RPC interface"))?;
        let url = upstream
            .url
            .join(chosen["url"].as_str().unwrap_or_default())
            .map_err(Failure::malformed)?;

        let extensions = list(&card["capabilities"]["extensions"]);
        let mut known = A2UI_VERSIONS.iter().map(|version| [A2UI_EXTENSION, version].concat());
        Ok(Self {
            name: card["name"].as_str().unwrap_or("A2A").into(),
            can_stream: card["capabilities"]["streaming"] == true,
            is_legacy: is_legacy(chosen),
            path: url.path().into(),
            tenant: chosen["tenant"].as_str().filter(|it| !it.is_empty()).map(Into::into),
            extension: known.find(|uri| extensions.iter().any(|it| it["uri"] == *uri)),
        })
    }

    pub fn request(&self, upstream: &Upstream, call: Call<'_>) -> RequestBuilder {
        let (methods, mut params) = match call {
            Call::Send(message) => {
                let message = if self.is_legacy { legacy(message) } else { message };
                match self.can_stream {
                    true => {
                        (["SendStreamingMessage", "message/stream"], json!({ "message": message }))
                    }
                    // A call that waits would hide the task's id, which a Stop needs.
                    false => {
                        let soon =
                            [json!({ "returnImmediately": true }), json!({ "blocking": false })];
                        let configuration = &soon[usize::from(self.is_legacy)];
                        (
                            ["SendMessage", "message/send"],
                            json!({ "message": message, "configuration": configuration }),
                        )
                    }
                }
            }
            Call::Subscribe(id) => (["SubscribeToTask", "tasks/resubscribe"], json!({ "id": id })),
            Call::Get(id) => (["GetTask", "tasks/get"], json!({ "id": id })),
            Call::Cancel(id) => (["CancelTask", "tasks/cancel"], json!({ "id": id })),
        };
        self.tenant.iter().for_each(|tenant| params["tenant"] = tenant.as_str().into());
        let (method, version, extensions) = match self.is_legacy {
            false => (methods[0], "1.0", "A2A-Extensions"),
            true => (methods[1], "0.3", "X-A2A-Extensions"),
        };
        let request =
            upstream.request(Method::POST, Some(&self.path)).header("A2A-Version", version);
        let request =
            self.extension.iter().fold(request, |request, uri| request.header(extensions, uri));
        request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
    }
}

/// In 0.3, everything has a `kind`, and a part's data is an object.
fn legacy(mut message: Value) -> Value {
    message["kind"] = "message".into();
    message["role"] = "user".into();
    for part in message["parts"].as_array_mut().into_iter().flatten() {
        part["kind"] = if part["text"].is_string() { "text" } else { "data" }.into();
        if let Some(only) = part["data"].get(0).cloned() {
            part["data"] = only;
        }
    }
    message
}
