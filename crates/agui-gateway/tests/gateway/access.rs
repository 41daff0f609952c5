//! Every route, with every kind of credential.

use agui_gateway::{Agent, AgentError, DataQuery, Gateway, Prompt, Rows, Ui};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use url::form_urlencoded::Serializer;

use crate::{
    harness::*,
    viewer::{TRANSPORTS, Transport, Viewer},
};

const PRIVATE: &str = "private-content";

/// The least that a route needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Needs {
    Read,
    Act,
    Push,
    Secret,
}

pub struct Ledgers;

impl Agent for Ledgers {
    async fn run(&self, _: Ui, _: Prompt) -> Result<(), AgentError> {
        Ok(())
    }

    async fn data(&self, _: DataQuery) -> Result<Rows, AgentError> {
        Ok(Rows { rows: vec![json!({ "name": PRIVATE })], total: 1 })
    }
}

/// Gives a stream the content that the requests of [`routes`] refer to.
pub async fn furnish(stream: &Stream<'_>) {
    let table = json!({ "type": "data", "payload": {
        "kind": "agui", "action": "mount", "componentId": "t", "componentType": "data-table",
        "props": { "dataRef": "orders" }, "options": { "slot": MAIN },
    } });
    stream.push(&[append(PRIVATE), table]).await;
}

