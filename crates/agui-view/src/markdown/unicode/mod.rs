//! What takes a large table to know about characters. The browser has those tables already, so in
//! wasm it is asked.

#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
mod tables;

/// The general category of a character, as far as Markdown cares.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    /// A letter, a mark or a number.
    Word,
    /// Punctuation or a symbol. Unassigned characters count too: those that a browser knows before
    /// the server does, or after it, are mostly new emoji.
    Punctuation,
    Other,
}

fn class(c: char) -> Class {
    match c {
        _ if c.is_ascii_alphanumeric() => Class::Word,
        _ if c.is_ascii_punctuation() => Class::Punctuation,
        _ if c.is_ascii() => Class::Other,
        'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='\u{9fff}' | '가'..='힣' => Class::Word,
        _ => tables::class(c),
    }
}

/// Whether `c` can be part of a word or a number.
pub fn is_word(c: char) -> bool {
    class(c) == Class::Word
}

pub fn is_punctuation(c: char) -> bool {
    class(c) == Class::Punctuation
}

/// A form of `text` that is the same in whatever case it was written.
pub fn fold_case(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_uppercase() } else { tables::fold_case(text) }
}

/// What HTML's `&name;` stands for.
pub fn entity(name: &str) -> Option<String> {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric()).then(|| tables::entity(name))?
}
