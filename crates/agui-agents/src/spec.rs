//! Agents as a command line names them.

use std::{collections::HashSet, env, time::Duration};

use agui_gateway::Builder;
use url::Url;

use crate::{Model, Remote, SetupError};

const KINDS: &str = "ag-ui, ai-sdk, a2a, openai or anthropic";

/// The flags that add agents to a gateway. Flatten it into a `clap` parser.
///
/// ```
/// use agui_agents::{AgentFlags, SetupError};
/// use agui_gateway::{Config, Gateway};
/// use clap::Parser;
///
/// #[derive(Parser)]
/// struct Arguments {
///     #[command(flatten)]
///     agents: AgentFlags,
/// }
///
/// let arguments = Arguments::parse_from(["app", "--agent", "chat=ag-ui:http://127.0.0.1:8000/"]);
/// let builder = arguments.agents.add_to(Gateway::builder(Config::new("data")))?;
/// # Ok::<(), SetupError>(())
/// ```
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct AgentFlags {
    /// Answer a domain's prompts with an agent. KIND is ag-ui, ai-sdk, a2a, openai or anthropic. A
    /// model's URL ends in #MODEL. Its key is read from AGUI_KEY_DOMAIN. `DOMAIN=push` names an
    /// agent that pushes frames itself
    #[arg(long = "agent", env = "AGUI_AGENTS", hide_env_values = true)]
    #[arg(value_name = "DOMAIN=KIND:URL", value_delimiter = ' ')]
    agents: Vec<String>,

    /// Fail a run once its agent has been silent for this long
    #[arg(long, env = "AGUI_AGENT_TIMEOUT", value_name = "TIME", default_value = "5m")]
    #[arg(value_parser = humantime::parse_duration)]
    agent_timeout: Duration,
}

impl AgentFlags {
    /// Adds the agents.
    ///
    /// # Errors
    /// If one is misspelt, or two have the same domain.
    pub fn add_to(&self, mut builder: Builder) -> Result<Builder, SetupError> {
        let mut domains = HashSet::new();
        for agent in self.agents.iter().filter(|agent| !agent.is_empty()) {
            let named = agent.split_once('=').filter(|(domain, _)| !domain.contains(':'));
            let (domain, spec) = named.ok_or_else(|| {
                SetupError(
                    "an --agent has no domain; write it like chat=ag-ui:http://127.0.0.1:8000/"
                        .into(),
                )
            })?;
            if !domains.insert(domain) {
                return Err(SetupError(format!(
                    "two agents have the domain `{domain}`; rename one"
                )));
            }
            builder = self
                .add(builder, domain, spec)
                .map_err(|SetupError(cause)| SetupError(format!("--agent {domain}: {cause}")))?;
        }
        Ok(builder)
    }

    fn add(&self, builder: Builder, domain: &str, spec: &str) -> Result<Builder, SetupError> {
        let (kind, url) = split(spec);
        let remote = match kind.as_str() {
            "push" => return Ok(builder.outside_agent(domain)),
            "openai" | "anthropic" => {
                return Ok(builder
                    .agent(domain, Model::from_spec(domain, spec)?.timeout(self.agent_timeout)));
            }
            "ag-ui" => Remote::ag_ui(url)?,
            "ai-sdk" => Remote::ai_sdk(url)?,
            "a2a" => Remote::a2a(url)?,
            _ => {
                return Err(SetupError(format!(
                    "the kind is unknown; write KIND:URL, with {KINDS}"
                )));
            }
        };
        Ok(builder.agent(
            domain,
            remote.key(&own_key(domain).unwrap_or_default()).timeout(self.agent_timeout),
        ))
    }
}

impl Model {
    /// The model that `openai:URL#MODEL` or `anthropic:URL#MODEL` names, for the agent `domain`.
    ///
    /// Its key is read from `AGUI_KEY_` and the domain in capitals. Without that, the vendor's own
    /// server, and no other, gets `OPENAI_API_KEY` or `ANTHROPIC_API_KEY`.
    ///
    /// ```
    /// let model = agui_agents::Model::from_spec("chat", "openai:http://127.0.0.1:11434/v1#qwen3")?;
    /// # Ok::<(), agui_agents::SetupError>(())
    /// ```
    ///
    /// # Errors
    /// If `spec` has another form.
    pub fn from_spec(domain: &str, spec: &str) -> Result<Self, SetupError> {
        let (kind, rest) = split(spec);
        let (url, name) = rest
            .split_once('#')
            .filter(|(_, name)| !name.is_empty())
            .map_or((rest, None), |(url, name)| (url, Some(name)));
        let (model, vendor, variable) = match (kind.as_str(), name) {
            // A server that has loaded one model answers to any name.
            ("openai", _) => (
                Self::openai(url, name.unwrap_or("default"))?,
                "https://api.openai.com",
                "OPENAI_API_KEY",
            ),
            ("anthropic", Some(name)) => {
                (Self::anthropic(url, name)?, "https://api.anthropic.com", "ANTHROPIC_API_KEY")
            }
            _ => {
                return Err(SetupError(
                    "write a model as openai:URL#MODEL or anthropic:URL#MODEL".into(),
                ));
            }
        };
        let is_vendor =
            Url::parse(url).is_ok_and(|url| url.origin().ascii_serialization() == vendor);
        let key = own_key(domain).or_else(|| env::var(variable).ok().filter(|_| is_vendor));
        Ok(model.key(&key.unwrap_or_default()))
    }
}

fn split(spec: &str) -> (String, &str) {
    let (kind, url) = spec.split_once(':').unwrap_or((spec, ""));
    (kind.trim().to_ascii_lowercase(), url)
}

fn own_key(domain: &str) -> Option<String> {
    env::var(format!("AGUI_KEY_{}", domain.to_ascii_uppercase().replace('-', "_"))).ok()
}
