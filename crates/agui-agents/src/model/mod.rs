//! A language model as an agent.

mod client;
mod history;
mod reply;
mod tools;

use std::time::Duration;

use agui_gateway::{Agent, AgentError, Prompt, Ui, UserEvent};
use agui_protocol::SlotName;
use genai::{adapter::AdapterKind, chat::ChatRequest};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use self::{client::Client, reply::Reply, tools::Tools};
use crate::{
    MOST_REPAIRS, SetupError,
    failure::Failure,
    session::{Cause, Input, Session, Turns},
    surface,
};

/// How often a model is called in one turn, each time with the results of its tools.
const MOST_ROUNDS: usize = 16;
const INSTRUCTIONS: &str =
    "You are a helpful assistant. Answer in the user's language, in Markdown.";

/// A language model that answers in Markdown, shows the catalog's components and A2UI surfaces, and
/// calls your tools.
///
/// ```
/// use agui_agents::Model;
/// use serde_json::json;
///
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Place {
///     city: String,
/// }
///
/// let model = Model::openai("http://127.0.0.1:11434/v1", "qwen3")?
///     .instructions("You plan trips.")
///     .tool("get_weather", "Today's weather in a city.", async |_ui, place: Place| {
///         Ok(json!({ "city": place.city, "high": 21 }))
///     })
///     .show_in("chat:details:main")?;
///
/// let hosted = Model::anthropic("https://models.example/v1", "large")?
///     .key("…")
///     .timeout(std::time::Duration::from_secs(60));
/// # Ok::<(), agui_agents::SetupError>(())
/// ```
pub struct Model {
    client: Client,
    instructions: String,
    tools: Tools,
    stage: Option<SlotName>,
    turns: Turns,
}

impl Model {
    /// A model on a server with OpenAI's Chat Completions API, such as Ollama, llama.cpp or vLLM.
    ///
    /// # Errors
    /// If `url` is not an HTTP URL, or holds a password.
    pub fn openai(url: &str, model: &str) -> Result<Self, SetupError> {
        Client::new(AdapterKind::OpenAI, url, model).map(Self::new)
    }

    /// A model on a server with Anthropic's Messages API.
    ///
    /// # Errors
    /// If `url` is not an HTTP URL, or holds a password.
    pub fn anthropic(url: &str, model: &str) -> Result<Self, SetupError> {
        Client::new(AdapterKind::Anthropic, url, model).map(Self::new)
    }

    /// Sends this API key.
    #[must_use]
    pub fn key(mut self, key: &str) -> Self {
        self.client.upstream.set_key(key);
        self
    }

    /// Fails a run once the model has been silent for this long. The default is five minutes.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.client.upstream.timeout = timeout;
        self
    }

    /// Sets the start of the system prompt. What the model needs to know of the catalog follows.
    #[must_use]
    pub fn instructions(self, instructions: impl Into<String>) -> Self {
        Self { instructions: instructions.into(), ..self }
    }

    /// Adds a tool, whose arguments' JSON Schema is derived from `A`. The page shows the call and
    /// its result. An error goes to the model alone.
    #[must_use]
    pub fn tool<A, F>(
        mut self,
        name: &str,
        description: &str,
        run: impl Fn(Ui, A) -> F + Send + Sync + 'static,
    ) -> Self
    where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<Value, AgentError>> + Send + 'static,
    {
        self.tools.add(name, description, run);
        self
    }

    /// Puts components and surfaces into this slot, and not into the transcript. The slot must be
    /// in one of the agent's domains.
    ///
    /// # Errors
    /// If `slot` is not a slot's name.
    pub fn show_in(self, slot: &str) -> Result<Self, SetupError> {
        let stage = slot.parse::<SlotName>().map_err(|fault| SetupError(fault.message))?;
        Ok(Self { stage: Some(stage), ..self })
    }

    fn new(client: Client) -> Self {
        let (tools, turns) = Default::default();
        Self { client, instructions: INSTRUCTIONS.into(), tools, stage: None, turns }
    }

    async fn take_turn(&self, ui: Ui, cause: Cause) -> Result<(), AgentError> {
        if let Some(declined) = surface::decline_call(&ui, &cause) {
            return Ok(declined?);
        }
        let mut session = self.turns.open(ui, "model/1", &cause).await?;
        self.stage.iter().for_each(|stage| session.stage = stage.clone());
        let Some(input) = session.input(cause) else { return Ok(()) };
        let outcome = self.converse(&mut session, input).await;
        session.close(&self.client.upstream, outcome)
    }

    async fn converse(&self, session: &mut Session, input: Input) -> Result<(), Failure> {
        let apps = session.ui.app_contexts();
        history::prepare(session, input, &apps);
        session.flush()?;
        let tools = self.tools.with_mcp(&session.ui, &session.stage).await;
        let catalog = session.ui.catalog();
        let system = [self.instructions.as_str(), &tools::guide(catalog)].join("\n\n");
        let offered = tools.offer(catalog);
        let mut repairs = 0;
        for round in 0..MOST_ROUNDS {
            session.flush()?;
            let request = ChatRequest::new(history::messages(session));
            let request = request.with_system(&system).with_tools(offered.clone());
            let mut reply = Reply::new(session, self.client.repeats_arguments());
            self.client
                .stream(request, |event| {
                    reply.handle(session, event)?;
                    Ok(session.flush()?)
                })
                .await?;
            let calls = reply.finish(session, round == 0)?;
            if calls.is_empty() {
                return Ok(());
            }
            if let Some(fault) = tools.run(session, calls).await? {
                repairs += 1;
                if repairs > MOST_REPAIRS {
                    return Err(Failure::Unmended(fault));
                }
            }
        }
        Err(Failure::malformed(format!("{MOST_ROUNDS} rounds of tool calls, and no answer")))
    }
}

impl Agent for Model {
    async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
        self.take_turn(ui, Cause::Prompt(prompt)).await
    }

    async fn event(&self, ui: Ui, event: UserEvent) -> Result<(), AgentError> {
        self.take_turn(ui, Cause::Event(event)).await
    }
}
