//! Random texts.

use fastrand::Rng;

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

/// Words and inline syntax on which this renderer and CommonMark agree.
fn words(rng: &mut Rng) -> String {
    const WORDS: &[&str] = &[
        "rain",
        "by",
        "noon.",
        "销量a",
        "**bold**",
        "*a **b** c*",
        "_it_",
        "~~old~~",
        "`a*b`",
        "&amp;",
        "[a *b*](https://a.cn/x_(y) \"t\")",
        "[late]",
        "[x][Late]",
        "[none]",
        "\\*",
        "a_b",
        "(c)",
        "***d***",
        "<https://b.cn>",
        "`` a`b ``",
        "**[e](https://e.cn)**,",
    ];
    let count = if rng.usize(..30) == 0 { 400 } else { rng.usize(..5) };
    (0..count).fold("w".to_owned(), |text, _| text + " " + pick(rng, WORDS)) + " z"
}

/// Lines that mix every kind of block, well nested or not.
pub fn document(rng: &mut Rng) -> String {
    const PREFIXES: &[&str] = &[
        "- ", "- ", "* ", "1. ", "2. ", "10) ", "> ", ">", " ", "  ", "  ", "   ", "    ", "\t",
        "-\t",
    ];
    const LINES: &[&str] = &[
        "",
        "",
        "",
        "~~~",
        "~~~js",
        "~~~~",
        "\n```js\n# a\n\n```",
        "---",
        "===",
        "* * *",
        "-",
        "## h ##",
        "#",
        "\n| a | b |\n|:-:|--:|\n| c | *d* |\n| e |\n",
        "\n[late]: mailto:late 'T'\n",
    ];
    let mut text = String::new();
    for _ in 0..rng.usize(1..14) {
        let mut lines: String = (0..rng.usize(..3)).map(|_| pick(rng, PREFIXES)).collect();
        lines += &if rng.bool() { words(rng) } else { pick(rng, LINES).to_owned() };
        text.extend(lines.split('\n').flat_map(|line| [line.trim_end(), "\n"]));
    }
    // pulldown-cmark departs from CommonMark in allowing a whole tab before a quote's mark.
    text.replace("\t>", "    >")
}

/// Fragments of syntax in any order.
pub fn soup(rng: &mut Rng) -> String {
    const FRAGMENTS: &[&str] = &[
        "\n",
        "\n",
        "\n",
        "\n\n",
        " ",
        " ",
        "  ",
        "    ",
        "\t",
        "\r",
        "\r\n",
        "\0",
        "\u{feff}",
        "a",
        "b c",
        "1",
        "中",
        "文。",
        "（",
        "👩‍💻",
        "*",
        "**",
        "_",
        "~",
        "~~",
        "`",
        "```",
        "```rs\n",
        "$",
        "$$",
        "$x$",
        "\\",
        "\\(",
        "\\)",
        "\\[",
        "\\]",
        "[",
        "]",
        "](",
        "![",
        "(",
        ")",
        "\"",
        "'",
        "<",
        ">",
        "<br>",
        "|",
        "|-|-|\n",
        "|a|b|\n",
        "-",
        "- ",
        "1. ",
        "> ",
        "# ",
        "=",
        ":",
        "[a]",
        "[a]: https://a.cn",
        "[^1]",
        "[^1]: ",
        "[x] ",
        "[!NOTE]",
        "https://a.cn",
        "](https://cdn.example.com/a)",
        "www.",
        "a@b.cn",
        "&",
        "&amp;",
        "&#10;",
        "&copy;",
        "é",
        "\u{2029}",
        "\u{a0}",
        "![a](data:image/png;base64,",
        "AAAA",
    ];
    let mut text = String::new();
    for _ in 0..rng.usize(1..40) {
        let times = if rng.usize(..40) == 0 { rng.usize(..400) } else { 1 };
        text += &pick(rng, FRAGMENTS).repeat(times);
    }
    text
}
