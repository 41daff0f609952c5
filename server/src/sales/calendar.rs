//! Months, and spans of them.

use std::fmt;

use serde::{Serialize, Serializer};

/// A calendar month, written as `2026-03`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Month(i32);

impl Month {
    /// January is 1. A number outside 1 to 12 runs into the years around.
    pub const fn new(year: i32, number: i32) -> Self {
        Self(year * 12 + number - 1)
    }

    pub const fn year(self) -> i32 {
        self.0.div_euclid(12)
    }

    pub fn number(self) -> i32 {
        self.0.rem_euclid(12) + 1
    }

    pub fn plus(self, months: i32) -> Self {
        Self(self.0 + months)
    }

    /// The quarter (3) or year (12) that this month lies in.
    pub fn span(self, months: i32) -> Period {
        Period::starting(self.plus(-self.0.rem_euclid(months)), months)
    }
}

impl fmt::Display for Month {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:02}", self.year(), self.number())
    }
}

impl Serialize for Month {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// A run of months, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Period {
    pub from: Month,
    pub to: Month,
}

impl Period {
    pub fn starting(from: Month, months: i32) -> Self {
        Self { from, to: from.plus(months - 1) }
    }

    pub fn months(self) -> i32 {
        self.to.0 - self.from.0 + 1
    }

    pub fn plus(self, months: i32) -> Self {
        Self { from: self.from.plus(months), to: self.to.plus(months) }
    }

    pub fn contains(self, month: Month) -> bool {
        (self.from..=self.to).contains(&month)
    }

    /// The months that both periods have.
    pub fn overlap(self, other: Self) -> Option<Self> {
        let (from, to) = (self.from.max(other.from), self.to.min(other.to));
        (from <= to).then_some(Self { from, to })
    }

    /// Both periods and the months between them.
    pub fn through(self, other: Self) -> Self {
        Self { from: self.from.min(other.from), to: self.to.max(other.to) }
    }
}
