//! An upstream that gives the replies that it was handed, in order.

use std::{
    collections::VecDeque,
    fmt::Display,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::{Body, Bytes},
    http::{HeaderMap, Method, Uri},
    response::Response,
};
use futures_util::stream;
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    sync::{mpsc, watch},
};

#[derive(Clone)]
pub struct Server {
    pub url: String,
    /// What a GET is answered with.
    pub card: Arc<Mutex<Value>>,
    replies: Arc<Mutex<VecDeque<Response>>>,
    posts: watch::Sender<Vec<Post>>,
}

#[derive(Clone)]
pub struct Post {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

/// A response that ends when this is dropped.
pub struct Live(mpsc::UnboundedSender<Vec<u8>>);

impl Server {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let interface =
            json!({ "url": url, "protocolBinding": "JSONRPC", "protocolVersion": "1.0" });
        let card = json!({ "name": "Planner", "capabilities": { "streaming": true }, "supportedInterfaces": [interface] });
        let server = Self {
            url,
            card: Arc::new(card.into()),
            replies: Arc::default(),
            posts: watch::Sender::default(),
        };
        let it = server.clone();
        let respond = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
            if method == Method::GET {
                return Response::new(it.card.lock().unwrap().to_string().into());
            }
            let post = Post {
                path: uri.path().into(),
                headers,
                body: serde_json::from_slice(&body).unwrap(),
            };
            let reply = it.replies.lock().unwrap().pop_front();
            it.posts.send_modify(|posts| posts.push(post));
            reply.unwrap_or_else(|| Response::builder().status(503).body(Body::empty()).unwrap())
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(respond)).into_future());
        server
    }

    pub fn respond(&self, status: u16, header: (&str, &str), body: impl Into<Body>) {
        let response =
            Response::builder().status(status).header(header.0, header.1).body(body.into());
        self.replies.lock().unwrap().push_back(response.unwrap());
    }

    pub fn json(&self, body: Value) {
        self.respond(200, ("content-type", "application/json"), body.to_string());
    }

    pub fn live(&self) -> Live {
        let (sender, mut pieces) = mpsc::unbounded_channel();
        let body = stream::poll_fn(move |cx| pieces.poll_recv(cx).map(|it| it.map(Ok::<_, !>)));
        self.respond(200, ("content-type", "text/event-stream"), Body::from_stream(body));
        Live(sender)
    }

    pub fn events(&self, events: impl IntoIterator<Item = impl Display>) {
        self.live().events(events);
    }

    /// Waits for the POST with this index.
    pub async fn post(&self, index: usize) -> Post {
        let mut posts = self.posts.subscribe();
        crate::chat::soon(posts.wait_for(|posts| posts.len() > index)).await.unwrap()[index].clone()
    }

    pub async fn body(&self, index: usize) -> Value {
        self.post(index).await.body
    }

    pub fn posts(&self) -> usize {
        self.posts.borrow().len()
    }
}

impl Live {
    /// Sends one HTTP chunk, which the adapter gets as one piece or less.
    pub fn bytes(&self, bytes: &[u8]) {
        _ = self.0.send(bytes.into());
    }

    pub fn events(&self, events: impl IntoIterator<Item = impl Display>) {
        events.into_iter().for_each(|event| self.bytes(format!("data: {event}\n\n").as_bytes()));
    }

    /// Waits until the adapter has hung up.
    pub async fn closed(&self) {
        crate::chat::soon(self.0.closed()).await;
    }
}
