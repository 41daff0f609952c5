//! Joins the style sheets, without their comments and layout. Every page downloads them.

use std::{env, error::Error, fs, path::Path};

/// In the order of the cascade. The built-in components' sheets are loaded with their code.
const PARTS: [(&str, &str); 3] = [
    ("first.css", "theme blocks catalog"),
    ("components.css", "components chart table"),
    ("last.css", "form markdown syntax a2ui a2ui-weights"),
];

fn main() -> Result<(), Box<dyn Error>> {
    // For the build scripts of dependents, which compile this crate for the browser.
    println!("cargo::metadata=source={}", env::var("CARGO_MANIFEST_DIR")?);
    for (part, sheets) in PARTS {
        let mut style = String::new();
        for sheet in sheets.split(' ') {
            let path = format!("style/{sheet}.css");
            println!("cargo::rerun-if-changed={path}");
            compact(&fs::read_to_string(path)?, &mut style);
        }
        fs::write(
            Path::new(&env::var("OUT_DIR")?).join(part),
            style.replace(";}", "}").replace(" > ", ">"),
        )?;
    }
    Ok(())
}

/// Relies on Prettier's formatting, in which strings have double quotes.
fn compact(mut css: &str, out: &mut String) {
    while let Some(next) = css.chars().next() {
        if let Some(comment) = css.strip_prefix("/*") {
            css = comment.split_once("*/").map_or("", |(_, rest)| rest);
        } else if next.is_ascii_whitespace() {
            css = css.trim_ascii_start();
            if !out.ends_with(['{', '}', ';', ':', ',', '(', ' ']) && !css.starts_with(['{', ')']) {
                out.push(' ');
            }
        } else {
            let string = css.strip_prefix('"').and_then(|inside| inside.find('"'));
            let (kept, rest) = css.split_at(string.map_or(next.len_utf8(), |length| length + 2));
            out.push_str(kept);
            css = rest;
        }
    }
}
