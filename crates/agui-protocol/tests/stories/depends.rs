//! `dependsOn`.

use agui_protocol::Code;
use serde_json::{Value, json};

use crate::harness::*;

fn block(id: &str, needs: &[&str]) -> Value {
    append(MAIN, id).id(id).with("data.dependsOn", json!(needs))
}

#[test]
fn a_block_waits_in_its_place_for_all_that_it_needs() {
    let mut stream = Stream::new();
    stream.push([block("caption", &["chart", SIDE]), block("footer", &[])]);
    stream.push([append(MAIN, " grows").id("caption"), block("chart", &[])]);
    assert_eq!(stream.shows(MAIN), ["footer", "chart"]);
    stream.restart();
    stream.push([append(SIDE, "details")]);
    assert_eq!(stream.shows(MAIN), ["caption grows", "footer", "chart"]);
}

#[test]
fn a_chain_is_released_at_once() {
    let mut stream = Stream::new();
    stream.push([block("c", &["b"]), block("b", &["a"])]);
    assert!(stream.shows(MAIN).is_empty());
    stream.push([block("a", &[]), block("d", &["c"])]);
    assert_eq!(stream.shows(MAIN), ["c", "b", "a", "d"]);
}

#[test]
fn a_cycle_stays_hidden_and_its_producer_is_told() {
    let mut stream = Stream::new();
    stream.push([block("a", &["b"]), block("b", &["a"]), end()]);
    assert!(stream.shows(MAIN).is_empty());
    let advice = "`dependsOn`: the block `a` is hidden until `b` is there; send that";
    assert_eq!((stream.reports().len(), stream.reports()[0]), (2, (Code::Gap, advice)));
}

#[test]
fn only_so_many_blocks_may_wait_and_deleting_them_makes_room() {
    let mut stream = Stream::new();
    stream.push((0..1_000).map(|id| block(&id.to_string(), &["never"])));
    assert!(stream.refuse([block("more", &["never"])]).message.contains("1000 waiting blocks"));
    stream.push([op("delete", MAIN, "")]);
    stream.push([block("more", &["never"])]);
}
