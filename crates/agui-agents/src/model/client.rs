//! Calls a model through `genai`.

use futures_util::StreamExt;
use genai::{
    ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatOptions, ChatRequest, ChatStreamEvent},
    resolver::{AuthData, Endpoint},
};
use tracing::{Dispatch, instrument::WithSubscriber};

use crate::{SetupError, failure::Failure, upstream::Upstream};

pub(super) struct Client {
    pub upstream: Upstream,
    client: genai::Client,
    model: ModelIden,
}

impl Client {
    /// `url` is that of the API, of its endpoint for chats, or of the server.
    pub fn new(kind: AdapterKind, url: &str, model: &str) -> Result<Self, SetupError> {
        let mut upstream = Upstream::new(url)?;
        let path = upstream.url.path().trim_end_matches('/');
        let base = path.trim_end_matches("/chat/completions").trim_end_matches("/messages");
        let base = [if base.is_empty() { "/v1" } else { base }, "/"].concat();
        upstream.url.set_path(&base);
        upstream.url.set_fragment(None);
        let client = genai::Client::builder().with_reqwest(upstream.client.clone()).build();
        let client = client.map_err(|error| SetupError(error.to_string()))?;
        Ok(Self { upstream, client, model: ModelIden::new(kind, model.to_owned()) })
    }

    /// Whether each piece of a tool call holds all of its arguments so far, and not only the new.
    pub fn repeats_arguments(&self) -> bool {
        self.model.adapter_kind == AdapterKind::Anthropic
    }

    /// Passes each event on. A stream that is cut off just ends, with no `End` and no error.
    pub async fn stream(
        &self,
        request: ChatRequest,
        mut handle: impl FnMut(ChatStreamEvent) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(self.upstream.url.as_str()),
            // Without one, genai would look for a key in the environment.
            auth: AuthData::from_single(self.upstream.key.as_deref().unwrap_or("none")),
            model: self.model.clone(),
        };
        // Tool calls are not captured: genai would allocate as many as a server's `index` says.
        let options = ChatOptions::default().with_capture_reasoning_content(true);
        let response = self.client.exec_chat_stream(target, request, Some(&options)).await;
        let mut events = response.map_err(failure)?.stream;
        // genai logs the bodies of errors, and those can quote the key.
        while let Some(event) =
            self.upstream.in_time(events.next().with_subscriber(Dispatch::none())).await?
        {
            handle(event.map_err(failure)?)?;
        }
        Ok(())
    }
}

fn failure(error: genai::Error) -> Failure {
    match error {
        genai::Error::HttpError { status, body, .. } => Failure::Status { status, body },
        genai::Error::WebStream { error, cause, .. } => match error.downcast::<reqwest::Error>() {
            Ok(error) => (*error).into(),
            Err(error) => {
                error.downcast().map_or(Failure::Reported(cause), |inner| failure(*inner))
            }
        },
        other => Failure::Reported(other.to_string()),
    }
}
