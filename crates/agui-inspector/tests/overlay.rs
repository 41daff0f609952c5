//! The overlay's logic, fed as its script feeds it.

use agui_inspector::Inspector;
use serde_json::{Value, json};

const STREAM: &str = "s";
const MAIN: &str = "chat:summary:main";
/// When the inspector opens.
const START: f64 = 1_000_000.0;

struct Overlay(Inspector);

impl Overlay {
    /// On a live page with an element for each of these slots.
    fn on(slots: &[&str]) -> Self {
        Self::among(slots.iter().map(|slot| json!({ "slot": slot, "stream": STREAM })).collect())
    }

    fn among(places: Value) -> Self {
        let mut overlay = Self(Inspector::open());
        overlay.look(places);
        overlay.0.scrolled(0.0, 260.0, 260.0);
        overlay
    }

    fn look(&mut self, places: Value) {
        let connections = json!([{ "stream": STREAM, "state": "live" }]);
        self.0.look(&json!({ "connections": connections, "places": places }).to_string(), START);
    }

    /// The gateway answers with these frames, and a report that has `news` in it.
    fn hears(&mut self, news: Value, frames: impl IntoIterator<Item = String>) {
        let mut report = json!({ "epoch": 1, "now": START as u64, "isBehind": false, "agents": [],
            "gaps": [], "remarks": [] });
        news.as_object().into_iter().flatten().for_each(|(key, it)| report[key] = it.clone());
        self.0.report(STREAM, &report.to_string(), START, START + 1.0);
        frames.into_iter().for_each(|frame| self.0.log(STREAM, &frame));
        self.0.settle(STREAM, None);
    }

    fn act(&mut self, name: &str, value: &str) {
        self.0.act(name, value, START);
    }

