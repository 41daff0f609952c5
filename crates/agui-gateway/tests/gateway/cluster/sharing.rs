//! Nodes that are all well.

use agui_gateway::{Agent, AgentError, Gateway, Prompt, Ui};
use futures_util::future::join_all;
use serde_json::json;

use super::pair;
use crate::{
    harness::*,
    redis::Redis,
    runs::{BEGUN, Puppet},
    viewer::{TRANSPORTS, Transport},
};

#[tokio::test]
#[ignore = "needs Redis"]
async fn an_answer_and_a_stop_reach_the_agent_on_another_node() {
    let (puppet, redis) = (Puppet::new(), Redis::new().await.into());
    let (a, b) = pair(&redis, puppet.set_up()).await;
    let stream = a.create().await;
    let there = stream.on(&b);
    let mut viewer = there.watch(Transport::WebSocket, json!({})).await;

    there.ask("ask").await;
    viewer.sees(TRANSCRIPT, &["> ask", "Send it?"]).await;
    let answer = json!({ "type": "event", "name": "submit", "slot": TRANSCRIPT, "blockId": "q",
        "data": { "approved": true }, "key": "once" });
    let answers = join_all([&there, &stream, &there].map(|it| it.input(answer.clone()))).await;
    assert!(answers.iter().all(|it| it.json() == answers[0].json()));
    viewer.sees(TRANSCRIPT, &["> ask", "Send it?", "true"]).await;

    there.ask("go").await;
    viewer.sees(TRANSCRIPT, &[&["> ask", "Send it?", "true"][..], &BEGUN].concat()).await;
    there.input(json!({ "type": "stop" })).await.json();
    eventually(async || puppet.living() == 0).await;
    assert_eq!(puppet.handles().len(), 2, "each run ran on one node");
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn nodes_that_race_for_a_new_stream_lose_no_push() {
    let (a, b) = pair(&Redis::new().await.into(), Gateway::builder).await;
    for round in 0..10 {
        // An owner's stream comes to exist at its first write.
        let id = format!("{:024}.main", round);
        let on = |server| Stream { server, id: id.clone(), token: SECRET.into() };
        let (ends, chunks) =
            ([on(&a), on(&b)], (1..=20).map(|seq| [chunk(seq, &format!("{seq} "))]));
        let chunks: Vec<_> = chunks.collect();
        join_all(ends.iter().cycle().zip(&chunks).map(|(end, chunk)| end.push(chunk))).await;
        let text: String = (1..=20).map(|seq| format!("{seq} ")).collect();
        assert_eq!([ends[0].shows(MAIN).await, ends[1].shows(MAIN).await], [[&*text], [&*text]]);
    }
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn large_pushes_and_checkpoints_reach_a_following_node() {
    let (a, b) = pair(&Redis::new().await.into(), Gateway::builder).await;
    let stream = a.create().await;
    stream.ask("Hi").await;
    let there = stream.on(&b);
    let mut viewer = there.watch(Transport::Sse, json!({})).await;
    for round in 0..12 {
        let text = format!("{round}{}", "销".repeat(100_000));
        there.push(&[op("replace", MAIN, &text)]).await;
        viewer.sees(MAIN, &[&text]).await;
    }
    there.ask("Again").await;
    let mut events = there.events(SECRET).await;
    for text in ["Hi", "Again"] {
        assert_eq!(events.next_of("prompt").await["text"], text);
    }
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_node_reads_a_stream_once_and_holds_two_connections() {
    let redis = Redis::new().await.into();
    let (a, b) = pair(&redis, Gateway::builder).await;
    let streams = join_all((0..100).map(|_| a.create())).await;
    let on_b: Vec<_> = streams.iter().map(|stream| stream.on(&b)).collect();
    let _one_each = join_all(on_b.iter().map(|it| it.watch(Transport::Sse, json!({})))).await;
    let (reads, crowd) = (redis.info("cmdstat_xrange:calls="), TRANSPORTS.repeat(25));
    assert_eq!(reads, 100);

    let mut crowd = join_all(crowd.into_iter().map(|it| on_b[0].watch(it, json!({})))).await;
    join_all(crowd.iter_mut().map(|viewer| viewer.next_of("init"))).await;
    for _ in 0..20 {
        streams[0].push(&[append("x")]).await;
    }
    let text = "x".repeat(20);
    for viewer in &mut crowd {
        viewer.sees(MAIN, &[&text]).await;
    }
    assert_eq!(redis.info("cmdstat_xrange:calls="), reads);
    assert_eq!(redis.info("connected_clients:"), 2 * 2 + 1);
}

struct Counter;

impl Agent for Counter {
    async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
        let count = |slot| ui.slot(slot).audience().watching;
        ui.slot(MAIN).text(format!("{} and {}", count(MAIN), count("chat:unseen:main")));
        Ok(())
    }
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn an_agent_counts_the_viewers_of_another_node() {
    let set_up = |config| Gateway::builder(config).agent("chat", Counter);
    let (a, b) = pair(&Redis::new().await.into(), set_up).await;
    let stream = a.create().await;
    let mut viewer = stream.on(&b).watch(Transport::Sse, json!({ "slots": [MAIN] })).await;
    eventually(async || stream.status().await["viewers"] == 1).await;
    stream.ask("Who?").await;
    viewer.sees(MAIN, &["1 and 0"]).await;
    drop(viewer);
    eventually(async || stream.status().await["viewers"] == 0).await;
}

#[tokio::test]
#[ignore = "needs Redis"]
async fn a_stream_that_nobody_uses_leaves_memory_and_its_channel() {
    let redis = Redis::new().await.into();
    let node = Server::on_redis(&redis, 1, Gateway::builder).await;
    node.get("/").answer().await.json();
    let channels = || redis.ask::<Vec<String>>("PUBSUB CHANNELS *:stream:*");
    eventually(async || channels().is_empty()).await;
    assert!(node.nodes[0].metrics().contains("agui_streams 0\n"));
    assert_eq!(redis.ask::<Vec<String>>("KEYS *:head:*"), [""; 0], "a visit stores nothing");
}
