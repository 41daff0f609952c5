//! Pushes: bad ones, early ones and repeated ones.

use agui_gateway::{Config, Gateway, Limits};
use futures_util::future::join_all;
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::{harness::*, viewer::Transport};

#[tokio::test]
async fn a_bad_line_is_named_and_nothing_of_its_push_applies() {
    let server = Server::new().await;
    let stream = server.create().await;
    let mut viewer = stream.watch(Transport::Sse, json!({})).await;
    let script = json!({ "op": "append", "format": "text/javascript", "content": "x" });
    for (line, field, fix) in [
        ("{\"slot\":".into(), None, "one whole JSON object per line"),
        (op("append", "summary", "x").to_string(), Some("slot"), "domain:type:id"),
        (op("add", MAIN, "x").to_string(), Some("data.op"), "use append, replace"),
        (
            json!({ "slot": MAIN, "data": script }).to_string(),
            Some("data.format"),
            "use text/plain",
        ),
    ] {
        let fault =
            stream.pushing().body(body(&[append("lost")]) + &line).answer().await.fault(400);
        assert_eq!((&fault["line"], fault["field"].as_str()), (&json!(2), field), "{fault}");
        assert!(string(&fault["message"]).contains(fix), "{fault}");
    }
    assert_eq!(stream.push(&[append("whole")]).await["seq"], 1);
    viewer.sees(MAIN, &["whole"]).await;
}

#[tokio::test]
async fn a_push_is_json_lines_whatever_its_content_type() {
    let server = Server::new().await;
    let stream = server.create().await;
    let untidy = format!("\u{feff}{}\r\n\r\n{}", append("销"), append("售"));
    for kind in ["application/json", "application/x-www-form-urlencoded", "text/plain; charset=gbk"]
    {
        stream.pushing().header("content-type", kind).body(untidy.clone()).answer().await.json();
    }
    let pointed = chunk(1, "!").to_string().replace(r#""seq":1"#, r#""seq":1.0"#);
    stream.pushing().body(pointed).answer().await.json();
    assert_eq!(stream.shows(MAIN).await, ["销售销售销售!"]);
}

#[tokio::test]
async fn a_push_to_no_stream_says_how_to_make_one() {
    let server = Server::new().await;
    for id in ["nothing", "a%09b", "%E9%94%80"] {
        let stream = Stream { server: &server, id: id.into(), token: String::new() };
        let fault = stream.offer(&[append("x")]).await.fault(404);
        assert!(string(&fault["message"]).contains("POST /agui/streams"));
    }
}

#[tokio::test]
async fn a_client_that_sends_all_before_it_listens_still_hears_the_refusal() {
    let server = Server::new().await;
    let stream = server.create().await;
    let body = vec![b' '; 24 << 20];
    for (token, status) in [(SECRET, "413"), ("expired", "401")] {
        let (path, length) = (stream.path("/frames"), body.len());
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: x\r\nauthorization: Bearer {token}\r\n\
             content-length: {length}\r\n\r\n"
        );
        let mut socket = TcpStream::connect(server.address).await.unwrap();
        socket.write_all(&[head.as_bytes(), &body].concat()).await.unwrap();
        let mut start = [0; 12];
        socket.read_exact(&mut start).await.unwrap();
        assert_eq!(String::from_utf8_lossy(&start), format!("HTTP/1.1 {status}"));
    }
}

#[tokio::test]
async fn chunks_sent_twice_at_once_in_any_order_show_once_in_order() {
    let server = Server::new().await;
    let stream = server.create().await;
    let mut viewer = stream.watch(Transport::WebSocket, json!({})).await;
    let mut seqs: Vec<_> = (1..=30).chain(1..=30).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut seqs);
    join_all(seqs.iter().map(async |seq| stream.push(&[chunk(*seq, &format!("{seq} "))]).await))
        .await;
    viewer.sees(MAIN, &[&(1..=30).map(|seq| format!("{seq} ")).collect::<String>()]).await;
}

#[tokio::test]
async fn a_parked_chunk_and_a_key_outlast_a_restart() {
    let server = Server::new().await;
    let stream = server.create().await;
    let keyed = |stream: &Stream| {
        stream.pushing().header("idempotency-key", "k").body(body(&[append("once ")])).answer()
    };
    let [first, twin] =
        <[_; 2]>::try_from(join_all([keyed(&stream), keyed(&stream)]).await).unwrap();
    assert_eq!(first.json(), twin.json());
    let early = stream.offer(&[chunk(2, "b")]).await;
    assert_eq!((early.status, &early.json()["parked"]), (202, &json!(1)));

    let server = server.restart(Gateway::builder).await;
    let stream = stream.on(&server);
    assert_eq!(keyed(&stream).await.json(), first.json());
    assert_eq!(stream.offer(&[chunk(1, "a")]).await.status, 200);
    assert_eq!(stream.shows(MAIN).await, ["once ab"]);
}

#[tokio::test]
async fn a_gap_that_never_closes_is_reported_to_its_producer() {
    let limits = Limits { gap_timeout: 1, ..Limits::default() };
    let server = Server::with(|config| Gateway::builder(Config { limits, ..config })).await;
    let stream = server.create().await;
    stream.push(&[chunk(2, "b")]).await;
    let report = stream.events(SECRET).await.next_of("error").await;
    assert!(string(&report["message"]).starts_with("chunk 1 of `chat:summary:main` never arrived"));
    assert_eq!(stream.offer(&[chunk(3, "c")]).await.fault(409)["code"], "gap");
    stream.push(&[chunk(1, "a"), chunk(2, "b"), chunk(3, "c")]).await;
    assert_eq!(stream.shows(MAIN).await, ["abc"]);
}

#[tokio::test]
async fn an_input_that_is_repeated_on_either_transport_reaches_the_agent_once() {
    let server = Server::new().await;
    let stream = server.create().await;
    let prompt = json!({ "type": "prompt", "text": "Hi", "key": "click" });
    let mut viewer = stream.watch(Transport::WebSocket, json!({})).await;
    viewer.send(prompt.clone()).await;
    assert_eq!(viewer.next_of("ack").await["payload"]["key"], "click");
    stream.input(prompt).await.json();
    stream.ask("Next").await;

    let mut events = stream.events(SECRET).await;
    assert_eq!(events.next_of("prompt").await["text"], "Hi");
    let rest = server.get(&stream.path("/events")).header("last-event-id", &events.position);
    let mut rest = crate::viewer::Viewer::follow(rest.bearer_auth(SECRET)).await;
    assert_eq!(rest.next_of("prompt").await["text"], "Next");
}
