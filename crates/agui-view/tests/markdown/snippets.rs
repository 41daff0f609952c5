//! The round trip of code and formulas through the gateway.

use std::sync::Arc;

use agui_view::markdown::{Markdown, Scanner, SnippetKind};

use crate::support::{context, outline, prefixes};

const SOURCE: &str = "$a$ and $a$\n\n> ```rs\n> b\n> ```\n\n```\nc\n```\n$$\nd\n$$\n~~~py\ne";

#[test]
fn each_snippet_is_given_once_and_only_when_closed() {
    let mut scanner = Scanner::default();
    let mut found: Vec<_> = prefixes(SOURCE).flat_map(|text| scanner.scan(text, true)).collect();
    assert_eq!(found.len(), 3);
    found.extend(scanner.scan(SOURCE, false));

    let code = |language: &str| SnippetKind::Code { language: language.into() };
    let described: Vec<_> = found.iter().map(|it| (it.kind.clone(), it.source.as_str())).collect();
    assert_eq!(
        described,
        [
            (SnippetKind::InlineMath, "a"),
            (code("rs"), "b\n"),
            (SnippetKind::DisplayMath, "d"),
            (code("py"), "e\n"),
        ]
    );
    assert_eq!(found, Scanner::default().scan(SOURCE, false));
}

#[test]
fn keys_never_change_because_they_are_stored() {
    assert_eq!(Scanner::default().scan("$a$", false)[0].key, 1_847_682_338_824_859);
}

#[test]
fn html_replaces_the_source_when_it_comes() {
    let mut markdown = Markdown::default();
    assert_eq!(
        outline(&markdown.render(SOURCE, &context(false, &[]))),
        "p(math(code(a)) and math(code(a)))blockquote(pre(code(b\n)))pre(code(c\n))\
         display(code(d\n))pre(code(e\n))"
    );
    let typeset: Vec<(u64, Arc<str>)> = (Scanner::default().scan(SOURCE, false).iter())
        .map(|snippet| (snippet.key, snippet.source.trim().to_uppercase().into()))
        .collect();
    assert_eq!(
        outline(&markdown.render(SOURCE, &context(false, &typeset))),
        "p(math(A) and math(A))blockquote(pre(code(B)))pre(code(c\n))display(D)pre(code(E))"
    );
}
