//! Frames, chunks and A2UI messages as agents send them. They go through a gateway's own ledger.

use agui_gateway::DryRun;
use agui_protocol::{
    Event, Fault, Millis,
    a2ui::Message,
    ledger::{Commit, Ledger, Producer},
    push::{self, Change, Line, Payload, Write},
};
use serde::Deserialize;
use serde_json::Value;

use super::{Item, Purpose, Step, Weight, forget::Forgetter, order::Order};

/// How many lines a check applies in one commit.
const BATCH: usize = 256;
/// Long enough for open text to show as finished.
const MOMENT: Millis = 10_000;

pub struct Pushed {
    gateway: DryRun,
    ledger: Ledger,
    producer: Producer,
    order: Order,
    /// There for a check.
    forgetter: Option<Forgetter>,
    /// Whether the last line was a bare A2UI message, as the next then most likely is.
    was_a2ui: bool,
    ts: Option<Millis>,
    last_line: usize,
    applied: usize,
}

#[derive(Deserialize)]
struct Timed {
    meta: Time,
}

#[derive(Deserialize)]
struct Time {
    ts: f64,
}

impl Pushed {
    pub fn new(gateway: DryRun, purpose: Purpose) -> Self {
        Self {
            ledger: Ledger::new("file".into(), 0, gateway.rules.clone()),
            producer: Producer::default(),
            order: Order::new(gateway.rules.limits.clone()),
            forgetter: (purpose == Purpose::Check).then(Forgetter::default),
            gateway,
            was_a2ui: false,
            ts: None,
            last_line: 0,
            applied: 0,
        }
    }

    pub fn read(&mut self, number: usize, text: &str, out: &mut Vec<Item>) -> Result<(), String> {
        self.last_line = number;
        let line = self.parse(number, text).inspect_err(|_| self.order.last_unread = number);
        let line = line.map_err(cause)?;
        if self.forgetter.is_none() && text.contains(r#""ts""#) {
            self.ts = serde_json::from_str(text).ok().map(|it: Timed| it.meta.ts as Millis);
        }
        let mut ready = Vec::new();
        self.order.take(line, &mut ready, out);
        ready.into_iter().for_each(|line| self.apply(line, out));
        Ok(())
    }

    /// Does what a gateway does when an agent falls silent.
    pub fn finish(mut self, out: &mut Vec<Item>) {
        let mut ready = Vec::new();
        self.order.give_up(&mut ready, out);
        ready.into_iter().for_each(|line| self.apply(line, out));
        self.ledger.tick(MOMENT);
        self.commit(out);
        self.ledger.tick(MOMENT + self.gateway.rules.limits.lease);
        let commit = self.ledger.take_commit(0);
        out.extend(commit.iter().flat_map(|(_, commit)| late_faults(commit, self.last_line)));
    }

    fn parse(&mut self, number: usize, text: &str) -> Result<Line<'static>, Fault> {
        let limits = &self.gateway.rules.limits;
        // With this many bytes a line is within the limits, which only the parser of pushes checks.
        let is_small = text.len() <= limits.frame_bytes.min(limits.push_values);
        let guess = (self.was_a2ui && is_small).then(|| a2ui(text)).flatten();
        let message = match guess.ok_or_else(|| push::parse(text.as_bytes(), limits)) {
            Ok(message) => message,
            Err(Ok(mut lines)) => {
                self.was_a2ui = false;
                let Line { order, run, payload, .. } = lines.swap_remove(0);
                return Ok(Line { number, source: "", order, run, payload });
            }
            Err(Err(fault)) if fault.field.as_deref() == Some("type") => a2ui(text).ok_or(fault)?,
            Err(Err(fault)) => return Err(fault),
        };
        self.was_a2ui = true;
        let change = Change::A2ui(Message::parse(message)?);
        let write = Write { slot: None, id: None, change, depends_on: Vec::new() };
        let payload = Payload::Write(write.into());
        Ok(Line { number, source: "", order: None, run: None, payload })
    }

    fn apply(&mut self, mut line: Line<'static>, out: &mut Vec<Item>) {
        let (number, is_end) = (line.number, matches!(line.payload, Payload::End(_)));
        if is_end {
            self.commit(out);
        }
        let has_schema = matches!(&line.payload, Payload::Write(write)
            if write.slot.as_ref().is_some_and(|it| self.gateway.rules.slot_checks.contains_key(it)));
        self.forgetter.iter().filter(|_| !has_schema).for_each(|it| it.lighten(&mut line.payload));
        let checked = self.gateway.check_payload(&line.payload);
        match checked.and_then(|()| self.ledger.push(0, &self.producer, None, vec![line])) {
            Ok(receipt) => {
                let flaw = |fault| Item::problem(number, Weight::Flaw, cause(fault));
                out.extend(receipt.errors.into_iter().map(flaw));
            }
            Err(fault) => out.push(Item::problem(number, Weight::Refusal, cause(fault))),
        }

        self.applied += 1;
        if is_end && let Some((_, commit)) = self.ledger.take_commit(0) {
            out.extend(late_faults(&commit, number));
            self.store(commit, out);
        }
        match &mut self.forgetter {
            Some(forgetter) if self.applied.is_multiple_of(BATCH) => {
                forgetter.prune(&mut self.ledger)
            }
            Some(_) => return,
            None => {}
        }
        self.commit(out);
    }

    fn commit(&mut self, out: &mut Vec<Item>) {
        if let Some((_, commit)) = self.ledger.take_commit(0) {
            self.store(commit, out);
        }
    }

    fn store(&mut self, commit: Commit, out: &mut Vec<Item>) {
        if self.forgetter.is_none() && !commit.edits().is_empty() {
            out.push(Item::Step(Step { ts: self.ts, edits: commit.edits().to_vec() }));
        }
        self.ledger.stored(commit);
        // No reader needs its ring of recent edits.
        self.ledger.rest(Millis::MAX);
    }
}

fn a2ui(text: &str) -> Option<Value> {
    let json: Value = serde_json::from_str(text).ok()?;
    let has = |key: &str| json.get(key).is_some();
    (Message::is_meant(&json) && !["type", "slot", "data"].into_iter().any(has)).then_some(json)
}

/// What comes to light only when a turn ends, such as a surface with no root.
fn late_faults(commit: &Commit, line: usize) -> impl Iterator<Item = Item> {
    commit.events().filter_map(move |event| match event {
        Event::Error { fault, .. } => Some(Item::problem(line, Weight::Flaw, &fault.message)),
        _ => None,
    })
}

/// A fault's message, less the line that it names.
fn cause(Fault { message, line, .. }: Fault) -> String {
    let rest = line.and_then(|line| message.strip_prefix(&format!("line {line}: ")));
    rest.unwrap_or(&message).into()
}
