use agui_agents::Remote;
use agui_protocol::{Content, RunStatus::*, ToolStatus};
use serde_json::{Value, json};

use crate::{
    chat::{Chat, TRANSCRIPT, Transcript, surface, text},
    server::Server,
};

const PIXEL: &str =
    "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";

async fn answered(chunks: impl IntoIterator<Item = Value>) -> (Server, Chat) {
    let server = Server::start().await;
    let mut chat = Chat::new(Remote::ai_sdk(&server.url).unwrap()).await;
    server.events(chunks.into_iter().chain([json!({ "type": "finish" })]));
    assert_eq!(chat.ask("Go").await, Completed);
    (server, chat)
}

fn say(delta: &str) -> Value {
    json!({ "type": "text-delta", "id": "t", "delta": delta })
}

fn call(id: &str) -> Value {
    json!({ "type": "tool-input-available", "toolCallId": id, "toolName": "pay", "input": {} })
}

#[tokio::test]
async fn sources_and_files_show_and_their_names_stay_text() {
    let source =
        |url, title| json!({ "type": "source-url", "sourceId": "s", "url": url, "title": title });
    let (_, chat) = answered([
        source("https://example.com/a b>", "A](x) *b*"),
        source("javascript:alert(1)", "Trap"),
        json!({ "type": "source-document", "sourceId": "d", "mediaType": "application/pdf", "title": "年报" }),
        json!({ "type": "file", "url": PIXEL, "mediaType": "image/gif" }),
        json!({ "type": "file", "url": "https://example.com/q3.pdf", "mediaType": "application/pdf", "filename": "Q3" }),
    ]).await;
    let sources =
        "1. [A&#93;&#40;x&#41; \\*b\\*](<https://example.com/a%20b%3E>)\n1. Trap\n1. 年报\n";
    assert_eq!(chat.texts(), [sources, "[Q3](<https://example.com/q3.pdf>)"]);
    assert_eq!(
        chat.each(|it| if let Content::Image(image) = it { Some(image.src.clone()) } else { None }),
        [PIXEL]
    );
}

#[tokio::test]
async fn data_parts_become_components_and_a_bad_one_harms_only_itself() {
    let stat = |value| json!({ "type": "data-stat", "id": "a", "data": { "label": "Hits", "value": value } });
    let (server, mut chat) = answered([
        stat(1),
        json!({ "type": "data-table", "data": { "rows": [{ "city": "杭州" }] } }),
        json!({ "type": "data-lineChart", "data": "nonsense" }),
        json!({ "type": "data-action-button", "data": { "label": "Again", "onActions": ["click"] } }),
        json!({ "type": "data-a2ui", "data": surface(json!([text("root", "Surface")])) }),
        stat(2),
    ]).await;
    assert_eq!(chat.props(TRANSCRIPT, "stat"), [json!({ "label": "Hits", "value": 2 })]);
    assert_eq!((chat.props(TRANSCRIPT, "data-table").len(), chat.surfaces().len()), (1, 1));

    let button =
        chat.blocks(TRANSCRIPT).find(|it| json!(it).to_string().contains("Again")).unwrap().clone();
    chat.act(TRANSCRIPT, &button.id, "click", json!({})).await.unwrap();
    chat.end().await;
    let body = server.body(1).await;
    assert_eq!(
        (&body["action"]["name"], &body["messages"][2]["role"]),
        (&json!("click"), &json!("user"))
    );
}

#[tokio::test]
async fn a_step_that_is_reset_leaves_nothing() {
    let (server, mut chat) = answered([
        json!({ "type": "start-step" }),
        say("Wrong"),
        call("c"),
        json!({ "type": "reset-step" }),
        say("Right"),
    ])
    .await;
    assert_eq!((chat.texts(), chat.tools().len()), (vec!["Right".into()], 0));
    chat.ask("More").await;
    assert_eq!(server.body(1).await["messages"][1]["parts"].as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_tools_error_goes_to_the_history_and_not_to_the_page() {
    let (server, mut chat) = answered([
        call("c"),
        json!({ "type": "tool-output-error", "toolCallId": "c", "errorText": "private" }),
    ])
    .await;
    assert!(chat.tools()[0].status == ToolStatus::Failed && !chat.wire().contains("private"));
    chat.ask("More").await;
    assert_eq!(server.body(1).await["messages"][1]["parts"][0]["errorText"], "private");
}

#[tokio::test]
async fn an_approval_keeps_its_signature_from_viewers_and_is_denied_if_the_user_moves_on() {
    let request = json!({ "type": "tool-approval-request", "approvalId": "a", "toolCallId": "c", "signature": "signed" });
    let (server, mut chat) = answered([call("c"), request]).await;
    chat.ask("Never mind").await;
    let part = &server.body(1).await["messages"][1]["parts"][0];
    assert_eq!(part["state"], "output-denied");
    assert_eq!(part["approval"], json!({ "id": "a", "signature": "signed", "approved": false }));
    assert!(chat.questions().is_empty() && !chat.wire().contains("signed"));
}

#[tokio::test]
async fn an_answer_that_hit_the_token_limit_is_not_complete() {
    let (server, mut chat) = answered([]).await;
    server.events([say("Half"), json!({ "type": "finish", "finishReason": "length" })]);
    assert_eq!(chat.ask("More").await, Failed);
    server.events([say("Half").to_string(), "[DONE]".into()]);
    assert_eq!(chat.retry().await, Failed);
    assert_eq!(server.body(1).await["messages"], server.body(2).await["messages"]);
}

#[tokio::test]
async fn a_stray_field_does_not_make_a_part_a_call() {
    let stray =
        json!({ "type": "data-x", "data": 1, "state": "approval-requested", "approval": 5 });
    let (server, mut chat) = answered([stray]).await;
    assert!(chat.questions().is_empty());
    chat.ask("More").await;
    assert_eq!(
        server.body(1).await["messages"][1]["parts"],
        json!([{ "type": "data-x", "data": 1 }])
    );
}

#[tokio::test]
async fn refused_a2ui_goes_back_with_the_next_turn_and_its_retry() {
    let wrong = surface(json!([{ "id": "root", "component": "Text" }]));
    let (server, mut chat) = answered([json!({ "type": "data-a2ui", "data": wrong })]).await;
    assert_eq!(chat.ask("Two").await, Failed);
    (0..2).for_each(|_| server.events([json!({ "type": "finish" })]));
    assert_eq!((chat.retry().await, chat.ask("Three").await), (Completed, Completed));
    for turn in [1, 2] {
        assert_eq!(server.body(turn).await["a2uiErrors"][0]["error"]["surfaceId"], "s");
    }
    assert_eq!(server.body(3).await["a2uiErrors"], Value::Null);
}
