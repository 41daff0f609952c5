//! The labels beside and below a chart.

use super::{Shape, data::Data};
use crate::{
    catalog::{
        Cx,
        extra::{
            number::{self, Format, offset, round_step},
            parts::part,
            rows::{Row, SAMPLE},
        },
    },
    markup::{Element, el},
};

/// The labels below are laid out for each of these widths in pixels, and the style sheet shows the
/// widest layout that fits.
const WIDTHS: [f64; 4] = [200.0, 290.0, 440.0, 660.0];
/// Pixels between two labels, and that one may stand out from the chart.
const GAP: f64 = 10.0;
const OVERHANG: f64 = 18.0;
const WIDEST_LABEL: f64 = 170.0;

pub fn values(data: &Data, format: Option<&Format>, cx: &Cx<'_>) -> Element {
    let mut axis = part("div", "agui-y-axis").attr("aria-hidden", "true");
    for tick in (0..=data.scale.steps).rev() {
        let value = (data.scale.first + tick as f64) * data.scale.step;
        axis = axis.child(el("span").text(&number::tick(value, data.scale.step, format, cx)));
    }
    axis
}

pub fn labels(data: &Data, rows: &[Row]) -> Element {
    let mut widest = 0.0_f64;
    for at in (0..data.len()).rev().step_by(data.len().div_ceil(SAMPLE)) {
        widest = widest.max(fit(&data.text(rows, at), WIDEST_LABEL).1);
    }
    let mut axis = part("div", "agui-x-axis").attr("aria-hidden", "true");
    for width in WIDTHS {
        axis = axis.child(layout(data, rows, widest, width));
    }
    axis
}

fn layout(data: &Data, rows: &[Row], widest: f64, width: f64) -> Element {
    // A bar means little without its name. So a few bars all get theirs, in two rows if need be.
    let band = width / data.len() as f64;
    let names_all = data.shape == Shape::Bar && 2.0 * band >= (widest + GAP).min(64.0);
    let is_staggered = names_all && band < widest + GAP && data.len() > 1;
    let room = if is_staggered {
        (2.0 * band - GAP).min(1.5 * band + OVERHANG - GAP)
    } else {
        WIDEST_LABEL
    };
    let pitch = widest + GAP + (widest / 2.0 - OVERHANG).max(0.0);
    let mut stride = if names_all { 0.0 } else { (pitch / width).max(0.06) };
    let mut position = 0.0;
    if let Some((first, last)) = data.domain {
        let step = round_step(stride * (last - first));
        (stride, position) =
            (step / (last - first), ((first / step).ceil() * step - first) / (last - first));
    }

    let mut layout = el("svg").attr("height", if is_staggered { "36" } else { "22" });
    let (mut at, mut taken) = (data.first_from(position), f64::NEG_INFINITY);
    while at < data.len() && layout.children.len() < 100 {
        position = data.positions[at];
        let (text, size) = fit(&data.text(rows, at), room);
        // A label at either end moves in as far as it must.
        let (middle, inset) = (position * width, size / 2.0 - OVERHANG);
        let moved = middle.max(inset).min(width - inset);
        if names_all || moved - size / 2.0 >= taken {
            let label = el("text")
                .attr("x", offset(position))
                .attr("dx", ((moved - middle) as i32).to_string())
                .attr("y", if is_staggered && at % 2 == 1 { "31" } else { "17" });
            layout = layout.child(label.text(&text));
            taken = moved + (size + GAP) / 2.0;
        }
        at = data.first_from(position + stride).max(at + 1);
    }
    layout
}

/// Cuts text short to about `room` pixels, and gives its width.
fn fit(text: &str, room: f64) -> (String, f64) {
    let (mut fitted, mut width) = (String::new(), 0.0);
    for letter in text.chars() {
        let advance = if letter < '\u{2e80}' { 6.8 } else { 12.0 };
        if width + advance > room {
            fitted.pop();
            fitted.push('…');
            break;
        }
        fitted.push(letter);
        width += advance;
    }
    (fitted, width)
}
