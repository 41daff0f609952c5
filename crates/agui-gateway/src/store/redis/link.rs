//! A node's two connections to Redis, and the task that keeps them and its lease alive.

use std::{
    io,
    sync::{Arc, LazyLock, OnceLock},
    thread,
    time::{Duration, Instant},
};

use agui_protocol::Id;
use redis::{
    Cmd, ErrorKind, FromRedisValue, PushInfo, PushKind, RedisError, RedisResult, Script,
    ScriptInvocation, ServerErrorKind, Value, cmd,
};
use tokio::{
    sync::{Notify, watch},
    time::{sleep, timeout},
};

use super::{
    ClusterConfig, Notice, RedisUrl,
    connection::{Connection, Dialler},
    keys::{self, Keys},
};
use crate::store::{Key, StoreError, VERSION};

static PREPARE: LazyLock<Script> = LazyLock::new(|| Script::new(include_str!("prepare.lua")));

const BETWEEN_CONNECTS: Duration = Duration::from_millis(200);

type Listener = Box<dyn Fn(Notice) + Send + Sync>;

pub(super) struct Link {
    /// Names this process among the nodes. No later process has the same name.
    pub node: Id,
    pub keys: Keys,
    pub lease: Duration,
    pub listener: OnceLock<Listener>,
    dialler: Dialler,
    status: watch::Sender<Status>,
}

enum Status {
    Starting,
    Up(Arc<Session>),
    Down,
    Closed,
}

struct Session {
    commands: Connection,
    /// Redis drops a subscriber whose answers pile up, so large reads must go the other way.
    subscriptions: Connection,
    /// When it was made, if that ended an outage.
    restored: Option<Instant>,
    broken: Arc<Notify>,
}

impl Link {
    /// Checks that Redis answers and holds a store that this release can use, and gives its key.
    pub fn open(
        url: &RedisUrl,
        config: &ClusterConfig,
        new_key: Key,
    ) -> Result<(Arc<Self>, Key), StoreError> {
        let keys = Keys { database: url.0.redis_settings().db() };
        let link = Arc::new(Self {
            node: format!("{:016x}", crate::random()).into(),
            keys,
            lease: config.node_lease,
            listener: OnceLock::new(),
            dialler: Dialler::new(url, config)?,
            status: watch::Sender::new(Status::Starting),
        });

        // The caller is not async, and its runtime may have no other thread to do this on.
        let check = || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(async {
                let mut connection = link.connect(Arc::default()).await?;
                warn_unless_durable(&mut connection).await;
                prepare(&mut connection, new_key).await
            })
        };
        let key =
            thread::scope(|scope| scope.spawn(check).join()).map_err(|_| StoreError::Away)??;
        tokio::spawn(link.clone().keep_up(key));
        Ok((link, key))
    }

    pub async fn query<T: FromRedisValue>(&self, command: &Cmd) -> Result<T, StoreError> {
        let session = self.session().await?;
        session.judge(command.query_async(&mut session.commands.clone()).await)
    }

    pub async fn invoke<T: FromRedisValue>(
        &self,
        call: &ScriptInvocation<'_>,
    ) -> Result<T, StoreError> {
        let session = self.session().await?;
        session.judge(call.invoke_async(&mut session.commands.clone()).await)
    }

    /// Subscribes to a channel or unsubscribes, for as long as the connection lasts.
    pub async fn tune(&self, is_wanted: bool, channel: &str) -> Result<(), StoreError> {
        let session = self.session().await?;
        session.judge(session.subscriptions.clone().tune(is_wanted, channel).await)
    }

    pub fn publish_command(&self) -> &'static str {
        if self.dialler.is_sharded() { "SPUBLISH" } else { "PUBLISH" }
    }

    /// Whether the other nodes have had time to renew their leases since the last outage.
    pub fn is_settled(&self) -> bool {
        match &*self.status.borrow() {
            Status::Up(session) => session.restored.is_none_or(|at| at.elapsed() > self.lease),
            _ => false,
        }
    }

    pub fn is_down(&self) -> bool {
        self.status.borrow().is_down()
    }

    pub fn is_closed(&self) -> bool {
        matches!(*self.status.borrow(), Status::Closed)
    }

    pub async fn outage(&self) {
        _ = self.status.subscribe().wait_for(Status::is_down).await;
    }

    pub fn close(&self) {
        self.status.send_replace(Status::Closed);
    }

    /// Closes the link, and ends the lease so that other nodes need not wait for that.
    pub async fn resign(&self) {
        let session = self.session().await;
        self.close();
        if let Ok(session) = session {
            let (mut commands, mut subscriptions) = session.connections();
            _ = subscriptions.tune(false, &self.keys.inbox(&self.node)).await;
            _ = cmd("DEL").arg(Keys::lease(&self.node)).exec_async(&mut commands).await;
        }
    }

    async fn session(&self) -> Result<Arc<Session>, StoreError> {
        let mut status = self.status.subscribe();
        match status.wait_for(|status| !matches!(status, Status::Starting)).await.as_deref() {
            Ok(Status::Up(session)) => Ok(session.clone()),
            _ => Err(StoreError::Away),
        }
    }

    async fn keep_up(self: Arc<Self>, key: Key) {
        let reconnecting = async {
            let mut last_cause = String::new();
            loop {
                let Err(error) = self.serve(key).await;
                let (cause, was_down) = (error.to_string(), self.is_down());
                if !was_down || cause != last_cause {
                    tracing::error!(cause, "Redis is away");
                }
                last_cause = cause;
                self.set_status(Status::Down);
                sleep(BETWEEN_CONNECTS).await;
            }
        };
        let mut status = self.status.subscribe();
        tokio::select! {
            biased;
            _ = status.wait_for(|status| matches!(status, Status::Closed)) => {}
            () = reconnecting => {}
        }
    }

    /// Connects, and renews the lease until a connection fails.
    async fn serve(self: &Arc<Self>, key: Key) -> Result<!, StoreError> {
        let broken = Arc::<Notify>::default();
        let mut commands = self.connect(broken.clone()).await?;
        let mut subscriptions = self.connect(broken.clone()).await?;
        // If Redis has lost everything, this brings back the key that cookies are signed with.
        if prepare(&mut commands, key).await? != key {
            return Err(StoreError::Key);
        }
        let inbox = self.keys.inbox(&self.node);
        subscriptions.tune(true, &inbox).await?;
        self.renew(&mut commands).await?;

        let restored = self.is_down().then(Instant::now);
        let session = Session { commands, subscriptions, restored, broken };
        let (mut commands, mut subscriptions) = session.connections();
        let broken = session.broken.clone();
        self.set_status(Status::Up(session.into()));
        if restored.is_some() {
            tracing::info!("Redis is back");
            self.tell(Notice::Resumed);
        }
        while timeout(self.lease / 5, broken.notified()).await.is_err() {
            if !self.renew(&mut commands).await? {
                self.tell(Notice::Resumed);
            }
            // Finds a silent connection, and an inbox that has moved to another shard.
            subscriptions.tune(true, &inbox).await?;
        }
        Err(io::Error::other("a connection failed").into())
    }

    /// Gives whether the lease was still held.
    async fn renew(&self, commands: &mut Connection) -> RedisResult<bool> {
        let mut set = cmd("SET");
        set.arg(Keys::lease(&self.node)).arg(1).arg("GET").arg("PX");
        match set.arg(self.lease.as_millis() as u64).query_async::<Option<u8>>(commands).await {
            // A Redis that is full must still serve readers, and the deletions that make room.
            Err(error) if error.code() == Some("OOM") => Ok(true),
            held => Ok(held?.is_some()),
        }
    }

    async fn connect(self: &Arc<Self>, broken: Arc<Notify>) -> RedisResult<Connection> {
        let link = Arc::downgrade(self);
        let on_push = move |push: PushInfo| match push.kind {
            PushKind::Disconnection => broken.notify_one(),
            PushKind::Message | PushKind::SMessage => {
                if let Some((link, notice)) = link.upgrade().zip(Notice::read(push.data)) {
                    link.tell(notice);
                }
            }
            _ => {}
        };
        self.dialler.connect(on_push).await
    }

    fn set_status(&self, new: Status) {
        self.status.send_if_modified(|status| {
            let is_open = !matches!(status, Status::Closed);
            if is_open {
                *status = new;
            }
            is_open
        });
    }

    fn tell(&self, notice: Notice) {
        if let Some(listener) = self.listener.get() {
            listener(notice);
        }
    }
}

