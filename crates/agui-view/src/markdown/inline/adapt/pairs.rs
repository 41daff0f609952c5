//! Emphasis and brackets: the syntax that stays open over other syntax.

use std::ops::Range;

use super::{Adapter, Atom, PATIENCE, run_len};
use crate::markdown::inline::{
    address::{self, Extent},
    cjk, footnote_label,
};

/// An atom with no number: punctuation that shows nothing.
const NOTHING: &str = "\u{2e3b}\u{2e3b}";

/// More openers than this are left to the parser, with no repair.
const MAX_OPEN: usize = 16;

/// An emphasis or a bracket that has not been closed.
pub struct Opener {
    mark: char,
    len: usize,
    /// How many of those marks are unmatched.
    count: usize,
    /// Where it is in the output.
    place: Range<usize>,
    /// For a bracket, whether it is likely to be a link's.
    is_link: bool,
}

impl Adapter<'_> {
    pub(super) fn open_bracket(&mut self, len: usize) {
        if let Some(label) = footnote_label(self.rest) {
            return self.atom(Atom::Footnote(label), label.len() + 3);
        }
        let may_be_footnote = self.rest.starts_with("[^")
            && self.rest.len() < PATIENCE
            && !self.rest.contains([' ', '\n', ']']);
        if self.is_last(len) || (self.growing && may_be_footnote) {
            return self.hold();
        }
        // After a name or another bracket it is more likely an index.
        let is_link = !self.previous().is_ascii_alphanumeric() && self.previous() != ']';
        let start = self.out.len();
        self.copy(len);
        self.push_opener(Opener { mark: '[', len, count: len, place: start..start + len, is_link });
    }

    pub(super) fn close_bracket(&mut self) {
        let Some(index) = self.open.iter().rposition(|opener| opener.mark == '[') else {
            return self.copy(1);
        };
        match self.rest.strip_prefix("](").map(address::destination) {
            Some(Extent::Ends(len)) => {
                self.open.truncate(index);
                let destination = self.take(len + 2);
                self.out.push_str(&destination.replace('\n', " "));
            }
            Some(Extent::Unfinished) if self.growing => {
                self.open[index].is_link = true;
                self.hold();
            }
            None if self.is_last(1) && self.open[index].is_link => self.hold(),
            _ => {
                self.open.remove(index);
                self.copy(1);
            }
        }
    }

    pub(super) fn delimiter(&mut self, mark: char) {
        let len = run_len(self.rest, mark);
        if self.is_last(len) {
            return self.hold();
        }
        let previous = if self.read().is_empty() { ' ' } else { self.previous() };
        let next = self.rest[len..].chars().next().unwrap_or(' ');
        let is_open = self.open.iter().any(|opener| opener.mark == mark);
        if is_literal(mark, len, previous, next, is_open) {
            return self.escape(len);
        }

        // CommonMark wants a space outside a mark that has punctuation inside it, and Chinese has
        // no spaces. With punctuation on both sides, the parser lets a mark open or close.
        let is_unspaced = mark != '_'
            && (cjk::is_cjk(previous) || cjk::is_cjk(next))
            && !(previous.is_whitespace() || next.is_whitespace());
        let padding = if is_unspaced { NOTHING } else { "" };
        let flanks = |inner: char, outer: char| {
            let is_free = !outer.is_alphanumeric() || (mark != '_' && inner.is_alphanumeric());
            is_unspaced || (!inner.is_whitespace() && is_free)
        };
        let (can_close, can_open) = (flanks(previous, next), flanks(next, previous));
        let count = if can_close { self.close_emphasis(mark, len, can_open) } else { len };

        let before = self.out.len();
        self.out.push_str(padding);
        self.copy(len);
        let start = if count == len { before } else { self.out.len() - count };
        self.out.push_str(padding);
        // "*.rs" and "*/" open an emphasis only in theory.
        if count > 0 && can_open && !(len == 1 && matches!(next, '.' | '/' | ',')) {
            let place = start..self.out.len();
            self.push_opener(Opener { mark, len, count, place, is_link: false });
        }
    }

    /// Matches `len` marks with those that are open, and says how many are left.
    fn close_emphasis(&mut self, mark: char, len: usize, can_open: bool) -> usize {
        // CommonMark's "rule of 3": in `**a*b`, the single mark opens.
        let fits = |opener: &Opener| opener.mark == mark && !(can_open && opener.len + len == 3);
        let mut count = len;
        while let Some(index) = self.open.iter().rposition(fits).filter(|_| count > 0) {
            let matched = count.min(self.open[index].count);
            count -= matched;
            self.open[index].count -= matched;
            self.open.truncate(index + usize::from(self.open[index].count > 0));
        }
        count
    }

    fn push_opener(&mut self, opener: Opener) {
        if self.open.len() < MAX_OPEN {
            self.open.push(opener);
        }
    }

    /// Closes the open emphasis, and leaves only the words of an unfinished link.
    pub(super) fn repair(&mut self) {
        while let Some(Opener { mark, count, place, is_link, .. }) = self.open.pop() {
            if place.end >= self.out.len() && (is_link || mark != '[') {
                self.out.truncate(place.start);
                self.trim_end();
            } else if is_link {
                self.out.replace_range(place, NOTHING);
            } else if mark != '[' {
                self.out.extend(std::iter::repeat_n(mark, count));
            }
        }
    }
}

/// Whether a run of marks is a range, a product, a power or part of a name.
fn is_literal(mark: char, len: usize, previous: char, next: char, is_open: bool) -> bool {
    let after_operand = previous.is_ascii_alphanumeric() || previous == ')';
    match (mark, len) {
        ('~', _) => len != 2,
        ('*', 1) => !is_open && after_operand && (next.is_ascii_alphanumeric() || next == '('),
        ('*', 2) => !is_open && after_operand && next.is_ascii_digit(),
        ('_', _) => previous.is_alphanumeric() && next.is_alphanumeric(),
        _ => false,
    }
}
