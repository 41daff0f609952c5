//! What finished text means, where that goes beyond CommonMark or departs from it.

use agui_view::{
    Language, Settings,
    markdown::{Context, Markdown},
};

use crate::support::{assert_outlines, context, html, outline, render, text};

#[test]
fn emphasis_works_without_spaces_around_it() {
    assert_outlines(
        false,
        &[
            ("**结论：**库存", "p(strong(结论：)库存)"),
            ("他说**“好”**就走", "p(他说strong(“好”)就走)"),
            ("价格~~（旧）~~新", "p(价格del(（旧）)新)"),
            ("见*《书》*第一章", "p(见em(《书》)第一章)"),
            ("用**`cargo`**构建", "p(用strong(code(cargo))构建)"),
            ("**注意：**API", "p(strong(注意：)API)"),
            ("⚠️**注意**了", "p(⚠️strong(注意)了)"),
            ("是***很(好)***的", "p(是em(strong(很(好)))的)"),
            ("**甲，*乙*，丙**丁", "p(strong(甲，em(乙)，丙)丁)"),
            ("**스크립트(script)**는", "p(strong(스크립트(script))는)"),
        ],
    );
}

#[test]
fn marks_in_ranges_products_and_names_stay() {
    for source in
        ["2~4天，8~15元", "a ~b~ c", "2*3*4", "x**2+y**2", "(a)*(b)*(c)", "a_b_c", "a * b * c"]
    {
        assert_eq!(outline(&render(source, false)), format!("p({source})"));
    }
    assert_outlines(false, &[("**2*3*4** *a*b", "p(strong(2*3*4) em(a)b)")]);
}

#[test]
fn a_soft_break_adds_no_space_in_chinese() {
    assert_outlines(
        false,
        &[
            ("你好\n世界", "p(你好世界)"),
            ("**你好**\n世界。\nOK", "p(strong(你好)世界。OK)"),
            ("one\ntwo\n三", "p(one two 三)"),
            ("안녕\n하세요", "p(안녕 하세요)"),
            ("你好  \n世界\\\n再见<BR/>了", "p(你好br()世界br()再见br()了)"),
        ],
    );
}

#[test]
fn a_bare_address_ends_where_the_prose_goes_on() {
    assert_outlines(
        false,
        &[
            ("见https://a.cn/x。好", "p(见a[https://a.cn/x](https://a.cn/x)。好)"),
            ("https://a.cn/x查看", "p(a[https://a.cn/x](https://a.cn/x)查看)"),
            ("https://a.cn/中国，", "p(a[https://a.cn/中国](https://a.cn/中国)，)"),
            ("(https://a.cn/_x_(y)).", "p((a[https://a.cn/_x_(y)](https://a.cn/_x_(y))).)"),
            ("**www.a.cn**的", "p(strong(a[http://www.a.cn](www.a.cn))的)"),
            ("to li.na@a.cn.", "p(to a[mailto:li.na@a.cn](li.na@a.cn).)"),
            ("react@19.3", "p(react@19.3)"),
            ("[https://a.cn](https://b.cn)", "p(a[https://b.cn](https://a.cn))"),
        ],
    );
}

#[test]
fn formulas_are_told_from_prices() {
    assert_outlines(
        false,
        &[
            (r"\(a_1*b\) $x^2$ $2n$", "p(math(code(a_1*b)) math(code(x^2)) math(code(2n)))"),
            (r"设$x$为\[ y \]", "p(设math(code(x))为display(code(y)))"),
            ("$$\na\n=\n- b\n$$\nc", "display(code(a\n=\n- b\n))p(c)"),
            ("$$a\n=\n- b$$", "p(display(code(a\n=\n- b)))"),
            ("so $$\na\n$$\n\nb", "p(so display(code(a)))p(b)"),
            ("- \\[\n  a\\\\\n  \\]", "ul(li(display(code(a\\\\\n))))"),
            ("```math\na\n```", "display(code(a\n))"),
            ("$$a$$ 文。\nb", "p(display(code(a)) 文。b)"),
            (r"see \[1\], \$a$", "p(see [1], $a$)"),
        ],
    );
    for source in
        ["$5-$10", "$5 and $6", "5$ or 6$", "售价$5，单位是$。", "$HOME/$PATH", "US$5, US$6", "$$$"]
    {
        assert_eq!(outline(&render(source, false)), format!("p({source})"));
    }
}

