//! What a slot holds.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Component, Id, a2ui::Surface, form::Form};

/// One piece of a slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    /// Unique within the slot.
    pub id: Id,
    /// What it shows.
    #[serde(flatten)]
    pub content: Content,
    /// Whether more may come.
    #[serde(default, skip_serializing_if = "Progress::is_open")]
    pub state: Progress,
    /// The run or producer that last wrote to it. When that ends, the block is closed.
    pub by: Id,
    /// Block ids and slot names that must be there before this block shows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub depends_on: Vec<String>,
    /// Highlighted code and MathML from the gateway, keyed by a hash of their source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub typeset: Vec<(u64, Arc<str>)>,
}

/// The kinds of block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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

/// Whether more may come to a block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

/// A raster image.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Image {
    /// A `data:` URL.
    pub src: String,
    /// A description for those who cannot see it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub alt: String,
}

/// The status of a tool call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    /// The tool's name.
    pub name: String,
    /// How far the call has come.
    pub status: ToolStatus,
    /// What it was called with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub args: Option<Value>,
    /// What it gave back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
}

/// How far a tool call has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

/// An approval that an agent asks for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// What is to be approved.
    pub title: String,
    /// More about it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The answer, once there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved: Option<bool>,
}

/// Says that a run ended early. It holds no error text: that is for the operator's log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    /// The run.
    pub run: Id,
    /// How it ended.
    pub status: RunStatus,
}

/// One turn of one agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<usize>,
}

/// Whether a run is still going, or how it ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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

    /// Whether a viewer of the block may fetch the rows behind this `dataRef`.
    pub fn offers_data(&self, reference: &Value) -> bool {
        match self {
            Self::Component(component) => component.props.get("dataRef") == Some(reference),
            Self::Surface(surface) => surface.data_refs().any(|offered| offered == reference),
            _ => false,
        }
    }

    /// Whether it fetches rows as it renders.
    pub fn has_data_ref(&self) -> bool {
        match self {
            Self::Component(component) => component.props.get("dataRef").is_some(),
            Self::Surface(surface) => surface.data_refs().next().is_some(),
            _ => false,
        }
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
