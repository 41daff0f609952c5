//! GFM tables, a cell at a time.

use std::sync::Arc;

use super::{Document, End, Leaf};
use crate::markdown::{
    SPACE,
    tree::{Id, Kind},
};

/// How many rows share a `tbody`.
const BODY: usize = 64;
const MAX_COLUMNS: usize = 256;

#[derive(Clone)]
pub struct Table {
    id: Id,
    /// The class that aligns each column.
    columns: Arc<[Option<&'static str>]>,
    row: Id,
    /// The latest cell of the row.
    cell: Option<Id>,
    /// How many pipes have come since that cell's text, or since the row began.
    pipes: usize,
}

impl Table {
    pub fn open_cell(&self) -> Option<Id> {
        self.cell.filter(|_| self.pipes == 0)
    }

    pub fn end_row(&mut self) {
        self.cell = None;
    }
}

impl Document {
    /// Makes a header of the last line of `run`, if `rule` is a row of dashes that fits it.
    pub(super) fn open_table(&mut self, run: Id, rule: &str) -> bool {
        let Some(columns) = columns(rule) else { return false };
        let text = &self.tree[run].text;
        let start = match (text.rfind('\n'), self.tree[run].kind) {
            (Some(at), _) => at,
            (None, Kind::Run { after: None }) => 0,
            (None, _) => return false,
        };
        let header = text[start..].trim().to_owned();
        if !header.contains('|') || cells(&header).len() != columns.len() {
            return false;
        }
        self.tree.edit(run).text.truncate(start);
        let id = self.open(self.state.containers.len(), Kind::Table);
        self.state.leaf = Leaf::Table(Table { id, columns, row: id, cell: None, pipes: 0 });
        self.add_row(&header, End::Line);
        true
    }

    pub(super) fn add_row(&mut self, text: &str, end: End) {
        let Leaf::Table(table) = &mut self.state.leaf else { return };
        let section = match self.tree[table.id].children[..] {
            [] => self.tree.append(table.id, Kind::Plain { tag: "thead" }),
            [_, .., body] if self.tree[body].count < BODY => body,
            _ => self.tree.append(table.id, Kind::Plain { tag: "tbody" }),
        };
        table.row = self.tree.append(section, Kind::Row { columns: table.columns.len() });
        (table.cell, table.pipes) = (None, 0);
        self.add_cells(text.trim_prefix('|'), end);
    }

    pub(super) fn add_cells(&mut self, text: &str, end: End) {
        let Leaf::Table(mut table) = self.state.leaf.clone() else { return };
        // A last backslash may be about to escape a pipe.
        let text = text.strip_suffix('\\').filter(|_| end == End::Open).unwrap_or(text);
        for (index, part) in split_at_pipes(text).enumerate() {
            if index > 0 {
                self.current_cell(&mut table);
                table.pipes += 1;
                self.state.image_data = None;
            }
            if table.open_cell().is_some() || !part.trim_matches(SPACE).is_empty() {
                let cell = self.current_cell(&mut table);
                // GFM drops the cells past the last column. Here they join it, so no words vanish.
                let pipes = "|".repeat(std::mem::take(&mut table.pipes));
                self.add_text(cell, &(pipes + &part.replace(r"\|", "|")), end);
            }
        }
        self.state.leaf = Leaf::Table(table);
    }

    /// The cell that takes the next text: a new one after a pipe, while columns are left.
    fn current_cell(&mut self, table: &mut Table) -> Id {
        let column = table.columns.get(self.tree[table.row].count);
        if let Some(cell) = table.cell.filter(|_| table.pipes == 0 || column.is_none()) {
            return cell;
        }
        let tag = if self.tree[table.id].count == 1 { "th" } else { "td" };
        let cell =
            self.tree.append(table.row, Kind::Cell { tag, class: column.copied().flatten() });
        (table.cell, table.pipes) = (Some(cell), 0);
        cell
    }
}

/// The columns that a row of dashes describes.
fn columns(rule: &str) -> Option<Arc<[Option<&'static str>]>> {
    if !rule.starts_with(['|', '-', ':']) || !rule.contains('|') {
        return None;
    }
    let class = |cell: &&str| {
        let cell = cell.trim_matches(SPACE);
        let dashes = cell.trim_matches(':');
        let class = if cell.starts_with(':') { "agui-center" } else { "agui-right" };
        (!dashes.is_empty() && dashes.bytes().all(|byte| byte == b'-'))
            .then(|| cell.ends_with(':').then_some(class))
    };
    let cells = cells(rule);
    (1..=MAX_COLUMNS).contains(&cells.len()).then(|| cells.iter().map(class).collect())?
}

fn cells(row: &str) -> Vec<&str> {
    let mut cells: Vec<_> = split_at_pipes(row.trim_prefix('|')).collect();
    cells.pop_if(|last| last.trim_matches(SPACE).is_empty());
    cells
}

fn split_at_pipes(text: &str) -> impl Iterator<Item = &str> {
    let mut previous = ' ';
    text.split(move |c| std::mem::replace(&mut previous, c) != '\\' && c == '|')
}
