//! Times and date-times, between RFC 3339 and the browser's controls, which know no offset.

use crate::widget::Host;

const DAY: i32 = 24 * 60;

/// The time as a control holds it, and the offset that followed it.
pub fn split(value: &str) -> (&str, &str) {
    let time = value.find(':').unwrap_or(value.len());
    let is_offset = |byte| matches!(byte, b'Z' | b'z' | b'+' | b'-');
    let end = value.bytes().skip(time).position(is_offset).map_or(value.len(), |at| time + at);
    let (local, offset) = value.split_at(end);
    let local = local.split('.').next().unwrap_or(local);
    // A browser drops seconds that are zero.
    (local.strip_suffix(":00").filter(|short| short.contains(':')).unwrap_or(local), offset)
}

/// A date-time on the user's clock, or with its own offset where the user's is not known.
pub fn show(value: &str, host: &dyn Host) -> String {
    let (local, offset) = split(value);
    let converted = || {
        let utc = minutes(local)? - i64::from(offset_minutes(offset)?);
        Some(date_time(utc + i64::from(host.utc_offset(utc as f64 * 6e4)?), local))
    };
    converted().unwrap_or_else(|| local.into())
}

/// What was typed, with seconds and `offset`.
pub fn complete(local: &str, offset: &str) -> String {
    let has_seconds = local.bytes().filter(|byte| *byte == b':').count() > 1;
    [local, if has_seconds { "" } else { ":00" }, offset].concat()
}

/// The offset of the user's clock when it shows `local`, or now if that has no date.
pub fn user_offset(local: &str, host: &dyn Host) -> Option<String> {
    let wall = minutes(local).map_or(f64::NAN, |minutes| minutes as f64);
    // The first guess is wrong within hours of a change to or from summer time.
    let guess = host.utc_offset(wall * 6e4)?;
    let ahead = host.utc_offset((wall - f64::from(guess)) * 6e4)?;
    let sign = if ahead < 0 { "-" } else { "+" };
    Some([sign, &padded(ahead.abs() / 60, 2), ":", &padded(ahead.abs() % 60, 2)].concat())
}

/// The same moment in UTC, which is all that some schemas allow.
pub fn in_utc(local: &str, offset: &str) -> Option<String> {
    Some(complete(&date_time(minutes(local)? - i64::from(offset_minutes(offset)?), local), "Z"))
}

fn number(text: &str, start: usize, length: usize) -> Option<i32> {
    let digit = |sum, byte: u8| byte.is_ascii_digit().then(|| sum * 10 + i32::from(byte - b'0'));
    text.get(start..start + length)?.bytes().try_fold(0, digit)
}

fn padded(number: i32, length: u32) -> String {
    let digit = |place| char::from(b'0' + (number.unsigned_abs() / 10_u32.pow(place) % 10) as u8);
    (0..length).rev().map(digit).collect()
}

fn offset_minutes(offset: &str) -> Option<i32> {
    if offset.len() == 1 {
        return Some(0);
    }
    let size = number(offset, 1, 2)? * 60 + number(offset, 4, 2)?;
    Some(if offset.starts_with('-') { -size } else { size })
}

/// Days since 1970.
fn days(year: i32, month: i32, day: i32) -> i32 {
    // A year that starts in March ends in its leap day.
    let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
    year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 719_469
}

/// Minutes since 1970 of `YYYY-MM-DDThh:mm`.
fn minutes(local: &str) -> Option<i64> {
    let day = days(number(local, 0, 4)?, number(local, 5, 2)?, number(local, 8, 2)?);
    let time = number(local, 11, 2)? * 60 + number(local, 14, 2)?;
    Some(i64::from(day) * i64::from(DAY) + i64::from(time))
}

/// The reverse of [`minutes`], with the seconds of `like`.
fn date_time(minutes: i64, like: &str) -> String {
    let (day, time) =
        (minutes.div_euclid(DAY.into()) as i32, minutes.rem_euclid(DAY.into()) as i32);
    let year = (0..=1980 + day / 365).rfind(|year| days(*year, 1, 1) <= day).unwrap_or(0);
    let month = (1..=12).rfind(|month| days(year, *month, 1) <= day).unwrap_or(1);
    let mut text = padded(year, 4);
    let rest = [month, day - days(year, month, 0), time / 60, time % 60];
    for (sign, part) in ["-", "-", "T", ":"].into_iter().zip(rest) {
        text.extend([sign, &padded(part, 2)]);
    }
    text + like.get(16..).unwrap_or_default()
}
