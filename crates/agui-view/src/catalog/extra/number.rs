//! Numbers as people read them.
//!
//! This is integer arithmetic, because `{:.2}`, `log10` and `powi` each add kilobytes to the browser.

use serde_json::Value;

use super::parts::object;
use crate::catalog::{Cx, props::props};

const MOST_DECIMALS: usize = 9;

props! {
    /// How to write a number. Its digits are grouped.
    pub struct Format {
        /// Such as `$`.
        prefix: Option<String>,
        /// Such as `%`. The number is not scaled, so give 12.5 for 12.5%.
        suffix: Option<String>,
        /// Digits after the point. By default, as many as the number needs, up to 2 above 1.
        #[schema(range(max = MOST_DECIMALS))]
        decimals: Option<usize>,
    }
}

/// Writes a number in full.
pub fn write(number: f64, format: Option<&Format>, cx: &Cx<'_>) -> String {
    let fixed = format.and_then(|format| format.decimals).map(|fixed| fixed.min(MOST_DECIMALS));
    let needed = (2 - magnitude(number).1).max(2) as usize;
    affixed(number, &digits(number.abs(), fixed.unwrap_or(0), fixed.unwrap_or(needed), cx), format)
}

/// Writes a tick of an axis whose ticks are `step` apart, as briefly as tells it from the next.
pub fn tick(number: f64, step: f64, format: Option<&Format>, cx: &Cx<'_>) -> String {
    let units: &[(f64, &str)] = cx.language().pick(
        &[(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K")],
        &[(1e12, "万亿"), (1e8, "亿"), (1e4, "万")],
    );
    let size = number.abs();
    let fits = |(unit, _): &&(f64, &str)| size >= *unit && step >= unit / 100.0 && size < 1e15;
    let (unit, name) = units.iter().find(fits).unwrap_or(&(1.0, ""));
    let decimals = (-magnitude(step / unit).1).max(0) as usize;
    affixed(number, &(digits(size / unit, 0, decimals, cx) + name), format)
}

/// Writes a fraction as a percentage.
pub fn percent(fraction: f64, cx: &Cx<'_>) -> String {
    digits(fraction * 100.0, 0, 1, cx) + "%"
}

/// Writes a count.
pub fn count(count: usize, cx: &Cx<'_>) -> String {
    digits(count as f64, 0, 0, cx)
}

/// The least of 1, 2 or 5 times a power of ten that is at least `step`.
pub fn round_step(step: f64) -> f64 {
    let power = magnitude(step).0;
    power * [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= step * 0.999).unwrap_or(10.0)
}

/// A fraction as a percentage in an SVG attribute.
pub fn offset(fraction: f64) -> String {
    plain(fraction * 100.0, 0, 3) + "%"
}

/// Writes a number from 0 to 1e15 with `least` to `most` decimals, in groups of three digits.
pub fn plain(number: f64, least: usize, most: usize) -> String {
    let scale = 10_u64.pow(most as u32);
    let scaled = (number.fract() * scale as f64 + 0.5) as u64;
    let whole = (number as u64).saturating_add(scaled / scale).to_string();
    let mut text = String::new();
    for (at, digit) in whole.chars().enumerate() {
        if at > 0 && (whole.len() - at).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    let point = text.len();
    text.push('.');
    text.extend((scale + scaled % scale).to_string().chars().skip(1));
    while text.len() > point + 1 + least && text.ends_with('0') {
        text.pop();
    }
    if text.len() == point + 1 {
        text.pop();
    }
    text
}

fn affixed(number: f64, digits: &str, format: Option<&Format>) -> String {
    // A number that rounds to nothing has no sign.
    let is_zero = digits.chars().all(|digit| matches!(digit, '0' | '.' | ','));
    let sign = if number < 0.0 && !is_zero { "−" } else { "" };
    let prefix = format.and_then(|format| format.prefix.as_deref()).unwrap_or_default();
    let suffix = format.and_then(|format| format.suffix.as_deref()).unwrap_or_default();
    [sign, prefix, digits, suffix].concat()
}

fn digits(size: f64, least: usize, most: usize, cx: &Cx<'_>) -> String {
    if size >= 1e15 || (most > MOST_DECIMALS && size > 0.0 && size < 1e-6) {
        let (power, exponent) = magnitude(size);
        return [&plain(size / power, 0, 2), "e", &Value::from(exponent).to_string()].concat();
    }
    let most = most.min(MOST_DECIMALS);
    let options =
        object(&[("minimumFractionDigits", least.into()), ("maximumFractionDigits", most.into())]);
    cx.host.format_number(size, &options).unwrap_or_else(|| plain(size, least, most))
}

/// The greatest power of ten that is not above a number's size, and its exponent.
fn magnitude(number: f64) -> (f64, i32) {
    // The margin absorbs what the divisions round away.
    let size = number.abs().min(1e308) * (1.0 + 1e-9);
    let (mut power, mut exponent) = (1.0, 0);
    while power * 10.0 <= size {
        (power, exponent) = (power * 10.0, exponent + 1);
    }
    while power > size && size > 0.0 && exponent > -320 {
        (power, exponent) = (power / 10.0, exponent - 1);
    }
    (power, exponent)
}
