//! Runs math-core, helping it with TeX that models often write and it does not read well.

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};

const BOXED: &str = r"\begin{array}{|c|}\hline{\displaystyle #1}\\\hline\end{array}";
/// A formula's own commands could double its size, or add to its depth, at each expansion.
const DEFINING: [&str; 6] =
    [r"\def", r"\gdef", r"\let", r"\newcommand", r"\providecommand", r"\renewcommand"];

pub fn convert(tex: &str, display: bool) -> Option<String> {
    // Looks at every backslash, so that no way of cutting the TeX into tokens can hide one.
    let mut commands = tex.match_indices('\\').filter_map(|(at, _)| first_token(&tex[at..]));
    if commands.any(|command| DEFINING.contains(&command)) {
        return None;
    }
    let macros = vec![("boxed".to_owned(), BOXED.to_owned())];
    let converter = LatexToMathML::new(MathCoreConfig::default(), macros).ok()?;
    let display = if display { MathDisplay::Block } else { MathDisplay::Inline };
    let attempt = |tex: &str| converter.convert_with_local_state(&close_cells(tex), display).ok();
    // A tag is accepted only inside an environment.
    let as_equation = || attempt(&format!(r"\begin{{equation*}}{tex}\end{{equation*}}"));
    Some(attempt(tex).or_else(|| tex.contains(r"\tag").then(as_equation)?)?.mathml)
}

enum Group {
    /// An environment, and how many braces were added in its current cell.
    Cells {
        added: usize,
    },
    Other,
}

/// Ends `\displaystyle` and the like with their cell, as TeX does. math-core lets them run on, and
/// then merges all the cells that follow into one.
fn close_cells(mut tex: &str) -> String {
    let mut out = String::with_capacity(tex.len());
    let mut groups = Vec::new();
    while let Some(token) = first_token(tex) {
        if let Some(Group::Cells { added }) = groups.last_mut() {
            match token {
                r"\color"
                | r"\displaystyle"
                | r"\textstyle"
                | r"\scriptstyle"
                | r"\scriptscriptstyle" => {
                    out.push('{');
                    *added += 1;
                }
                "&" | r"\\" | r"\end" => out.push_str(&"}".repeat(std::mem::take(added))),
                _ => {}
            }
        }
        match token {
            r"\begin" => groups.push(Group::Cells { added: 0 }),
            "{" | r"\left" => groups.push(Group::Other),
            "}" | r"\right" | r"\end" => drop(groups.pop()),
            _ => {}
        }
        out.push_str(token);
        tex = &tex[token.len()..];
    }
    out
}

/// A command, or else one character.
fn first_token(tex: &str) -> Option<&str> {
    let length = match tex.strip_prefix('\\') {
        Some(name) => 1 + name.bytes().take_while(u8::is_ascii_alphabetic).count().max(1),
        None => 1,
    };
    (!tex.is_empty()).then(|| &tex[..tex.ceil_char_boundary(length)])
}
