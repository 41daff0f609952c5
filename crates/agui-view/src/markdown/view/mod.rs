//! Renders the blocks that changed, and keeps the nodes of the others.

mod elements;
mod lookup;

use std::{collections::HashMap, sync::Arc};

pub use lookup::Lookup;

use super::{
    Context, Snippet, SnippetKind,
    blocks::{Document, Tip},
    inline, key,
    tree::{Id, Kind, ROOT, Tree},
};
use crate::markup::{Element, Node, el};

/// A longer line that begins with a pipe is shown without waiting to see if it heads a table.
const LONGEST_HEADER: usize = 2048;

/// What the last rendering depended on, besides the blocks themselves.
#[derive(Default)]
pub struct View {
    typeset: HashMap<u64, Arc<str>>,
    typeset_len: usize,
    /// The blocks that looked up each key, found or not, in order.
    dependents: HashMap<u64, Vec<Id>>,
    streaming: bool,
    tip: Option<Tip>,
}

impl View {
    /// Renders `document`. Snippets that are rendered without their HTML are passed to `wanted`.
    pub fn render(
        &mut self,
        document: &mut Document,
        cx: &Context<'_>,
        wanted: &mut dyn FnMut(Snippet),
    ) -> Vec<Node> {
        self.invalidate(document, cx);
        let Document { tree, definitions, .. } = document;
        let lookup = Lookup { cx, definitions, view: self, wanted, block: ROOT };
        Renderer { tree, lookup }.children(ROOT)
    }

    fn invalidate(&mut self, document: &mut Document, cx: &Context<'_>) {
        let mut changed = std::mem::take(&mut document.definitions.changed);
        for (key, html) in cx.typeset.iter().skip(self.typeset_len) {
            self.typeset.insert(*key, html.clone());
            changed.push(*key);
        }
        self.typeset_len = cx.typeset.len();
        if std::mem::replace(&mut self.streaming, cx.streaming) != cx.streaming {
            changed.push(key::STREAMING);
        }
        for key in changed {
            for id in self.dependents.remove(&key).unwrap_or_default() {
                document.tree.invalidate(id);
            }
        }

        let tip = document.tip().filter(|_| cx.streaming);
        if tip != self.tip {
            [tip, self.tip].iter().flatten().for_each(|tip| document.tree.invalidate(tip.id));
            self.tip = tip;
        }
    }
}

struct Renderer<'a> {
    tree: &'a mut Tree,
    lookup: Lookup<'a>,
}

impl Renderer<'_> {
    fn children(&mut self, id: Id) -> Vec<Node> {
        let mut nodes = Vec::with_capacity(self.tree[id].children.len());
        for index in 0..self.tree[id].children.len() {
            let child = self.tree[id].children[index];
            if self.tree[child].nodes.is_none() {
                let rendered = self.block(child);
                self.tree.remember(child, rendered);
            }
            nodes.extend_from_slice(self.tree[child].nodes.as_deref().unwrap_or_default());
        }
        nodes
    }

    fn block(&mut self, id: Id) -> Vec<Node> {
        let tip = self.lookup.view.tip.filter(|tip| tip.id == id);
        let element = match self.tree[id].kind {
            Kind::Run { after: None } => return self.run(id, None, tip),
            Kind::Run { after } => Some(el("span").children(self.run(id, after, tip))),
            Kind::Lines { first: true } => {
                return el("span").text(&self.tree[id].text).children.clone();
            }
            Kind::Lines { first: false } => {
                Some(el("span").class("agui-group").text(&self.tree[id].text))
            }
            Kind::Code | Kind::Formula => Some(self.verbatim(id, tip.is_none())),
            _ => {
                let children = self.children(id);
                elements::container(&self.tree[id], children, self.lookup.cx)
            }
        };
        element.map(Node::from).into_iter().collect()
    }

    fn run(&mut self, id: Id, after: Option<char>, tip: Option<Tip>) -> Vec<Node> {
        self.lookup.block = id;
        let block = &self.tree[id];
        let Some(tip) = tip else {
            return inline::render(&block.text, after, false, &mut self.lookup);
        };
        let text = tip.hidden_from.and_then(|end| block.text.get(..end)).unwrap_or(&block.text);
        let (above, line) = text.rsplit_once('\n').unwrap_or(("", text));
        let may_head_table = line.starts_with('|')
            && line.len() < LONGEST_HEADER
            && matches!(self.tree[block.parent].kind, Kind::Paragraph | Kind::Group { .. });
        let text = match (may_head_table, tip.line_ended) {
            (true, _) => [above, "\n"],
            (false, true) => [text, "\n"],
            (false, false) => [text, ""],
        };
        inline::render(&text.concat(), after, true, &mut self.lookup)
    }

    /// Renders a code block or a display formula, typeset if it is `closed` and its HTML has come.
    fn verbatim(&mut self, id: Id, closed: bool) -> Element {
        self.lookup.block = id;
        let is_formula = self.tree[id].kind == Kind::Formula;
        let language = self.tree[id].text.clone();
        let mut source = String::new();
        if closed && (is_formula || !language.is_empty()) {
            self.tree.collect_text(id, &mut source);
        }
        let html = if is_formula {
            self.lookup.typeset(SnippetKind::DisplayMath, source.trim())
        } else {
            self.lookup.typeset(SnippetKind::Code { language: language.clone() }, &source)
        };
        let plain = if html.is_none() { self.children(id) } else { Vec::new() };
        if is_formula {
            elements::formula("div", true, html, plain)
        } else {
            elements::code_block(&language, html, plain, self.lookup.cx.settings.language)
        }
    }
}
