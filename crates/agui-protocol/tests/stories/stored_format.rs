//! Streams that an earlier release stored must keep loading. The fixture is never regenerated: a
//! new format gets a new one beside it.

use agui_protocol::{Code, Event, Progress, RunStatus};
use serde_json::json;

use crate::harness::*;

const FORMAT_1: &str = include_str!("../fixtures/format-1.jsonl");

fn loaded() -> Stream {
    let mut stream = Stream::new();
    (stream.disk, stream.now) = (FORMAT_1.into(), 31_000);
    stream.restart();
    stream
}

#[test]
fn format_1_loads_to_the_same_slots_and_events() {
    let stream = loaded();
    assert_eq!(stream.ledger.epoch(), EPOCH);
    assert_eq!(stream.shows(MAIN), ["first", "销售 up", "<b>bold</b>"]);
    assert_eq!(stream.shows(SIDE), ["caption", "data:image/png;base64,iVBORw0KGgo="]);
    assert_eq!(
        stream.shows(TRANSCRIPT),
        ["> Q3?", "sum: Done", "Send it? Some(true)", "$x$", "(Stopped)", "> Again", "(Stopped)"]
    );
    let formula = &stream.blocks(TRANSCRIPT)[3];
    assert_eq!(formula.typeset, [(u64::MAX, "<math></math>".into())]);
    assert_eq!((formula.state, stream.run_status()), (Progress::Stopped, RunStatus::Stopped));
    assert!(matches!(
        stream.ledger.events(),
        [
            Event::Error { .. },
            Event::Prompt { .. },
            Event::Event { .. },
            Event::Stop { .. },
            Event::Prompt { .. },
            Event::Stop { .. }
        ]
    ));
}

#[test]
fn format_1_remembers_fences_keys_numbers_and_open_html() {
    let mut stream = loaded();
    assert_eq!(stream.refuse([say("late")]).code, Code::RunEnded);
    let repeat = stream.input(Some("k"), json!({ "type": "prompt", "text": "Q3?" }));
    assert_eq!((repeat.unwrap().run.is_some(), stream.run_status()), (true, RunStatus::Stopped));

    stream.push([end(), html("b>!").id("h")]);
    assert_eq!(stream.shows(MAIN)[2], "<b>bold</b>!");
    assert_eq!(stream.refuse([chunk(9, "x").with("slot", "gap:a:b")]).code, Code::Gap);
    stream.push([chunk(1, "A"), chunk(2, "b")].map(|it| it.with("slot", "order:a:b")));
    assert_eq!(stream.shows("order:a:b"), ["abc"]);
}

#[test]
fn make() {
    let mut s = Stream::new();
    s.push([chunk(2, "lost").with("slot", "gap:a:b")]);
    s.wait(30_000);
    for line in [
        append(MAIN, "old"),
        op("delete", MAIN, ""),
        op("replace", MAIN, "销售").id("a"),
        append(MAIN, " up"),
        op("insert", MAIN, "first").with("data.position", "a"),
        op("insert", MAIN, "gone").id("g"),
        op("delete", MAIN, "").id("g"),
        html("<b>bo").id("h"),
        html("ld</").id("h"),
        append(SIDE, "caption").with("data.dependsOn", "img"),
        append(SIDE, "iVBORw0KGgo=")
            .id("img")
            .with("data.format", "image/png;base64")
            .with("data.alt", "A chart"),
        frame(json!({"kind":"log","message":"note"})),
        chunk(1, "a").with("slot", "order:a:b"),
        chunk(3, "c").with("slot", "order:a:b"),
    ] {
        s.push([line]);
    }
    s.input(Some("k"), json!({ "type": "prompt", "text": "Q3?" })).unwrap();
    s.push([tool("sum", "running").with("payload.args", json!({"year":2026}))]);
    s.push([
        tool("sum", "done").with("payload.result", json!([1.5])),
        frame(json!({"kind":"permission","id":"q","title":"Send it?","description":"To sales"})),
    ]);
    s.input(None, json!({ "type": "event", "name": "submit", "slot": TRANSCRIPT, "blockId": "q", "data": {"approved":true} })).unwrap();
    s.push([say("$x$").with("payload.id", "m")]);
    let t = crate::common::name(TRANSCRIPT);
    let rev = s.ledger.slots()[&t].revision("m").unwrap().1;
    s.ledger.typeset(s.now, &t, &"m".into(), rev, (u64::MAX, "<math></math>".into()));
    s.stop();
    s.ask("Again");
    s.stop();
    std::fs::write("/tmp/format-1.jsonl", &s.disk).unwrap();
}