    /// The text of each element that follows `start` and ends at `end`.
    fn texts(&mut self, start: &str, end: &str) -> Vec<String> {
        let mut html = self.0.render(START + 100.0);
        while self.0.is_busy() {
            html = self.0.render(START + 100.0);
        }
        let text = |part: &str| {
            let part = part.split(end).next().unwrap_or_default().replace("<code>", "");
            let part = part.replace("</code>", "");
            let pieces = part.split('<').filter_map(|piece| Some(piece.split_once('>')?.1.trim()));
            pieces.filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" | ")
        };
        html.split(start).skip(1).map(text).collect()
    }

    fn findings(&mut self) -> Vec<String> {
        self.act("tab", "Findings");
        self.texts("<li ", "</p>")
    }

    fn rows(&mut self) -> Vec<String> {
        self.act("tab", "Frames");
        self.texts(r#"role="option""#, "<svg")
    }

    /// Each row's seq, if it has one, and its status.
    fn statuses(&mut self) -> Vec<String> {
        self.act("tab", "Frames");
        self.texts(r#"role="option""#, "</i>")
    }

    fn text_at(&mut self, seq: u64) -> String {
        self.act("travel", &seq.to_string());
        let snapshot: Value =
            serde_json::from_str(&self.0.snapshot(MAIN).expect("a past")).expect("JSON");
        snapshot["blocks"][0]["content"].as_str().unwrap_or_default().into()
    }
}

fn append(slot: &str, prev: u64, seq: u64, text: &str) -> String {
    let meta = json!({ "streamId": STREAM, "seq": seq, "prev": prev, "ts": START as u64 + seq });
    let payload = json!({ "kind": "slot", "slot": slot, "op": "append", "id": "b",
        "format": "text/plain", "content": text, "by": "push:default" });
    json!({ "meta": meta, "type": "data", "payload": payload }).to_string()
}

fn reset(seq: u64, text: &str) -> String {
    let block = json!({ "id": "b", "format": "text/plain", "content": text, "by": "push:default" });
    let payload = json!({ "slot": MAIN, "part": 1, "parts": 1, "blocks": [block] });
    json!({ "meta": { "streamId": STREAM, "seq": seq, "ts": 1 }, "type": "reset", "payload": payload })
        .to_string()
}

/// A frame for each letter.
fn letters(text: &str) -> Vec<String> {
    text.chars().zip(0..).map(|(it, at)| append(MAIN, at, at + 1, &it.to_string())).collect()
}

#[test]
fn a_frame_has_the_times_of_its_commit_its_arrival_and_its_paint() {
    let mut overlay = Overlay::on(&[MAIN]);
    overlay.0.received(STREAM, &append(MAIN, 0, 1, "a"), START + 5.0);
    overlay.0.painted(STREAM, 1.0, START + 21.0);
    overlay.hears(json!({}), letters("a"));
    let row = "1 | painted | chat:summary:main | append | a | 00:16:40.001 | +4 ms | +20 ms";
    assert_eq!(overlay.rows(), [row]);
}

#[test]
fn the_gateways_clock_may_be_far_from_the_pages() {
    let mut overlay = Overlay::on(&[MAIN]);
    overlay.0.received(STREAM, &append(MAIN, 0, 1, "a"), START + 60_005.0);
    overlay.hears(json!({ "now": START as u64 - 60_000 }), letters("a"));
    assert!(overlay.rows()[0].ends_with("00:17:40.001 | +4 ms"), "{:?}", overlay.rows());
}

#[test]
fn merges_repeats_gaps_snapshots_and_throttling_each_have_their_word() {
    let mut overlay = Overlay::on(&[MAIN]);
    for (prev, seq) in [(0, 2), (0, 2), (3, 4)] {
        overlay.0.received(STREAM, &append(MAIN, prev, seq, "x"), START + 10.0);
    }
    overlay.0.received(STREAM, &reset(4, "abcd"), START + 11.0);
    overlay.look(json!([{ "slot": MAIN, "stream": STREAM, "isThrottled": true }]));
    overlay.0.received(STREAM, &append(MAIN, 4, 5, "e"), START + 12.0);
    overlay.hears(json!({}), letters("abcdef"));
    let frames = ["1 | merged", "2 | received", "3 | snapshot", "4 | snapshot", "5 | throttled"];
    let wanted = [&["throttled"], &frames[..], &["6 | in flight", "repeat", "gap"]].concat();
    assert_eq!(overlay.statuses(), wanted);
}

#[test]
fn the_filter_takes_words_exclusions_seqs_and_problems() {
    let mut overlay = Overlay::on(&[MAIN]);
    let stray = append("other:a:b", 0, 4, "销售 Rain");
    overlay.hears(json!({}), letters("xyz").into_iter().chain([stray]));
    for (text, wanted) in [("RAIN 销售", "4"), ("append -other -y", ""), ("#2", "2"), ("z", "3")]
    {
        overlay.act("text", text);
        let seqs: Vec<_> = overlay.statuses().iter().map(|row| row[..1].to_owned()).collect();
        assert_eq!(seqs.concat(), wanted, "{text}");
    }
    overlay.act("text", "");
    overlay.act("problems", "");
    assert_eq!(overlay.statuses(), ["4 | no element"]);
    overlay.look(
        json!([{ "slot": MAIN, "stream": STREAM }, { "slot": "other:a:b", "stream": STREAM }]),
    );
    assert!(overlay.statuses().is_empty());
}

#[test]
fn a_slip_in_a_name_is_told_from_a_slot_that_is_meant_to_differ() {
    let mut overlay = Overlay::on(&["sales:summary:main", "sales:quarter:q3"]);
    let frames = [append("sales:sumamry:main", 0, 1, "x"), append("sales:quarter:q4", 0, 2, "x")];
    overlay.hears(json!({}), frames);
    let findings = overlay.findings();
    let starts = [
        "Misspelt slot | Frames go to sales:sumamry:main, but the element asks for sales:summary:main.",
        "No element | sales:quarter:q4 gets frames",
        "No frames | sales:quarter:q3 has an element",
    ];
    assert_eq!(findings.len(), 3);
    assert!(findings.iter().zip(starts).all(|(it, start)| it.starts_with(start)), "{findings:?}");
}

#[test]
fn what_is_wrong_on_the_page_is_named() {
    let mut overlay = Overlay::among(json!([
        { "slot": "a:b:c", "stream": "other" },
        { "slot": MAIN, "stream": STREAM, "missing": ["risk-card"], "isHidden": true },
        { "slot": "a:b:d", "stream": STREAM, "kind": "route", "app": "risk" },
        { "slot": "a:b:d", "stream": STREAM, "kind": "bypassed", "app": "review" },
    ]));
    overlay.hears(json!({}), [append(MAIN, 0, 1, "x"), append("a:b:d", 0, 2, "x")]);
    let findings = overlay.findings();
    let titles: Vec<_> = findings.iter().filter_map(|it| it.split(" | ").next()).collect();
    let wanted =
        ["No connection", "Missing component", "No element", "Hidden element", "Routed elsewhere"];
    assert_eq!(titles, wanted);
    assert!(findings[2].ends_with("It is routed to risk, which is not mounted or has none."));
}

#[test]
fn a_refusal_is_counted_stays_text_and_can_be_cleared() {
    let mut overlay = Overlay::on(&[]);
    let remark = |number| json!({ "number": number, "ts": 5, "kind": "refused", "text": "<img>" });
    overlay.hears(json!({ "remarks": [remark(1), remark(2)] }), []);
    let findings = overlay.findings();
    assert!(findings[0].ends_with("&lt;img&gt;. | 2 times, last at 00:00:00.005"), "{findings:?}");
    assert!(overlay.0.query(STREAM.into(), None).contains(r#""remark":2"#));
    overlay.act("clear", "");
    assert!(overlay.findings().is_empty());
}

#[test]
fn the_past_is_reached_from_either_side_and_starts_at_a_checkpoint() {
    let mut overlay = Overlay::on(&[MAIN]);
    overlay.hears(json!({}), letters("abcd"));
    assert_eq!([3, 4, 1, 0, 2].map(|seq| overlay.text_at(seq)), ["abc", "abcd", "a", "", "ab"]);

    overlay.hears(json!({ "isBehind": true }), [reset(9, "new"), append(MAIN, 9, 11, "er")]);
    assert_eq!([2, 10, 11].map(|seq| overlay.text_at(seq)), ["new", "new", "newer"]);
    assert_eq!(overlay.statuses(), ["11 | in flight"]);
}

#[test]
fn a_new_log_under_the_same_id_starts_afresh() {
    let mut overlay = Overlay::on(&[MAIN]);
    overlay.hears(json!({}), letters("abcd"));
    overlay.hears(json!({ "epoch": 2 }), letters("x"));
    assert_eq!((overlay.rows().len(), overlay.text_at(4)), (1, "x".into()));
}

#[test]
fn keys_move_through_a_list_of_which_only_the_rows_in_view_are_rendered() {
    let mut overlay = Overlay::on(&[MAIN]);
    overlay.hears(json!({}), letters(&"x".repeat(500)));
    assert_eq!(overlay.statuses().len(), 10);
    for (key, seq) in [("ArrowUp", 500), ("PageUp", 490), ("Home", 1), ("ArrowDown", 2)] {
        assert!(overlay.0.key(key));
        let selected = overlay.texts(r#"aria-selected="true""#, "</span>");
        assert_eq!(selected, [seq.to_string()], "{key}");
    }
    assert!(overlay.0.key("Enter") && overlay.0.key("Escape") && !overlay.0.key("Escape"));
    assert_eq!(overlay.0.past(), Some(json!({ MAIN: 2 }).to_string()));
}

#[test]
fn past_its_memory_it_forgets_the_oldest_frames_but_not_what_they_did() {
    let mut overlay = Overlay::on(&[MAIN]);
    let template = append(MAIN, 0, 123_456_789, "x");
    overlay
        .hears(json!({}), (1..=200_001).map(|seq| template.replace("123456789", &seq.to_string())));
    overlay.act("tab", "Frames");
    assert!(overlay.0.render(START).contains("150,000 rows, after seq 50,001"));
    let lengths = [199_000, 0, 123_457, 60_000, 60_001].map(|seq| overlay.text_at(seq).len());
    assert_eq!(lengths, [199_000, 50_001, 123_457, 60_000, 60_001]);
}
