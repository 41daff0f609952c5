//! What was taken back before a token was made does not reach its holder.

use agui_gateway::{Config, Gateway};
use serde_json::{Value, json};

use crate::{
    harness::*,
    viewer::{TRANSPORTS, Viewer},
};

const NOTES: &str = "chat:notes:main";

/// Writes `retracted` and takes it back in each way that there is. Gives a token made afterwards.
async fn retract(stream: &Stream<'_>) -> String {
    let data = |payload| json!({ "type": "data", "payload": payload });
    let block = |op: &str, id: &str, content: &str| {
        let format = "text/plain";
        data(
            json!({ "kind": "slot", "slot": MAIN, "op": op, "id": id, "format": format, "content": content }),
        )
    };
    let stat = |action: &str, value: &str| {
        let (props, options) =
            (json!({ "label": "Total", "value": value }), json!({ "slot": MAIN }));
        data(json!({
            "kind": "agui", "action": action, "componentId": "total", "componentType": "stat",
            "props": props, "options": options,
        }))
    };
    for frame in [
        op("append", NOTES, "retracted"),
        block("append", "a", "retracted"),
        block("append", "b", "retracted"),
        stat("mount", "retracted"),
        block("delete", "a", ""),
        block("replace", "b", "stands"),
        stat("update", "12"),
        op("replace", NOTES, "stands"),
    ] {
        assert_eq!(stream.push(&[frame]).await["errors"], Value::Null);
    }
    stream.issue(json!({})).await
}

async fn recording(stream: &Stream<'_>, token: &str) -> String {
    let answer = stream.server.get(&stream.path("/recording")).bearer_auth(token).answer().await;
    assert_eq!(answer.status, 200);
    answer.text
}

#[tokio::test]
async fn no_cursor_brings_it_back() {
    let server = Server::new().await;
    let stream = server.create().await;
    let token = retract(&stream).await;
    stream.push(&[op("append", NOTES, " still")]).await;
    for (transport, through) in TRANSPORTS.into_iter().flat_map(|it| [(it, 0), (it, 1), (it, 3)]) {
        let handshake = json!({ "stream": stream.id, "through": through });
        let mut viewer = Viewer::connect(&server, transport, Some(&token), handshake).await;
        viewer.sees(NOTES, &["stands still"]).await;
        while viewer.shows(MAIN).is_empty() {
            viewer.next().await.unwrap();
        }
        assert_eq!(viewer.shows(MAIN)[0], "stands");
        assert!(!json!(viewer.heard).to_string().contains("retracted"), "{:#?}", viewer.heard);
    }
}

#[tokio::test]
async fn a_fresh_token_resumes_text_that_has_only_grown() {
    let server = Server::new().await;
    let stream = server.create().await;
    let through = stream.push(&[append("Rain ")]).await["seq"].clone();
    stream.push(&[append("by noon.")]).await;
    let token = stream.issue(json!({})).await;
    let handshake = json!({ "stream": stream.id, "through": through });
    let mut viewer = Viewer::connect(&server, TRANSPORTS[0], Some(&token), handshake).await;
    assert_eq!(viewer.next_of("data").await["payload"]["content"], "by noon.");
    assert_eq!(viewer.count("reset"), 0);
}

#[tokio::test]
async fn a_fresh_token_resumes_html_that_was_open() {
    let server = Server::new().await;
    let stream = server.create().await;
    let html = |content: &str| {
        let mut frame = op("append", NOTES, content);
        frame["data"]["format"] = "text/html".into();
        frame
    };
    let through = stream.push(&[html("<p>Rain ")]).await["seq"].clone();
    stream.push(&[html("by noon.</p>")]).await;
    let token = stream.issue(json!({})).await;
    let handshake = json!({ "stream": stream.id, "through": through });
    let mut viewer = Viewer::connect(&server, TRANSPORTS[0], Some(&token), handshake).await;
    let edit = &viewer.next_of("data").await["payload"];
    assert_eq!(
        (&edit["keep"], &edit["content"]),
        (&json!("<p>Rain ".len()), &json!("by noon.</p>"))
    );
    assert_eq!(viewer.count("reset"), 0);
}

#[tokio::test]
async fn a_recording_has_the_history_since_its_token() {
    let server = Server::new().await;
    let stream = server.create().await;
    let token = retract(&stream).await;
    stream.push(&[op("replace", NOTES, "passing")]).await;
    stream.push(&[op("replace", NOTES, "last")]).await;

    let late = recording(&stream, &token).await;
    assert!(!late.contains("retracted"), "{late}");
    assert!(["stands", "passing", "last"].iter().all(|it| late.contains(it)), "{late}");
    for earlier in [SECRET, &stream.token] {
        assert_eq!(recording(&stream, earlier).await.matches("retracted").count(), 4);
    }
}

#[tokio::test]
async fn the_inspector_opens_the_past() {
    let server = Server::with(|config| Gateway::builder(Config { inspect: true, ..config })).await;
    let stream = server.create().await;
    let token = retract(&stream).await;
    assert!(recording(&stream, &token).await.contains("retracted"));
}
