//! The regular expressions of schemas, which have their ECMAScript meaning.

mod paths;

use serde_json::json;

/// The longest pattern, in bytes. zod's for an IPv6 address has about 700.
const MAX_BYTES: usize = 4096;

/// zod's pattern for emoji. Its two classes share four hair components, and nothing else repeats.
const EMOJI: &str = r"^(\p{Extended_Pictographic}|\p{Emoji_Component})+$";

/// Checks that a pattern is valid, and that a backtracking engine such as a browser's gets through
/// any text of up to 256 characters quickly.
///
/// ```
/// assert!(agui_content::check_pattern(r"^(?=.*\d)\w{6,}$").is_ok());
/// assert!(agui_content::check_pattern(r"^(\w+\s?)*$").is_err());
/// ```
///
/// # Errors
/// With the reason, worded for the pattern's author.
pub fn check_pattern(pattern: &str) -> Result<(), String> {
    if pattern.len() > MAX_BYTES {
        return Err(format!("the pattern is over the limit of {MAX_BYTES} bytes"));
    }
    let invalid = || "the pattern is not a valid ECMAScript regular expression".to_owned();
    let translated = jsonschema_regex::to_rust_regex(pattern).map_err(|()| invalid())?;
    let tree = fancy_regex::Expr::parse_tree(&translated).map_err(|_| invalid())?;
    if pattern != EMOJI && paths::stay_few(&tree.expr).is_none() {
        return Err("the pattern could take too long to match; \
            avoid repeats that can match the same text in many ways, such as (a+)+"
            .to_owned());
    }
    matches(pattern, "").map(drop).ok_or_else(invalid)
}

/// Whether `pattern` matches somewhere in `text`, as a schema's `pattern` would. A match that takes
/// too long counts as none. Gives `None` if the pattern is invalid.
///
/// ```
/// assert_eq!(agui_content::matches(r"^\d+$", "12"), Some(true));
/// assert_eq!(agui_content::matches(r"^\d+$", "１２"), Some(false));
/// assert_eq!(agui_content::matches("(", ""), None);
/// ```
pub fn matches(pattern: &str, text: &str) -> Option<bool> {
    let schema = (pattern.len() <= MAX_BYTES).then(|| json!({ "pattern": pattern }))?;
    Some(crate::schema::options().build(&schema).ok()?.is_valid(&text.into()))
}
