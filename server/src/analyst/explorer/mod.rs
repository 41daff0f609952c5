//! The chart and the orders beside an answer. Selecting a range on the chart narrows both to it.

use std::collections::BTreeMap;

use agui_gateway::{AgentError, ComponentHandle, DataQuery, Rows, Ui, UserEvent};
use agui_view::Language;
use app::{EXPLORER, RangeSummary};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::words::Words;
use crate::sales::{Day, Dimension, Grouping, Metric, Order, Orders, Query, Totals};

/// A range of more days than this is charted by month.
const MOST_DAYS: usize = 125;

/// What is being looked at. As JSON it is the table's `dataRef`, so the analyst keeps no state.
#[derive(Serialize, Deserialize)]
pub struct Explorer {
    language: Language,
    query: Query,
    /// The first and the last day that the user has selected.
    range: Option<(Day, Day)>,
}

/// The days that one point of the chart stands for.
struct Span {
    label: String,
    first: Day,
    last: Day,
}

impl Explorer {
    pub fn new(Words(language): Words, query: &Query) -> Self {
        Self { language, query: query.clone(), range: None }
    }

    pub fn from_reference(reference: &Value) -> Result<Self, AgentError> {
        Ok(serde_json::from_str(reference.as_str().ok_or("no orders are shown")?)?)
    }

    pub fn shown_in(ui: &Ui) -> Result<Self, AgentError> {
        let [.., table] = components(ui);
        Self::from_reference(&table.props().unwrap_or_default()["dataRef"])
    }

    /// Mounts skeletons, so that nothing moves when the figures come.
    pub fn reserve(&self, ui: &Ui) -> Result<(), AgentError> {
        let [summary, chart, table] = components(ui).map(|component| component.loading());
        summary.on(&["reset"]).mount("range-summary", json!({}))?;
        chart.on(&["range-change"]).mount("line-chart", json!({}))?;
        Ok(table.mount("data-table", self.table()?)?)
    }

    pub fn show(&self, ui: &Ui, orders: &Orders) -> Result<(), AgentError> {
        let [summary, chart, table] = components(ui);
        summary.update(json!(self.summary(orders)))?;
        chart.update(self.chart(orders))?;
        Ok(table.update(self.table()?)?)
    }

    pub fn react(mut self, ui: &Ui, orders: &Orders, event: &UserEvent) -> Result<(), AgentError> {
        self.select(&event.data);
        self.show(ui, orders)
    }

    /// One page of the orders.
    pub fn rows(&self, orders: &Orders, wanted: &DataQuery) -> Rows {
        let words = Words(self.language);
        let mut found: Vec<_> = self.orders(orders).collect();
        // The orders come by date.
        if let Some(sort) = &wanted.sort {
            match ["region", "category", "channel"].iter().position(|key| *key == sort.key) {
                Some(at) => found.sort_by_cached_key(|order| words.segment(order.segments[at])),
                None if sort.key == "amount" => found.sort_by_key(|order| order.amount),
                None => {}
            }
            if sort.descending {
                found.reverse();
            }
        }
        let row = |order: &&Order| {
            let [region, category, channel] = order.segments.map(|it| words.segment(it));
            let (date, amount) = (order.date().to_string(), f64::from(order.amount) / 100.0);
            json!({ "date": date, "region": region, "category": category, "channel": channel, "amount": amount })
        };
        let rows = found.iter().skip(wanted.offset).take(wanted.limit).map(row).collect();
        Rows { rows, total: found.len() }
    }

    /// A reset names no range. One that is not on the chart came too late, and changes nothing.
    fn select(&mut self, range: &Value) {
        let spans = self.spans();
        let [from, to] = ["from", "to"].map(|end| spans.iter().find(|it| range[end] == it.label));
        match from.zip(to) {
            Some((from, to)) if from.first <= to.last => self.range = Some((from.first, to.last)),
            _ if range["from"].is_null() => self.range = None,
            _ => {}
        }
    }

    fn includes(&self, day: Day) -> bool {
        self.range.is_none_or(|(first, last)| (first..=last).contains(&day))
    }

