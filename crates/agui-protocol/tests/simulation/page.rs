//! A page with the real client, whose slots come and go.

use std::collections::HashMap;

use agui_protocol::{
    Body, ClientMessage, Slot, SlotName, Snapshot,
    client::{Client, Command, Options, Status, Transport},
    ledger::Ticket,
};
use fastrand::Rng;

use crate::{
    World,
    common::name,
    server::Server,
    wire::{Arrival, Wire},
    writer::SLOTS,
};

pub struct Page {
    client: Client,
    wire: Option<Wire>,
    may_fall_back: bool,
    watched: Vec<SlotName>,
    /// The epoch and seq that each slot last showed.
    shown: HashMap<SlotName, (u32, u64)>,
    /// HTML that a server has rendered, on its way here.
    rendered: Option<Rendered>,
}

struct Rendered {
    slot: SlotName,
    epoch: u32,
    snapshot: Snapshot,
    /// The life of the server and the ticket that it waits for, until it has sent the HTML.
    waits_for: Option<(u32, Ticket)>,
}

impl Page {
    pub fn new(rng: &mut Rng) -> Self {
        let transport = [None, Some(Transport::WebSocket), Some(Transport::Sse)][rng.usize(..3)];
        let max_chunk_rate = [None, None, Some(10.0), Some(1.0)][rng.usize(..4)];
        let options = Options { stream: "s".into(), transport, max_chunk_rate, seed: rng.u64(..) };
        let mut client = Client::new(options);
        let watched: Vec<_> = SLOTS.into_iter().filter(|_| rng.bool()).map(name).collect();
        watched.iter().for_each(|slot| client.watch(slot.clone()));
        let may_fall_back = transport.is_none();
        Self { client, wire: None, may_fall_back, watched, shown: HashMap::new(), rendered: None }
    }

    pub fn is_current(&self, server: &Server) -> bool {
        let shows = |slot| self.client.slot(slot).map_or_default(Slot::snapshot);
        let runs = SlotName::runs();
        self.client.status() == Status::Live
            && self.watched.iter().chain([&runs]).all(|it| shows(it) == server.log().latest(it))
    }

    pub fn turn(&mut self, world: &mut World, server: &mut Server) {
        self.obey(world, server);
        if let Some(wire) = &mut self.wire {
            wire.serve(world, server);
            wire.garble(world);
        }
        for _ in 0..world.burst() {
            let Some(arrival) = self.wire.as_mut().and_then(|it| it.receive(world, server)) else {
                break;
            };
            self.handle(arrival, world);
            self.check_changes(server);
            self.obey(world, server);
        }
    }

    /// Does one of the things that a page's own code does.
    pub fn meddle(&mut self, world: &mut World, server: &mut Server) {
        self.hydrate(world, server);
        let slot = name(SLOTS[world.rng.usize(..SLOTS.len())]);
        match world.rng.u8(..10) {
            0..2 => self.watch(slot),
            2..4 => {
                self.watched.retain(|watched| *watched != slot);
                self.client.unwatch(&slot);
            }
            4..7 => {
                let ledger = &mut server.ledger;
                let snapshot = ledger.slots().get(&slot).map_or_default(Slot::snapshot);
                let waits_for = Some((server.life, ledger.ticket()));
                self.rendered.get_or_insert(Rendered {
                    slot,
                    epoch: ledger.epoch(),
                    snapshot,
                    waits_for,
                });
            }
            7..9 => {
                let millis = if self.client.is_throttled(&slot) { 1.0 } else { 200.0 };
                (0..3).for_each(|_| _ = self.client.handle_render(&slot, millis));
                world.saw("a throttled slot", self.client.is_throttled(&slot));
            }
            _ => self.client.set_polling(world.rng.bool()),
        }
    }

    fn hydrate(&mut self, world: &mut World, server: &Server) {
        let Some(mut html) = self.rendered.take() else { return };
        match html.waits_for {
            Some((life, _)) if life != server.life => {}
            Some((_, ticket)) => {
                html.waits_for.take_if(|_| server.ledger.is_stored(ticket));
                self.rendered = Some(html);
            }
            None => {
                server.logs[html.epoch as usize].check_shown(&html.slot, &html.snapshot);
                let is_news = html.snapshot.seq > 0 && self.client.slot(&html.slot).is_none();
                world.saw("an adopted snapshot", is_news && !self.watched.contains(&html.slot));
                self.client.adopt(html.epoch, html.slot.clone(), html.snapshot);
                self.watch(html.slot);
            }
        }
    }

    fn watch(&mut self, slot: SlotName) {
        self.watched.push(slot.clone());
        self.client.watch(slot);
    }

    fn handle(&mut self, arrival: Arrival, world: &mut World) {
        match arrival {
            Arrival::Frame(delivery) => {
                if let Body::Reset(reset) = &delivery.frame.body {
                    world.saw("a reset", true);
                    world.saw("a reset in parts", reset.part > 1);
                }
                self.client.handle_frame(world.now, delivery.frame);
            }
            Arrival::Ended => self.client.handle_ended(world.now),
            Arrival::Lost => self.client.handle_lost(world.now, None),
        }
    }

    fn obey(&mut self, world: &mut World, server: &Server) {
        while let Some(command) = self.client.poll_command(world.now) {
            match command {
                Command::Open(transport) => {
                    world.saw(
                        "a fallback to SSE",
                        self.may_fall_back && transport == Transport::Sse,
                    );
                    let handshake = ClientMessage::Handshake(self.client.handshake().into());
                    self.wire.insert(Wire::new(server)).send(&handshake);
                }
                Command::Send(message) => self.wire.as_mut().expect("a socket").send(&message),
                Command::Close => self.wire = None,
            }
        }
    }

    /// Whatever is painted was stored, and is newer than what was painted before.
    fn check_changes(&mut self, server: &Server) {
        for slot in self.client.take_changed() {
            let epoch = self.client.welcome().expect("`init` comes first").epoch;
            let shown = self.client.slot(&slot).expect("a changed slot").snapshot();
            server.logs[epoch as usize].check_shown(&slot, &shown);
            let before = self.shown.insert(slot.clone(), (epoch, shown.seq));
            assert!(before < Some((epoch, shown.seq)), "{slot} went back");
        }
    }
}
