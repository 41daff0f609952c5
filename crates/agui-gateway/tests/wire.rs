//! Holds `docs/wire.schema.json` to the parser, to real frames and to the manual's examples.

#![expect(clippy::unwrap_used, reason = "a failure in a helper is the test's failure")]

use std::{assert_matches, collections::BTreeSet, fs};

use agui_content::Schema;
use agui_gateway::{Agent, AgentError, Config, Gateway, Prompt, Ui};
use agui_protocol::{
    Action, Body, ClientMessage, Code, Frame, Handshake, Input, Limits, Reader,
    ledger::{Ledger, Producer},
    push,
};
use agui_test::{Chat, RunStatus};
use serde_json::{Value, json};

const DOCS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs");

fn definition(name: &str) -> Schema {
    let mut schema: Value =
        fs::read_to_string(format!("{DOCS}/wire.schema.json")).unwrap().parse().unwrap();
    schema["$ref"] = format!("#/$defs/{name}").into();
    Schema::compile(&schema).unwrap()
}

fn assert_fits(schema: &Schema, value: &Value) {
    assert_eq!(schema.problems(value), [], "in {value}");
}

/// Every kind of line, with every field that it has. They apply in this order.
fn lines() -> Vec<Value> {
    let data = |payload| json!({ "type": "data", "payload": payload });
    let chunk = |data| json!({ "slot": "chat:a:b", "data": data });
    let a2ui = |kind: &str, body| {
        data(json!({ "kind": "a2ui", "message": { "version": "v0.9", kind: body } }))
    };
    let options =
        json!({ "slot": "chat:a:c", "onActions": ["click"], "loading": false, "dependsOn": [] });
    vec![
        json!({ "meta": { "seq": 0, "run": null }, "type": "init" }),
        json!({ "type": "heartbeat" }),
        json!({ "slot": "chat:a:b", "seq": 1, "run": null, "data": { "op": "replace", "id": "p", "format": "text/plain", "content": "" } }),
        data(
            json!({ "kind": "text", "slot": "chat:a:c", "id": "t", "content": "$$x$$\n\n.", "dependsOn": ["h"] }),
        ),
        chunk(
            json!({ "op": "append", "id": "h", "format": "text/html", "content": "<b>", "options": { "dependsOn": "p" } }),
        ),
        chunk(
            json!({ "op": "insert", "position": "p", "format": "image/gif;base64", "content": "R0lGODlh", "alt": "图" }),
        ),
        chunk(
            json!({ "op": "append", "id": "f", "format": "application/json+schema", "content": { "type": "object" }, "initial": {} }),
        ),
        chunk(
            json!({ "op": "append", "id": "f", "format": "application/json+schema", "errors": { "/a": "No." } }),
        ),
        data(json!({ "kind": "slot", "slot": "chat:a:b", "op": "delete", "id": "p" })),
        data(json!({ "kind": "reasoning", "content": "Hm." })),
        data(json!({ "kind": "tool", "name": "n", "status": "running", "args": {}, "result": 1 })),
        data(json!({ "kind": "permission", "title": "Pay?", "description": "¥9" })),
        data(json!({ "kind": "log", "slot": null, "any": 1 })),
        data(
            json!({ "kind": "agui", "action": "mount", "componentId": "c", "componentType": "action-button", "props": { "label": "A" }, "options": options }),
        ),
        a2ui("createSurface", json!({ "surfaceId": "s" })),
        data(
            json!({ "kind": "agui", "action": "update", "componentId": "c", "props": { "label": "B" } }),
        ),
        a2ui("updateDataModel", json!({ "surfaceId": "s", "path": "/a", "value": 1 })),
        data(json!({ "kind": "agui", "action": "unmount", "componentId": "c", "dependsOn": null })),
        json!({ "slot": "chat:a:d", "data": { "op": "replace", "format": "text/plain", "content": "" } }),
        json!({ "type": "error" }),
    ]
}

