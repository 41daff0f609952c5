//! The components that A2UI's basic catalog lacks.

mod action_button;
mod chart;
mod filter_bar;
mod moment;
mod notice;
mod number;
mod parts;
mod rows;
mod schedule;
mod stat;
mod steps;
mod table;
mod task_card;

use super::Kind;

pub(super) const KINDS: &[Kind] = &[
    Kind::of::<chart::LineChart>(),
    Kind::of::<chart::BarChart>(),
    Kind::of::<chart::AreaChart>(),
    Kind::of::<chart::PieChart>(),
    Kind::of::<table::DataTable>(),
    Kind::of::<stat::Stat>(),
    Kind::of::<action_button::ActionButton>(),
    Kind::of::<filter_bar::FilterBar>(),
    Kind::of::<steps::Steps>(),
    Kind::of::<task_card::TaskCard>(),
    Kind::of::<notice::Notice>(),
    Kind::of::<schedule::Schedule>(),
];
