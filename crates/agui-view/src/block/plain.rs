//! Plain text.

use crate::markup::{Node, el};

/// A piece ends with the first line that takes it past this many bytes.
const PIECE_BYTES: usize = 2048;
/// Failing that, it ends with the first word that takes it past this many.
const LONG_PIECE_BYTES: usize = 8192;
/// Text with no spaces is cut this much later.
const WORD_BYTES: usize = 256;

/// Cuts growing text into pieces of whole lines if it can, so that the browser lays out only the last.
#[derive(Default)]
pub(super) struct Plain {
    finished: Vec<Node>,
    finished_bytes: usize,
}

impl Plain {
    pub fn render(&mut self, text: &str) -> Vec<Node> {
        let piece = |text| Node::from(el("div").text(text));
        let mut rest = text.get(self.finished_bytes..).unwrap_or_default();
        while let Some(length) = first_piece(rest) {
            let (lines, tail) = rest.split_at(length);
            self.finished.push(piece(lines));
            self.finished_bytes += lines.len();
            rest = tail;
        }
        [&self.finished[..], &[piece(rest)]].concat()
    }
}

/// The length of the first piece, unless it is unfinished.
fn first_piece(text: &str) -> Option<usize> {
    let ends_before = |at: &usize| match text.as_bytes()[at - 1] {
        b'\n' => true,
        b' ' => *at > LONG_PIECE_BYTES,
        _ => *at > LONG_PIECE_BYTES + WORD_BYTES && text.is_char_boundary(*at),
    };
    (PIECE_BYTES + 1..=text.len()).find(ends_before)
}
