//! The outline of a whole document as pulldown-cmark alone reads it.

use pulldown_cmark::{Alignment, Event, Options, Parser, Tag};

struct Open {
    name: String,
    inside: String,
    /// The inline content of a tight list's item, which has no paragraph of its own.
    bare: String,
}

pub fn outline(source: &str) -> String {
    let open = |name: &str| Open { name: name.into(), inside: String::new(), bare: String::new() };
    let mut stack = vec![open("")];
    let (mut columns, mut column, mut cell) = (Vec::new(), 0, "");
    for event in Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Start(tag) => {
                match &tag {
                    Tag::Table(alignments) => columns.clone_from(alignments),
                    Tag::TableHead => (column, cell) = (0, "th"),
                    Tag::TableRow => (column, cell) = (0, "td"),
                    Tag::TableCell => column += 1,
                    Tag::Paragraph => loosen(&mut stack),
                    _ => {}
                }
                let alignment = columns.get(column.max(1) - 1).copied();
                stack.push(open(&name(&tag, cell, alignment)));
            }
            Event::End(_) => {
                let mut done = stack.pop().expect("tags are balanced");
                done.add("", false);
                let is_inline =
                    ["em", "strong", "del", "a["].iter().any(|it| done.name.starts_with(it));
                let outline = match done.name.as_str() {
                    "pre" => format!("pre(code({}))", done.inside),
                    name if name.starts_with("td") && done.inside.is_empty() => "td()".into(),
                    name => format!("{name}({})", done.inside),
                };
                top(&mut stack).add(&outline, is_inline);
            }
            Event::Text(text) => top(&mut stack).add(&text, true),
            Event::Code(code) => top(&mut stack).add(&format!("code({code})"), true),
            Event::SoftBreak => top(&mut stack).add(" ", true),
            Event::HardBreak => top(&mut stack).add("br()", true),
            Event::Rule => top(&mut stack).add("hr()", false),
            other => panic!("the generator wrote {other:?}"),
        }
    }
    stack.remove(0).inside
}

fn top(stack: &mut [Open]) -> &mut Open {
    stack.last_mut().expect("the root stays")
}

fn loosen(stack: &mut [Open]) {
    if let [.., list, item] = stack
        && item.name == "li"
        && !list.name.ends_with("[loose]")
    {
        list.name += "[loose]";
    }
}

impl Open {
    fn add(&mut self, outline: &str, is_inline: bool) {
        if is_inline && self.name == "li" {
            return self.bare.push_str(outline);
        }
        if !self.bare.is_empty() {
            self.inside += &format!("p({})", std::mem::take(&mut self.bare));
        }
        self.inside += outline;
    }
}

fn name(tag: &Tag<'_>, cell: &str, alignment: Option<Alignment>) -> String {
    match tag {
        Tag::Paragraph => "p".into(),
        Tag::Heading { level, .. } => level.to_string(),
        Tag::BlockQuote(_) => "blockquote".into(),
        Tag::CodeBlock(_) => "pre".into(),
        Tag::List(None) => "ul".into(),
        Tag::List(Some(1)) => "ol".into(),
        Tag::List(Some(start)) => format!("ol[{start}]"),
        Tag::Item => "li".into(),
        Tag::Table(_) => "table".into(),
        Tag::TableHead | Tag::TableRow => "tr".into(),
        Tag::TableCell if alignment == Some(Alignment::Center) => format!("{cell}[agui-center]"),
        Tag::TableCell if alignment == Some(Alignment::Right) => format!("{cell}[agui-right]"),
        Tag::TableCell => cell.into(),
        Tag::Emphasis => "em".into(),
        Tag::Strong => "strong".into(),
        Tag::Strikethrough => "del".into(),
        Tag::Link { dest_url, title, .. } if title.is_empty() => format!("a[{dest_url}]"),
        Tag::Link { dest_url, title, .. } => format!("a[{dest_url}][{title}]"),
        other => panic!("the generator wrote {other:?}"),
    }
}
