//! Readers that are slow, by request or by fault.

use agui_gateway::{Agent, AgentError, Gateway, Prompt, Ui};
use serde_json::json;

use crate::{
    harness::*,
    viewer::{TRANSPORTS, Transport},
};

#[tokio::test]
async fn a_stalled_reader_slows_no_one_and_gets_a_snapshot_in_place_of_its_backlog() {
    const SIDE: &str = "chat:details:main";
    const ROUNDS: usize = 24;
    let server = Server::new().await;
    let stream = server.create().await;
    let mut stalled = Vec::new();
    for transport in TRANSPORTS {
        stalled.push(stream.watch(transport, json!({})).await);
        stalled.last_mut().unwrap().next_of("init").await;
    }
    let mut quick = stream.watch(Transport::Sse, json!({ "slots": [MAIN] })).await;

    // It takes this much to fill the sockets' buffers and then the ring.
    let (filler, mut text) = ("x".repeat(1 << 20), String::new());
    for round in 0..ROUNDS {
        let word = format!("{round} ");
        stream.push(&[op("replace", SIDE, &filler), append(&word)]).await;
        text += &word;
        quick.sees(MAIN, &[&text]).await;
    }
    for viewer in &mut stalled {
        viewer.sees(MAIN, &[&text]).await;
        let large = viewer.heard.iter().filter(|frame| frame["payload"]["slot"] == SIDE).count();
        assert!(viewer.count("reset") > 0 && large < ROUNDS - 4, "{large} were queued for it");
    }
}

#[tokio::test]
async fn a_rate_is_honoured_by_merging() {
    let server = Server::new().await;
    for transport in TRANSPORTS {
        let (stream, started) = (server.create().await, std::time::Instant::now());
        let mut viewer = stream.watch(transport, json!({ "maxChunkRate": 2 })).await;
        for _ in 0..40 {
            stream.push(&[append("销")]).await;
        }
        viewer.sees(MAIN, &[&"销".repeat(40)]).await;
        let allowed = 1 + started.elapsed().as_millis() / 499;
        assert!(viewer.count("data") as u128 <= allowed, "{}", viewer.count("data"));
    }
}

#[tokio::test]
async fn an_agent_sees_which_slots_are_watched_and_throttled() {
    struct Census;

    impl Agent for Census {
        async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
            let audience = ui.slot(MAIN).audience();
            ui.slot(MAIN).replace().text(format!("{} {}", audience.watching, audience.throttled));
            Ok(())
        }
    }

    let server = Server::with(|config| Gateway::builder(config).agent("chat", Census)).await;
    let stream = server.create().await;
    let slow = stream.watch(Transport::Sse, json!({ "slots": [MAIN], "throttled": [MAIN] })).await;
    let _elsewhere = stream.watch(Transport::Sse, json!({ "slots": [TRANSCRIPT] })).await;
    let mut viewer = stream.watch(Transport::WebSocket, json!({ "slots": [MAIN] })).await;
    eventually(async || stream.status().await["viewers"] == 3).await;
    for (throttle, census) in [(true, "2 2"), (false, "2 1")] {
        viewer.send(json!({ "type": "backpressure", "slot": MAIN, "throttle": throttle })).await;
        viewer.send(json!({ "type": "prompt", "text": "Who?" })).await;
        viewer.sees(MAIN, &[census]).await;
    }
    drop(slow);
    let alone = json!({ "watching": 1, "throttled": 0 });
    eventually(async || stream.status().await["slots"][MAIN] == alone).await;
}
