//! Converts between the values of the data model and the text of controls.

use agui_protocol::a2ui::{
    Platform, Timestamp,
    coerce::{self, json_number, parse_number},
};
use serde_json::Value;

use crate::{
    typing::{narrow, offset_at},
    widget::Context,
};

/// The value of a number field: a number, unless that would lose something, as of `007` or `1,5`.
pub(super) fn number(text: &str) -> Value {
    let plain = narrow(text);
    let digits = plain.trim_start_matches('-').as_bytes();
    let is_code = matches!(digits, [b'0', b'0'..=b'9', ..] | [b'+', ..]) || digits.len() > 15;
    parse_number(&plain).filter(|_| !is_code).map_or_else(|| text.into(), json_number)
}

/// The `type` of the input for a `DateTimeInput`.
pub(super) fn moment_type(component: &Value) -> &'static str {
    match (component["enableDate"] == true, component["enableTime"] == true) {
        (true, false) => "date",
        (false, true) => "time",
        _ => "datetime-local",
    }
}

/// What such an input shows: the clock as it was written, like `formatDate`.
pub(super) fn moment_text(value: &str, kind: &str, platform: &dyn Platform) -> String {
    let time_only =
        || Timestamp::parse(&["1970-01-01T", value].concat()).filter(|_| kind == "time");
    let pattern = match kind {
        "date" => "yyyy-MM-dd",
        "time" => "HH:mm",
        _ => "yyyy-MM-ddTHH:mm",
    };
    Timestamp::parse(value).or_else(time_only).map_or_default(|it| it.format(pattern, platform))
}

/// The value for what was picked. A date and time keeps its offset, or else gets the user's.
pub(super) fn moment(text: &str, old: Value, kind: &str, cx: &Context<'_>) -> Value {
    let Some(picked) = Timestamp::parse(text).filter(|_| kind == "datetime-local") else {
        return text.into();
    };
    let local = || offset_at(picked.clock as f64, cx.host);
    let old = Timestamp::parse(&coerce::text(old));
    let zone = old.map_or_else(local, |old| old.offset).map(|minutes| {
        let span = Timestamp { clock: i64::from(minutes.abs()) * 60_000, offset: None };
        span.format(["-HH:mm", "Z", "+HH:mm"][(minutes.signum() + 1) as usize], cx)
    });
    (picked.format("yyyy-MM-ddTHH:mm:ss", cx) + &zone.unwrap_or_default()).into()
}

/// The options that are chosen. Data often has a single one where a list belongs.
pub(super) fn choices(value: Value) -> Vec<Value> {
    match value {
        Value::Array(chosen) => chosen,
        Value::String(_) => vec![value],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_number_reads_as_it_does_in_a_form() {
        assert_eq!(
            ["−5", "－５", " １。５ "].map(super::number),
            [(-5).into(), (-5).into(), serde_json::json!(1.5)]
        );
    }
}
