//! The labels, addresses and titles of links and their definitions.

use super::escape::{is_escape, unescape};

/// How deep the brackets in an address may nest.
const MAX_NESTING: usize = 32;

/// Where a link leads.
#[derive(Clone, Default, PartialEq)]
pub struct Target {
    pub url: String,
    pub title: String,
}

/// Why a text is not the thing that was looked for.
pub enum Missing {
    /// The text ran out first.
    Unfinished,
    Invalid,
}

/// Something that was read, and the text after it.
type Read<'a, T> = Result<(T, &'a str), Missing>;

/// Reads the `(address "title")` of a link.
pub fn parenthesized(text: &str) -> Read<'_, Target> {
    let ((url, title), rest) = address_and_title(text.strip_prefix('(').ok_or(Missing::Invalid)?)?;
    match rest.strip_prefix(')') {
        Some(rest) => Ok((Target { url: unescape(url), title: unescape(title) }, rest)),
        None if rest.is_empty() => Err(Missing::Unfinished),
        None => Err(Missing::Invalid),
    }
}

/// The label and target of `text`, if all of it is a `[label]: address "title"`.
pub fn definition(text: &str) -> Option<(&str, Target)> {
    let (label, rest) = label(text)?;
    let ((url, title), rest) = address_and_title(rest.strip_prefix(':')?).ok()?;
    (rest.is_empty() && !label.is_empty())
        .then(|| (label, Target { url: unescape(url), title: unescape(title) }))
}

/// The inside of the `[label]` or `[]` that `text` begins with, and the text after it.
pub fn label(text: &str) -> Option<(&str, &str)> {
    let (label, rest) = text.starts_with('[').then(|| enclosed(text, b']').ok())??;
    (label.is_empty() || !label.trim_ascii().is_empty()).then_some((label, rest))
}

fn address_and_title(text: &str) -> Read<'_, (&str, &str)> {
    let text = text.trim_ascii_start();
    let (url, after) = if text.starts_with('<') { enclosed(text, b'>') } else { unenclosed(text) }?;
    if url.contains('\n') {
        return Err(Missing::Invalid);
    }
    let rest = after.trim_ascii_start();
    let (title, rest) = match rest.bytes().next().filter(|_| rest.len() < after.len()) {
        Some(quote @ (b'"' | b'\'')) => enclosed(rest, quote)?,
        Some(b'(') => enclosed(rest, b')')?,
        _ => ("", rest),
    };
    Ok(((url, title), rest.trim_ascii_start()))
}

/// The place of the first byte that no backslash escapes and that `ends` accepts.
fn find_unescaped(text: &str, ends: &mut dyn FnMut(u8) -> bool) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while !ends(*bytes.get(at)?) {
        at += 1 + usize::from(is_escape(&bytes[at..]));
    }
    Some(at)
}

/// Reads what lies between the first byte of `text` and `closer`.
fn enclosed(text: &str, closer: u8) -> Read<'_, &str> {
    let (opener, body) = (text.as_bytes()[0], &text[1..]);
    match find_unescaped(body, &mut |byte| byte == opener || byte == closer) {
        Some(at) if body.as_bytes()[at] == closer => Ok((&body[..at], &body[at + 1..])),
        Some(_) => Err(Missing::Invalid),
        None => Err(Missing::Unfinished),
    }
}

fn unenclosed(text: &str) -> Read<'_, &str> {
    let mut depth = 0;
    let end = find_unescaped(text, &mut |byte| {
        match byte {
            b'(' if depth < MAX_NESTING => depth += 1,
            b')' if depth > 0 => depth -= 1,
            _ => return matches!(byte, b'(' | b')' | 0..=b' '),
        }
        false
    });
    match end {
        _ if depth == 0 => Ok(text.split_at(end.unwrap_or(text.len()))),
        Some(_) => Err(Missing::Invalid),
        None => Err(Missing::Unfinished),
    }
}
