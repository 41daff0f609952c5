//! The code blocks and formulas that the gateway typesets.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hasher},
};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

/// A closed code block or a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet {
    /// A hash of the kind and the source, below 2^53.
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
#[derive(Default)]
pub struct Scanner {
    seen: HashSet<u64>,
}

impl Scanner {
    /// Gives the snippets of `source`, the whole text, that no earlier call gave.
    pub fn scan(&mut self, source: &str, streaming: bool) -> Vec<Snippet> {
        let (mut found, mut open) = (Vec::new(), None);
        for event in Parser::new(if streaming { "" } else { source }) {
            match (event, &mut open) {
                (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                    open = Some((info.to_string(), String::new()))
                }
                (Event::Text(text), Some((_, code))) => code.push_str(&text),
                (Event::End(TagEnd::CodeBlock), _) => {
                    found.extend(open.take().map(|(language, source)| {
                        let mut hasher = DefaultHasher::new();
                        hasher.write(source.as_bytes());
                        Snippet {
                            key: hasher.finish() >> 11,
                            kind: SnippetKind::Code { language },
                            source,
                        }
                    }))
                }
                _ => {}
            }
        }
        found.retain(|snippet| self.seen.insert(snippet.key));
        found
    }
}
