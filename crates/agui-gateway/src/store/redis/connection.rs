//! Connects to one Redis server or to a Redis Cluster, whichever the URL leads to.

use std::{
    collections::{BTreeSet, HashMap},
    io,
    path::Path,
    sync::{Mutex, PoisonError},
    time::Duration,
};

use redis::{
    AsyncConnectionConfig, Client, Cmd,
    ConnectionAddr::{Tcp, TcpTls},
    ConnectionInfo, Pipeline, ProtocolVersion, PushInfo, RedisFuture, RedisResult, Value,
    aio::{ConnectionLike, MultiplexedConnection},
    cluster::ClusterClient,
    cluster_async::ClusterConnection,
    cmd,
    io::tcp::TcpSettings,
};

use super::{ClusterConfig, RedisUrl};
use crate::store::StoreError;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Dialler {
    client: Client,
    /// A cluster's members as last seen, since the one in the URL may be the one that has failed.
    members: Mutex<Option<Vec<(String, u16)>>>,
}

#[derive(Clone)]
pub(super) enum Connection {
    Single(MultiplexedConnection),
    Sharded(ClusterConnection),
}

impl Dialler {
    pub fn new(url: &RedisUrl, config: &ClusterConfig) -> Result<Self, StoreError> {
        let settings = url.0.redis_settings().clone().set_protocol(ProtocolVersion::RESP3);
        let info = url.0.clone().set_redis_settings(settings).set_tcp_settings(no_delay());
        let client = match &config.redis_ca {
            Some(file) => trusting(info, file).map_err(|error| {
                io::Error::other(format!("--redis-ca {}: {error}", file.display()))
            })?,
            None => Client::open(info)?,
        };
        // Fails only if the application has chosen a provider, which then serves.
        #[cfg(feature = "redis-tls")]
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        Ok(Self { client, members: Mutex::default() })
    }

    pub async fn connect(
        &self,
        on_push: impl Fn(PushInfo) + Send + Sync + 'static,
    ) -> RedisResult<Connection> {
        let on_push = move |push| {
            on_push(push);
            Ok::<_, ()>(())
        };
        let members = self.members.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let config = AsyncConnectionConfig::new()
            .set_connection_timeout(Some(CONNECT_TIMEOUT))
            .set_response_timeout(Some(ANSWER_TIMEOUT));
        if members.is_none() && !self.leads_to_cluster(&config).await? {
            let config = config.set_push_sender(on_push);
            let single = self.client.get_multiplexed_async_connection_with_config(&config).await?;
            return Ok(Connection::Single(single));
        }

        let first = self.client.get_connection_info();
        let others = members.into_iter().flatten().map(|member| {
            let mut address = first.addr().clone();
            if let Tcp(host, port) | TcpTls { host, port, .. } = &mut address {
                (*host, *port) = member;
            }
            first.clone().set_addr(address)
        });
        let cluster = ClusterClient::builder([first.clone()].into_iter().chain(others))
            .use_protocol(ProtocolVersion::RESP3)
            .tcp_settings(no_delay())
            .connection_timeout(CONNECT_TIMEOUT)
            .response_timeout(ANSWER_TIMEOUT)
            .overall_response_timeout(Some(ANSWER_TIMEOUT))
            .push_sender(on_push);
        let mut sharded = cluster.build()?.get_async_connection().await?;
        let slots = cmd("CLUSTER").arg("SLOTS").query_async(&mut sharded).await?;
        *self.members.lock().unwrap_or_else(PoisonError::into_inner) = Some(members_in(slots));
        Ok(Connection::Sharded(sharded))
    }

    /// Whether a connection has led to a Redis Cluster.
    pub fn is_sharded(&self) -> bool {
        self.members.lock().unwrap_or_else(PoisonError::into_inner).is_some()
    }

    async fn leads_to_cluster(&self, config: &AsyncConnectionConfig) -> RedisResult<bool> {
        let mut probe = self.client.get_multiplexed_async_connection_with_config(config).await?;
        let hello: HashMap<String, Value> = cmd("HELLO").query_async(&mut probe).await?;
        Ok(hello.get("mode") == Some(&Value::BulkString("cluster".into())))
    }
}

/// Each range of `CLUSTER SLOTS` has two bounds and then its servers, each from its host and port on.
fn members_in(ranges: Vec<Vec<Value>>) -> Vec<(String, u16)> {
    let address = |server: &Value| match server.as_sequence()? {
        [Value::BulkString(host), Value::Int(port), ..] if !host.is_empty() => {
            Some((String::from_utf8_lossy(host).into(), u16::try_from(*port).ok()?))
        }
        _ => None,
    };
    let members: BTreeSet<_> = ranges.iter().flatten().filter_map(address).collect();
    members.into_iter().collect()
}

#[cfg(feature = "redis-tls")]
fn trusting(info: ConnectionInfo, authority: &Path) -> Result<Client, StoreError> {
    let root_cert = Some(std::fs::read(authority)?);
    Ok(Client::build_with_tls(info, redis::TlsCertificates { client_tls: None, root_cert })?)
}

#[cfg(not(feature = "redis-tls"))]
fn trusting(_: ConnectionInfo, _: &Path) -> Result<Client, StoreError> {
    Err(io::Error::other("build with the feature `redis-tls` of agui-gateway").into())
}

fn no_delay() -> TcpSettings {
    TcpSettings::default().set_nodelay(true)
}

impl Connection {
    /// Subscribes or unsubscribes. A cluster would send a plain channel's messages to every shard.
    pub async fn tune(&mut self, is_wanted: bool, channel: &str) -> RedisResult<()> {
        match (self, is_wanted) {
            (Self::Single(single), true) => single.subscribe(channel).await,
            (Self::Single(single), false) => single.unsubscribe(channel).await,
            (Self::Sharded(sharded), true) => sharded.ssubscribe(channel).await,
            (Self::Sharded(sharded), false) => sharded.sunsubscribe(channel).await,
        }
    }
}

impl ConnectionLike for Connection {
    fn req_packed_command<'a>(&'a mut self, command: &'a Cmd) -> RedisFuture<'a, Value> {
        match self {
            Self::Single(single) => single.req_packed_command(command),
            Self::Sharded(sharded) => sharded.req_packed_command(command),
        }
    }

    fn req_packed_commands<'a>(
        &'a mut self,
        pipeline: &'a Pipeline,
        offset: usize,
        count: usize,
    ) -> RedisFuture<'a, Vec<Value>> {
        match self {
            Self::Single(single) => single.req_packed_commands(pipeline, offset, count),
            Self::Sharded(sharded) => sharded.req_packed_commands(pipeline, offset, count),
        }
    }

    fn get_db(&self) -> i64 {
        match self {
            Self::Single(single) => single.get_db(),
            Self::Sharded(sharded) => sharded.get_db(),
        }
    }
}
