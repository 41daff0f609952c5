//! A stream with a disk that never fails, and shorthand for what producers send.

use std::iter;

use agui_protocol::{
    Action, Block, Code, Content, Delivery, Event, Fault, Handshake, Id, Limits, Millis, Progress,
    Reader, RunStatus, Slot,
    ledger::{Commit, Ledger, Producer, Receipt},
    push,
};
use serde_json::{Value, json};

use crate::common::{name, rules};

pub const MAIN: &str = "chat:summary:main";
pub const SIDE: &str = "chat:details:main";
pub const TRANSCRIPT: &str = "chat:transcript:main";
pub const EPOCH: u32 = 7;

pub struct Stream {
    pub now: Millis,
    pub ledger: Ledger,
    /// Who pushes.
    pub producer: Producer,
    /// Whether prompts go to an agent that pushes over HTTP.
    pub outside: bool,
    /// The commits, a line each.
    pub disk: String,
    /// Whether each commit is stored as a checkpoint.
    pub always_checkpoints: bool,
    limits: Limits,
}

impl Stream {
    pub fn new() -> Self {
        Self::with(Limits::default())
    }

    pub fn with(limits: Limits) -> Self {
        let ledger = Ledger::new("s".into(), EPOCH, rules(limits.clone()));
        Self {
            now: 0,
            ledger,
            producer: Producer::default(),
            outside: true,
            disk: String::new(),
            always_checkpoints: false,
            limits,
        }
    }

    /// Pushes, and leaves the change unstored.
    pub fn offer(&mut self, key: Option<&str>, body: &[u8]) -> Result<Receipt, Fault> {
        let lines = push::parse(body, &self.limits)?;
        self.ledger.push(self.now, &self.producer, key, lines)
    }

    #[track_caller]
    pub fn push(&mut self, lines: impl IntoIterator<Item = Value>) -> Receipt {
        let receipt = self.offer(None, body(lines).as_bytes()).expect("the push is taken");
        self.store();
        receipt
    }

    /// Pushes what must be refused, and checks that it leaves no trace.
    #[track_caller]
    pub fn refuse(&mut self, lines: impl IntoIterator<Item = Value>) -> Fault {
        self.refuse_bytes(body(lines).as_bytes())
    }

    #[track_caller]
    pub fn refuse_bytes(&mut self, body: &[u8]) -> Fault {
        let before = self.state();
        let fault = self.offer(None, body).expect_err("the push is refused");
        assert_eq!(self.state(), before, "{fault}");
        assert!(!self.ledger.has_commit(), "{fault}");
        fault
    }

    pub fn input(&mut self, key: Option<&str>, action: Value) -> Result<Receipt, Fault> {
        let (action, outside): (Action, _) =
            (serde_json::from_value(action).expect("an action"), self.outside);
        let receipt = self.ledger.input(self.now, key, action, |_| Ok(outside));
        self.store();
        receipt
    }

    /// Sends a prompt, and gives its run.
    pub fn ask(&mut self, text: &str) -> Id {
        let receipt = self.input(None, json!({ "type": "prompt", "text": text }));
        receipt.ok().and_then(|receipt| receipt.run).expect("a run")
    }

    pub fn stop(&mut self) {
        self.input(None, json!({ "type": "stop" })).expect("Stop is always taken");
    }

    pub fn store(&mut self) {
        if let Some((_, commit)) = self.ledger.take_commit(self.now) {
            if self.always_checkpoints || self.ledger.needs_checkpoint() {
                self.disk = line_of(&self.ledger.checkpoint(self.now));
            } else {
                self.disk += &line_of(&commit);
            }
            self.ledger.stored(commit);
        }
    }

    pub fn wait(&mut self, millis: Millis) {
        self.now += millis;
        self.ledger.tick(self.now);
        self.store();
    }

    pub fn restart(&mut self) {
        self.ledger = Ledger::new("s".into(), 0, rules(self.limits.clone()));
        for line in self.disk.lines() {
            self.ledger.replay(serde_json::from_str(line).expect("a commit reads back"));
        }
        self.ledger.recover(self.now);
        self.store();
    }

    /// Every slot with its seq and blocks.
    pub fn state(&self) -> Value {
        let slots = self.ledger.slots().iter();
        slots.map(|(name, slot)| (name.as_str(), json!(slot.snapshot()))).collect()
    }

