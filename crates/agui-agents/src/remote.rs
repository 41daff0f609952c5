//! An agent that runs in another process.

use std::time::Duration;

use agui_gateway::{Agent, AgentError, Prompt, Ui, UserEvent};

use crate::{
    SetupError, a2a, ag_ui, ai_sdk,
    session::{Cause, Turns},
    surface,
    upstream::Upstream,
};

/// An agent that speaks AG-UI, the Vercel AI SDK's UI message stream or A2A.
///
/// ```
/// use agui_agents::Remote;
/// use agui_gateway::{Config, Gateway};
///
/// let minute = std::time::Duration::from_secs(60);
/// let builder = Gateway::builder(Config::new("data"))
///     .agent("chat", Remote::ag_ui("http://127.0.0.1:8000/")?)
///     .agent("shop", Remote::ai_sdk("http://127.0.0.1:3001/api/chat")?.timeout(minute))
///     .agent("travel", Remote::a2a("https://travel.example")?.key("…"));
/// # Ok::<(), agui_agents::SetupError>(())
/// ```
pub struct Remote {
    protocol: Protocol,
    upstream: Upstream,
    turns: Turns,
}

#[derive(Clone, Copy)]
enum Protocol {
    AgUi,
    AiSdk,
    A2a,
}

impl Remote {
    /// An AG-UI agent, at the URL that takes its `RunAgentInput`.
    ///
    /// # Errors
    /// If `url` is not an HTTP URL, or holds a password.
    pub fn ag_ui(url: &str) -> Result<Self, SetupError> {
        Self::new(Protocol::AgUi, url)
    }

    /// An AI SDK route, at the URL that `useChat` would post to.
    ///
    /// # Errors
    /// If `url` is not an HTTP URL, or holds a password.
    pub fn ai_sdk(url: &str) -> Result<Self, SetupError> {
        Self::new(Protocol::AiSdk, url)
    }

    /// An A2A agent, at its own URL or at that of its card.
    ///
    /// # Errors
    /// If `url` is not an HTTP URL, or holds a password.
    pub fn a2a(url: &str) -> Result<Self, SetupError> {
        Self::new(Protocol::A2a, url)
    }

    /// Sends this key as a bearer token.
    #[must_use]
    pub fn key(mut self, key: &str) -> Self {
        self.upstream.set_key(key);
        self
    }

    /// Fails a run once the agent has been silent for this long. The default is five minutes.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.upstream.timeout = timeout;
        self
    }

    fn new(protocol: Protocol, url: &str) -> Result<Self, SetupError> {
        Ok(Self { protocol, upstream: Upstream::new(url)?, turns: Turns::default() })
    }

    async fn take_turn(&self, ui: Ui, cause: Cause) -> Result<(), AgentError> {
        let Self { protocol, upstream, turns } = self;
        let format = match protocol {
            Protocol::AgUi => "ag-ui/1",
            Protocol::AiSdk => "ai-sdk/1",
            Protocol::A2a => "a2a/1",
        };
        if !matches!(protocol, Protocol::A2a)
            && let Some(declined) = surface::decline_call(&ui, &cause)
        {
            return Ok(declined?);
        }
        let mut session = turns.open(ui, format, &cause).await?;
        let Some(input) = session.input(cause) else { return Ok(()) };
        let outcome = match protocol {
            Protocol::AgUi => ag_ui::converse(upstream, &mut session, input).await,
            Protocol::AiSdk => ai_sdk::converse(upstream, &mut session, input).await,
            Protocol::A2a => a2a::converse(upstream, &mut session, input).await,
        };
        session.close(upstream, outcome)
    }
}

impl Agent for Remote {
    async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
        self.take_turn(ui, Cause::Prompt(prompt)).await
    }

    async fn event(&self, ui: Ui, event: UserEvent) -> Result<(), AgentError> {
        self.take_turn(ui, Cause::Event(event)).await
    }
}
