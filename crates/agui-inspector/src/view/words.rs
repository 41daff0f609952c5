//! Numbers, times and long text, as the overlay spells them.

use crate::Time;

pub fn count(number: usize) -> String {
    match number {
        ..1_000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1_000), number % 1_000),
    }
}

/// A count and its noun.
pub fn several(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub fn bytes(bytes: usize) -> String {
    match bytes {
        ..10_000 => format!("{} B", count(bytes)),
        _ => format!("{} KB", count(bytes / 1_000)),
    }
}

pub fn duration(millis: Time) -> String {
    match millis.round() as usize {
        millis @ ..10_000 => format!("{} ms", count(millis)),
        millis => format!("{} s", count(millis / 1_000)),
    }
}

/// The time of day. `zone` is the minutes that it is behind UTC.
pub fn clock(time: Time, zone: f64) -> String {
    let millis = (time - zone * 60_000.0) as u64;
    let (hour, minute, second) =
        (millis / 3_600_000 % 24, millis / 60_000 % 60, millis / 1_000 % 60);
    format!("{hour:02}:{minute:02}:{second:02}.{:03}", millis % 1_000)
}

/// At most about `bytes` of a text.
pub fn clip(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    [kept, if kept.len() < text.len() { "…" } else { "" }].concat()
}

/// A stream's id by its end, since those of one owner begin alike.
pub fn short(id: &str) -> String {
    match id.len() {
        ..=12 => id.into(),
        length => ["…", &id[id.floor_char_boundary(length - 8)..]].concat(),
    }
}
