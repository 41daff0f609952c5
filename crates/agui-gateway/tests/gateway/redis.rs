//! A real Redis or Valkey on a loopback port.

use std::{
    env,
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::Mutex,
    time::Duration,
};

use agui_gateway::ClusterConfig;
use redis::{FromRedisValue, RedisResult};
use tempfile::TempDir;

use crate::harness::eventually;

pub struct Redis {
    pub port: u16,
    pub folder: TempDir,
    arguments: Vec<String>,
    child: Mutex<Option<Child>>,
}

/// The server's program. With one named, all tests run on two nodes that share it.
pub fn program() -> Option<PathBuf> {
    env::var_os("AGUI_TEST_REDIS").map(Into::into)
}

/// Ports below those that the system hands out, so that none is taken while its server restarts.
pub fn free_port() -> u16 {
    static NEXT: Mutex<u16> = Mutex::new(0);
    let mut next = NEXT.lock().expect("no panic");
    loop {
        *next = if *next == 0 { fastrand::u16(10_000..28_000) } else { *next + 1 };
        if TcpListener::bind(("127.0.0.1", *next)).is_ok() {
            return *next;
        }
    }
}

impl Redis {
    pub async fn new() -> Self {
        Self::with("").await
    }

    pub async fn with(arguments: &str) -> Self {
        let arguments = arguments.split_whitespace().map(Into::into).collect();
        let folder = tempfile::tempdir().expect("a folder");
        let redis = Self { port: free_port(), folder, arguments, child: Mutex::default() };
        redis.start().await;
        redis
    }

    pub async fn start(&self) {
        let child = Command::new(program().expect("AGUI_TEST_REDIS names redis-server"))
            .args(["--bind", "127.0.0.1", "--port", &self.port.to_string(), "--save", ""])
            .args(["--appendonly", "yes", "--appendfsync", "always"])
            .args(["--repl-diskless-sync-delay", "0"])
            .args(&self.arguments)
            .current_dir(&self.folder)
            .stdout(Stdio::null())
            .spawn();
        *self.child.lock().expect("no panic") = Some(child.expect("Redis starts"));
        eventually(async || self.try_ask::<String>("PING").is_ok()).await;
    }

    pub fn kill(&self) {
        if let Some(mut child) = self.child.lock().ok().and_then(|mut child| child.take()) {
            _ = (child.kill(), child.wait());
        }
    }

    /// The lease is long, so that no busy machine passes for a dead node.
    pub fn config(&self) -> ClusterConfig {
        let redis = self.url().parse().ok();
        ClusterConfig { redis, node_lease: Duration::from_secs(120), ..ClusterConfig::default() }
    }

    /// Waits until only so many nodes are connected, and then hastens the end of all leases.
    pub async fn outlive(&self, living: usize) {
        let inboxes = || self.ask::<Vec<String>>("PUBSUB CHANNELS *:inbox");
        eventually(async || inboxes().len() == living).await;
        self.end_leases_in(1);
    }

    pub fn end_leases_in(&self, millis: u64) {
        for lease in self.ask::<Vec<String>>("KEYS *:lease") {
            self.ask::<()>(&format!("PEXPIRE {lease} {millis}"));
        }
    }

    #[track_caller]
    pub fn ask<T: FromRedisValue>(&self, command: &str) -> T {
        self.try_ask(command).expect(command)
    }

    /// A number from `INFO`, such as that after `connected_clients:`.
    pub fn info(&self, name: &str) -> u64 {
        let info: String = self.ask("INFO everything");
        let rest = info.split_once(name).map_or("0", |(_, rest)| rest);
        rest.split(|c: char| !c.is_ascii_digit()).next().and_then(|it| it.parse().ok()).expect(name)
    }

    fn try_ask<T: FromRedisValue>(&self, command: &str) -> RedisResult<T> {
        let mut connection = redis::Client::open(self.url())?.get_connection()?;
        redis::Cmd::new().arg(command.split(' ').collect::<Vec<_>>()).query(&mut connection)
    }

    fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.kill();
    }
}
