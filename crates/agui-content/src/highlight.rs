//! Marks up source code with a handful of classes.

use std::{
    sync::LazyLock,
    time::{Duration, Instant},
};

use syntect::parsing::{
    BasicScopeStackOp, ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet,
};

const MAX_BYTES: usize = 128 << 10;
/// Grammars take more than linear time in the length of a line, and longer lines are minified.
const MAX_LINE_BYTES: usize = 2000;
/// This also covers compiling a grammar's patterns, on its first use.
const TIME_BUDGET: Duration = Duration::from_secs(5);

/// Names that people write after a fence and the grammars do not list.
const ALIASES: &[(&str, &[&str])] = &[
    ("bash", &["shell", "console", "shellscript", "shell-session", "terminal"]),
    ("cs", &["csharp"]),
    ("dockerfile", &["docker"]),
    ("fs", &["fsharp"]),
    ("go", &["golang"]),
    ("js", &["node", "nodejs", "mjs", "cjs"]),
    ("json", &["jsonc", "json5", "jsonl", "ndjson"]),
    ("objective-c", &["objc", "objectivec"]),
    ("py", &["python3"]),
    ("sql", &["mysql", "postgres", "postgresql", "plsql", "sqlite", "tsql"]),
    ("tsx", &["jsx"]),
];

/// The letter after `agui-` for each family of scopes. The first match wins, and `None` returns
/// to plain text, as for code inside a string.
const CLASSES: &[(Option<char>, &[&str])] = &[
    (None, &["meta.interpolation", "meta.template.expression", "keyword.operator.assignment"]),
    (Some('c'), &["comment", "markup.quote"]),
    (Some('s'), &["string", "markup.raw.inline"]),
    (Some('n'), &["constant", "support.constant"]),
    (Some('o'), &["keyword.operator"]),
    (Some('k'), &["keyword", "storage", "variable.language", "entity.name.tag"]),
    (Some('a'), &["entity.other.attribute-name", "support.type.property-name", "meta.mapping.key"]),
    (
        Some('f'),
        &["entity.name.function", "support.function", "support.macro", "variable.function"],
    ),
    (Some('h'), &["markup.heading", "entity.name.section", "meta.diff.range", "meta.diff.header"]),
    (Some('t'), &["entity.name", "entity.other.inherited-class", "support.type", "support.class"]),
    (Some('i'), &["markup.inserted"]),
    (Some('d'), &["markup.deleted"]),
];

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);
static FAMILIES: LazyLock<Vec<(Scope, Option<char>)>> = LazyLock::new(|| {
    let named = CLASSES.iter().flat_map(|(class, names)| names.iter().map(|name| (name, *class)));
    named.filter_map(|(name, class)| Some((Scope::new(name).ok()?, class))).collect()
});

/// Gives the HTML for the inside of `<code>`: exactly the text of `code`, in flat spans.
///
/// Gives `None` for an unknown language, for more than 128 KiB, for a line of more than 2,000
/// bytes, and after five seconds of work.
///
/// ```
/// let html = agui_content::highlight("Python", "print(1)").unwrap();
/// assert_eq!(html, r#"<span class="agui-f">print</span>(<span class="agui-n">1</span>)"#);
/// ```
pub fn highlight(language: &str, code: &str) -> Option<String> {
    if code.len() > MAX_BYTES || code.lines().any(|line| line.len() > MAX_LINE_BYTES) {
        return None;
    }
    let mut parser = ParseState::new(grammar(language, code)?);
    let mut spans = Spans::default();
    let mut scopes = ScopeStack::new();
    let started = Instant::now();
    for line in code.split_inclusive('\n') {
        if started.elapsed() > TIME_BUDGET {
            return None;
        }
        // Grammars expect each line to end in one line feed.
        let text = line.trim_end_matches(['\r', '\n']);
        let mut written = 0;
        for (at, change) in parser.parse_line(&format!("{text}\n"), &GRAMMARS).ok()? {
            let at = at.clamp(written, text.len());
            spans.write(text.get(written..at)?);
            written = at;
            scopes.apply_with_hook(&change, |step, _| spans.follow(step)).ok()?;
        }
        spans.write(&line[written..]);
    }
    spans.switch_to(None);
    Some(spans.html)
}

fn grammar(language: &str, code: &str) -> Option<&'static SyntaxReference> {
    let language = language.trim().to_ascii_lowercase();
    let alias = ALIASES.iter().find(|(_, aliases)| aliases.contains(&language.as_str()));
    match alias.map_or(language.as_str(), |(name, _)| name) {
        "" => None,
        // The grammar named PHP starts in HTML, and snippets often leave out the opening tag.
        "php" if !code.contains("<?") => GRAMMARS.find_syntax_by_name("PHP Source"),
        name => GRAMMARS.find_syntax_by_token(name),
    }
}

/// Writes text in the class of its innermost scope that has one.
#[derive(Default)]
struct Spans {
    html: String,
    /// The class in force inside each open scope.
    classes: Vec<Option<char>>,
    open: Option<char>,
}

impl Spans {
    fn class(&self) -> Option<char> {
        self.classes.last().copied().flatten()
    }

    fn follow(&mut self, step: BasicScopeStackOp) {
        let BasicScopeStackOp::Push(scope) = step else {
            self.classes.pop();
            return;
        };
        let own = FAMILIES.iter().find(|(family, _)| family.is_prefix_of(scope));
        self.classes.push(match (self.class(), own) {
            // A quoted key is a key, not a string.
            (Some('a'), Some((_, Some('s')))) => Some('a'),
            (_, Some((_, class))) => *class,
            (outer, None) => outer,
        });
    }

    fn write(&mut self, text: &str) {
        // Blanks have no colour, so they join the open span and let its neighbours merge.
        if !text.trim_ascii().is_empty() {
            self.switch_to(self.class());
        }
        for character in text.chars() {
            match character {
                '&' => self.html.push_str("&amp;"),
                '<' => self.html.push_str("&lt;"),
                '>' => self.html.push_str("&gt;"),
                '\r' => self.html.push_str("&#13;"),
                _ => self.html.push(character),
            }
        }
    }

    fn switch_to(&mut self, class: Option<char>) {
        if class == self.open {
            return;
        }
        if self.open.is_some() {
            self.html.push_str("</span>");
        }
        if let Some(letter) = class {
            self.html.push_str("<span class=\"agui-");
            self.html.extend([letter, '"', '>']);
        }
        self.open = class;
    }
}
