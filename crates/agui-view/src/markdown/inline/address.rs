//! Finds where addresses end, and says which of them may be followed.

use super::cjk::is_cjk;

/// How deep the brackets in an address may nest.
const MAX_NESTING: usize = 32;

/// What a search for the end of something found.
pub enum Extent {
    /// It is this long.
    Ends(usize),
    /// The text ran out first.
    Unfinished,
    /// It is not that thing.
    Invalid,
}

pub fn starts_with(text: &str, prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

/// Whether following `url` can neither run a script nor act on the page's own origin unseen.
pub fn is_safe(url: &str) -> bool {
    ["https://", "http://", "mailto:", "tel:"].iter().any(|scheme| starts_with(url, scheme))
}

/// The address that `text` begins with, the scheme that it lacks, and whether more text could
/// still lengthen it.
pub fn bare(text: &str) -> Option<(&str, &'static str, bool)> {
    let prefix = ["https://", "http://", "www."].into_iter().find(|start| starts_with(text, start));
    let (len, shortest, scheme) = match prefix {
        Some(prefix) => {
            let scheme = if prefix == "www." { "http://" } else { "" };
            (web_len(text, prefix.len()), prefix.len(), scheme)
        }
        None => (email_len(text)?, 0, "mailto:"),
    };
    let address = text[..len].trim_end_matches(['?', '!', '.', ',', ':', ';', '*', '_', '~', '\'']);
    (address.len() > shortest).then_some((address, scheme, len == text.len()))
}

fn web_len(text: &str, host: usize) -> usize {
    let (mut depth, mut in_path, mut previous) = (0, false, '/');
    for (at, c) in text[host..].char_indices() {
        let belongs = match c {
            '(' | '[' => {
                depth += 1;
                in_path
            }
            ')' | ']' => {
                depth -= 1;
                depth >= 0
            }
            '*' | '~' => c != previous,
            '<' | '>' | '"' | '`' | '\\' => false,
            _ if c.is_ascii() => c.is_ascii_graphic(),
            // Chinese follows an address with no space, so it belongs only as a whole segment.
            _ if is_cjk(c) => {
                c.is_alphanumeric() && in_path && (is_cjk(previous) || "/=#_-+(".contains(previous))
            }
            _ => c.is_alphanumeric(),
        };
        if !belongs {
            return host + at;
        }
        in_path |= matches!(c, '/' | '?' | '#');
        previous = c;
    }
    text.len()
}

fn email_len(text: &str) -> Option<usize> {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b".-_+".contains(byte);
    let name = text.bytes().take(64).take_while(is_name).count();
    let rest = text[name..].strip_prefix('@')?;
    let is_host = |byte: &u8| byte.is_ascii_alphanumeric() || b".-".contains(byte);
    let host = &rest[..rest.bytes().take_while(is_host).count()];
    // A last part with digits is a version, as in "react@19.3".
    let (_, top) = host.trim_end_matches('.').rsplit_once('.')?;
    top.bytes().all(|byte| byte.is_ascii_alphabetic()).then_some(name + 1 + host.len())
}

/// Measures the `address "title")` that follows the `](` of a link.
pub fn destination(text: &str) -> Extent {
    let measure = || {
        let mut rest = text.trim_ascii_start();
        rest = match rest.strip_prefix('<') {
            Some(inside) => after_quoted(inside, '<', '>')?,
            None => after_unquoted(rest)?,
        };
        rest = rest.trim_ascii_start();
        if let Some(opener) = rest.chars().next().filter(|c| matches!(c, '"' | '\'' | '(')) {
            let closer = if opener == '(' { ')' } else { opener };
            rest = after_quoted(&rest[1..], opener, closer)?.trim_ascii_start();
        }
        Some(rest)
    };
    match measure() {
        Some("") => Extent::Unfinished,
        Some(rest) if rest.starts_with(')') => Extent::Ends(text.len() - rest.len() + 1),
        _ => Extent::Invalid,
    }
}

/// The characters of `text` that no backslash escapes, with their places.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escaping = false;
    text.char_indices().filter(move |&(_, c)| {
        let escaped = escaping && c.is_ascii_punctuation();
        escaping = c == '\\' && !escaped;
        !escaped
    })
}

fn after_quoted(text: &str, opener: char, closer: char) -> Option<&str> {
    match unescaped(text).find(|&(_, c)| c == opener || c == closer) {
        Some((at, c)) => (c == closer).then(|| &text[at + 1..]),
        None => Some(""),
    }
}

fn after_unquoted(text: &str) -> Option<&str> {
    let mut depth = 0;
    for (at, c) in unescaped(text) {
        match c {
            '(' if depth == MAX_NESTING => return None,
            '(' => depth += 1,
            ')' if depth > 0 => depth -= 1,
            ')' | '\0'..=' ' => return (depth == 0).then(|| &text[at..]),
            _ => {}
        }
    }
    Some("")
}
