//! Prompts, Stop, leases, retries and questions.

use agui_protocol::{
    Code, Event, Limits,
    Progress::{Done, Open, Stopped},
    RunStatus,
};
use serde_json::{Value, json};

use crate::harness::*;

fn question() -> Value {
    frame(json!({ "kind": "permission", "id": "q", "title": "Send it?" }))
}

fn answer(approved: bool) -> Value {
    let data = json!({ "approved": approved });
    json!({ "type": "event", "name": "submit", "slot": TRANSCRIPT, "blockId": "q", "data": data })
}

fn lease() -> u64 {
    Limits::default().lease
}

#[test]
fn each_answer_goes_below_its_own_prompt() {
    let mut stream = Stream::new();
    for (prompt, answer) in [("一", "one"), ("two\r\nlines", "two")] {
        stream.ask(prompt);
        stream.push([say(answer), append(MAIN, answer), end()]);
    }
    assert_eq!(stream.shows(TRANSCRIPT), ["> 一", "one", "> two\nlines", "two"]);
    assert_eq!(stream.shows(MAIN), ["one", "two"]);
    assert_eq!(stream.run_status(), RunStatus::Completed);
}

#[test]
fn a_double_click_asks_once() {
    let (mut stream, prompt) = (Stream::new(), json!({ "type": "prompt", "text": "Hi" }));
    let first = stream.input(Some("click"), prompt.clone());
    stream.restart();
    assert_eq!(stream.input(Some("click"), prompt), first);
    assert_eq!((stream.ledger.events().len(), stream.run_status()), (1, RunStatus::Running));
}

#[test]
fn a_blank_prompt_leaves_the_run_alone() {
    let mut stream = Stream::new();
    stream.ask("Hi");
    let fault = stream.input(None, json!({ "type": "prompt", "text": "\u{3000}\n" })).unwrap_err();
    assert_eq!((fault.field.as_deref(), stream.run_status()), (Some("text"), RunStatus::Running));
}

#[test]
fn stop_keeps_the_partial_text_and_tells_the_agent() {
    let mut stream = Stream::new();
    let run = stream.ask("Hi");
    stream.push([tool("sum", "running"), say("So far")]);
    stream.stop();
    stream.stop();
    assert_eq!(stream.shows(TRANSCRIPT), ["> Hi", "sum: Stopped", "So far", "(Stopped)"]);
    assert_eq!(stream.progress(TRANSCRIPT), [Done, Done, Stopped, Open]);
    assert_eq!(stream.ledger.events()[1..], [Event::Stop { agent: "chat".into(), run }]);
}

#[test]
fn after_stop_an_agents_frames_are_refused_until_it_has_ended() {
    let mut stream = Stream::new();
    let run = stream.ask("Hi");
    stream.stop();
    stream.restart();
    assert_eq!(stream.refuse([say("late")]).code, Code::RunEnded);
    stream.push([end(), append(MAIN, "unprompted")]);
    assert_eq!(stream.refuse([say("late").with("meta.run", &*run)]).code, Code::RunEnded);
    assert_eq!(stream.run_status(), RunStatus::Stopped);
}

#[test]
fn stop_can_name_one_agent() {
    let mut stream = Stream::new();
    stream.ask("Hi");
    stream.input(None, json!({ "type": "prompt", "text": "Q3?", "agent": "finance" })).unwrap();
    stream.input(None, json!({ "type": "stop", "agent": "finance" })).unwrap();
    assert!(stream.ledger.running("chat").is_some() && stream.ledger.running("finance").is_none());
}

#[test]
fn late_frames_of_an_old_run_never_reach_the_new_answer() {
    let mut stream = Stream::new();
    let old = stream.ask("First");
    stream.push([say("parked").with("meta.seq", 1)]);
    stream.ask("Second");
    assert_eq!(stream.refuse([say("late").with("meta.run", &*old)]).code, Code::RunEnded);
    stream.push([end().with("meta.run", &*old), say("New").with("meta.seq", 0)]);
    assert_eq!(stream.shows(TRANSCRIPT), ["> First", "(Stopped)", "> Second", "New"]);
    assert_eq!(stream.run_status(), RunStatus::Running);
}

#[test]
fn an_error_frame_fails_the_run_and_its_text_is_not_kept() {
    let mut stream = Stream::new();
    stream.ask("Hi");
    let error = json!({ "type": "error", "payload": { "message": "password=hunter2" } });
    stream.push([tool("sum", "running"), error]);
    assert_eq!(stream.shows(TRANSCRIPT), ["> Hi", "sum: Failed", "(Failed)"]);
    assert!(!stream.state().to_string().contains("hunter2"));
}

#[test]
fn heartbeats_keep_a_lease_and_silence_loses_it() {
    let mut stream = Stream::new();
    stream.ask("Hi");
    stream.push([tool("sum", "running")]);
    stream.wait(lease() - 1);
    stream.push([json!({ "type": "heartbeat" })]);
    stream.wait(lease() - 1);
    assert_eq!(stream.run_status(), RunStatus::Running);
    stream.wait(1);
    assert_eq!(stream.shows(TRANSCRIPT), ["> Hi", "sum: Failed", "(Interrupted)"]);
    assert!(stream.ledger.is_idle());
}

#[test]
fn a_restart_interrupts_the_runs_of_its_own_process_only() {
    for (outside, status) in [(false, RunStatus::Interrupted), (true, RunStatus::Running)] {
        let mut stream = Stream::new();
        stream.outside = outside;
        stream.ask("Hi");
        stream.now += 2 * lease();
        stream.restart();
        assert_eq!(stream.run_status(), status);
    }
}

#[test]
fn a_run_that_ended_early_can_be_retried_once() {
    let mut stream = Stream::new();
    let retry = json!({ "type": "retry", "run": stream.ask("Hi") });
    assert_eq!(stream.input(None, retry.clone()).unwrap_err().code, Code::Conflict);
    stream.stop();
    stream.input(None, retry.clone()).unwrap();
    assert!(
        matches!(stream.ledger.events().last(), Some(Event::Prompt { text, .. }) if text == "Hi")
    );
    assert_eq!(stream.progress(TRANSCRIPT), [Done, Done]);
    assert_eq!(stream.input(None, retry).unwrap_err().code, Code::Conflict);
}

#[test]
fn a_question_waits_for_as_long_as_the_user_takes_and_is_answered_once() {
    let mut stream = Stream::new();
    stream.ask("Hi");
    stream.push([question()]);
    stream.restart();
    stream.wait(10 * lease());
    stream.input(Some("click"), answer(true)).unwrap();
    stream.input(Some("click"), answer(true)).unwrap();
    assert_eq!(stream.input(None, answer(false)).unwrap_err().code, Code::Conflict);
    assert_eq!(stream.shows(TRANSCRIPT), ["> Hi", "Send it? Some(true)"]);
    assert_eq!((stream.ledger.events().len(), stream.run_status()), (2, RunStatus::Running));
}

#[test]
fn an_action_that_is_not_on_offer_is_refused() {
    let mut stream = Stream::new();
    stream.ask("Hi");
    stream
        .push([question(), question().with("payload.id", "hidden").with("payload.dependsOn", "x")]);
    for (path, value) in
        [("name", "delete"), ("blockId", "other"), ("blockId", "hidden"), ("slot", MAIN)]
    {
        let fault = stream.input(None, answer(true).with(path, value)).unwrap_err();
        assert_eq!(fault.code, Code::Forbidden, "{fault}");
    }
    stream.stop();
    assert_eq!(stream.input(None, answer(true)).unwrap_err().code, Code::Conflict);
}
