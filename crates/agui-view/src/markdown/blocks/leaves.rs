//! Adds text to the open leaf, in portions small enough to render again for every token.

use super::{
    Document, End, Leaf,
    line::{CODE_INDENT, Line},
    markers,
};
use crate::markdown::{
    SPACE, inline,
    tree::{Block, Id, Kind},
};

/// Code goes on in a new portion at the first line after this many bytes.
const LINES: usize = 1024;
/// A portion ends after this many bytes even in mid-line, or with inline syntax still open.
const LONGEST: usize = 8192;

const IMAGE_DATA: &str = "](data:";

impl Document {
    /// Takes a piece that needs no look at the start of its line.
    pub(super) fn continue_line(&mut self, text: &str, end: End) {
        match self.state.leaf {
            Leaf::Heading(id) if end != End::Cut => {
                self.add_text(id, markers::without_closing_hashes(text), end);
            }
            Leaf::Paragraph(id) | Leaf::Heading(id) => self.add_text(id, text, end),
            Leaf::Fenced(id, _) | Leaf::Indented { id, .. } => self.add_code(id, text, end),
            Leaf::Formula { id, closer } => self.add_tex(id, closer, text, end),
            Leaf::Table(_) => self.add_cells(text, end),
            Leaf::None | Leaf::Definition(_) => self.add_paragraph(text, end),
        }
    }

    pub(super) fn end_line(&mut self) {
        self.state.image_data = None;
        match &mut self.state.leaf {
            Leaf::Heading(_) => self.state.leaf = Leaf::None,
            Leaf::Table(table) => table.end_row(),
            _ => {}
        }
    }

    fn add_paragraph(&mut self, text: &str, end: End) {
        if !text.trim().is_empty() {
            self.open_paragraph(self.state.containers.len(), text, end);
        }
    }

    /// Adds another line to a paragraph.
    pub(super) fn add_line(&mut self, id: Id, text: &str, end: End) {
        self.add_text(id, &["\n", text].concat(), end);
    }

    /// Adds inline text to a paragraph, heading or cell.
    pub(super) fn add_text(&mut self, id: Id, mut text: &str, end: End) {
        let mut run = self.tree.last_leaf(id);
        if run == id {
            run = self.tree.append(id, Kind::Run { after: None });
            text = text.trim_start_matches(SPACE);
        }
        // An inline image can be megabytes long. It cannot be cut, but shows only when complete.
        let in_image = self.state.image_data.is_some();
        if in_image && is_image_data(text) {
            if end != End::Open {
                self.tree.edit(run).text.push_str(text);
            }
            return;
        }

        let so_far = &mut self.tree.edit(run).text;
        // A run's last space would be trimmed, so it begins the next run.
        let mut forced =
            (so_far.len() > LONGEST && !in_image).then(|| so_far.trim_suffix(SPACE).len());
        so_far.push_str(text);
        while let Some(at) = forced.take().or_else(|| cut(&self.tree[run])) {
            let finished = &mut self.tree.edit(run).text;
            let (rest, after) = (finished.split_off(at), finished.chars().next_back());
            run = self.tree.append(id, Kind::Run { after });
            self.tree.edit(run).text = rest;
        }
        self.state.image_data = unfinished_image(&self.tree[run].text).filter(|_| end == End::Cut);
    }

    pub(super) fn add_code(&mut self, id: Id, text: &str, end: End) {
        let mut lines = self.tree.last_leaf(id);
        let so_far = &self.tree[lines].text;
        if lines == id || so_far.len() > if so_far.ends_with('\n') { LINES } else { LONGEST } {
            lines = self.tree.append(id, Kind::Lines { first: lines == id });
        }
        self.tree.edit(lines).text.extend([text, if end == End::Line { "\n" } else { "" }]);
    }

    pub(super) fn add_indented(&mut self, id: Id, blanks: usize, mut line: Line<'_>, end: End) {
        (0..blanks).for_each(|_| self.add_code(id, "", End::Line));
        line.skip_indent(CODE_INDENT);
        self.add_code(id, &line.verbatim(), end);
        self.state.leaf = Leaf::Indented { id, blanks: 0 };
        self.state.after_blank = false;
    }

    fn add_tex(&mut self, id: Id, closer: &str, text: &str, end: End) {
        match text.split_once(closer) {
            Some((tex, rest)) => {
                self.add_code(id, tex, End::Cut);
                self.state.leaf = Leaf::None;
                self.add_paragraph(rest, end);
            }
            None if end == End::Open => self.add_code(id, text.trim_end_matches(['$', '\\']), end),
            None => self.add_code(id, text, end),
        }
    }
}

fn cut(run: &Block) -> Option<usize> {
    inline::cut(&run.text, run.kind == Kind::Run { after: None })
}

/// Where the data begins of an inline image that `text` ends in.
fn unfinished_image(text: &str) -> Option<usize> {
    let start = text.trim_end_matches(is_image_char).len().checked_sub("](".len())?;
    (start <= LONGEST && text.get(start..)?.starts_with(IMAGE_DATA))
        .then_some(start + IMAGE_DATA.len())
}

fn is_image_data(text: &str) -> bool {
    text.chars().all(is_image_char)
}

fn is_image_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=' | ':' | ';' | ',')
}
