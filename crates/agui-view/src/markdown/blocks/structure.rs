//! Decides which blocks a line continues and which it begins, as CommonMark lays down.

use super::{
    Container, Document, End, Leaf,
    line::{CODE_INDENT, Line},
    markers::{self, Fence, ListMarker},
};
use crate::markdown::{
    SPACE, inline, key,
    tree::{Id, Kind, ROOT},
};

/// Deeper markers show as text, so that no input can overflow the stack. A list level takes two.
const MAX_DEPTH: usize = 32;

/// A longer list goes on in a new element, because HTML has no way to group a list's items.
const LIST_PART: usize = 100;

impl Document {
    /// Whether the start of a line must wait for more before it can show.
    pub(super) fn is_undecided(&self, text: &str) -> bool {
        let mut line = Line::new(text);
        let inside = self.match_containers(&mut line) == self.state.containers.len();
        match self.state.leaf {
            Leaf::Fenced(_, fence) if inside => fence.marks_in(line.text()).is_some(),
            Leaf::Formula { .. } if inside => false,
            Leaf::Definition(_) if line.text().starts_with(['"', '\'', '(']) => true,
            _ => markers::is_undecided(line.text()),
        }
    }

    pub(super) fn start_line(&mut self, text: &str, end: End) {
        let mut line = Line::new(text);
        let mut depth = self.match_containers(&mut line);
        if depth == self.state.containers.len() && self.continue_leaf(line, end) {
            return;
        }
        if line.is_blank() {
            self.close(depth);
            let in_quote = matches!(self.state.containers.last(), Some((_, Container::Quote)));
            self.state.after_blank = !in_quote;
            return;
        }
        while depth < MAX_DEPTH && self.open_container(&mut line, depth) {
            depth = self.state.containers.len();
        }
        if !line.is_blank() && !self.open_marked_leaf(line, depth, end) {
            self.take_text(line, depth, end);
        }
    }

    /// Skips the marks of the open containers that `line` continues, and counts those.
    fn match_containers(&self, line: &mut Line<'_>) -> usize {
        let continues = |&&(id, container): &&(Id, Container)| {
            let width = match container {
                Container::Quote => return line.skip_quote(),
                Container::List { .. } => return true,
                Container::Item { .. } if line.is_blank() && self.tree[id].count == 0 => {
                    return false;
                }
                Container::Item { width } => width,
                Container::Footnote => CODE_INDENT,
            };
            let indented = line.is_blank() || line.indent() >= width;
            line.skip_indent(if indented { width } else { 0 });
            indented
        };
        self.state.containers.iter().take_while(continues).count()
    }

    /// Gives `line` to the open leaf, if that has the first claim on it.
    fn continue_leaf(&mut self, mut line: Line<'_>, end: End) -> bool {
        match &mut self.state.leaf {
            &mut Leaf::Fenced(id, fence) => {
                if line.indent() < CODE_INDENT && fence.marks_in(line.text()) >= Some(fence.len) {
                    self.state.leaf = Leaf::None;
                } else {
                    line.skip_indent(fence.indent);
                    self.add_code(id, &line.verbatim(), end);
                }
            }
            Leaf::Indented { blanks, .. } if line.is_blank() => {
                *blanks += 1;
                self.state.after_blank = true;
            }
            &mut Leaf::Indented { id, blanks } if line.indent() >= CODE_INDENT => {
                self.add_indented(id, blanks, line, end);
            }
            Leaf::Formula { .. } => self.continue_line(&line.verbatim(), end),
            &mut Leaf::Paragraph(id) if !line.is_blank() => {
                return self.complete_paragraph(id, line, end);
            }
            Leaf::Definition(source) if end == End::Line => {
                let titled = line.text().starts_with(['"', '\'', '('])
                    && self.definitions.add_title(source, line.text());
                if titled {
                    self.state.leaf = Leaf::None;
                }
                return titled;
            }
            _ => return false,
        }
        true
    }

    /// Takes a line that completes what the paragraph began: a formula, heading, definition or table.
    fn complete_paragraph(&mut self, id: Id, line: Line<'_>, end: End) -> bool {
        let (run, text) = (self.tree.last_leaf(id), line.text());
        let so_far = &self.tree[run].text;
        if inline::continues_formula(so_far, text) {
            self.add_line(id, text, end);
            return true;
        }
        if end != End::Line {
            return false;
        }
        if so_far.starts_with('[') && so_far.trim_end().ends_with("]:") {
            let source = [so_far, " ", text].concat();
            if self.definitions.add_link(&source) {
                self.tree.edit(run).text.clear();
                self.state.leaf = Leaf::Definition(source);
                return true;
            }
        }
        if line.indent() >= CODE_INDENT {
            return false;
        }
        let Some(tag) = markers::underline(text) else { return self.open_table(run, text) };
        self.tree.edit(id).kind = Kind::Heading { tag };
        self.state.leaf = Leaf::None;
        true
    }

