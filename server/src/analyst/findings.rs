//! The figures that answer a question, before they are put into words.

use super::question::{Focus, Plan, Problem};
use crate::sales::{Group, Grouping, Orders, Query, Table, Totals};

/// A value, and what it was in the period that it is compared with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    pub value: f64,
    pub before: Option<f64>,
    pub change: Option<f64>,
}

pub type Row = (Group, Figure);

pub struct Findings {
    pub plan: Plan,
    pub totals: Totals,
    pub total: Figure,
    /// In the order of the calendar or of the segments.
    rows: Vec<Row>,
}

impl Plan {
    /// The query for the period to compare with, if the data has enough of it to be fair.
    pub fn baseline_query(&self) -> Option<Query> {
        let period = self.baseline.overlap(Orders::PERIOD)?;
        (period == self.baseline || self.is_over_time())
            .then(|| Query { period, ..self.query.clone() })
    }

    pub fn is_over_time(&self) -> bool {
        !matches!(self.query.group_by, Grouping::By(_))
    }
}

impl Findings {
    /// Has `run` answer the plan's queries.
    pub fn gather(plan: Plan, run: impl Fn(&Query) -> Table) -> Result<Self, Problem> {
        let table = run(&plan.query);
        if table.rows.is_empty() {
            return Err(Problem::NoData);
        }
        let baseline = plan.baseline_query().map(|query| run(&query));
        Ok(Self::new(plan, &table, &baseline.unwrap_or_default()))
    }

    /// Sets the results of the plan's two queries side by side.
    pub fn new(plan: Plan, table: &Table, baseline: &Table) -> Self {
        let metric = plan.query.metric;
        let figure = |totals: Totals, before: Option<&Totals>| {
            let (value, before) = (metric.of(totals), before.map(|totals| metric.of(*totals)));
            Figure { value, before, change: before.map(|before| metric.change(before, value)) }
        };
        let row = |(&group, &totals): (&Group, &Totals)| {
            let counterpart = match group {
                Group::Period(period) => Group::Period(period.plus(-12)),
                Group::Segment(_) => group,
            };
            (group, figure(totals, baseline.rows.get(&counterpart)))
        };
        let is_whole = Orders::PERIOD.contains(plan.baseline.from) && baseline.total.orders > 0;
        let total = figure(table.total, is_whole.then_some(&baseline.total));
        Self { rows: table.rows.iter().map(row).collect(), totals: table.total, total, plan }
    }

    /// Whether any row has something to be compared with.
    pub fn has_changes(&self) -> bool {
        self.rows.iter().any(|(_, figure)| figure.change.is_some())
    }

    /// Whether the rows are ranked by their change rather than by their value.
    pub fn is_about_change(&self) -> bool {
        self.plan.focus != Focus::Level && self.has_changes()
    }

    /// The rows, the highest first.
    pub fn ranked(&self) -> Vec<Row> {
        if self.is_about_change() {
            self.sorted(|figure| figure.change)
        } else {
            self.sorted(|figure| Some(figure.value))
        }
    }

    /// The rows that were asked for, in the order that they were asked for.
    pub fn listed(&self) -> Vec<Row> {
        if self.plan.is_over_time() && self.plan.ranking.is_none() {
            return self.rows.clone();
        }
        let (mut rows, ranking) = (self.ranked(), self.plan.ranking.unwrap_or_default());
        if ranking.lowest_first {
            rows.reverse();
        }
        rows.truncate(ranking.limit.unwrap_or(usize::MAX));
        rows
    }

    /// The rows that have a change, the highest first.
    pub fn by_change(&self) -> Vec<Row> {
        self.sorted(|figure| figure.change)
    }

    /// The row that moved the total furthest in the way that it went, and by how much.
    pub fn driver(&self) -> Option<(Group, f64)> {
        let direction = self.total.change.filter(|_| self.plan.query.metric.adds_up())?.signum();
        let moved = |figure: &Figure| Some(figure.value - figure.before?);
        let (group, figure) = *self.sorted(|figure| Some(moved(figure)? * direction)).first()?;
        Some((group, moved(&figure)?))
    }

    /// A row's part of the total, for a metric that adds up.
    pub fn share(&self, figure: Figure) -> Option<f64> {
        self.plan.query.metric.adds_up().then(|| figure.value / self.total.value)
    }

    fn sorted(&self, key: impl Fn(&Figure) -> Option<f64>) -> Vec<Row> {
        let mut keyed: Vec<_> =
            self.rows.iter().filter_map(|row| Some((key(&row.1)?, *row))).collect();
        keyed.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        keyed.into_iter().map(|(_, row)| row).collect()
    }
}
