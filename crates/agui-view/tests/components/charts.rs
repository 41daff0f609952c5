use agui_view::{Language, markup::Node, widget::Pointer::*};
use serde_json::{Value, json};

use crate::support::{Shown, mount, raised};

fn months(values: Value) -> Value {
    let points = ["Jan", "Feb", "Mar", "Apr", "May"].iter().zip(values.as_array().expect("a list"));
    json!({ "data": points.map(|(month, sales)| json!({ "month": month, "sales": sales })).collect::<Value>() })
}

fn five() -> Value {
    months(json!([10, 20, 30, 40, 50]))
}

fn range(from: &str, to: &str, from_index: usize, to_index: usize) -> Option<(String, Value)> {
    raised(
        "range-change",
        json!({ "from": from, "to": to, "fromIndex": from_index, "toIndex": to_index }),
    )
}

fn ticks(chart: &mut Shown) -> Vec<String> {
    chart.texts(".agui-y-axis span")
}

#[test]
fn a_line_runs_through_its_points_and_breaks_at_gaps() {
    let mut chart = mount("line-chart", months(json!([0, 25, null, 100, null])));
    assert_eq!(chart.attributes(".agui-line", "d"), ["M0,10000 2500,7500M7500,0h1"]);
    assert_eq!(chart.texts("tbody td"), ["0", "25", "–", "100", "–"]);
}

#[test]
fn bars_and_areas_start_at_zero_and_lines_need_not() {
    let values = months(json!([950, 1000]));
    assert_eq!(
        ticks(&mut mount("line-chart", values.clone())),
        ["1K", "990", "980", "970", "960", "950"]
    );
    assert_eq!(ticks(&mut mount("area-chart", values)), ["1K", "800", "600", "400", "200", "0"]);
    let mut signed = mount("bar-chart", months(json!([-0.2, 0.3])));
    assert_eq!(ticks(&mut signed), ["0.3", "0.2", "0.1", "0", "−0.1", "−0.2"]);
    let bars = "M1900,10000 1900,6000 3100,6000 3100,10000M6900,6000 6900,0 8100,0 8100,6000";
    assert_eq!(signed.attributes(".agui-bars", "d"), [bars]);
}

#[test]
fn ticks_are_shortened_in_the_users_language() {
    let mut props = months(json!([0, 2_400_000]));
    props["format"] = json!({ "prefix": "$" });
    assert_eq!(ticks(&mut mount("bar-chart", props.clone()))[..2], ["$2.5M", "$2M"]);
    let mut chinese = mount("bar-chart", props);
    chinese.page.settings.language = Language::Chinese;
    assert_eq!(ticks(&mut chinese)[..2], ["$250万", "$200万"]);
}

#[test]
fn stacks_grow_away_from_zero_on_both_sides() {
    let data = json!([{ "x": "Q1", "a": 3, "b": -2, "c": 4, "d": -1 }]);
    let mut chart = mount("bar-chart", json!({ "data": data, "stacked": true }));
    assert_eq!(ticks(&mut chart), ["8", "6", "4", "2", "0", "−2", "−4"]);
    assert_eq!(chart.texts(".agui-legend span"), ["a", "b", "c", "d"]);
}

#[test]
fn numbers_and_dates_are_spaced_to_scale() {
    for labels in [json!([0, 1, 10]), json!(["2026-02-28", "2026-03-01", "2026-03-10"])] {
        let data: Value =
            labels.as_array().unwrap().iter().map(|x| json!({ "x": x, "y": 5 })).collect();
        let mut chart = mount("line-chart", json!({ "data": data }));
        assert_eq!(chart.attributes(".agui-line", "d"), ["M0,0 1000,0 10000,0"]);
    }
}

#[test]
fn dragging_either_way_selects_a_range_and_a_tap_is_a_click() {
    let mut chart = mount("line-chart", five());
    chart.point(Down, 0.78);
    assert_eq!(chart.point(Move, 0.3), None);
    assert_eq!(chart.point(Up, -3.0), range("Jan", "Apr", 0, 3));
    assert_eq!(chart.attributes(".agui-range", "width"), ["75%"]);

    chart.point(Down, 0.5);
    let point = json!({ "index": 2, "x": "Mar", "row": { "month": "Mar", "sales": 30 } });
    assert_eq!(chart.point(Up, 0.505), raised("point-click", point));
}

