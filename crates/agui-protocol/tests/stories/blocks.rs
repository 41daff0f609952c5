//! Every op and format.

use std::{
    assert_matches,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
};

use agui_protocol::{
    Content, Limits,
    Progress::{Done, Open, Paused},
    ledger::Ledger,
};
use serde_json::json;

use crate::{
    common::{clean, rules},
    harness::*,
};

#[test]
fn an_append_continues_the_last_block_of_its_format() {
    let mut stream = Stream::new();
    stream.push([append(MAIN, "Rain "), append(MAIN, "by noon.")]);
    stream.push([append(MAIN, "**Wind**").with("data.format", "text/markdown")]);
    stream.push([append(MAIN, "Sun")]);
    assert_eq!(stream.shows(MAIN), ["Rain by noon.", "**Wind**", "Sun"]);
    assert_eq!(stream.progress(MAIN), [Paused, Paused, Open]);
}

#[test]
fn blocks_with_ids_are_written_side_by_side() {
    let mut stream = Stream::new();
    stream.push([append(MAIN, "华东").id("east"), append(MAIN, "华北").id("north")]);
    stream.push([append(MAIN, "增长").id("east"), append(MAIN, "持平").id("north")]);
    assert_eq!(stream.shows(MAIN), ["华东增长", "华北持平"]);
}

#[test]
fn insert_replace_and_delete_act_on_the_named_block() {
    let mut stream = Stream::new();
    stream.push([append(MAIN, "a").id("a"), append(MAIN, "c").id("c")]);
    stream.push([op("insert", MAIN, "b").with("data.position", "c"), op("insert", MAIN, "d")]);
    stream.push([op("replace", MAIN, "A").id("a"), op("delete", MAIN, "").id("c")]);
    assert_eq!(stream.shows(MAIN), ["A", "b", "d"]);
}

#[test]
fn with_no_id_replace_and_delete_act_on_the_whole_slot() {
    let mut stream = Stream::new();
    stream.push([op("insert", MAIN, "a"), op("insert", MAIN, "b"), append(SIDE, "kept")]);
    stream.push([op("replace", MAIN, "only")]);
    assert_eq!(stream.shows(MAIN), ["only"]);
    stream.push([op("delete", MAIN, "")]);
    assert_eq!((stream.shows(MAIN).len(), stream.shows(SIDE).len()), (0, 1));
}

#[test]
fn a_slot_frame_does_what_its_chunk_does() {
    let (mut by_frame, mut by_chunk) = (Stream::new(), Stream::new());
    by_chunk.push([append(MAIN, "Hi")]);
    by_frame
        .push([frame(append(MAIN, "Hi")["data"].clone().with("kind", "slot").with("slot", MAIN))]);
    assert_eq!(by_frame.state(), by_chunk.state());
}

#[test]
fn an_image_gets_the_type_that_its_bytes_have() {
    for (base64, kind) in [
        ("iVBORw0KGgo=", "png"),
        ("/9j/4A==", "jpeg"),
        ("R0lGODlh", "gif"),
        ("UklGRgAAAABXRUJQ", "webp"),
        ("AAAAHGZ0eXBhdmlm", "avif"),
    ] {
        for declared in [kind, "png"] {
            let (mut stream, wrapped) =
                (Stream::new(), format!("{}\r\n{}", &base64[..4], &base64[4..]));
            stream.push([
                append(MAIN, &wrapped).with("data.format", format!("image/{declared};base64"))
            ]);
            assert_eq!(stream.shows(MAIN), [format!("data:image/{kind};base64,{base64}")]);
        }
    }
}

