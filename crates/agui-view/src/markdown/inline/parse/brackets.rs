//! Links, images and the marks of footnotes.

use super::{Kind, Openers, PATIENCE, Parser, Resolve};
use crate::markdown::inline::{
    footnote_label,
    target::{self, Missing, Target},
};

const LONGEST_LINK_TEXT: usize = 1024;
/// So many open brackets are intervals or code, and no links.
const CROWD: usize = 6;

/// A `[` or `![` that has not been closed.
pub struct Bracket {
    token: usize,
    /// How many runs of marks were unpaired before it.
    unpaired: usize,
    is_image: bool,
    /// Whether it is more likely a link's than an index's.
    is_likely_link: bool,
}

impl Parser<'_> {
    pub(super) fn open_bracket(&mut self, len: usize) {
        let rest = self.rest();
        if let Some(label) = footnote_label(rest) {
            return self.token(Kind::Footnote(label), label.len() + 3);
        }
        let may_be_footnote = rest.starts_with("[^")
            && rest.len() < PATIENCE
            && !rest.bytes().any(|byte| matches!(byte, b' ' | b'\n' | b']'));
        if self.is_last(len) || (self.growing && may_be_footnote) {
            return self.hold();
        }
        self.brackets.push(Bracket {
            token: self.tokens.len(),
            unpaired: self.unpaired.len(),
            is_image: len == 2,
            is_likely_link: !self.previous().is_ascii_alphanumeric() && self.previous() != ']',
        });
        self.token(Kind::Source, len);
    }

    pub(super) fn close_bracket(&mut self, resolve: Resolve<'_>) {
        let Some(mut bracket) = self.brackets.pop() else { return self.skip(1) };
        let after = &self.rest()[1..];
        let inline = target::parenthesized(after);
        let is_unfinished = matches!(inline, Err(Missing::Unfinished))
            || (after.is_empty() && bracket.is_likely_link);
        if self.growing && is_unfinished {
            bracket.is_likely_link = true;
            self.brackets.push(bracket);
            return self.hold();
        }
        // A link cannot hold another.
        let found = (bracket.is_image || bracket.token >= self.last_link)
            .then(|| inline.ok().or_else(|| self.reference(&bracket, after, resolve)));
        match found.flatten() {
            Some((target, rest)) => self.link(&bracket, target, 1 + after.len() - rest.len()),
            None => self.skip(1),
        }
        self.pair_marks();
    }

    /// The target of `[words][label]`, `[label][]` or `[label]`, and the text after it.
    fn reference<'t>(
        &self,
        bracket: &Bracket,
        after: &'t str,
        resolve: Resolve<'_>,
    ) -> Option<(Target, &'t str)> {
        let second = target::label(after).filter(|_| footnote_label(after).is_none());
        let (mut label, rest) = second.unwrap_or(("", after));
        if label.is_empty() {
            let from_bracket = &self.source[self.tokens[bracket.token].end - 1..=self.at];
            (label, _) = target::label(from_bracket).filter(|(_, rest)| rest.is_empty())?;
        }
        Some((resolve(label)?, rest))
    }

    /// Ends a link with the next `len` bytes. Emphasis cannot cross its edges.
    fn link(&mut self, bracket: &Bracket, target: Target, len: usize) {
        let mut inside = Openers::default();
        for &run in &self.unpaired[bracket.unpaired..] {
            inside.pair(&mut self.runs, run);
        }
        self.unpaired.truncate(bracket.unpaired);
        self.tokens[bracket.token].kind = if bracket.is_image {
            Kind::Image(target)
        } else {
            self.last_link = bracket.token;
            Kind::Link(target)
        };
        self.token(Kind::End, len);
    }

    /// Gives up on the open brackets, so that a long run can end, if the last began too long ago or
    /// a sentence ends with a crowd of them open.
    pub fn abandon_unlikely_brackets(&mut self, ends_sentence: bool) {
        let is_old = |last: &Bracket| self.at - self.tokens[last.token].end > LONGEST_LINK_TEXT;
        if self.brackets.last().is_some_and(is_old) || ends_sentence && self.brackets.len() >= CROWD
        {
            self.abandon_brackets();
        }
    }

    /// Gives up on the open brackets. While the text grows, a likely link shows only its words.
    pub(super) fn abandon_brackets(&mut self) {
        let mut brackets = std::mem::take(&mut self.brackets);
        self.pair_marks();
        // Emphasis that ends after a bracket and begins before it, as in "**[0, 1)**", rules it out.
        let mut crossing = 0;
        for (index, token) in self.tokens.iter_mut().enumerate().rev() {
            if let Kind::Marks(run) = token.kind {
                crossing = crossing + self.runs[run].closes - self.runs[run].opens.len();
            }
            let bracket = brackets.pop_if(|bracket| bracket.token == index);
            if self.growing && crossing == 0 && bracket.is_some_and(|it| it.is_likely_link) {
                token.kind = Kind::Nothing;
            }
        }
    }
}