    pub fn blocks(&self, slot: &str) -> Vec<Block> {
        self.ledger.slots().get(&name(slot)).into_iter().flat_map(Slot::blocks).cloned().collect()
    }

    /// What each block that shows says.
    pub fn shows(&self, slot: &str) -> Vec<String> {
        self.blocks(slot).iter().filter(|block| block.is_shown()).map(says).collect()
    }

    pub fn progress(&self, slot: &str) -> Vec<Progress> {
        self.blocks(slot).iter().map(|block| block.state).collect()
    }

    pub fn run_status(&self) -> RunStatus {
        self.ledger.runs().next().expect("a run").1.status
    }

    /// The faults that producers were told of through events.
    pub fn reports(&self) -> Vec<(Code, &str)> {
        let faults = self.ledger.events().iter().filter_map(|event| match event {
            Event::Error { fault, .. } => Some((fault.code, &*fault.message)),
            _ => None,
        });
        faults.collect()
    }

    /// A reader that has had its `init`.
    pub fn reader(&mut self, handshake: Value) -> Reader {
        let mut reader =
            Reader::new(self.now, &self::handshake(handshake), &self.ledger).expect("a reader");
        reader.poll(self.now, &mut self.ledger);
        reader
    }

    pub fn deliveries(&mut self, reader: &mut Reader) -> Vec<Delivery> {
        iter::from_fn(|| reader.poll(self.now, &mut self.ledger)).collect()
    }

    /// The type of each frame that is due, and the text that it carries.
    pub fn frames(&mut self, reader: &mut Reader) -> Vec<String> {
        let summary = |delivery: &Delivery| {
            let frame = json!(delivery.frame);
            let words = [&frame["type"], &frame["payload"]["content"]].map(Value::as_str);
            words.into_iter().flatten().collect::<Vec<_>>().join(" ")
        };
        self.deliveries(reader).iter().map(summary).collect()
    }
}

fn line_of(commit: &Commit) -> String {
    serde_json::to_string(commit).expect("a commit is JSON") + "\n"
}

fn says(block: &Block) -> String {
    match &block.content {
        Content::Prompt(text) => format!("> {text}"),
        Content::Tool(tool) => format!("{}: {:?}", tool.name, tool.status),
        Content::Notice(notice) => format!("({:?})", notice.status),
        Content::Question(question) => format!("{} {:?}", question.title, question.approved),
        Content::Image(image) => image.src.clone(),
        content => content.text().unwrap_or_default().into(),
    }
}

pub fn handshake(fields: Value) -> Handshake {
    serde_json::from_value(fields).expect("a handshake")
}

pub fn body(lines: impl IntoIterator<Item = Value>) -> String {
    lines.into_iter().map(|line| format!("{line}\n")).collect()
}

pub fn frame(payload: Value) -> Value {
    json!({ "type": "data", "payload": payload })
}

pub fn end() -> Value {
    json!({ "type": "end" })
}

/// Appends Markdown to the transcript.
pub fn say(text: &str) -> Value {
    frame(json!({ "kind": "text", "content": text }))
}

pub fn tool(name: &str, status: &str) -> Value {
    frame(json!({ "kind": "tool", "name": name, "status": status }))
}

pub fn op(op: &str, slot: &str, text: &str) -> Value {
    json!({ "slot": slot, "data": { "op": op, "format": "text/plain", "content": text } })
}

pub fn append(slot: &str, text: &str) -> Value {
    op("append", slot, text)
}

pub fn chunk(seq: u64, text: &str) -> Value {
    append(MAIN, text).with("seq", seq)
}

pub fn html(source: &str) -> Value {
    append(MAIN, source).with("data.format", "text/html")
}

pub trait With: Sized {
    /// Sets the field at a path with dots in it.
    fn with(self, path: &str, value: impl Into<Value>) -> Self;

    /// Names a chunk's block.
    fn id(self, id: &str) -> Self {
        self.with("data.id", id)
    }
}

impl With for Value {
    fn with(mut self, path: &str, value: impl Into<Value>) -> Self {
        *path.split('.').fold(&mut self, |object, key| &mut object[key]) = value.into();
        self
    }
}
