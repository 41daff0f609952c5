//! The gateway as its users meet it: over HTTP and WebSockets, with a store on disk. With
//! `AGUI_TEST_REDIS` set to `redis-server`, the same tests run on two nodes that share Redis.

mod access;
mod archive;
mod backpressure;
mod cluster;
mod harness;
mod inspect;
mod operation;
mod origins;
mod push;
mod redis;
mod retraction;
mod rows;
mod runs;
mod storage;
mod viewer;
mod watch;
