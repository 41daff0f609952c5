//! The cases in `cases/markdown.json`, whose expectations are model-labelled.

use agui_view::markdown::Markdown;
use scraper::{Html, Selector};
use serde::Deserialize;

use crate::support::{context, html, render, text};

#[derive(Deserialize)]
pub struct Case {
    name: String,
    pub chunks: Vec<String>,
    expect_text: Vec<String>,
    expect_selectors: Vec<String>,
    forbid_text: Vec<String>,
}

pub fn cases() -> Vec<Case> {
    serde_json::from_str(include_str!("../cases/markdown.json")).expect("the cases are valid")
}

#[test]
fn every_case_shows_what_it_should() {
    for Case { name, chunks, expect_text, expect_selectors, forbid_text } in cases() {
        let (mut markdown, mut source) = (Markdown::default(), String::new());
        for chunk in &chunks {
            source.push_str(chunk);
            markdown.render(&source, &context(true, &[]));
        }
        let nodes = markdown.render(&source, &context(false, &[]));
        assert_eq!(nodes, render(&source, false), "{name}");

        let (text, html) = (text(&nodes), html(&nodes));
        for words in expect_text {
            assert!(text.contains(&words), "{name}: no {words:?} in {text:?}");
        }
        for words in forbid_text {
            assert!(!text.contains(&words), "{name}: {words:?} in {text:?}");
        }
        for selector in expect_selectors {
            let parsed = Selector::parse(&selector).expect("the selector is valid");
            let found = Html::parse_fragment(&html).select(&parsed).next().is_some();
            assert!(found, "{name}: no {selector} in {html}");
        }
    }
}
