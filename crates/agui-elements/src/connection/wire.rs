//! One attempt to connect, by WebSocket or by server-sent events.

use std::{
    cell::{Cell, OnceCell},
    rc::Rc,
};

use agui_protocol::{ClientMessage, Fault};
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{AbortController, MessageEvent, ReadableStreamDefaultReader, Url, WebSocket};

use super::{Connection, http};
use crate::{Transport, js};

pub struct Wire {
    connection: Connection,
    socket: OnceCell<WebSocket>,
    request: AbortController,
    is_closed: Cell<bool>,
}

impl Wire {
    pub fn open(connection: &Connection, transport: Transport) -> Rc<Self> {
        let wire = Rc::new(Self {
            connection: connection.clone(),
            socket: OnceCell::new(),
            request: AbortController::new().unwrap_throw(),
            is_closed: Cell::new(false),
        });
        js::spawn(wire.clone().run(transport));
        wire
    }

    pub fn send(&self, message: &ClientMessage) {
        let _ = self.socket.get().map(|socket| socket.send_with_str(&json(message)));
    }

    /// Nothing is reported after this.
    pub fn close(&self) {
        self.is_closed.set(true);
        self.request.abort();
        if let Some(socket) = self.socket.get() {
            // These hold the wire, which holds the socket.
            socket.set_onopen(None);
            socket.set_onmessage(None);
            socket.set_onclose(None);
            let _ = socket.close();
        }
    }

    async fn run(self: Rc<Self>, transport: Transport) {
        let outcome = match (self.connection.0.credentials.fresh().await, transport) {
            _ if self.is_closed.get() => return,
            (Err(fault), _) => Err(Some(fault)),
            (Ok(token), Transport::WebSocket) => self.open_socket(token).map_err(|_| None),
            (Ok(token), Transport::Sse) => self.read_events(token).await,
        };
        outcome.unwrap_or_else(|fault| self.lost(fault));
    }

    fn open_socket(self: &Rc<Self>, token: Option<String>) -> Result<(), JsValue> {
        let base = js::document().base_uri()?.unwrap_or_default();
        let url = Url::new_with_base(&self.url("/ws"), &base)?;
        url.set_protocol(if url.protocol() == "https:" { "wss" } else { "ws" });
        let socket = WebSocket::new(&url.href())?;

        let wire = self.clone();
        let greet = move |_: JsValue| wire.send(&wire.handshake(token.clone()));
        socket.set_onopen(Some(&js::callback(greet)));
        let connection = self.connection.clone();
        socket.set_onmessage(Some(&js::callback(move |message: MessageEvent| {
            let frames = message.data().as_string().unwrap_or_default();
            frames.split('\n').for_each(|frame| connection.receive(frame));
            connection.pump();
        })));
        let wire = self.clone();
        socket.set_onclose(Some(&js::callback(move |_: JsValue| wire.lost(None))));
        self.socket.get_or_init(|| socket);
        Ok(())
    }

    async fn read_events(&self, token: Option<String>) -> Result<(), Option<Fault>> {
        let (url, body) = (self.url("/watch"), json(&self.handshake(None)).into());
        let response = http::post(&url, token.as_deref(), &body, &self.request.signal()).await?;
        let reader: ReadableStreamDefaultReader =
            response.body().ok_or(None)?.get_reader().unchecked_into();
        let (connection, mut unread) = (&self.connection, Vec::new());
        loop {
            let piece = js::settled(&reader.read()).await.map_err(|_| None)?;
            if self.is_closed.get() {
                return Ok(());
            }
            if let Ok(bytes) = js::get(&piece, "value").dyn_into::<Uint8Array>() {
                connection.0.client.borrow_mut().handle_bytes(js::now());
                for_each_data(&mut unread, &bytes.to_vec(), |frame| connection.receive(frame));
                connection.pump();
            } else {
                connection.0.client.borrow_mut().handle_ended(js::now());
                connection.pump();
                return Ok(());
            }
        }
    }

    fn handshake(&self, token: Option<String>) -> ClientMessage {
        let mut handshake = self.connection.0.client.borrow_mut().handshake();
        (handshake.token, handshake.proof) = (token, self.connection.address().proof.clone());
        ClientMessage::Handshake(handshake.into())
    }

    fn lost(&self, fault: Option<Fault>) {
        if !self.is_closed.get() {
            self.connection.0.client.borrow_mut().handle_lost(js::now(), fault);
            self.connection.pump();
        }
    }

    fn url(&self, path: &str) -> String {
        [&self.connection.address().url, path].concat()
    }
}

fn json(message: &ClientMessage) -> String {
    serde_json::to_string(message).unwrap_or_default()
}

/// Passes on each `data:` line that `bytes` completes. A frame is one line, and only whole lines are
/// decoded, so a piece may end anywhere.
fn for_each_data(unread: &mut Vec<u8>, bytes: &[u8], each: impl Fn(&str)) {
    for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
        unread.extend_from_slice(piece);
        if piece.ends_with(b"\n") {
            unread
                .strip_prefix(b"data:")
                .inspect(|data| each(str::from_utf8(data).unwrap_or_default()));
            unread.clear();
        }
    }
}
