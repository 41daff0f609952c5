//! Input at a limit is taken, and input past it is refused by name.

use agui_protocol::{Code, Fault, Limits, Reader};
use serde_json::{Value, json};

use crate::harness::*;

#[track_caller]
fn assert_past(fault: &Fault, limit: &str) {
    assert_eq!(fault.code, Code::TooLarge, "{fault}");
    assert!(fault.message.contains(&format!("over the limit of {limit}")), "{fault}");
}

fn with_args(args: Value) -> Value {
    tool("sum", "done").with("payload.args", args)
}

#[test]
fn a_frame_is_limited_in_bytes_and_a_push_in_values() {
    let frame_bytes = append(MAIN, &"x".repeat(100)).to_string().len();
    let mut stream = Stream::with(Limits { frame_bytes, push_values: 20, ..Limits::default() });
    stream.push([append(MAIN, &",".repeat(100))]);
    assert_past(&stream.refuse([append(MAIN, &"x".repeat(101))]), &frame_bytes.to_string());
    assert_past(&stream.refuse([with_args(json!(vec![0; 20]))]), "20 JSON values");
    assert_past(&stream.refuse(vec![append(MAIN, "x"); 5]), "20 JSON values");
}

#[test]
fn the_deepest_value_that_is_taken_also_reads_back() {
    let nested = |levels| (0..levels).fold(json!(0), |inner, _| json!([inner]));
    let mut stream = Stream::new();
    stream.push([with_args(nested(Limits::NESTING))]);
    assert_past(&stream.refuse([with_args(nested(Limits::NESTING + 1))]), "64 levels");
    assert_past(&stream.refuse_bytes(&[b'['; 100_000]), "64 levels");
    stream.restart();
    assert_eq!(stream.shows(TRANSCRIPT), ["sum: Done"]);
}

#[test]
fn slots_and_blocks_are_counted() {
    let mut stream = Stream::with(Limits { slots: 2, blocks: 2, ..Limits::default() });
    stream.push([op("insert", MAIN, "1"), op("insert", MAIN, "2"), append(SIDE, "x")]);
    assert_past(&stream.refuse([op("insert", MAIN, "3")]), "2 blocks");
    assert_past(&stream.refuse([say("x")]), "2 slots");
    stream.push([append(MAIN, " goes on")]);

    let greedy = handshake(json!({ "slots": [MAIN, SIDE, TRANSCRIPT] }));
    assert_past(&Reader::new(0, &greedy, &stream.ledger).err().unwrap(), "2 slots");
}

#[test]
fn a_full_stream_can_still_be_stopped_and_emptied() {
    let mut stream = Stream::with(Limits { stream_bytes: 10_000, ..Limits::default() });
    let (large, prompt) =
        ("x".repeat(8_500), json!({ "type": "prompt", "text": "x".repeat(2_000) }));
    stream.ask("Hi");
    stream.push([append(MAIN, &large)]);
    assert_past(&stream.refuse([append(MAIN, &large)]), "10000 bytes");
    assert_past(&stream.refuse([chunk(5, &large)]), "10000 bytes");
    assert_past(&stream.input(None, prompt).unwrap_err(), "10000 bytes");
    stream.stop();
    stream.push([end(), op("delete", MAIN, ""), append(MAIN, &large[..5_000])]);
}

#[test]
fn numberings_count_towards_the_bytes_of_a_stream() {
    let mut stream = Stream::with(Limits { stream_bytes: 10_000, ..Limits::default() });
    let hello = body([json!({ "type": "init", "meta": { "seq": 0 } })]);
    let refusal = (0..100).find_map(|producer| {
        stream.producer.name = producer.to_string().into();
        stream.offer(None, hello.as_bytes()).err()
    });
    assert_past(&refusal.expect("a refusal"), "10000 bytes");
}

#[test]
fn only_html_that_is_still_open_counts() {
    let mut stream = Stream::with(Limits { html_bytes: 20, ..Limits::default() });
    stream.push(vec![html("<b>0123456789</b>"); 10]);
    stream.push([html("<b>0123456789")]);
    assert_past(&stream.refuse([html("0123456789")]), "20 bytes of HTML");
}
