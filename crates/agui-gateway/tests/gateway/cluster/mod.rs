//! What only several nodes on one Redis can show. `cargo xtask test` runs these.

mod failures;
mod servers;
mod sharing;

use std::sync::Arc;

use crate::{
    harness::{Server, SetUp},
    redis::Redis,
};

/// Two nodes, each with an address of its own.
async fn pair(redis: &Arc<Redis>, set_up: impl SetUp) -> (Server, Server) {
    (Server::on_redis(redis, 1, set_up.clone()).await, Server::on_redis(redis, 1, set_up).await)
}
