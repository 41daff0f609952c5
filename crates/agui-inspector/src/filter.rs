//! Picks the rows that a developer has asked for, a slice at a time.

use std::mem;

use crate::session::{Row, Session};

/// The rows that one step looks at, which keeps it well within an animation frame.
const SLICE: usize = 10_000;

#[derive(Default)]
pub struct Filter {
    /// Each must occur in a row, or with `false` must not.
    words: Vec<(bool, String)>,
    pub slot: Option<String>,
    pub only_problems: bool,
    /// The rows that fit, among the first `seen`.
    found: Vec<usize>,
    seen: usize,
}

impl Filter {
    /// Words with a space between them. One that starts with `-` excludes.
    pub fn set_text(&mut self, text: &str) {
        let word = |word: &str| match word.strip_prefix('-') {
            Some(rest) => (false, rest.to_owned()),
            None => (true, word.to_owned()),
        };
        self.words = text.split_whitespace().map(word).filter(|(_, it)| !it.is_empty()).collect();
        self.restart();
    }

    pub fn restart(&mut self) {
        (self.found, self.seen) = (Vec::new(), 0);
    }

    /// Looks at the next rows that are new or have changed.
    pub fn advance(&mut self, session: &mut Session) {
        let total = session.rows.len();
        self.seen = self.seen.min(mem::replace(&mut session.changed_from, total)).min(total);
        if self.is_open() {
            self.seen = total;
            return;
        }
        self.found.truncate(self.found.partition_point(|row| *row < self.seen));
        let until = total.min(self.seen + SLICE);
        for row in self.seen..until {
            if self.fits(session, &session.rows[row]) {
                self.found.push(row);
            }
        }
        self.seen = until;
    }

    pub fn is_done(&self, session: &Session) -> bool {
        self.seen == session.rows.len()
    }

    pub fn len(&self) -> usize {
        if self.is_open() { self.seen } else { self.found.len() }
    }

    /// The row at a position of the list.
    pub fn row(&self, position: usize) -> Option<usize> {
        match self.is_open() {
            true => (position < self.seen).then_some(position),
            false => self.found.get(position).copied(),
        }
    }

    /// Where a row is in the list, or would be.
    pub fn position(&self, row: usize) -> usize {
        if self.is_open() { row } else { self.found.partition_point(|it| *it < row) }
    }

    /// Whether it lets every row through.
    pub fn is_open(&self) -> bool {
        self.words.is_empty() && self.slot.is_none() && !self.only_problems
    }

    fn fits(&self, session: &Session, row: &Row) -> bool {
        let (seq, status, slot, op, content) = match row {
            Row::Frame(seq) => {
                let Some(frame) = session.history.get(*seq) else { return false };
                let slot = frame.edit.slot.as_str();
                (Some(*seq), session.status(frame), slot, frame.op_name(), frame.content())
            }
            Row::Mark(it) => (None, it.status, session.slot_of(it).unwrap_or(""), "", &*it.text),
        };
        let has = |word: &str| match word.strip_prefix('#').and_then(|it| it.parse().ok()) {
            Some(wanted) => seq == Some(wanted),
            None => [slot, status.word(), op, content].iter().any(|text| contains(text, word)),
        };
        (!self.only_problems || status.tone().is_problem())
            && self.slot.as_ref().is_none_or(|wanted| wanted == slot)
            && self.words.iter().all(|(is_wanted, word)| has(word) == *is_wanted)
    }
}

fn contains(text: &str, word: &str) -> bool {
    text.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes()))
}
