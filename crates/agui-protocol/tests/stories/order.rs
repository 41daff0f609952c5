//! Numbers, repeats, idempotency keys and gaps.

use std::assert_matches;

use agui_protocol::{Code, Limits};

use crate::harness::*;

#[test]
fn early_chunks_wait_for_the_gap_to_close() {
    let mut stream = Stream::new();
    assert_eq!(stream.push([chunk(3, "c"), chunk(2, "b")]).parked, 2);
    assert!(stream.shows(MAIN).is_empty());
    assert_eq!(stream.push([chunk(1, "a"), chunk(5, "e")]).parked, 1);
    assert_eq!(stream.shows(MAIN), ["abc"]);
}

#[test]
fn a_repeat_is_ignored_and_counted() {
    let mut stream = Stream::new();
    stream.push([chunk(1, "a"), chunk(3, "c")]);
    let receipt = stream.push([chunk(1, "A"), chunk(3, "C"), chunk(2, "b"), chunk(2, "B")]);
    assert_eq!((receipt.repeats, receipt.parked), (3, 0));
    assert_eq!(stream.shows(MAIN), ["abc"]);
}

#[test]
fn frames_count_from_0_across_slots_and_the_end_waits_its_turn() {
    let mut stream = Stream::new();
    stream.ask("Hi");
    stream.push([end().with("meta.seq", 2), say("there").with("meta.seq", 1)]);
    assert!(stream.ledger.running("chat").is_some());
    stream.push([say("Hello ").with("meta.seq", 0)]);
    assert_eq!(stream.shows(TRANSCRIPT), ["> Hi", "Hello there"]);
    assert!(stream.ledger.running("chat").is_none());
}

#[test]
fn each_producer_slot_and_named_run_has_its_own_numbers() {
    let mut stream = Stream::new();
    stream.push([chunk(1, "a"), chunk(1, "x").with("slot", SIDE)]);
    stream.producer.name = "other".into();
    stream.push([chunk(1, "b")]);
    let run = stream.ask("Hi");
    stream.push([chunk(1, "c").with("run", &*run)]);
    assert_eq!([stream.shows(MAIN), stream.shows(SIDE)], [["abc"], ["x"]]);
}

#[test]
fn a_repeated_key_gets_the_first_receipt_and_changes_nothing() {
    let (mut stream, push) = (Stream::new(), body([append(MAIN, "once ")]));
    let first = stream.offer(Some("k"), push.as_bytes());
    stream.push([append(SIDE, "later")]);
    stream.restart();
    assert_eq!(stream.offer(Some("k"), push.as_bytes()), first);
    assert_eq!(stream.shows(MAIN), ["once "]);

    stream.producer.name = "other".into();
    stream.offer(Some("k"), push.as_bytes()).unwrap();
    assert_eq!(stream.shows(MAIN), ["once once "]);
}

#[test]
fn numbers_and_parked_chunks_outlive_a_long_outage() {
    let mut stream = Stream::new();
    stream.push([chunk(1, "a"), chunk(3, "c")]);
    stream.now += 3_600_000;
    stream.restart();
    stream.push([chunk(1, "a"), chunk(2, "b")]);
    assert_eq!(stream.shows(MAIN), ["abc"]);
}

#[test]
fn a_gap_that_never_closes_ends_in_an_error_that_says_how_to_go_on() {
    let mut stream = Stream::new();
    stream.push([chunk(1, "a"), chunk(3, "c")]);
    stream.wait(29_999);
    assert!(stream.reports().is_empty());
    stream.wait(1);
    let advice = "chunk 2 of `chat:summary:main` never arrived; send it, and all after it, again";
    assert_eq!(stream.reports(), [(Code::Gap, advice)]);
    assert!(stream.refuse([chunk(4, "d")]).message.ends_with(advice));

    stream.push([chunk(2, "b"), chunk(4, "d"), chunk(3, "c")]);
    assert_eq!(stream.shows(MAIN), ["abcd"]);
}

#[test]
fn only_so_many_chunks_may_wait() {
    let mut stream = Stream::with(Limits { parked: 2, ..Limits::default() });
    stream.push([chunk(2, "b"), chunk(3, "c")]);
    assert!(
        stream.refuse([chunk(4, "d")]).message.contains("limit of 2 frames waiting for chunk 1")
    );
    stream.push([chunk(1, "a")]);
    assert_eq!(stream.shows(MAIN), ["abc"]);
}

#[test]
fn a_parked_chunk_that_turns_out_wrong_is_reported_and_blocks_nothing() {
    let mut stream = Stream::new();
    let wrong = chunk(2, "b").with("data.op", "insert").with("data.position", "nowhere");
    assert_eq!(stream.refuse([wrong.clone(), chunk(1, "a")]).line, Some(1));

    stream.push([wrong, chunk(3, "c")]);
    stream.push([chunk(1, "a")]);
    assert_eq!(stream.shows(MAIN), ["ac"]);
    assert_matches!(stream.reports()[..], [(Code::Invalid, text)] if text.contains("`nowhere`"));
}
