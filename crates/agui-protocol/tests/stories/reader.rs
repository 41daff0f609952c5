//! What the gateway sends to one connection, and when.

use agui_protocol::{Body, Reader};
use serde_json::json;

use crate::{common::name, harness::*};

const NOTHING: [&str; 0] = [];

/// Moves everything so far out of the ring.
fn grow_old(stream: &mut Stream) {
    stream.push([append("filler:a:b", &"x".repeat(300_000))]);
    stream.wait(11_000);
}

fn positions(stream: &mut Stream, reader: &mut Reader) -> Vec<u64> {
    stream.deliveries(reader).iter().filter_map(|delivery| delivery.through).collect()
}

#[test]
fn nothing_is_sent_before_it_is_stored() {
    let mut stream = Stream::new();
    let mut live = stream.reader(json!({}));
    stream.push([append(MAIN, "stored")]);
    assert_eq!(stream.frames(&mut live), ["data stored"]);
    grow_old(&mut stream);
    stream.frames(&mut live);

    stream.offer(None, body([append(MAIN, "in memory")]).as_bytes()).unwrap();
    let mut late = stream.reader(json!({ "slots": [MAIN] }));
    assert_eq!([stream.frames(&mut live), stream.frames(&mut late)], [NOTHING; 2]);
    stream.store();
    assert_eq!(
        [stream.frames(&mut live), stream.frames(&mut late)],
        [["data in memory"], ["reset"]]
    );
}

#[test]
fn a_reader_gets_its_own_slots_and_the_runs() {
    let mut stream = Stream::new();
    let mut reader = stream.reader(json!({ "slots": [MAIN] }));
    stream.ask("Hi");
    stream.push([append(SIDE, "other"), append(MAIN, "mine")]);
    assert_eq!(stream.frames(&mut reader), ["data", "data mine"]);
    stream.push([end()]);
    assert_eq!(stream.frames(&mut reader), ["data", "end"]);
}

#[test]
fn slots_can_be_added_and_removed() {
    let mut stream = Stream::new();
    let mut reader = stream.reader(json!({ "slots": [MAIN] }));
    stream.push([append(MAIN, "a"), append(SIDE, "early ")]);
    stream.frames(&mut reader);
    reader.subscribe(&handshake(json!({ "slots": [SIDE] })), &stream.ledger).unwrap();
    stream.push([append(MAIN, "b"), append(SIDE, "late")]);
    assert_eq!(stream.frames(&mut reader), ["data early late"]);
}

#[test]
fn a_reader_resumes_after_its_cursor() {
    let mut stream = Stream::new();
    let seen = stream.push([append(MAIN, "Rain ")]).seq;
    stream.push([append(MAIN, "by ")]);
    stream.push([append(MAIN, "noon.")]);
    stream.restart();
    let mut reader = stream.reader(json!({ "epoch": EPOCH, "cursors": { MAIN: seen } }));
    assert_eq!(stream.frames(&mut reader), ["data by noon."]);
}

#[test]
fn a_cursor_that_is_too_old_too_new_or_from_another_log_gets_a_snapshot() {
    let mut stream = Stream::new();
    stream.push([append(MAIN, "a")]);
    stream.push([append(MAIN, "b")]);
    let frames = |stream: &mut Stream, epoch, seq| {
        let mut reader =
            stream.reader(json!({ "slots": [MAIN], "epoch": epoch, "cursors": { MAIN: seq } }));
        stream.frames(&mut reader)
    };
    assert_eq!(frames(&mut stream, EPOCH + 1, 1), ["reset"]);
    assert_eq!(frames(&mut stream, EPOCH, 99), ["reset"]);
    grow_old(&mut stream);
    assert_eq!(frames(&mut stream, EPOCH, 1), ["reset"]);
}

#[test]
fn a_stalled_reader_gets_a_snapshot_in_parts_in_place_of_its_backlog() {
    let mut stream = Stream::new();
    let mut reader = stream.reader(json!({}));
    let large = "x".repeat(200_000);
    for round in 0..30 {
        stream.push([op("replace", MAIN, &large).id(["a", "b", "c"][round % 3])]);
    }
    let parts = stream.deliveries(&mut reader).into_iter().map(|it| match it.frame.body {
        Body::Reset(reset) => (reset.part, reset.parts, reset.blocks.len()),
        _ => panic!("not a reset"),
    });
    assert_eq!(parts.collect::<Vec<_>>(), [(1, 3, 1), (2, 3, 1), (3, 3, 1)]);
}

#[test]
fn a_rate_is_honoured_by_merging_and_the_first_token_is_not_held() {
    let mut stream = Stream::new();
    let mut reader = stream.reader(json!({ "maxChunkRate": 10 }));
    let mut frames = Vec::new();
    for digit in 0..10 {
        stream.push([append(MAIN, &digit.to_string()), append(SIDE, "-")]);
        frames.extend(stream.frames(&mut reader));
        stream.wait(25);
    }
    assert_eq!(frames, ["data 0", "data -", "data 1234", "data ----", "data 5678", "data ----"]);
    assert_eq!(reader.deadline(&stream.ledger), 300);
    stream.wait(50);
    assert_eq!(stream.frames(&mut reader), ["data 9", "data -"]);
}

#[test]
fn a_rate_must_be_above_0() {
    let refusal = Reader::new(0, &handshake(json!({ "maxChunkRate": 0 })), &Stream::new().ledger);
    assert_eq!(refusal.err().unwrap().field.as_deref(), Some("maxChunkRate"));
}

#[test]
fn a_throttled_slot_is_merged_until_it_is_released_and_slows_no_other() {
    let mut stream = Stream::new();
    let mut reader = stream.reader(json!({ "slots": [MAIN, SIDE] }));
    reader.throttle(name(MAIN), true);
    let mut frames = Vec::new();
    for letter in ["a", "b", "c", "d"] {
        stream.push([append(MAIN, letter), append(SIDE, "-")]);
        frames.extend(stream.frames(&mut reader));
        stream.wait(250);
    }
    assert_eq!(frames, ["data a", "data -", "data -", "data bc", "data -", "data -"]);
    stream.now -= 1;
    reader.throttle(name(MAIN), false);
    assert_eq!(stream.frames(&mut reader), ["data d"]);
}

#[test]
fn a_position_is_given_only_where_every_slot_is_current_through_it() {
    let mut stream = Stream::new();
    let (mut plain, mut merging) =
        (stream.reader(json!({})), stream.reader(json!({ "maxChunkRate": 1 })));
    for slot in [MAIN, SIDE, MAIN] {
        stream.push([append(slot, "x")]);
    }
    assert_eq!(positions(&mut stream, &mut plain), [1, 2, 3]);
    assert_eq!(positions(&mut stream, &mut merging), [Reader::LOST, 3]);
}

#[test]
fn a_quiet_link_gets_a_heartbeat_every_15_seconds() {
    let mut stream = Stream::new();
    let mut reader = stream.reader(json!({}));
    for _ in 0..3 {
        stream.wait(14_999);
        assert_eq!(stream.frames(&mut reader), NOTHING);
        assert_eq!(reader.deadline(&stream.ledger), stream.now + 1);
        stream.wait(1);
        assert_eq!(stream.frames(&mut reader), ["heartbeat"]);
    }
}
