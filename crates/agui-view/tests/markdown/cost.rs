//! A token costs the same anywhere, and finished content stays where it is.

use std::sync::Arc;

use agui_view::{markdown::Markdown, markup::Node};

use crate::support::{context, prefixes, text};

/// A beginning, and a part that is repeated to make the text long.
const SHAPES: &[(&str, &str)] = &[
    ("", "## Title\n\nSome **bold** words.\n\n- one\n- two\n\n"),
    ("```rust\n", "let total = price * count;\n"),
    ("> 1. a\n>    ```\n", ">    let total = price * count;\n"),
    ("| a | b |\n|---|---|\n", "| 杭州 | **120** |\n"),
    ("| a |\n|---|\n| ", "one endless cell "),
    ("", "1. An item with `code`\n"),
    ("- outer\n", "  - An inner item\n"),
    ("", "Words with **bold** and a [link](https://a.cn). "),
    ("", "销量**增长**了，库存充足。"),
    ("", "没有标点的文字"),
    ("", "line\n"),
    ("", "## 销量\n\n华东**增长**了，库存充足。\n\n"),
    ("# ", "an endless heading "),
];

/// What a patch from `old` to `new` has to look at, in nodes and bytes.
fn work(old: &[Node], new: &[Node]) -> usize {
    let work_at = |(index, node): (usize, &Node)| match (old.get(index), node) {
        (Some(Node::Text(old)), Node::Text(new)) if Arc::ptr_eq(old, new) => 1,
        (_, Node::Text(new)) => new.len(),
        (Some(Node::Element(old)), Node::Element(new)) if Arc::ptr_eq(old, new) => 1,
        (Some(Node::Element(old)), Node::Element(new)) => 1 + work(&old.children, &new.children),
        (_, Node::Element(new)) => 1 + work(&[], &new.children),
    };
    new.iter().enumerate().map(work_at).sum()
}

/// The most work that any token takes in the 2 KB after the first `size` bytes.
fn work_per_token(start: &str, part: &str, size: usize) -> usize {
    let source = start.to_owned() + &part.repeat((size + 2048) / part.len());
    let (mut markdown, cx) = (Markdown::default(), context(true, &[]));
    let mut shown = markdown.render(&source[..source.floor_char_boundary(size)], &cx);
    let tokens = (size..source.len()).step_by(16).map(|end| {
        let old = std::mem::replace(
            &mut shown,
            markdown.render(&source[..source.floor_char_boundary(end)], &cx),
        );
        work(&old, &shown)
    });
    tokens.max().expect("there are tokens")
}

#[test]
fn a_token_changes_as_little_in_a_text_ten_times_as_long() {
    for (start, part) in SHAPES {
        let (usual, long) =
            (work_per_token(start, part, 20_000), work_per_token(start, part, 200_000));
        // HTML cannot nest the sections of a table, so there one pointer is added for 64 rows.
        let sections = if part.starts_with('|') { 200_000 / part.len() / 64 } else { 0 };
        assert!(long <= 2 * usual + sections, "{part:?}: {usual} became {long}");
    }
}

#[test]
fn a_pipe_or_an_open_bracket_does_not_keep_a_long_paragraph_whole() {
    let words = "Some more words. ";
    let usual = work_per_token("", words, 20_000);
    assert!(work_per_token("", "Either a | b. ", 20_000) <= 2 * usual);
    assert!(work_per_token("", "It is in [0, 1) too. ", 20_000) <= 2 * usual);
    assert!(work_per_token("From [0, 1) on. ", words, 2_000) <= 2 * usual);
}

#[test]
fn a_late_definition_changes_only_the_block_that_uses_it() {
    let mut source = format!("[report]\n\n{}", "Some words.\n\n".repeat(5000));
    let (mut markdown, cx) = (Markdown::default(), context(true, &[]));
    let before = markdown.render(&source, &cx);
    source += "[report]: https://a.cn\n";
    let after = markdown.render(&source, &cx);
    assert!(text(&after).starts_with("reportSome"));
    assert!(work(&before, &after) < 100);
}

/// Whether every node of `old` is in the same place in `new`, with its text at most extended.
fn stays(old: &[Node], new: &[Node]) -> bool {
    old.len() <= new.len()
        && old.iter().zip(new).all(|pair| match pair {
            (Node::Text(old), Node::Text(new)) => new.starts_with(&**old),
            (Node::Element(old), Node::Element(new)) => {
                Arc::ptr_eq(old, new) || (old.tag == new.tag && stays(&old.children, &new.children))
            }
            _ => false,
        })
}

#[test]
fn what_has_shown_never_moves() {
    // A link's words move into it when it is complete.
    let shapes = SHAPES.iter().filter(|(_, part)| !part.contains("[link]"));
    for (start, part) in shapes.chain(&[("- tight\n- list\n\n", "- turns loose\n")]) {
        let source = (*start).to_owned() + &part.repeat(2600 / part.len());
        let (mut markdown, mut shown) = (Markdown::default(), Vec::new());
        for prefix in prefixes(&source) {
            let nodes = markdown.render(prefix, &context(true, &[]));
            assert!(stays(&shown, &nodes), "{part:?} at {}", prefix.len());
            shown = nodes;
        }
    }
}