/// A valid request to each route, with no credential. The one that deletes the stream comes last.
pub fn routes(stream: &Stream<'_>) -> Vec<(Needs, RequestBuilder)> {
    let Stream { server, id, .. } = stream;
    let form = |path, fields: &[(&str, &str)]| {
        let request = server.post(path).header("content-type", "application/x-www-form-urlencoded");
        request.body(Serializer::new(String::new()).extend_pairs(fields).finish())
    };
    let query = json!({ "ref": "orders", "limit": 1 });
    let rows = json!({ "stream": id, "slot": MAIN, "blockId": "t", "query": query });
    let widget = [
        ("agui.stream", &**id),
        ("agui.slot", MAIN),
        ("agui.block", "t"),
        ("agui.state", r#"{"nonce":"1"}"#),
    ];
    vec![
        (Needs::Read, server.get(&format!("/agui/watch?stream={id}"))),
        (Needs::Read, server.post("/agui/watch").json(&json!({ "stream": id }))),
        (Needs::Read, server.get(&stream.path(&format!("/html?slot={MAIN}")))),
        (Needs::Read, server.post("/agui/data").json(&rows)),
        (Needs::Act, server.post("/agui/input").json(&json!({ "stream": id, "type": "stop" }))),
        (Needs::Act, form("/agui/input", &[("stream", id), ("type", "stop")])),
        (Needs::Act, form("/agui/widget", &widget)),
        (Needs::Push, server.post(&stream.path("/frames")).body(body(&[append("more")]))),
        (Needs::Push, server.get(&stream.path("/events"))),
        (Needs::Push, server.get(&stream.path("/app-context"))),
        (Needs::Push, server.get(&stream.path(""))),
        (Needs::Secret, server.get("/agui/catalog")),
        (Needs::Secret, server.post("/agui/streams")),
        (Needs::Secret, server.post(&stream.path("/tokens"))),
        (Needs::Secret, server.request(Method::DELETE, &stream.path(""))),
    ]
}

/// Tries every route, and checks that only those which need one of `allowed` succeed.
pub async fn check_routes(
    stream: &Stream<'_>,
    sign: impl Fn(RequestBuilder) -> RequestBuilder,
    allowed: &[Needs],
    refusal: u16,
) {
    // Apps are off here, which only those who may read are told.
    let call = json!({ "stream": stream.id, "slot": MAIN, "blockId": "t" });
    let answer = sign(stream.server.post("/agui/mcp/call").json(&call)).answer().await;
    let may_read = allowed.contains(&Needs::Read);
    let expected = (if may_read { 403 } else { refusal }, may_read);
    assert_eq!((answer.status, answer.text.contains("MCP")), expected, "{answer:?}");

    for (needs, request) in routes(stream) {
        let name = format!("{request:?}");
        let answer = sign(request).answer().await;
        if allowed.contains(&needs) {
            assert!(answer.status < 400, "{name}: {answer:?}");
        } else {
            assert_eq!(answer.status, refusal, "{name}: {answer:?}");
            assert!(!answer.text.contains(PRIVATE), "{name}");
        }
    }
}

/// All that a WebSocket says to this token before it closes.
async fn socket_refusal(stream: &Stream<'_>, token: Option<&str>) -> Value {
    let handshake = json!({ "stream": stream.id });
    let mut viewer = Viewer::connect(stream.server, Transport::WebSocket, token, handshake).await;
    let frame = viewer.next().await.expect("a frame");
    assert_eq!((&frame["type"], viewer.next().await), (&json!("error"), None));
    frame["payload"]["code"].clone()
}

pub async fn with_agent() -> Server {
    Server::with(|config| Gateway::builder(config).agent("chat", Ledgers)).await
}

fn token_requests(life: u32) -> [Value; 3] {
    [
        json!({ "access": "read", "expiresIn": life }),
        json!({ "access": "act", "expiresIn": life }),
        json!({ "access": "push", "expiresIn": life, "domains": ["chat"] }),
    ]
}

#[tokio::test]
async fn no_route_serves_a_missing_forged_expired_or_foreign_credential() {
    let server = with_agent().await;
    let (stream, other) = (server.create().await, server.create().await);
    furnish(&stream).await;
    let before = stream.status().await["seq"].clone();

    check_routes(&stream, |request| request, &[], 401).await;
    assert_eq!(socket_refusal(&stream, None).await, "unauthorized");

    let signature = other.token.split_once('.').unwrap().1;
    let forged = format!("{}.{signature}", stream.token.split_once('.').unwrap().0);
    let mut cases = vec![(stream.id.clone(), 401), (forged, 401)];
    for (brief, lasting) in token_requests(1).into_iter().zip(token_requests(600)) {
        cases.extend([(other.issue(lasting).await, 403), (stream.issue(brief).await, 401)]);
    }
    let last = &cases[cases.len() - 1].0;
    eventually(async || {
        server.get(&stream.path("")).bearer_auth(last).answer().await.status == 401
    })
    .await;
    for (token, status) in &cases {
        check_routes(&stream, |request| request.bearer_auth(token), &[], *status).await;
        let code = if *status == 401 { "unauthorized" } else { "forbidden" };
        assert_eq!(socket_refusal(&stream, Some(token)).await, code);
    }
    assert_eq!(stream.status().await["seq"], before);
}

#[tokio::test]
async fn each_credential_opens_its_own_routes_only() {
    let server = with_agent().await;
    let stream = server.create().await;
    furnish(&stream).await;
    let rights: [&[Needs]; 3] = [&[Needs::Read], &[Needs::Read, Needs::Act], &[Needs::Push]];
    for (wanted, allowed) in token_requests(600).into_iter().zip(rights) {
        let token = stream.issue(wanted).await;
        check_routes(&stream, |request| request.bearer_auth(&token), allowed, 403).await;
    }
    let all = [Needs::Read, Needs::Act, Needs::Push, Needs::Secret];
    check_routes(&stream, |request| request.bearer_auth(SECRET), &all, 0).await;
}

#[tokio::test]
async fn a_read_only_socket_cannot_act() {
    let server = Server::new().await;
    let mut stream = server.create().await;
    stream.token = stream.issue(json!({})).await;
    let mut viewer = stream.watch(Transport::WebSocket, json!({})).await;
    viewer.send(json!({ "type": "prompt", "text": "Hi" })).await;
    assert_eq!(viewer.next_of("error").await["payload"]["code"], "forbidden");
    assert_eq!(stream.status().await["seq"], 0);
}

#[tokio::test]
async fn a_later_handshake_cannot_change_the_stream() {
    let server = Server::new().await;
    let (stream, other) = (server.create().await, server.create().await);
    other.push(&[append(PRIVATE)]).await;
    let mut viewer = stream.watch(Transport::WebSocket, json!({ "slots": [] })).await;
    viewer.send(json!({ "type": "handshake", "stream": other.id, "slots": [MAIN] })).await;
    viewer.send(json!({ "type": "prompt", "stream": other.id, "text": "Hi" })).await;
    viewer.next_of("ack").await;
    stream.push(&[append("mine")]).await;
    viewer.sees(MAIN, &["mine"]).await;
    assert!(other.shows(TRANSCRIPT).await.is_empty());
}

#[tokio::test]
async fn a_connection_ends_when_its_token_does() {
    let server = Server::new().await;
    let checks = TRANSPORTS.map(async |transport| {
        let mut stream = server.create().await;
        stream.token = stream.issue(json!({ "expiresIn": 3 })).await;
        let mut viewer = stream.watch(transport, json!({})).await;
        assert_eq!(viewer.next_of("error").await["payload"]["code"], "unauthorized");
        assert_eq!(viewer.next().await, None);
    });
    futures_util::future::join_all(checks).await;
}

#[tokio::test]
async fn a_stranger_cannot_tell_whether_a_stream_exists() {
    let server = Server::new().await;
    let (stream, other) = (server.create().await, server.create().await);
    let ask = |id| server.get(&format!("/agui/watch?stream={id}")).bearer_auth(&other.token);
    assert_eq!(ask(&*stream.id).answer().await.text, ask("nothing").answer().await.text);
}

#[tokio::test]
async fn with_no_secret_set_no_bearer_is_the_operator() {
    for secret in [None, Some(" ".into())] {
        let set_up = |config| Gateway::builder(agui_gateway::Config { secret, ..config });
        let server = Server::with(set_up).await;
        for header in ["Bearer ", "Bearer  ", "Bearer x"] {
            server.post("/agui/streams").header("authorization", header).answer().await.fault(401);
        }
    }
}

#[tokio::test]
async fn a_misspelt_restriction_makes_no_token() {
    let server = Server::new().await;
    let stream = server.create().await;
    for wanted in [
        json!({ "expires_in": 1 }),
        json!({ "expiresIn": 0 }),
        json!({ "access": "operate" }),
        json!({ "access": "push" }),
        json!({ "access": "push", "domains": ["agui"] }),
        json!({ "access": "act", "domains": ["chat"] }),
    ] {
        server
            .post(&stream.path("/tokens"))
            .bearer_auth(SECRET)
            .json(&wanted)
            .answer()
            .await
            .fault(400);
    }
}

#[tokio::test]
async fn an_outside_agent_writes_and_hears_its_own_domains_only() {
    let server = Server::new().await;
    let stream = server.create().await;
    let token = stream.issue(json!({ "access": "push", "domains": ["finance"] })).await;
    let run = stream.ask(PRIVATE).await;
    stream.input(json!({ "type": "prompt", "text": "Q3?", "agent": "finance" })).await.json();

    let push = |query: &str, line| {
        let request = server.post(&stream.path(&format!("/frames{query}")));
        request.bearer_auth(&token).body(body(&[line])).answer()
    };
    push("", op("append", "finance:summary:q3", "mine")).await.json();
    for (query, line) in [
        ("", append("theirs")),
        ("", op("append", "agui:runs:main", "x")),
        ("?agent=chat", json!({ "type": "end" })),
        ("", json!({ "type": "end", "meta": { "run": run } })),
    ] {
        push(query, line).await.fault(403);
    }
    assert_eq!(stream.events(&token).await.next().await.unwrap()["text"], "Q3?");
    let status = server.get(&stream.path("")).bearer_auth(&token).answer().await;
    assert!(status.text.contains("finance:summary:q3") && !status.text.contains("chat"));
    assert_eq!(stream.status().await["runs"]["chat"]["status"], "running");
}
