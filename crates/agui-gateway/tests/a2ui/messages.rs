//! What the gateway makes of an agent's messages, and of what pages report.

use std::assert_matches;

use agui_protocol::{Code, Event, Op, a2ui::CATALOG_ID};
use serde_json::{Value, json};

use crate::support::{Page, Stream, bound, column, frame, message, text};

const UNAVAILABLE: &str = "This part cannot be shown.";

fn define(components: Value) -> Value {
    message("updateComponents", json!({ "components": components }))
}

fn button(id: &str, event: Value) -> Value {
    json!({ "id": id, "component": "Button", "child": "label", "action": { "event": event } })
}

#[test]
fn every_spelling_of_a_version_and_a_catalog_gives_one_model() {
    let site = "https://a2ui.org/specification";
    for (version, catalog, key) in [
        ("v0.9", format!("{site}/v0_9/catalogs/basic/catalog.json"), "path"),
        ("0.9", format!("{site}/v0_9/basic_catalog.json"), "path"),
        ("V0.9.1", format!("{site}/v0_9_1/catalogs/basic/catalog.json"), "path"),
        ("v1.0", "basic".into(), "path"),
        ("v1.0", CATALOG_ID.into(), "@path"),
        ("1.0", format!("{site}/v1_0/catalogs/basic/catalog.json"), "@path"),
    ] {
        let mut stream = Stream::new();
        for (kind, body) in [
            ("createSurface", json!({ "surfaceId": "s", "catalogId": catalog })),
            ("updateDataModel", json!({ "surfaceId": "s", "path": "/name", "value": "小明" })),
            (
                "updateComponents",
                json!({ "surfaceId": "s", "components": [text("root", json!({ key: "/name" }))] }),
            ),
        ] {
            stream.send(&json!({ "version": version, kind: body })).unwrap();
        }
        assert_eq!(stream.surface("s").component("root").unwrap().0["text"], bound("/name"));
        assert_eq!(Page::new().text(&mut stream), "小明");
    }
}

#[test]
fn a_bad_envelope_is_refused_with_its_fix() {
    for (sent, words) in [
        (
            json!({ "surfaceUpdate": { "surfaceId": "s" } }),
            "v0.8 is not supported; send createSurface",
        ),
        (
            json!({ "version": "v0.8", "deleteSurface": { "surfaceId": "s" } }),
            "v0.8 is not supported",
        ),
        (json!({ "deleteSurface": { "surfaceId": "s" } }), "`/version`: missing"),
        (json!({ "version": "2.0", "deleteSurface": { "surfaceId": "s" } }), "`2.0` is unknown"),
        (json!({ "version": "1.0" }), "exactly one object, under one of: createSurface"),
        (json!([]), "one at a time"),
        (message("createSurface", json!({ "catalogId": "acme" })), "the catalog `acme` is unknown"),
        (message("updateDataModel", json!({ "path": "/a" })), "give null to delete"),
        (message("updateDataModel", json!({ "value": 1, "pth": "/a" })), "`pth` is not a field"),
        (message("updateDataModel", json!({ "value": 1, "path": "/a".repeat(65) })), "64 levels"),
        (message("updateDataModel", json!({ "value": 1 })), "send createSurface first"),
    ] {
        let fault = Stream::new().send(&sent).unwrap_err();
        assert!(fault.message.contains(words), "{fault}");
    }
}

