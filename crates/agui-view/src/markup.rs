//! The tree that every view renders to, and its form as HTML.
//!
//! Tag and attribute names are `&'static str`, so nothing that an agent sends can become one.

use std::{
    fmt,
    ops::{Deref, DerefMut},
    sync::Arc,
};

/// A piece of a page. Clones share their content, and the browser skips a subtree that is the same
/// allocation as last time, so a view that keeps its finished nodes pays only for what changed.
#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// Text. It is never empty and never next to other text, as in a parsed document.
    Text(Arc<str>),
    /// An element.
    Element(Arc<Parts>),
}

/// An HTML or SVG element. Start one with [`el`].
// It is one pointer, because passing the parts from call to call made views far larger in wasm.
#[derive(Clone, Debug, PartialEq)]
pub struct Element(Arc<Parts>);

/// What an [`Element`] holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parts {
    /// The tag name.
    pub tag: &'static str,
    /// Identifies the element among its siblings, so that it keeps its DOM node when they change.
    pub key: Option<Arc<str>>,
    /// The attributes, in order.
    pub attrs: Vec<(&'static str, String)>,
    /// The children. Empty when `trusted_html` is set.
    pub children: Vec<Node>,
    /// Content that the gateway has cleaned or generated, used as it is.
    pub trusted_html: Option<Arc<str>>,
    /// Whether the content is in the DOM only, as the server rendered it, and not in this tree.
    pub adopted: bool,
}

/// Starts an element.
///
/// ```
/// use agui_view::markup::{Node, el};
///
/// let node: Node = el("p").class("note").text("1 < 2").into();
/// assert_eq!(node.to_string(), r#"<p class="note">1 &lt; 2</p>"#);
/// ```
pub fn el(tag: &'static str) -> Element {
    Element(Arc::new(Parts { tag, ..Parts::default() }))
}

impl Deref for Element {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

impl DerefMut for Element {
    fn deref_mut(&mut self) -> &mut Parts {
        Arc::make_mut(&mut self.0)
    }
}

impl Element {
    /// Sets the key.
    #[must_use]
    pub fn key(mut self, key: impl Into<Arc<str>>) -> Self {
        self.key = Some(key.into());
        self
    }

    /// Adds an attribute.
    #[must_use]
    pub fn attr(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.attrs.push((name, value.into()));
        self
    }

    /// Adds an attribute if there is a value.
    #[must_use]
    pub fn attr_if(self, name: &'static str, value: Option<impl Into<String>>) -> Self {
        match value {
            Some(value) => self.attr(name, value),
            None => self,
        }
    }

    /// Adds the `class` attribute.
    #[must_use]
    pub fn class(self, class: &'static str) -> Self {
        self.attr("class", class)
    }

    /// Adds text.
    #[must_use]
    pub fn text(self, text: &str) -> Self {
        self.child(Node::Text(text.into()))
    }

    /// Adds a child.
    #[must_use]
    pub fn child(mut self, child: impl Into<Node>) -> Self {
        self.push(child.into());
        self
    }

    /// Adds children. An `Option` adds one or none.
    #[must_use]
    pub fn children(mut self, children: impl IntoIterator<Item = impl Into<Node>>) -> Self {
        children.into_iter().for_each(|child| self.push(child.into()));
        self
    }

    /// Sets HTML that the gateway has cleaned or generated as the content.
    #[must_use]
    pub fn trusted_html(mut self, html: impl Into<Arc<str>>) -> Self {
        self.trusted_html = Some(html.into());
        self
    }
}

impl Parts {
    /// Adds a child in place. Text joins the text before it, which copies both.
    pub fn push(&mut self, child: Node) {
        match (self.children.last_mut(), &child) {
            (_, Node::Text(text)) if text.is_empty() => {}
            (Some(Node::Text(last)), Node::Text(text)) => *last = [&**last, text].concat().into(),
            _ => self.children.push(child),
        }
    }

    /// Appends what stands between the tags to `out` as HTML.
    pub fn write_content(&self, out: &mut String) {
        out.push_str(self.trusted_html.as_deref().unwrap_or_default());
        self.children.iter().for_each(|child| child.write_html(out));
    }

    fn write_html(&self, out: &mut String) {
        out.extend(["<", self.tag]);
        for (name, value) in &self.attrs {
            out.extend([" ", name, "=\""]);
            escape(value, true, out);
            out.push('"');
        }
        out.push('>');
        match self.tag {
            "br" | "col" | "hr" | "img" | "input" | "source" | "wbr" => return,
            // The parser drops one newline after these tags, which must not be the content's own.
            "pre" | "textarea" if matches!(self.children.first(), Some(Node::Text(_))) => {
                out.push('\n');
            }
            _ => {}
        }
        self.write_content(out);
        out.extend(["</", self.tag, ">"]);
    }
}

impl From<Element> for Node {
    fn from(element: Element) -> Self {
        Self::Element(element.0)
    }
}

impl Node {
    /// Whether two nodes are one allocation.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(one), Self::Text(other)) => Arc::ptr_eq(one, other),
            (Self::Element(one), Self::Element(other)) => Arc::ptr_eq(one, other),
            _ => false,
        }
    }

    /// Appends the node to `out` as HTML.
    pub fn write_html(&self, out: &mut String) {
        match self {
            Self::Text(text) => escape(text, false, out),
            Self::Element(element) => element.write_html(out),
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut html = String::new();
        self.write_html(&mut html);
        f.write_str(&html)
    }
}

/// Escapes all that the HTML parser would change, so that parsed text has the length of the tree's.
fn escape(text: &str, quoted: bool, out: &mut String) {
    let mut written = 0;
    for (at, byte) in text.bytes().enumerate() {
        let entity = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' if quoted => "&quot;",
            b'\r' => "&#13;",
            0 => "\u{fffd}",
            _ => continue,
        };
        out.extend([&text[written..at], entity]);
        written = at + 1;
    }
    out.push_str(&text[written..]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_in_text_and_attributes_stays_text() {
        let node = Node::from(el("textarea").attr("title", "\"><b>").text("</textarea><b>"));
        assert_eq!(
            node.to_string(),
            "<textarea title=\"&quot;&gt;&lt;b&gt;\">\n&lt;/textarea&gt;&lt;b&gt;</textarea>"
        );
    }

    #[test]
    fn neighbouring_text_is_one_node() {
        assert_eq!(el("p").text("你").text("").text("好"), el("p").text("你好"));
    }
}
