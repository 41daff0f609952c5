//! Our inline parser against pulldown-cmark, on random syntax that both claim to read alike.

use fastrand::Rng;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::support::{outline, render};

const EMPHASIS: &[&str] =
    &["*", "*", "**", "***", "_", "_", "__", " ", " ", "a", "é", "ไม่", ".", "«", "€", "\u{a0}"];
const STRIKES: &[&str] = &[" ~~a", " ~~", "a~~ ", "~~ ", " *", "* ", "**", "_", " ", "a", "[", "]"];
const LINKS: &[&str] = &[
    "[",
    "[",
    "]",
    "]",
    "![",
    "](tel:1)",
    "](/a)",
    "[x]",
    "[]",
    "[SS  y]",
    "<tel:4>",
    "*",
    "_",
    "`",
    "a",
    " ",
    "\\]",
    "](data:image/png;base64,A)",
];
const TARGETS: &[&str] = &[
    "[a](tel:",
    "[a](<tel:",
    "(",
    ")",
    ")",
    ">",
    " ",
    " \"",
    "\"",
    " '",
    "'",
    "\\",
    "&amp;",
    "&",
    "1",
    "*",
    "`",
    "\nb",
];
const LITERALS: &[&str] = &[
    "`", "`", "``", "```", "\\", "\\", " ", "a", "*", "\nb", "  \nb", "&", "&#", "x", "41", "0",
    ";", "&copy;", "&ngE;", "&not", "&#xD800;", "<", "!",
];

const DEFINITIONS: &str = "\n\n[X]: tel:2\n[ẞ Y]: <tel:3> (t \\) &lt;)\n";

/// Whether `text` has something that we read otherwise on purpose.
fn departs(text: &str) -> bool {
    let is_product = |bytes: &[u8]| match bytes {
        [before, b'*', b'*', after, ..] => is_operand(*before, b')') && after.is_ascii_digit(),
        [before, b'*', after, ..] => is_operand(*before, b')') && is_operand(*after, b'('),
        _ => false,
    };
    (0..text.len()).any(|at| is_product(&text.as_bytes()[at..]))
        || ["\\(", "\\[", " \\\n", "~~~"].iter().any(|syntax| text.contains(syntax))
}

fn is_operand(byte: u8, bracket: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == bracket
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Paragraph,
    Link,
    Image,
}

/// The outline up to the end of the open tag, with our rules for what is live. `None` for raw HTML.
fn expected(events: &mut Parser<'_>, within: Within) -> Option<String> {
    let mut all = String::new();
    let wrap = |name: &str, inside: String| match within {
        Within::Image => inside,
        _ => format!("{name}({inside})"),
    };
    let detail = |title: &str| if title.is_empty() { String::new() } else { format!("[{title}]") };
    let is_live = |url: &str| within == Within::Paragraph && url.starts_with("tel:");
    while let Some(event) = events.next() {
        all += &match event {
            Event::Start(Tag::Paragraph) => wrap("p", expected(events, within)?),
            Event::Start(Tag::Emphasis) => wrap("em", expected(events, within)?),
            Event::Start(Tag::Strong) => wrap("strong", expected(events, within)?),
            Event::Start(Tag::Strikethrough) => wrap("del", expected(events, within)?),
            Event::Start(Tag::Link { dest_url, title, .. }) if is_live(&dest_url) => {
                wrap(&format!("a[{dest_url}]{}", detail(&title)), expected(events, Within::Link)?)
            }
            Event::Start(Tag::Link { .. }) => expected(events, within)?,
            Event::Start(Tag::Image { dest_url, title, .. }) => {
                let (alt, title) = (expected(events, Within::Image)?, detail(&title));
                let words = if alt.is_empty() { "Image" } else { &alt };
                match within {
                    Within::Image => alt,
                    _ if dest_url.starts_with("data:") => {
                        format!("img[{dest_url}][{alt}]{title}()")
                    }
                    _ if is_live(&dest_url) => format!("a[{dest_url}]{title}({words})"),
                    _ => words.into(),
                }
            }
            Event::End(_) => break,
            Event::Text(text) => text.to_string(),
            Event::Code(code) => wrap("code", code.to_string()),
            Event::SoftBreak => " ".into(),
            Event::HardBreak => "br()".into(),
            _ => return None,
        };
    }
    Some(all)
}

#[test]
fn inline_syntax_means_what_it_does_to_pulldown_cmark() {
    let mut rng = Rng::with_seed(5);
    for fragments in [EMPHASIS, STRIKES, LINKS, TARGETS, LITERALS] {
        let (mut compared, mut wrong) = (0, Vec::new());
        for _ in 0..5000 {
            let text: String =
                (0..rng.usize(1..14)).map(|_| fragments[rng.usize(..fragments.len())]).collect();
            let source = format!("w {text} z{DEFINITIONS}");
            let mut events = Parser::new_ext(&source, Options::ENABLE_STRIKETHROUGH);
            let theirs = expected(&mut events, Within::Paragraph).filter(|_| !departs(&source));
            let Some(theirs) = theirs else { continue };
            let ours = outline(&render(&source, false));
            compared += 1;
            if ours != theirs {
                wrong.push((text, ours, theirs));
            }
        }
        wrong.sort_by_key(|(text, ..)| text.len());
        wrong.truncate(5);
        assert!(wrong.is_empty(), "text, ours and theirs: {wrong:#?}");
        assert!(compared > 2500, "only {compared} texts of {fragments:?} were compared");
    }
}
