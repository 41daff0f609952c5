//! What shows on the way.

use agui_view::markdown::Markdown;

use crate::support::{assert_outlines, context, outline, prefixes, render, text};

#[test]
fn open_syntax_shows_as_if_it_were_closed() {
    assert_outlines(
        true,
        &[
            ("a **b *c", "p(a strong(b em(c)))"),
            ("a **b ", "p(a strong(b))"),
            ("**结论：", "p(strong(结论：))"),
            ("是**甲*乙", "p(是strong(甲em(乙)))"),
            ("a ~~b~", "p(a del(b))"),
            ("a `b *c", "p(a code(b *c))"),
            ("a **[", "p(a)"),
            ("**[0, 1)** [a *b* c", "p(strong([0, 1)) a em(b) c)"),
            ("a \\(x_1 *", "p(a math(code(x_1 *)))"),
            ("```py\na\n``", "pre(code(a\n))"),
            ("12*7 rows[0 *.rs $9 a", "p(12*7 rows[0 *.rs $9 a)"),
            ("a\n-", "p(a)"),
        ],
    );
}

#[test]
fn the_repair_leaves_nothing_behind() {
    let mut markdown = Markdown::default();
    let source = "a[^1]\n\nb **c [d](e";
    assert_eq!(
        outline(&markdown.render(source, &context(true, &[]))),
        "p(asup(1))p(b strong(c d))"
    );
    assert_eq!(outline(&markdown.render(source, &context(false, &[]))), "p(a[^1])p(b **c [d](e)");
}

#[test]
fn a_link_is_clickable_only_when_complete() {
    for source in [
        "see [the guide](https://a.cn/b_(c) \"d\")",
        "see https://a.cn/b.c ",
        "see <https://a.cn/b>",
    ] {
        for prefix in prefixes(source) {
            let is_link = outline(&render(prefix, true)).contains("a[");
            assert_eq!(is_link, prefix == source, "{prefix:?}");
        }
    }
    assert_outlines(true, &[("[the guide](https://a", "p(the guide)")]);
}

#[test]
fn a_row_grows_inside_its_table() {
    assert_outlines(
        true,
        &[
            ("a\n| b | c |\n|--|-", "p(a)"),
            ("| b | c |\n|--|--|\n| 1", "table(tr(th(b)th(c))tr(td(1)td()))"),
            ("| b | c |\n|--|--|\n| 1 | **2", "table(tr(th(b)th(c))tr(td(1)td(strong(2))))"),
        ],
    );
}

/// Whatever flickers is text that shows and then goes, so the text must only ever grow.
#[test]
fn nothing_shows_that_is_later_taken_back() {
    let source = include_str!("../cases/markdown.md");
    let mut shown = String::new();
    for prefix in prefixes(source) {
        let now = text(&render(prefix, true));
        let tail = &prefix[prefix.floor_char_boundary(prefix.len().saturating_sub(40))..];
        assert!(now.starts_with(shown.trim_end()), "at {tail:?}:\n{shown}\nbecame\n{now}");
        shown = now;
    }
    assert_eq!(shown, text(&render(source, false)));
}