/// The value with each field in turn removed, respelt, or replaced by one of `others`.
fn mutations(value: &Value, others: &[Value]) -> Vec<Value> {
    let mut all = Vec::new();
    for (key, field) in value.as_object().into_iter().flatten() {
        let shouted = field.as_str().map(|text| text.to_uppercase().into());
        for other in others.iter().cloned().chain(shouted).chain(mutations(field, others)) {
            all.push(value.clone());
            all.last_mut().unwrap()[key] = other;
        }
        all.push(value.clone());
        all.last_mut().unwrap().as_object_mut().unwrap().remove(key);
    }
    all
}

fn odd_values() -> Vec<Value> {
    let values = json!([
        null, true, 0, 1, -1, 1.5, 1e16, "", " ", "x", "a\n", "a:b:c", "a: :c", "a:b", "x".repeat(256), "x".repeat(257),
        [], ["a"], [1], vec!["a"; 65], {}, { "a": "b" },
    ]);
    values.as_array().unwrap().clone()
}

#[test]
fn the_schema_takes_the_lines_that_the_parser_takes_and_no_others() {
    let words = [
        "end",
        "data",
        "text",
        "log",
        "tool",
        "slot",
        "insert",
        "delete",
        "mount",
        "unmount",
        "In-Progress",
        "text/markdown ; charset=UTF-8",
        "text/html;charset=gbk",
        "image/svg+xml;base64",
        "image/png",
        "application/json+schema",
    ];
    let others = [odd_values(), words.map(Value::from).into()].concat();
    let (schema, mut counts) = (definition("PushLine"), [0; 2]);
    for line in
        lines().iter().flat_map(|line| [mutations(line, &others), vec![line.clone()]].concat())
    {
        let fault = push::parse(line.to_string().as_bytes(), &Limits::default()).err();
        let fits = schema.problems(&line).is_empty();
        // The schema does not look into an A2UI message, a file, or JSON within a string.
        let inside = ["A2UI", ": `/", "not base64", "not a PNG", "not JSON", "not a schema"];
        let is_in_text = line["data"]["content"].is_string()
            || line["payload"]["kind"].as_str().is_some_and(|it| it.eq_ignore_ascii_case("a2ui"));
        if fits
            && is_in_text
            && fault.iter().any(|it| inside.iter().any(|part| it.message.contains(part)))
        {
            continue;
        }
        assert_eq!(fits, fault.is_none(), "{line}: {fault:?}");
        counts[usize::from(fits)] += 1;
    }
    assert!(counts.iter().all(|count| *count > 1000), "{counts:?}");
}

#[test]
fn the_schema_takes_what_the_gateway_takes_from_a_page_and_nothing_else() {
    fn compare<T: serde::de::DeserializeOwned>(name: &str, samples: Value) {
        let schema = definition(name);
        for sample in samples.as_array().unwrap() {
            assert_fits(&schema, sample);
            // serde takes a variant's index for its name, and no integer that is written as a float.
            let is_comparable =
                |it: &&Value| !it["type"].is_number() && !it.to_string().contains("e+16");
            for message in mutations(sample, &odd_values()).iter().filter(is_comparable) {
                let read = serde_json::from_str::<T>(&message.to_string());
                assert_eq!(schema.problems(message).is_empty(), read.is_ok(), "{message}");
            }
        }
    }
    compare::<Input>(
        "Input",
        json!([
            { "stream": "s", "key": "k", "proof": "p", "type": "prompt", "text": "Hi", "agent": "chat" },
            { "type": "stop", "agent": "chat" },
            { "type": "retry", "run": "run-1" },
            { "type": "event", "name": "click", "slot": "a:b:c", "blockId": "b", "data": 1 },
        ]),
    );
    let handshake =
        Handshake { slots: Some(vec!["a:b:c".parse().unwrap()]), ..Handshake::default() };
    compare::<ClientMessage>(
        "ClientMessage",
        json!([
            ClientMessage::Handshake(handshake.into()),
            { "type": "backpressure", "slot": "a:b:c", "throttle": true },
            { "type": "ack" },
        ]),
    );
}

