//! Names for what a block can wait for: a typeset snippet, a definition, the end of the stream.

use super::{SnippetKind, unicode};

/// Stands for whether the text is streaming. No hash is this large.
pub const STREAMING: u64 = u64::MAX;

pub fn snippet(kind: &SnippetKind, source: &str) -> u64 {
    match kind {
        SnippetKind::Code { language } => hash(&["code", language, source]),
        SnippetKind::InlineMath => hash(&["inline", source]),
        SnippetKind::DisplayMath => hash(&["display", source]),
    }
}

pub fn link(label: &str) -> u64 {
    hash(&["link", &normalize(label)])
}

pub fn footnote(label: &str) -> u64 {
    hash(&["footnote", &normalize(label)])
}

/// Labels match whatever their case and spacing.
fn normalize(label: &str) -> String {
    let mut words = String::new();
    label.split_whitespace().for_each(|word| words.extend([word, " "]));
    unicode::fold_case(&words)
}

/// FNV-1a, folded to the 53 bits that JSON carries. Keys are stored, so this must never change.
fn hash(parts: &[&str]) -> u64 {
    // No UTF-8 text holds the byte that ends each part.
    let bytes = parts.iter().flat_map(|part| part.bytes().chain([0xff]));
    let hash = bytes.fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    (hash ^ (hash >> 53)) & ((1 << 53) - 1)
}
