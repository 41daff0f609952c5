//! A chart's markup.

use super::{
    CLEAR, PLOT, Props, Shape, State, axes,
    data::Data,
    marks::{self, tinted},
    pie, rows,
};
use crate::{
    catalog::{
        Cx,
        extra::{
            number::{self, offset},
            parts::{icon_button, part, title, unseen},
            rows::Row,
        },
        lucide,
    },
    markup::{Element, Node, el},
};

/// Rows in the table for screen readers. The arrow keys reach every point.
const MOST_ROWS: usize = 100;

/// The parts that change only with the data.
pub struct Drawing {
    marks: Node,
    /// The legend and the axes.
    frame: Vec<Node>,
    table: Node,
}

/// What the parts of one rendering are made from.
struct Scene<'a> {
    data: &'a Data,
    rows: &'a [Row],
    props: &'a Props,
    name: &'a str,
    cx: &'a Cx<'a>,
}

pub fn chart(state: &mut State, props: &Props, cx: &Cx<'_>) -> Element {
    let (data, rows) = (&state.data, rows(&state.fetched, props));
    let name = props.title.as_deref().filter(|it| !it.is_empty());
    let name = name.unwrap_or(cx.language().pick("Chart", "图表"));
    let scene = Scene { data, rows, props, name, cx };
    let mut figure = part("figure", "agui-tile agui-chart")
        .attr("aria-label", name)
        .attr_if("data-stacked", data.is_stacked.then_some(""))
        .attr_if("aria-busy", state.loader.is_waiting.then_some("true"))
        .children(title(props.title.as_deref()));
    if let Some(notice) = state.loader.notice(data.len() == 0, cx) {
        return figure.child(notice);
    }

    let drawing = state.drawing.get_or_insert_with(|| scene.draw());
    let (at, range) = (state.cursor.at, state.cursor.range(data, rows));
    if data.shape == Shape::Pie {
        figure.push(drawing.marks.clone());
    } else {
        let plot = scene.plot(at).child(drawing.marks.clone()).child(scene.overlay(at, range));
        let mut body = part("div", "agui-axes").child(plot);
        body.children.extend_from_slice(&drawing.frame);
        figure = figure.child(body);
    }
    figure.child(scene.foot(range, state.total)).child(drawing.table.clone())
}