#[tokio::test]
async fn every_edit_that_a_gateway_sends_fits() {
    struct Everything;
    impl Agent for Everything {
        async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
            for line in lines() {
                assert_fits(&definition("Receipt"), &json!(ui.push(&line.to_string())?));
                ui.stored().await?;
            }
            Ok(())
        }
    }
    let mut chat = Chat::new(Everything).await;
    assert_eq!(chat.ask("Go").await, RunStatus::Failed);
    chat.until(|chat| json!(chat.frames()).to_string().contains(r#""op":"typeset""#)).await;
    let (schema, mut seen) = (definition("Frame"), BTreeSet::new());
    for frame in json!(chat.frames()).as_array().unwrap() {
        assert_fits(&schema, frame);
        seen.extend(
            ["op", "format"]
                .iter()
                .filter_map(|it| frame["payload"][it].as_str().map(String::from)),
        );
        let mut broken = frame.clone();
        broken["payload"]["op"] = "shuffle".into();
        assert_ne!(schema.problems(&broken), []);
    }
    assert_eq!(seen.len(), 9 + 13, "all ops and formats: {seen:?}");
}

#[test]
fn the_frames_about_a_link_and_the_events_fit() {
    let rules = Gateway::builder(Config::new("unused")).dry_run().unwrap().rules;
    let mut ledger = Ledger::new("s".into(), 1, rules);
    let body: String = lines()[2..14].iter().map(|line| format!("{line}\n")).collect();
    ledger
        .push(
            0,
            &Producer::default(),
            None,
            push::parse(body.as_bytes(), &Limits::default()).unwrap(),
        )
        .unwrap();
    let (slot, data) = ("chat:a:c".parse().unwrap(), json!(1));
    for action in [
        Action::Event { name: "click".into(), slot, block_id: "c".into(), data },
        Action::Prompt { text: "Hi".into(), agent: "chat".into() },
        Action::Stop { agent: None },
    ] {
        ledger.input(0, None, action, |_| Ok(true)).unwrap();
    }
    let (_, commit) = ledger.take_commit(0).unwrap();
    ledger.stored(commit);
    assert!(ledger.events().len() >= 3);
    for event in ledger.events() {
        let mut event = json!(event);
        event["id"] = 1.into();
        assert_fits(&definition("Event"), &event);
    }

    let handshake = Handshake { through: Reader::LOST, ..Handshake::default() };
    let mut reader = Reader::new(0, &handshake, &ledger).unwrap();
    let mut frames =
        Vec::from_iter(std::iter::from_fn(|| Some(reader.poll(0, &mut ledger)?.frame)));
    assert_matches!((&frames[0].body, &frames[1].body), (Body::Init(_), Body::Reset(_)));
    let fault = Code::Invalid.because("no").in_field("a").on_line(1);
    let others = [Body::Heartbeat, Body::Ack { key: None }, Body::Error(fault)];
    frames.extend(others.map(|body| Frame::unnumbered("s".into(), 0, body)));
    let schema = definition("Frame");
    frames.iter().for_each(|frame| assert_fits(&schema, &json!(frame)));
}

/// Each JSON object in the manual that is a frame or a chunk, but for those with `…` in them.
#[test]
fn the_manual_s_examples_fit() {
    let (schema, mut counts) = (definition("PushLine"), [0; 2]);
    for page in fs::read_dir(DOCS)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .chain([format!("{DOCS}/../README.md").into()])
    {
        let Some(text) =
            page.extension().filter(|it| *it == "md").map(|_| fs::read_to_string(&page).unwrap())
        else {
            continue;
        };
        for (start, _) in text.match_indices('{') {
            let Some(Ok(line)) =
                serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>().next()
            else {
                continue;
            };
            if line["type"] == "event" && line["id"].is_u64() {
                assert_fits(&definition("Event"), &line);
            } else if line["payload"].is_object()
                || line["slot"].is_string() && line["data"].is_object()
            {
                // One example shows a refusal.
                let is_wrong = line["data"]["op"] == "add";
                let is_parsed =
                    push::parse(line.to_string().as_bytes(), &Limits::default()).is_ok();
                assert_eq!(
                    [is_parsed, schema.problems(&line).is_empty()],
                    [!is_wrong; 2],
                    "{page:?}: {line}"
                );
                counts[usize::from(is_wrong)] += 1;
            }
        }
    }
    assert!(counts[0] > 10 && counts[1] > 0, "{counts:?}");
}
