//! The view of each kind of block.
//!
//! To add a kind, give it a module here and an arm in [`format`] and [`Memory::render`]. What it
//! keeps between renderings goes in [`Memory`]. A kind that users work in is a widget, which
//! [`interactive`] lists.

mod form;
mod interactive;
mod plain;
mod tool;

use std::{
    cell::{Cell, RefCell},
    ptr,
    rc::Rc,
    sync::Arc,
};

use agui_protocol::{Block, Content, Id, Progress, Revision, SlotName};

pub use self::interactive::Act;
use self::{interactive::Interactive, plain::Plain};
use crate::{
    Address, Settings,
    markdown::{self, Markdown},
    markup::{Element, Node, el},
    widget::{Effect, Host},
};

/// What all blocks of a slot render with.
pub(crate) struct Scope {
    pub slot: SlotName,
    pub address: Address,
    pub settings: Settings,
    pub host: Rc<dyn Host>,
    /// Tells the DOM ids of two views of one slot apart.
    pub instance: u64,
    /// What widgets have asked for, each with its block's id.
    pub effects: RefCell<Vec<(Id, Effect)>>,
    pub has_widgets: Cell<bool>,
}

/// One block's last rendering.
pub(crate) struct BlockView {
    id: Id,
    source: Source,
    memory: Memory,
    interactive: Option<Box<Interactive>>,
    node: Node,
    busy: bool,
}

/// What a rendering was made from.
enum Source {
    /// The server's copy, whose revisions mean nothing here.
    Server(Arc<Block>),
    Revision(Revision),
}

/// What the kinds keep between renderings, for as long as their block only grows.
#[derive(Default)]
struct Memory {
    markdown: Option<Box<Markdown>>,
    plain: Plain,
}

impl BlockView {
    pub fn new(block: &Block, revision: Revision, scope: &Scope) -> Self {
        let (mut memory, mut interactive) = Default::default();
        let node = render(block, revision, scope, &mut memory, &mut interactive);
        let source = Source::Revision(revision);
        Self { id: block.id.clone(), source, memory, interactive, node, busy: is_busy(block) }
    }

    /// Holds a block's HTML alone, which is far smaller than its tree. It is not for updating.
    pub fn written(block: &Block, revision: Revision, scope: &Scope) -> Self {
        let mut view = Self::new(block, revision, scope);
        if let Node::Element(parts) = &view.node {
            let mut html = String::new();
            parts.write_content(&mut html);
            view.node = frame(block).trusted_html(html).into();
        }
        Self { memory: Memory::default(), interactive: None, ..view }
    }

    /// Stands for a block that the server has rendered.
    pub fn adopted(block: Arc<Block>) -> Self {
        let mut element = frame(&block);
        element.adopted = true;
        Self {
            id: block.id.clone(),
            node: element.into(),
            busy: is_busy(&block),
            source: Source::Server(block),
            memory: Memory::default(),
            interactive: None,
        }
    }

    /// Gives whether the node has changed.
    pub fn update(&mut self, block: &Block, revision: Revision, scope: &Scope) -> bool {
        let changed = match &self.source {
            Source::Revision(last) if *last == revision => return false,
            Source::Revision(last) if last.written == revision.written => true,
            Source::Revision(_) => {
                self.memory = Memory::default();
                true
            }
            Source::Server(copy) => {
                self.interactive = Interactive::new(block, scope).map(Box::new);
                self.interactive.is_some() || !ptr::eq(&**copy, block) && **copy != *block
            }
        };
        self.source = Source::Revision(revision);
        if changed {
            self.node = render(block, revision, scope, &mut self.memory, &mut self.interactive);
            self.busy = is_busy(block);
        }
        changed
    }

    /// Lets `act` work on the block's widget, if it has one, and renders that again.
    pub fn act(&mut self, block: &Block, revision: Revision, scope: &Scope, act: Act<'_>) {
        self.update(block, revision, scope);
        if let Some(interactive) = &mut self.interactive {
            interactive.act(block, revision, scope, act);
            self.node = render(block, revision, scope, &mut self.memory, &mut self.interactive);
        }
    }

    pub fn id(&self) -> &Id {
        &self.id
    }

    pub fn node(&self) -> Node {
        self.node.clone()
    }

    pub fn is_busy(&self) -> bool {
        self.busy
    }
}

fn render(
    block: &Block,
    revision: Revision,
    scope: &Scope,
    memory: &mut Memory,
    interactive: &mut Option<Box<Interactive>>,
) -> Node {
    if let Some(refusal) = crate::form::refusal(block, scope) {
        *memory = Memory::default();
        return frame(block).child(refusal).into();
    }
    if !interactive.as_ref().is_some_and(|it| it.fits(block)) {
        *interactive = Interactive::new(block, scope).map(Box::new);
    }
    let content = match interactive {
        Some(interactive) => interactive.render(block, revision, scope),
        None => memory.render(block, scope),
    };
    frame(block).child(content).into()
}

impl Memory {
    fn render(&mut self, block: &Block, scope: &Scope) -> Element {
        let language = scope.settings.language;
        match &block.content {
            Content::Plain(text) => el("div").class("agui-plain").children(self.plain.render(text)),
            Content::Markdown(text) => {
                let context = markdown::Context {
                    streaming: block.state.is_open(),
                    typeset: &block.typeset,
                    settings: &scope.settings,
                    id: &[scope.slot.as_str(), ":", &block.id].concat(),
                };
                let nodes = self.markdown.get_or_insert_default().render(text, &context);
                el("div").class("agui-markdown").children(nodes)
            }
            Content::Html(html) => el("div").class("agui-html").trusted_html(html.as_str()),
            Content::Image(image) => el("img")
                .class("agui-image")
                .attr_if("src", Some(&image.src).filter(|src| scope.settings.media.allows(src)))
                .attr("alt", &image.alt),
            Content::Reasoning(text) => {
                tool::reasoning(self.plain.render(text), block.state.is_open(), language)
            }
            Content::Tool(tool) => tool::render(tool, language),
            Content::Question(question) => form::question(block, question, scope),
            Content::Prompt(text) => el("p").class("agui-prompt").attr("dir", "auto").text(text),
            Content::Notice(notice) => form::notice(block, notice, scope),
            _ => el("div"),
        }
    }
}

/// The element around every block.
fn frame(block: &Block) -> Element {
    let state = match block.state {
        Progress::Open => "open",
        Progress::Paused => "paused",
        Progress::Done => "done",
        Progress::Stopped => "stopped",
    };
    el("div")
        .key(block.id.clone())
        .class("agui-block")
        .attr("data-block-id", &*block.id)
        .attr("data-format", format(&block.content))
        .attr("data-state", state)
}

fn format(content: &Content) -> &'static str {
    match content {
        Content::Plain(_) => "text/plain",
        Content::Markdown(_) => "text/markdown",
        Content::Html(_) => "text/html",
        Content::Reasoning(_) => "reasoning",
        Content::Image(_) => "image",
        Content::Tool(_) => "tool",
        Content::Question(_) => "question",
        Content::Form(_) => "form",
        Content::Component(_) => "component",
        Content::Surface(_) => "surface",
        Content::Prompt(_) => "prompt",
        Content::Notice(_) => "notice",
        Content::Run(_) => "run",
    }
}

fn is_busy(block: &Block) -> bool {
    let is_written = block.content.text().is_some() || matches!(block.content, Content::Tool(_));
    is_written && block.state.is_open()
}
