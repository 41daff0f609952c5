//! A chart's rows, as the numbers that it draws.

use serde_json::Value;

use super::{MOST_POINTS, MOST_SERIES, Props, Shape};
use crate::catalog::extra::{
    moment::Moment,
    number::round_step,
    rows::{self, Row, SAMPLE, cell, check_key, quote},
};

/// Values are drawn as no larger than this, so that no sum or difference overflows.
const LARGEST: f64 = 1e300;

#[derive(Default)]
pub struct Data {
    pub shape: Shape,
    /// The key of the labels. Without one, the points are numbered.
    pub x: Option<String>,
    /// Where each point lies, rising from 0 to 1.
    pub positions: Vec<f64>,
    /// The first and the last label, if they are numbers on a scale.
    pub domain: Option<(f64, f64)>,
    pub lines: Vec<Line>,
    pub is_stacked: bool,
    pub scale: Scale,
}

pub struct Line {
    pub label: String,
    /// NaN is a gap.
    pub values: Vec<f64>,
    /// What each value stands on, if the series are stacked.
    bases: Vec<f64>,
}

/// The axis of the values, which ends on round numbers.
#[derive(Clone, Copy, Default)]
pub struct Scale {
    /// The lowest tick, in steps from zero.
    pub first: f64,
    pub step: f64,
    pub steps: usize,
}

impl Data {
    pub fn new(rows: &[Row], props: &Props, shape: Shape) -> Self {
        let rows = &rows[..rows.len().min(MOST_POINTS)];
        let (x, series) = layout(rows, props);
        let is_stacked = props.stacked == Some(true);
        let mut data = Self { shape, x: x.map(Into::into), is_stacked, ..Self::default() };
        // The tops of the stacks above and below zero.
        let mut stacks = vec![[0.0; 2]; if is_stacked { rows.len() } else { 0 }];
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for (key, label) in series.iter().take(if shape == Shape::Pie { 1 } else { MOST_SERIES }) {
            let mut line = Line { label: (*label).into(), values: Vec::new(), bases: Vec::new() };
            for (at, row) in rows.iter().enumerate() {
                let value = cell(row, key).as_f64().unwrap_or(f64::NAN);
                line.values.push(value);
                if let Some(stack) = stacks.get_mut(at) {
                    let stack = &mut stack[usize::from(value < 0.0)];
                    line.bases.push(*stack);
                    *stack = if value.is_nan() { *stack } else { line.top(at) };
                }
                (low, high) = (low.min(line.top(at)), high.max(line.top(at)));
            }
            data.lines.push(line);
        }
        if low <= high {
            data.scale = Scale::new(low, high, shape != Shape::Line);
            data.place(rows);
        }
        data
    }

    /// The points to draw. There are none if no series has a value.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    pub fn label(&self, rows: &[Row], at: usize) -> Value {
        match (&self.x, rows.get(at)) {
            (Some(x), Some(row)) => cell(row, x).clone(),
            _ => (at + 1).into(),
        }
    }

    pub fn text(&self, rows: &[Row], at: usize) -> String {
        rows::text(&self.label(rows, at)).into()
    }

    /// The first point at or after a position, or else their number.
    pub fn first_from(&self, position: f64) -> usize {
        self.positions.partition_point(|at| *at < position - 1e-9)
    }

    pub fn nearest(&self, position: f64) -> usize {
        let after = self.first_from(position).min(self.len() - 1);
        let before = after.saturating_sub(1);
        let is_before = position - self.positions[before] < self.positions[after] - position;
        if is_before { before } else { after }
    }

    fn place(&mut self, rows: &[Row]) {
        let has_bands = matches!(self.shape, Shape::Bar | Shape::Pie) || rows.len() == 1;
        let x = self.x.as_deref().filter(|_| !has_bands);
        let measured = x.and_then(|x| measures(rows, x));
        let is_measured = measured.is_some();
        self.positions = measured.unwrap_or_else(|| (0..rows.len()).map(|at| at as f64).collect());
        let margin = if has_bands { 0.5 } else { 0.0 };
        let (first, last) = (self.positions[0] - margin, self.positions[rows.len() - 1] + margin);
        self.domain = (is_measured && self.label(rows, 0).is_number()).then_some((first, last));
        for position in &mut self.positions {
            *position = (*position - first) / (last - first);
        }
    }
}

