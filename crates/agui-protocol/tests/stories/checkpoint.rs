//! A log stays in proportion to its stream's content.

use serde_json::json;

use crate::harness::*;

#[test]
fn content_that_is_replaced_or_only_logged_does_not_pile_up() {
    let large = "x".repeat(50_000);
    for line in [op("replace", MAIN, &large), frame(json!({ "kind": "log", "message": large }))] {
        let mut stream = Stream::new();
        for round in 0..60 {
            stream.push([line.clone()]);
            assert!(stream.disk.len() < 1_300_000, "after {round} rounds");
            if round % 10 == 0 {
                stream.restart();
            }
        }
    }
}

#[test]
fn content_that_stays_is_not_written_again() {
    let mut stream = Stream::new();
    (0..30).for_each(|_| _ = stream.push([append(MAIN, &"x".repeat(50_000))]));
    assert_eq!(stream.disk.lines().count(), 30);
}

#[test]
fn after_a_checkpoint_a_reader_that_is_behind_gets_a_snapshot_and_no_other_does() {
    let mut stream = Stream::new();
    stream.always_checkpoints = true;
    let seqs = ["a", "b"].map(|text| stream.push([append(MAIN, text)]).seq);
    stream.restart();
    stream.push([append(MAIN, "c")]);
    let frames = seqs.map(|seq| {
        let mut reader = stream.reader(json!({ "epoch": EPOCH, "cursors": { MAIN: seq } }));
        stream.frames(&mut reader)
    });
    assert_eq!(frames, [["reset"], ["data c"]]);
}

#[test]
fn a_block_still_waits_after_a_checkpoint() {
    let mut stream = Stream::new();
    stream.always_checkpoints = true;
    stream.push([append(MAIN, "caption").with("data.dependsOn", SIDE)]);
    stream.restart();
    assert!(stream.shows(MAIN).is_empty());
    stream.push([append(SIDE, "chart")]);
    assert_eq!(stream.shows(MAIN), ["caption"]);
}
