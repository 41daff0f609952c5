//! Mounting, updating and acting on components.

use agui_protocol::{Code, Component, Content, Progress};
use serde_json::{Value, json};

use crate::harness::*;

fn mount(props: Value) -> Value {
    update(props)
        .with("payload.action", "mount")
        .with("payload.componentType", "RiskCard")
        .with("payload.options", json!({ "slot": MAIN, "onActions": ["open"] }))
}

fn update(props: Value) -> Value {
    frame(json!({ "kind": "agui", "action": "update", "componentId": "risk", "props": props }))
}

fn shown(stream: &Stream) -> Component {
    match &stream.blocks(MAIN)[0].content {
        Content::Component(component) => (**component).clone(),
        other => panic!("{other:?} is no component"),
    }
}

#[test]
fn an_update_finds_its_component_and_carries_only_what_changed() {
    let mut stream = Stream::new();
    stream.push([mount(json!({ "title": "风险", "level": 1, "note": "x" }))]);
    let mut reader = stream.reader(json!({ "slots": [MAIN] }));
    stream.deliveries(&mut reader);
    stream.wait(1_000);

    stream.push([
        update(json!({ "title": "风险", "level": 2 })),
        update(json!({ "level": 3, "note": null })),
    ]);
    let frames = stream.deliveries(&mut reader);
    let props: Vec<_> =
        frames.iter().map(|it| json!(it.frame)["payload"]["props"].take()).collect();
    assert_eq!(props, [json!({ "level": 3, "note": null })]);

    stream.restart();
    let Component { kind, props, .. } = shown(&stream);
    assert_eq!((&*kind, props), ("risk-card", json!({ "title": "风险", "level": 3 })));

    stream.push([update(json!({})).with("payload.action", "unmount")]);
    assert_eq!(stream.blocks(MAIN), []);
}

#[test]
fn a_repeated_mount_and_equal_props_change_nothing() {
    let mut stream = Stream::new();
    let first = stream.push([mount(json!({ "level": 1, "note": null }))]);
    let again = stream.push([mount(json!({ "level": 1 })), update(json!({ "level": 1 }))]);
    assert_eq!(again, first);
}

#[test]
fn wrong_props_leave_a_placeholder_and_the_rest_of_the_push_applies() {
    let mut stream = Stream::new();
    let receipt = stream.push([say("Before"), mount(json!({ "wrong": "secret" })), say(" after")]);

    let message = "the component `risk`: `props/wrong`: remove it";
    assert_eq!(receipt.errors[0].message, format!("line 2: {message}"));
    assert_eq!(stream.reports(), [(Code::Invalid, message)]);
    assert_eq!(stream.shows(TRANSCRIPT), ["Before after"]);
    assert!(shown(&stream).refused && !stream.state().to_string().contains("secret"));

    assert_eq!(stream.push([mount(json!({ "level": 1 }))]).errors, []);
    assert_eq!(shown(&stream).props, json!({ "level": 1 }));
}

#[test]
fn a_refused_change_keeps_the_last_good_props() {
    let mut stream = Stream::new();
    assert!(stream.push([update(json!({ "level": 0 }))]).errors[0].message.contains("mount it"));
    stream.push([mount(json!({ "level": 1 }))]);
    let wrong = json!({ "level": 2, "wrong": true });
    assert_eq!(stream.push([update(wrong.clone()), mount(wrong)]).errors.len(), 2);
    assert_eq!(shown(&stream).props, json!({ "level": 1 }));

    stream.refuse([update(json!({ "level": null, "note": 1 })), json!({ "type": "nonsense" })]);
    stream.refuse([
        update(json!({ "level": 5 })),
        op("insert", MAIN, "x").with("data.position", "none"),
    ]);
}

#[test]
fn loading_ends_with_an_update_or_with_the_run() {
    let mut stream = Stream::new();
    let loading = mount(json!({})).with("payload.options.loading", true);
    stream.push([loading.clone()]);
    assert_eq!(stream.progress(MAIN), [Progress::Open]);
    stream.push([update(json!({ "level": 1 }))]);
    assert_eq!((shown(&stream).loading, stream.progress(MAIN)), (false, vec![Progress::Done]));

    stream.ask("Again");
    stream.push([loading]);
    stream.stop();
    assert_eq!(stream.progress(MAIN), [Progress::Stopped]);
}

#[test]
fn only_the_actions_that_the_agent_asked_for_are_taken() {
    let mut stream = Stream::new();
    stream.push([mount(json!({}))]);
    let mut act = |name| {
        let event = json!({ "type": "event", "name": name, "slot": MAIN, "blockId": "risk" });
        stream.input(None, event).map(drop).map_err(|fault| fault.code)
    };
    assert_eq!([act("open"), act("delete")], [Ok(()), Err(Code::Forbidden)]);
}

#[test]
fn an_id_does_not_reach_into_another_agents_domain() {
    let mut stream = Stream::new();
    stream.push([mount(json!({ "level": 1 }))]);
    stream.producer.agent = "other".into();
    stream.producer.domains = Some(vec!["other".into()]);
    stream
        .push([update(json!({ "level": 2 })), update(json!({})).with("payload.action", "unmount")]);
    assert_eq!(shown(&stream).props, json!({ "level": 1 }));
}
