//! Inline text: emphasis, links, code and formulas.

mod address;
mod build;
mod cjk;
mod escape;
mod formula;
mod parse;
mod target;

pub use build::render;
use formula::Formula;
use parse::{Kind, Parser, Token};
pub use target::{Target, definition};

use super::unicode::is_word;

/// A run ends at the first sentence end after this many bytes. Failing that, it ends between words
/// after twice as many, and anywhere after four times as many.
const RUN: usize = 512;

/// The first place where a long run of text can end, so that the two parts mean the same apart as
/// together. It depends on no more than one character after it, so text that has shown never moves.
/// `begins_line` is false for the later runs of a long line.
pub fn cut(text: &str, mut begins_line: bool) -> Option<usize> {
    if text.len() <= RUN {
        return None;
    }
    let mut parser = Parser::new(text, None, true);
    // A line with a pipe may turn out to be the header of a table, so it has to stay whole.
    let mut has_pipe = false;
    while parser.step(&mut |_| None) {
        let read = parser.read();
        let (previous, next) = (read.chars().next_back()?, parser.rest().chars().next()?);
        has_pipe = (has_pipe || previous == '|' && begins_line) && next != '\n';
        begins_line |= previous == '\n';
        if read.len() < RUN || has_pipe || previous.is_whitespace() {
            continue;
        }
        let ends_word = next == ' ' || (cjk::is_cjk(previous) && is_word(next));
        let ends_sentence = next == '\n' || (ends_word && ".!?。！？".contains(previous));
        parser.abandon_unlikely_brackets(ends_sentence);
        if parser.is_pending() {
            continue;
        }
        let is_neutral = ![previous, next].iter().any(|c| "*_~]$".contains(*c));
        if (ends_sentence && !"*_~".contains(previous))
            || (ends_word && read.len() >= 2 * RUN)
            || (is_neutral && read.len() >= 4 * RUN)
        {
            return Some(read.len());
        }
    }
    None
}

/// Whether `line` belongs to a display formula that `text` leaves open, however much it looks like
/// a list item or an underline.
pub fn continues_formula(text: &str, line: &str) -> bool {
    if !text.contains("$$") && !text.contains(r"\[") {
        return false;
    }
    // A formula with nothing in it yet is held back, so give it something.
    let text = [text, " x"].concat();
    let mut parser = Parser::new(&text, None, true);
    parser.finish(&mut |_| None);
    let Some(&Token {
        start,
        kind: Kind::Formula(Formula { display: true, closed: false, .. }),
        ..
    }) = parser.tokens.last()
    else {
        return false;
    };
    let before = &text[..start];
    before.is_empty() || before.ends_with('\n') || line.starts_with("$$")
}

/// The label of the `[^label]` that `text` begins with.
pub fn footnote_label(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("[^")?;
    let end = rest.find(['[', ']', ' ', '\n'])?;
    (end > 0 && rest[end..].starts_with(']')).then(|| &rest[..end])
}
