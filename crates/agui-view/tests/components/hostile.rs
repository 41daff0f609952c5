//! Whatever the props, drafts, answers and gestures, nothing panics and text stays text.

use agui_view::{
    catalog::kinds,
    markup::Node,
    widget::{Gesture, Pointer},
};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::mount;

const MARKUP: &str = "\"></svg><script>alert(1)</script>";

fn pick<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())].clone()
}

fn number(rng: &mut Rng) -> f64 {
    let sizes = [0.0, 1.0, 0.1, 3.0, 1e15, 1e15 + 1.0, 1e-9, 5e-324, 1e300, f64::MAX];
    pick(rng, &sizes) * pick(rng, &[1.0, -1.0])
}

fn text(rng: &mut Rng) -> &'static str {
    pick(
        rng,
        &[
            "",
            "a",
            "b",
            MARKUP,
            "𠮷\0",
            "2026-03-09",
            "0000-01-01T00:00-23:59",
            "9999-12-31T23:59:60Z",
        ],
    )
}

fn list(rng: &mut Rng, item: fn(&mut Rng) -> Value) -> Value {
    (0..pick(rng, &[0, 1, 2, 3, 15])).map(|_| item(rng)).collect()
}

fn anything(rng: &mut Rng) -> Value {
    match rng.u8(..8) {
        0 => Value::Null,
        1 => json!([text(rng), { "a": true }]),
        2 | 3 => text(rng).into(),
        _ => number(rng).into(),
    }
}

fn row(rng: &mut Rng) -> Value {
    json!({ "a": anything(rng), "b": number(rng), MARKUP: anything(rng) })
}

/// Has every field of every component, since those that are unknown are not read.
fn fields(rng: &mut Rng) -> Value {
    let mut fields = json!({
        "format": { "prefix": text(rng), "decimals": number(rng) },
        "status": pick(rng, &["running", "failed"]),
        "selection": pick(rng, &["single", "multiple"]),
        "options": [{ "value": text(rng) }],
    });
    for name in "title label key value x rowKey start end location description message category caption actionLabel".split(' ') {
        fields[name] = text(rng).into();
    }
    for name in ["pageSize", "change", "progress"] {
        fields[name] = number(rng).into();
    }
    fields.as_object_mut().expect("an object").retain(|_, _| rng.u8(..3) > 0);
    fields
}

fn props(rng: &mut Rng) -> Value {
    let mut props = fields(rng);
    (props["data"], props["rows"]) = (list(rng, row), list(rng, row));
    (props["stacked"], props["dismissible"]) = (rng.bool().into(), rng.bool().into());
    props["dataRef"] = pick(rng, &[None, None, Some("r")]).into();
    for name in ["series", "columns", "steps", "events", "filters"] {
        props[name] = if rng.bool() { list(rng, fields) } else { Value::Null };
    }
    props
}

fn assert_sound(node: &Node) {
    let Node::Element(element) = node else { return };
    assert!(element.trusted_html.as_ref().is_none_or(|html| !html.contains("script")));
    for (name, value) in &element.attrs {
        if ["d", "x", "cx", "cy", "width", "stroke-dasharray"].contains(name) {
            let mut numbers = value.split(['M', 'h', ' ', ',', '%']).filter(|it| !it.is_empty());
            let is_in_box = |it: &str| it.parse().is_ok_and(|it| (0.0..=10_000.0).contains(&it));
            assert!(numbers.all(is_in_box), "{name}={value}");
        }
    }
    element.children.iter().for_each(assert_sound);
}

#[test]
fn degenerate_input_is_drawn_within_bounds() {
    let targets = "plot plot plot clear retry slice0 slice99 row0 row99 all next last sorta event1 dismiss filter-a";
    let targets: Vec<_> = targets.split(' ').collect();
    for (kind, seed) in kinds().iter().flat_map(|kind| (0..60).map(move |seed| (kind, seed))) {
        let rng = &mut Rng::with_seed(seed);
        let mut shown = mount(kind.name, props(rng));
        assert_sound(&(kind.skeleton)(&anything(rng)).into());
        for _ in 0..20 {
            let phase = pick(rng, &[Pointer::Down, Pointer::Move, Pointer::Up, Pointer::Leave]);
            let (x, key) =
                (pick(rng, &[0.0, 0.6, -9.0, f64::NAN]), pick(rng, &["End", "Enter", "PageDown"]));
            let gestures = [
                Gesture::Press,
                Gesture::Pointer { phase, x, y: x },
                Gesture::Key { key, shift: rng.bool() },
            ];
            let draft = json!({ "page": anything(rng), "fromIndex": 0, "toIndex": anything(rng), "a": anything(rng) });
            match (rng.u8(..8), shown.fetch()) {
                (_, Some((tag, _))) => {
                    shown.answer(
                        &tag,
                        Ok(json!({ "rows": list(rng, row), "total": anything(rng) })),
                    );
                }
                (0, _) => shown.update(props(rng)),
                (1, _) => shown.instance.restore(&json!([draft, null])),
                _ => drop(shown.act(pick(rng, &targets), pick(rng, &gestures))),
            }
            let node = shown.node();
            assert_sound(&node);
            let html = node.to_string();
            assert!(!html.contains("<script") && !html.contains("NaN"), "{} {seed}", kind.name);
        }
    }
}

#[test]
fn empty_props_say_that_there_is_nothing() {
    for name in ["line-chart", "pie-chart", "data-table"] {
        assert_eq!(mount(name, json!({})).texts(".agui-vacant"), ["No data"]);
    }
    assert_eq!(mount("schedule", json!({ "events": [] })).texts("p"), ["Nothing is scheduled"]);
}

#[test]
fn props_of_a_wrong_type_mount_nothing() {
    for kind in kinds() {
        let props = json!({ "title": 7, "label": [], "filters": "all" });
        assert!((kind.mount)(&props).is_none(), "{}", kind.name);
    }
}
