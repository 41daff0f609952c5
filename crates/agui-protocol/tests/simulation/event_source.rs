//! The plainest reader: it applies every frame unchecked, and resumes by `Last-Event-ID` alone.

use std::{collections::HashMap, mem};

use agui_protocol::{
    Body, ClientMessage, Data, Delivery, Frame, Handshake, Slot, SlotName, Snapshot,
};
use fastrand::Rng;

use crate::{
    World,
    common::name,
    server::Server,
    wire::{Arrival, Wire},
    writer::SLOTS,
};

pub struct EventSource {
    /// What it asks for, with the last id that it got as `through` and `epoch`.
    request: Handshake,
    wire: Option<Wire>,
    epoch: u32,
    slots: HashMap<SlotName, Slot>,
    arriving: Snapshot,
}

impl EventSource {
    pub fn new(rng: &mut Rng) -> Self {
        let slots = Some(SLOTS.into_iter().filter(|_| rng.bool()).map(name).collect());
        let max_chunk_rate = rng.bool().then_some(5.0);
        let request = Handshake { slots, max_chunk_rate, ..Handshake::default() };
        Self { request, wire: None, epoch: 0, slots: HashMap::new(), arriving: Snapshot::default() }
    }

    pub fn is_current(&self, server: &Server) -> bool {
        let shows = |slot| self.slots.get(slot).map_or_default(Slot::snapshot);
        self.request.slots.iter().flatten().all(|slot| shows(slot) == server.log().latest(slot))
    }

    pub fn turn(&mut self, world: &mut World, server: &mut Server) {
        let mut wire = self.wire.take().unwrap_or_else(|| {
            world.saw("a resume by Last-Event-ID", self.request.through > 0);
            let mut wire = Wire::new(server);
            wire.send(&ClientMessage::Handshake(self.request.clone().into()));
            wire
        });
        wire.serve(world, server);
        for _ in 0..world.burst() {
            match wire.receive(world, server) {
                Some(Arrival::Frame(delivery)) => self.apply(*delivery, server),
                Some(_) => return,
                None => break,
            }
        }
        self.wire = Some(wire);
    }

    fn apply(
        &mut self,
        Delivery { frame: Frame { meta, body }, through }: Delivery,
        server: &Server,
    ) {
        if let Some(through) = through {
            (self.request.through, self.request.epoch) = (through, Some(self.epoch));
        }
        let seq = meta.seq.unwrap_or_default();
        let name = match body {
            Body::Init(welcome) => {
                (self.epoch, self.arriving) = (welcome.epoch, Snapshot::default());
                return;
            }
            Body::Data(Data::Slot(edit)) | Body::End(Data::Slot(edit)) => {
                let slot = self.slots.entry(edit.slot.clone()).or_default();
                slot.apply(&edit.op);
                slot.seq = seq;
                edit.slot
            }
            Body::Reset(reset) => {
                self.arriving.blocks.extend(reset.blocks);
                if reset.part < reset.parts {
                    return;
                }
                let snapshot = Snapshot { seq, ..mem::take(&mut self.arriving) };
                self.slots.insert(reset.slot.clone(), snapshot.into());
                reset.slot
            }
            _ => return,
        };
        server.logs[self.epoch as usize].check_shown(&name, &self.slots[&name].snapshot());
    }
}
