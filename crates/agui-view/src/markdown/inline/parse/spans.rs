//! The syntax that holds no other: code, formulas, addresses, escapes and line breaks.

use super::{Kind, PATIENCE, Parser, run_len};
use crate::markdown::inline::{address, cjk, escape, formula};

impl Parser<'_> {
    pub(super) fn word(&mut self) {
        match address::bare(self.rest()) {
            Some((address, _, true)) if self.growing => self.skip(address.len()),
            Some((address, scheme, _)) => {
                self.token(Kind::Address { scheme, address }, address.len());
            }
            None => self.skip(self.rest().bytes().take_while(u8::is_ascii_alphanumeric).count()),
        }
    }

    pub(super) fn code(&mut self) {
        let ticks = run_len(self.rest(), b'`');
        let body = &self.rest()[ticks..];
        match self.closing_ticks(ticks) {
            Some(end) => {
                let code = &self.source[self.at + ticks..end];
                self.token(Kind::Code(code), code.len() + 2 * ticks);
            }
            None if !self.growing => self.skip(ticks),
            None => match body.trim_end_matches(['`', '\n']) {
                "" => self.hold(),
                code => self.token(Kind::Code(code), self.rest().len()),
            },
        }
    }

    /// Where the run of backticks is that matches the next. Only one search ever meets the end.
    fn closing_ticks(&mut self, ticks: usize) -> Option<usize> {
        let mut at = self.at + ticks;
        if self.last_ticks.as_ref().is_some_and(|last| last.get(ticks) < Some(&at)) {
            return None;
        }
        let mut last = Vec::new();
        while let Some(gap) = self.source[at..].find('`') {
            let (start, len) = (at + gap, run_len(&self.source[at + gap..], b'`'));
            if len == ticks {
                return Some(start);
            }
            last.resize(last.len().max(len + 1), 0);
            (last[len], at) = (start, start + len);
        }
        self.last_ticks = Some(last);
        None
    }

    fn formula(&mut self) -> bool {
        let found = formula::scan(self.rest(), self.previous(), self.growing);
        match found {
            Some((formula, _)) if formula.tex.is_empty() => self.hold(),
            Some((formula, len)) => self.token(Kind::Formula(formula), len),
            None => {}
        }
        found.is_some()
    }

    pub(super) fn dollar(&mut self) {
        if !self.formula() {
            self.dollar_until = self.at + PATIENCE;
            self.skip(run_len(self.rest(), b'$'));
        }
    }

    pub(super) fn backslash(&mut self) {
        match self.rest().as_bytes() {
            [_, b'(' | b'[', ..] if self.formula() => {}
            [_, b'\n', ..] => self.line_break(2, true),
            [_] if self.growing => self.hold(),
            rest if escape::is_escape(rest) => {
                self.token(Kind::Nothing, 1);
                self.skip(1);
            }
            _ => self.skip(1),
        }
    }

    pub(super) fn line_break(&mut self, len: usize, hard: bool) {
        let is_beside = |c: &char| !matches!(c, '*' | '_' | '~' | ' ' | '\t');
        let before = self.read().chars().rfind(is_beside).unwrap_or(self.after);
        let kind = match self.rest()[len..].chars().find(is_beside) {
            None if self.growing => return self.hold(),
            _ if hard => Kind::Break,
            after if cjk::joins(before, after.unwrap_or(' ')) => Kind::Nothing,
            _ => Kind::Space,
        };
        let end = self.at + len;
        self.at = self.before_spaces();
        self.token(kind, end - self.at);
    }

    pub(super) fn ampersand(&mut self) {
        match escape::reference(self.rest()) {
            Some((text, len)) => self.token(Kind::Text(text), len),
            None if self.is_last(1 + escape::reference_name(self.rest()).len()) => self.hold(),
            None => self.skip(1),
        }
    }

    /// Takes `<br>` and `<address>`. Any other tag is text.
    pub(super) fn angle(&mut self) {
        let body = &self.rest()[1..];
        let (inside, closed) = match body.bytes().position(|byte| matches!(byte, b'<' | b'>')) {
            Some(end) if body[end..].starts_with('>') => (&body[..end], true),
            None if self.growing => (body, false),
            _ => return self.skip(1),
        };
        let scheme = match address::bare(inside) {
            _ if inside.chars().any(char::is_whitespace) => None,
            _ if address::is_safe(inside) => Some(""),
            Some((address, "mailto:", _)) if address == inside => Some("mailto:"),
            _ => None,
        };
        let is_break = inside.trim_end_matches('/').trim_end().eq_ignore_ascii_case("br");
        let may_become = |start: &&str| address::starts_with(start, inside);
        match (closed, scheme) {
            (true, _) if is_break => self.token(Kind::Break, inside.len() + 2),
            (true, Some(scheme)) => {
                self.token(Kind::Address { scheme, address: inside }, inside.len() + 2);
            }
            (false, Some(_)) => {
                self.token(Kind::Nothing, 1);
                self.skip(inside.len());
            }
            (false, _) if is_break || ["br", "http://", "https://"].iter().any(may_become) => {
                self.hold();
            }
            _ => self.skip(1),
        }
    }
}
