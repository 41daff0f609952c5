//! Line, bar, area and pie charts.
//!
//! The server cannot know a chart's width, so marks are drawn in a box that stretches, and text is
//! placed by percentages at its natural size.

mod axes;
mod cursor;
mod data;
mod marks;
mod pie;
mod view;

use agui_protocol::Fault;
use serde_json::Value;

use self::{cursor::Cursor, data::Data, view::Drawing};
use super::{
    number::Format,
    parts::{index_in, part},
    rows::{Loader, RETRY, Row},
};
use crate::{
    catalog::{Component, Cx, props::props},
    markup::Element,
    widget::{Effect, Gesture},
};

const MOST_POINTS: usize = 250_000;
const MOST_SERIES: usize = 12;
/// Rows in one fetch. The page stays responsive between two.
const BATCH: usize = 10_000;

const PLOT: &str = "plot";
const CLEAR: &str = "clear";
const SLICE: &str = "slice";

props! {
    pub struct Props {
        /// What the chart shows.
        title: Option<String>,
        /// One object for each point, in order, such as {"month": "Jan", "sales": 12}. A value that
        /// is null or missing is a gap.
        #[schema(length(max = MOST_POINTS))]
        data: Option<Vec<Row>>,
        /// Names rows that the server has, to draw in place of `data`.
        data_ref: Option<String>,
        /// The key of each point's label. The default is the first key with text. Rising numbers
        /// and ISO dates are spaced to scale.
        x: Option<String>,
        /// What to draw. The default is every other key that has numbers.
        #[schema(length(max = MOST_SERIES))]
        series: Option<Vec<Series>>,
        /// How to write the values.
        format: Option<Format>,
        /// Whether the series are stacked on each other.
        stacked: Option<bool>,
    }
}

