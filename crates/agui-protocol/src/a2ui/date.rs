//! ISO 8601 timestamps, and `formatDate`.

use serde_json::{Map, Value};

use super::Platform;

const DAY: i64 = 86_400_000;
const MONTHS: &str =
    "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Sunday Monday Tuesday Wednesday Thursday Friday Saturday";

/// A date and time as it was written, whatever the reader's time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timestamp {
    /// What its clock showed, as milliseconds since 1970.
    pub clock: i64,
    /// The minutes that its clock is ahead of UTC, if it says so.
    pub offset: Option<i32>,
}

impl Timestamp {
    /// Reads a date, with or without a time and an offset.
    pub fn parse(text: &str) -> Option<Self> {
        let rest = &mut &*text;
        let (year, month, day) = (take(rest, "", 4)?, take(rest, "-", 2)?, take(rest, "-", 2)?);
        let days = days_before(year, month) + day - 1;
        let (hour, minute) = match ["T", "t", " "].iter().find_map(|mark| take(rest, mark, 2)) {
            Some(hour) => (hour, take(rest, ":", 2)?),
            None => (0, 0),
        };
        let second = take(rest, ":", 2).unwrap_or(0);
        let mut millis = 0;
        if let Some(fraction) = rest.strip_prefix('.') {
            *rest = fraction;
            millis = [100, 10, 1].iter().map(|unit| unit * take(rest, "", 1).unwrap_or(0)).sum();
            *rest = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        }
        let offset = match *rest {
            "" => None,
            "Z" | "z" => Some(0),
            zone => {
                let hours =
                    take(rest, "+", 2).or_else(|| take(rest, "-", 2)).filter(|it| *it < 24)?;
                let minutes = take(rest, ":", 2)
                    .or_else(|| take(rest, "", 2))
                    .filter(|it| *it < 60 && rest.is_empty())?;
                Some((hours * 60 + minutes) as i32 * if zone.starts_with('-') { -1 } else { 1 })
            }
        };
        let exists = civil(days) == (year, month, day) && hour < 24 && minute < 60 && second < 60;
        let clock = days * DAY + ((hour * 60 + minute) * 60 + second) * 1000 + millis;
        exists.then_some(Self { clock, offset })
    }

    /// Writes it by a Unicode TR35 pattern, or with the pattern `ISO` as an instant in UTC.
    pub fn format(self, pattern: &str, platform: &dyn Platform) -> String {
        if pattern == "ISO" {
            let clock = self.clock - i64::from(self.offset.unwrap_or(0)) * 60_000;
            return Self { clock, offset: None }.format("yyyy-MM-ddTHH:mm:ss.SSSZ", platform);
        }
        let (mut text, mut rest, mut quoted) = (String::new(), pattern, false);
        while let Some(letter) = rest.chars().next() {
            let (run, after) = rest.split_at(rest.len() - rest.trim_start_matches(letter).len());
            if letter == '\'' {
                text.push_str(&run[..run.len() / 2]);
                quoted ^= run.len() % 2 == 1;
            } else {
                let field = if quoted { None } else { self.field(letter, run.len(), platform) };
                text.push_str(field.as_deref().unwrap_or(run));
            }
            rest = after;
        }
        text
    }

    fn field(self, letter: char, width: usize, platform: &dyn Platform) -> Option<String> {
        let (days, time) = (self.clock.div_euclid(DAY), self.clock.rem_euclid(DAY));
        let ((year, month, day), hour) = (civil(days), time / 3_600_000);
        let number = match letter {
            'y' if width == 2 => year % 100,
            'y' => year,
            'M' if width > 2 => return self.name("month", month - 1, width > 3, platform),
            'E' => return self.name("weekday", (days + 4).rem_euclid(7), width > 3, platform),
            'M' => month,
            'd' => day,
            'H' => hour,
            'h' => (hour + 11) % 12 + 1,
            'm' => time / 60_000 % 60,
            's' => time / 1000 % 60,
            'S' if width == 3 => time % 1000,
            'a' => {
                let halves =
                    if platform.is_chinese() { ["上午", "下午"] } else { ["AM", "PM"] };
                return Some(halves[usize::from(hour >= 12)].into());
            }
            _ => return None,
        };
        let digits = number.to_string();
        Some("0".repeat(width.saturating_sub(digits.len())) + &digits)
    }

    fn name(
        self,
        unit: &str,
        index: i64,
        is_long: bool,
        platform: &dyn Platform,
    ) -> Option<String> {
        let mut options = Map::new();
        options.insert(unit.into(), if is_long { "long" } else { "short" }.into());
        options.insert("timeZone".into(), "UTC".into());
        platform.format_date(self.clock as f64, &Value::Object(options)).or_else(|| {
            let nth = |names: &'static str| names.split(' ').nth(index as usize);
            Some(match (unit, platform.is_chinese()) {
                ("month", true) if is_long => {
                    [nth("一 二 三 四 五 六 七 八 九 十 十一 十二")?, "月"].concat()
                }
                ("month", true) => (index + 1).to_string() + "月",
                (_, true) => {
                    [if is_long { "星期" } else { "周" }, nth("日 一 二 三 四 五 六")?].concat()
                }
                (_, false) => {
                    let name = nth(if unit == "month" { MONTHS } else { WEEKDAYS })?;
                    name[..if is_long { name.len() } else { 3 }].into()
                }
            })
        })
    }
}

/// Takes `prefix` and so many digits from the start of `text`, or else leaves it as it is.
fn take(text: &mut &str, prefix: &str, count: usize) -> Option<i64> {
    let (digits, rest) = text.strip_prefix(prefix)?.split_at_checked(count)?;
    let number = digits.chars().try_fold(0, |number, c| Some(number * 10 + c.to_digit(10)?))?;
    *text = rest;
    Some(number.into())
}

/// Days from 1970 to the first of a month. Years start in March here, so that leap days come last.
fn days_before(year: i64, month: i64) -> i64 {
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    let leap_days = year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    year * 365 + leap_days + (153 * month + 2) / 5 - 719_468
}

/// The year, month and day, so many days after 1970 began.
fn civil(days: i64) -> (i64, i64, i64) {
    let mut year = 1971 + (days * 400).div_euclid(146_097);
    while days_before(year, 1) > days {
        year -= 1;
    }
    let month = (1..=12).rfind(|month| days_before(year, *month) <= days).unwrap_or(1);
    (year, month, days - days_before(year, month) + 1)
}
