//! Ways to render Markdown and to look at the result.

use std::sync::{Arc, LazyLock};

use agui_view::{
    MediaPolicy, Settings,
    markdown::{Context, Markdown},
    markup::{Node, Parts},
};
use scraper::{ElementRef, Html};

static SETTINGS: LazyLock<Settings> = LazyLock::new(|| Settings {
    media: MediaPolicy { origins: vec!["https://cdn.example.com".into()] },
    ..Settings::default()
});

pub fn context(streaming: bool, typeset: &[(u64, Arc<str>)]) -> Context<'_> {
    Context { streaming, typeset, settings: &SETTINGS, id: "m" }
}

pub fn render(source: &str, streaming: bool) -> Vec<Node> {
    Markdown::default().render(source, &context(streaming, &[]))
}

/// Every beginning of `source`, from its first character to the whole.
pub fn prefixes(source: &str) -> impl Iterator<Item = &str> {
    source.char_indices().map(|(at, c)| &source[..at + c.len_utf8()])
}

pub fn html(nodes: &[Node]) -> String {
    nodes.iter().map(Node::to_string).collect()
}

pub fn text(nodes: &[Node]) -> String {
    let text_of = |node: &Node| match node {
        Node::Text(text) => text.to_string(),
        Node::Element(element) if element.tag == "button" => String::new(),
        Node::Element(element) => text(&element.children),
    };
    nodes.iter().map(text_of).collect()
}

pub fn attr<'a>(element: &'a Parts, name: &str) -> Option<&'a str> {
    element.attrs.iter().find(|(key, _)| *key == name).map(|(_, value)| value.as_str())
}

/// The tree in brief, as `p(a em(b))`, without what only serves layout.
pub fn outline(nodes: &[Node]) -> String {
    let outline_of = |node: &Node| match node {
        Node::Text(text) => text.to_string(),
        Node::Element(element) => outline_element(element),
    };
    nodes.iter().map(outline_of).collect()
}

fn outline_element(element: &Parts) -> String {
    let inside = match &element.trusted_html {
        Some(html) => html.to_string(),
        None => outline(&element.children),
    };
    let name = match (element.tag, attr(element, "class")) {
        (_, Some("agui-code-bar")) => return String::new(),
        (_, Some("agui-math")) => "math",
        (_, Some("agui-math agui-math-display")) => "display",
        (_, Some("agui-footnote")) => "footnote",
        ("div" | "span" | "thead" | "tbody", _) => return inside,
        (tag, _) => tag,
    };
    let details = ["href", "src", "alt", "title", "start", "data-alert"]
        .into_iter()
        .filter_map(|name| attr(element, name))
        .chain(is_visibly_loose(element).then_some("loose"))
        .chain(attr(element, "checked").map(|_| "checked"))
        .chain(attr(element, "class").filter(|_| matches!(name, "td" | "th")));
    format!("{name}{}({inside})", details.map(|detail| format!("[{detail}]")).collect::<String>())
}

/// The parser's events show that a list is loose only by the paragraphs in its items.
fn is_visibly_loose(list: &Parts) -> bool {
    fn elements(parent: &Parts) -> impl Iterator<Item = &Parts> {
        parent.children.iter().filter_map(|node| match node {
            Node::Element(element) => Some(&**element),
            Node::Text(_) => None,
        })
    }
    attr(list, "data-loose").is_some() && elements(list).flat_map(elements).any(|it| it.tag == "p")
}

#[track_caller]
pub fn assert_outlines(streaming: bool, examples: &[(&str, &str)]) {
    let wrong: Vec<_> = examples
        .iter()
        .map(|(source, expected)| (source, outline(&render(source, streaming)), expected))
        .filter(|(_, actual, expected)| actual != *expected)
        .collect();
    assert!(wrong.is_empty(), "source, actual and expected: {wrong:#?}");
}

/// Checks what hydration assumes: a browser parses the HTML into exactly this tree.
#[track_caller]
pub fn assert_hydrates(nodes: &[Node], source: &str) {
    fn same(nodes: &[Node], parsed: ElementRef<'_>) -> bool {
        nodes.len() == parsed.children().count()
            && nodes.iter().zip(parsed.children()).all(|(node, parsed)| match node {
                Node::Text(text) => parsed.value().as_text().is_some_and(|it| **it == **text),
                Node::Element(element) => ElementRef::wrap(parsed).is_some_and(|it| {
                    it.value().name() == element.tag && same(&element.children, it)
                }),
            })
    }
    let html = html(nodes);
    assert!(same(nodes, Html::parse_fragment(&html).root_element()), "{source:?} gives {html}");
}
