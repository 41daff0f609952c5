use std::assert_matches;

use agui_agents::Remote;
use agui_protocol::{Content, Progress, RunStatus::*, ToolStatus};
use serde_json::{Value, json};

use crate::{
    chat::{Chat, TRANSCRIPT, Transcript, surface, text},
    server::Server,
};

async fn start() -> (Server, Chat) {
    let server = Server::start().await;
    let chat = Chat::new(Remote::ag_ui(&server.url).unwrap()).await;
    (server, chat)
}

fn finished(outcome: Value) -> Value {
    json!({ "type": "RUN_FINISHED", "outcome": outcome })
}

fn run(server: &Server, events: impl IntoIterator<Item = Value>) {
    server.events(
        [json!({ "type": "RUN_STARTED" })].into_iter().chain(events).chain([finished(Value::Null)]),
    );
}

fn say(id: &str, delta: &str) -> Value {
    json!({ "type": "TEXT_MESSAGE_CHUNK", "messageId": id, "delta": delta })
}

fn call(id: &str, name: &str, delta: &str) -> Value {
    json!({ "type": "TOOL_CALL_CHUNK", "toolCallId": id, "toolCallName": name, "parentMessageId": "m", "delta": delta })
}

fn result(id: &str, content: &str) -> Value {
    json!({ "type": "TOOL_CALL_RESULT", "messageId": format!("{id}-result"), "toolCallId": id, "content": content })
}

fn interrupt(server: &Server, interrupts: Value) {
    server.events([finished(json!({ "type": "interrupt", "interrupts": interrupts }))]);
}

