//! The handle that an application holds, and how to make one.

mod dry_run;
mod forms;

use std::{error::Error, net::SocketAddr, path::PathBuf, sync::Arc, time::Duration};

use agui_protocol::{
    Code, Component, Fault, Frame, Input, Limits, SlotName,
    ledger::{Cleaned, Receipt, Rules, SlotChecks},
};
use agui_view::{MediaPolicy, catalog::Declaration};
use axum::http::request::Parts;
use futures_util::FutureExt;
use serde_json::Value;

pub use self::dry_run::DryRun;
use crate::{
    Agent, BasePath, Catalog, Config,
    access::{Access, Credentials, Guard, Identify, Signer, prefix_of},
    agent::Agents,
    hub::Hub,
    mcp::{self, Mcp},
    store,
    stream::Stream,
    subscribers::Subscribers,
    write::Request,
};

/// The streams of one store, and the agents that write to them. Clones share all of it.
///
/// ```
/// use agui_gateway::{Config, Gateway};
/// use axum::{Router, routing::get};
///
/// # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
/// # let folder = tempfile::tempdir()?;
/// let config = Config { base_path: "/help".parse()?, ..Config::new(folder.path()) };
/// let gateway = Gateway::builder(config).open()?;
/// let pages = gateway.under_base_path(Router::new().route("/", get("Home")));
/// let app: Router = pages.merge(gateway.router());
/// assert_eq!(gateway.url(), "/help/agui");
/// // `gateway.serve(address, app).await` then serves it until SIGTERM.
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Gateway {
    pub(crate) hub: Arc<Hub>,
    pub(crate) guard: Arc<Guard>,
    pub(crate) base_path: Arc<BasePath>,
    pub(crate) inspector: Files,
    pub(crate) operation: Arc<Operation>,
    messages: Arc<[(String, Value)]>,
}

/// The settings that [`Gateway::serve`] goes by.
pub(crate) struct Operation {
    pub grace: Duration,
    pub metrics: Option<SocketAddr>,
}

/// Each file's name and content.
type Files = &'static [(&'static str, &'static [u8])];

/// Sets up a [`Gateway`].
///
/// ```
/// use agui_gateway::{Config, Gateway, OpenError};
/// use serde_json::json;
///
/// # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
/// # let folder = tempfile::tempdir()?;
/// let builder = || {
///     Gateway::builder(Config::new(folder.path()))
///         .outside_agent("research")
///         .slot_schema("research:badge:main", json!({ "type": "string", "maxLength": 20 }))
///         .messages("de", json!({ "submit": "Absenden" }))
/// };
/// let gateway = builder().open()?;
/// assert!(matches!(builder().open(), Err(OpenError::Store { .. })), "one gateway has the store");
/// # Ok(()) }
/// ```
#[must_use]
pub struct Builder {
    config: Config,
    agents: Agents,
    subscribers: Subscribers,
    components: Vec<Declaration>,
    slot_schemas: Vec<(String, Value)>,
    messages: Vec<(String, Value)>,
    identify: Option<Identify>,
    mcp: Option<Box<dyn mcp::Setup>>,
    inspector: Files,
}