impl Status {
    fn is_down(&self) -> bool {
        matches!(self, Self::Down | Self::Closed)
    }
}

impl Session {
    fn connections(&self) -> (Connection, Connection) {
        (self.commands.clone(), self.subscriptions.clone())
    }

    fn judge<T>(&self, answer: RedisResult<T>) -> Result<T, StoreError> {
        match answer {
            Err(error) if is_outage(&error) => {
                self.broken.notify_one();
                Err(StoreError::Away)
            }
            answer => Ok(answer?),
        }
    }
}

/// Whether connecting afresh may help. After a failover, the old primary answers `READONLY`.
fn is_outage(error: &RedisError) -> bool {
    use ServerErrorKind::{BusyLoading, MasterDown, ReadOnly};
    error.is_io_error()
        || error.is_unrecoverable_error()
        || error.is_cluster_error()
        || matches!(error.kind(), ErrorKind::Server(BusyLoading | MasterDown | ReadOnly))
}

async fn prepare(connection: &mut Connection, new_key: Key) -> Result<Key, StoreError> {
    let mut call = PREPARE.key(keys::STORE);
    call.arg(VERSION).arg(&new_key[..]);
    let (version, key): (String, Vec<u8>) = call.invoke_async(connection).await?;
    if version.parse() != Ok(VERSION) {
        return Err(StoreError::Version(version));
    }
    key.try_into().map_err(|_| StoreError::Key)
}

async fn warn_unless_durable(connection: &mut Connection) {
    // A provider may forbid INFO, and a cluster answers once for each shard.
    let info = cmd("INFO").arg("persistence").query_async::<Value>(connection).await;
    if format!("{info:?}").contains("aof_enabled:0") {
        tracing::warn!("Redis has `appendonly no`, so a restart of it loses acknowledged writes");
    }
}