#[test]
fn a_touch_that_turns_into_a_scroll_selects_nothing() {
    let mut chart = mount("line-chart", five());
    chart.point(Down, 0.1);
    chart.point(Move, 0.6);
    assert_eq!((chart.point(Leave, 0.0), chart.point(Up, 0.6)), (None, None));
    assert!(chart.texts(".agui-range").is_empty());
}

#[test]
fn keys_read_select_and_clear() {
    let mut chart = mount("bar-chart", five());
    chart.key("ArrowRight", false);
    assert_eq!(chart.attributes("[role=slider]", "aria-valuetext"), ["Feb: sales 20"]);
    chart.key("End", true);
    chart.point(Move, 0.0);
    assert_eq!(chart.key("Enter", false), range("Feb", "May", 1, 4));
    let cleared = json!({ "from": null, "to": null, "fromIndex": null, "toIndex": null });
    assert_eq!(chart.key("Escape", false), raised("range-change", cleared));
    assert_eq!(chart.key("Escape", false), None);
}

#[test]
fn a_selection_lasts_while_its_ends_are_in_the_data() {
    let mut chart = mount("line-chart", months(json!([1, 2, 3])));
    chart.key("End", true);
    chart.key("Enter", false);
    chart.update(five());
    assert_eq!(
        chart.reload("line-chart", five()).texts(".agui-chart-foot .agui-aside"),
        ["Jan – Mar"]
    );
    chart.update(months(json!([1, 2, 3])));
    chart.update(five());
    assert!(chart.texts(".agui-range").is_empty());
}

#[test]
fn a_hundred_thousand_points_make_little_markup_and_keep_their_spike() {
    let point = |at: usize| json!({ "x": at, "y": if at == 54_321 { 100 } else { at % 7 } });
    let props = json!({ "data": (0..100_000).map(point).collect::<Value>() });
    for (name, spike) in [("area-chart", " 5432,0 "), ("bar-chart", ",0 ")] {
        let mut chart = mount(name, props.clone());
        let before = chart.node();
        assert!(before.to_string().len() < 60_000);
        assert!(chart.attributes("g path:last-child", "d")[0].contains(spike));
        assert_eq!(chart.texts("caption"), ["Chart (one point in 1,000)"]);
        chart.point(Move, 0.5);
        assert_eq!(
            marks(&before).unwrap(),
            marks(&chart.node()).unwrap(),
            "a move keeps the marks' allocation"
        );
    }
}

fn marks(node: &Node) -> Option<usize> {
    let Node::Element(element) = node else { return None };
    if element.attrs.contains(&("class", "agui-marks".into())) {
        return Some(std::sync::Arc::as_ptr(element).addr());
    }
    element.children.iter().find_map(marks)
}

#[test]
fn rows_behind_a_reference_arrive_in_batches() {
    let mut chart = mount("line-chart", json!({ "dataRef": "r" }));
    assert_eq!(chart.texts(".agui-vacant"), ["Loading…"]);
    for (offset, note) in [(0, "The first 2 of 4 points"), (2, "Drag to select a range")] {
        let (tag, query) = chart.fetch().unwrap();
        assert_eq!(query, json!({ "ref": "r", "offset": offset, "limit": 10_000 }));
        chart.answer(
            &tag,
            Ok(json!({ "rows": [{ "y": offset }, { "y": offset + 1 }], "total": 4 })),
        );
        assert_eq!(chart.texts(".agui-chart-foot .agui-aside"), [note]);
    }
    assert_eq!(chart.fetch(), None);
    assert_eq!(chart.texts("tbody td"), ["0", "1", "2", "3"]);
}

#[test]
fn a_crowded_pie_gathers_its_smallest_slices() {
    let data: Value =
        (1..=10).map(|size| json!({ "name": format!("N{size}"), "size": size })).collect();
    let mut pie = mount("pie-chart", json!({ "data": data }));
    let entries = pie.texts("li");
    assert_eq!((&*entries[0], &*entries[7]), ("N10 10 18.2%", "Others 6 10.9%"));
    assert_eq!(pie.press("li button").unwrap().1["index"], 9);
    assert_eq!(pie.texts("tbody tr").len(), 10);
}