#[test]
fn parallel_tools_update_in_place_and_later_text_shows_below() {
    let mut stream = Stream::new();
    let search = |id, status| tool("search", status).with("payload.id", id);
    stream.push([say("Looking."), search("1", "running").with("payload.args", json!({ "q": 1 }))]);
    stream.push([search("2", "running"), tool("sum", "started"), say("Found.")]);
    stream.push([search("2", "error"), search("1", "done"), tool("sum", "success")]);
    assert_eq!(
        stream.shows(TRANSCRIPT),
        ["Looking.", "search: Done", "search: Failed", "sum: Done", "Found."]
    );
    let first = &stream.blocks(TRANSCRIPT)[1].content;
    assert_matches!(first, Content::Tool(tool) if tool.args == Some(json!({ "q": 1 })));
}

#[test]
fn a_log_line_reaches_no_reader() {
    let mut stream = Stream::new();
    let mut reader = stream.reader(json!({}));
    stream.push([frame(json!({ "kind": "log", "message": "cache miss" }))]);
    assert!(stream.frames(&mut reader).is_empty());
    assert!(stream.disk.contains("cache miss"));
}

#[test]
fn text_with_no_run_pauses_when_its_producer_does_and_ends_with_it() {
    let mut stream = Stream::new();
    stream.push([say("5*")]);
    stream.wait(3_000);
    assert_eq!(stream.progress(TRANSCRIPT), [Paused]);
    stream.push([say("3"), end(), say("Next")]);
    assert_eq!(stream.shows(TRANSCRIPT), ["5*3", "Next"]);
    assert_eq!(stream.progress(TRANSCRIPT), [Done, Open]);
}

#[test]
fn html_cut_anywhere_shows_whole_tags_only_even_across_a_restart() {
    let source = "Q3 <b>销售 <b>up</b></b> and <b>steady</b>.";
    let cuts = || source.char_indices().map(|(at, _)| at);
    for (first, second) in cuts().flat_map(|a| cuts().filter(move |b| *b > a).map(move |b| (a, b)))
    {
        let mut stream = Stream::new();
        stream.push([html(&source[..first])]);
        stream.push([html(&source[first..second])]);
        assert_eq!(stream.shows(MAIN), [clean(&source[..second]).html]);
        stream.restart();
        stream.push([html(&source[second..])]);
        assert_eq!(stream.shows(MAIN), [source]);
    }
}

#[test]
fn replaced_html_forgets_what_was_open() {
    let mut stream = Stream::new();
    stream.push([html("<b>old<").id("h")]);
    stream.push([html("new").id("h").with("data.op", "replace"), html("er").id("h")]);
    assert_eq!(stream.shows(MAIN), ["newer"]);
}

#[test]
fn a_restart_does_not_bring_back_what_was_open_in_deleted_html() {
    let mut stream = Stream::new();
    stream.push([html("old<").id("h"), op("delete", MAIN, "")]);
    stream.wait(1);
    stream.push([html("new").id("h")]);
    stream.restart();
    stream.push([html("er").id("h")]);
    assert_eq!(stream.shows(MAIN), ["newer"]);
}

#[test]
fn a_long_element_pushed_row_by_row_is_cleaned_a_few_times_over() {
    for numbered in [false, true] {
        let (cleaned, mut stream) = (Arc::new(AtomicUsize::new(0)), Stream::new());
        let (mut counting, counter) = (rules(Limits::default()), cleaned.clone());
        Arc::get_mut(&mut counting).unwrap().clean_html = Box::new(move |source| {
            counter.fetch_add(source.len(), Ordering::Relaxed);
            Ok(clean(source))
        });
        stream.ledger = Ledger::new("s".into(), EPOCH, counting);

        let rows = (0..5_000).map(|row| format!("{row:>100}"));
        let pieces: Vec<_> =
            ["<b>".into()].into_iter().chain(rows).chain(["</b>".into()]).collect();
        let lines = pieces
            .iter()
            .zip(1..)
            .map(|(piece, seq)| html(piece).with("seq", numbered.then_some(seq)));
        stream.push(lines);
        stream.push([html("!").with("seq", numbered.then_some(pieces.len() + 1))]);

        assert!(stream.shows(MAIN) == [pieces.concat() + "!"]);
        assert!(cleaned.load(Ordering::Relaxed) < 4 * pieces.concat().len());
    }
}
