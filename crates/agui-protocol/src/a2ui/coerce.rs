//! A2UI's conversions between types, which are JavaScript's.

use std::iter::repeat_n;

use serde_json::{Map, Value};

/// Nothing is empty, and lists and objects are JSON.
pub fn text(value: Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => {
            let mut json = String::new();
            write_json(&other, &mut json);
            json
        }
    }
}

fn write_json(value: &Value, out: &mut String) {
    match value {
        Value::Number(number) => out.push_str(&number_text(number.as_f64().unwrap_or_default())),
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                out.push(if index == 0 { '[' } else { ',' });
                write_json(item, out);
            }
            out.push(']');
        }
        Value::Object(map) if !map.is_empty() => {
            for (index, (key, member)) in map.iter().enumerate() {
                out.extend([
                    if index == 0 { "{" } else { "," },
                    &Value::from(&**key).to_string(),
                    ":",
                ]);
                write_json(member, out);
            }
            out.push('}');
        }
        other => out.push_str(&other.to_string()),
    }
}

/// Only `true`, its spelling as a string, a number other than 0 and a valid result are true.
pub fn truth(value: &Value) -> bool {
    match value {
        Value::Bool(flag) => *flag,
        Value::String(text) => text.eq_ignore_ascii_case("true"),
        Value::Number(number) => number.as_f64() != Some(0.0),
        other => other["valid"] == true,
    }
}

/// A number, a boolean as 0 or 1, or a string that spells a decimal number.
pub fn number(value: &Value) -> Option<f64> {
    match value {
        Value::Bool(flag) => Some(u8::from(*flag).into()),
        Value::String(text) => parse_number(text.trim()),
        other => other.as_f64(),
    }
}

/// A number as JSON, with no `.0` on a whole one.
pub fn json_number(number: f64) -> Value {
    let whole = number as i64;
    if whole as f64 == number && number.abs() < 9e15 { whole.into() } else { number.into() }
}

/// An object with these members. Unlike `json!`, it adds no serializer to a page's download.
pub fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    let mut map = Map::new();
    for (name, value) in members {
        map.insert(name.into(), value);
    }
    map.into()
}

/// Reads `+1`, `.5`, `5.` and `007` too. It goes through JSON's parser, which a page has already.
pub fn parse_number(text: &str) -> Option<f64> {
    let unsigned = text.trim_prefix(['+', '-']);
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let is_digits = whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    if !is_digits || whole.len() + fraction.len() == 0 {
        return None;
    }
    let (whole, sign) =
        (whole.trim_start_matches('0'), if text.starts_with('-') { "-" } else { "" });
    let (whole, fraction) = (or_zero(whole), or_zero(fraction));
    serde_json::from_str::<Value>(&[sign, whole, ".", fraction, exponent].concat()).ok()?.as_f64()
}

fn or_zero(digits: &str) -> &str {
    if digits.is_empty() { "0" } else { digits }
}

/// A number as JavaScript's `String` writes it.
pub fn number_text(number: f64) -> String {
    let (digits, point) = digits(number);
    let (count, mut text) =
        (digits.len() as i32, String::from(if number < 0.0 { "-" } else { "" }));
    match point {
        _ if count == 0 => text.push('0'),
        1..=21 if point >= count => {
            text.extend(digits.chars().chain(repeat_n('0', (point - count) as usize)))
        }
        1..=21 => text.extend([&digits[..point as usize], ".", &digits[point as usize..]]),
        -5..=0 => text.extend(["0.", &"00000"[..-point as usize], &digits]),
        _ => {
            let (dot, plus) =
                (if count > 1 { "." } else { "" }, if point > 0 { "e+" } else { "e" });
            text.extend([&digits[..1], dot, &digits[1..], plus, &(point - 1).to_string()]);
        }
    }
    text
}

/// The fewest digits that identify a number, and how many of them stand before the decimal point.
pub(super) fn digits(number: f64) -> (String, i32) {
    let text = Value::from(if number.is_finite() { number.abs() } else { 0.0 }).to_string();
    let (mantissa, exponent) = text.split_once('e').unwrap_or((&text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole, fraction].concat();
    let significant = all.trim_start_matches('0');
    let point = significant.len() as i32 - fraction.len() as i32 + exponent.parse().unwrap_or(0);
    (significant.trim_end_matches('0').into(), point)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_and_read_as_in_javascript() {
        let texts =
            ["0", "-1.5", "1200", "0.001", "0.000001", "1e-7", "1.5e+21", "100000000000000000"];
        for text in texts {
            assert_eq!(number_text(parse_number(text).unwrap()), text);
        }
        assert_eq!(["+1", ".5", "5.", "007"].map(parse_number), [1.0, 0.5, 5.0, 7.0].map(Some));
        assert_eq!(["", ".", "-", "1e", "0x10", "1 2", "1e999"].map(parse_number), [None; 7]);
    }
}