fn roles(body: &Value) -> Vec<&str> {
    body["messages"].as_array().unwrap().iter().map(|it| it["role"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn text_after_parallel_calls_shows_below_them_and_unknown_events_are_skipped() {
    let (server, mut chat) = start().await;
    let unknown = json!({ "type": "HOLOGRAM", "delta": 3 });
    let system = json!({ "type": "TEXT_MESSAGE_CHUNK", "messageId": "x", "role": "system", "delta": "private" });
    run(
        &server,
        [
            say("m", "One. "),
            call("a", "f", "{"),
            unknown,
            call("a", "f", "}"),
            call("b", "g", "{}"),
            say("m", "Two."),
            system,
            result("b", "2"),
            result("a", "1"),
        ],
    );
    assert_eq!(chat.ask("Go").await, Completed);
    let order = chat.each(|content| match content {
        Content::Tool(tool) => Some(tool.name.clone()),
        other => other.text().map(Into::into),
    });
    assert_eq!(order, ["One. ", "f", "g", "Two."]);

    run(&server, [say("m", "The same id again.")]);
    chat.ask("More").await;
    assert_eq!(chat.texts(), ["One. ", "Two.", "The same id again."]);
    let body = server.body(1).await;
    assert_eq!(roles(&body), ["user", "assistant", "tool", "tool", "system", "user"]);
    assert_eq!(body["messages"][1]["content"], "One. Two.");
}

#[tokio::test]
async fn a_patch_applies_whole_or_not_at_all() {
    let (server, mut chat) = start().await;
    let delta = |delta| json!({ "type": "STATE_DELTA", "delta": delta });
    let add = |path, value| json!({ "op": "add", "path": path, "value": value });
    run(
        &server,
        [
            delta(json!([add("/a", 1), { "op": "shuffle" }])),
            delta(json!([add("/b", 2), add("/no/c", 3)])),
            say("m", "Done"),
        ],
    );
    assert_eq!(chat.ask("Go").await, Completed);
    assert_eq!(chat.state("main"), Some(json!({ "a": 1 })));

    let doubling = (0..60).map(|n| json!({ "op": "copy", "from": "", "path": format!("/{n}") }));
    run(&server, [delta(doubling.collect())]);
    assert_eq!(chat.ask("Again").await, Failed);
    assert_eq!(chat.state("main"), Some(json!({ "a": 1 })));
}

#[tokio::test]
async fn steps_subagents_and_activities_show_and_none_spins_after_a_stop() {
    let (server, mut chat) = start().await;
    let step = |kind, name| json!({ "type": kind, "stepName": name });
    let subagent = |kind, id| json!({ "type": kind, "subagentRunId": id, "name": id, "result": 7, "message": "private" });
    let live = server.live();
    live.events([
        step("STEP_STARTED", "Search"),
        subagent("SUBAGENT_STARTED", "finder"),
        subagent("SUBAGENT_FINISHED", "finder"),
        subagent("SUBAGENT_STARTED", "judge"),
        subagent("SUBAGENT_ERROR", "judge"),
        step("STEP_FINISHED", "Search"),
        step("STEP_STARTED", "Write"),
        json!({ "type": "ACTIVITY_SNAPSHOT", "messageId": "a", "activityType": "Stat", "content": { "label": "Hits", "value": 1 } }),
        json!({ "type": "ACTIVITY_DELTA", "messageId": "a", "activityType": "Stat", "patch": [{ "op": "replace", "path": "/value", "value": 2 }] }),
        call("c", "slow", "{}"),
        say("m", "So far"),
    ]);
    chat.prompt("Go").await;
    chat.until(|chat| chat.texts() == ["So far"]).await;
    assert_eq!(chat.props(TRANSCRIPT, "stat"), [json!({ "label": "Hits", "value": 2 })]);
    chat.stop().await;
    assert_eq!(chat.end().await, Stopped);
    live.closed().await;
    let steps = json!([{ "title": "Search", "status": "completed" }, { "title": "Write", "status": "failed" }]);
    chat.until(|chat| chat.props(TRANSCRIPT, "steps")[0]["steps"] == steps).await;
    let outcomes: Vec<_> = chat.tools().iter().map(|tool| tool.status).collect();
    assert_eq!(outcomes, [ToolStatus::Done, ToolStatus::Failed, ToolStatus::Stopped]);
    assert!(!chat.wire().contains("private"));

    chat.ask("Go on").await;
    let body = server.body(1).await;
    assert_eq!(roles(&body), ["user", "assistant", "tool", "user"]);
    assert_eq!(body["messages"][1]["content"], "So far");
}

#[tokio::test]
async fn a_snapshot_of_the_messages_shows_only_what_is_new() {
    let (server, mut chat) = start().await;
    let calls =
        json!([{ "id": "c", "type": "function", "function": { "name": "f", "arguments": "{}" } }]);
    let messages = json!([
        { "id": "old", "role": "assistant", "content": "From another day" },
        { "id": "u", "role": "user", "content": "Go" },
        { "id": "stored", "role": "assistant", "content": "Streamed", "toolCalls": calls },
        { "id": "r", "role": "tool", "toolCallId": "c", "content": "ok" },
        { "id": "n", "role": "assistant", "content": "Never streamed" },
    ]);
    let snapshot = json!({ "type": "MESSAGES_SNAPSHOT", "messages": messages });
    run(&server, [say("m", "Streamed"), snapshot.clone(), snapshot]);
    assert_eq!(chat.ask("Go").await, Completed);
    assert_eq!(chat.texts(), ["Streamed", "Never streamed"]);
    assert_eq!(
        json!(chat.tools()),
        json!([{ "name": "f", "status": "done", "args": {}, "result": "ok" }])
    );
    chat.ask("More").await;
    assert_eq!(
        server.body(1).await["messages"].as_array().unwrap()[..5],
        messages.as_array().unwrap()[..]
    );
}

#[tokio::test]
async fn a_run_resumes_once_every_interrupt_is_answered_also_after_a_restart() {
    let (server, mut chat) = start().await;
    let schema = json!({ "type": "object", "properties": { "pin": { "type": "string", "format": "password" } } });
    interrupt(
        &server,
        json!([
            { "id": "a", "reason": "input", "message": "Your PIN?", "responseSchema": schema },
            { "id": "b", "reason": "confirm" },
            { "id": "c", "reason": "confirm", "expiresAt": "2020-01-01T08:00:00+08:00" },
        ]),
    );
    chat.ask("Pay").await;
    assert_eq!(chat.reply(json!({ "pin": "hunter2" })).await, Completed);
    chat.restart(Remote::ag_ui(&server.url).unwrap()).await;
    chat.reply(json!({ "approved": false })).await;
    assert_eq!(server.posts(), 1);
    assert_eq!(chat.reply(json!({ "approved": true })).await, Failed);
    run(&server, [say("m", "Paid")]);
    assert_eq!(chat.retry().await, Completed);
    let resume = json!([
        { "interruptId": "a", "status": "resolved", "payload": { "pin": "hunter2" } },
        { "interruptId": "b", "status": "cancelled" },
        { "interruptId": "c", "status": "cancelled" },
    ]);
    assert_eq!([&server.body(1).await["resume"], &server.body(2).await["resume"]], [&resume; 2]);
    assert!(!chat.wire().contains("hunter2"));
}

#[tokio::test]
async fn a_new_prompt_cancels_an_interrupt_and_stops_a_resumed_run() {
    let (server, mut chat) = start().await;
    interrupt(&server, json!([{ "id": "a", "reason": "confirm" }]));
    chat.ask("Pay").await;
    interrupt(&server, json!([{ "id": "b", "reason": "confirm" }]));
    chat.ask("Pay less").await;
    assert_eq!(
        server.body(1).await["resume"],
        json!([{ "interruptId": "a", "status": "cancelled" }])
    );
    assert_eq!(
        chat.blocks(TRANSCRIPT).find(|it| it.content.asks()).unwrap().state,
        Progress::Stopped
    );

    let live = server.live();
    live.events([json!({ "type": "RUN_STARTED" }), say("m", "Paying")]);
    chat.act(TRANSCRIPT, &chat.questions()[0], "submit", json!({ "approved": true }))
        .await
        .unwrap();
    chat.until(|chat| chat.texts() == ["Paying"]).await;
    run(&server, [say("m", "All right")]);
    assert_eq!(chat.ask("Wait").await, Completed);
    assert!(chat.transcript().ends_with("Stopped.\n\nAll right"), "{chat}");
    assert!(!chat.transcript().contains("[Retry]"), "{chat}");
    assert_eq!(server.body(3).await["resume"], Value::Null);
}

#[tokio::test]
async fn a_retry_repeats_no_tool_and_no_prompt() {
    let (server, mut chat) = start().await;
    server.events([call("c", "charge", "{}"), result("c", "ok"), say("n", "Char")]);
    assert_eq!(chat.ask("Pay").await, Failed);
    run(&server, [say("n", "Charged")]);
    assert_eq!(chat.retry().await, Completed);
    assert_eq!(roles(&server.body(1).await), ["user", "assistant", "tool"]);
}

#[tokio::test]
async fn a2ui_comes_as_an_activity_or_a_result_and_its_action_goes_back() {
    let (server, mut chat) = start().await;
    let button = json!({ "id": "root", "component": "Button", "child": "t", "action": { "event": { "name": "book" } } });
    let operations =
        |label| json!({ "a2ui_operations": surface(json!([button, text("t", label)])) });
    let activity = |content| json!({ "type": "ACTIVITY_SNAPSHOT", "messageId": "a", "activityType": "a2ui-surface", "content": content });
    run(
        &server,
        [
            activity(json!({ "status": "building" })),
            activity(operations("Draft")),
            activity(operations("First")),
        ],
    );
    chat.ask("Offer").await;
    assert!(
        matches!(&chat.surfaces()[..], [only] if only.contains("First")) && chat.tools().is_empty()
    );

    run(&server, [call("c", "offer", "{}"), result("c", &operations("Second").to_string())]);
    chat.act(TRANSCRIPT, "s", "book", json!({ "sourceComponentId": "root" })).await.unwrap();
    assert_eq!(chat.end().await, Completed);
    let body = server.body(1).await;
    assert_eq!(body["forwardedProps"]["a2uiAction"]["userAction"]["sourceComponentId"], "root");
    assert_eq!(body["messages"][1]["toolCalls"][0]["function"]["name"], "log_a2ui_event");
    assert_matches!(&chat.surfaces()[..], [only] if only.contains("Second"));
}

#[tokio::test]
async fn a_call_of_render_a2ui_shows_as_it_streams_and_gets_its_verdict() {
    let (server, mut chat) = start().await;
    let root = json!({ "id": "root", "component": "Column", "children": ["a", "b"] });
    let arguments =
        json!({ "surfaceId": "s", "components": [root, text("a", "Early \"}]")] }).to_string();
    let live = server.live();
    live.events([call("c", "render_a2ui", &arguments[..arguments.len() - 2])]);
    run(&server, [say("n", "Sorry")]);
    chat.prompt("Offer").await;
    chat.until(|chat| chat.surfaces().concat().contains("Early")).await;
    live.events([
        call("c", "render_a2ui", "]}"),
        finished(json!({ "type": "success", "pendingToolCallIds": ["c"] })),
    ]);
    drop(live);
    assert_eq!(chat.end().await, Completed);
    let verdict = server.body(1).await["messages"][2]["content"].to_string();
    assert!(verdict.contains("Error") && verdict.contains("/components/b"), "{verdict}");
}

#[tokio::test]
async fn a_finished_run_ends_though_its_server_keeps_the_connection() {
    let (server, mut chat) = start().await;
    let live = server.live();
    live.events([say("m", "Done"), finished(Value::Null)]);
    assert_eq!(chat.ask("Go").await, Completed);
}
