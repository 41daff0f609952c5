//! The markup for each kind of block.

use std::sync::Arc;

use crate::{
    Language,
    markdown::{
        Context, key,
        tree::{Alert, Block, Kind},
    },
    markup::{Element, Node, el},
};

/// A row is filled up with at most this many cells, so that short rows cannot multiply the output.
const MAX_PADDING: usize = 16;
/// With more sections than this a table has even columns, which the browser need not measure.
const LONG_TABLE: usize = 4;

/// The element for a block that only holds others, unless it has nothing to show.
pub fn container(block: &Block, mut children: Vec<Node>, cx: &Context<'_>) -> Option<Element> {
    let language = cx.settings.language;
    let mut element = match block.kind {
        Kind::Group { .. } | Kind::Paragraph if children.is_empty() => return None,
        Kind::Group { tag } => el(tag).class("agui-group"),
        Kind::Paragraph => el("p"),
        Kind::Plain { tag } | Kind::Heading { tag } => el(tag),
        Kind::Alert(kind) => alert(kind, language),
        Kind::List { start, loose, continued } => list(start, loose, continued),
        Kind::Item { done: None } => el("li"),
        Kind::Item { done: Some(done) } => task(done, language),
        Kind::Footnote { first } => el("div")
            .class("agui-footnote")
            .attr_if("id", first.then(|| footnote_id(&block.text, cx)))
            .child(el("span").class("agui-footnote-label").text(&block.text)),
        Kind::Table => return Some(table(children, language)),
        Kind::Row { columns } => {
            let missing = (columns - children.len()).min(MAX_PADDING);
            children.extend((0..missing).map(|_| el("td").into()));
            el("tr")
        }
        Kind::Cell { tag, class } => el(tag).attr_if("class", class),
        Kind::Root | Kind::Code | Kind::Formula | Kind::Run { .. } | Kind::Lines { .. } => {
            return None;
        }
    };
    element.children.append(&mut children);
    Some(element)
}

fn alert(kind: Alert, language: Language) -> Element {
    let (name, title) = match kind {
        Alert::Note => ("note", language.pick("Note", "说明")),
        Alert::Tip => ("tip", language.pick("Tip", "提示")),
        Alert::Important => ("important", language.pick("Important", "重要")),
        Alert::Warning => ("warning", language.pick("Warning", "警告")),
        Alert::Caution => ("caution", language.pick("Caution", "注意")),
    };
    el("blockquote").attr("data-alert", name).child(el("p").class("agui-alert-title").text(title))
}

/// Items hold paragraphs whether the list is loose or not, so that no text moves when it turns so.
fn list(start: Option<usize>, loose: bool, continued: bool) -> Element {
    el(if start.is_some() { "ol" } else { "ul" })
        .attr_if("start", start.filter(|start| *start != 1).map(|start| start.to_string()))
        .attr_if("data-continued", continued.then_some(""))
        .attr_if("data-loose", loose.then_some(""))
}

fn task(done: bool, language: Language) -> Element {
    let checkbox = el("input")
        .attr("type", "checkbox")
        .attr("disabled", "")
        .attr("aria-label", language.pick("Done", "已完成"))
        .attr_if("checked", done.then_some(""));
    el("li").class("agui-task").child(checkbox)
}

fn table(sections: Vec<Node>, language: Language) -> Element {
    let table = el("table").attr_if("data-long", (sections.len() > LONG_TABLE).then_some(""));
    scrollable(el("div").class("agui-table"), language.pick("Table", "表格"))
        .child(table.children(sections))
}

/// Lets the keyboard reach an element, to scroll it.
fn scrollable(element: Element, label: &str) -> Element {
    element.attr("tabindex", "0").attr("role", "group").attr("aria-label", label)
}

pub fn code_block(
    name: &str,
    html: Option<Arc<str>>,
    plain: Vec<Node>,
    language: Language,
) -> Element {
    let copy = el("button")
        .attr("type", "button")
        .class("agui-copy")
        .attr("data-agui-copy", "")
        .text(language.pick("Copy", "复制"));
    let label = el("span").class("agui-code-language").text(name);
    let mut code = el("code").children(plain);
    code.trusted_html = html;
    el("div")
        .class("agui-code")
        .child(el("div").class("agui-code-bar").child(label).child(copy))
        .child(scrollable(el("pre"), language.pick("Code", "代码")).child(code))
}

pub fn formula(
    tag: &'static str,
    display: bool,
    html: Option<Arc<str>>,
    plain: Vec<Node>,
) -> Element {
    let wrapper = el(tag)
        .class(if display { "agui-math agui-math-display" } else { "agui-math" })
        .attr_if("tabindex", display.then_some("0"));
    match html {
        Some(html) => wrapper.trusted_html(html),
        None => wrapper.child(el("code").children(plain)),
    }
}

pub fn footnote_id(label: &str, cx: &Context<'_>) -> String {
    [cx.id, "-note-", &key::footnote(label).to_string()].concat()
}
