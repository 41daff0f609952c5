//! Lines, areas and bars. However many points there are, each narrow column of the chart draws only
//! its lowest and its highest, so the cost of painting is bounded and no spike is lost.

use std::ops::Range;

use super::{
    Shape,
    data::{Data, Line},
};
use crate::{
    catalog::extra::parts::part,
    markup::{Element, el},
};

const LINE_COLUMNS: f64 = 600.0;
const BAR_COLUMNS: f64 = 150.0;

/// The marks of all series, in a box that stretches.
pub fn draw(data: &Data) -> Element {
    let mut marks = part("svg", "agui-marks")
        .attr("viewBox", "0 0 10000 10000")
        .attr("preserveAspectRatio", "none");
    let mut grid = String::new();
    for tick in 0..=data.scale.steps {
        pen(&mut grid, "M", 0.0, tick as f64 / data.scale.steps as f64);
        grid.push_str("h10000");
    }
    marks = marks.child(path("agui-grid", grid));
    let columns = columns(data);
    for (index, line) in data.lines.iter().enumerate() {
        let group = tinted("g", index);
        marks = marks.child(match data.shape {
            Shape::Bar => group.child(path("agui-bars", bars(data, index, &columns))),
            _ => curve(group, data, line, &columns),
        });
    }
    marks
}

/// An element in the colour of a series.
pub fn tinted(tag: &'static str, series: usize) -> Element {
    el(tag).attr("data-series", (series + 1).to_string())
}

/// The points in each column that has any.
fn columns(data: &Data) -> Vec<Range<usize>> {
    let most = if data.shape == Shape::Bar { BAR_COLUMNS } else { LINE_COLUMNS };
    let column = |at: usize| (data.positions[at] * most) as usize;
    let (mut columns, mut start) = (Vec::new(), 0);
    for end in 1..=data.len() {
        if end == data.len() || column(end) != column(start) || data.len() as f64 <= most {
            columns.push(start..end);
            start = end;
        }
    }
    columns
}

/// A column's lowest and highest points, in their order, unless it is all gaps.
fn extremes(line: &Line, column: &Range<usize>) -> Option<[usize; 2]> {
    let mut present = column.clone().filter(|at| !line.values[*at].is_nan());
    let mut low = present.next()?;
    let mut high = low;
    for at in present {
        low = if line.top(at) < line.top(low) { at } else { low };
        high = if line.top(at) >= line.top(high) { at } else { high };
    }
    Some([low.min(high), low.max(high)])
}

fn curve(group: Element, data: &Data, line: &Line, columns: &[Range<usize>]) -> Element {
    let (mut stroke, mut fill, mut run) = (String::new(), String::new(), Vec::new());
    // The empty column at the end closes the last run.
    for column in columns.iter().chain([&(0..0)]) {
        if let Some([first, second]) = extremes(line, column) {
            run.push(first);
            if second != first {
                run.push(second);
            }
            continue;
        }
        let mut outline = String::new();
        for at in &run {
            let command = if outline.is_empty() { "M" } else { " " };
            pen(&mut outline, command, data.positions[*at], data.scale.depth(line.top(*at)));
        }
        // A point between two gaps shows as the round end of a short line.
        stroke.extend([&*outline, if run.len() == 1 { "h1" } else { "" }]);
        if data.shape == Shape::Area {
            for at in run.iter().rev() {
                pen(&mut outline, " ", data.positions[*at], data.scale.depth(line.base(*at)));
            }
            fill.push_str(&outline);
        }
        run.clear();
    }
    let class =
        if data.len() > 2 * LINE_COLUMNS as usize { "agui-line agui-dense" } else { "agui-line" };
    let class = if data.len() == 1 { "agui-line agui-lone" } else { class };
    group.children((!fill.is_empty()).then(|| path("agui-area", fill))).child(path(class, stroke))
}

fn bars(data: &Data, series: usize, columns: &[Range<usize>]) -> String {
    let (line, band) = (&data.lines[series], 1.0 / data.len() as f64);
    let (lane, lanes) =
        if data.is_stacked { (0.0, 1.0) } else { (series as f64, data.lines.len() as f64) };
    let mut bars = String::new();
    for column in columns {
        let Some(ends) = extremes(line, column) else { continue };
        let width = (band * column.len() as f64 * 0.72 / lanes).min(0.12);
        let middle = band * (column.start + column.end) as f64 / 2.0;
        let left = middle + width * (lane - lanes / 2.0);
        let right = left + width * if lanes > 1.0 { 0.9 } else { 1.0 };
        let (mut top, mut bottom) = (1.0_f64, 0.0_f64);
        for at in ends {
            for depth in [data.scale.depth(line.top(at)), data.scale.depth(line.base(at))] {
                (top, bottom) = (top.min(depth), bottom.max(depth));
            }
        }
        for (command, x, y) in
            [("M", left, bottom), (" ", left, top), (" ", right, top), (" ", right, bottom)]
        {
            pen(&mut bars, command, x, y);
        }
    }
    bars
}

fn path(class: &'static str, outline: String) -> Element {
    part("path", class).attr("d", outline)
}

fn pen(outline: &mut String, command: &str, x: f64, y: f64) {
    let unit = |fraction: f64| ((fraction * 10_000.0 + 0.5) as usize).to_string();
    outline.extend([command, &unit(x), ",", &unit(y)]);
}
