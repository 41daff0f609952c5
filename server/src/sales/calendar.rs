//! Days, months, and spans of months.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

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

    pub fn days(self) -> impl Iterator<Item = Day> {
        let is_leap = self.year() % 4 == 0 && (self.year() % 100 != 0 || self.year() % 400 == 0);
        let count = match self.number() {
            2 => 28 + u8::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        (1..=count).map(move |number| Day(self, number))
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

impl<'de> Deserialize<'de> for Month {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let read = |(year, number): (&str, &str)| {
            let number = number.parse().ok().filter(|number| (1..=12).contains(number))?;
            Some(Self::new(year.parse::<u16>().ok()?.into(), number))
        };
        text.split_once('-')
            .and_then(read)
            .ok_or_else(|| Error::custom("not a month; write one as 2026-03"))
    }
}

/// A day of a month, written as `2026-03-09`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Day(pub Month, pub u8);

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{:02}", self.0, self.1)
    }
}

/// A run of months, with both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

    pub fn days(self) -> impl Iterator<Item = Day> {
        (0..self.months()).flat_map(move |months| self.from.plus(months).days())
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
