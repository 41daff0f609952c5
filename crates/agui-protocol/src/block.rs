//! What a slot holds.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use crate::{Component, Id, a2ui::Surface, decode, form::Form};

/// One piece of a slot.
///
/// ```
/// use agui_protocol::{Block, Content, Id, Progress};
///
/// let block = Block::new(Id::from("b1"), Content::Markdown("**Hi**".into()), "run-1".into());
/// assert_eq!((block.state, block.content.text()), (Progress::Open, Some("**Hi**")));
/// assert!(block.is_shown() && block.state.is_open() && !block.content.asks());
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "camelCase")]
pub struct Block {
    /// Unique within the slot.
    pub id: Id,
    /// What it shows.
    #[serde(flatten)]
    pub content: Content,
    /// Whether more may come.
    #[serde(skip_serializing_if = "Progress::is_open")]
    pub state: Progress,
    /// The run or producer that last wrote to it. When that ends, the block is closed.
    pub by: Id,
    /// Block ids and slot names that must be there before this block shows.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    /// Highlighted code and MathML from the gateway, keyed by a hash of their source.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub typeset: Vec<(u64, Arc<str>)>,
}

decode!(Block, json => Self {
    id: json.required("id")?,
    content: Decode::decode(json)?,
    state: json.optional("state")?,
    by: json.required("by")?,
    depends_on: json.optional("dependsOn")?,
    typeset: json.optional("typeset")?,
});

/// The kinds of block.
///
/// ```
/// use agui_protocol::*;
///
/// fn describe(content: &Content) -> String {
///     match content {
///         Content::Image(Image { alt, .. }) => alt.clone(),
///         Content::Tool(Tool { name, status: ToolStatus::Running, .. }) => format!("{name}…"),
///         Content::Question(Question { title, approved: None, .. }) => title.clone(),
///         Content::Component(component) => {
///             let Component { kind, props, .. } = &**component;
///             format!("{kind} {props}")
///         }
///         Content::Notice(Notice { status: RunStatus::Failed, .. }) => "It failed.".into(),
///         Content::Run(Run { agent, .. }) => format!("A run of {agent}"),
///         other => other.text().unwrap_or_default().into(),
///     }
/// }
///
/// let json = r#"{"format":"tool","content":{"name":"search","status":"running"}}"#;
/// assert_eq!(describe(&serde_json::from_str(json)?), "search…");
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(tag = "format", content = "content", rename_all = "kebab-case")]
pub enum Content {
    /// Plain text.
    #[serde(rename = "text/plain")]
    Plain(String),
    /// Markdown.
    #[serde(rename = "text/markdown")]
    Markdown(String),
    /// HTML. Inside a stream, it has been cleaned.
    #[serde(rename = "text/html")]
    Html(String),
    /// A model's reasoning: plain text that shows folded.
    Reasoning(String),
    /// A raster image.
    Image(Image),
    /// The status of a tool call.
    Tool(Tool),
    /// An approval that the agent asks for. It can be answered while its block is open.
    Question(Question),
    /// A form made from a JSON Schema.
    Form(Arc<Form>),
    /// A component of the catalog. Its block is open while it is loading.
    Component(Box<Component>),
    /// An A2UI surface. Its block is open while its agent writes to it.
    Surface(Box<Surface>),
    /// What the user asked.
    Prompt(String),
    /// Says that a run ended early. It offers a retry while its block is open.
    Notice(Notice),
    /// A run, in the control slot.
    Run(Run),
}

decode!(Content, json => match &*json.required::<String>("format")? {
    "text/plain" => Self::Plain(json.required("content")?),
    "text/markdown" => Self::Markdown(json.required("content")?),
    "text/html" => Self::Html(json.required("content")?),
    "reasoning" => Self::Reasoning(json.required("content")?),
    "image" => Self::Image(json.required("content")?),
    "tool" => Self::Tool(json.required("content")?),
    "question" => Self::Question(json.required("content")?),
    "form" => Self::Form(json.required("content")?),
    "component" => Self::Component(json.required("content")?),
    "surface" => Self::Surface(json.required("content")?),
    "prompt" => Self::Prompt(json.required("content")?),
    "notice" => Self::Notice(json.required("content")?),
    "run" => Self::Run(json.required("content")?),
    _ => return None,
});

/// Whether more may come to a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Progress {
    /// It is being written, so half-written syntax is hidden.
    #[default]
    Open,
    /// Its writer went quiet or moved on. It shows as finished, yet an append continues it.
    Paused,
    /// It is complete.
    Done,
    /// Its run ended before it was complete.
    Stopped,
}

decode!(Progress { Open = "open", Paused = "paused", Done = "done", Stopped = "stopped" });

/// A raster image.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Image {
    /// A `data:` URL.
    pub src: String,
    /// A description for those who cannot see it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub alt: String,
}

decode!(Image, json => Self { src: json.required("src")?, alt: json.optional("alt")? });

/// The status of a tool call.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tool {
    /// The tool's name.
    pub name: String,
    /// How far the call has come.
    pub status: ToolStatus,
    /// What it was called with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Value>,
    /// What it gave back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
}

decode!(Tool, json => Self {
    name: json.required("name")?,
    status: json.required("status")?,
    args: json.optional("args")?,
    result: json.optional("result")?,
});

/// How far a tool call has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum ToolStatus {
    /// It has not started.
    Pending,
    /// It is at work.
    Running,
    /// It succeeded.
    Done,
    /// It failed, or its run ended without an outcome for it.
    Failed,
    /// The user stopped its run.
    Stopped,
}

decode!(ToolStatus {
    Pending = "pending",
    Running = "running",
    Done = "done",
    Failed = "failed",
    Stopped = "stopped",
});

