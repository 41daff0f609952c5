//! What a block takes from outside itself. Each look is noted, so that a change reaches the block.

use std::sync::Arc;

use super::{View, elements};
use crate::{
    markdown::{
        Context, Snippet, SnippetKind, blocks::Definitions, inline::Target, key, tree::Id, unicode,
    },
    markup::{Element, Node, el},
};

pub struct Lookup<'a> {
    pub cx: &'a Context<'a>,
    pub(super) definitions: &'a Definitions,
    pub(super) view: &'a mut View,
    pub(super) wanted: &'a mut dyn FnMut(Snippet),
    /// The block that is being rendered.
    pub(super) block: Id,
}

impl<'a> Lookup<'a> {
    fn depend_on(&mut self, key: u64) {
        let blocks = self.view.dependents.entry(key).or_default();
        if let Err(at) = blocks.binary_search(&self.block) {
            blocks.insert(at, self.block);
        }
    }

    pub fn definition(&mut self, key: u64) -> Option<&'a Target> {
        self.depend_on(key);
        self.definitions.get(key)
    }

    /// The gateway's HTML for a snippet. There is none for an empty source.
    pub(super) fn typeset(&mut self, kind: SnippetKind, source: &str) -> Option<Arc<str>> {
        if source.is_empty() {
            return None;
        }
        let key = key::snippet(&kind, source);
        self.depend_on(key);
        let html = self.view.typeset.get(&key).cloned();
        if html.is_none() {
            (self.wanted)(Snippet { key, kind, source: source.into() });
        }
        html
    }

    pub fn inline_formula(&mut self, tex: &str, display: bool, closed: bool) -> Element {
        let kind = if display { SnippetKind::DisplayMath } else { SnippetKind::InlineMath };
        let html = if closed { self.typeset(kind, tex) } else { None };
        elements::formula("span", display, html, vec![Node::Text(tex.into())])
    }

    /// The mark that refers to a footnote, unless there is no such footnote.
    pub fn footnote_reference(&mut self, label: &str, in_link: bool) -> Option<Element> {
        let mark = el("sup").class("agui-footnote-mark");
        if self.definition(key::footnote(label)).is_some() {
            let href = ["#", &elements::footnote_id(label, self.cx)].concat();
            return Some(if in_link {
                mark.text(label)
            } else {
                mark.child(el("a").attr("href", href).text(label))
            });
        }
        // Footnotes come last, so a mark is taken on trust until then. "[^a-z]" is a pattern.
        self.depend_on(key::STREAMING);
        (self.cx.streaming && label.chars().all(unicode::is_word)).then(|| mark.text(label))
    }
}
