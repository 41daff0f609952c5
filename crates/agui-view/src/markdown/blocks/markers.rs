//! Recognises the marks that begin blocks. Each function takes a line without its indentation.

use crate::markdown::{SPACE, inline::footnote_label, tree::Alert};

#[derive(Clone, Copy)]
pub struct Fence {
    pub mark: char,
    pub len: usize,
    pub indent: usize,
}

impl Fence {
    /// The fence that `text` opens, and its language.
    pub fn open(text: &str, indent: usize) -> Option<(Self, &str)> {
        let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let info = text.trim_start_matches(mark);
        let len = text.len() - info.len();
        let language = info.split_whitespace().next().unwrap_or_default();
        (len >= 3 && !(mark == '`' && info.contains('`')))
            .then_some((Self { mark, len, indent }, language))
    }

    /// How many of this fence's marks `text` has, if it has nothing else.
    pub fn marks_in(self, text: &str) -> Option<usize> {
        let marks = text.trim_end_matches(SPACE);
        marks.chars().all(|c| c == self.mark).then_some(marks.len())
    }
}

pub struct ListMarker {
    /// The bullet, or the mark after the number. Another one begins another list.
    pub mark: u8,
    pub number: Option<usize>,
    pub len: usize,
}

pub fn list_marker(text: &str) -> Option<ListMarker> {
    let digits = text.bytes().take_while(u8::is_ascii_digit).count();
    let mark = *text.as_bytes().get(digits)?;
    let number = match (digits, mark) {
        (0, b'-' | b'+' | b'*') => None,
        (1..=9, b'.' | b')') => text[..digits].parse().ok(),
        _ => return None,
    };
    ends_marker(&text[digits + 1..]).then_some(ListMarker { mark, number, len: digits + 1 })
}

fn ends_marker(rest: &str) -> bool {
    rest.is_empty() || rest.starts_with(SPACE)
}

/// Whether the task that `text` begins with is done.
pub fn task(text: &str) -> Option<bool> {
    let (mark, rest) = text.split_at_checked(3)?;
    (matches!(mark, "[ ]" | "[x]" | "[X]") && ends_marker(rest)).then(|| mark != "[ ]")
}

pub fn alert(text: &str) -> Option<Alert> {
    let name = text.trim_end().strip_circumfix("[!", ']')?;
    Some(match name.to_ascii_lowercase().as_str() {
        "note" => Alert::Note,
        "tip" => Alert::Tip,
        "important" => Alert::Important,
        "warning" => Alert::Warning,
        "caution" => Alert::Caution,
        _ => return None,
    })
}

/// The label of the footnote that `text` defines, and what follows its colon.
pub fn footnote(text: &str) -> Option<(&str, &str)> {
    let label = footnote_label(text)?;
    Some((label, text[label.len() + 3..].strip_prefix(':')?))
}

pub fn is_rule(text: &str) -> bool {
    let marks = || text.chars().filter(|c| !SPACE.contains(c));
    ['-', '*', '_'].iter().any(|&mark| marks().all(|c| c == mark) && marks().count() >= 3)
}

/// The tag of the heading that `text` is, and its content.
pub fn heading(text: &str) -> Option<(&'static str, &str)> {
    let content = text.trim_start_matches('#');
    let level = text.len() - content.len();
    let tag = ["h1", "h2", "h3", "h4", "h5", "h6"].get(level.checked_sub(1)?)?;
    ends_marker(content).then_some((tag, content))
}

/// Drops the optional hashes at the end of a heading.
pub fn without_closing_hashes(content: &str) -> &str {
    let bare = content.trim_end_matches(SPACE).trim_end_matches('#');
    if bare.ends_with(SPACE) { bare } else { content }
}

/// The tag of the heading that `text` underlines.
pub fn underline(text: &str) -> Option<&'static str> {
    let is_all = |mark| text.starts_with(mark) && text.trim_start_matches(mark).trim().is_empty();
    [('=', "h1"), ('-', "h2")].into_iter().find(|(mark, _)| is_all(*mark)).map(|(_, tag)| tag)
}

/// What closes the formula that `text` opens on a line of its own.
pub fn formula_closer(text: &str) -> Option<&'static str> {
    match text.trim_end_matches(SPACE) {
        "$$" => Some("$$"),
        r"\[" => Some(r"\]"),
        _ => None,
    }
}

/// Whether an unfinished line is nothing but marks so far, whose meaning the rest will decide.
pub fn is_undecided(mut text: &str) -> bool {
    loop {
        text = text.trim_start_matches([' ', '\t', '>', '-', '+', '*']);
        match list_marker(text) {
            Some(marker) => text = &text[marker.len..],
            None => break,
        }
    }
    text.chars().all(|c| "#=_~`|:-$\\[ \t".contains(c))
        || (text.len() <= 4 && text.bytes().all(|byte| byte.is_ascii_digit()))
        || Fence::open(text, 0).is_some()
        || text.strip_prefix('[').is_some_and(is_undecided_label)
}

/// Whether what follows a `[` may become a task's box, an alert's name or a definition.
fn is_undecided_label(text: &str) -> bool {
    let (label, rest) = text.split_once(']').unwrap_or((text, ""));
    let is_mark = matches!(label, " " | "x" | "X")
        || label.bytes().all(|byte| byte.is_ascii_digit())
        || (label.starts_with(['!', '^']) && !label.contains([' ', '[']));
    let Some(target) = rest.strip_prefix(':') else { return is_mark && rest.trim().is_empty() };
    let mut words = target.split_whitespace();
    let Some(address) = words.next() else { return true };
    !label.starts_with('^')
        && address.starts_with(|c: char| c.is_ascii())
        && words.next().is_none_or(|title| title.starts_with(['"', '\'', '(']))
}
