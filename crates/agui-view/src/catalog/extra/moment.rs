//! Dates and times in ISO 8601.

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
        let mut rest = text.as_bytes();
        let year = field(&mut rest, b"", 4, 9999)?;
        let (month, day) = (field(&mut rest, b"-", 2, 12)?, field(&mut rest, b"-", 2, 31)?);
        let days = first_of(year, month) + day - 1;
        if month == 0 || day == 0 || days >= first_of(year, month + 1) {
            return None;
        }
        let (has_time, mut seconds) = (!rest.is_empty(), 0);
        if has_time {
            seconds = field(&mut rest, b"Tt ", 2, 23)? * 3600 + field(&mut rest, b":", 2, 59)? * 60;
            seconds += field(&mut rest, b":", 2, 60).unwrap_or(0);
        }
        if let [b'.', fraction @ ..] = rest {
            rest = &fraction[fraction.iter().take_while(|byte| byte.is_ascii_digit()).count()..];
        }
        let offset = match *rest {
            [] => None,
            [b'Z' | b'z'] => Some(0),
            [sign, _, _, _, _, _] => {
                let minutes = field(&mut rest, b"+-", 2, 23)? * 60 + field(&mut rest, b":", 2, 59)?;
                Some(if sign == b'-' { -minutes } else { minutes })
            }
            _ => return None,
        };
        Some(Self { wall: i64::from(days) * DAY + i64::from(seconds), has_time, offset })
    }

    /// Seconds since 1970, taking a time with no offset as UTC.
    pub fn instant(self) -> i64 {
        self.wall - i64::from(self.offset.unwrap_or(0)) * 60
    }
}

/// Takes one of the `marks`, if there are any, and a number of `width` digits up to `most`.
fn field(rest: &mut &[u8], marks: &[u8], width: usize, most: i32) -> Option<i32> {
    let marked = match *rest {
        all if marks.is_empty() => all,
        [mark, after @ ..] if marks.contains(mark) => after,
        _ => return None,
    };
    let (digits, after) = marked.split_at_checked(width)?;
    let mut number = 0;
    for digit in digits {
        number = number * 10 + char::from(*digit).to_digit(10)? as i32;
    }
    (number <= most).then(|| {
        *rest = after;
        number
    })
}

/// Days from the start of 1970 to the first of a month, where 13 is the next January.
fn first_of(year: i32, month: i32) -> i32 {
    // Counted from March, a leap day is the last of its year.
    let (year, month) = if month < 3 { (year - 1, month + 9) } else { (year, month - 3) };
    year * 365 + year / 4 - year / 100 + year / 400 + (month * 153 + 2) / 5 - 719_468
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
        for text in texts.into_iter().chain(["2026-01-01T10", "2026-01-01T10:00+8", "明天上午"])
        {
            assert!(Moment::read(text).is_none(), "{text}");
        }
    }
}
