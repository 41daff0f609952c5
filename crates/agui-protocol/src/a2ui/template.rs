//! Reads the templates of `formatString`.

use serde_json::{Map, Value};

use super::coerce::{json_number, object, parse_number};

const MAX_BYTES: usize = 40_000;
const MAX_PARTS: usize = 1_000;
const MAX_NESTING: usize = 32;

/// The parts of a template: literals, bindings and calls, as a component would spell them.
///
/// ```
/// use agui_protocol::a2ui::template::parse;
/// use serde_json::json;
///
/// assert_eq!(parse("Hi ${/name}"), Ok(vec![json!("Hi "), json!({ "@path": "/name" })]));
/// ```
///
/// # Errors
/// What was expected, and the rest of the template from where it was not found.
pub fn parse(template: &str) -> Result<Vec<Value>, (&'static str, &str)> {
    let mut parser = Parser(template);
    parser.parts().map_err(|expected| (expected, parser.0))
}

/// Holds what is left to read.
struct Parser<'a>(&'a str);

type Parsed<T> = Result<T, &'static str>;

impl<'a> Parser<'a> {
    fn parts(&mut self) -> Parsed<Vec<Value>> {
        let mut parts = Vec::new();
        while !self.0.is_empty() {
            if self.0.len() > MAX_BYTES || parts.len() == MAX_PARTS {
                return Err("at most 40,000 bytes in 1,000 parts");
            }
            parts.push(if self.eat("\\${") {
                "${".into()
            } else if self.0.starts_with("${") {
                self.expression(0)?
            } else {
                let before = self.0.find("${").map(|at| &self.0[..at]);
                let text = before.map_or(self.0, |text| text.trim_suffix('\\'));
                self.0 = &self.0[text.len()..];
                text.into()
            });
        }
        Ok(parts)
    }

    fn expression(&mut self, depth: usize) -> Parsed<Value> {
        if depth > MAX_NESTING {
            return Err("at most 32 levels of nesting");
        }
        self.0 = self.0.trim_start();
        if self.eat("${") {
            let inner = self.expression(depth + 1)?;
            return if self.eat_token("}") { Ok(inner) } else { Err("`}`") };
        }
        if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            return self.string(quote);
        }
        let unsigned = self.0.trim_prefix(['+', '-']);
        if unsigned.trim_prefix('.').starts_with(|c: char| c.is_ascii_digit()) {
            return parse_number(self.word("+-.")).map(json_number).ok_or("a number");
        }
        let word = self.word("/.-~@");
        Ok(match word {
            "true" | "false" => (word == "true").into(),
            "null" | "" => "".into(),
            _ if self.eat_token("(") => {
                object([("@call", word.into()), ("args", self.arguments(depth)?.into())])
            }
            _ if word.starts_with('@') => return Err("`(`"),
            _ => object([("@path", word.into())]),
        })
    }

    fn arguments(&mut self, depth: usize) -> Parsed<Map<String, Value>> {
        let mut arguments = Map::new();
        while !self.eat_token(")") {
            let name = self.word("");
            if name.is_empty() || !self.eat_token(":") {
                return Err("`name: value` or `)`");
            }
            arguments.insert(name.into(), self.expression(depth + 1)?);
            self.eat_token(",");
        }
        Ok(arguments)
    }

    fn string(&mut self, quote: &str) -> Parsed<Value> {
        let mut text = String::new();
        while !self.eat(quote) {
            let is_escaped = self.eat("\\");
            let mut chars = self.0.chars();
            text.push(match (chars.next().ok_or("a closing quote")?, is_escaped) {
                ('n', true) => '\n',
                ('t', true) => '\t',
                ('r', true) => '\r',
                (other, _) => other,
            });
            self.0 = chars.as_str();
        }
        Ok(text.into())
    }

    /// Takes letters of any script, digits, underscores and the `extra` signs.
    fn word(&mut self, extra: &str) -> &'a str {
        let is_letter = |c: char| c.is_ascii_alphanumeric() || !(c.is_ascii() || c.is_whitespace());
        let end = self.0.find(|c| !(is_letter(c) || c == '_' || extra.contains(c)));
        let word;
        (word, self.0) = self.0.split_at(end.unwrap_or(self.0.len()));
        word
    }

    fn eat_token(&mut self, token: &str) -> bool {
        self.0 = self.0.trim_start();
        self.eat(token)
    }

    fn eat(&mut self, start: &str) -> bool {
        self.0.strip_prefix(start).map(|rest| self.0 = rest).is_some()
    }
}