impl Line {
    pub fn base(&self, at: usize) -> f64 {
        self.bases.get(at).copied().unwrap_or(0.0)
    }

    pub fn top(&self, at: usize) -> f64 {
        self.base(at) + self.values[at].clamp(-LARGEST, LARGEST)
    }
}

impl Scale {
    fn new(low: f64, high: f64, from_zero: bool) -> Self {
        // Ticks could not tell apart values that differ only in their last digits.
        let is_flat = high - low <= high.abs() * 1e-9;
        let (low, high) =
            if from_zero || is_flat { (low.min(0.0), high.max(0.0)) } else { (low, high) };
        let step = round_step(if high - low > 1e-300 { (high - low) / 5.0 } else { 1.0 });
        let first = (low / step + 1e-9).floor();
        Self { first, step, steps: (((high / step - 1e-9).ceil() - first) as usize).clamp(1, 10) }
    }

    /// How far down a value lies, from 0 at the top to 1.
    pub fn depth(self, value: f64) -> f64 {
        (1.0 - (value / self.step - self.first) / self.steps as f64).clamp(0.0, 1.0)
    }
}

/// The labels as numbers, if they are all numbers or dates and they rise.
fn measures(rows: &[Row], x: &str) -> Option<Vec<f64>> {
    let mut measures = Vec::new();
    for row in rows {
        let label = cell(row, x);
        let time = || Some(Moment::read(label.as_str()?)?.instant() as f64);
        let measure = label.as_f64().or_else(time).filter(|it| it.abs() < LARGEST)?;
        if measures.last().is_some_and(|last| measure < *last) {
            return None;
        }
        measures.push(measure);
    }
    (measures.first() < measures.last()).then_some(measures)
}

/// The key of the labels, and each series' key and name, as given or as the first rows suggest.
fn layout<'a>(rows: &'a [Row], props: &'a Props) -> (Option<&'a str>, Vec<(&'a str, &'a str)>) {
    let mut series = Vec::new();
    for given in props.series.as_deref().unwrap_or_default() {
        series.push((&*given.key, given.label.as_deref().unwrap_or(&given.key)));
    }
    let mut keys = rows::keys(rows, 100);
    keys.retain(|key| series.iter().all(|(taken, _)| taken != key));
    let has = |key: &str, test: fn(&Value) -> bool| {
        rows.iter().take(SAMPLE).any(|row| test(cell(row, key)))
    };
    let spare = keys.first().filter(|_| keys.len() + series.len() > 1);
    let guess = || keys.iter().find(|key| has(key, Value::is_string)).or(spare).copied();
    let x = props.x.as_deref().or_else(guess);
    if series.is_empty() {
        // A series may begin with a gap.
        for key in keys.iter().filter(|key| Some(**key) != x) {
            let first = rows.iter().map(|row| cell(row, key)).find(|value| !value.is_null());
            if first.is_some_and(Value::is_number) {
                series.push((key, key));
            }
        }
    }
    (x, series)
}

/// Refuses data that would be drawn as less than it is.
pub fn check(props: &Props, shape: Shape) -> Result<(), String> {
    let rows = props.data.as_deref().unwrap_or_default();
    let (_, series) = layout(rows, props);
    if let Some(x) = &props.x {
        check_key(rows, "x", x)?;
    }
    let most = if shape == Shape::Pie { 1 } else { MOST_SERIES };
    if series.len() > most {
        let count = series.len();
        return Err(format!(
            "`series`: there are {count}, and the limit is {most}; list those to draw"
        ));
    }
    if series.is_empty()
        && rows.iter().any(|row| row.values().filter(|it| !it.is_null()).count() > 1)
    {
        return Err(
            "`data`: no key has numbers; write them as 12.5, with no quotes or units".into()
        );
    }
    for (index, (key, _)) in series.iter().enumerate() {
        check_key(rows, &format!("series[{index}].key"), key)?;
        for (at, value) in rows.iter().map(|row| cell(row, key)).enumerate() {
            let fix = match value.as_f64() {
                Some(..0.0) if shape == Shape::Pie => "is negative; use a `bar-chart`",
                None if !value.is_null() => "is no number; write it as 12.5, or null for a gap",
                _ => continue,
            };
            let (key, value) = (quote(key), quote(&value.to_string()));
            return Err(format!("`data[{at}]`: the value {value} of {key} {fix}"));
        }
    }
    Ok(())
}
