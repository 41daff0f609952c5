//! Gathers words and blocks into lines.

use std::mem;

#[derive(Default)]
pub struct Flow {
    lines: Vec<String>,
    line: String,
    wants_space: bool,
    wants_gap: bool,
}

impl Flow {
    /// Continues the line. A line break in `text` starts another.
    pub fn words(&mut self, text: &str) {
        for (index, piece) in text.split('\n').enumerate() {
            if index > 0 {
                self.end_line();
            }
            let starts_line = self.line.is_empty() || self.line.ends_with(' ');
            let piece = if starts_line { piece.trim_start_matches(' ') } else { piece };
            if piece.is_empty() {
                continue;
            }
            if mem::take(&mut self.wants_space) && !starts_line && !piece.starts_with(' ') {
                self.line.push(' ');
            }
            self.line.push_str(piece);
        }
    }

    /// Keeps the next words apart from the last.
    pub fn space(&mut self) {
        self.wants_space = true;
    }

    /// Adds words that stand apart from their neighbours.
    pub fn item(&mut self, text: &str) {
        self.space();
        self.words(text);
        self.space();
    }

    /// Adds lines of their own, with an empty one before and after if they are `spaced`.
    pub fn block(&mut self, lines: Vec<String>, spaced: bool) {
        self.end_line();
        if !lines.is_empty() {
            self.wants_gap |= spaced;
            lines.into_iter().for_each(|line| self.push(line));
            self.wants_gap = spaced;
        }
    }

    /// Adds lines that continue the last block.
    pub fn join(&mut self, lines: Vec<String>) {
        let spaced = mem::take(&mut self.wants_gap);
        self.block(lines, false);
        self.wants_gap = spaced;
    }

    pub fn finish(mut self) -> Vec<String> {
        self.end_line();
        self.lines
    }

    fn end_line(&mut self) {
        let mut line = mem::take(&mut self.line);
        line.truncate(line.trim_end().len());
        if !line.is_empty() {
            self.push(line);
        }
    }

    fn push(&mut self, line: String) {
        if mem::take(&mut self.wants_gap) && !self.lines.is_empty() {
            self.lines.push(String::new());
        }
        self.lines.push(line);
    }
}

/// Puts `first` before the first line, and `rest` before the others.
pub fn indent(first: &str, rest: &str, lines: Vec<String>) -> Vec<String> {
    let prefixes = [first].into_iter().chain(std::iter::repeat(rest));
    prefixes.zip(lines).map(|(prefix, line)| [prefix, &line].concat().trim_end().into()).collect()
}
