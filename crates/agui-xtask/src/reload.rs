//! The WebSocket that Leptos's `<AutoReload>` listens to.

use std::{
    net::{SocketAddr, TcpListener, TcpStream},
    sync::mpsc::{self, Receiver},
    thread,
};

use anyhow::{Context, Result};
use tungstenite::{Message, WebSocket};

/// The open pages of the product.
pub struct Tabs {
    pub port: u16,
    connected: Receiver<WebSocket<TcpStream>>,
}

impl Tabs {
    pub fn listen(address: SocketAddr) -> Result<Self> {
        let listener = TcpListener::bind(address).with_context(|| {
            format!("cannot listen on {address}; set LEPTOS_RELOAD_PORT to a free port")
        })?;
        let port = listener.local_addr()?.port();
        let (sender, connected) = mpsc::channel();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let sender = sender.clone();
                // A browser may open a connection and say nothing, which must not hold up others.
                thread::spawn(move || sender.send(tungstenite::accept(stream).ok()?).ok());
            }
        });
        Ok(Self { port, connected })
    }

    /// Reloads each page, which then connects anew.
    pub fn reload(&self) {
        for mut tab in self.connected.try_iter() {
            // Sending fails for a tab that has been closed.
            tab.send(Message::text(r#"{"all":true}"#)).ok();
        }
    }
}
