//! Follows the block structure of a growing text.
//!
//! The text is read in pieces: lines, or parts of long lines. Where a piece ends depends only on
//! the text, never on how it arrived. The unfinished last piece is a draft, which the next reading
//! undoes. So a document that grew is exactly the one that a single reading gives.

mod definitions;
mod leaves;
mod line;
mod markers;
mod structure;
mod table;

use std::borrow::Cow;

pub use definitions::Definitions;
use markers::Fence;
pub use markers::list_marker;
use table::Table;

use super::tree::{Id, Tree};

/// A line is cut at the first letter after this many bytes; by then its kind is known.
const PIECE: usize = 256;
/// The limit for lines that must be seen whole: definitions, and rows of marks without a letter.
const LONGEST_PIECE: usize = 4096;

#[derive(Default)]
pub struct Document {
    pub tree: Tree,
    pub definitions: Definitions,
    /// How much of the source has been read for good.
    read: usize,
    state: State,
    before_draft: Option<State>,
}

/// All that the next piece's meaning depends on.
#[derive(Clone, Default)]
struct State {
    containers: Vec<(Id, Container)>,
    leaf: Leaf,
    /// Whether the next piece continues a line.
    mid_line: bool,
    /// Whether the last line was blank, which makes a list loose.
    after_blank: bool,
    /// Where, in the open run, the data of an unfinished inline image begins.
    image_data: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Container {
    Quote,
    List { marker: u8 },
    Item { width: usize },
    Footnote,
}

/// The open block that takes text.
#[derive(Clone, Default)]
enum Leaf {
    #[default]
    None,
    Paragraph(Id),
    Heading(Id),
    Fenced(Id, Fence),
    /// Blank lines are held back, since they belong to the code only if more of it follows.
    Indented {
        id: Id,
        blanks: usize,
    },
    Formula {
        id: Id,
        closer: &'static str,
    },
    Table(Table),
    /// The source of a link definition, whose title may be on the next line.
    Definition(String),
}

/// How a piece ends.
#[derive(Clone, Copy, PartialEq)]
enum End {
    /// With its line.
    Line,
    /// Where a long line was cut.
    Cut,
    /// With the text so far, while more may come.
    Open,
}

/// The block that the next text may extend.
#[derive(Clone, Copy, PartialEq)]
pub struct Tip {
    pub id: Id,
    pub line_ended: bool,
    /// Where the text that cannot show yet begins.
    pub hidden_from: Option<usize>,
}

impl Document {
    /// Reads what is new in `source`.
    pub fn read(&mut self, source: &str, streaming: bool) {
        if let Some(state) = self.before_draft.take() {
            self.state = state;
            self.tree.discard_draft();
            self.definitions.discard_draft();
        }
        loop {
            let rest = self.unread(source);
            match next_piece(rest) {
                Some((len, end)) => {
                    self.read += len + usize::from(end == End::Line);
                    self.piece(&rest[..len], end);
                }
                None if rest.is_empty() => return,
                None => return self.draft(rest, if streaming { End::Open } else { End::Line }),
            }
        }
    }

    pub fn tip(&self) -> Option<Tip> {
        let id = match &self.state.leaf {
            Leaf::Paragraph(id) | Leaf::Heading(id) => self.tree.last_leaf(*id),
            Leaf::Table(table) => self.tree.last_leaf(table.open_cell()?),
            Leaf::Fenced(id, _) | Leaf::Formula { id, .. } => *id,
            _ => return None,
        };
        Some(Tip { id, line_ended: !self.state.mid_line, hidden_from: self.state.image_data })
    }

    /// Steps over a byte order mark or the second half of a CRLF, and gives what is left.
    fn unread<'a>(&mut self, source: &'a str) -> &'a str {
        let (read, rest) = source.split_at_checked(self.read).unwrap_or_default();
        let skipped = match read.as_bytes().last() {
            None => "\u{feff}",
            Some(b'\r') => "\n",
            Some(_) => "",
        };
        let unread = rest.trim_prefix(skipped);
        self.read += rest.len() - unread.len();
        unread
    }

    fn draft(&mut self, text: &str, end: End) {
        self.before_draft = Some(self.state.clone());
        self.tree.begin_draft();
        self.definitions.begin_draft();
        self.piece(text, end);
    }

    fn piece(&mut self, text: &str, end: End) {
        let text: Cow<'_, str> =
            if text.contains('\0') { text.replace('\0', "\u{fffd}").into() } else { text.into() };
        if self.state.mid_line {
            self.continue_line(&text, end);
        } else if end == End::Open && self.is_undecided(&text) {
            return;
        } else {
            self.start_line(&text, end);
        }
        self.state.mid_line = end != End::Line;
        if end == End::Line {
            self.end_line();
        }
    }
}

/// The length of the first piece of `text` and how it ends, unless it is unfinished.
fn next_piece(text: &str) -> Option<(usize, End)> {
    let mut limit = PIECE;
    let mut previous = 0;
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' | b'\r' => return Some((at, End::Line)),
            b':' if previous == b']' => limit = LONGEST_PIECE,
            _ if at < limit || !text.is_char_boundary(at) => {}
            _ if at >= LONGEST_PIECE || byte.is_ascii_alphanumeric() || !byte.is_ascii() => {
                return Some((at, End::Cut));
            }
            _ => {}
        }
        previous = byte;
    }
    None
}
