//! Finds the periods in a question. "Today" is the last day of the data.

use super::vocabulary::Term::{self, *};
use crate::sales::{Grouping, Month, Orders, Period};

const THIS_YEAR: i32 = Orders::PERIOD.to.year();

/// A period as people name it, which may leave out the year or the months.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Date {
    year: Option<i32>,
    /// The first month and the length.
    months: Option<(i32, i32)>,
}

impl Date {
    /// The date that `terms` start with, and how many of them it takes.
    pub fn read(terms: &[Term]) -> Option<(Self, usize)> {
        let date = |year, months| Self { year, months };
        let recent = |length: i32| date(Some(THIS_YEAR), Some((13 - length, length)));
        let year_at = |index| match terms.get(index)? {
            Number(year @ 1900..=2999) => Some(*year),
            YearsAgo(years) => Some(THIS_YEAR - years),
            _ => None,
        };
        Some(match (terms, year_at(0)) {
            (&[_, Months(first, length), ..], Some(year)) => {
                (date(Some(year), Some((first, length))), 2)
            }
            (&[_, Number(first @ 1..=12), To, Months(last, 1), ..], Some(year)) if first < last => {
                (date(Some(year), Some((first, last - first + 1))), 4)
            }
            (&[_, To, Number(month @ 1..=12), ..], Some(year)) => {
                (date(Some(year), Some((month, 1))), 3)
            }
            (_, Some(year)) => (date(Some(year), None), 1),
            (&[Months(first, length), ..], _) => {
                (date(year_at(1), Some((first, length))), 1 + usize::from(year_at(1).is_some()))
            }
            (&[Number(month @ 1..=12), To, Months(_, 1), ..], _) => {
                (date(None, Some((month, 1))), 1)
            }
            (&[Latest(first, length), ..], _) => (date(Some(THIS_YEAR), Some((first, length))), 1),
            (&[Recent, Number(count @ 1..), Split(unit), ..], _) => match unit {
                Grouping::Month => (recent(count), 3),
                Grouping::Quarter => (recent(count * 3), 3),
                Grouping::Year => (recent(count * 12), 3),
                Grouping::By(_) => return None,
            },
            _ => return None,
        })
    }

    /// With nothing named, this year.
    pub fn period(self) -> Period {
        let (first, length) = self.months.unwrap_or((1, 12));
        Period::starting(Month::new(self.year.unwrap_or(THIS_YEAR), first), length)
    }

    /// Takes the year from `other` if this has none, as in "and in Q2?".
    pub fn in_year_of(self, other: Self) -> Self {
        Self { year: self.year.or(other.year), ..self }
    }

    /// Two dates that are set side by side fill each other's gaps: "Q1 vs Q2 2025", "Q3 vs 2025".
    pub fn beside(self, other: Self) -> Self {
        let year = self.year.or(other.year.filter(|_| other.months.is_some()));
        Self { year, months: self.months.or(other.months) }
    }

    /// From the start of this date to the end of `last`.
    pub fn until(self, last: Self) -> Self {
        let (mut start, mut end) = (self.in_year_of(last).period(), last.in_year_of(self).period());
        // "November to February" crosses a new year.
        match (start.from > end.to, self.year, last.year) {
            (true, None, _) => start = start.plus(-12),
            (true, _, None) => end = end.plus(12),
            _ => {}
        }
        start.through(end).into()
    }

    pub fn until_today(self) -> Self {
        self.until(Orders::PERIOD.to.span(1).into())
    }
}

impl From<Period> for Date {
    fn from(period: Period) -> Self {
        let months = Some((period.from.number(), period.months()));
        Self { year: Some(period.from.year()), months }
    }
}
