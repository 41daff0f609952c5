//! A gateway on a loopback port, and shorthand for talking to it.

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex},
    time::Duration,
};

use agui_gateway::{Builder, Config, Gateway, with_page};
use agui_view::Page;
use axum::{Extension, Router, extract::Request, middleware::from_fn_with_state, routing::get};
use reqwest::{Client, Method, RequestBuilder, header::HeaderMap, redirect::Policy};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::net::TcpListener;
use tower::ServiceExt;

use crate::{
    redis::{self, Redis},
    viewer::{Transport, Viewer},
};

pub const SECRET: &str = "the-producers-secret";
pub const MAIN: &str = "chat:summary:main";
pub const TRANSCRIPT: &str = "chat:transcript:main";
/// How long anything may take before its test fails.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// Sets up each node.
pub trait SetUp: FnOnce(Config) -> Builder + Clone {}

impl<F: FnOnce(Config) -> Builder + Clone> SetUp for F {}

pub struct Server {
    pub address: SocketAddr,
    pub folder: Arc<TempDir>,
    pub redis: Option<Arc<Redis>>,
    pub nodes: Vec<Gateway>,
    client: Client,
}

pub struct Stream<'a> {
    pub server: &'a Server,
    pub id: String,
    /// An acting viewer token.
    pub token: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Server {
    pub async fn new() -> Self {
        Self::with(Gateway::builder).await
    }

    /// One node with the embedded store, or if Redis is at hand, two that take requests in turn.
    pub async fn with(set_up: impl SetUp) -> Self {
        match redis::program() {
            Some(_) => Self::on_redis(&Redis::new().await.into(), 2, set_up).await,
            None => Self::open(tempfile::tempdir().expect("a folder").into(), set_up).await,
        }
    }

    pub async fn open(folder: Arc<TempDir>, set_up: impl SetUp) -> Self {
        Self::start(folder, None, 1, set_up).await
    }

    pub async fn on_redis(redis: &Arc<Redis>, nodes: usize, set_up: impl SetUp) -> Self {
        let folder = tempfile::tempdir().expect("a folder").into();
        Self::start(folder, Some(redis.clone()), nodes, set_up).await
    }

    /// Besides the gateway's routes, it has a page that tells its stream and proof.
    async fn start(
        folder: Arc<TempDir>,
        redis: Option<Arc<Redis>>,
        nodes: usize,
        set_up: impl SetUp,
    ) -> Self {
        let cluster = redis.as_ref().map_or_default(|redis| redis.config());
        let config = Config { secret: Some(SECRET.into()), cluster, ..Config::new(folder.path()) };
        let open = |_| set_up.clone()(config.clone()).open().expect("a gateway");
        let nodes: Vec<_> = (0..nodes).map(open).collect();
        let page = async |Extension(page): Extension<Arc<Page>>| {
            json!({ "stream": page.address.stream, "proof": page.address.proof }).to_string()
        };
        let route = |gateway: &Gateway| {
            let page = get(page).layer(from_fn_with_state(gateway.clone(), with_page));
            gateway.router().route("/", page)
        };
        let routers = nodes.iter().map(route).collect::<Vec<Router>>();
        let turns = Arc::new(Mutex::new(routers.into_iter().cycle()));
        let balancer = Router::new().fallback(move |request: Request| {
            turns.lock().expect("no panic").next().expect("a node").oneshot(request)
        });
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port");
        let address = listener.local_addr().expect("an address");
        tokio::spawn(async { axum::serve(listener, balancer).await });
        let client = Client::builder().no_proxy().tls_certs_only([]).redirect(Policy::none());
        let client = client.timeout(PATIENCE).build().expect("a client");
        Self { address, folder, redis, nodes, client }
    }

    /// Another gateway on the same store, which finds it as a crash would have left it.
    pub async fn restart(&self, set_up: impl SetUp) -> Self {
        self.nodes.iter().for_each(Gateway::close);
        if let Some(redis) = &self.redis {
            redis.outlive(0).await;
        }
        Self::start(self.folder.clone(), self.redis.clone(), self.nodes.len(), set_up).await
    }

    /// A request with no credential.
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client.request(method, format!("http://{}{path}", self.address))
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.request(Method::GET, path)
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.request(Method::POST, path)
    }

    pub async fn create(&self) -> Stream<'_> {
        let made = self.post("/agui/streams").bearer_auth(SECRET).answer().await.json();
        Stream { server: self, id: string(&made["id"]), token: string(&made["viewerToken"]) }
    }
}

