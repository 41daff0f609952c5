//! Producers and a user, who send until they are answered and never after.

use agui_protocol::{
    Limits, SlotName,
    ledger::{Producer, Ticket},
    push,
};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    World,
    common::name,
    script::{Script, look},
    server::Server,
};

pub const SLOTS: [&str; 6] = ["a:s:1", "a:s:2", "b:s:1", "b:s:2", "c:s:1", "chat:transcript:main"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// Numbers its chunks in each slot, and sends them in any order.
    Chunks,
    /// Numbers its frames across slots, and sends them in any order.
    Frames,
    /// Sends one frame at a time, with an idempotency key.
    Keyed,
    /// Sends one prompt at a time, with an idempotency key.
    User,
}

pub struct Writer {
    kind: Kind,
    scripts: Vec<(SlotName, Script)>,
    lines: Vec<String>,
    unanswered: Vec<usize>,
    in_flight: Vec<Request>,
}

struct Request {
    lines: Vec<usize>,
    /// The life of the server's process that took it.
    life: u32,
    ticket: Ticket,
}

impl Writer {
    /// One writer of each kind, each with slots of its own.
    pub fn cast(rng: &mut Rng) -> Vec<Self> {
        vec![
            Self::new(Kind::Chunks, &SLOTS[..2], rng),
            Self::new(Kind::Frames, &SLOTS[2..4], rng),
            Self::new(Kind::Keyed, &SLOTS[4..5], rng),
            Self::new(Kind::User, &SLOTS[5..], rng),
        ]
    }

    fn new(kind: Kind, slots: &[&str], rng: &mut Rng) -> Self {
        let mut scripts: Vec<_> = slots.iter().map(|slot| (name(slot), Script::new())).collect();
        let heavy = if kind == Kind::Frames && rng.u8(..12) == 0 { 3 } else { 0 };
        let count = heavy + rng.usize(..if kind == Kind::User { 3 } else { 6 * slots.len() });
        let line = |seq: usize| {
            let (slot, script) =
                &mut scripts[if seq < heavy { 0 } else { rng.usize(..slots.len()) }];
            let mut payload = match kind {
                Kind::User => return script.prompt(rng),
                _ if seq < heavy => script.heavy_tool(rng),
                Kind::Frames | Kind::Keyed if rng.bool() => script.widget(kind == Kind::Keyed, rng),
                _ => script.write(rng),
            };
            if kind == Kind::Chunks {
                return json!({ "slot": slot, "seq": script.looks.len() - 1, "data": payload });
            }
            payload["slot"] = json!(slot);
            payload["kind"] = json!(payload["kind"].as_str().unwrap_or("slot"));
            let seq = (kind == Kind::Frames).then_some(seq);
            json!({ "meta": { "seq": seq }, "type": "data", "payload": payload })
        };
        let lines = (0..count).map(line).map(|line: Value| line.to_string()).collect();
        Self { kind, scripts, lines, unanswered: (0..count).collect(), in_flight: Vec::new() }
    }

    pub fn is_done(&self) -> bool {
        self.unanswered.is_empty()
    }

    pub fn turn(&mut self, world: &mut World, server: &mut Server) {
        self.in_flight.retain(|request| request.life == server.life && !world.strikes(8));
        for answered in self.in_flight.extract_if(.., |it| server.ledger.is_stored(it.ticket)) {
            self.unanswered.retain(|line| !answered.lines.contains(line));
        }
        let is_numbered = matches!(self.kind, Kind::Chunks | Kind::Frames);
        let window = self.unanswered.len().min(if is_numbered { 4 } else { 1 });
        if window == 0 {
            return;
        }
        let mut lines = self.unanswered[..window].to_vec();
        if !world.is_calm {
            world.rng.shuffle(&mut lines);
            lines.truncate(world.rng.usize(1..=window));
        }
        // A request that the network held up arrives long after its retry.
        if world.strikes(8) {
            self.send(&[world.rng.usize(..=self.unanswered[0])], world, server);
        }
        self.send(&lines, world, server);
        self.in_flight.push(Request { lines, life: server.life, ticket: server.ledger.ticket() });
    }

    fn send(&self, lines: &[usize], world: &mut World, server: &mut Server) {
        let body = lines.iter().map(|line| &*self.lines[*line]).collect::<Vec<_>>().join("\n");
        let (ledger, key) = (&mut server.ledger, lines[0].to_string());
        let receipt = if self.kind == Kind::User {
            let action = serde_json::from_str(&body).expect("a prompt");
            ledger.input(world.now, Some(&key), action, |_| Ok(false))
        } else {
            let producer =
                Producer { name: self.scripts[0].0.domain().into(), ..Producer::default() };
            let lines = push::parse(body.as_bytes(), &Limits::default()).expect("valid lines");
            ledger.push(world.now, &producer, (self.kind == Kind::Keyed).then_some(&key), lines)
        };
        let receipt = receipt.expect("the stream takes every line of a script");
        world.saw("a parked frame", receipt.parked > 0);
        world.saw("a repeated frame", receipt.repeats > 0);
    }

    /// The store went through looks of the unbroken run only, in its order, and ended at its last.
    pub fn check(&self, server: &Server) {
        for (slot, script) in &self.scripts {
            let mut ahead = &script.looks[..];
            for stored in server.log().states(slot).iter().map(look) {
                let place = ahead.iter().position(|look| *look == stored);
                let never = || panic!("{slot} never had {stored:?} in\n{}", self.lines.join("\n"));
                ahead = &ahead[place.unwrap_or_else(never)..];
            }
            assert_eq!(Some(&look(&server.log().latest(slot))), script.looks.last(), "{slot}");
        }
    }
}