    fn open_container(&mut self, line: &mut Line<'_>, depth: usize) -> bool {
        let text = line.text();
        if line.indent() >= CODE_INDENT || markers::is_rule(text) {
            return false;
        }
        if line.skip_quote() {
            let alert = markers::alert(line.text());
            let id = self.open(depth, alert.map_or(Kind::Plain { tag: "blockquote" }, Kind::Alert));
            self.state.containers.push((id, Container::Quote));
            if alert.is_some() {
                *line = Line::new("");
            }
        } else if let Some((label, rest)) = markers::footnote(text) {
            let first = self.definitions.add_footnote(key::footnote(label));
            // Footnotes do not nest, so one that is indented under another is its sibling.
            let outer = self.state.containers[..depth]
                .iter()
                .position(|(_, open)| *open == Container::Footnote);
            let id = self.open(outer.unwrap_or(depth), Kind::Footnote { first });
            self.tree.edit(id).text = label.into();
            self.state.containers.push((id, Container::Footnote));
            *line = Line::new(rest.trim_start_matches(SPACE));
        } else if let Some(marker) = markers::list_marker(text) {
            let interrupts = depth == self.state.containers.len()
                && matches!(self.state.leaf, Leaf::Paragraph(_));
            let is_weak = marker.number.is_some_and(|number| number != 1)
                || text[marker.len..].trim().is_empty();
            if interrupts && is_weak {
                return false;
            }
            self.open_item(line, depth, &marker);
        } else {
            return false;
        }
        true
    }

    fn open_item(&mut self, line: &mut Line<'_>, depth: usize, marker: &ListMarker) {
        let mut width = line.skip_marker(marker.len);
        let gap = if line.is_blank() || line.indent() > CODE_INDENT { 1 } else { line.indent() };
        line.skip_indent(gap);
        width += gap;
        let done = markers::task(line.text()).filter(|_| line.indent() == 0);
        if done.is_some() {
            *line = Line::new(line.text()[3..].trim_start_matches(SPACE));
        }
        let list = self.list_for(depth, marker);
        let id = self.tree.append(list, Kind::Item { done });
        self.state.containers.push((id, Container::Item { width }));
    }

    /// The list that an item with this marker joins, which may be a new one.
    fn list_for(&mut self, depth: usize, marker: &ListMarker) -> Id {
        self.close(depth);
        let container = Container::List { marker: marker.mark };
        let mut kind = Kind::List { start: marker.number, loose: false, continued: false };
        if let Some(&(list, open)) = self.state.containers.last()
            && open == container
        {
            self.loosen(list);
            match self.tree[list].kind {
                Kind::List { start, loose, .. } if self.tree[list].count == LIST_PART => {
                    kind =
                        Kind::List { start: start.map(|n| n + LIST_PART), loose, continued: true };
                }
                _ => return list,
            }
        }
        let list = self.open(depth, kind);
        self.state.containers.push((list, container));
        list
    }

    /// Makes `list` loose if a blank line came just before.
    fn loosen(&mut self, list: Id) {
        if std::mem::take(&mut self.state.after_blank)
            && let Kind::List { loose, .. } = &mut self.tree.edit(list).kind
        {
            *loose = true;
        }
    }

    /// Opens a leaf that has a mark of its own, and so can interrupt a paragraph.
    fn open_marked_leaf(&mut self, line: Line<'_>, depth: usize, end: End) -> bool {
        let text = line.text();
        if line.indent() >= CODE_INDENT {
            return false;
        }
        if markers::is_rule(text) {
            self.open(depth, Kind::Plain { tag: "hr" });
        } else if let Some((tag, content)) = markers::heading(text) {
            let id = self.open(depth, Kind::Heading { tag });
            self.state.leaf = Leaf::Heading(id);
            self.continue_line(content, end);
        } else if let Some((fence, language)) = Fence::open(text, line.indent()) {
            let is_formula = language.eq_ignore_ascii_case("math");
            let id = self.open(depth, if is_formula { Kind::Formula } else { Kind::Code });
            self.tree.edit(id).text = language.into();
            self.state.leaf = Leaf::Fenced(id, fence);
        } else if let Some(closer) = markers::formula_closer(text) {
            self.state.leaf = Leaf::Formula { id: self.open(depth, Kind::Formula), closer };
        } else {
            return false;
        }
        true
    }

    /// Takes a line that has no mark.
    fn take_text(&mut self, line: Line<'_>, depth: usize, end: End) {
        let text = line.text();
        match self.state.leaf {
            Leaf::Paragraph(id) => self.add_line(id, text, end),
            Leaf::Table(_) if depth == self.state.containers.len() => self.add_row(text, end),
            _ if line.indent() >= CODE_INDENT => {
                let id = self.open(depth, Kind::Code);
                self.add_indented(id, 0, line, end);
            }
            _ if end == End::Line && self.definitions.add_link(text) => {
                // An empty paragraph shows nothing, but counts as the content of a list item.
                self.open(depth, Kind::Paragraph);
                self.state.leaf = Leaf::Definition(text.into());
            }
            _ => self.open_paragraph(depth, text, end),
        }
    }

    pub(super) fn open_paragraph(&mut self, depth: usize, text: &str, end: End) {
        let id = self.open(depth, Kind::Paragraph);
        self.state.leaf = Leaf::Paragraph(id);
        self.add_text(id, text, end);
    }

    /// Begins a block inside the first `depth` containers, and closes whatever else is open.
    pub(super) fn open(&mut self, depth: usize, kind: Kind) -> Id {
        self.close(depth);
        self.state.containers.pop_if(|(_, open)| matches!(open, Container::List { .. }));
        if let [.., (list, _), (_, Container::Item { .. })] = self.state.containers[..] {
            self.loosen(list);
        }
        self.state.after_blank = false;
        self.tree.append(self.state.containers.last().map_or(ROOT, |(id, _)| *id), kind)
    }

    fn close(&mut self, depth: usize) {
        self.state.containers.truncate(depth);
        self.state.leaf = Leaf::None;
    }
}
