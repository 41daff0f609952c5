//! The kinds of Redis that operators have: with TLS and users, with replicas, and in shards.

use std::{process::Command, sync::Arc};

use agui_gateway::{ClusterConfig, Config, Gateway};
use futures_util::future::join_all;
use serde_json::json;

use super::pair;
use crate::{
    harness::*,
    redis::{Redis, free_port},
    viewer::Transport,
};

fn refusal(cluster: ClusterConfig) -> String {
    let config = Config { cluster, ..Config::new("unused") };
    Gateway::builder(config).open().err().expect("a refusal").to_string()
}

/// The rules that the manual gives for agui's user.
fn access_rules() -> String {
    let mut lines = include_str!("../../../../../docs/deployment.md").lines();
    let line = lines.find(|line| line.starts_with("ACL SETUSER")).expect("the manual's rules");
    line.replace("PASSWORD", "hunter2")
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn tls_and_a_user_with_the_manuals_rights_work_and_wrong_ones_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=redis \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let made =
        Command::new("openssl").args(request.split_whitespace()).current_dir(&folder).output();
    assert!(made.unwrap().status.success());
    let (port, path) = (free_port(), folder.path().display());
    let files = format!("--tls-cert-file {path}/cert.pem --tls-key-file {path}/key.pem");
    let redis =
        Arc::new(Redis::with(&format!("--tls-port {port} --tls-auth-clients no {files}")).await);
    redis.ask::<()>(&access_rules());
    let with = |password: &str| ClusterConfig {
        redis: format!("rediss://agui:{password}@127.0.0.1:{port}/3").parse().ok(),
        redis_ca: Some(folder.path().join("cert.pem")),
        ..redis.config()
    };

    let set_up = |config| Gateway::builder(Config { cluster: with("hunter2"), ..config });
    let (a, b) = pair(&redis, set_up).await;
    let stream = a.create().await;
    let mut viewer = stream.on(&b).watch(Transport::Sse, json!({})).await;
    let text = "销".repeat(400_000);
    for _ in 0..4 {
        stream.on(&b).push(&[op("replace", MAIN, &text)]).await;
    }
    viewer.sees(MAIN, &[&text]).await;
    assert_eq!(
        b.get("/agui/streams").bearer_auth(SECRET).answer().await.json()[0]["id"],
        stream.id
    );
    stream.delete().await;
    a.nodes[0].drain(Default::default()).await;
    assert_eq!(redis.ask::<Vec<redis::Value>>("ACL LOG"), [], "nothing was denied");

    let wrong = refusal(with("hunter3"));
    assert!(wrong.contains(&format!("127.0.0.1:{port}")) && !wrong.contains("hunter"), "{wrong}");
    assert!(wrong.contains("password"), "{wrong}");
    let untrusted = refusal(ClusterConfig { redis_ca: None, ..with("hunter2") });
    assert!(untrusted.contains("certificate"), "{untrusted}");
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_redis_that_is_missing_or_from_a_newer_release_stops_the_start() {
    let redis = Redis::new().await;
    redis.ask::<()>("HSET agui:store version 2 key k");
    assert!(refusal(redis.config()).contains("format version 2"));
    redis.kill();
    assert!(refusal(redis.config()).contains(&format!("Redis at 127.0.0.1:{}", redis.port)));
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn with_replicas_asked_for_nothing_is_acknowledged_until_they_have_it() {
    let primary = Arc::new(Redis::new().await);
    let replica = Arc::new(Redis::with(&format!("--replicaof 127.0.0.1 {}", primary.port)).await);
    let set_up = |mut config: Config| {
        config.cluster.redis_replicas = 1;
        Gateway::builder(config)
    };
    let node = Server::on_redis(&primary, 1, set_up).await;
    let stream = node.create().await;
    replica.kill();
    let lines = [append("copied")];
    let mut push = Box::pin(stream.push(&lines));
    let waits = primary.info("cmdstat_wait:calls=");
    tokio::select! {
        _ = &mut push => panic!("acknowledged with no replica"),
        () = eventually(async || primary.info("cmdstat_wait:calls=") > waits + 1) => {}
    }
    replica.start().await;
    push.await;

    primary.kill();
    replica.ask::<()>("REPLICAOF NO ONE");
    let next = Server::on_redis(&replica, 1, Gateway::builder).await;
    assert_eq!(stream.on(&next).shows(MAIN).await, ["copied"]);
}

/// Three shards, and a replica of the first.
async fn redis_cluster() -> Vec<Arc<Redis>> {
    let buses = [(); 4].map(|()| free_port());
    let start = async |bus| {
        let cluster = "--cluster-enabled yes --cluster-node-timeout 2000";
        Arc::new(Redis::with(&format!("{cluster} --cluster-port {bus}")).await)
    };
    let servers = join_all(buses.map(start)).await;
    for (server, slots) in servers.iter().zip(["0 5460", "5461 10922", "10923 16383"]) {
        server.ask::<()>(&format!("CLUSTER ADDSLOTSRANGE {slots}"));
    }
    for server in &servers[1..] {
        server.ask::<()>(&format!("CLUSTER MEET 127.0.0.1 {} {}", servers[0].port, buses[0]));
    }
    let all_say =
        |words: &str, command| servers.iter().all(|it| it.ask::<String>(command).contains(words));
    eventually(async || all_say("cluster_state:ok", "CLUSTER INFO")).await;
    let first: String = servers[0].ask("CLUSTER MYID");
    servers[3].ask::<()>(&format!("CLUSTER REPLICATE {first}"));
    eventually(async || all_say("slave", "CLUSTER NODES")).await;
    servers
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn streams_spread_over_a_redis_cluster_and_outlast_its_failover() {
    let servers = redis_cluster().await;
    let (a, b) = pair(&servers[0], Gateway::builder).await;
    let streams = join_all((0..40).map(|_| a.create())).await;
    let on_b: Vec<_> = streams.iter().map(|stream| stream.on(&b)).collect();
    let mut viewers = join_all(on_b.iter().map(|it| it.watch(Transport::Sse, json!({})))).await;
    for (stream, viewer) in on_b.iter().zip(&mut viewers) {
        stream.push(&[chunk(1, "before")]).await;
        viewer.sees(MAIN, &["before"]).await;
    }
    assert!(servers[..3].iter().all(|it| !it.ask::<Vec<String>>("KEYS *:log:*").is_empty()));
    let listed = b.get("/agui/streams").bearer_auth(SECRET).answer().await.json();
    assert_eq!(listed.as_array().unwrap().len(), 40);

    let written = servers[0].info("master_repl_offset:");
    eventually(async || servers[3].info("slave_repl_offset:") >= written).await;
    servers[0].kill();
    for (stream, viewer) in on_b.iter().zip(&mut viewers) {
        eventually(async || stream.offer(&[chunk(2, " after")]).await.status == 200).await;
        viewer.sees(MAIN, &["before after"]).await;
    }

    on_b[0].delete().await;
    let channel = format!("PUBSUB SHARDCHANNELS *{}", on_b[0].id);
    eventually(async || servers[1..].iter().all(|it| it.ask::<Vec<String>>(&channel).is_empty()))
        .await;
    on_b[1].push(&[chunk(3, "!")]).await;
    viewers[1].sees(MAIN, &["before after!"]).await;
}
