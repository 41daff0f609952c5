//! A reader on either transport, which checks that each frame follows from the one before.

use std::collections::HashMap;

use agui_protocol::{Block, Body, Content, Data, Frame, Slot, Snapshot};
use futures_util::{SinkExt, StreamExt};
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};
use tokio::{
    net::TcpStream,
    time::{timeout, timeout_at},
};
use tokio_tungstenite::{
    WebSocketStream, client_async,
    tungstenite::{Error, Message, client::IntoClientRequest},
};

use crate::harness::{PATIENCE, Server};

pub type Socket = WebSocketStream<TcpStream>;

pub const TRANSPORTS: [Transport; 2] = [Transport::WebSocket, Transport::Sse];

#[derive(Clone, Copy, Debug)]
pub enum Transport {
    WebSocket,
    Sse,
}

pub struct Viewer {
    link: Link,
    slots: HashMap<String, Slot>,
    arriving: Snapshot,
    /// The `id:` of the last event that had one.
    pub position: String,
    /// All that it has been sent.
    pub heard: Vec<Value>,
}

enum Link {
    Socket(Box<Socket>),
    Events(Box<Response>, Vec<u8>),
}

pub async fn socket(server: &Server, headers: &[(&'static str, &str)]) -> Result<Socket, Error> {
    let mut request = format!("ws://{}/agui/ws", server.address).into_client_request()?;
    for (name, value) in headers {
        request.headers_mut().insert(*name, value.parse().expect("a header"));
    }
    Ok(client_async(request, TcpStream::connect(server.address).await?).await?.0)
}

impl Viewer {
    pub async fn connect(
        server: &Server,
        transport: Transport,
        token: Option<&str>,
        mut handshake: Value,
    ) -> Self {
        if let Transport::Sse = transport {
            let request =
                token.iter().fold(server.post("/agui/watch"), RequestBuilder::bearer_auth);
            return Self::follow(request.json(&handshake)).await;
        }
        (handshake["type"], handshake["token"]) = (json!("handshake"), json!(token));
        let mut viewer = Self::from(socket(server, &[]).await.expect("a socket"));
        viewer.send(handshake).await;
        viewer
    }

    pub async fn follow(request: RequestBuilder) -> Self {
        let response = request.send().await.and_then(Response::error_for_status);
        Self::new(Link::Events(response.expect("events").into(), Vec::new()))
    }

    fn new(link: Link) -> Self {
        let (slots, arriving, position, heard) = Default::default();
        Self { link, slots, arriving, position, heard }
    }

    pub async fn send(&mut self, message: Value) {
        let Link::Socket(socket) = &mut self.link else { panic!("not a WebSocket") };
        socket.send(Message::text(message.to_string())).await.expect("an open socket");
    }

    /// The next frame or event, unless the link has ended.
    pub async fn next(&mut self) -> Option<Value> {
        let json = timeout(PATIENCE, self.read()).await.expect("a frame or an end")?;
        serde_json::from_str(&json).into_iter().for_each(|frame| self.fold(frame));
        self.heard.push(serde_json::from_str(&json).expect("JSON"));
        self.heard.last().cloned()
    }

    /// The next frame or event of this type.
    pub async fn next_of(&mut self, kind: &str) -> Value {
        loop {
            if let Some(frame) =
                Some(self.next().await.expect(kind)).filter(|it| it["type"] == kind)
            {
                return frame;
            }
        }
    }

    /// Reads until a slot's blocks say this.
    pub async fn sees(&mut self, slot: &str, wanted: &[&str]) {
        let deadline = tokio::time::Instant::now() + PATIENCE / 2;
        while self.shows(slot) != wanted {
            let is_open = timeout_at(deadline, self.next()).await.is_ok_and(|it| it.is_some());
            assert!(is_open, "{slot} stays at {:?}", self.shows(slot));
        }
    }

    pub fn shows(&self, slot: &str) -> Vec<String> {
        self.slots.get(slot).into_iter().flat_map(Slot::blocks).map(says).collect()
    }

    pub fn count(&self, kind: &str) -> usize {
        self.heard.iter().filter(|frame| frame["type"] == kind).count()
    }

    async fn read(&mut self) -> Option<String> {
        loop {
            match &mut self.link {
                Link::Socket(socket) => {
                    if let Message::Text(json) = socket.next().await?.ok()? {
                        return Some(json.to_string());
                    }
                }
                Link::Events(response, unread) => {
                    let mut searched = 0;
                    while !unread[searched..].contains(&b'\n') {
                        searched = unread.len();
                        unread.extend_from_slice(&response.chunk().await.ok()??);
                    }
                    let mut line = String::new();
                    std::io::BufRead::read_line(&mut &unread[..], &mut line).expect("UTF-8");
                    unread.drain(..line.len());
                    match line.trim_end().split_once(": ") {
                        Some(("id", id)) => self.position = id.into(),
                        Some(("data", json)) => return Some(json.into()),
                        _ => {}
                    }
                }
            }
        }
    }

    fn fold(&mut self, Frame { meta, body }: Frame) {
        let seq = meta.seq.unwrap_or_default();
        match body {
            Body::Data(Data::Slot(edit)) | Body::End(Data::Slot(edit)) => {
                // One that resumes starts in the middle.
                let resumed =
                    || Snapshot { seq: meta.prev.unwrap_or(0), blocks: Vec::new() }.into();
                let slot = self.slots.entry(edit.slot.to_string()).or_insert_with(resumed);
                assert_eq!(meta.prev, Some(slot.seq), "a gap or a repeat in {}", edit.slot);
                slot.apply(&edit.op);
                slot.seq = seq;
            }
            Body::Reset(reset) => {
                self.arriving.blocks.extend(reset.blocks);
                if reset.part == reset.parts {
                    let snapshot = Snapshot { seq, ..std::mem::take(&mut self.arriving) };
                    self.slots.insert(reset.slot.to_string(), snapshot.into());
                }
            }
            _ => {}
        }
    }
}

impl From<Socket> for Viewer {
    fn from(socket: Socket) -> Self {
        Self::new(Link::Socket(socket.into()))
    }
}

fn says(block: &Block) -> String {
    match &block.content {
        Content::Prompt(text) => format!("> {text}"),
        Content::Tool(tool) => format!("{}: {:?}", tool.name, tool.status),
        Content::Notice(notice) => format!("({:?})", notice.status),
        Content::Question(question) => question.title.clone(),
        content => content.text().unwrap_or_default().into(),
    }
}
