//! Each adapter inside a real gateway, talking over loopback to a server that follows a script.

#![allow(clippy::unwrap_used, reason = "the helpers fail as the tests do")]

mod a2a;
mod ag_ui;
mod ai_sdk;
mod bad_upstream;
mod chat;
mod flags;
mod model;
mod recordings;
mod server;