    fn orders<'a>(&'a self, orders: &'a Orders) -> impl Iterator<Item = &'a Order> {
        orders.matching(&self.query).filter(|order| self.includes(order.date()))
    }

    fn spans(&self) -> Vec<Span> {
        let period = self.query.period.overlap(Orders::PERIOD).unwrap_or(Orders::PERIOD);
        let days: Vec<_> = period.days().filter(|day| self.includes(*day)).collect();
        let is_monthly = days.len() > MOST_DAYS;
        let span = |days: &[Day]| {
            let (first, last) = (days[0], days[days.len() - 1]);
            let month = || Words(self.language).period(first.0.span(1));
            Span { label: if is_monthly { month() } else { first.to_string() }, first, last }
        };
        days.chunk_by(|one, next| is_monthly && one.0 == next.0).map(span).collect()
    }

    fn summary(&self, orders: &Orders) -> RangeSummary {
        let (words, metric, spans) = (Words(self.language), self.query.metric, self.spans());
        let mut totals = Totals::default();
        self.orders(orders).for_each(|order| totals.add(order));
        let ends = [spans.first(), spans.last()].into_iter().flatten().map(|span| &*span.label);
        let total = (totals.orders > 0).then(|| words.value(metric, metric.of(totals)));
        RangeSummary {
            range: ends.collect::<Vec<_>>().join(" – "),
            // Words are written for Markdown.
            total: total.map_or("–".into(), |total| total.replace('\\', "")),
            reset: self.range.map(|_| words.pick("Show all", "显示全部").into()),
        }
    }

    /// The metric over time, with a line for each segment that the question was about.
    fn chart(&self, orders: &Orders) -> Value {
        let (words, metric, spans) = (Words(self.language), self.query.metric, self.spans());
        let mut lines = BTreeMap::new();
        for order in self.orders(orders) {
            let segment = match self.query.group_by {
                Grouping::By(dimension) => Some(order.segments[dimension as usize]),
                _ => None,
            };
            let line = lines.entry(segment).or_insert_with(|| vec![Totals::default(); spans.len()]);
            line[spans.partition_point(|span| span.last < order.date())].add(order);
        }
        let (scale, format) = match metric {
            Metric::Orders => (1.0, json!({})),
            Metric::Revenue | Metric::Profit => (1.0, json!({ "prefix": "$", "decimals": 0 })),
            Metric::AverageOrder => (1.0, json!({ "prefix": "$", "decimals": 2 })),
            Metric::Margin | Metric::ReturnRate => (100.0, json!({ "suffix": "%", "decimals": 1 })),
        };
        let mut data: Vec<_> = spans.iter().map(|span| json!({ "date": span.label })).collect();
        for (segment, line) in lines {
            let name = segment.map_or(words.metric(metric).into(), |it| words.segment(it));
            // A ratio of no orders is NaN, which JSON writes as null, and the chart as a gap.
            for (point, totals) in data.iter_mut().zip(line) {
                point[&name] = json!((metric.of(totals) * scale * 100.0).round() / 100.0);
            }
        }
        json!({ "title": words.metric(metric), "data": data, "format": format })
    }

    fn table(&self) -> Result<Value, AgentError> {
        let words = Words(self.language);
        let label = |dimension| words.grouping(Grouping::By(dimension));
        // The panel has room for two of the three dimensions.
        let (key, dimension) = match self.query.group_by {
            Grouping::By(Dimension::Channel) => ("channel", Dimension::Channel),
            _ => ("category", Dimension::Category),
        };
        let dollars = json!({ "prefix": "$", "decimals": 2 });
        Ok(json!({
            "title": words.pick("Orders", "订单"),
            "dataRef": serde_json::to_string(self)?,
            "pageSize": 5,
            "columns": [
                { "key": "date", "label": words.pick("Date", "日期") },
                { "key": "region", "label": label(Dimension::Region) },
                { "key": key, "label": label(dimension) },
                { "key": "amount", "label": words.pick("Amount", "金额"), "format": dollars },
            ],
        }))
    }
}

fn components(ui: &Ui) -> [ComponentHandle; 3] {
    ["range", "trend", "orders"].map(|id| ui.slot(EXPLORER).component(id))
}

#[cfg(test)]
mod tests;
