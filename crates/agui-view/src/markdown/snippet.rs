//! The code blocks and formulas that the gateway typesets.

use std::collections::HashSet;

use super::{Context, Markdown};
use crate::Settings;

/// A closed code block that names its language, or a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet {
    /// A hash of the kind and the source. It is below 2^53 and the same on every platform.
    pub key: u64,
    /// What the source is.
    pub kind: SnippetKind,
    /// The code, or the TeX without its delimiters.
    pub source: String,
}

/// What a [`Snippet`] holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SnippetKind {
    /// A fenced code block.
    Code {
        /// The first word after the fence.
        language: String,
    },
    /// A formula within a line.
    InlineMath,
    /// A formula on a line of its own.
    DisplayMath,
}

/// Finds the snippets of a growing text.
///
/// ```
/// use agui_view::markdown::Scanner;
///
/// let mut scanner = Scanner::default();
/// assert!(scanner.scan(r"The area is \(r^2", true).is_empty());
/// assert_eq!(scanner.scan(r"The area is \(r^2\)", true)[0].source, "r^2");
/// assert!(scanner.scan(r"The area is \(r^2\).", false).is_empty());
/// ```
#[derive(Default)]
pub struct Scanner {
    /// The browser's own renderer, so that the two cannot disagree on what is a snippet.
    markdown: Option<Box<Markdown>>,
    scanned: usize,
    given: HashSet<u64>,
}

impl Scanner {
    /// Gives the snippets of `source`, the whole text, that no earlier call gave.
    pub fn scan(&mut self, source: &str, streaming: bool) -> Vec<Snippet> {
        // A mark can begin two bytes before the new text.
        let fresh = source.as_bytes().get(self.scanned.saturating_sub(2)..).unwrap_or_default();
        self.scanned = source.len();
        let formula = fresh.iter().any(|byte| matches!(byte, b'$' | b'\\'));
        let fence = || fresh.windows(3).any(|bytes| bytes == b"```" || bytes == b"~~~");
        if self.markdown.is_none() && (formula || fence()) {
            self.markdown = Some(Box::default());
        }

        let mut found = Vec::new();
        let line_ended = !streaming || fresh.iter().any(|byte| matches!(byte, b'\n' | b'\r'));
        if let Some(markdown) = self.markdown.as_mut().filter(|_| formula || line_ended) {
            let cx = Context { streaming, typeset: &[], settings: &Settings::default(), id: "" };
            markdown.document.read(source, streaming);
            markdown.view.render(&mut markdown.document, &cx, &mut |snippet| {
                if self.given.insert(snippet.key) {
                    found.push(snippet);
                }
            });
        }
        found
    }
}