/// An approval that an agent asks for.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Question {
    /// What is to be approved.
    pub title: String,
    /// More about it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The answer, once there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approved: Option<bool>,
}

decode!(Question, json => Self {
    title: json.required("title")?,
    description: json.optional("description")?,
    approved: json.optional("approved")?,
});

/// Says that a run ended early. It holds no error text: that is for the operator's log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Notice {
    /// The run.
    pub run: Id,
    /// How it ended.
    pub status: RunStatus,
}

decode!(Notice, json => Self { run: json.required("run")?, status: json.required("status")? });

/// One turn of one agent.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Run {
    /// Unique within the stream.
    pub id: Id,
    /// The agent's domain.
    pub agent: Id,
    /// Whether it is still going, or how it ended.
    pub status: RunStatus,
    /// Whether its agent pushes over HTTP, and so may outlive the gateway's process.
    pub outside: bool,
    /// The id of the user's event that it handles, if it answers no prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<usize>,
}

decode!(Run, json => Self {
    id: json.required("id")?,
    agent: json.required("agent")?,
    status: json.required("status")?,
    outside: json.required("outside")?,
    event: json.optional("event")?,
});

/// Whether a run is still going, or how it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum RunStatus {
    /// The agent is at work.
    Running,
    /// The agent finished.
    Completed,
    /// The user pressed Stop, or sent a newer prompt.
    Stopped,
    /// The agent reported an error or panicked.
    Failed,
    /// The server died, or an outside agent went silent.
    Interrupted,
}

decode!(RunStatus {
    Running = "running",
    Completed = "completed",
    Stopped = "stopped",
    Failed = "failed",
    Interrupted = "interrupted",
});

impl Block {
    /// An open block.
    pub fn new(id: Id, content: Content, by: Id) -> Self {
        let (depends_on, typeset) = Default::default();
        Self { id, content, state: Progress::Open, by, depends_on, typeset }
    }

    /// Whether the page shows it, which it does once nothing that it depends on is missing.
    pub fn is_shown(&self) -> bool {
        self.depends_on.is_empty()
    }

    /// Roughly the memory that it takes, for limits. Appended text adds exactly its length.
    pub(crate) fn bytes(&self) -> usize {
        const OVERHEAD: usize = 256;
        let content = match &self.content {
            Content::Plain(text)
            | Content::Markdown(text)
            | Content::Html(text)
            | Content::Reasoning(text)
            | Content::Prompt(text) => text.len(),
            Content::Image(image) => image.src.len() + image.alt.len(),
            Content::Tool(tool) => tool.name.len() + tool.values().map(json_bytes).sum::<usize>(),
            Content::Question(question) => question.title.len() + question.description.len(),
            Content::Form(form) => form.bytes(),
            Content::Component(component) => component.bytes(),
            Content::Surface(surface) => surface.bytes(),
            Content::Notice(_) | Content::Run(_) => 0,
        };
        let typeset: usize = self.typeset.iter().map(|(_, html)| html.len()).sum();
        OVERHEAD + self.id.len() + content + typeset
    }
}

impl Content {
    /// The text, for the formats that can be appended to.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Plain(text) | Self::Markdown(text) | Self::Html(text) | Self::Reasoning(text) => {
                Some(text)
            }
            _ => None,
        }
    }

    /// Whether it waits for an answer while its block is open.
    pub fn asks(&self) -> bool {
        matches!(self, Self::Question(_) | Self::Form(_))
    }

    /// The `dataRef`s whose rows it fetches as it renders.
    #[doc(hidden)]
    pub fn data_refs(&self) -> impl Iterator<Item = &Value> {
        let (component, surface) = match self {
            Self::Component(component) => (component.props.get("dataRef"), None),
            Self::Surface(surface) => (None, Some(surface.data_refs())),
            _ => (None, None),
        };
        component.into_iter().chain(surface.into_iter().flatten())
    }

    /// Whether a viewer of the block may fetch the rows behind this `dataRef`.
    #[doc(hidden)]
    pub fn offers_data(&self, reference: &Value) -> bool {
        self.data_refs().any(|offered| offered == reference)
    }

    /// Whether it fetches rows as it renders.
    #[doc(hidden)]
    pub fn has_data_ref(&self) -> bool {
        self.data_refs().next().is_some()
    }

    pub(crate) fn text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Plain(text) | Self::Markdown(text) | Self::Html(text) | Self::Reasoning(text) => {
                Some(text)
            }
            _ => None,
        }
    }

    /// Whether `next` is text of the same format, and so can be appended.
    pub(crate) fn takes(&self, next: &Self) -> bool {
        self.text().is_some() && std::mem::discriminant(self) == std::mem::discriminant(next)
    }
}

impl Progress {
    /// Whether the block is being written.
    pub fn is_open(&self) -> bool {
        *self == Self::Open
    }

    pub(crate) fn is_final(self) -> bool {
        matches!(self, Self::Done | Self::Stopped)
    }
}

impl Run {
    /// Whether it is still going.
    pub fn is_running(&self) -> bool {
        self.status == RunStatus::Running
    }
}

impl Tool {
    pub(crate) fn values(&self) -> impl Iterator<Item = &Value> {
        self.args.iter().chain(&self.result)
    }
}

impl ToolStatus {
    /// Whether the call has no outcome yet.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Running)
    }
}

/// Roughly the memory that a value takes, which for `[0,0,0]` is far more than its text.
pub(crate) fn json_bytes(value: &Value) -> usize {
    const NODE: usize = 72;
    NODE + match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(json_bytes).sum(),
        Value::Object(map) => map.iter().map(|(key, item)| key.len() + json_bytes(item)).sum(),
        _ => 0,
    }
}