#[test]
fn raw_html_is_text_and_hides_no_markdown() {
    assert_outlines(
        false,
        &[
            ("<div>\n**a**\n</div>", "p(<div> strong(a) </div>)"),
            ("<script>a</script> <!-- b -->", "p(<script>a</script> <!-- b -->)"),
            ("Vec<std::string> <javascript:a>", "p(Vec<std::string> <javascript:a>)"),
        ],
    );
}

#[test]
fn only_safe_links_and_allowed_images_are_live() {
    assert_outlines(
        false,
        &[
            (
                "[a](JaVaScRiPt:x) [b](java&#115;cript:x) [c](data:text/html,x) [d](/out)",
                "p(a b c d)",
            ),
            ("[a]\n\n[a]: javascript:x", "p(a)"),
            ("![*a*](https://cdn.example.com/a)", "p(img[https://cdn.example.com/a][a]())"),
            (
                "![a](https://b.cn/a) ![](https://b.cn)",
                "p(a[https://b.cn/a](a) a[https://b.cn](Image))",
            ),
            ("[![a](https://b.cn)](https://c.cn)", "p(a[https://c.cn](a))"),
        ],
    );
    let link = html(&render("<https://a.cn>", false));
    assert!(link.contains(r#"target="_blank" rel="noopener noreferrer nofollow""#), "{link}");
}

#[test]
fn a_long_inline_image_stays_whole() {
    let url = format!("data:image/png;base64,{}", "iVBORw0+/9".repeat(20_000));
    let source = format!("a ![b]({url})![c]({url}) **d**");
    let expected = format!("p(a img[{url}][b]()img[{url}][c]() strong(d))");
    assert!(outline(&render(&source, false)) == expected);
}

#[test]
fn no_words_vanish_into_definitions_or_extra_cells() {
    assert_outlines(
        false,
        &[
            ("[1]: 年度报告", "p([1]: 年度报告)"),
            ("[A `b`]\n\n[a  `B`]:\nhttps://a.cn\n'c'", "p(a[https://a.cn][c](A code(b)))"),
            ("a|b\n-|-\n`c\\|d`|e|f|", "table(tr(th(a)th(b))tr(td(code(c|d))td(e|f)))"),
        ],
    );
}

#[test]
fn tasks_alerts_and_footnotes_have_their_markup() {
    assert_outlines(
        false,
        &[
            ("- [x] a\n- [ ] b", "ul(li(input[checked]()p(a))li(input()p(b)))"),
            ("> [!tip]\n> a", "blockquote[tip](p(Tip)p(a))"),
            ("[^a-z] b[^1]", "p([^a-z] b[^1])"),
        ],
    );
    let page = html(&render("a[^注]\n\n[^注]: b", false));
    let anchor = page.split_once("href=\"#").and_then(|(_, rest)| rest.split('"').next());
    assert!(page.contains(&format!("id=\"{}\"", anchor.expect("a reference"))), "{page}");
}

#[test]
fn a_code_block_has_a_label_and_a_copy_button_in_the_pages_language() {
    let settings = Settings { language: Language::Chinese, ..Settings::default() };
    let cx = Context { settings: &settings, ..context(false, &[]) };
    let page = html(&Markdown::default().render("```rust title=a\nlet a;\n```", &cx));
    assert!(page.contains(r#"<span class="agui-code-language">rust</span>"#), "{page}");
    assert!(page.contains(r#"data-agui-copy="">复制</button>"#), "{page}");
}

#[test]
fn a_long_list_keeps_counting() {
    let nodes = render(&"7. a\n".repeat(250), false);
    let outline = outline(&nodes).replace("li(p(a))", "");
    assert_eq!((outline.as_str(), text(&nodes).len()), ("ol[7]()ol[107]()ol[207]()", 250));
}