#[test]
fn a_bad_component_becomes_a_placeholder_and_the_agent_learns_the_path_and_the_fix() {
    let call = |name: &str, args: Value| json!({ "@call": name, "args": args });
    let runaway = call("regex", json!({ "value": bound("/a"), "pattern": "^(a+)+$" }));
    let hidden = "${regex(value: /a, pattern: '^(a+)+$')}";
    for (mut bad, path, fix) in [
        (json!({ "component": "Marquee" }), "/component", "the basic components are: Text, Image"),
        (json!({ "component": "Text" }), "/text", "missing; give a string"),
        (json!({ "component": "Text", "text": "x", "colour": 1 }), "", "use: text, variant"),
        (text("", json!({ "path": "/a" })), "/text", r#"{"@path": "/…"}"#),
        (json!({ "component": "Divider", "axis": "up" }), "/axis", "one of: horizontal, vertical"),
        (json!({ "component": "Stat", "label": 1 }), "", "follow the schema"),
        (json!({ "component": "Card", "child": "root" }), "", "(`root` > `bad` > `root`)"),
        (text("", runaway), "/text/args/pattern", "pattern"),
        (text("", call("formatString", json!({ "value": hidden }))), "/text/args/value", "pattern"),
        (
            text("", call("formatString", json!({ "value": "${/a" }))),
            "/text/args/value",
            "expected `}`",
        ),
        (text("", call("openUrl", json!({ "url": "https://a.example" }))), "/text", "returns void"),
    ] {
        bad["id"] = "bad".into();
        let mut stream = Stream::showing(json!([]), json!({}));
        let fault = stream
            .send(&define(json!([column(&["bad", "good"]), bad, text("good", "Fine")])))
            .unwrap_err();
        assert_eq!(fault.field, Some(format!("/updateComponents/components/1{path}")), "{fault}");
        assert!(fault.message.contains(fix), "{fault}");
        assert!(
            matches!(stream.events(), [Event::Error { fault, .. }] if fault.message.contains(fix))
        );
        assert_eq!(Page::new().text(&mut stream), format!("{UNAVAILABLE}|Fine"));

        stream.send(&define(json!([text("bad", "Mended")]))).unwrap();
        assert_eq!(Page::new().text(&mut stream), "Mended|Fine");
    }
}

#[test]
fn a_patch_that_fails_leaves_the_state_whole_and_later_frames_apply() {
    let mut stream =
        Stream::showing(json!([text("root", bound("/a"))]), json!({ "a": "old", "list": [] }));
    let write =
        |path: &str| frame(&message("updateDataModel", json!({ "path": path, "value": "new" })));
    let frames = [
        write("/a/b"),
        write("/list/x"),
        write("/list/99999"),
        write("/a"),
        json!({ "type": "end" }),
    ];
    let fault = stream.push(&frames).unwrap_err();
    assert!(fault.message.contains("`/a/b` leads through a value that is no object"), "{fault}");
    assert_eq!(stream.events().len(), 3);
    assert_eq!(*stream.surface("s").data(), json!({ "a": "new", "list": [] }));
    assert!(!stream.slot().get("s").unwrap().state.is_open());
}

#[test]
fn a_refused_push_takes_back_its_changes() {
    let mut stream = Stream::showing(json!([text("root", "Old")]), json!({ "a": [1], "b": 2 }));
    stream.end().unwrap();
    let before = stream.slot().snapshot();
    let forbidden = json!({ "type": "data", "payload": { "kind": "text", "content": "x", "slot": "agui:a:b" } });
    let fault = stream.push(&[
        frame(&define(json!([text("root", "New"), text("other", "New")]))),
        frame(&message("updateDataModel", json!({ "path": "/a/5/c", "value": 1 }))),
        frame(&message("updateDataModel", json!({ "path": "/b", "value": null }))),
        frame(&message("deleteSurface", json!({}))),
        forbidden,
    ]);
    assert_eq!((fault.unwrap_err().code, stream.slot().snapshot()), (Code::Forbidden, before));
}

#[test]
fn what_is_still_missing_at_the_end_shows_and_is_reported() {
    for (components, missing) in
        [(json!([text("x", "Lost")]), "root"), (json!([column(&["late"])]), "late")]
    {
        let (mut stream, mut page) = (Stream::showing(components, json!({})), Page::new());
        assert!(page.tree(&mut stream).to_string().contains("agui-skeleton"));
        let fault = stream.end().unwrap_err();
        assert!(
            fault.message.contains(&format!("`/components/{missing}`: it never arrived")),
            "{fault}"
        );
        assert_matches!(stream.events(), [Event::Error { .. }]);
        assert_eq!(page.text(&mut stream), UNAVAILABLE);
    }
}

#[test]
fn a_producer_that_goes_silent_is_told_too() {
    let mut stream = Stream::showing(json!([column(&["late"])]), json!({}));
    for now in [5_000, 400_000] {
        stream.ledger.tick(now);
    }
    assert_matches!(stream.events(), [Event::Error { .. }]);
    assert!(stream.ledger.is_idle());
}

#[test]
fn a_surface_that_would_expand_too_far_shows_a_placeholder_until_it_is_mended() {
    let repeat = |id: &str, child: &str| json!({ "id": id, "component": "Row", "children": { "componentId": child, "path": "/items" } });
    for (components, items, words) in [
        (json!([repeat("root", "leaf"), text("leaf", "x")]), 10_001, "over the limit of 10000"),
        (
            json!([repeat("root", "a"), repeat("a", "b"), repeat("b", "leaf"), text("leaf", "x")]),
            9_000,
            "limit of 100000",
        ),
    ] {
        let (mut stream, mut page) = (Stream::showing(components, json!({})), Page::new());
        let fault = stream.send(&message(
            "updateDataModel",
            json!({ "path": "/items", "value": vec![0; items] }),
        ));
        assert!(fault.as_ref().unwrap_err().message.contains(words), "{fault:?}");
        assert_eq!(page.text(&mut stream), UNAVAILABLE);
        stream.write("/items", json!([0]));
        assert_eq!(page.text(&mut stream), "x");
    }
}

#[test]
fn a_chain_of_components_or_of_templates_ends() {
    let card = |n: usize| json!({ "id": n.to_string(), "component": "Card", "child": (n + 1).to_string() });
    let chain: Vec<_> = (0..20_000).map(card).chain([column(&["0"])]).collect();
    let mut stream = Stream::showing(chain.into(), json!({}));
    assert!(stream.end().unwrap_err().message.contains("limit of 50 levels"));
    assert_eq!(Page::new().text(&mut stream), UNAVAILABLE);

    let doubling = json!({ "@call": "formatString", "args": { "value": bound("/t") } });
    let data = json!({ "t": "x${formatString(value: /t)}${formatString(value: /t)}" });
    assert_eq!(
        Page::new().text(&mut Stream::showing(json!([text("root", doubling)]), data)),
        UNAVAILABLE
    );
}

#[test]
fn a_template_may_repeat_itself_down_a_tree() {
    let components = json!([
        column(&["name", "below"]),
        text("name", bound("name")),
        { "id": "below", "component": "List", "children": { "componentId": "root", "path": "below" } },
    ]);
    let data = json!({ "name": "a", "below": [{ "name": "b", "below": [{ "name": "c" }] }, { "name": "d" }] });
    assert_eq!(Page::new().text(&mut Stream::showing(components, data)), "a|b|c|d");
}

#[test]
fn a_later_turn_finds_the_surface_but_another_agent_does_not() {
    let mut stream = Stream::new();
    let mut create = frame(&message("createSurface", json!({})));
    create["payload"]["slot"] = "chat:side:main".into();
    stream.push(&[create]).unwrap();
    for sent in [
        define(json!([text("root", "Hi")])),
        message("createSurface", json!({ "dataModel": { "a": 1 } })),
    ] {
        stream.send(&sent).unwrap();
    }
    let blocks: Vec<_> = stream.ledger.slots().values().flat_map(|slot| slot.blocks()).collect();
    assert_matches!(blocks[..], [block] if block.surface().unwrap().data()["a"] == 1);

    (stream.producer.agent, stream.producer.domains) = ("other".into(), Some(vec!["other".into()]));
    assert!(stream.send(&define(json!([text("root", "Mine")]))).is_err());
}

#[test]
fn a_burst_travels_as_one_small_frame() {
    let mut stream = Stream::showing(
        json!([text("root", "x")]),
        json!({ "items": vec![json!({ "n": 0 }); 1_000] }),
    );
    stream.events();
    (0..1_000).for_each(|n| stream.write(&format!("/items/{}/n", n % 10), n.into()));
    let (_, commit) = stream.ledger.take_commit(0).unwrap();
    assert!(
        matches!(commit.edits(), [edit] if matches!(&edit.op, Op::Revise { deltas, .. } if deltas.len() == 10))
    );
}

#[test]
fn only_what_a_surface_offers_reaches_the_agent() {
    let context = json!({ "price": 99, "order": { "id": 7, "note": bound("/note") } });
    let components = json!([
        column(&["buy"]),
        button("buy", json!({ "name": "buy", "context": context })),
        button("unused", json!({ "name": "refund" })),
        text("label", "Buy")
    ]);
    let mut stream = Stream::showing(components, json!({}));
    for (name, data) in [
        ("refund", json!({ "sourceComponentId": "buy" })),
        ("refund", json!({ "sourceComponentId": "unused" })),
        ("buy", json!({ "sourceComponentId": "label" })),
        ("buy", json!("buy")),
        (
            "callAgentFunction",
            json!({ "key": "1", "callFunction": { "@call": "refund", "args": {} } }),
        ),
    ] {
        assert_eq!(stream.report(name, data).unwrap_err().code, Code::Forbidden);
    }
    let altered = json!({ "price": 1, "admin": true, "order": { "id": 8, "note": "Soon" } });
    stream
        .report("buy", json!({ "sourceComponentId": "buy", "context": altered, "dataModel": {} }))
        .unwrap();
    let action = json!({
        "name": "buy",
        "surfaceId": "s",
        "sourceComponentId": "buy",
        "timestamp": "1970-01-01T00:00:00.000Z",
        "context": { "price": 99, "order": { "id": 7, "note": "Soon" } },
    });
    assert_eq!(stream.heard(), [json!({ "version": "1.0", "action": action })]);
}

#[test]
fn the_agent_can_call_the_renderers_functions() {
    let mut stream = Stream::showing(json!([text("root", "x")]), json!({ "total": 1234.5 }));
    for (name, catalog) in
        [("formatNumber", CATALOG_ID), ("formatNumber", "basic"), ("launch", CATALOG_ID)]
    {
        let call =
            json!({ "@call": name, "catalogId": catalog, "args": { "value": bound("/total") } });
        stream.say("callRendererFunction", json!({ "functionCallId": "c1", "callFunction": call }));
    }
    let responses: Vec<_> =
        stream.heard().iter().map(|it| it["rendererFunctionResponse"].clone()).collect();
    assert_eq!(responses[0], json!({ "functionCallId": "c1", "value": "1,234.5" }));
    assert!(responses[1..].iter().all(|it| it["error"]["code"] == "INVALID_FUNCTION_CALL"));
}
