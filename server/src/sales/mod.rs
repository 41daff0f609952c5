//! The data and the one tool that queries it. Nothing here knows a human language.

mod calendar;
mod orders;
mod query;

pub use calendar::{Day, Month, Period};
pub use orders::{Dimension, Order, Orders, Segment};
pub use query::{Group, Grouping, Metric, Query, Table, Totals};
