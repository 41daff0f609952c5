//! Plain text.

use crate::markup::{Node, el};

/// A piece ends with the first line that takes it past this many bytes.
const PIECE_BYTES: usize = 2048;

/// Cuts growing text into pieces of whole lines, so that the browser lays out only the last.
#[derive(Default)]
pub(super) struct Plain {
    finished: Vec<Node>,
    finished_bytes: usize,
}

impl Plain {
    pub fn render(&mut self, text: &str) -> Vec<Node> {
        let piece = |text| Node::from(el("div").text(text));
        let mut rest = text.get(self.finished_bytes..).unwrap_or_default();
        while let Some(over) = rest.bytes().skip(PIECE_BYTES).position(|byte| byte == b'\n') {
            let (lines, tail) = rest.split_at(PIECE_BYTES + over + 1);
            self.finished.push(piece(lines));
            self.finished_bytes += lines.len();
            rest = tail;
        }
        [&self.finished[..], &[piece(rest)]].concat()
    }
}
