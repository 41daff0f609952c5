//! Turns a tree of markup into lines.

use agui_view::{
    Language,
    markup::{Node, Parts},
};
use serde_json::Value;

use crate::{
    control,
    flow::{Flow, indent},
    html, table,
};

/// What serves only a pointer, a keyboard or a narrow screen.
const LEFT_OUT: [&str; 8] = [
    "agui-code-bar",
    "agui-icon-button",
    "agui-needs-script",
    "agui-pick",
    "agui-tools",
    "agui-add",
    "agui-chart-foot",
    "agui-plot",
];
/// The most bytes in a row of a surface that stays on one line.
const LONGEST_ROW: usize = 100;

#[derive(Clone, Copy)]
pub struct Layout {
    language: Language,
    /// Whether paragraphs stand an empty line apart, as in prose and unlike in a form.
    is_spaced: bool,
    /// Whether spans are parts of a sentence, and not boxes that a style sheet sets apart.
    is_prose: bool,
}

/// What the layout asks of an element.
pub trait Look {
    fn attr(&self, name: &str) -> Option<&str>;
    fn has_class(&self, class: &str) -> bool;
    /// The child elements.
    fn elements(&self) -> impl Iterator<Item = &Parts>;
    /// All the text in it, as it is.
    fn text(&self) -> String;
}

impl Look for Parts {
    fn attr(&self, name: &str) -> Option<&str> {
        self.attrs.iter().find(|(it, _)| *it == name).map(|(_, value)| value.as_str())
    }

    fn has_class(&self, class: &str) -> bool {
        self.attr("class").is_some_and(|all| all.split(' ').any(|it| it == class))
    }

    fn elements(&self) -> impl Iterator<Item = &Parts> {
        self.children.iter().filter_map(|child| match child {
            Node::Element(element) => Some(&**element),
            Node::Text(_) => None,
        })
    }

    fn text(&self) -> String {
        let text = |child: &Node| match child {
            Node::Element(element) => element.text(),
            Node::Text(text) => text.to_string(),
        };
        self.children.iter().map(text).collect()
    }
}

pub fn is_left_out(element: &Parts) -> bool {
    element.tag == "svg"
        || element.attr("hidden").is_some()
        || element.attr("aria-hidden") == Some("true")
        || LEFT_OUT.iter().any(|class| element.has_class(class))
}

impl Layout {
    pub fn new(language: Language) -> Self {
        Self { language, is_spaced: false, is_prose: false }
    }

    pub fn lines(self, nodes: &[Node]) -> Vec<String> {
        let mut flow = Flow::default();
        self.add_all(nodes, &mut flow);
        flow.finish()
    }

    pub fn line(self, element: &Parts) -> String {
        Self { is_spaced: false, ..self }.lines(&element.children).join(" ")
    }

    fn add_all(self, nodes: &[Node], flow: &mut Flow) {
        for node in nodes {
            match node {
                Node::Text(text) => flow.words(text),
                Node::Element(element) if is_left_out(element) => {}
                Node::Element(element) => self.add(element, flow),
            }
        }
    }

    fn add(self, element: &Parts, flow: &mut Flow) {
        let prose = Self { is_spaced: true, is_prose: true, ..self };
        let inside = || self.lines(&element.children);
        let lines = match element.tag {
            _ if element.has_class("agui-markdown") => prose.lines(&element.children),
            _ if element.has_class("agui-html") => {
                prose.lines(&html::parse(element.trusted_html.as_deref().unwrap_or_default()))
            }
            _ if element.has_class("agui-chart") => self.chart(element),
            _ if element.has_class("a2-row") => self.row(element),
            _ if element.has_class("agui-footnote") => self.footnote(element),
            _ if element.has_class("a2-item") => indent("- ", "  ", inside()),
            // Groups only help the browser, and a list or a paragraph may go on in the next.
            _ if element.has_class("agui-group") => return self.add_all(&element.children, flow),
            "agui-component" => own_component(element),
            "ul" | "ol" if element.attr("data-continued").is_some() => {
                return flow.join(self.list(element));
            }
            "ul" | "ol" => self.list(element),
            "table" => table::lines(element, self),
            "blockquote" => indent("> ", "> ", inside()),
            "pre" => {
                let margin = if self.is_prose { "    " } else { "" };
                indent(margin, margin, element.text().lines().map(Into::into).collect())
            }
            "dd" => indent("  ", "  ", inside()),
            "details" | "fieldset" => self.group(element),
            "hr" => vec!["---".into()],
            "p" | "div" | "form" | "figure" | "figcaption" | "section" | "article" | "header"
            | "footer" | "summary" | "legend" | "li" | "dl" | "dt" | "h1" | "h2" | "h3" | "h4"
            | "h5" | "h6" => inside(),
            _ => return self.add_inline(element, flow),
        };
        flow.block(lines, self.is_spaced);
    }

