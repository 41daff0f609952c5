//! What `clean_html` keeps, removes and refuses.
#![cfg(test)]

use agui_content::{Cleaned, HtmlError, clean_html};
use agui_view::MediaPolicy;

fn try_clean(source: &str) -> Result<Cleaned, HtmlError> {
    clean_html(source, &MediaPolicy { origins: vec!["https://cdn.example.com".into()] })
}

fn clean(source: &str) -> String {
    try_clean(source).unwrap().html
}

/// Random markup, rich in what the parser treats specially.
fn soup(rng: &mut fastrand::Rng) -> String {
    let tags: Vec<_> = "a b i nobr p div li ul dd dl h1 pre table tr td caption colgroup form \
        button select option object marquee main svg foreignObject math mtext template script \
        textarea ruby rt br html body frameset"
        .split(' ')
        .collect();
    let texts: Vec<_> = "x|中| |\n|\r\n|\0|\u{feff}|&amp;|&not|in;|&#13;|&#x4e2d;|&#xfeff;|&|<|>|\
        <!--|-->|<!doctype html>|<![CDATA[|]]>|<b title='<li>'>|<a href=https://a.example>"
        .split('|')
        .collect();
    let mut open = Vec::new();
    let mut piece = || match (rng.u8(..10), rng.choice(&tags).unwrap()) {
        (0..3, tag) => {
            open.push(tag);
            format!("<{tag}>")
        }
        (3..6, tag) => format!("</{}>", open.pop().unwrap_or(tag)),
        (6, tag) => format!("</{tag}>"),
        _ => rng.choice(&texts).unwrap().to_string(),
    };
    (0..14).map(|_| piece()).collect()
}

