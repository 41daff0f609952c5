//! What `highlight` marks, and that it changes no text.
#![cfg(test)]

use agui_content::highlight;

fn text_of(html: &str) -> String {
    let text: String = html.split(['<', '>']).step_by(2).collect();
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&#13;", "\r").replace("&amp;", "&")
}

/// The highlighted code, with spans shortened to `[k|text]`.
fn marked(language: &str, code: &str) -> String {
    let html = highlight(language, code).unwrap();
    html.replace("<span class=\"agui-", "[").replace("\">", "|").replace("</span>", "]")
}

#[test]
fn spans_are_flat_and_neighbours_merge() {
    assert_eq!(marked("rust", "pub fn a() {} // 好"), "[k|pub fn ][f|a]() {} [c|// 好]");
    assert_eq!(marked("json", r#"{"a":"<b>"}"#), r#"{[a|"a"]:[s|"&lt;b&gt;"]}"#);
    assert_eq!(marked("diff", "-a\n+b\n"), "[d|-a\n][i|+b\n]");
    assert_eq!(marked("php", "return;"), "[k|return];");
}

#[test]
fn line_endings_do_not_change_the_colours() {
    let code = "a = 'b' # c\nif a:\n  pass\n";
    assert_eq!(marked("py", &code.replace('\n', "\r\n")).replace("&#13;", ""), marked("py", code));
}

#[test]
fn common_names_are_known_in_any_case() {
    let names = "Rust rs Python py python3 JavaScript JS node jsx TypeScript ts tsx Go golang C \
        c++ cpp C# csharp Java Kotlin Swift Ruby PHP SQL postgresql Bash sh zsh shell console \
        HTML CSS scss XML JSON jsonc YAML yml TOML ini Markdown md diff Dockerfile docker objc \
        fsharp Vue Lua R Scala Dart GraphQL Makefile nginx proto";
    let unknown: Vec<_> = names.split(' ').filter(|name| highlight(name, "").is_none()).collect();
    assert_eq!(unknown, [""; 0]);
}

#[test]
fn any_text_is_preserved() {
    let pieces: Vec<_> =
        "fn|if|\"|'|/*|*/|//|#|<b>|&lt;|\\|{|}|中😀| |\t|\n|\r\n|\r|1.5".split('|').collect();
    let mut rng = fastrand::Rng::with_seed(1);
    for language in ["rust", "python", "json", "yaml"].repeat(25) {
        let code: String = (0..30).map(|_| *rng.choice(&pieces).unwrap()).collect();
        assert_eq!(text_of(&highlight(language, &code).unwrap()), code, "{language}");
    }
}

#[test]
fn unknown_languages_and_oversized_code_stay_plain() {
    assert_eq!(highlight("klingon", "a"), None);
    assert_eq!(highlight("", "a"), None);
    assert_eq!(highlight("js", &"a".repeat(2001)), None);
    assert_eq!(highlight("js", &"a\n".repeat(70_000)), None);
}
