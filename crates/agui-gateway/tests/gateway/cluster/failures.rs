//! Nodes that die or leave, and a Redis that goes away or forgets.

use std::{fs, path::Path, time::Duration};

use agui_gateway::Gateway;
use serde_json::json;

use super::pair;
use crate::{
    harness::*,
    redis::Redis,
    runs::{BEGUN, Puppet},
    viewer::Transport,
};

const FINISHED: [&str; 3] = ["> go", "sum: Done", "So far, so good"];

async fn readiness(server: &Server) -> u16 {
    server.get("/agui/ready").answer().await.status
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_dead_nodes_run_is_interrupted_once_its_lease_has_expired() {
    let (puppet, redis) = (Puppet::new(), Redis::new().await.into());
    let (a, b) = pair(&redis, puppet.set_up()).await;
    let stream = a.create().await;
    let run = stream.ask("go").await;
    let there = stream.on(&b);
    let mut viewer = there.watch(Transport::Sse, json!({})).await;
    viewer.sees(TRANSCRIPT, &BEGUN).await;

    a.nodes[0].close();
    assert_eq!(there.status().await["runs"]["chat"]["status"], "running");
    redis.outlive(1).await;
    viewer.sees(TRANSCRIPT, &["> go", "sum: Failed", "So far", "(Interrupted)"]).await;
    assert_eq!(puppet.handles().len(), 1, "nothing reruns by itself");

    puppet.go_on.add_permits(1);
    there.input(json!({ "type": "retry", "run": run })).await.json();
    eventually(async || there.status().await["runs"]["chat"]["status"] == "completed").await;
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_push_for_a_dead_nodes_stream_waits_for_the_lease_and_knows_its_keys() {
    let (a, b) = pair(&Redis::new().await.into(), Gateway::builder).await;
    let stream = a.create().await;
    let push = async |stream: &Stream<'_>, key: &str| {
        let request = stream.pushing().header("idempotency-key", key).body(body(&[append(key)]));
        request.answer().await.json()
    };
    let first = push(&stream, "a").await;
    a.nodes[0].close();
    let (redis, there) = (a.redis.as_ref().unwrap(), stream.on(&b));
    eventually(async || redis.ask::<Vec<String>>("PUBSUB CHANNELS *:inbox").len() == 1).await;
    redis.end_leases_in(1_000);
    assert_eq!(push(&there, "a").await, first);
    push(&stream.on(&b), "b").await;
    assert_eq!(stream.on(&b).shows(MAIN).await, ["ab"]);
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn while_redis_is_away_writes_are_refused_and_then_all_goes_on() {
    let (puppet, redis) = (Puppet::new(), Redis::new().await.into());
    let (a, b) = pair(&redis, puppet.set_up()).await;
    let stream = a.create().await;
    let there = stream.on(&b);
    stream.ask("go").await;
    let mut viewer = there.watch(Transport::WebSocket, json!({})).await;
    viewer.sees(TRANSCRIPT, &BEGUN).await;

    redis.end_leases_in(2_000);
    redis.kill();
    eventually(async || [readiness(&a).await, readiness(&b).await] == [503, 503]).await;
    puppet.go_on.add_permits(1);
    for end in [&stream, &there] {
        assert_eq!(end.offer(&[append("refused")]).await.fault(503)["code"], "unavailable");
        end.input(json!({ "type": "stop" })).await.fault(503);
        assert_eq!(end.server.get("/agui/health").answer().await.status, 200);
    }
    // Long enough for both leases to run out, which must not cost the run.
    tokio::time::sleep(Duration::from_secs(2)).await;
    redis.start().await;
    viewer.sees(TRANSCRIPT, &FINISHED).await;
    eventually(async || [readiness(&a).await, readiness(&b).await] == [200, 200]).await;
    there.push(&[append("taken")]).await;
    viewer.sees(MAIN, &["taken"]).await;
    assert_eq!(viewer.count("error"), 0);
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_full_redis_refuses_writes_and_still_serves_reads_and_deletions() {
    let redis = Redis::new().await.into();
    let node = Server::on_redis(&redis, 1, Gateway::builder).await;
    let (stream, old) = (node.create().await, node.create().await);
    stream.push(&[append("kept")]).await;
    redis.ask::<()>("CONFIG SET maxmemory 1");
    stream.offer(&[append(" lost")]).await.fault(503);
    assert_eq!(stream.shows(MAIN).await, ["kept"]);
    old.delete().await;
    redis.ask::<()>("CONFIG SET maxmemory 0");
    stream.push(&[append("!")]).await;
    assert_eq!(stream.shows(MAIN).await, ["kept!"]);
}

fn copy_files(from: &Path, to: &Path) {
    for file in fs::read_dir(from).expect("a folder").flatten() {
        fs::copy(file.path(), to.join(file.file_name())).expect("a copy");
    }
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_page_that_saw_what_a_failover_has_lost_gets_a_snapshot() {
    let redis = Redis::new().await.into();
    let (a, b) = pair(&redis, Gateway::builder).await;
    let stream = a.create().await;
    stream.push(&[append("kept")]).await;
    let (files, lagging) =
        (redis.folder.path().join("appendonlydir"), tempfile::tempdir().unwrap());
    copy_files(&files, lagging.path());
    let seq = stream.push(&[append(" lost")]).await["seq"].clone();
    let there = stream.on(&b);
    let mut viewer = there.watch(Transport::Sse, json!({})).await;
    let epoch = viewer.next_of("init").await["payload"]["epoch"].clone();
    viewer.sees(MAIN, &["kept lost"]).await;

    redis.kill();
    copy_files(lagging.path(), &files);
    redis.start().await;
    viewer.next_of("error").await;
    for seq in 1..4 {
        eventually(async || there.offer(&[chunk(seq, " new")]).await.status == 200).await;
    }
    // The seq that the page is at exists again, and means something else.
    let handshake = json!({ "epoch": epoch, "cursors": { MAIN: seq } });
    let mut viewer = there.watch(Transport::Sse, handshake).await;
    viewer.sees(MAIN, &["kept new new new"]).await;
    assert!(viewer.count("reset") > 0);
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn tokens_and_cookies_outlast_a_redis_that_has_lost_everything() {
    let redis = Redis::with("--appendonly no").await.into();
    let old = Server::on_redis(&redis, 1, Gateway::builder).await;
    let visit = old.get("/").answer().await;
    redis.kill();
    redis.start().await;
    eventually(async || redis.ask("EXISTS agui:store")).await;

    let new = Server::on_redis(&redis, 1, Gateway::builder).await;
    let cookie = visit.header("set-cookie").unwrap().split(';').next().unwrap();
    assert_eq!(new.get("/").header("cookie", cookie).answer().await.json(), visit.json());
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_draining_node_sends_its_viewers_on_hands_streams_over_and_finishes_its_runs() {
    let (puppet, redis) = (Puppet::new(), Redis::new().await.into());
    let (a, b) = pair(&redis, puppet.set_up()).await;
    let (busy, idle) = (a.create().await, a.create().await);
    busy.ask("go").await;
    let mut viewer = busy.watch(Transport::WebSocket, json!({})).await;
    viewer.sees(TRANSCRIPT, &BEGUN).await;

    let gateway = a.nodes[0].clone();
    let drained = tokio::spawn(async move { gateway.drain(Duration::from_secs(60)).await });
    assert!(string(&viewer.next_of("error").await["payload"]["message"]).contains("reconnect"));
    assert_eq!(readiness(&a).await, 503);
    let mut viewer = busy.on(&b).watch(Transport::WebSocket, json!({})).await;

    idle.on(&b).ask("ask").await;
    assert!(b.nodes[0].metrics().contains("agui_streams_written 1\n"));
    assert!(!drained.is_finished());
    puppet.go_on.add_permits(1);
    viewer.sees(TRANSCRIPT, &FINISHED).await;
    drained.await.unwrap();
    assert_eq!(redis.ask::<Vec<String>>("KEYS *:lease").len(), 1, "nobody waits for its lease");
    busy.on(&b).push(&[append("on")]).await;
}
