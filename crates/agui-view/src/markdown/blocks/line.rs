//! A position in a line, counted in columns as CommonMark counts tabs.

use std::borrow::Cow;

use crate::markdown::SPACE;

/// This much indentation makes a line code.
pub const CODE_INDENT: usize = 4;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    rest: &'a str,
    /// The column at which `rest` begins.
    column: usize,
    /// The columns that are left of a tab that was partly skipped.
    spare: usize,
}

impl<'a> Line<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, column: 0, spare: 0 }
    }

    /// What follows the indentation.
    pub fn text(&self) -> &'a str {
        self.rest.trim_start_matches(SPACE)
    }

    /// What is left, with its indentation.
    pub fn verbatim(&self) -> Cow<'a, str> {
        match self.spare {
            0 => self.rest.into(),
            spare => (" ".repeat(spare) + self.rest).into(),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.text().is_empty()
    }

    pub fn indent(mut self) -> usize {
        self.skip_indent(usize::MAX)
    }

    /// Skips at most `limit` columns of indentation, and says how many there were.
    pub fn skip_indent(&mut self, limit: usize) -> usize {
        let mut skipped = 0;
        while skipped < limit {
            if self.spare == 0 {
                self.spare = match self.rest.as_bytes().first() {
                    Some(b' ') => 1,
                    Some(b'\t') => 4 - self.column % 4,
                    _ => break,
                };
                self.column += self.spare;
                self.rest = &self.rest[1..];
            }
            self.spare -= 1;
            skipped += 1;
        }
        skipped
    }

    /// Skips the indentation and a marker of `len` bytes, and says how wide they were.
    pub fn skip_marker(&mut self, len: usize) -> usize {
        let indent = self.skip_indent(usize::MAX);
        self.rest = &self.rest[len..];
        self.column += len;
        indent + len
    }

    /// Skips the marker of a block quote, if there is one.
    pub fn skip_quote(&mut self) -> bool {
        let found = self.text().starts_with('>') && self.indent() < CODE_INDENT;
        if found {
            self.skip_marker(1);
            self.skip_indent(1);
        }
        found
    }
}
