//! The browser's answers.

use js_sys::{JsString, RegExp};

use super::Class;

thread_local! {
    static WORD: RegExp = RegExp::new(r"[\p{L}\p{M}\p{N}]", "u");
    static PUNCTUATION: RegExp = RegExp::new(r"[\p{P}\p{S}\p{Cn}]", "u");
}

pub fn class(c: char) -> Class {
    let is_match = |pattern: &RegExp| pattern.test(c.encode_utf8(&mut [0; 4]));
    if PUNCTUATION.with(is_match) {
        Class::Punctuation
    } else if WORD.with(is_match) {
        Class::Word
    } else {
        Class::Other
    }
}

pub fn fold_case(text: &str) -> String {
    JsString::from(text).to_lower_case().to_upper_case().into()
}

/// `name` holds only letters and digits, so it cannot be markup.
pub fn entity(name: &str) -> Option<String> {
    let element = web_sys::window()?.document()?.create_element("p").ok()?;
    element.set_inner_html(&["&", name, ";"].concat());
    // HTML reads "&notit;" as "¬it;", so a semicolon is left over unless the whole name is known.
    element.text_content().filter(|text| text == ";" || !text.ends_with(';'))
}
