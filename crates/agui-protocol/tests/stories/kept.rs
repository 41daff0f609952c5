//! What an agent keeps survives a restart, counts towards the limits, and reaches no viewer.

use agui_protocol::{Code, Fault, Limits, ledger::Producer};
use serde_json::{Value, json};

use crate::harness::*;

fn keep(stream: &mut Stream, key: &str, value: Value) -> Result<(), Fault> {
    let outcome = stream.ledger.keep(stream.now, &stream.producer, key, value);
    stream.store();
    outcome
}

#[test]
fn it_survives_a_restart_and_a_checkpoint_and_is_each_agents_own() {
    for always_checkpoints in [false, true] {
        let mut stream = Stream::new();
        stream.always_checkpoints = always_checkpoints;
        for (key, value) in [("a", json!(1)), ("b", json!(2)), ("a", json!(3)), ("b", Value::Null)]
        {
            keep(&mut stream, key, value).unwrap();
        }
        stream.restart();
        assert_eq!(json!(stream.ledger.kept("chat")), json!({ "a": 3 }));
        assert_eq!((stream.ledger.kept("notes"), stream.ledger.seq()), (None, 0));
    }
}

#[test]
fn a_full_stream_refuses_more_until_some_is_forgotten() {
    let mut stream = Stream::with(Limits { stream_bytes: 1_500, ..Limits::default() });
    let large = json!("x".repeat(1_000));
    keep(&mut stream, "a", large.clone()).unwrap();
    assert_eq!(keep(&mut stream, "b", large.clone()).unwrap_err().code, Code::TooLarge);
    keep(&mut stream, "a", Value::Null).unwrap();
    keep(&mut stream, "b", large).unwrap();
}

#[test]
fn a_run_that_has_ended_keeps_nothing() {
    let mut stream = Stream::new();
    stream.producer = Producer { run: Some(stream.ask("Go")), ..Producer::default() };
    stream.stop();
    assert_eq!(keep(&mut stream, "a", json!(1)).unwrap_err().code, Code::RunEnded);
}
