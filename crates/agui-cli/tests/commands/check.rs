//! `agui check`.

use serde_json::{Value, json};

use crate::{agui, check, chunk, data, lines, plain, recording};

const CATALOG: &str = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";

/// Asserts that the errors are on these lines, and say this.
#[track_caller]
fn finds(file: &str, expected: &[(usize, &str)]) {
    let outcome = check(file);
    let found: Vec<_> = outcome.err.lines().filter(|it| it.starts_with("error: -, ")).collect();
    assert_eq!((outcome.is_ok, found.len()), (expected.is_empty(), expected.len()), "{outcome:?}");
    for (found, (line, words)) in found.iter().zip(expected) {
        assert!(found.contains(&format!("line {line}: ")) && found.contains(words), "{found}");
    }
}

fn a2ui(kind: &str, mut body: Value) -> Value {
    body["surfaceId"] = json!("s");
    json!({ "version": "v0.9", kind: body })
}

fn mount(kind: &str, props: Value) -> Value {
    data(json!({ "kind": "agui", "action": "mount", "componentId": kind, "componentType": kind,
        "props": props }))
}

#[test]
fn it_finds_what_a_gateway_would_refuse() {
    let form =
        json!({ "op": "append", "format": "application/json+schema", "content": { "type": 7 } });
    let file = lines([
        mount("stat", json!({ "label": "Hits", "value": 1 })),
        mount("data-table", json!({ "rows": 3 })),
        data(json!({ "kind": "agui", "action": "update", "componentId": "stats", "props": {} })),
        json!({ "slot": "a:b:c", "data": form }),
        data(json!({ "kind": "text", "slot": "agui:runs:main", "content": "" })),
        mount("risk-card", json!({})),
    ]);
    let expected = [
        (2, "`props/rows`"),
        (3, "`stats`: not mounted"),
        (4, "`content/type`"),
        (5, "the gateway's"),
        (6, "not in the catalog"),
    ];
    finds(&file, &expected);
}

#[test]
fn it_takes_a_catalog() {
    let catalog = ["check", "--catalog", "../../examples/qiankun/catalog.json"];
    let outcome = agui(&catalog, lines([mount("risk-gauge", json!({ "score": 101 }))]));
    assert!(!outcome.is_ok && outcome.err.contains("`risk-gauge` takes: score"), "{outcome:?}");
}

#[test]
fn numbers_may_come_in_any_order_but_must_all_come() {
    let outcome = check(lines([2, 1, 1, 3].map(|seq| chunk(seq, "x"))));
    assert_eq!(outcome.out, "- is ok: 4 frames, 1 warning\n");
    assert!(outcome.err.starts_with("warning: -, line 3: chunk 1 of `a:b:c` has come before"));

    finds(&lines([1, 3, 4].map(|seq| chunk(seq, "x"))), &[(2, "chunk 2 of `a:b:c` is missing")]);
    finds(&lines((2..3_000).map(|seq| chunk(seq, "x"))), &[(1, "chunk 1 of")]);
    let end = |run, seq| json!({ "meta": { "run": run, "seq": seq }, "type": "end" });
    finds(&lines([end("a", 0), end("b", 0), end("c", 1)]), &[(3, "frame 0 is missing")]);
}

#[test]
fn it_takes_bare_a2ui_messages() {
    let create = a2ui("createSurface", json!({ "catalogId": CATALOG }));
    let define = |component| a2ui("updateComponents", json!({ "components": [component] }));
    let root = define(json!({ "id": "root", "component": "Card", "child": "text" }));
    let text = define(json!({ "id": "text", "component": "Text", "text": "Hi" }));
    let wrong = define(json!({ "id": "other", "component": "Texts" }));
    let old = json!({ "beginRendering": { "surfaceId": "s", "root": "root" } });

    finds(&lines([create.clone(), root.clone(), chunk(1, "x"), text.clone()]), &[]);
    finds(&lines([create.clone(), root.clone()]), &[(2, "`/components/text`: it never arrived")]);
    let file = lines([text.clone(), create, root, wrong, old, text]);
    finds(
        &file,
        &[(1, "send createSurface first"), (4, "not in the catalog"), (5, "v0.8 is not supported")],
    );
}

#[test]
fn it_finds_what_an_edit_has_done_to_a_recording() {
    let stat = json!({ "op": "insert", "id": "c", "format": "component",
        "content": { "type": "stat", "props": { "label": [] } } });
    let file = recording(&[plain("One"), plain("Two"), plain("Three"), stat]);
    let file = file.lines().filter(|line| !line.contains("Two")).collect::<Vec<_>>().join("\n");
    finds(&file, &[(3, "follows seq 2 of `a:b:c`, which is at 1"), (4, "`props")]);
}

#[test]
fn what_it_forgets_of_a_long_file_is_not_held_against_it() {
    let say = |id: usize| data(json!({ "kind": "text", "id": id.to_string(), "content": "x" }));
    let update = |value| {
        data(json!({ "kind": "agui", "action": "update", "componentId": "stat",
            "props": { "value": value } }))
    };
    let before_first =
        data(json!({ "kind": "slot", "slot": "chat:transcript:main", "op": "insert",
        "position": "0", "dependsOn": ["1"], "format": "text/plain", "content": "x" }));
    let first = mount("stat", json!({ "label": "Hits", "value": 1 }));
    let last = [before_first, update(json!(2)), update(json!([]))];
    let file = lines([first].into_iter().chain((0..5_000).map(say)).chain(last));
    finds(&file, &[(5_004, "`props/value`")]);
}

#[test]
fn it_stops_after_a_hundred_errors() {
    let outcome = check("oops\n".repeat(100_000));
    assert_eq!(outcome.err.lines().count(), 101);
    assert!(outcome.err.ends_with("100 errors in its first 100 frames; the rest is unread\n"));
}
