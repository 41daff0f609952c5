//! The operator's settings for nodes that share Redis.

use std::{ffi::OsStr, fmt, path::PathBuf, str::FromStr, time::Duration};

use clap::{Arg, Command, builder::TypedValueParser, error::ErrorKind};
use redis::{ConnectionInfo, IntoConnectionInfo};

const DEFAULT_LEASE: Duration = Duration::from_secs(10);

/// The settings for several nodes. With no `redis`, the gateway uses its embedded store.
/// [`Config`](crate::Config) has an example.
#[derive(Clone, Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ClusterConfig {
    /// Store streams in Redis or Valkey, and share them with other nodes. Prefer the variable if
    /// the URL holds a password
    #[arg(long, env = "AGUI_REDIS", value_name = "URL", hide_env_values = true)]
    #[arg(value_parser = Unquoted, help_heading = "Cluster")]
    pub redis: Option<RedisUrl>,

    /// Trust this PEM file's authority for `rediss://`, in place of the system's
    #[arg(long, env = "AGUI_REDIS_CA", value_name = "FILE", requires = "redis")]
    #[arg(help_heading = "Cluster")]
    pub redis_ca: Option<PathBuf>,

    /// Acknowledge a write only once this many replicas have it
    #[arg(long, env = "AGUI_REDIS_REPLICAS", value_name = "N", default_value_t = 0)]
    #[arg(help_heading = "Cluster")]
    pub redis_replicas: usize,

    /// How long a node may be silent before others take its streams over
    #[arg(long, env = "AGUI_NODE_LEASE", value_name = "TIME", default_value = "10s")]
    #[arg(value_parser = parse_lease, help_heading = "Cluster")]
    pub node_lease: Duration,
}

impl Default for ClusterConfig {
    fn default() -> Self {
        Self { redis: None, redis_ca: None, redis_replicas: 0, node_lease: DEFAULT_LEASE }
    }
}

fn parse_lease(text: &str) -> Result<Duration, String> {
    let lease = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let is_sound = (Duration::from_secs(1)..=Duration::from_secs(3_600)).contains(&lease);
    is_sound.then_some(lease).ok_or_else(|| "give a time from 1s to 1h".into())
}

/// Where Redis is, and the credentials for it. It never shows those.
///
/// ```
/// let url: agui_gateway::RedisUrl = "redis://agui:secret@redis.example:6380/2".parse()?;
/// assert_eq!(url.to_string(), "redis.example:6380");
/// # Ok::<(), &str>(())
/// ```
#[derive(Clone)]
pub struct RedisUrl(pub(super) ConnectionInfo);

impl FromStr for RedisUrl {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        if !cfg!(feature = "redis-tls") && url.contains("s://") && !url.contains("redis://") {
            return Err("a TLS URL; build with the feature `redis-tls` of agui-gateway");
        }
        url.trim().into_connection_info().map(Self).map_err(|_| {
            "not a Redis URL; write redis://[USER:PASSWORD@]HOST[:PORT][/DB], or rediss:// for TLS"
        })
    }
}

impl fmt::Display for RedisUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.addr().fmt(f)
    }
}

impl fmt::Debug for RedisUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// clap's own parser would quote a wrong URL, password and all.
#[derive(Clone)]
struct Unquoted;

impl TypedValueParser for Unquoted {
    type Value = RedisUrl;

    fn parse_ref(
        &self,
        _: &Command,
        _: Option<&Arg>,
        url: &OsStr,
    ) -> Result<RedisUrl, clap::Error> {
        url.to_string_lossy().parse().map_err(|problem| {
            let message = format!("--redis or AGUI_REDIS is {problem}\n");
            clap::Error::raw(ErrorKind::ValueValidation, message)
        })
    }
}
