//! Typesets TeX as MathML that needs no inline styles.

mod convert;

use std::thread;

use convert::convert;

const MAX_BYTES: usize = 8 << 10;
/// Browsers flatten what nests more than a few hundred elements deep, the page included.
const MAX_DEPTH: usize = 100;
/// The converter recurses without a limit, at worst once for each byte of TeX.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 64 << 10 } else { 8 << 10 };

const TAGS: &str = "math menclose mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts \
    mroot mrow mspace msqrt msub msubsup msup mtable mtd mtext mtr munder munderover \
    a b code em i s span u";
const ATTRIBUTES: &str = "accent accentunder class depth display displaystyle form height largeop \
    linethickness lspace mathcolor mathsize mathvariant maxsize minsize movablelimits notation \
    rspace scriptlevel stretchy symmetric width";

/// The class, after `agui-m-`, that stands in for each style that the converter writes.
const STYLES: &[(&str, &str, &str)] = &[
    ("text-align", "left", "left"),
    ("text-align", "right", "right"),
    ("width", "100%", "full"),
    ("width", "50%", "half"),
    ("width", "7.5%", "edge"),
    ("padding-left", "0", "flush-left"),
    ("padding-right", "0", "flush-right"),
    ("padding-top", "0", "flush-rows"),
    ("padding-left", "0.1em", "gap"),
    ("padding-left", "1em", "indent"),
    ("padding-left", "0.1667em", "before"),
    ("padding-left", "0.2222em", "before"),
    ("padding-left", "0.2778em", "before"),
    ("padding-right", "0.1667em", "after"),
    ("padding-right", "0.2222em", "after"),
    ("padding-right", "0.2778em", "after"),
    ("border-top", "0.05em solid currentcolor", "rule-top"),
    ("border-left", "0.05em solid currentcolor", "rule-left"),
    ("border-right", "0.05em solid currentcolor", "rule-right"),
    ("border-top", "0.05em dashed currentcolor", "dash-top"),
    ("border-left", "0.05em dashed currentcolor", "dash-left"),
    ("border-right", "0.05em dashed currentcolor", "dash-right"),
    ("math-shift", "compact", "compact"),
    ("font-variant-caps", "small-caps", "caps"),
];

/// Gives one `<math>` element, with no links, ids or `style` attributes.
///
/// Gives `None` for TeX that is not understood, defines commands, is over 8 KiB or nests more than
/// 100 deep.
///
/// ```
/// let math = agui_content::mathml("x^2", false).unwrap();
/// assert_eq!(math, "<math><msup><mi>x</mi><mn>2</mn></msup></math>");
/// ```
pub fn mathml(tex: &str, display: bool) -> Option<String> {
    if tex.len() > MAX_BYTES {
        return None;
    }
    let convert = || convert(tex, display);
    // Only the part of this stack that is used takes memory.
    let roomy = thread::Builder::new().stack_size((tex.len() + 64) * STACK_PER_BYTE);
    let converted = thread::scope(|scope| roomy.spawn_scoped(scope, convert).ok()?.join().ok()?)?;
    rewrite(&converted)
}

/// Whether markup holds only what [`mathml`] and [`highlight`](crate::highlight) write, for markup
/// that has come from elsewhere.
///
/// ```
/// use agui_content::{highlight, is_typeset, mathml};
///
/// assert!(is_typeset(&mathml(r"{\color{red} x} + \frac{1}{2}", true).unwrap()));
/// assert!(is_typeset(&highlight("python", "a = b < 1").unwrap()));
/// assert!(!is_typeset(r#"<span onclick="steal()">x</span>"#));
/// ```
pub fn is_typeset(markup: &str) -> bool {
    let tags = &markup[markup.find('<').unwrap_or(markup.len())..];
    rewrite(tags).is_some_and(|copy| copy == tags)
}

/// Copies the converter's markup tag by tag, and gives up at anything that it should not hold.
fn rewrite(markup: &str) -> Option<String> {
    let mut out = String::with_capacity(markup.len());
    let mut open = Vec::new();
    for piece in markup.split('<').skip(1) {
        let (tag, text) = piece.split_once('>')?;
        if let Some(name) = tag.strip_prefix('/') {
            open.pop().filter(|expected| *expected == name)?;
            out.extend(["<", piece]);
            continue;
        }
        let content = tag.trim_end_matches('/');
        let (name, attributes) = content.split_once(' ').unwrap_or((content, ""));
        if !lists(TAGS, name) || open.len() == MAX_DEPTH {
            return None;
        }
        out.extend(["<", name]);
        write_attributes(&mut out, attributes)?;
        out.extend([&tag[content.len()..], ">", text]);
        if content == tag {
            open.push(name);
        }
    }
    open.is_empty().then_some(out)
}

fn write_attributes(out: &mut String, mut attributes: &str) -> Option<()> {
    while let Some((name, rest)) = attributes.trim_start().split_once("=\"") {
        let value;
        (value, attributes) = rest.split_once('"')?;
        if name == "style" {
            write_style(out, value);
        } else if name == "notation" && !value.split(' ').all(|it| it.ends_with("strike")) {
            // Chromium draws no enclosure, and the styles stand in only for strokes.
            return None;
        } else if lists(ATTRIBUTES, name) {
            write_attribute(out, name, value);
        }
    }
    Some(())
}

/// Says with attributes and classes what a strict CSP forbids saying with `style`.
fn write_style(out: &mut String, style: &str) {
    let mut classes = Vec::new();
    for (property, value) in style.split(';').filter_map(|rule| rule.split_once(':')) {
        let class = match (property.trim(), value.trim()) {
            ("color", value) => {
                write_attribute(out, "mathcolor", value);
                None
            }
            ("font-size", value) => {
                write_attribute(out, "mathsize", value);
                None
            }
            // Any negative space becomes a thin one, so a formula cannot cover other text.
            ("margin-left", _) => Some("back"),
            rule => STYLES.iter().find(|known| (known.0, known.1) == rule).map(|known| known.2),
        };
        classes.extend(class.map(|class| format!("agui-m-{class}")));
    }
    if !classes.is_empty() {
        write_attribute(out, "class", &classes.join(" "));
    }
}

fn write_attribute(out: &mut String, name: &str, value: &str) {
    out.extend([" ", name, "=\"", value, "\""]);
}

fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_class_has_a_rule() {
        let css = include_str!("../../../agui-view/style/syntax.css");
        for (.., class) in super::STYLES {
            assert!(css.contains(&format!(".agui-m-{class} {{")), "{class}");
        }
    }
}