    fn add_inline(self, element: &Parts, flow: &mut Flow) {
        let mut between = |before: &str, after: &str| {
            flow.words(before);
            self.add_all(&element.children, flow);
            flow.words(after);
        };
        match element.tag {
            "br" => flow.words("\n"),
            "del" | "s" => between("~~", "~~"),
            "sup" => between("^", ""),
            "a" => {
                let href = element.attr("href").unwrap_or_default();
                let says_more = !href.starts_with('#') && !href.ends_with(&element.text());
                between(
                    "",
                    &if says_more && !href.is_empty() { format!(" ({href})") } else { "".into() },
                );
            }
            "img" => flow.item(&self.picture(element.attr("alt"))),
            _ if element.attr("role") == Some("img") => {
                flow.item(&self.picture(element.attr("title").or(element.attr("aria-label"))));
            }
            "button" | "input" | "label" | "progress" | "select" | "textarea" => {
                flow.item(&control::text(element, self));
            }
            _ if self.is_prose => between("", ""),
            _ => {
                flow.space();
                self.add_all(&element.children, flow);
                flow.space();
            }
        }
    }

    fn picture(self, description: Option<&str>) -> String {
        let word = self.language.pick("Image", "图片");
        match description.filter(|it| !it.is_empty()) {
            Some(description) => format!("[{word}: {description}]"),
            None => format!("[{word}]"),
        }
    }

    fn list(self, list: &Parts) -> Vec<String> {
        fn gather<'a>(parent: &'a Parts, items: &mut Vec<&'a Parts>) {
            for child in parent.elements() {
                if child.tag == "li" { items.push(child) } else { gather(child, items) }
            }
        }
        let (mut items, tight) = (Vec::new(), Self { is_spaced: false, ..self });
        gather(list, &mut items);
        let start: u32 = list.attr("start").and_then(|it| it.parse().ok()).unwrap_or(1);
        let item = |(item, number): (&Parts, u64)| {
            let mut marker = if list.tag == "ol" { format!("{number}. ") } else { "- ".into() };
            let (margin, mut content) = (" ".repeat(marker.len()), &item.children[..]);
            if let (true, [Node::Element(checkbox), rest @ ..]) =
                (item.has_class("agui-task"), content)
            {
                marker += &(control::text(checkbox, self) + " ");
                content = rest;
            }
            let lines = tight.lines(content);
            indent(&marker, &margin, if lines.is_empty() { vec![String::new()] } else { lines })
        };
        items.into_iter().zip(start.into()..).flat_map(item).collect()
    }

    /// What is under a caption is indented.
    fn group(self, group: &Parts) -> Vec<String> {
        let caption = group.elements().next().filter(|it| matches!(it.tag, "legend" | "summary"));
        let lines = self.lines(&group.children);
        if caption.is_some_and(|it| !self.line(it).is_empty()) {
            indent("", "  ", lines)
        } else {
            lines
        }
    }

    fn footnote(self, note: &Parts) -> Vec<String> {
        let label = note.elements().next().map_or_default(Look::text);
        indent(&format!("^{label} "), "   ", self.lines(note.children.get(1..).unwrap_or_default()))
    }

    /// A chart is the table that it has for screen readers.
    fn chart(self, chart: &Parts) -> Vec<String> {
        let table = chart.elements().find(|it| it.has_class("agui-unseen"));
        self.lines(&table.unwrap_or(chart).children)
    }

    fn row(self, row: &Parts) -> Vec<String> {
        let cells: Vec<_> = row.children.chunks(1).map(|child| self.lines(child)).collect();
        let is_flat = cells.iter().all(|lines| lines.len() <= 1);
        let lines = cells.concat();
        let fits = (1..=LONGEST_ROW).contains(&lines.iter().map(String::len).sum());
        if is_flat && fits { vec![lines.join("  ")] } else { lines }
    }
}

/// Only a page can draw an application's component, so this gives its name and its props.
fn own_component(element: &Parts) -> Vec<String> {
    let props: Value =
        element.attr("data-props").and_then(|it| it.parse().ok()).unwrap_or_default();
    let mut lines = vec![format!("[{}]", element.attr("data-component").unwrap_or_default())];
    for (name, value) in props.as_object().into_iter().flatten() {
        let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
        lines.extend(format!("{name}: {value}").lines().map(Into::into));
    }
    indent("", "  ", lines)
}
