//! Reads what people type, alike in forms and in A2UI surfaces.

use crate::widget::Host;

/// What a full-width input method types, as ASCII.
pub fn narrow(text: &str) -> String {
    let narrow = |character| match character {
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        '。' => '.',
        '−' => '-',
        _ => character,
    };
    text.trim().chars().map(narrow).collect()
}

/// The minutes that the user's clock is ahead of UTC when it shows this many milliseconds since
/// 1970. NaN stands for now.
pub fn offset_at(clock: f64, host: &dyn Host) -> Option<i32> {
    // The first guess is wrong within hours of a change to or from summer time.
    let guess = host.utc_offset(clock)?;
    host.utc_offset(clock - f64::from(guess) * 6e4)
}