props! {
    struct Series {
        /// The key of its value in each point.
        key: String,
        /// Its name in the legend. The default is the key.
        label: Option<String>,
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Shape {
    #[default]
    Line,
    Bar,
    Area,
    Pie,
}

/// A component for each [`Shape`], by its position there.
#[derive(Default)]
pub struct Chart<const SHAPE: usize>(State);

pub type LineChart = Chart<{ Shape::Line as usize }>;
pub type BarChart = Chart<{ Shape::Bar as usize }>;
pub type AreaChart = Chart<{ Shape::Area as usize }>;
pub type PieChart = Chart<{ Shape::Pie as usize }>;

#[derive(Default)]
struct State {
    data: Data,
    /// All that a move of the cursor leaves as it is.
    drawing: Option<Drawing>,
    cursor: Cursor,
    data_ref: Option<String>,
    loader: Loader,
    /// What has arrived for `data_ref`. The rows of the one before it show until then.
    fetched: Option<Vec<Row>>,
    /// Where the rows that are on their way start.
    offset: usize,
    total: usize,
}

macro_rules! with_axes {
    ($purpose:literal) => {
        concat!(
            $purpose,
            " Selecting a range raises `range-change` with {from, to, fromIndex, toIndex}, all null \
             when it is cleared. `point-click` comes with {index, x, row}."
        )
    };
}

impl<const SHAPE: usize> Chart<SHAPE> {
    const SHAPE: Shape = [Shape::Line, Shape::Bar, Shape::Area, Shape::Pie][SHAPE];
}

impl<const SHAPE: usize> Component for Chart<SHAPE> {
    const NAME: &str = ["line-chart", "bar-chart", "area-chart", "pie-chart"][SHAPE];
    const DESCRIPTION: &str = match Self::SHAPE {
        Shape::Line => with_axes!("Lines, for how values change."),
        Shape::Bar => with_axes!("Bars, for comparing values."),
        Shape::Area => with_axes!("Filled lines, for how amounts and their parts change."),
        Shape::Pie => {
            "The parts of a whole, from one series. `point-click` comes with {index, x, row}."
        }
    };
    const ACTIONS: &[&str] = match Self::SHAPE {
        Shape::Pie => &["point-click"],
        _ => &["range-change", "point-click"],
    };
    type Props = Props;

    fn check(_: Option<&Value>, new: &Props) -> Result<(), String> {
        data::check(new, Self::SHAPE)
    }

    fn receive(&mut self, props: &Props) {
        self.0.receive(props, Self::SHAPE);
    }

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        view::chart(&mut self.0, props, cx)
    }

    fn skeleton(_: &Value) -> Element {
        part("div", "agui-skeleton agui-chart").attr("data-for", Self::NAME)
    }

    fn handle(
        &mut self,
        props: &Props,
        target: &str,
        gesture: Gesture<'_>,
        cx: &Cx<'_>,
    ) -> Vec<Effect> {
        self.0.handle(props, target, gesture, cx)
    }

    fn answer(
        &mut self,
        props: &Props,
        tag: &str,
        outcome: Result<Value, Fault>,
        _: &Cx<'_>,
    ) -> Vec<Effect> {
        self.0.answer(props, tag, outcome);
        Vec::new()
    }

    fn take_effects(&mut self) -> Vec<Effect> {
        self.0.loader.take_effects()
    }

    fn draft(&self) -> Option<Value> {
        self.0.cursor.selected.clone()
    }

    fn restore(&mut self, _: &Props, draft: &Value) {
        self.0.cursor.selected = Some(draft.clone());
    }
}

impl State {
    fn receive(&mut self, props: &Props, shape: Shape) {
        if self.data_ref != props.data_ref {
            (self.data_ref, self.loader) = (props.data_ref.clone(), Loader::default());
            self.fetched.take_if(|_| props.data_ref.is_none());
            (self.offset, self.total) = (0, 0);
            self.fetch();
        }
        self.redraw(props, shape);
    }

    fn fetch(&mut self) {
        if let Some(name) = &self.data_ref {
            self.loader.want(name, self.offset, BATCH, None);
        }
    }

    fn redraw(&mut self, props: &Props, shape: Shape) {
        let rows = rows(&self.fetched, props);
        (self.data, self.drawing) = (Data::new(rows, props, shape), None);
        self.cursor.fit(&self.data, rows, !self.loader.is_waiting);
    }

    fn answer(&mut self, props: &Props, tag: &str, outcome: Result<Value, Fault>) {
        let Some(mut batch) = self.loader.answer(tag, outcome) else { return };
        let (is_first, has_rows) = (self.offset == 0, !batch.rows.is_empty());
        let fetched = self.fetched.get_or_insert_default();
        fetched.truncate(self.offset);
        fetched.append(&mut batch.rows);
        (self.offset, self.total) = (fetched.len(), batch.total);
        if has_rows && self.offset < self.total.min(MOST_POINTS) {
            self.fetch();
        }
        // Drawing after each batch would take quadratic time.
        if is_first || !self.loader.is_waiting {
            self.redraw(props, self.data.shape);
        }
    }

    fn handle(
        &mut self,
        props: &Props,
        target: &str,
        gesture: Gesture<'_>,
        cx: &Cx<'_>,
    ) -> Vec<Effect> {
        let (data, rows) = (&self.data, rows(&self.fetched, props));
        match target {
            PLOT if data.len() > 0 => return self.cursor.handle(gesture, data, rows, cx),
            CLEAR => return vec![self.cursor.clear(cx), Effect::Focus(cx.id(PLOT))],
            RETRY => self.loader.retry(),
            _ => {}
        }
        let slice = index_in(target, SLICE).filter(|at| *at < data.len());
        slice.map_or(Vec::new(), |at| vec![cursor::click(at, data, rows, cx)])
    }
}

fn rows<'a>(fetched: &'a Option<Vec<Row>>, props: &'a Props) -> &'a [Row] {
    fetched.as_deref().or(props.data.as_deref()).unwrap_or_default()
}
