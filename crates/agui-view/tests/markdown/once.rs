//! Short texts that are rendered in one go.

use agui_view::{
    markdown::{self, is_inline},
    markup::Node,
};
use fastrand::Rng;

use crate::{
    generate,
    support::{context, html, outline, prefixes, render},
};

fn once(text: &str) -> Vec<Node> {
    let cx = context(false, &[]);
    markdown::render(text, cx.settings, cx.id)
}

#[test]
fn one_paragraph_has_no_element_around_it() {
    for (text, expected) in
        [("", ""), ("Row 12: 杭州", "Row 12: 杭州"), (" a *b*\n", "a <em>b</em>"), ("$5", "$5")]
    {
        assert_eq!(html(&once(text)), expected);
        assert!(is_inline(&once(text)), "{text:?}");
    }
}

#[test]
fn a_text_means_the_same_as_in_a_stream() {
    let mut rng = Rng::with_seed(6);
    let starts = ["+ a", "1) a", "---", "WWW.a.cn", "a\tb\t", "=", "| a |", "a!"].map(String::from);
    for source in starts.into_iter().chain((0..2000).map(|_| generate::soup(&mut rng))) {
        for text in prefixes(&source).take(16) {
            let nodes = once(text);
            let is_paragraph = is_inline(&nodes) && !nodes.is_empty();
            let ours =
                if is_paragraph { format!("p({})", outline(&nodes)) } else { outline(&nodes) };
            assert_eq!(ours.replace("p()", ""), outline(&render(text, false)).replace("p()", ""));
        }
    }
}
