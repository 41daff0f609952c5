//! Short texts that are complete, such as the labels of a surface.

use super::{Context, Markdown, blocks::list_marker};
use crate::{Settings, markup::Node};

/// Renders a complete text and keeps nothing. Plain words cost one look at their bytes.
///
/// A text that is one paragraph gives only that paragraph's content, so that it fits in a button
/// or a heading; [`is_inline`] tells. Code and formulas show their source. `id` is as in
/// [`Context`].
///
/// ```
/// use agui_view::{Settings, markdown};
///
/// let nodes = markdown::render("**Total**", &Settings::default(), "a1");
/// assert_eq!(nodes[0].to_string(), "<strong>Total</strong>");
/// assert!(markdown::is_inline(&nodes));
/// assert!(!markdown::is_inline(&markdown::render("# Total", &Settings::default(), "a1")));
/// ```
pub fn render(text: &str, settings: &Settings, id: &str) -> Vec<Node> {
    if is_plain(text) {
        return vec![Node::Text(text.into())];
    }
    let cx = Context { streaming: false, typeset: &[], settings, id };
    let nodes = Markdown::default().render(text, &cx);
    if let [Node::Element(group)] = &nodes[..]
        && let [Node::Element(block)] = &group.children[..]
        && block.tag == "p"
    {
        return block.children.clone();
    }
    nodes
}

/// Whether what [`render`] gave is the content of a line, and not blocks that need a `div`.
pub fn is_inline(nodes: &[Node]) -> bool {
    !matches!(nodes.first(), Some(Node::Element(first)) if first.tag == "div")
}

/// Whether `text` surely shows as it is written.
fn is_plain(text: &str) -> bool {
    let mut previous = 0;
    let is_syntax = |byte: u8| match (std::mem::replace(&mut previous, byte), byte) {
        (_, ..b' ' | b'*' | b'_' | b'~' | b'`' | b'$' | b'\\' | b'[' | b'<' | b'&' | b'@') => true,
        // The ends of "https:/" and "www."
        (b':', b'/') | (b'w' | b'W', b'.') => true,
        _ => false,
    };
    text.starts_with(|c| !matches!(c, ' ' | '#' | '>' | '-' | '\u{feff}'))
        && !text.ends_with(' ')
        && list_marker(text).is_none()
        && !text.bytes().any(is_syntax)
}
