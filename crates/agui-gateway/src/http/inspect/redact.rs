//! Takes secrets and stack traces out of an agent's log lines, before a viewer gets them.

use serde_json::Value;

use crate::recording::secrets::{HIDDEN, is_credential};

/// How the names end, besides those of credentials, whose values a log line may not show.
const PRIVATE: [&str; 4] = ["exception", "stack", "stacktrace", "traceback"];

/// Whether a word is one of the gateway's own credentials.
type IsOurs<'a> = &'a dyn Fn(&str) -> bool;

/// `text` is JSON, or else words.
pub(super) fn redact(text: &str, is_ours: IsOurs<'_>) -> String {
    match serde_json::from_str(text) {
        Ok(mut json @ (Value::Object(_) | Value::Array(_))) => {
            in_json(&mut json, is_ours);
            json.to_string()
        }
        _ => in_words(text, is_ours),
    }
}

fn in_json(json: &mut Value, is_ours: IsOurs<'_>) {
    match json {
        Value::String(text) => *text = redact(text, is_ours),
        Value::Array(items) => items.iter_mut().for_each(|item| in_json(item, is_ours)),
        Value::Object(members) => {
            for (name, member) in members {
                if names_secret(name) {
                    *member = HIDDEN.into();
                } else {
                    in_json(member, is_ours);
                }
            }
        }
        _ => {}
    }
}

/// Hides the gateway's own credentials, and the word after `Bearer`, `token=` or `password:`.
fn in_words(text: &str, is_ours: IsOurs<'_>) -> String {
    const ASSIGNS: [char; 3] = ['=', ':', '：'];
    let ends_word = |it: char| it.is_whitespace() || "=:：&?,;'\"`(){}".contains(it);
    let (mut out, mut last, mut hides_next) = (String::new(), "", false);
    for piece in text.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        let is_scheme = ["bearer", "basic"].iter().any(|it| word.eq_ignore_ascii_case(it));
        let mut shown = word;
        if !word.is_empty() {
            if hides_next && !is_scheme || is_ours(word) {
                shown = HIDDEN;
            }
            (last, hides_next) = (word, word == "Bearer" || hides_next && is_scheme);
        }
        // Not after a backtick, in which the gateway's messages name a field.
        if piece.ends_with('`') {
            last = "";
        }
        hides_next |= piece.ends_with(ASSIGNS) && names_secret(last);
        out.extend([shown, &piece[word.len()..]]);
    }
    out
}

fn names_secret(name: &str) -> bool {
    let name = name.replace(|it: char| !it.is_alphanumeric(), "").to_lowercase();
    is_credential(&name) || PRIVATE.iter().any(|ending| name.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_the_rest_stays() {
        for (text, wanted) in [
            (r#"{"tokens":5,"API_Key":{"a":1}}"#, r#"{"tokens":5,"API_Key":"[hidden]"}"#),
            (r#"{"a":[{"stack":"at f"}]}"#, r#"{"a":[{"stack":"[hidden]"}]}"#),
            (r#"{"a":"{\"密码\":1}"}"#, r#"{"a":"{\"密码\":\"[hidden]\"}"}"#),
            ("GET /a?access_token=x1&b=2", "GET /a?access_token=[hidden]&b=2"),
            ("Authorization: Basic x1 sent", "Authorization: Basic [hidden] sent"),
            ("with Bearer x1, twice", "with Bearer [hidden], twice"),
            ("{'password': 'x1', 'a': 1}", "{'password': '[hidden]', 'a': 1}"),
            ("pushing with `ours` now", "pushing with `[hidden]` now"),
            ("`props/token`: not a string", "`props/token`: not a string"),
        ] {
            assert_eq!(redact(text, &|word| word == "ours"), wanted);
        }
    }
}