impl Scene<'_> {
    fn draw(&self) -> Drawing {
        let Self { data, rows, props, cx, .. } = *self;
        let (format, table) = (props.format.as_ref(), self.table().into());
        if data.shape == Shape::Pie {
            return Drawing {
                marks: pie::draw(data, rows, format, cx).into(),
                frame: Vec::new(),
                table,
            };
        }
        let mut frame =
            vec![axes::values(data, format, cx).into(), axes::labels(data, rows).into()];
        if data.lines.len() > 1 || props.title.is_none() {
            let mut legend = part("div", "agui-legend").attr("aria-hidden", "true");
            for (index, line) in data.lines.iter().enumerate() {
                legend = legend.child(tinted("span", index).class("agui-key").text(&line.label));
            }
            frame.push(legend.into());
        }
        Drawing { marks: marks::draw(data).into(), frame, table }
    }

    fn value(&self, series: usize, at: usize) -> String {
        match self.data.lines[series].values[at] {
            gap if gap.is_nan() => "–".into(),
            value => number::write(value, self.props.format.as_ref(), self.cx),
        }
    }

    /// A slider over the points, so that screen readers pass it the arrow keys and read each one.
    fn plot(&self, at: usize) -> Element {
        let Self { data, cx, .. } = *self;
        let mut reading = data.text(self.rows, at);
        for (index, line) in data.lines.iter().enumerate() {
            reading.extend([
                if index == 0 { ": " } else { ", " },
                &line.label,
                " ",
                &self.value(index, at),
            ]);
        }
        let mut plot = part("div", "agui-plot");
        for (name, value) in [
            ("id", &*cx.id(PLOT)),
            ("tabindex", "0"),
            ("role", "slider"),
            ("aria-label", self.name),
            ("aria-describedby", &cx.id("keys")),
            ("aria-valuemin", "1"),
            ("aria-valuemax", &data.len().to_string()),
            ("aria-valuenow", &(at + 1).to_string()),
            ("aria-valuetext", &reading),
            ("data-on-key", &cx.name(PLOT)),
            ("data-on-pointer", &cx.name(PLOT)),
        ] {
            plot = plot.attr(name, value);
        }
        plot
    }

    fn overlay(&self, at: usize, range: Option<(usize, usize)>) -> Element {
        let data = self.data;
        let margin = if data.shape == Shape::Bar { 0.5 / data.len() as f64 } else { 0.0 };
        let span = |element: Element, from: f64, to: f64| {
            element.attr("x", offset(from)).attr("width", offset(to - from)).attr("height", "100%")
        };
        let band = |class, from: usize, to: usize| {
            span(part("rect", class), data.positions[from] - margin, data.positions[to] + margin)
        };
        let position = data.positions[at];
        let x = offset(position);
        let mut cursor = part("g", "agui-cursor").child(match data.shape {
            Shape::Bar => band("agui-band", at, at),
            _ => el("line").attr("x1", &x).attr("x2", &x).attr("y2", "100%"),
        });
        let mut tip = part("div", "agui-tip").child(el("b").text(&data.text(self.rows, at)));
        for (index, line) in data.lines.iter().enumerate() {
            if data.shape != Shape::Bar && !line.values[at].is_nan() {
                let y = offset(data.scale.depth(line.top(at)));
                cursor = cursor
                    .child(tinted("circle", index).attr("cx", &x).attr("cy", y).attr("r", "4"));
            }
            let key = tinted("span", index).class("agui-key").text(&line.label);
            tip = tip.child(key).child(el("span").text(&self.value(index, at)));
        }
        // The tip takes the wider side, beside the cursor.
        let (side, from, to) =
            if position < 0.5 { ("right", position, 1.0) } else { ("left", 0.0, position) };
        let place = span(el("foreignObject"), from, to).child(tip.attr("data-side", side));
        part("svg", "agui-overlay")
            .children(range.map(|(from, to)| band("agui-range", from, to)))
            .child(cursor.key("cursor").child(place))
    }

    fn foot(&self, range: Option<(usize, usize)>, total: usize) -> Element {
        let Self { data, cx, .. } = *self;
        let language = cx.language();
        let mut note = part("span", "agui-aside").attr("aria-live", "polite");
        let mut foot = part("div", "agui-chart-foot");
        if let Some((from, to)) = range {
            note = note
                .text(&[&data.text(self.rows, from), " – ", &data.text(self.rows, to)].concat());
        } else if total > data.len() {
            let (some, all) = (number::count(data.len(), cx), number::count(total, cx));
            let words = language.pick(
                ["The first ", &some, " of ", &all, " points"],
                ["前", &some, "个点，共", &all, "个"],
            );
            note = note.text(&words.concat());
        } else if cx.offers("range-change") {
            let hint = language.pick("Drag to select a range", "拖动以选择范围");
            note = note.child(part("span", "agui-needs-script").text(hint));
        }
        foot = foot.child(note);
        if data.shape != Shape::Pie {
            let keys = language.pick(
                "Arrow keys move, Shift selects a range, and Enter confirms.",
                "方向键移动，按住Shift选择范围，回车确认。",
            );
            foot = foot.child(unseen(keys).attr("id", cx.id("keys")));
        }
        let clear = language.pick("Clear the selection", "清除选择");
        foot.children(range.map(|_| icon_button(cx, CLEAR, lucide::LuX, clear)))
    }

    fn table(&self) -> Element {
        let Self { data, cx, .. } = *self;
        let heading = |scope, text: &str| el("th").attr("scope", scope).text(text);
        let mut head = el("tr").child(heading("col", data.x.as_deref().unwrap_or("#")));
        for line in &data.lines {
            head = head.child(heading("col", &line.label));
        }
        let (mut body, stride) = (el("tbody"), data.len().div_ceil(MOST_ROWS));
        for at in (0..data.len()).step_by(stride) {
            let mut row = el("tr").child(heading("row", &data.text(self.rows, at)));
            for series in 0..data.lines.len() {
                row = row.child(el("td").text(&self.value(series, at)));
            }
            body = body.child(row);
        }
        let mut caption = el("caption").text(self.name);
        if stride > 1 {
            let stride = number::count(stride, cx);
            let words = cx
                .language()
                .pick([" (one point in ", &stride, ")"], ["（每", &stride, "个点取一个）"]);
            caption = caption.text(&words.concat());
        }
        let table = el("table").child(caption).child(el("thead").child(head)).child(body);
        part("div", "agui-unseen").child(table)
    }
}
