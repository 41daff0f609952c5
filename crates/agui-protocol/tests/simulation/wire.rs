//! One connection: the gateway's reader, and the JSON that is under way in each direction.

use std::collections::VecDeque;

use agui_protocol::{ClientMessage, Delivery, Frame, Reader};

use crate::{World, server::Server};

/// How many frames a link holds before it stalls its reader.
const CAPACITY: usize = 8;

pub struct Wire {
    life: u32,
    reader: Option<Reader>,
    once: bool,
    /// Whether it drops everything, and neither end has been told.
    is_dead: bool,
    up: VecDeque<String>,
    down: VecDeque<(String, Option<u64>)>,
}

pub enum Arrival {
    Frame(Box<Delivery>),
    Ended,
    Lost,
}

impl Wire {
    pub fn new(server: &Server) -> Self {
        let (up, down) = Default::default();
        Self { life: server.life, reader: None, once: false, is_dead: false, up, down }
    }

    pub fn send(&mut self, message: &ClientMessage) {
        self.up.push_back(serde_json::to_string(message).expect("a message is JSON"));
    }

    /// Lets the gateway hear the page, and send as much as the link takes.
    pub fn serve(&mut self, world: &mut World, server: &mut Server) {
        if self.life != server.life || self.is_dead {
            return;
        }
        while !world.strikes(3)
            && let Some(json) = self.up.pop_front()
        {
            self.hear(&json, world, server);
        }
        let Some(reader) = &mut self.reader else { return };
        while (world.is_calm || self.down.len() < CAPACITY)
            && !(self.once && reader.has_caught_up())
            && let Some(Delivery { frame, through }) = reader.poll(world.now, &mut server.ledger)
        {
            self.down.push_back((serde_json::to_string(&frame).expect("a frame is JSON"), through));
        }
    }

    fn hear(&mut self, json: &str, world: &World, server: &Server) {
        match (serde_json::from_str(json).expect("a message reads back"), &mut self.reader) {
            (ClientMessage::Handshake(handshake), None) => {
                self.once = handshake.once;
                self.reader = Reader::new(world.now, &handshake, &server.ledger).ok();
            }
            (ClientMessage::Handshake(handshake), Some(reader)) => {
                reader.subscribe(&handshake, &server.ledger).expect("a valid handshake");
            }
            (ClientMessage::Backpressure { slot, throttle }, Some(reader)) => {
                reader.throttle(slot, throttle);
            }
            (message, _) => panic!("out of turn: {message:?}"),
        }
    }

    /// Does what TCP never would, and a broken proxy might.
    pub fn garble(&mut self, world: &mut World) {
        self.is_dead |= world.strikes(100);
        if self.down.len() >= 2 {
            let [a, b] = [(); 2].map(|()| world.rng.usize(..self.down.len()));
            if world.strikes(12) {
                self.down.swap(a, b);
            }
            if world.strikes(8) {
                self.down.insert(b, self.down[a].clone());
            }
        }
    }

    pub fn receive(&mut self, world: &mut World, server: &Server) -> Option<Arrival> {
        if self.is_dead {
            return None;
        }
        if world.strikes(25) {
            return Some(Arrival::Lost);
        }
        let Some((json, through)) = self.down.pop_front() else {
            let has_ended = self.once && self.reader.as_ref().is_some_and(Reader::has_caught_up);
            let ending = (self.life != server.life).then_some(Arrival::Lost);
            return ending.or(has_ended.then_some(Arrival::Ended));
        };
        let frame: Frame = serde_json::from_str(&json).expect("a frame reads back");
        Some(Arrival::Frame(Delivery { frame, through }.into()))
    }
}
