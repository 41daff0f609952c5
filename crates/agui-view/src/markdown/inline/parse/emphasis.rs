//! Pairs the runs of `*`, `_` and `~`, by CommonMark's rules and ours for Chinese and arithmetic.

use crate::markdown::{inline::cjk::is_cjk, unicode::is_punctuation};

/// A run of one mark. It ends some elements, shows some marks, and begins some elements.
pub struct Marks {
    mark: u8,
    len: usize,
    can_open: bool,
    can_close: bool,
    /// It stands between operands, as in `2*3`, and so begins nothing.
    is_operator: bool,
    /// It opens only in theory, as in `*.rs`, so nothing waits for its end.
    is_doubtful: bool,
    pub closes: usize,
    /// How many of its marks have no partner.
    pub left: usize,
    /// The tags that it begins, from the inside out.
    pub opens: Vec<&'static str>,
}

impl Marks {
    /// A run of `len` marks between two characters.
    pub fn new(mark: u8, len: usize, previous: char, next: char) -> Self {
        // CommonMark wants a space outside a mark that has punctuation inside it, and Chinese has
        // no spaces.
        let is_unspaced = is_cjk(previous) || is_cjk(next);
        let flanks = |inner: char, outer: char| {
            !inner.is_whitespace()
                && (mark != b'~' || len == 2)
                && (outer.is_whitespace()
                    || (mark != b'_' && (is_unspaced || !is_punctuation(inner)))
                    || is_punctuation(outer))
        };
        let before_operand = match (mark, len) {
            (b'*', 1) => next.is_ascii_alphanumeric() || next == '(',
            (b'*', 2) => next.is_ascii_digit(),
            _ => false,
        };
        Self {
            mark,
            len,
            can_open: flanks(next, previous),
            can_close: flanks(previous, next),
            is_operator: before_operand && (previous.is_ascii_alphanumeric() || previous == ')'),
            is_doubtful: len == 1 && matches!(next, '.' | '/' | ','),
            closes: 0,
            left: len,
            opens: Vec::new(),
        }
    }

    /// CommonMark's "rule of 3" is what makes the single mark in `**a*b` open.
    fn is_closed_by(&self, closer: &Self) -> bool {
        let is_ambiguous = self.can_close || closer.can_open;
        let sums_to_three =
            (self.len + closer.len).is_multiple_of(3) && !self.len.is_multiple_of(3);
        self.mark == closer.mark && !(is_ambiguous && sums_to_three)
    }

    /// Begins one element with at most `limit` marks, and says how many it took.
    fn open(&mut self, limit: usize) -> usize {
        let taken = self.left.min(limit).min(2);
        self.left -= taken;
        self.opens.push(match (self.mark, taken) {
            (b'~', _) => "del",
            (_, 2) => "strong",
            _ => "em",
        });
        taken
    }

    /// Runs of one sort close the same openers.
    fn sort(&self) -> usize {
        let mark = usize::from(self.mark == b'_') + 2 * usize::from(self.mark == b'~');
        6 * mark + 3 * usize::from(self.can_open) + self.len % 3
    }
}

/// The runs that wait for a partner.
#[derive(Default)]
pub struct Openers {
    /// The index of each run, and whether it or one before it is beyond doubt.
    stack: Vec<(usize, bool)>,
    /// For each sort, the run below which a search has failed. This keeps the work linear.
    floors: [usize; 18],
}

impl Openers {
    pub fn is_waiting(&self) -> bool {
        matches!(self.stack.last(), Some((_, true)))
    }

    /// Closes what it can with the run at `index`, and keeps the rest of it as an opener.
    pub fn pair(&mut self, runs: &mut [Marks], index: usize) {
        let (earlier, [run, ..]) = runs.split_at_mut(index) else { return };
        let floor = &mut self.floors[run.sort()];
        while run.can_close && run.left > 0 {
            let mut untried = self.stack.iter().rev().take_while(|(opener, _)| opener >= floor);
            let Some(skipped) = untried.position(|(opener, _)| earlier[*opener].is_closed_by(run))
            else {
                *floor = index;
                break;
            };
            let depth = self.stack.len() - 1 - skipped;
            let opener = &mut earlier[self.stack[depth].0];
            run.left -= opener.open(run.left);
            run.closes += 1;
            self.stack.truncate(depth + usize::from(opener.left > 0));
        }
        if run.can_open && run.left > 0 && !run.is_operator {
            self.stack.push((index, !run.is_doubtful || self.is_waiting()));
        }
    }

    /// Lets the runs that still wait begin elements, which last to the end of the text.
    pub fn repair(&self, runs: &mut [Marks]) {
        for &(index, _) in &self.stack {
            let run = &mut runs[index];
            while run.left > 0 && !run.is_doubtful {
                run.open(run.left);
            }
        }
    }
}
