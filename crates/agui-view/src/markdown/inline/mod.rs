//! Inline text: emphasis, links, code and formulas.

mod adapt;
mod address;
mod build;
mod cjk;
mod formula;

use adapt::{Adapter, Atom};
pub use build::render;
use formula::Formula;

/// A run ends at the first sentence end after this many bytes. Failing that, it ends between words
/// after twice as many, and anywhere after four times as many.
const RUN: usize = 512;

/// The first place where a long run of text can end, so that the two parts mean the same apart as
/// together. It depends on no more than one character after it, so text that has shown never moves.
pub fn cut(text: &str) -> Option<usize> {
    if text.len() <= RUN {
        return None;
    }
    let mut adapter = Adapter::new(text, None, true);
    // A line with a pipe may turn out to be the header of a table, so it has to stay whole.
    let mut has_pipe = false;
    while adapter.step() {
        let read = adapter.read();
        let (previous, next) = (read.chars().next_back()?, adapter.rest.chars().next()?);
        has_pipe = (has_pipe || previous == '|') && next != '\n';
        if read.len() < RUN || has_pipe || previous.is_whitespace() || adapter.is_pending() {
            continue;
        }
        let ends_word = next == ' ' || (cjk::is_cjk(previous) && next.is_alphanumeric());
        let ends_sentence = next == '\n' || (ends_word && ".!?。！？".contains(previous));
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
    let mut adapter = Adapter::new(&text, None, true);
    adapter.finish();
    let Some((Atom::Formula(Formula { display: true, closed: false, .. }), source)) =
        adapter.atoms.last()
    else {
        return false;
    };
    let before = text.strip_suffix(source).unwrap_or_default();
    before.is_empty() || before.ends_with('\n') || line.starts_with("$$")
}

/// The label of the `[^label]` that `text` begins with.
pub fn footnote_label(text: &str) -> Option<&str> {
    let rest = text.strip_prefix("[^")?;
    let end = rest.find(['[', ']', ' ', '\n'])?;
    (end > 0 && rest[end..].starts_with(']')).then(|| &rest[..end])
}
