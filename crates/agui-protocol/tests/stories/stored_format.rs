//! Streams that an earlier release stored must keep loading. The fixture is never regenerated: a
//! new format gets a new one beside it.

use std::assert_matches;

use agui_protocol::{Code, Content, Event, Progress, RunStatus};
use serde_json::json;

use crate::harness::*;

const FORMAT_1: &str = include_str!("../fixtures/format-1.jsonl");
/// The same stream, after one more line for the log.
const FORMAT_1_CHECKPOINT: &str = include_str!("../fixtures/format-1-checkpoint.jsonl");
/// A stream with a component, a form and a surface.
const FORMAT_1_WIDGETS: &str = include_str!("../fixtures/format-1-widgets.jsonl");

/// The stream from its log, from its checkpoint, and from a checkpoint of this release.
fn each_way() -> [Stream; 3] {
    let mut rewritten = loaded(FORMAT_1);
    rewritten.always_checkpoints = true;
    rewritten.push([frame(json!({ "kind": "log" }))]);
    [FORMAT_1, FORMAT_1_CHECKPOINT, &rewritten.disk].map(loaded)
}

fn loaded(disk: &str) -> Stream {
    let mut stream = Stream::new();
    (stream.disk, stream.now) = (disk.into(), 31_000);
    stream.restart();
    stream
}

#[test]
fn format_1_loads_to_the_same_slots_and_events() {
    each_way().iter().for_each(check_content);
}

fn check_content(stream: &Stream) {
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
    assert_matches!(
        stream.ledger.events(),
        [
            Event::Error { .. },
            Event::Prompt { .. },
            Event::Event { .. },
            Event::Stop { .. },
            Event::Prompt { .. },
            Event::Stop { .. }
        ]
    );
}

#[test]
fn format_1_remembers_fences_keys_numbers_and_open_html() {
    each_way().into_iter().for_each(check_memory);
}

fn check_memory(mut stream: Stream) {
    assert_eq!(stream.refuse([say("late")]).code, Code::RunEnded);
    let repeat = stream.input(Some("k"), json!({ "type": "prompt", "text": "Q3?" }));
    assert_eq!(
        (repeat.is_ok_and(|it| it.run.is_some()), stream.run_status()),
        (true, RunStatus::Stopped)
    );

    assert_eq!(stream.refuse([chunk(9, "x").with("slot", "gap:a:b")]).code, Code::Gap);
    stream.push([chunk(1, "A"), chunk(2, "b")].map(|it| it.with("slot", "order:a:b")));
    assert_eq!(stream.shows("order:a:b"), ["abc"]);

    stream.push([end(), html("b>!").id("h")]);
    assert_eq!(stream.shows(MAIN)[2], "<b>bold</b>!");
}

#[test]
fn format_1_loads_components_forms_and_surfaces() {
    let stream = loaded(FORMAT_1_WIDGETS);
    let contents: Vec<_> = stream.blocks(TRANSCRIPT).into_iter().map(|it| it.content).collect();
    let [Content::Component(component), Content::Form(form), Content::Surface(surface)] =
        &contents[..]
    else {
        panic!("{contents:?}")
    };
    assert_eq!(component.props, json!({ "label": "销售", "value": 2 }));
    assert_eq!((&*component.kind, &*component.actions[0]), ("stat", "click"));
    assert_eq!(form.schema["properties"]["city"]["type"], "string");
    assert_eq!(form.errors, json!({ "/city": "Unknown" }));
    assert_eq!(surface.data(), &json!({ "name": "杭州" }));
    assert!(surface.component("root").is_some_and(|(root, _)| root["component"] == "Text"));
    assert_matches!(stream.ledger.events(), [Event::Event { data, .. }] if data["city"] == "x");
}
