//! Streaming Markdown.

mod snippet;

use std::sync::Arc;

use pulldown_cmark::{Event, Parser, Tag};
pub use snippet::{Scanner, Snippet, SnippetKind};

use crate::{
    Settings,
    markup::{Node, el},
};

/// Renders one block of Markdown as it grows.
#[derive(Default)]
pub struct Markdown {
    nodes: Vec<Node>,
}

/// All that a rendering depends on besides the text.
pub struct Context<'a> {
    /// Whether more text may come.
    pub streaming: bool,
    /// The gateway's HTML for [`Snippet`]s, by key. It only grows.
    pub typeset: &'a [(u64, Arc<str>)],
    /// The page's settings. They never change.
    pub settings: &'a Settings,
    /// Unique on the page, for the anchors of footnotes.
    pub id: &'a str,
}

impl Markdown {
    /// Renders `source`, the block's whole text, which only grows between calls.
    pub fn render(&mut self, source: &str, _cx: &Context<'_>) -> Vec<Node> {
        let mut open = vec![el("div")];
        for event in Parser::new(source) {
            let node = match event {
                Event::Start(tag) => {
                    open.push(el(match tag {
                        Tag::Paragraph => "p",
                        Tag::Strong => "strong",
                        Tag::Emphasis => "em",
                        Tag::Link { .. } | Tag::Image { .. } => "span",
                        _ => "div",
                    }));
                    None
                }
                Event::End(_) => open.pop().map(Node::from),
                Event::Code(code) => Some(el("code").text(&code).into()),
                Event::Text(text) | Event::Html(text) | Event::InlineHtml(text) => {
                    Some(Node::Text((&*text).into()))
                }
                _ => Some(Node::Text("\n".into())),
            };
            if let Some((parent, node)) = open.last_mut().zip(node) {
                parent.push(node);
            }
        }
        self.nodes = open.pop().map(|root| root.children).unwrap_or_default();
        self.nodes.clone()
    }
}
