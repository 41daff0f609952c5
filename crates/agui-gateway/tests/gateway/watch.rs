//! Handshakes, resuming and liveness.

use std::time::Instant;

use agui_gateway::Gateway;
use futures_util::{SinkExt, StreamExt, stream};
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

use crate::{
    harness::*,
    viewer::{TRANSPORTS, Transport, Viewer, socket},
};

const SIDE: &str = "chat:details:main";

async fn plain_sse(stream: &Stream<'_>, position: &str) -> Viewer {
    let request = stream.server.get(&format!("/agui/watch?stream={}&slot={MAIN}", stream.id));
    Viewer::follow(request.bearer_auth(&stream.token).header("last-event-id", position)).await
}

#[tokio::test]
async fn only_the_slots_of_a_handshake_flow() {
    let server = Server::new().await;
    for transport in TRANSPORTS {
        let stream = server.create().await;
        stream.push(&[op("append", SIDE, "side"), append("main")]).await;
        let mut viewer = stream.watch(transport, json!({ "slots": [MAIN] })).await;
        viewer.sees(MAIN, &["main"]).await;
        assert_eq!((&viewer.heard[0]["type"], viewer.heard.len()), (&json!("init"), 2));
    }
}

#[tokio::test]
async fn a_socket_that_starts_with_no_handshake_gets_no_content() {
    let server = Server::new().await;
    let mut viewer = Viewer::from(socket(&server, &[]).await.unwrap());
    viewer.send(json!({ "type": "ack" })).await;
    let refusal = viewer.next().await.unwrap();
    assert!(string(&refusal["payload"]["message"]).contains("send a `handshake` first"));
    assert_eq!(viewer.next().await, None);
}

#[tokio::test]
async fn a_socket_changes_its_slots_and_survives_a_bad_message() {
    let server = Server::new().await;
    let stream = server.create().await;
    stream.push(&[op("append", SIDE, "early")]).await;
    let mut viewer = stream.watch(Transport::WebSocket, json!({ "slots": [MAIN] })).await;
    viewer.send(json!({ "type": "dance" })).await;
    viewer.next_of("error").await;
    viewer.send(json!({ "type": "handshake", "slots": [SIDE] })).await;
    viewer.sees(SIDE, &["early"]).await;
    stream.push(&[append("unwatched"), op("append", SIDE, " late")]).await;
    viewer.sees(SIDE, &["early late"]).await;
    assert!(viewer.shows(MAIN).is_empty());
}

#[tokio::test]
async fn a_message_past_the_limit_ends_its_socket_by_name() {
    let limits = agui_gateway::Limits { input_bytes: 1_000, ..Default::default() };
    let set_up = |config| Gateway::builder(agui_gateway::Config { limits, ..config });
    let server = Server::with(set_up).await;
    let mut viewer = server.create().await.watch(Transport::WebSocket, json!({})).await;
    viewer.next_of("init").await;
    viewer.send(json!({ "type": "prompt", "text": "x".repeat(1_000) })).await;
    let refusal = viewer.next_of("error").await;
    assert!(string(&refusal["payload"]["message"]).contains("limit of 1000 bytes"));
}

#[tokio::test]
async fn a_flood_of_messages_ends_its_socket_by_name() {
    let server = Server::new().await;
    let stream = server.create().await;
    let mut flooding = socket(&server, &[]).await.unwrap();
    let handshake = json!({ "type": "handshake", "stream": stream.id, "token": stream.token });
    flooding.send(Message::text(handshake.to_string())).await.unwrap();
    let (mut sink, answers) = flooding.split();
    let flood = async {
        let mut acks = stream::repeat(Message::text(r#"{"type":"ack"}"#)).take(4_000).map(Ok);
        _ = sink.send_all(&mut acks).await;
    };
    let texts =
        answers.filter_map(async |message| Some(message.ok()?.into_text().ok()?.to_string()));
    let ((), heard) = tokio::join!(flood, texts.collect::<String>());
    assert!(heard.contains("over the limit of 200 messages a second"), "{heard}");
}

#[tokio::test]
async fn a_plain_client_resumes_by_last_event_id_also_after_a_restart() {
    let server = Server::new().await;
    let stream = server.create().await;
    stream.push(&[append("Rain ")]).await;
    let mut viewer = plain_sse(&stream, "").await;
    viewer.sees(MAIN, &["Rain "]).await;
    stream.push(&[append("by noon.")]).await;

    let server = server.restart(Gateway::builder).await;
    let stream = stream.on(&server);
    let mut resumed = plain_sse(&stream, &viewer.position).await;
    assert_eq!(resumed.next_of("data").await["payload"]["content"], "by noon.");
    for unknown in ["999", "reset"] {
        let mut lost = plain_sse(&stream, unknown).await;
        lost.next_of("reset").await;
        assert_eq!(lost.shows(MAIN), ["Rain by noon."]);
    }
}

#[tokio::test]
async fn a_socket_is_pinged_and_is_dropped_after_45_seconds_with_no_pong() {
    let server = Server::new().await;
    let (stream, started) = (server.create().await, Instant::now());
    let _deaf = stream.watch(Transport::WebSocket, json!({})).await;
    let mut alive = socket(&server, &[]).await.unwrap();
    let handshake = json!({ "type": "handshake", "stream": stream.id, "token": stream.token });
    alive.send(Message::text(handshake.to_string())).await.unwrap();
    let mut pings = 0;
    while pings < 3 {
        pings += usize::from(alive.next().await.unwrap().unwrap().is_ping());
    }
    eventually(async || stream.status().await["viewers"] == 1).await;
    assert!(started.elapsed().as_secs() >= 45);
    stream.push(&[append("Hi")]).await;
    Viewer::from(alive).sees(MAIN, &["Hi"]).await;
}