/// Why a gateway could not start. [`Builder`] has an example.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// The store could not be opened.
    #[error("cannot open the store in {}: {cause}", .folder.display())]
    Store {
        /// The store's folder.
        folder: PathBuf,
        /// What stood in the way.
        cause: Box<dyn Error + Send + Sync>,
    },
    /// Redis could not be used.
    #[error("cannot use Redis at {address}: {cause}")]
    Redis {
        /// Its host and port.
        address: String,
        /// What stood in the way.
        cause: Box<dyn Error + Send + Sync>,
    },
    /// An agent's domain or a component of the catalog is not valid.
    #[error(transparent)]
    Invalid(#[from] Fault),
    /// The system refused a thread or random numbers, or no Tokio runtime is running.
    #[error(transparent)]
    System(#[from] std::io::Error),
}

impl Gateway {
    /// Starts to set up a gateway.
    pub fn builder(config: Config) -> Builder {
        Builder {
            config,
            agents: Agents::default(),
            subscribers: Subscribers::default(),
            components: Vec::new(),
            slot_schemas: Vec::new(),
            messages: Vec::new(),
            identify: None,
            mcp: None,
            inspector: &[],
        }
    }

    /// The origins that agents' images may load from, for a page's Content Security Policy.
    ///
    /// ```
    /// # use agui_gateway::{Config, Gateway};
    /// # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
    /// # let folder = tempfile::tempdir()?;
    /// let allow_media = vec!["https://cdn.example".parse()?];
    /// let gateway = Gateway::builder(Config { allow_media, ..Config::new(folder.path()) }).open()?;
    /// let images = gateway.media_origins().join(" ");
    /// let frames = gateway.frame_source().unwrap_or("'none'");
    /// let policy = format!("img-src {images}; frame-src {frames}");
    /// assert_eq!(policy, "img-src https://cdn.example; frame-src 'none'");
    /// # Ok(()) }
    /// ```
    pub fn media_origins(&self) -> &[String] {
        &self.hub.rules.media_origins
    }

    /// What the policy of this server's pages needs in `frame-src`, if MCP Apps are on.
    pub fn frame_source(&self) -> Option<&str> {
        self.hub.catalog.mcp.apps.as_ref().map(|apps| apps.frame_source.as_str())
    }

    /// The components that agents may name.
    pub fn catalog(&self) -> &Catalog {
        &self.hub.catalog
    }

    /// Disconnects all readers, cancels all runs and releases the store. A process that is about to
    /// exit need not call it: all that was acknowledged or shown is on disk already.
    ///
    /// ```
    /// # use agui_gateway::{Config, Gateway};
    /// # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
    /// # let folder = tempfile::tempdir()?;
    /// let open = || Gateway::builder(Config::new(folder.path())).open();
    /// let first = open()?;
    /// first.close();
    /// assert!(open().is_ok());
    /// # Ok(()) }
    /// ```
    pub fn close(&self) {
        self.hub.close();
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.hub.rules.limits
    }

    /// Authorises an input, applies it, and waits until it is durable.
    pub(crate) async fn act(
        &self,
        request: &Parts,
        token: Option<&str>,
        input: Input,
    ) -> Result<Receipt, Fault> {
        let credentials = Credentials { request, token, proof: input.proof.as_deref() };
        let stream = self.authorize(credentials, &input.stream, Access::Act).await?.stream;
        self.check_room(&stream).await?;
        self.hub.write(&stream, Request::Input { key: input.key, action: input.action }).await
    }

    /// Checks that a stream exists, or that its owner has room for one more.
    pub(crate) async fn check_room(&self, stream: &Stream) -> Result<(), Fault> {
        let exists = stream.lock()?.ledger.exists();
        let Some(prefix) = prefix_of(&stream.id).filter(|_| !exists) else { return Ok(()) };
        let limit = self.limits().streams_per_owner;
        if self.hub.store.count(prefix).await? >= limit {
            let message = format!("over the limit of {limit} streams for one owner; delete some");
            return Err(Code::TooLarge.because(message));
        }
        Ok(())
    }
}

impl Builder {
    /// Adds an agent. It gets the prompts for `domain`, which is `chat` unless a prompt says
    /// otherwise, and may write to the slots of that domain.
    pub fn agent(mut self, domain: &str, agent: impl Agent) -> Self {
        self.agents.add(domain, agent);
        self
    }

    /// Accepts prompts for an agent that reads them from the stream's events and pushes over HTTP.
    /// A gateway with no agents at all accepts them for any domain.
    pub fn outside_agent(mut self, domain: &str) -> Self {
        self.agents.add_outside(domain);
        self
    }

    /// Connects MCP servers and allows MCP Apps, as an `agui_mcp::Mcp` says. That crate has the
    /// example.
    pub fn mcp(self, setup: impl mcp::Setup + 'static) -> Self {
        Self { mcp: Some(Box::new(setup)), ..self }
    }

    /// Gives it `agui_inspector::FILES`, which it serves while [`Config::inspect`] is set. That
    /// crate has the example.
    pub fn inspector(self, files: Files) -> Self {
        Self { inspector: files, ..self }
    }

    /// Adds the application's own components to the catalog.
    pub fn components(mut self, components: impl IntoIterator<Item = Declaration>) -> Self {
        self.components.extend(components);
        self
    }

    /// Has `hook` see every frame of every stream once it is stored, in order, for an audit log or
    /// a bus. What agents keep and the bodies of users' events are not frames.
    ///
    /// It runs on the node that writes the stream, and all of that node's commits wait for it. So
    /// hand slow work to a channel: a bounded one then holds agents back, and drops nothing.
    ///
    /// ```
    /// # use agui_gateway::{Config, Gateway};
    /// let (sender, frames) = std::sync::mpsc::sync_channel(10_000);
    /// let builder = Gateway::builder(Config::new("data")).subscribe(move |frame| {
    ///     _ = sender.send(frame.clone());
    /// });
    /// ```
    pub fn subscribe(mut self, hook: impl Fn(&Frame) + Send + Sync + 'static) -> Self {
        self.subscribers.add(Box::new(hook));
        self
    }

    /// Makes streams belong to the app's own users, in place of visitors known by a cookie. The
    /// hook gives a lasting id for the user who made a request, or `None` to refuse it.
    ///
    /// ```
    /// # use agui_gateway::{Config, Gateway};
    /// /// Put into the request by the app's sign-in middleware.
    /// #[derive(Clone)]
    /// struct SignedIn(String);
    ///
    /// let builder = Gateway::builder(Config::new("data"))
    ///     .identify(|request| async move { Some(request.extensions.get::<SignedIn>()?.0.clone()) });
    /// ```
    pub fn identify<F>(mut self, hook: impl Fn(Parts) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Option<String>> + Send + 'static,
    {
        self.identify = Some(Box::new(move |request| hook(request).boxed()));
        self
    }

    /// Opens the store and starts the gateway. Call it within a Tokio runtime.
    ///
    /// # Errors
    /// If the store is in use, unreadable or from a newer release, or a domain, component or
    /// schema is invalid.
    pub fn open(self) -> Result<Gateway, OpenError> {
        let Self { config, agents, subscribers, components, identify, mcp, .. } = self;
        forms::check_messages(&self.messages)?;
        let slot_checks = forms::slot_checks(&self.slot_schemas)?;
        agents.domains().try_for_each(|domain| SlotName::transcript(domain).map(drop))?;
        let catalog =
            Arc::new(Catalog::new(components, &config, Mcp::start(mcp, &config.base_path)?)?);

        let store = store::open(&config, None)?;
        let (key, rules) = (store.key, rules(&config, catalog.clone(), slot_checks));
        let hub = Hub::start(store, rules, catalog, agents, subscribers, config.retention);

        let signer = Signer::new(key);
        let secret = config.secret.as_deref().map(str::trim).filter(|secret| !secret.is_empty());
        let secret = secret.map(|secret| signer.hash("secret", secret));
        let guard = Guard { signer, secret, identify, origins: config.allow_origin };
        let (inspector, messages) = (self.inspector, self.messages.into());
        Ok(Gateway {
            hub,
            guard: Arc::new(guard),
            base_path: config.base_path.into(),
            inspector,
            operation: Operation { grace: config.grace, metrics: config.metrics }.into(),
            messages,
        })
    }
}

fn rules(config: &Config, catalog: Arc<Catalog>, slot_checks: SlotChecks) -> Rules {
    let media_origins: Vec<_> = config.allow_media.iter().map(ToString::to_string).collect();
    let media = MediaPolicy { origins: media_origins.clone() };
    let clean_html = move |source: &str| match agui_content::clean_html(source, &media) {
        Ok(cleaned) => Ok(Cleaned { html: cleaned.html, settled: cleaned.settled }),
        Err(error) => Err(error.to_string()),
    };
    let check = move |old: Option<&Component>, new: &Component| catalog.judge(old, new);
    Rules {
        limits: config.limits.clone(),
        media_origins,
        clean_html: Box::new(clean_html),
        check_component: Box::new(check),
        slot_checks,
        inspect: config.inspect,
        patterns: agui_protocol::a2ui::Patterns {
            check: agui_content::check_pattern,
            matches: agui_content::matches,
        },
    }
}
