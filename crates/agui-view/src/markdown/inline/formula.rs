//! Tells formulas from prices, shell variables and escaped brackets.

use super::cjk::is_cjk;

#[derive(Clone, Copy)]
pub struct Formula<'a> {
    pub tex: &'a str,
    pub display: bool,
    /// False while its closing delimiter has yet to come.
    pub closed: bool,
}

/// The formula that `text` begins with, and its length with the delimiters.
pub fn scan(text: &str, previous: char, growing: bool) -> Option<(Formula<'_>, usize)> {
    let (opener, closer) = [("$$", "$$"), (r"\[", r"\]"), (r"\(", r"\)"), ("$", "$")]
        .into_iter()
        .find(|(opener, _)| text.starts_with(opener))?;
    let body = &text[opener.len()..];
    let end = find_closer(body, opener, closer)?;
    let (tex, closed) = (&body[..end], end < body.len());
    let after = body.get(end + closer.len()..).unwrap_or_default();

    let is_formula = match opener {
        _ if tex.starts_with('$') || (closed && tex.trim().is_empty()) => false,
        "$" if previous.is_ascii_alphanumeric() || tex.contains('\n') => false,
        "$" if tex.starts_with(char::is_whitespace) => false,
        "$" if closed => {
            !tex.ends_with(char::is_whitespace)
                && !after.starts_with(|c: char| c.is_ascii_alphanumeric())
                && is_not_prose(tex)
        }
        "$" if tex.starts_with(|c: char| c.is_ascii_digit()) => growing && has_tex_mark(tex),
        r"\(" => closed || growing,
        // Converters write "\[1\]" for plain brackets.
        r"\[" if closed => tex.starts_with(char::is_whitespace) || has_operator(tex),
        _ => closed || (growing && (has_tex_mark(tex) || !has_words(tex, 4))),
    };
    let tex = if closed { tex } else { tex.trim_end_matches(['$', '\\']) }.trim();
    let display = matches!(opener, "$$" | r"\[");
    is_formula.then_some((Formula { tex, display, closed }, text.len() - after.len()))
}

/// Where `closer` is, or the length of `body` if it is missing. `None` if `body` cannot be TeX.
fn find_closer(body: &str, opener: &str, closer: &str) -> Option<usize> {
    let mut rest = body.as_bytes();
    while !rest.is_empty() && !rest.starts_with(closer.as_bytes()) {
        if rest[0] == b'`' || rest.starts_with(opener.as_bytes()) {
            return None;
        }
        rest = rest.get(if rest[0] == b'\\' { 2 } else { 1 }..).unwrap_or_default();
    }
    Some(body.len() - rest.len())
}

/// Whether what lies between two single dollars is plainly not the text between two prices.
fn is_not_prose(tex: &str) -> bool {
    if tex.chars().any(is_cjk) {
        return has_tex_mark(tex);
    }
    if tex.starts_with(|c: char| c.is_ascii_digit()) {
        return has_tex_mark(tex) || !tex.contains(' ') || !has_words(tex, 2);
    }
    has_operator(tex) || !tex.contains(' ') || !has_words(tex, 4)
}

fn has_tex_mark(tex: &str) -> bool {
    tex.contains(['\\', '^', '{', '='])
}

fn has_operator(tex: &str) -> bool {
    has_tex_mark(tex) || tex.contains(['_', '+', '*', '/', '<', '>', '('])
}

/// Whether `tex` has Chinese, or a word of at least this many letters.
fn has_words(tex: &str, letters: usize) -> bool {
    tex.chars().any(is_cjk)
        || tex.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word.len() >= letters)
}
