//! Tables, in columns that line up in a terminal.

use agui_view::markup::Parts;
use unicode_width::UnicodeWidthStr;

use crate::layout::{Layout, Look, is_left_out};

/// A wider cell juts out, or it would add its width to every row.
const WIDEST_COLUMN: usize = 40;

struct Cell {
    text: String,
    is_numeric: bool,
}

pub fn lines(table: &Parts, layout: Layout) -> Vec<String> {
    let sections = table.elements().filter(|it| it.tag != "caption");
    let rows = sections.flat_map(Look::elements).filter(|it| it.tag == "tr");
    let mut rows: Vec<_> = rows.map(|row| cells(row, layout)).collect();
    if is_chart(table) {
        rows.iter_mut().flat_map(|row| row.iter_mut().skip(1)).for_each(|it| it.is_numeric = true);
    }
    let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.text.width().clamp(*width, WIDEST_COLUMN);
        }
    }

    let mut lines: Vec<_> = rows.iter().map(|row| line(row, &widths)).collect();
    if !lines.is_empty() && table.elements().any(|it| it.tag == "thead") {
        let rule: Vec<_> = widths.iter().map(|width| "-".repeat(*width)).collect();
        lines.insert(1, rule.join("  "));
    }
    let caption = table.elements().filter(|it| it.tag == "caption").map(|it| layout.line(it));
    caption.chain(lines).collect()
}

/// Only a chart's table has a heading for each row, and all else in it is a number.
fn is_chart(table: &Parts) -> bool {
    let mut cells = table.elements().flat_map(Look::elements).flat_map(Look::elements);
    cells.any(|cell| cell.attr("scope") == Some("row"))
}

fn cells(row: &Parts, layout: Layout) -> Vec<Cell> {
    let cell = |cell: &Parts| {
        // The button in a heading sorts its column.
        let label = cell.elements().find(|it| it.tag == "button").unwrap_or(cell);
        let is_numeric = cell.has_class("agui-numeric") || cell.has_class("agui-right");
        Cell { text: layout.line(label).replace('\t', " "), is_numeric }
    };
    row.elements().filter(|it| !is_left_out(it)).map(cell).collect()
}

fn line(row: &[Cell], widths: &[usize]) -> String {
    let padded = |(Cell { text, is_numeric }, width): (&Cell, &usize)| {
        let padding = " ".repeat(width.saturating_sub(text.width()));
        if *is_numeric { padding + text } else { text.clone() + &padding }
    };
    row.iter().zip(widths).map(padded).collect::<Vec<_>>().join("  ").trim_end().into()
}
