//! Dates and times in ISO 8601.

use agui_protocol::a2ui::Timestamp;

/// A date, perhaps with a time, as the clock on the wall shows it.
#[derive(Clone, Copy)]
pub struct Moment {
    /// Seconds from the start of 1970 on that clock.
    pub wall: i64,
    pub has_time: bool,
    /// The minutes that the clock is ahead of UTC, if the text says so.
    pub offset: Option<i32>,
}

pub const DAY: i64 = 86_400;

impl Moment {
    /// Reads `2026-03-09`, perhaps followed by `T14:30`, by seconds and by `Z` or `+08:00`.
    pub fn read(text: &str) -> Option<Self> {
        let Timestamp { clock, offset } = Timestamp::parse(text)?;
        Some(Self { wall: clock.div_euclid(1000), has_time: text.contains(':'), offset })
    }

    /// Seconds since 1970, taking a time with no offset as UTC.
    pub fn instant(self) -> i64 {
        self.wall - i64::from(self.offset.unwrap_or(0)) * 60
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_reads_the_forms_that_agents_write() {
        let instant = |text| Moment::read(text).map(Moment::instant);
        assert_eq!(instant("1970-01-01"), Some(0));
        assert_eq!(instant("2024-02-29"), Some(1_709_164_800));
        assert_eq!(instant("2026-01-01T08:00+08:00"), Some(1_767_225_600));
        assert_eq!(instant("2025-12-31 19:00:00.250-05:00"), Some(1_767_225_600));
        assert_eq!(instant("2026-01-01t00:00:07z"), Some(1_767_225_607));
    }

    #[test]
    fn it_refuses_what_is_no_date() {
        let texts = ["", "2026", "2026-02-29", "2026-00-10", "2026-12-32", "2026-01-01T24:00"];
        for text in texts.into_iter().chain([
            "2026-01-01T10",
            "2026-01-01T10:00+8",
            "2026-01-01T10:00+08:60",
            "明天上午",
        ]) {
            assert!(Moment::read(text).is_none(), "{text}");
        }
    }
}
