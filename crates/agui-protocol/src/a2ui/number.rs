//! `formatNumber` and `formatCurrency`.

use serde_json::{Map, Value};

use super::{Platform, coerce::digits};

/// Formats with the platform's `Intl`, and without one as that does in English and Chinese.
pub(super) fn format(
    platform: &dyn Platform,
    number: f64,
    currency: Option<&str>,
    decimals: Option<usize>,
    grouping: bool,
) -> String {
    let (least, most) = decimals.map_or((0, 3), |decimals| (decimals, decimals));
    let mut options = Map::new();
    let mut set = |name: &str, value: Value| options.insert(name.into(), value);
    set("minimumFractionDigits", least.into());
    set("maximumFractionDigits", most.into());
    set("useGrouping", grouping.into());
    if let Some(currency) = currency {
        set("style", "currency".into());
        set("currency", currency.into());
    }
    platform.format_number(number, &options.into()).unwrap_or_else(|| {
        let mut text = String::from(if number < 0.0 { "-" } else { "" });
        text.extend(currency.map_or([""; 2], |code| symbol(code, platform.is_chinese())));
        write_digits(number, least, most, grouping, &mut text);
        text
    })
}

fn symbol(code: &str, is_chinese: bool) -> [&str; 2] {
    match (code, is_chinese) {
        ("USD", false) => ["$", ""],
        ("JPY", false) | ("CNY", true) => ["¥", ""],
        ("EUR", _) => ["€", ""],
        ("GBP", _) => ["£", ""],
        ("INR", _) => ["₹", ""],
        ("JPY" | "CNY", _) => [&code[..2], "¥"],
        ("USD" | "CAD" | "HKD" | "NZD", _) => [&code[..2], "$"],
        _ => [code, "\u{a0}"],
    }
}

/// Rounds the decimal digits, not the binary number, so that 1.005 becomes 1.01.
fn write_digits(number: f64, least: usize, most: usize, grouping: bool, out: &mut String) {
    let (digits, point) = digits(number);
    let digit = |at: i32| {
        usize::try_from(at).ok().and_then(|at| digits.as_bytes().get(at).copied()).unwrap_or(b'0')
    };
    // It starts with a zero, to take a carry.
    let mut kept: Vec<u8> = (point.min(0) - 1..point + most as i32).map(digit).collect();
    if digit(point + most as i32) >= b'5' {
        for digit in kept.iter_mut().rev() {
            *digit = if *digit == b'9' { b'0' } else { *digit + 1 };
            if *digit != b'0' {
                break;
            }
        }
    }
    let (whole, mut fraction) = kept.split_at(kept.len() - most);
    let whole = &whole[usize::from(whole.len() > 1 && whole[0] == b'0')..];
    for (at, digit) in whole.iter().enumerate() {
        out.extend((grouping && at > 0 && (whole.len() - at) % 3 == 0).then_some(','));
        out.push((*digit).into());
    }
    while let Some(shorter) = fraction.strip_suffix(b"0").filter(|_| fraction.len() > least) {
        fraction = shorter;
    }
    out.extend(fraction.first().map(|_| '.'));
    out.extend(fraction.iter().map(|digit| char::from(*digit)));
}
