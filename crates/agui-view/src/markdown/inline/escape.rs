//! Backslash escapes and character references.

use crate::markdown::unicode;

/// No reference has a longer name.
const LONGEST_NAME: usize = 32;

/// The name, or the number with its `#`, after the `&` that `text` begins with.
pub fn reference_name(text: &str) -> &str {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'#';
    &text[1..=text[1..].bytes().take(LONGEST_NAME).take_while(is_name).count()]
}

/// What the reference that `text` begins with stands for, and its length.
pub fn reference(text: &str) -> Option<(String, usize)> {
    let name = reference_name(text);
    text[1 + name.len()..].strip_prefix(';')?;
    let (digits, radix, longest) = match name.as_bytes() {
        [b'#', b'x' | b'X', ..] => (&name[2..], 16, 6),
        [b'#', ..] => (&name[1..], 10, 7),
        _ => return Some((unicode::entity(name)?, name.len() + 2)),
    };
    let code = u32::from_str_radix(digits, radix).ok().filter(|_| digits.len() <= longest)?;
    let c = char::from_u32(code).filter(|_| code != 0).unwrap_or(char::REPLACEMENT_CHARACTER);
    Some((c.into(), name.len() + 2))
}

/// Whether `text` begins with a backslash that escapes the next character.
pub fn is_escape(text: &[u8]) -> bool {
    matches!(text, [b'\\', next, ..] if next.is_ascii_punctuation())
}

/// What the source of an address or a title stands for.
pub fn unescape(mut source: &str) -> String {
    let mut text = String::new();
    while let Some(at) = source.bytes().position(|byte| matches!(byte, b'\\' | b'&' | b'\n')) {
        let (plain, rest) = source.split_at(at);
        let (meaning, len) = match rest.as_bytes() {
            [b'\n', ..] => Some((" ".into(), 1)),
            [b'&', ..] => reference(rest),
            bytes => is_escape(bytes).then(|| (rest[1..2].into(), 2)),
        }
        .unwrap_or_else(|| (rest[..1].into(), 1));
        text.extend([plain, &meaning]);
        source = &rest[len..];
    }
    text + source
}
