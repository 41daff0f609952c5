//! A bad line is refused with its number, its field and the fix, and untidy input is not bad.

use agui_protocol::Code;
use serde_json::{Value, json};

use crate::harness::*;

fn stream_with_content() -> Stream {
    let mut stream = Stream::new();
    stream.push([append(MAIN, "kept").id("a"), html("<b>open").id("h")]);
    stream
}

/// Lines that change everything that a refusal must take back.
fn good_lines() -> Vec<Value> {
    vec![
        append(MAIN, " more").id("a"),
        html("</b>").id("h"),
        op("insert", MAIN, "first").with("data.position", "a"),
        append(SIDE, "new slot").with("seq", 1),
        append(SIDE, "early").with("seq", 3),
    ]
}

#[test]
fn a_bad_field_is_named_with_its_line_and_fix_and_nothing_of_the_push_applies() {
    let good = || append(MAIN, "x");
    let image = |content| append(MAIN, content).with("data.format", "image/png;base64");
    for (line, field, fix) in [
        (json!({}), "type", "send a frame"),
        (json!({ "type": "reset" }), "type", "use data, end, error"),
        (json!({ "type": "data" }), "payload", "give an object"),
        (frame(json!("Hi")), "payload", "give an object"),
        (frame(json!({ "kind": "video" })), "payload.kind", "use slot, text, reasoning"),
        (frame(json!({ "kind": "slot", "op": "delete" })), "payload.slot", "domain:type:id"),
        (frame(json!({ "kind": "text" })), "payload.content", "give the content"),
        (frame(json!({ "kind": "tool" })), "payload.name", "give the tool's name"),
        (frame(json!({ "kind": "permission" })), "payload.title", "say what"),
        (tool("sum", "busy"), "payload.status", "use pending, running"),
        (say("x").with("meta.seq", -1), "meta.seq", "whole number"),
        (json!({ "slot": MAIN }), "data", "give an object"),
        (good().with("slot", "summary"), "slot", "domain:type:id"),
        (good().with("slot", "a::c"), "slot", "a part is empty"),
        (good().with("seq", 0), "seq", "from 1"),
        (good().with("seq", "2"), "seq", "whole number"),
        (good().with("data.op", "add"), "data.op", "use append, replace, insert or delete"),
        (good().with("data.op", ()), "data.op", "use append"),
        (good().with("data.content", 5), "data.content", "put it in quotes"),
        (good().with("data.format", ()), "data.format", "use text/plain"),
        (good().with("data.format", "image/svg+xml;base64"), "data.format", "use text/plain"),
        (good().with("data.format", "text/javascript"), "data.format", "not allowed"),
        (good().with("data.dependsOn", json!([1])), "data.dependsOn", "give block ids"),
        (good().id(""), "data.id", "use 1 to 256 bytes"),
        (image("data:image/png;base64,iVBO"), "data.content", "no `data:` prefix"),
        (image("PHN2Zy8+"), "data.content", "not a PNG"),
        (op("insert", MAIN, "x").with("data.position", "z"), "position", "name a block"),
        (html("x").id("a"), "format", "use another id"),
    ] {
        let fault = stream_with_content().refuse(good_lines().into_iter().chain([line]));
        assert_eq!((fault.line, fault.field.as_deref()), (Some(6), Some(field)), "{fault}");
        assert!(fault.message.starts_with(&format!("line 6: `{field}`: ")), "{fault}");
        assert!(fault.message.contains(fix), "{fault}");
        assert!((400..500).contains(&fault.code.status()), "{fault}");
    }
}

#[test]
fn a_line_that_is_no_json_object_is_named_counting_blank_lines() {
    for (line, fix) in [
        (&b"{\"type\":"[..], "send one whole JSON object per line"),
        (b"{} {}", "send one whole JSON object per line"),
        (b"[{\"type\":\"end\"}]", "send one JSON object per line"),
        (b"{\"type\":\"\xcf\xfa\xca\xdb\"}", "send UTF-8"),
    ] {
        let fault =
            Stream::new().refuse_bytes(&[body([say("Hi")]).as_bytes(), b"\r\n", line].concat());
        assert_eq!((fault.code, fault.line), (Code::Invalid, Some(3)));
        assert!(fault.message.contains(fix), "{fault}");
    }
    assert!(Stream::new().refuse_bytes(b"\n \n").message.contains("the push is empty"));
}

#[test]
fn a_refused_push_uses_up_no_number_and_no_key() {
    let (mut stream, good) = (stream_with_content(), body(good_lines()));
    let bad = good.clone() + &body([html("x").id("a")]);
    stream.offer(Some("k"), bad.as_bytes()).unwrap_err();
    let receipt = stream.offer(Some("k"), good.as_bytes()).unwrap();
    assert_eq!((receipt.parked, receipt.repeats), (1, 0));
    assert_eq!(stream.shows(MAIN), ["first", "kept more", "<b>open</b>"]);
}

#[test]
fn a_refusal_brings_back_what_the_push_had_deleted() {
    let bad = op("insert", MAIN, "x").with("data.position", "z");
    for destructive in
        [op("replace", MAIN, "x"), op("delete", MAIN, ""), op("delete", MAIN, "").id("a"), end()]
    {
        assert_eq!(stream_with_content().refuse([destructive, bad.clone()]).line, Some(2));
    }
}

#[test]
fn an_error_never_echoes_a_large_input() {
    let large = "长".repeat(10_000);
    for path in ["slot", "data.op", "data.format", "data.id", "run"] {
        assert!(Stream::new().refuse([append(MAIN, "x").with(path, &*large)]).message.len() < 500);
    }
}

#[test]
fn a_bom_crlf_blank_lines_and_letter_case_change_nothing() {
    let tidy = body([append(MAIN, "销售"), tool("sum", "running"), say("Hi"), end()]);
    let state_after = |body: &str| {
        let mut stream = Stream::new();
        stream.offer(None, body.as_bytes()).unwrap();
        stream.state()
    };
    let shouted = ["append", "text/plain", "running", "end", "tool"]
        .iter()
        .fold(tidy.clone(), |body, word| body.replace(word, &word.to_uppercase()));
    for untidy in [
        format!("\u{feff}{tidy}"),
        tidy.replace('\n', "\r\n"),
        tidy.replace('\n', " \n\n\t\n  "),
        tidy.trim_end().into(),
        tidy.replace("text/plain", "text/plain; charset=UTF-8"),
        shouted,
    ] {
        assert_eq!(state_after(&untidy), state_after(&tidy), "{untidy}");
    }
}

#[test]
fn a_producer_writes_only_to_its_own_domains() {
    let mut stream = Stream::new();
    assert_eq!(stream.refuse([append("agui:runs:main", "x")]).code, Code::Forbidden);

    stream.ask("Hi");
    stream.producer.domains = Some(vec!["finance".into()]);
    stream.push([append("finance:summary:q3", "mine")]);
    for foreign in [append(MAIN, "x"), say("x"), op("delete", TRANSCRIPT, ""), end()] {
        let fault = stream.refuse([foreign]);
        assert!(fault.code == Code::Forbidden && fault.message.contains("write to: finance"));
    }
}
