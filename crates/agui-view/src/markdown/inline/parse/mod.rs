//! Finds the syntax in a run of inline text, in one pass and without recursion.
//!
//! While the text grows, what is open at its end counts as closed, and what cannot be told yet is
//! held back.

mod brackets;
mod emphasis;
mod spans;

use brackets::Bracket;
pub use emphasis::Marks;
use emphasis::Openers;

use super::{formula::Formula, target::Target};
use crate::markdown::SPACE;

/// For how many bytes a lone dollar, or the start of a footnote's mark, may still be completed.
const PATIENCE: usize = 256;

/// Gives the definition of a link's label.
pub type Resolve<'r> = &'r mut dyn FnMut(&str) -> Option<Target>;

/// A stretch of the source that is syntax. What lies between tokens is text.
pub struct Token<'a> {
    pub start: usize,
    pub end: usize,
    pub kind: Kind<'a>,
}

pub enum Kind<'a> {
    /// It shows as written after all.
    Source,
    Nothing,
    /// A soft line break.
    Space,
    Break,
    Text(String),
    Code(&'a str),
    Formula(Formula<'a>),
    Address {
        scheme: &'static str,
        address: &'a str,
    },
    Footnote(&'a str),
    /// An index into [`Parser::runs`].
    Marks(usize),
    Link(Target),
    Image(Target),
    /// The end of a link or an image.
    End,
}

#[derive(Default)]
pub struct Parser<'a> {
    /// The text, without what is held back.
    source: &'a str,
    /// How much of it has been read.
    at: usize,
    /// The character before the source.
    after: char,
    growing: bool,
    pub tokens: Vec<Token<'a>>,
    pub runs: Vec<Marks>,
    openers: Openers,
    brackets: Vec<Bracket>,
    /// The runs inside open brackets, whose partners depend on whether those turn out to be links.
    unpaired: Vec<usize>,
    /// The token that begins the latest link.
    last_link: usize,
    /// Where the last run of backticks of each length is, once a search has met the end.
    last_ticks: Option<Vec<usize>>,
    /// Where a dollar that may yet begin a formula is given up on.
    dollar_until: usize,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str, after: Option<char>, growing: bool) -> Self {
        Self { source, after: after.unwrap_or(' '), growing, ..Self::default() }
    }

    /// The source that has been read.
    pub fn read(&self) -> &'a str {
        &self.source[..self.at]
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    /// Whether later text can change the meaning of what has been read.
    pub fn is_pending(&self) -> bool {
        self.openers.is_waiting() || !self.brackets.is_empty() || self.at < self.dollar_until
    }

    /// Reads one character, word or construct, if any is left.
    pub fn step(&mut self, resolve: Resolve<'_>) -> bool {
        match self.rest().as_bytes() {
            [] => return false,
            [b'`', ..] => self.code(),
            [b'$', ..] => self.dollar(),
            [b'\\', ..] => self.backslash(),
            &[mark @ (b'*' | b'_' | b'~'), ..] => self.marks(mark),
            [b'[', ..] => self.open_bracket(1),
            [b'!', b'[', rest @ ..] if rest.first() != Some(&b'^') => self.open_bracket(2),
            [b'!'] if self.growing && !self.previous().is_ascii_alphanumeric() => self.hold(),
            [b']', ..] => self.close_bracket(resolve),
            [b'<', ..] => self.angle(),
            [b'&', ..] => self.ampersand(),
            [b'\n', ..] => self.line_break(1, self.read().ends_with("  ")),
            [byte, ..] if byte.is_ascii_alphanumeric() => self.word(),
            _ => self.at = self.source.ceil_char_boundary(self.at + 1),
        }
        true
    }

    /// Reads the rest. After this, [`Self::read`] ends with the last thing that shows.
    pub fn finish(&mut self, resolve: Resolve<'_>) {
        while self.step(resolve) {}
        self.abandon_brackets();
        if self.growing {
            self.openers.repair(&mut self.runs);
        }
        self.at = self.before_spaces();
        while let Some(token) = self.tokens.last().filter(|token| token.end == self.at) {
            match token.kind {
                Kind::Nothing | Kind::Space => {}
                Kind::Marks(run) if self.runs[run].left + self.runs[run].closes == 0 => {}
                _ => break,
            }
            self.at = token.start;
            self.tokens.pop();
            self.at = self.before_spaces();
        }
    }

    fn previous(&self) -> char {
        self.read().chars().next_back().unwrap_or(self.after)
    }

    /// Where the text that has been read ends, without its last spaces.
    fn before_spaces(&self) -> usize {
        let start = self.tokens.last().map_or(0, |token| token.end);
        start + self.read()[start..].trim_end_matches(SPACE).len()
    }

    /// Whether the next `len` bytes are the last so far of a text that grows.
    fn is_last(&self, len: usize) -> bool {
        self.growing && self.rest().len() == len
    }

    /// Takes the next `len` bytes as text.
    fn skip(&mut self, len: usize) {
        self.at += len;
    }

    fn token(&mut self, kind: Kind<'a>, len: usize) {
        self.tokens.push(Token { start: self.at, end: self.at + len, kind });
        self.at += len;
    }

    /// Leaves out the rest, until more text shows what it means.
    fn hold(&mut self) {
        self.source = self.read();
    }

    fn marks(&mut self, mark: u8) {
        let len = run_len(self.rest(), mark);
        if self.is_last(len) {
            return self.hold();
        }
        let previous = self.read().chars().next_back().unwrap_or(' ');
        let next = self.rest()[len..].chars().next().unwrap_or(' ');
        self.unpaired.push(self.runs.len());
        self.token(Kind::Marks(self.runs.len()), len);
        self.runs.push(Marks::new(mark, len, previous, next));
        self.pair_marks();
    }

    fn pair_marks(&mut self) {
        if self.brackets.is_empty() {
            for &run in &self.unpaired {
                self.openers.pair(&mut self.runs, run);
            }
            self.unpaired.clear();
        }
    }
}

fn run_len(text: &str, mark: u8) -> usize {
    text.bytes().take_while(|byte| *byte == mark).count()
}
