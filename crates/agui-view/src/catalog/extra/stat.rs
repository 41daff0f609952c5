//! One figure, and how it has changed.

use serde_json::Value;

use super::{
    number::{self, Format},
    parts::{part, prose},
    rows,
};
use crate::{
    catalog::{Component, Cx, icon, lucide, props::props},
    markup::Element,
};

props! {
    pub struct Props {
        /// What is measured.
        label: String,
        /// A number, or text to show as it is.
        #[schema(extend("type" = ["number", "string"]))]
        value: Value,
        /// How to write the value, if it is a number.
        format: Option<Format>,
        /// The change in percent, such as -4.2.
        change: Option<f64>,
        /// Whether a fall is the good news, as for costs.
        lower_is_better: Option<bool>,
        /// A few words below the value, such as what the change is measured against.
        caption: Option<String>,
    }
}

#[derive(Default)]
pub struct Stat;

impl Component for Stat {
    const NAME: &str = "stat";
    const DESCRIPTION: &str = "One key figure, and how it has changed.";
    type Props = Props;

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        let value = match props.value.as_f64() {
            Some(value) => number::write(value, props.format.as_ref(), cx).into(),
            None => rows::text(&props.value),
        };
        let lower_is_better = props.lower_is_better == Some(true);
        let foot = part("p", "agui-stat-foot")
            .children(props.change.map(|percent| change(percent, lower_is_better, cx)))
            .text(" ")
            .children(prose("span", "agui-aside", props.caption.as_deref()));
        part("div", "agui-tile agui-stat")
            .children(prose("p", "agui-aside", Some(&props.label)))
            .child(part("p", "agui-stat-value").text(&value))
            .child(foot)
    }
}

fn change(percent: f64, lower_is_better: bool, cx: &Cx<'_>) -> Element {
    let is_good = (percent < 0.0) == lower_is_better;
    let tone = if is_good { "good" } else { "bad" };
    let (glyph, sign, tone) = match percent {
        0.05.. => (lucide::LuTrendingUp, "+", tone),
        ..=-0.05 => (lucide::LuTrendingDown, "−", tone),
        _ => (lucide::LuMinus, "", "flat"),
    };
    let size = number::percent(percent.abs() / 100.0, cx);
    part("span", "agui-change").attr("data-tone", tone).child(icon(glyph)).text(sign).text(&size)
}
