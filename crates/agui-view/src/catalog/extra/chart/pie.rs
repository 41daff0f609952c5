//! A ring of slices, each a dash on a circle, and a list that names them.

use super::{SLICE, data::Data, marks::tinted};
use crate::{
    catalog::{
        Cx,
        extra::{
            number::{self, Format, plain},
            parts::{numbered, part},
            rows::{Row, sorted},
        },
    },
    markup::{Element, el},
};

/// Past this many, the smallest share one slice.
const MOST_SLICES: usize = 8;
/// The gap between two slices, in hundredths of the circle.
const SEAM: f64 = 0.4;

pub fn draw(data: &Data, rows: &[Row], format: Option<&Format>, cx: &Cx<'_>) -> Element {
    let size = |at: usize| data.lines[0].values[at].max(0.0);
    let share = |at: usize| size(at).min(1e300);
    let whole = (0..data.len()).map(share).sum::<f64>().max(f64::MIN_POSITIVE);
    let is_crowded = data.len() > MOST_SLICES;
    let order = sorted(data.len(), &|one, other| match is_crowded {
        true => size(other).total_cmp(&size(one)),
        false => one.cmp(&other),
    });
    let (named, others) = order.split_at(if is_crowded { MOST_SLICES - 1 } else { data.len() });

    let track = circle(part("circle", "agui-track"));
    let mut ring =
        el("svg").attr("viewBox", "-50 -50 100 100").attr("aria-hidden", "true").child(track);
    let (mut list, mut start) = (el("ul"), 0.0);
    for (index, points) in named.chunks(1).chain(is_crowded.then_some(others)).enumerate() {
        let value = points.iter().map(|at| size(*at)).sum::<f64>().min(f64::MAX);
        let fraction = points.iter().map(|at| share(*at)).sum::<f64>() / whole;
        let (mut slice, mut entry) = (circle(tinted("circle", index)), el("div"));
        let mut name = cx.language().pick("Others", "其他").to_owned();
        if let [at] = *points {
            let target = numbered(SLICE, at);
            (slice, entry) = (slice.attr("data-on-click", cx.name(&target)), cx.button(&target));
            name = data.text(rows, at);
        }
        let length = fraction * 100.0;
        let drawn = if fraction < 1.0 { (length - SEAM).max(length / 2.0) } else { length };
        let dashes = ["0 ", &plain(start, 0, 2), " ", &plain(drawn, 0, 2), " 100"].concat();
        ring = ring.child(slice.attr("pathLength", "100").attr("stroke-dasharray", dashes));
        start += length;

        let entry = entry
            .child(part("span", "agui-key").text(&name))
            .text(" ")
            .child(el("span").text(&number::write(value, format, cx)))
            .text(" ")
            .child(part("span", "agui-aside").text(&number::percent(fraction, cx)));
        list = list.child(tinted("li", index).child(entry));
    }
    part("div", "agui-pie").child(ring).child(list)
}

fn circle(circle: Element) -> Element {
    circle.attr("r", "38").attr("transform", "rotate(-90)")
}
