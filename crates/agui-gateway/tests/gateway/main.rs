//! The gateway as its users meet it: over HTTP and WebSockets, with a store on disk.

mod access;
mod backpressure;
mod harness;
mod inspect;
mod origins;
mod push;
mod rows;
mod runs;
mod storage;
mod viewer;
mod watch;