impl Stream<'_> {
    /// The same stream, after a restart.
    pub fn on<'a>(&self, server: &'a Server) -> Stream<'a> {
        Stream { server, id: self.id.clone(), token: self.token.clone() }
    }

    pub fn path(&self, rest: &str) -> String {
        format!("/agui/streams/{}{rest}", self.id)
    }

    /// A push with the secret and no body yet.
    pub fn pushing(&self) -> RequestBuilder {
        self.server.post(&self.path("/frames")).bearer_auth(SECRET)
    }

    pub async fn offer(&self, lines: &[Value]) -> Answer {
        self.pushing().body(body(lines)).answer().await
    }

    pub async fn push(&self, lines: &[Value]) -> Value {
        self.offer(lines).await.json()
    }

    pub async fn input(&self, mut input: Value) -> Answer {
        input["stream"] = json!(self.id);
        self.server.post("/agui/input").bearer_auth(&self.token).json(&input).answer().await
    }

    /// Sends a prompt, and gives its run.
    pub async fn ask(&self, text: &str) -> String {
        string(&self.input(json!({ "type": "prompt", "text": text })).await.json()["run"])
    }

    pub async fn issue(&self, wanted: Value) -> String {
        let request = self.server.post(&self.path("/tokens")).bearer_auth(SECRET);
        string(&request.json(&wanted).answer().await.json()["token"])
    }

    pub async fn status(&self) -> Value {
        self.server.get(&self.path("")).bearer_auth(SECRET).answer().await.json()
    }

    pub async fn delete(&self) {
        let request = self.server.request(Method::DELETE, &self.path(""));
        assert_eq!(request.bearer_auth(SECRET).answer().await.status, 204);
    }

    pub async fn watch(&self, transport: Transport, mut handshake: Value) -> Viewer {
        handshake["stream"] = json!(self.id);
        Viewer::connect(self.server, transport, Some(&self.token), handshake).await
    }

    /// What an outside agent hears.
    pub async fn events(&self, token: &str) -> Viewer {
        Viewer::follow(self.server.get(&self.path("/events")).bearer_auth(token)).await
    }

    /// What each block of a slot says now.
    pub async fn shows(&self, slot: &str) -> Vec<String> {
        let mut viewer = self.watch(Transport::Sse, json!({ "slots": [slot], "once": true })).await;
        while viewer.next().await.is_some() {}
        viewer.shows(slot)
    }
}

impl Answer {
    /// The body of a success.
    #[track_caller]
    pub fn json(&self) -> Value {
        assert!(self.status < 300, "{self:?}");
        serde_json::from_str(&self.text).expect("JSON")
    }

    /// The body of a refusal.
    #[track_caller]
    pub fn fault(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{self:?}");
        serde_json::from_str(&self.text).expect("JSON")
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

pub trait Ask {
    async fn answer(self) -> Answer;
}

impl Ask for RequestBuilder {
    /// Events have no end, so their text stays empty.
    async fn answer(self) -> Answer {
        let response = self.send().await.expect("a response");
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let is_endless = headers.get("content-type").is_some_and(|it| it == "text/event-stream");
        let text = if is_endless { String::new() } else { response.text().await.expect("a body") };
        Answer { status, headers, text }
    }
}

/// Waits for a state that nothing announces.
pub async fn eventually(mut holds: impl AsyncFnMut() -> bool) {
    let waiting = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, waiting).await.expect("the state comes");
}

#[track_caller]
pub fn string(value: &Value) -> String {
    value.as_str().expect("a string").into()
}

pub fn body(lines: &[Value]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

pub fn op(op: &str, slot: &str, text: &str) -> Value {
    json!({ "slot": slot, "data": { "op": op, "format": "text/plain", "content": text } })
}

pub fn append(text: &str) -> Value {
    op("append", MAIN, text)
}

pub fn chunk(seq: u64, text: &str) -> Value {
    let mut chunk = append(text);
    chunk["seq"] = seq.into();
    chunk
}
