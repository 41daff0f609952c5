//! Rewrites inline text so that pulldown-cmark reads it as its writer meant it.
//!
//! What the parser does not know, such as a formula or a bare address, becomes an [`Atom`], with
//! only its number left in the text. While the text grows, open syntax is closed or held back.

mod pairs;

use pairs::Opener;

use super::{
    address, cjk,
    formula::{self, Formula},
};

/// Stands on both sides of an atom's number. To the parser it is punctuation.
pub const ATOM: char = '\u{2e3b}';
/// To the parser it is a space that is never trimmed, and it shows nothing.
pub const GAP: char = '\u{2029}';

/// For how many bytes a lone dollar, or the start of a footnote's mark, may still be completed.
const PATIENCE: usize = 256;

#[derive(Clone, Copy)]
pub enum Atom<'a> {
    /// Its source, as it is.
    Text,
    Break,
    Code(&'a str),
    Formula(Formula<'a>),
    Address {
        scheme: &'static str,
        address: &'a str,
    },
    Footnote(&'a str),
}

pub struct Adapter<'a> {
    source: &'a str,
    /// What has not been read.
    pub rest: &'a str,
    /// The character before the source.
    after: char,
    growing: bool,
    out: String,
    /// Each atom with its source.
    pub atoms: Vec<(Atom<'a>, &'a str)>,
    open: Vec<Opener>,
    /// Where a dollar that may yet begin a formula is given up on.
    dollar_until: usize,
}

impl<'a> Adapter<'a> {
    pub fn new(source: &'a str, after: Option<char>, growing: bool) -> Self {
        // With a gap first, the parser sees no block syntax.
        let mut out = String::with_capacity(source.len() + 32);
        out.push(GAP);
        let (after, atoms, open) = (after.unwrap_or(' '), Vec::new(), Vec::new());
        Self { source, rest: source, after, growing, out, atoms, open, dollar_until: 0 }
    }

    /// Reads all the source, and gives the text for the parser.
    pub fn finish(&mut self) -> String {
        while self.step() {}
        self.trim_end();
        if self.growing {
            self.repair();
        }
        self.out.push(GAP);
        std::mem::take(&mut self.out)
    }

    /// The source that has been read.
    pub fn read(&self) -> &'a str {
        &self.source[..self.source.len() - self.rest.len()]
    }

    /// Whether later text can change the meaning of what has been read.
    pub fn is_pending(&self) -> bool {
        !self.open.is_empty() || self.read().len() < self.dollar_until
    }

    /// Reads one character or construct, if any is left.
    pub fn step(&mut self) -> bool {
        let Some(c) = self.rest.chars().next() else { return false };
        match c {
            '`' => self.code(),
            '$' => self.dollar(),
            '\\' => self.backslash(),
            '*' | '_' | '~' => self.delimiter(c),
            '[' => self.open_bracket(1),
            '!' if self.rest.starts_with("![") && !self.rest.starts_with("![^") => {
                self.open_bracket(2);
            }
            '!' if self.is_last(1) && !self.previous().is_ascii_alphanumeric() => self.hold(),
            ']' => self.close_bracket(),
            '<' => self.angle(),
            '&' => self.entity(),
            '\n' => self.line_break(1, self.read().ends_with("  ")),
            ATOM | GAP => self.atom(Atom::Text, c.len_utf8()),
            _ if c.is_ascii_alphanumeric() => self.word(),
            _ => self.copy(c.len_utf8()),
        }
        true
    }

    fn previous(&self) -> char {
        self.read().chars().next_back().unwrap_or(self.after)
    }

    /// Whether the next `len` bytes are the last so far of a text that grows.
    fn is_last(&self, len: usize) -> bool {
        self.growing && self.rest.len() == len
    }

    fn take(&mut self, len: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(len);
        self.rest = rest;
        taken
    }

    fn copy(&mut self, len: usize) {
        let taken = self.take(len);
        self.out.push_str(taken);
    }

    fn escape(&mut self, len: usize) {
        for c in self.take(len).chars() {
            self.out.extend(['\\', c]);
        }
    }

    fn atom(&mut self, atom: Atom<'a>, len: usize) {
        self.out.push(ATOM);
        self.out.push_str(&self.atoms.len().to_string());
        self.out.push(ATOM);
        let source = self.take(len);
        self.atoms.push((atom, source));
    }

    /// Leaves out the rest, until more text shows what it means.
    fn hold(&mut self) {
        self.rest = "";
    }

    fn trim_end(&mut self) {
        let kept = self.out[GAP.len_utf8()..].trim_end_matches([' ', '\t', GAP]).len();
        self.out.truncate(GAP.len_utf8() + kept);
    }

    fn word(&mut self) {
        match address::bare(self.rest) {
            Some((address, _, true)) if self.growing => self.atom(Atom::Text, address.len()),
            Some((address, scheme, _)) => {
                self.atom(Atom::Address { scheme, address }, address.len())
            }
            None => self.copy(self.rest.bytes().take_while(u8::is_ascii_alphanumeric).count()),
        }
    }

    fn code(&mut self) {
        let ticks = run_len(self.rest, '`');
        let body = &self.rest[ticks..];
        let mut at = 0;
        while let Some(found) = body[at..].find('`') {
            let (end, len) = (at + found, run_len(&body[at + found..], '`'));
            if len == ticks {
                return self.atom(Atom::Code(&body[..end]), end + 2 * ticks);
            }
            at = end + len;
        }
        match body.trim_end_matches(['`', '\n']) {
            _ if !self.growing => self.escape(ticks),
            "" => self.hold(),
            code => self.atom(Atom::Code(code), self.rest.len()),
        }
    }

    fn formula(&mut self) -> bool {
        let found = formula::scan(self.rest, self.previous(), self.growing);
        match found {
            Some((formula, _)) if formula.tex.is_empty() => self.hold(),
            Some((formula, len)) => self.atom(Atom::Formula(formula), len),
            None => {}
        }
        found.is_some()
    }

    fn dollar(&mut self) {
        if !self.formula() {
            self.dollar_until = self.read().len() + PATIENCE;
            self.copy(run_len(self.rest, '$'));
        }
    }

    fn backslash(&mut self) {
        match self.rest.as_bytes().get(1) {
            Some(b'(' | b'[') if self.formula() => {}
            Some(b'\n') => self.line_break(2, true),
            Some(byte) if byte.is_ascii_punctuation() => self.copy(2),
            None if self.growing => self.hold(),
            _ => self.escape(1),
        }
    }

    fn line_break(&mut self, len: usize, hard: bool) {
        const AROUND: [char; 5] = ['*', '_', '~', ' ', '\t'];
        let before = self.read().trim_end_matches(AROUND).chars().next_back().unwrap_or(self.after);
        let after = match self.rest[len..].trim_start_matches(AROUND).chars().next() {
            None if self.growing => return self.hold(),
            after => after.unwrap_or(' '),
        };
        self.trim_end();
        if hard {
            self.out.push(GAP);
            self.atom(Atom::Break, len);
        } else {
            self.take(len);
        }
        self.out.push(if hard || cjk::joins(before, after) { GAP } else { ' ' });
    }

    fn entity(&mut self) {
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'#';
        let len = 1 + self.rest[1..].bytes().take(32).take_while(is_name).count();
        match self.rest.as_bytes().get(len) {
            Some(b';') => self.copy(len + 1),
            None if self.growing => self.hold(),
            _ => self.copy(1),
        }
    }

    /// Lets through `<br>` and `<address>`. Any other tag is text.
    fn angle(&mut self) {
        let body = &self.rest[1..];
        let (inside, closed) = match body.find(['<', '>']) {
            Some(end) if body[end..].starts_with('>') => (&body[..end], true),
            None if self.growing => (body, false),
            _ => return self.escape(1),
        };
        let scheme = match address::bare(inside) {
            _ if inside.contains(char::is_whitespace) => None,
            _ if address::is_safe(inside) => Some(""),
            Some((address, "mailto:", _)) if address == inside => Some("mailto:"),
            _ => None,
        };
        let is_break = inside.trim_end_matches('/').trim_end().eq_ignore_ascii_case("br");
        let may_become = |start| address::starts_with(start, inside);
        match (closed, scheme) {
            (true, _) if is_break => self.atom(Atom::Break, inside.len() + 2),
            (true, Some(scheme)) => {
                self.atom(Atom::Address { scheme, address: inside }, inside.len() + 2);
            }
            (false, Some(_)) => {
                self.take(1);
                self.atom(Atom::Text, inside.len());
            }
            (false, _) if is_break || ["br", "http://", "https://"].into_iter().any(may_become) => {
                self.hold();
            }
            _ => self.escape(1),
        }
    }
}

fn run_len(text: &str, mark: char) -> usize {
    text.len() - text.trim_start_matches(mark).len()
}
