//! A gateway with one agent, and a user. The page is folded from what a subscriber hears.

use std::{collections::HashMap, time::Duration};

use agui_gateway::{Agent, Config, Gateway};
use agui_protocol::{Block, Body, Content, Data, Edit, Frame, Id, Run, RunStatus, Slot, Tool};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{net::TcpListener, sync::mpsc};

pub const TRANSCRIPT: &str = "chat:transcript:main";
pub const BASIC: &str = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";
const SECRET: &str = "secret";

pub struct Chat {
    folder: TempDir,
    gateway: Gateway,
    url: String,
    http: reqwest::Client,
    stream: Value,
    frames: mpsc::UnboundedReceiver<Frame>,
    seq: u64,
    slots: HashMap<String, Slot>,
    ended: Vec<Run>,
    /// Every frame, as JSON.
    pub log: String,
}

/// Turns a hang into a failure.
pub async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), work).await.expect("it never happened")
}

async fn open(
    folder: &TempDir,
    agent: impl Agent,
) -> (Gateway, String, mpsc::UnboundedReceiver<Frame>) {
    let (sender, frames) = mpsc::unbounded_channel();
    let config = Config { secret: Some(SECRET.into()), ..Config::new(folder.path()) };
    let builder = Gateway::builder(config).subscribe(move |frame| _ = sender.send(frame.clone()));
    let gateway = builder.agent("chat", agent).open().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/agui", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, gateway.router()).into_future());
    (gateway, url, frames)
}

impl Chat {
    pub async fn new(agent: impl Agent) -> Self {
        let (folder, http) = (TempDir::new().unwrap(), reqwest::Client::new());
        let (gateway, url, frames) = open(&folder, agent).await;
        let created = http.post(format!("{url}/streams")).bearer_auth(SECRET).send().await.unwrap();
        let stream = created.json().await.unwrap();
        let (slots, ended, log) = Default::default();
        Self { folder, gateway, url, http, stream, frames, seq: 0, slots, ended, log }
    }

    /// Starts again from the store, with an agent that remembers nothing.
    pub async fn restart(&mut self, agent: impl Agent) {
        self.gateway.close();
        while let Ok(frame) = self.frames.try_recv() {
            self.fold(frame);
        }
        (self.gateway, self.url, self.frames) = open(&self.folder, agent).await;
        let status =
            self.http.get(format!("{}/streams/{}", self.url, self.stream["id"].as_str().unwrap()));
        status.bearer_auth(SECRET).send().await.unwrap().error_for_status().unwrap();
    }

    pub async fn send(&self, mut input: Value) {
        input["stream"] = self.stream["id"].clone();
        let request = self.http.post(format!("{}/input", self.url));
        let request = request.bearer_auth(self.stream["viewerToken"].as_str().unwrap());
        let response = request.json(&input).send().await.unwrap();
        assert!(response.status().is_success(), "{}", response.text().await.unwrap());
    }

    pub async fn prompt(&self, text: &str) {
        self.send(json!({ "type": "prompt", "text": text })).await;
    }

    pub async fn ask(&mut self, text: &str) -> RunStatus {
        self.prompt(text).await;
        self.end().await
    }

    pub async fn stop(&mut self) {
        self.send(json!({ "type": "stop" })).await;
        assert_eq!(self.end().await, RunStatus::Stopped);
    }

    pub async fn retry(&mut self) -> RunStatus {
        self.send(json!({ "type": "retry", "run": self.ended.last().unwrap().id })).await;
        self.end().await
    }

    pub async fn act(&self, block: &str, name: &str, data: Value) {
        self.send(json!({ "type": "event", "name": name, "slot": TRANSCRIPT, "blockId": block, "data": data })).await;
    }

    /// Answers the first question that is open.
    pub async fn answer(&mut self, data: Value) -> RunStatus {
        self.act(&self.questions()[0], "submit", data).await;
        self.end().await
    }

    /// Waits for the next end of a run.
    pub async fn end(&mut self) -> RunStatus {
        let before = self.ended.len();
        self.until(|chat| chat.ended.len() > before).await;
        self.ended[before].status
    }

    pub async fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        while !holds(self) {
            let frame = soon(self.frames.recv()).await.unwrap();
            self.fold(frame);
        }
    }

    pub fn blocks(&self, slot: &str) -> impl Iterator<Item = &Block> {
        self.slots.get(slot).into_iter().flat_map(Slot::blocks)
    }

    pub fn each<T>(&self, pick: impl Fn(&Content) -> Option<T>) -> Vec<T> {
        self.blocks(TRANSCRIPT).filter_map(|block| pick(&block.content)).collect()
    }

    pub fn texts(&self) -> Vec<String> {
        self.each(
            |content| if let Content::Markdown(text) = content { Some(text.clone()) } else { None },
        )
    }

    pub fn reasoning(&self) -> Vec<String> {
        self.each(
            |content| {
                if let Content::Reasoning(text) = content { Some(text.clone()) } else { None }
            },
        )
    }

    pub fn tools(&self) -> Vec<Tool> {
        self.each(
            |content| if let Content::Tool(tool) = content { Some(tool.clone()) } else { None },
        )
    }

    /// The props of each component of one kind.
    pub fn props(&self, kind: &str) -> Vec<Value> {
        self.each(|content| match content {
            Content::Component(it) if it.kind == kind && !it.refused => Some(it.props.clone()),
            _ => None,
        })
    }

    /// The surfaces, as JSON text to look for words in.
    pub fn surfaces(&self) -> Vec<String> {
        let surfaces = self.blocks(TRANSCRIPT).filter(|block| block.surface().is_some());
        surfaces.map(|block| json!(block).to_string()).collect()
    }

    pub fn questions(&self) -> Vec<Id> {
        let open =
            self.blocks(TRANSCRIPT).filter(|block| block.content.asks() && block.state.is_open());
        open.map(|block| block.id.clone()).collect()
    }

    pub fn state(&self, name: &str) -> Option<Value> {
        let block = self.blocks(&format!("chat:state:{name}")).next()?;
        Some(serde_json::from_str(block.content.text().unwrap()).unwrap())
    }

    pub fn offers_retry(&self) -> bool {
        self.blocks(TRANSCRIPT)
            .any(|it| matches!(it.content, Content::Notice(_)) && it.state.is_open())
    }

    fn fold(&mut self, frame: Frame) {
        self.seq += 1;
        assert_eq!(frame.meta.seq, Some(self.seq), "a subscriber hears each frame once, in order");
        self.log += &json!(frame).to_string();
        let (Body::Data(Data::Slot(edit)) | Body::End(Data::Slot(edit))) = &frame.body else {
            panic!("{frame:?}")
        };
        let Edit { slot, op } = edit;
        self.slots.entry(slot.to_string()).or_default().apply(op);
        if let (Body::End(_), Some(Content::Run(run))) =
            (&frame.body, op.block().map(|it| &it.content))
        {
            self.ended.push(run.clone());
        }
    }
}

impl Drop for Chat {
    fn drop(&mut self) {
        self.gateway.close();
    }
}

/// The A2UI messages for a surface `s` with these components.
pub fn surface(components: Value) -> Value {
    json!([
        { "version": "v0.9", "createSurface": { "surfaceId": "s", "catalogId": BASIC } },
        { "version": "v0.9", "updateComponents": { "surfaceId": "s", "components": components } },
    ])
}

pub fn text(id: &str, text: &str) -> Value {
    json!({ "id": id, "component": "Text", "text": text })
}
