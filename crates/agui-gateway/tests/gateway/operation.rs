//! Probes, metrics and draining.

use std::time::Duration;

use agui_gateway::Gateway;
use serde_json::json;

use crate::{
    harness::*,
    runs::{BEGUN, Puppet},
    viewer::Transport,
};

async fn embedded(puppet: &Puppet) -> Server {
    Server::open(tempfile::tempdir().expect("a folder").into(), puppet.set_up()).await
}

#[tokio::test]
async fn metrics_count_what_happens_and_hold_nothing_that_was_said() {
    let puppet = Puppet::new();
    let server = Server::with(puppet.set_up()).await;
    let stream = server.create().await;
    let mut viewer = stream.watch(Transport::Sse, json!({})).await;
    stream.ask("go").await;
    viewer.sees(TRANSCRIPT, &BEGUN).await;
    stream.offer(&[json!({ "type": "nonsense" })]).await.fault(400);

    let all: String = server.nodes.iter().map(Gateway::metrics).collect();
    for line in [
        "agui_ready 1",
        "agui_viewers 1",
        "agui_running 1",
        r#"agui_runs_total{agent="chat",status="running"} 1"#,
        r#"agui_writes_total{kind="input",outcome="stored"} 1"#,
        r#"agui_writes_total{kind="push",outcome="invalid"} 1"#,
    ] {
        assert!(all.lines().any(|it| it == line), "{line} in {all}");
    }
    assert!(!all.contains(&stream.id) && !all.contains("So far"));
}

#[tokio::test]
async fn a_single_node_shows_its_runs_to_their_end_before_it_sends_viewers_away() {
    let puppet = Puppet::new();
    let server = embedded(&puppet).await;
    let (busy, asking) = (server.create().await, server.create().await);
    busy.ask("go").await;
    asking.ask("ask").await;
    let mut viewer = busy.watch(Transport::Sse, json!({})).await;
    viewer.sees(TRANSCRIPT, &BEGUN).await;

    let gateway = server.nodes[0].clone();
    let drained = tokio::spawn(async move { gateway.drain(PATIENCE * 2).await });
    eventually(async || server.get("/agui/ready").answer().await.text == "draining\n").await;
    busy.input(json!({ "type": "prompt", "text": "more" })).await.fault(503);
    puppet.go_on.add_permits(1);
    viewer.sees(TRANSCRIPT, &["> go", "sum: Done", "So far, so good"]).await;
    assert!(string(&viewer.next_of("error").await["payload"]["message"]).contains("reconnect"));
    drained.await.unwrap();

    let next = server.restart(puppet.set_up()).await;
    assert_eq!(asking.on(&next).shows(TRANSCRIPT).await, ["> ask", "Send it?"]);
}

#[tokio::test]
async fn a_run_that_outlasts_the_grace_is_interrupted_and_keeps_its_text() {
    let puppet = Puppet::new();
    let server = embedded(&puppet).await;
    let stream = server.create().await;
    stream.ask("go").await;
    stream.watch(Transport::Sse, json!({})).await.sees(TRANSCRIPT, &BEGUN).await;
    server.nodes[0].drain(Duration::from_millis(10)).await;

    let next = server.restart(puppet.set_up()).await;
    let shown = stream.on(&next).shows(TRANSCRIPT).await;
    assert_eq!(shown, ["> go", "sum: Failed", "So far", "(Interrupted)"]);
}
