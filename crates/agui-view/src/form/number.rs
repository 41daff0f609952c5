//! Numbers as people type them.

use serde_json::Value;

use super::env::{object, parse};
use crate::{typing::narrow, widget::Host};

fn has_decimal_comma(host: &dyn Host) -> bool {
    host.format_number(0.5, &object()).is_some_and(|half| half.contains(','))
}

pub fn show(number: &Value, host: &dyn Host) -> String {
    let text = number.to_string();
    match text.split_once('.') {
        Some((whole, "0")) => whole.into(),
        Some((whole, fraction)) if has_decimal_comma(host) => [whole, ",", fraction].concat(),
        _ => text,
    }
}

/// Gives `None` for text that is no number, could mean two, or has more digits than a number keeps.
pub fn read(text: &str, host: &dyn Host) -> Option<Value> {
    let text = narrow(text);
    let (sign, digits) = match text.strip_prefix('-') {
        Some(digits) => ("-", digits),
        None => ("", text.trim_prefix('+')),
    };
    let (whole, fraction) = match (digits.split_once(','), digits.split_once('.')) {
        (Some(parts), _) => has_decimal_comma(host).then_some(parts)?,
        // Where the comma is the decimal sign, 1.500 may be fifteen hundred.
        (_, Some((whole, fraction)))
            if fraction.len() == 3 && whole > "0" && has_decimal_comma(host) =>
        {
            return None;
        }
        (_, parts) => parts.unwrap_or((digits, "")),
    };
    let starts_with_digit = |part: &str| part.bytes().next().is_some_and(|it| it.is_ascii_digit());
    starts_with_digit(if whole.is_empty() { fraction } else { whole }).then_some(())?;

    let whole = whole.trim_start_matches('0');
    let zero = if starts_with_digit(whole) { "" } else { "0" };
    let is_whole = fraction.bytes().all(|digit| digit == b'0');
    let (point, fraction) = if is_whole { ("", "") } else { (".", fraction) };
    let number = parse(&[sign, zero, whole, point, fraction].concat())?;
    let float = number.as_f64()?;
    if number.is_f64() && float.fract() == 0.0 && float.abs() < 9e15 {
        return Some((float as i64).into());
    }
    let is_rounded = is_whole && number.is_f64() && whole.bytes().all(|it| it.is_ascii_digit());
    (!is_rounded).then_some(number)
}
