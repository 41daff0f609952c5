//! Finds where addresses end, and says which of them may be followed.

use super::cjk::is_cjk;
use crate::markdown::unicode::is_word;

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
                is_word(c) && in_path && (is_cjk(previous) || "/=#_-+(".contains(previous))
            }
            _ => is_word(c),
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
