//! What both commands make of a file that is untidy, cut off or wrong.

use serde_json::json;

use crate::{agui, check, chunk, fixture, lines, plain, recording, text};

#[test]
fn a_bom_crlf_and_blank_lines_change_nothing() {
    for clean in [fixture("version-1.agui"), lines([chunk(1, "Rain "), chunk(2, "soon")])] {
        let untidy = format!("\u{feff}\r\n{}  \r\n", clean.replace('\n', "\r\n\r\n"));
        for run in [check, text] as [fn(String) -> _; 2] {
            let expected = run(clean.clone());
            assert!(expected.is_ok && expected.err.is_empty(), "{expected:?}");
            assert_eq!(run(untidy.clone()), expected);
            assert_eq!(run(clean.trim_end().into()), expected);
        }
    }
}

#[test]
fn a_file_that_is_cut_off_in_its_last_line_plays_up_to_there_and_says_so() {
    let files = [
        (recording(&[plain("Rain "), plain("中午 \u{1}")]), 3),
        (lines([chunk(1, "Rain "), json!({ "meta": { "ts": -1.5e3 }, "type": "end" })]), 2),
    ];
    for (file, number) in files {
        let last = file.trim_end().rfind('\n').unwrap() + 1;
        let find = |part: &str| file[last..].find(part).map(|at| last + at + part.len());
        let in_character = find("中").map(|end| end - 1);
        let ends = [Some(last + 1), find("\"ts\""), find(":-"), find("\\u0"), in_character];
        for end in ends.into_iter().flatten().chain([file.len() - 2]) {
            let cut = &file.as_bytes()[..end];
            let (played, said) = (text(cut), format!("-, line {number}: the file is cut off"));
            assert_eq!((played.is_ok, played.out.trim()), (true, "── a:b:c ──\nRain"));
            assert!(played.err.starts_with(&format!("warning: {said}")), "{played:?}");
            assert!(check([cut, b"\r\n\n"].concat()).err.starts_with(&format!("error: {said}")));
        }
    }
}

#[test]
fn a_recording_that_is_cut_off_between_lines_says_so() {
    let file = recording(&[plain("Rain "), plain("soon")]);
    let played = text(file.split_inclusive('\n').take(2).collect::<String>());
    let warning = "warning: -, line 2: the file is cut off after this line, at seq 1 of 2\n";
    assert_eq!((played.is_ok, &*played.err), (true, warning));
}

#[test]
fn any_other_bad_line_is_named_by_number_and_cause() {
    let recorded = recording(&[plain("One"), plain("Two"), plain("Three")]);
    let pushed = lines([chunk(1, "One"), chunk(2, "One"), chunk(3, "Two"), chunk(4, "Three")]);
    let too_deep = "[".repeat(200);
    for (file, right, wrong, cause) in [
        (&recorded, r#""Two"}}"#, r#""Tw"#, "not JSON (EOF while parsing a string"),
        (
            &recorded,
            r#""op":"append""#,
            r#""op":"add""#,
            "`payload.op`: `add` is wrong; use append",
        ),
        (&recorded, "a:b:c", "summary", "`payload.slot`: `summary` is wrong; name a slot"),
        (&recorded, r#""Two""#, "2", "`payload.content`: it does not fit the format `text/plain`"),
        (&recorded, r#""by":"run-1""#, r#""by":null"#, "`payload.by`: missing"),
        (&recorded, r#""seq":2,"#, "", "`meta.seq`: missing"),
        (&recorded, r#""type":"data""#, r#""type":"date""#, "`type`: `date` is wrong"),
        (&recorded, r#""Two""#, &too_deep, "not JSON (recursion limit exceeded"),
        (&pushed, r#""Two"}}"#, r#""Tw"#, "not JSON (EOF while parsing a string"),
        (&pushed, "append", "add", "`data.op`: `add` is unknown; use append"),
        (&pushed, "a:b:c", "summary", "`slot`: "),
        (&pushed, r#""Two""#, &too_deep, "nesting is over the limit of 64 levels"),
    ] {
        let mut all: Vec<_> = file.lines().map(String::from).collect();
        all[2] = all[2].replacen(right, wrong, 1);
        let (file, said) = (format!("\n{}", all.join("\n")), format!("error: -, line 4: {cause}"));
        let (played, checked) = (text(&file), check(&file));
        assert!(
            !played.is_ok && played.out.is_empty() && played.err.starts_with(&said),
            "{played:?}"
        );
        assert!(!checked.is_ok && checked.err.starts_with(&said), "{checked:?}");
        assert!(checked.err.contains("has 1 error in"), "no other line is blamed: {checked:?}");
    }
}

#[test]
fn a_file_of_the_wrong_sort_is_refused_whole() {
    let newer = recording(&[]).replace(r#""version":1"#, r#""version":2,"stream":[]"#);
    let utf_16: Vec<_> = "\u{feff}{}\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (file, cause) in [
        (newer.as_bytes(), "line 1: the recording has format version 2, and agui 0."),
        (br#"{"format":"agui-recording","version":1}"#, "line 1: the header is damaged"),
        (b"\n \n", "- is empty"),
        (b"{\n  \"type\": \"end\"\n}", "line 1: the file is one JSON document"),
        (&utf_16, "line 1: the file is UTF-16"),
        (b"{\"slot\":\"\xe9\"}\n", "line 1: not UTF-8"),
    ] {
        for outcome in [check(file), text(file), agui(&["replay"], file)] {
            assert!(!outcome.is_ok && outcome.err.contains(cause), "{outcome:?}");
        }
    }
}

#[test]
fn no_control_character_reaches_the_terminal() {
    const ESCAPES: &str = "\u{1b}]0;x\u{7}\u{9b}2J\u{202e}\u{8}\r";
    let escaped = json!(ESCAPES).to_string().replace('"', "");
    let mut file = fixture("every-kind.jsonl");
    for word in ["cash", "query", "Outlook", "Two spaces", "Fees", "Send", "Name", "Visits", "Ada"]
    {
        file = file.replace(word, &format!("{word}{escaped}"));
    }
    let file = file.replace("&amp;", "&#27;").replace("Risk", "&#x1b;");
    let wrong = lines([json!({ "type": ESCAPES }), json!({ "slot": "a:b:\u{1b}c", "data": {} })]);
    for outcome in [text(&file), check(&file), text(&wrong), check(&wrong)] {
        let printed = outcome.out + &outcome.err;
        let is_harmful = |it: char| it.is_control() && it != '\n' || it == '\u{202e}';
        assert!(!printed.is_empty() && !printed.contains(is_harmful), "{printed:?}");
    }
    assert!(text(&file).out.contains("Ada�]0;x��2J��"));
}
