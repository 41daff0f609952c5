//! Markdown that is rendered as it streams.
//!
//! `blocks` follows the block structure a line at a time, into a `tree` whose leaves are short.
//! `inline` parses a leaf, and `view` renders only the blocks that changed. A token therefore costs
//! the same wherever it falls.

mod blocks;
mod inline;
mod key;
mod once;
mod snippet;
mod tree;
mod unicode;
mod view;

use std::sync::Arc;

pub use once::{is_inline, render};
pub use snippet::{Scanner, Snippet, SnippetKind};

use crate::{Settings, markup::Node};

/// The white space within a line.
const SPACE: [char; 2] = [' ', '\t'];

/// Renders one block of Markdown as it grows.
///
/// The result depends only on the arguments of the latest call. Earlier calls make it cheaper, and
/// nodes that have not changed are the same allocations as before.
///
/// ```
/// use agui_view::{Settings, markdown::{Context, Markdown}};
///
/// let cx = Context { streaming: true, typeset: &[], settings: &Settings::default(), id: "a1" };
/// let nodes = Markdown::default().render("Sales are **up", &cx);
/// assert_eq!(
///     nodes[0].to_string(),
///     r#"<div class="agui-group"><p>Sales are <strong>up</strong></p></div>"#
/// );
/// ```
#[derive(Default)]
pub struct Markdown {
    document: blocks::Document,
    view: view::View,
}

/// All that a rendering depends on besides the text.
pub struct Context<'a> {
    /// Whether more text may come, so that half-written syntax is shown as if it were complete.
    pub streaming: bool,
    /// The gateway's HTML for [`Snippet`]s, by key. Between calls it only grows, at its end.
    pub typeset: &'a [(u64, Arc<str>)],
    /// The page's settings. They never change.
    pub settings: &'a Settings,
    /// Unique on the page, for the anchors of footnotes. It never changes.
    pub id: &'a str,
}

impl Markdown {
    /// Renders `source`, the block's whole text, which only grows between calls.
    pub fn render(&mut self, source: &str, cx: &Context<'_>) -> Vec<Node> {
        self.document.read(source, cx.streaming);
        self.view.render(&mut self.document, cx, &mut |_| {})
    }
}