#[test]
fn only_text_and_structure_remain() {
    for (source, expected) in [
        ("<script>a()</script><style>*{}</style>Hi", "Hi"),
        ("<p id=a class=b style=c data-d=e onclick=f agui-slot=g>Hi</p>", "<p>Hi</p>"),
        ("<form action=/x><input name=a><button>Go</button></form>", "Go"),
        ("<iframe src=https://cdn.example.com/a>b</iframe><agui-slot>c</agui-slot>", "c"),
        ("\u{feff}<!doctype html><title>T</title><body><H1>你好</H1>\r\n", "<h1>你好</h1>\n"),
        ("<pre>\n\n  a</pre>", "<pre>\n\n  a</pre>"),
        ("<table><tfoot><td>1", "<table><tfoot><tr><td>1</td></tr></tfoot></table>"),
        ("<li>a</li><dd>b", "<ul><li>a</li></ul><dl><dd>b</dd></dl>"),
        ("<ol><li title='</ol><li>'>a", r#"<ol><li title="&lt;/ol&gt;&lt;li&gt;">a</li></ol>"#),
    ] {
        assert_eq!(clean(source), expected);
    }
}

#[test]
fn links_open_in_a_new_tab_and_run_nothing() {
    assert_eq!(
        clean("<a href=https://a.example/ target=_top ping=https://b.example>x</a>"),
        r#"<a href="https://a.example/" target="_blank" rel="noopener noreferrer">x</a>"#
    );
    for href in ["javascript:a()", " JAVA\nSCRIPT:a()", "data:text/html,a", " DATA:,a", "/logout"] {
        assert!(!clean(&format!("<a href='{href}'>x</a>")).contains("href"), "{href}");
    }
}

#[test]
fn images_load_only_from_allowed_places() {
    for src in ["https://cdn.example.com/a.png", "data:image/png;base64,AAAA"] {
        assert_eq!(clean(&format!("<img src='{src}'>")), format!(r#"<img src="{src}">"#));
    }
    for src in ["https://a.example/", "//cdn.example.com/a", "/a", "a", "data:image/svg+xml,a"] {
        let source = format!(
            "<img src='{src}' srcset='{src}' alt=a><video poster='{src}' src='{src}'></video>\
             <table background='{src}'></table><link rel=preload href='{src}'>\
             <svg><image href='{src}'/></svg>"
        );
        assert_eq!(clean(&source), r#"<img alt="a"><table></table>"#);
    }
}

#[test]
fn a_source_is_settled_at_top_level_only() {
    for source in ["", "text", "<p>a</p>\n", "a &amp;", "<br>", "<!-- a -->", "1 < 2", "中"] {
        assert!(try_clean(source).unwrap().settled, "{source}");
    }
    for source in ["<p>a", "<", "<p a='>", "<!-- a", "&", "&am", "&#2", "a\r", "<p><b></p>"] {
        assert!(!try_clean(source).unwrap().settled, "{source}");
    }
}

#[test]
fn cleaning_after_a_settled_cut_equals_cleaning_the_whole() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut settled_cuts = 0;
    for _ in 0..150 {
        let source = soup(&mut rng);
        let whole = clean(&source);
        for (cut, _) in source.char_indices().skip(1) {
            let (head, tail) = source.split_at(cut);
            let cleaned = try_clean(head).unwrap();
            if cleaned.settled {
                assert_eq!(cleaned.html + &clean(tail), whole, "{head:?} + {tail:?}");
                settled_cuts += 1;
            }
        }
    }
    assert!(settled_cuts > 300, "{settled_cuts}");
}

#[test]
fn the_output_leaves_the_page_around_it_alone() {
    let mut rng = fastrand::Rng::with_seed(2);
    let known = ["</div>", "<li><div><main><li>a</li></main></div></li>", "<plaintext>", "<b>"];
    let parser = ammonia::Builder::default();
    let parse = |html: &str| parser.clean(html).to_string();
    for source in known.map(String::from).into_iter().chain((0..500).map(|_| soup(&mut rng))) {
        let html = clean(&source);
        for (before, after) in [
            ("<div><div>", "</div>after</div>"),
            ("<ul><li><b><div>", "</div>after</b></li></ul>"),
            ("<dl><dd><div>", "</div>after</dd></dl>"),
            ("<table><tbody><tr><td><div>", "</div>after</td></tr></tbody></table>"),
        ] {
            let page = parse(&format!("{before}{html}{after}"));
            assert_eq!(page, format!("{before}{}{after}", parse(&html)), "{source:?}");
        }
    }
}

#[test]
fn input_that_would_stall_the_parser_is_refused() {
    let numbered = |count, piece: fn(usize) -> String| (0..count).map(piece).collect::<String>();
    let formatting = numbered(90, |n| format!("<b title={n}>"));
    for (source, error) in [
        ("<div>".repeat(200_000), HtmlError::TooDeep),
        ("<table><td>".repeat(90_000), HtmlError::TooDeep),
        (format!("<p {}", numbered(100_000, |n| format!("a{n} "))), HtmlError::TooManyAttributes),
        (format!("<p {}", numbered(100_000, |n| format!("a{n}/"))), HtmlError::TooManyAttributes),
        (numbered(50_000, |n| format!("<html a{n}>")), HtmlError::TooManyAttributes),
        (format!("<p>{formatting}{}", "<p>x".repeat(9000)), HtmlError::TooTangled),
        (format!("<p><b title={}>{}", "x".repeat(9000), "<p>x".repeat(99)), HtmlError::TooTangled),
        ("<table><td><object></table>".repeat(30_000), HtmlError::TooTangled),
        ("&".repeat(10_001), HtmlError::TooManyEscapes),
        ("a©".repeat(10_001), HtmlError::TooManyEscapes),
        ("x".repeat(5 << 20), HtmlError::TooLarge),
    ] {
        assert_eq!(try_clean(&source), Err(error), "{source:.40}");
    }
}

#[test]
fn large_ordinary_input_is_kept() {
    let rows = "<tr><td>名字</td><td><b>1</b></td></tr>".repeat(2000);
    let table = format!("<table><tbody>{rows}</tbody></table>");
    let image = format!(r#"<img src="data:image/png;base64,{}">"#, "AAA/".repeat(50_000));
    let nested = "<div>".repeat(200) + &"</div>".repeat(200);
    for source in [table, image, nested] {
        assert!(clean(&source) == source, "{}", &source[..30]);
    }
}
