//! Seeded nonsense causes no panic, and leaves a stream that reads back as it is.

use agui_protocol::{
    ClientMessage, Reader,
    client::{Client, Options},
};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::harness::*;

fn odd_value(rng: &mut Rng) -> Value {
    let words =
        ["", "a", "𠮷", "<b", "\0", MAIN, "agui:runs:main", "run-1", "insert", "text/html", "end"];
    match rng.u8(..8) {
        0 => json!([null, true, -1, 0.5, 1e308, u64::MAX, [], {}, [[]]])[rng.usize(..9)].take(),
        1 | 2 => rng.u8(..5).into(),
        _ => words[rng.usize(..words.len())].into(),
    }
}

/// Changes about one leaf in `rarity`.
fn mangle(value: &mut Value, rarity: u8, rng: &mut Rng) {
    match value {
        _ if rng.u8(..rarity) == 0 => *value = odd_value(rng),
        Value::Object(map) => map.values_mut().for_each(|item| mangle(item, rarity, rng)),
        Value::Array(items) => items.iter_mut().for_each(|item| mangle(item, rarity, rng)),
        _ => {}
    }
}

fn mangled(samples: &[Value], rng: &mut Rng) -> Value {
    let mut sample = samples[rng.usize(..samples.len())].clone();
    mangle(&mut sample, 12, rng);
    sample
}

fn sample_lines() -> Vec<Value> {
    vec![
        chunk(1, "销"),
        chunk(2, "售").id("a").with("data.dependsOn", json!([SIDE])),
        html("<b>销<").id("h"),
        html("/b>"),
        op("insert", MAIN, "x").id("b").with("data.position", "a"),
        op("replace", SIDE, "x"),
        op("delete", MAIN, "").id("h"),
        say("x").with("meta", json!({ "seq": 1, "run": "run-1" })),
        tool("sum", "running").with("payload.id", "a"),
        frame(json!({ "kind": "permission", "id": "a", "title": "Go?" })),
        end(),
    ]
}

#[test]
fn from_producers_and_users() {
    let lines = sample_lines();
    let inputs = [
        json!({ "type": "prompt", "text": "Hi", "agent": "chat" }),
        json!({ "type": "stop" }),
        json!({ "type": "retry", "run": "run-1" }),
        json!({ "type": "event", "name": "submit", "slot": TRANSCRIPT, "blockId": "a", "data": { "approved": true } }),
    ];
    for seed in 0..100 {
        let (mut rng, mut stream) = (Rng::with_seed(seed), Stream::new());
        stream.always_checkpoints = seed % 4 == 0;
        for _ in 0..60 {
            let mut push = body((0..rng.u8(1..4)).map(|_| mangled(&lines, &mut rng))).into_bytes();
            if rng.u8(..8) == 0 {
                let place = rng.usize(..push.len());
                push[place] = rng.u8(..);
            }
            let before = stream.state();
            if stream.offer(None, &push).is_err() {
                assert_eq!(stream.state(), before, "seed {seed}");
            }
            if let Ok(action) = serde_json::from_value(mangled(&inputs, &mut rng))
                && rng.u8(..4) == 0
            {
                _ = stream.ledger.input(stream.now, None, action, |_| Ok(true));
            }
            stream.wait(rng.u64(..20_000));
        }
        let before = stream.state();
        stream.restart();
        assert_eq!(stream.state(), before, "seed {seed}");
    }
}

#[test]
fn from_pages_and_gateways() {
    let (mut rng, mut stream) = (Rng::with_seed(1), Stream::new());
    stream.push([append(MAIN, "销售").id("a"), html("<b>销").id("h"), tool("sum", "running")]);
    let messages = [
        json!({ "type": "handshake", "slots": [MAIN], "maxChunkRate": 5, "epoch": EPOCH, "through": 1 }),
        json!({ "type": "handshake", "cursors": { MAIN: 1 }, "epoch": 1, "throttled": [MAIN] }),
    ];
    for _ in 0..1_000 {
        stream.push([html("x").id("h")]);
        let Ok(ClientMessage::Handshake(handshake)) =
            serde_json::from_value(mangled(&messages, &mut rng))
        else {
            continue;
        };
        let Ok(mut reader) = Reader::new(stream.now, &handshake, &stream.ledger) else { continue };
        let mut client = Client::new(Options::default());
        client.poll_command(0);
        for delivery in stream.deliveries(&mut reader) {
            let frame = serde_json::from_value(mangled(&[json!(delivery.frame)], &mut rng));
            frame.into_iter().for_each(|frame| client.handle_frame(0, frame));
        }
        assert!(reader.deadline(&stream.ledger) > stream.now, "{handshake:?} would spin");
    }
}
