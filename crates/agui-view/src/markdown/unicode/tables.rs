//! The server's answers.

use unicode_general_category::get_general_category;

use super::Class;

pub fn class(c: char) -> Class {
    match get_general_category(c).abbreviation().as_bytes() {
        [b'L' | b'M' | b'N', _] => Class::Word,
        [b'P' | b'S', _] | b"Cn" => Class::Punctuation,
        _ => Class::Other,
    }
}

pub fn fold_case(text: &str) -> String {
    text.to_lowercase().to_uppercase()
}

pub fn entity(name: &str) -> Option<String> {
    let &(first, second) = web_atoms::NAMED_ENTITIES.get([name, ";"].concat().as_str())?;
    [first, second].into_iter().filter(|code| *code != 0).map(char::from_u32).collect()
}
