//! What holds for any text, however it is cut.

use std::sync::Arc;

use agui_view::{
    markdown::{Markdown, Scanner},
    markup::Node,
};
use fastrand::Rng;

use crate::{
    cases::cases,
    generate, reference,
    support::{assert_hydrates, context, html, outline, prefixes, render},
};

/// Plays gateway and browser, and compares with a rendering from scratch after every step.
fn assert_growing_equals_fresh(source: &str, rng: &mut Rng) {
    let (mut markdown, mut scanner) = (Markdown::default(), Scanner::default());
    let mut typeset: Vec<(u64, Arc<str>)> = Vec::new();
    for prefix in prefixes(source) {
        // Every cut of a short text, and about a hundred of a long one.
        if rng.usize(..source.len()) > 100 && source.len() > 200 && prefix != source {
            continue;
        }
        let streaming = prefix != source && rng.usize(..8) > 0;
        let cx = context(streaming, &typeset);
        let (grown, fresh) =
            (markdown.render(prefix, &cx), Markdown::default().render(prefix, &cx));
        assert!(grown == fresh, "{prefix:?}, {streaming}:\n{}\n{}", html(&grown), html(&fresh));
        typeset.extend(scanner.scan(prefix, streaming).iter().map(|it| (it.key, "<i></i>".into())));
    }
    for snippet in Scanner::default().scan(source, false) {
        assert!(typeset.iter().any(|(key, _)| *key == snippet.key), "{source:?} has {snippet:?}");
    }
}

#[test]
fn a_text_that_grew_renders_like_one_that_came_whole() {
    let mut rng = Rng::with_seed(1);
    for case in cases() {
        assert_growing_equals_fresh(&case.chunks.concat(), &mut rng);
    }
    for _ in 0..40 {
        assert_growing_equals_fresh(&generate::document(&mut rng), &mut rng);
    }
    for _ in 0..150 {
        assert_growing_equals_fresh(&generate::soup(&mut rng), &mut rng);
    }
}

#[test]
fn the_result_is_that_of_the_parser_on_the_whole_document() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let source = generate::document(&mut rng);
        assert_eq!(outline(&render(&source, false)), reference::outline(&source), "{source:?}");
    }
}

#[test]
fn the_html_parses_into_the_same_tree() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..1000 {
        let source = if rng.usize(..4) == 0 {
            generate::document(&mut rng)
        } else {
            generate::soup(&mut rng)
        };
        assert_hydrates(&render(&source, rng.bool()), &source);
    }
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..200 {
        let source = generate::document(&mut rng);
        for ending in ["\r\n", "\r"] {
            let saved = format!("\u{feff}{}", source.replace('\n', ending));
            assert_eq!(render(&saved, false), render(&source, false), "{saved:?}");
        }
    }
}

#[test]
fn no_nesting_makes_the_tree_deep() {
    fn depth(node: &Node) -> usize {
        let Node::Element(element) = node else { return 0 };
        1 + element.children.iter().map(depth).max().unwrap_or(0)
    }
    for (opener, closer) in [
        (">", ""),
        ("- ", ""),
        ("[^a]: ", ""),
        ("*a ", " b*"),
        ("![", "](https://a.cn)"),
        ("**", "**"),
    ] {
        let source = opener.repeat(1000) + "x" + &closer.repeat(1000);
        let nodes = render(&source, false);
        assert!(nodes.iter().all(|node| depth(node) < 64), "{opener}");
    }
}
