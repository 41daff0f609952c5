//! What `mathml` writes for ordinary and for unfriendly TeX.
#![cfg(test)]

use agui_content::mathml;

#[test]
fn layout_is_kept_without_inline_styles() {
    for (tex, expected) in [
        (r"\begin{pmatrix}1&2\\3&4\end{pmatrix}", "<mtd><mn>4</mn></mtd>"),
        (r"\begin{cases}1&x>0\\0&x<0\end{cases}", r#"<mtd class="agui-m-left"#),
        (r"\begin{aligned}a&=b\\&=c\end{aligned}", r#"class="agui-m-right agui-m-flush-right""#),
        (r"\begin{array}{c|c}1&2\\\hline 3&4\end{array}", "agui-m-rule-top agui-m-rule-right"),
        (r"\boxed{x=1}", "agui-m-rule-left agui-m-rule-top"),
        (r"E=mc^2 \tag{3}", "<mtext>(3)</mtext>"),
        (r"\color{red}x", r##"mathcolor="#FF0000""##),
        (r"a\!b", r#"<mspace class="agui-m-back"/>"#),
        (r"\sum_{i=1}^n \frac{\sqrt[3]{x}}{\hat y}", r#"<math display="block"><munderover>"#),
        (r"\text{利润} = \text{收入} - 成本", "<mtext>利润</mtext>"),
    ] {
        let math = mathml(tex, true).expect(tex);
        assert!(math.contains(expected) && !math.contains(" style="), "{math}");
    }
}

#[test]
fn a_style_ends_with_its_cell() {
    let tex =
        r"\begin{cases}\displaystyle\left(a\right)\&&b\\\color{red}\textstyle{c}&d\end{cases}";
    let math = mathml(tex, false).unwrap();
    assert_eq!((math.matches("<mtr").count(), math.matches("<mtd").count()), (2, 4), "{math}");
}

#[test]
fn tex_cannot_add_markup_links_or_ids() {
    assert_eq!(mathml(r"\text{<b>}", false).unwrap(), "<math><mtext>&lt;b&gt;</mtext></math>");
    for tex in [
        r"\href{javascript:a()}{x}",
        r"\url{https://a.example}",
        r"\operatorname{<img>}",
        r"\mathrm{<img>}",
        r"\begin{align}x\label{a}\tag{<img>}\end{align}\eqref{a}",
        r"\begin{align}x\label{a}\end{align}\eqref{a}",
    ] {
        let math = mathml(tex, true).unwrap_or_default();
        assert!(!["href=", "id=", "<img"].iter().any(|bad| math.contains(bad)), "{math}");
    }
}

#[test]
fn broken_expanding_or_huge_tex_gives_nothing() {
    for tex in [r"\frac{1", r"\unknown", r"\def\a{\a\a}\a", r"\newcommand{\a}{\a\a}\a"] {
        assert_eq!(mathml(tex, false), None, "{tex}");
    }
    assert_eq!(mathml(&"x+".repeat(5000), false), None);
}

#[test]
fn a_formula_defines_no_commands() {
    let deepening = format!(r"\def\a{{{}\a{}}}\a", "{".repeat(2000), "}".repeat(2000));
    for tex in [
        &deepening,
        r"\gdef\a#1{\a{#1#1}}\a x",
        r"\let\a\alpha\a",
        r"\newcommand*{\a}[1]{\a{#1#1}}\a x",
        r"\providecommand{\a}{x}\a",
        r"\renewcommand{\alpha}{x}\alpha",
    ] {
        assert_eq!(mathml(tex, false), None, "{tex}");
    }
    assert!(mathml(r"\deg\left(x\right)", false).is_some());
}

#[test]
fn an_enclosure_that_would_not_be_drawn_gives_nothing() {
    assert_eq!(mathml(r"\phase{30}", false), None);
    assert!(mathml(r"\xcancel{x}", false).unwrap().contains("menclose-updiagonalstrike"));
}

#[test]
fn deep_nesting_gives_nothing() {
    for opening in ["{", "^{", r"\sqrt", r"\left(", r"\text{$", r"\begin{matrix}"] {
        assert_eq!(mathml(&opening.repeat(8192 / opening.len()), false), None, "{opening}");
    }
    assert_eq!(mathml(&(r"\sqrt".repeat(1000) + " x"), false), None);
    assert!(mathml(&(r"\sqrt".repeat(30) + " x"), false).is_some());
}
