//! `agui replay --text`.

use serde_json::json;

use crate::{agui, chunk, fixture, lines, plain, recording, text};

#[test]
fn it_prints_every_kind_of_block() {
    assert_eq!(text(fixture("every-kind.jsonl")).out, fixture("every-kind.txt"));
}

/// Never change this file: later releases must open it as it is.
#[test]
fn it_opens_a_recording_of_version_1() {
    assert_eq!(text(fixture("version-1.agui")).out, fixture("version-1.txt"));
}

#[test]
fn it_prints_one_slot_at_one_frame_in_one_language() {
    let file = lines([chunk(2, "by noon"), chunk(1, "Rain "), chunk(3, ".")]);
    assert_eq!(agui(&["replay", "--text", "--slot=a:b:c"], &file).out, "Rain by noon.\n");
    assert_eq!(
        agui(&["replay", "--text", "--slot=a:b:c", "--seek=2"], &file).out,
        "Rain by noon\n"
    );
    assert!(
        agui(&["replay", "--text", "--slot=a:b:d"], &file).err.contains("the slots are: a:b:c")
    );
    assert!(
        agui(&["replay", "--text", "--lang=zh"], fixture("every-kind.jsonl"))
            .out
            .contains("[提交]")
    );
}

#[test]
fn it_takes_a_saved_response_of_watch() {
    let file = recording(&[plain("Rain "), plain("soon")]);
    let events: String =
        file.lines().skip(1).map(|it| format!("data: {it}\nid: 1.1\n\n")).collect();
    assert_eq!(text(events), text(file));
}

#[test]
fn blocks_that_no_gateway_would_let_through_cause_no_panic() {
    let deep = "<div>".repeat(20_000) + "deep";
    let components = json!({
        "root": { "component": "Tabs", "@at": 1, "tabs": [{ "child": "root" }, 7, { "child": "a" }] },
        "a": { "component": "Column", "@at": 1, "children": ["a", "b", "root"] },
        "b": [],
    });
    let surface = json!({ "settings": 1, "components": components, "data": "", "answers": {},
        "journal": [], "revised": u64::MAX, "bytes": 0 });
    let delta = json!({ "at": u64::MAX, "set": "data", "key": "/a/0/b", "value": [] });
    let insert = |id, format, content| json!({ "id": id, "format": format, "content": content });
    let outcome = text(recording(&[
        insert("html", "text/html", json!(deep)),
        insert("surface", "surface", surface.clone()),
        json!({ "op": "revise", "id": "surface", "deltas": [delta] }),
        insert(
            "form",
            "form",
            json!({ "schema": { "$ref": "#" }, "errors": 1, "round": u64::MAX }),
        ),
        insert("table", "component", json!({ "type": "data-table", "props": [] })),
        json!({ "op": "update", "id": "table", "props": { "rows": 1 } }),
        insert("gone", "surface", surface),
        json!({ "op": "delete", "id": "gone" }),
    ]));
    assert!(outcome.is_ok && outcome.out.contains("the HTML nests more than"), "{outcome:?}");
}
