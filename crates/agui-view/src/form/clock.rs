//! Times and date-times, between RFC 3339 and the browser's controls, which know no offset.

use agui_protocol::a2ui::Timestamp;

use crate::{typing::offset_at, widget::Host};

const MINUTE: i64 = 60_000;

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
        let utc = instant(local, offset)?;
        Some(date_time(utc + i64::from(host.utc_offset(utc as f64)?) * MINUTE, local, host))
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
    let ahead = offset_at(instant(local, "Z").map_or(f64::NAN, |clock| clock as f64), host)?;
    let span = Timestamp { clock: i64::from(ahead.abs()) * MINUTE, offset: None };
    Some(span.format(if ahead < 0 { "-HH:mm" } else { "+HH:mm" }, host))
}

/// The same moment in UTC, which is all that some schemas allow.
pub fn in_utc(local: &str, offset: &str, host: &dyn Host) -> Option<String> {
    Some(complete(&date_time(instant(local, offset)?, local, host), "Z"))
}

/// Milliseconds since 1970, to the minute.
fn instant(local: &str, offset: &str) -> Option<i64> {
    let Timestamp { clock, offset } = Timestamp::parse(&[local.get(..16)?, offset].concat())?;
    Some(clock - i64::from(offset?) * MINUTE)
}

/// As a control holds it, with the seconds of `like`.
fn date_time(clock: i64, like: &str, host: &dyn Host) -> String {
    Timestamp { clock, offset: None }.format("yyyy-MM-ddTHH:mm", host)
        + like.get(16..).unwrap_or_default()
}
