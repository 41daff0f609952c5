use agui_agents::Remote;
use agui_protocol::RunStatus::*;
use serde_json::{Value, json};

use crate::{
    chat::{Chat, TRANSCRIPT, Transcript, surface},
    server::Server,
};

async fn start() -> (Server, Chat) {
    let server = Server::start().await;
    let chat = Chat::new(Remote::a2a(&server.url).unwrap().key("k")).await;
    (server, chat)
}

fn task(state: &str, parts: Value) -> Value {
    let (status, artifacts) = (
        json!({ "state": format!("TASK_STATE_{state}") }),
        json!([{ "artifactId": "a", "parts": parts }]),
    );
    json!({ "id": "t", "contextId": "c", "status": status, "artifacts": artifacts })
}

fn event(state: &str, text: &str) -> Value {
    json!({ "result": { "task": task(state, json!([{ "text": text }])) } })
}

async fn methods(server: &Server) -> Vec<Value> {
    let mut methods = Vec::new();
    for index in 0..server.posts() {
        methods.push(server.body(index).await["method"].take());
    }
    methods
}

#[tokio::test]
async fn a_lost_stream_is_rejoined_with_nothing_doubled() {
    let (server, mut chat) = start().await;
    let parts = |more| json!([{ "text": "One " }, { "data": { "n": 1 } }, { "text": more }]);
    server.events([json!({ "result": { "task": task("WORKING", parts("")) } })]);
    server.events([json!({ "result": { "task": task("WORKING", parts("two ")) } })]);
    server.json(json!({ "error": { "code": -32004, "message": "The task has ended" } }));
    server.json(json!({ "result": task("COMPLETED", parts("two three")) }));
    assert_eq!(chat.ask("Go").await, Completed);
    assert_eq!(chat.texts(), ["One two three", "```json\n{\n  \"n\": 1\n}\n```"]);
    assert_eq!(
        methods(&server).await,
        ["SendStreamingMessage", "SubscribeToTask", "SubscribeToTask", "GetTask"]
    );
}

#[tokio::test]
async fn stop_cancels_the_task_and_the_next_turn_keeps_the_context() {
    let (server, mut chat) = start().await;
    let live = server.live();
    live.events([event("WORKING", "One")]);
    server.json(json!({ "result": task("CANCELED", json!([])) }));
    chat.prompt("Go").await;
    chat.until(|chat| chat.texts() == ["One"]).await;
    chat.stop().await;
    assert_eq!(chat.end().await, Stopped);
    let cancel = server.body(1).await;
    assert_eq!((&cancel["method"], &cancel["params"]["id"]), (&json!("CancelTask"), &json!("t")));
    chat.until(|chat| chat.props(TRANSCRIPT, "task-card")[0]["description"] == "Cancelled").await;

    server.events([
        json!({ "result": { "message": { "messageId": "m", "parts": [{ "text": "Hello" }] } } }),
    ]);
    assert_eq!(chat.ask("Hi").await, Completed);
    let message = &server.body(2).await["params"]["message"];
    assert_eq!((&message["contextId"], &message["taskId"]), (&json!("c"), &Value::Null));
    assert_eq!(chat.texts(), ["One", "Hello"]);
}

#[tokio::test]
async fn after_a_restart_a_retry_rejoins_the_task_and_does_not_run_it_again() {
    let (server, mut chat) = start().await;
    let live = server.live();
    live.events([event("WORKING", "One")]);
    chat.prompt("Go").await;
    chat.until(|chat| chat.texts() == ["One"]).await;
    chat.restart(Remote::a2a(&server.url).unwrap()).await;
    assert_eq!(chat.end().await, Interrupted);
    server.json(json!({ "result": task("COMPLETED", json!([{ "text": "One two" }])) }));
    assert_eq!(chat.retry().await, Completed);
    assert_eq!(methods(&server).await, ["SendStreamingMessage", "GetTask"]);
    assert_eq!(chat.texts(), ["One two"]);
    assert_eq!(
        chat.props(TRANSCRIPT, "task-card").iter().map(|it| &it["status"]).collect::<Vec<_>>(),
        ["failed", "completed"]
    );
}

#[tokio::test]
async fn a_prompt_answers_a_task_that_waits() {
    let (server, mut chat) = start().await;
    server.events([event("INPUT_REQUIRED", "Which city?")]);
    chat.ask("Go").await;
    server.events([event("INPUT_REQUIRED", "Which city?"), event("COMPLETED", "Which city?")]);
    assert_eq!(chat.ask("杭州").await, Completed);
    assert_eq!(server.body(1).await["params"]["message"]["taskId"], "t");
    assert!(chat.questions().is_empty());
}

#[tokio::test]
async fn an_agent_that_cannot_stream_is_polled() {
    let (server, mut chat) = start().await;
    server.card.lock().unwrap()["capabilities"] = json!({});
    server.json(event("SUBMITTED", ""));
    server.json(json!({ "result": task("COMPLETED", json!([{ "text": "Done" }])) }));
    assert_eq!(chat.ask("Go").await, Completed);
    assert_eq!(
        (methods(&server).await, chat.texts()),
        (vec![json!("SendMessage"), json!("GetTask")], vec!["Done".into()])
    );
}

#[tokio::test]
async fn a_card_chooses_the_path_and_the_extension_but_never_the_host() {
    let ((server, mut chat), elsewhere) = (start().await, Server::start().await);
    let extension = "https://a2ui.org/a2a-extension/a2ui/v0.9";
    server.card.lock().unwrap()["supportedInterfaces"][0]["url"] =
        format!("{}/rpc", elsewhere.url).into();
    server.card.lock().unwrap()["capabilities"]["extensions"] = json!([{ "uri": extension }]);
    server.events([event("COMPLETED", "Here")]);
    assert_eq!(chat.ask("Go").await, Completed);
    let post = server.post(0).await;
    assert_eq!((post.path.as_str(), elsewhere.posts()), ("/rpc", 0));
    assert_eq!(
        ["authorization", "a2a-version", "a2a-extensions"].map(|it| &post.headers[it]),
        ["Bearer k", "1.0", extension]
    );
    assert!(post.body["params"]["message"]["metadata"]["a2uiClientCapabilities"].is_object());
}

#[tokio::test]
async fn refused_a2ui_goes_back_once_with_the_next_message() {
    let (server, mut chat) = start().await;
    let wrong = surface(json!([{ "id": "root", "component": "Text" }]));
    let part = json!({ "data": wrong, "mediaType": "application/a2ui+json" });
    server.events([json!({ "result": { "task": task("COMPLETED", json!([part])) } })]);
    (0..2).for_each(|_| server.events([event("COMPLETED", "Hello")]));
    for prompt in ["One", "Two", "Three"] {
        assert_eq!(chat.ask(prompt).await, Completed);
    }
    let parts = server.body(1).await["params"]["message"]["parts"].take();
    let error = &parts[1]["data"][0]["error"];
    assert_eq!(parts[0]["text"], "Two");
    assert_eq!([&error["code"], &error["surfaceId"]], ["VALIDATION_FAILED", "s"]);
    assert_eq!(server.body(2).await["params"]["message"]["parts"], json!([{ "text": "Three" }]));
}
