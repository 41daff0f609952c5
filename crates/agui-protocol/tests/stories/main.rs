//! Short stories about the ledger, the reader and the client, on simulated time.

mod bad_input;
mod blocks;
mod checkpoint;
mod client;
#[path = "../common/mod.rs"]
mod common;
mod components;
mod depends;
mod garbage;
mod harness;
mod kept;
mod limits;
mod order;
mod reader;
mod runs;
mod sequel;
mod stored_format;
