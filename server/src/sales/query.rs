//! The `query_orders` tool: filter, group and add up.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Dimension, Order, Orders, Period, Segment};

/// Which orders to add up, and in what groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub metric: Metric,
    pub group_by: Grouping,
    #[serde(flatten)]
    pub period: Period,
    /// In each dimension that occurs here, an order must be in one of these segments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub only: Vec<Segment>,
}

/// What to measure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    #[default]
    Revenue,
    Orders,
    AverageOrder,
    Profit,
    Margin,
    ReturnRate,
}

/// What the rows of a table stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Month,
    Quarter,
    Year,
    #[serde(untagged)]
    By(Dimension),
}

/// What one row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Segment(Segment),
    Period(Period),
}

/// The sums that every metric follows from. Money is in cents.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub orders: u32,
    pub returns: u32,
    pub revenue: u64,
    pub cost: u64,
}

/// The result of a query. A group with no orders has no row.
#[derive(Debug, Default)]
pub struct Table {
    pub rows: BTreeMap<Group, Totals>,
    pub total: Totals,
}

impl Orders {
    /// Runs a query over every order.
    pub fn query(&self, query: &Query) -> Table {
        let mut table = Table::default();
        for order in self.matching(query) {
            table.rows.entry(query.group_of(order)).or_default().add(order);
            table.total.add(order);
        }
        table
    }

    /// The orders that a query is about.
    pub fn matching(&self, query: &Query) -> impl Iterator<Item = &Order> {
        self.0.iter().filter(|order| query.admits(order))
    }
}

impl Query {
    /// The segments that the query is limited to in one dimension.
    pub fn only_in(&self, dimension: Dimension) -> impl Iterator<Item = Segment> {
        self.only.iter().copied().filter(move |segment| segment.dimension() == dimension)
    }

    fn admits(&self, order: &Order) -> bool {
        let is_wanted = |segment: &Segment| {
            self.only.contains(segment) || self.only_in(segment.dimension()).next().is_none()
        };
        self.period.contains(order.month) && order.segments.iter().all(is_wanted)
    }

    fn group_of(&self, order: &Order) -> Group {
        let span = match self.group_by {
            Grouping::By(dimension) => return Group::Segment(order.segments[dimension as usize]),
            Grouping::Month => order.month.span(1),
            Grouping::Quarter => order.month.span(3),
            Grouping::Year => order.month.span(12),
        };
        // Two months of a quarter must not pass for the whole of it.
        Group::Period(span.overlap(self.period).unwrap_or(span))
    }
}

impl Metric {
    /// The metric in dollars, in orders or as a fraction.
    pub fn of(self, totals: Totals) -> f64 {
        let orders = f64::from(totals.orders);
        let revenue = totals.revenue as f64 / 100.0;
        let profit = revenue - totals.cost as f64 / 100.0;
        match self {
            Self::Revenue => revenue,
            Self::Orders => orders,
            Self::AverageOrder => revenue / orders,
            Self::Profit => profit,
            Self::Margin => profit / revenue,
            Self::ReturnRate => f64::from(totals.returns) / orders,
        }
    }

    /// Whether the rows add up to the total, so that each has a share of it.
    pub fn adds_up(self) -> bool {
        matches!(self, Self::Revenue | Self::Orders | Self::Profit)
    }

    pub fn is_percentage(self) -> bool {
        matches!(self, Self::Margin | Self::ReturnRate)
    }

    /// Growth as a fraction, or the difference where the metric is a fraction already.
    pub fn change(self, before: f64, after: f64) -> f64 {
        if self.is_percentage() { after - before } else { after / before - 1.0 }
    }
}

impl Totals {
    pub fn add(&mut self, order: &Order) {
        self.orders += 1;
        self.returns += u32::from(order.returned);
        self.revenue += u64::from(order.amount);
        self.cost += u64::from(order.cost);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sales::{Month, Segment::*};

    impl Orders {
        /// Few enough orders to work every figure out on paper.
        pub fn sample() -> Self {
            let order = |year, month, segments, dollars: u32, cost: u32, returned| {
                let (amount, cost) = (dollars * 100, cost * 100);
                Order { month: Month::new(year, month), day: 9, segments, amount, cost, returned }
            };
            Self(vec![
                order(2025, 2, [North, Home, Web], 200, 100, false),
                order(2025, 4, [South, Home, Web], 600, 300, false),
                order(2026, 2, [North, Home, Web], 100, 60, false),
                order(2026, 3, [North, Beauty, App], 400, 140, true),
                order(2026, 4, [South, Home, App], 300, 150, false),
                order(2026, 4, [East, Home, Web], 200, 150, false),
            ])
        }
    }

    fn query(group_by: Grouping, from: i32, months: i32, only: &[Segment]) -> Table {
        let period = Period::starting(Month::new(2026, from), months);
        Orders::sample().query(&Query {
            metric: Metric::Revenue,
            group_by,
            period,
            only: only.into(),
        })
    }

    #[test]
    fn every_metric_follows_from_the_totals() {
        let table = query(Grouping::By(Dimension::Region), 1, 12, &[]);
        let north = table.rows[&Group::Segment(North)];
        assert_eq!(Metric::Revenue.of(north), 500.0);
        assert_eq!(Metric::Orders.of(north), 2.0);
        assert_eq!(Metric::AverageOrder.of(north), 250.0);
        assert_eq!(Metric::Profit.of(north), 300.0);
        assert_eq!(Metric::Margin.of(north), 0.6);
        assert_eq!(Metric::ReturnRate.of(table.total), 0.25);
    }

    #[test]
    fn filters_widen_within_a_dimension_and_narrow_across_them() {
        assert_eq!(query(Grouping::Year, 1, 12, &[North, South]).total.revenue, 80_000);
        assert_eq!(query(Grouping::Year, 1, 12, &[North, South, Home]).total.revenue, 40_000);
    }

    #[test]
    fn a_part_of_a_quarter_is_named_as_a_part() {
        let rows = query(Grouping::Quarter, 3, 4, &[]).rows;
        let group = |from, months| Group::Period(Period::starting(Month::new(2026, from), months));
        let revenue: Vec<_> = rows.iter().map(|(group, totals)| (*group, totals.revenue)).collect();
        assert_eq!(revenue, [(group(3, 1), 40_000), (group(4, 3), 50_000)]);
    }
}
