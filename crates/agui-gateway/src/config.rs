//! The operator's settings.

use std::{fmt, net::SocketAddr, path::PathBuf, str::FromStr, time::Duration};

use agui_protocol::Limits;
use serde_json::{Map, Value};
use url::Url;

use crate::{BasePath, ClusterConfig, LogConfig};

/// The gateway's settings. Flatten it into a `clap` parser to take them from flags and the
/// environment.
///
/// ```
/// use agui_gateway::{ClusterConfig, Config, Limits, LogConfig};
///
/// let config = Config {
///     allow_origin: vec!["https://shop.example".parse()?],
///     limits: Limits { slots: 20_000, ..Limits::default() },
///     log: LogConfig { json: true, ..LogConfig::default() },
///     cluster: ClusterConfig { redis: Some("redis://127.0.0.1".parse()?), ..Default::default() },
///     ..Config::new("data")
/// };
/// config.log.init();
/// # Ok::<(), agui_gateway::AgentError>(())
/// ```
#[derive(Clone, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Config {
    /// The folder that streams are stored in
    #[arg(long, env = "AGUI_DATA", value_name = "DIR", default_value = "data")]
    pub data: PathBuf,

    /// The producers' secret. Prefer the variable, since other users can read a command line
    #[arg(long, env = "AGUI_TOKEN", hide_env_values = true)]
    pub secret: Option<String>,

    /// Put all routes under this path, such as `/tools`
    #[arg(long, env = "AGUI_BASE_PATH", value_name = "PATH")]
    #[arg(default_value = "", hide_default_value = true)]
    pub base_path: BasePath,

    /// Let pages on this origin use the gateway
    #[arg(long, env = "AGUI_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',')]
    pub allow_origin: Vec<Origin>,

    /// Let agents show images from this origin
    #[arg(long, env = "AGUI_ALLOW_MEDIA", value_name = "ORIGIN", value_delimiter = ',')]
    pub allow_media: Vec<Origin>,

    /// A JSON file that lists the components that pages register
    #[arg(long, env = "AGUI_CATALOG", value_name = "FILE")]
    pub catalog: Option<PathBuf>,

    /// Delete streams that nothing has been written to for this long, such as `30d` [default: never]
    #[arg(long, env = "AGUI_RETENTION", value_name = "TIME", value_parser = humantime::parse_duration)]
    pub retention: Option<Duration>,

    /// Let viewers open the inspector, which shows them their stream's refusals and log lines
    #[arg(long, env = "AGUI_INSPECT", value_parser = clap::builder::BoolishValueParser::new())]
    pub inspect: bool,

    /// Change limits, such as `slots=20000,lease=600000`
    #[arg(long, env = "AGUI_LIMITS", value_name = "NAME=N,…", value_parser = parse_limits)]
    #[arg(default_value = "", hide_default_value = true)]
    pub limits: Limits,

    /// How long runs get to finish after SIGTERM
    #[arg(long, env = "AGUI_GRACE", value_name = "TIME", default_value = "20s")]
    #[arg(value_parser = humantime::parse_duration, help_heading = "Operation")]
    pub grace: Duration,

    /// Serve Prometheus metrics on this address, with no credential
    #[arg(long, env = "AGUI_METRICS", value_name = "ADDR", help_heading = "Operation")]
    pub metrics: Option<SocketAddr>,

    /// The log. [`LogConfig::init`] applies it.
    #[command(flatten)]
    pub log: LogConfig,

    /// Redis, for several nodes.
    #[command(flatten)]
    pub cluster: ClusterConfig,
}

impl Config {
    /// The default settings, with streams stored in the folder `data`.
    pub fn new(data: impl Into<PathBuf>) -> Self {
        Self {
            data: data.into(),
            secret: None,
            base_path: BasePath::default(),
            allow_origin: Vec::new(),
            allow_media: Vec::new(),
            catalog: None,
            retention: None,
            inspect: false,
            limits: Limits::default(),
            grace: Duration::from_secs(20),
            metrics: None,
            log: LogConfig::default(),
            cluster: ClusterConfig::default(),
        }
    }
}

fn parse_limits(list: &str) -> Result<Limits, String> {
    let limit = |pair: &str| {
        let (name, number) = pair.split_once('=')?;
        Some((name.trim().to_owned(), number.trim().parse::<u32>().ok()?.into()))
    };
    let pairs = list.split(',').filter(|pair| !pair.trim().is_empty());
    let limits = pairs.map(|pair| limit(pair).ok_or(format!("`{pair}` is not NAME=NUMBER")));
    let limits = limits.collect::<Result<Map<_, _>, _>>()?;
    serde_json::from_value(Value::Object(limits)).map_err(|error| error.to_string())
}

/// A scheme, host and port, spelt as browsers spell them.
///
/// ```
/// let origin: agui_gateway::Origin = "HTTPS://Shop.example:443/".parse()?;
/// assert_eq!(origin.as_str(), "https://shop.example");
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin(String);

impl Origin {
    /// The origin.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Origin {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_origin = |url: &Url| {
            matches!(url.scheme(), "http" | "https") && url.path() == "/" && !text.contains('*')
        };
        let url = Url::parse(text).ok().filter(is_origin).ok_or_else(|| {
            format!(
                "`{text}` is not an origin; give a scheme and one host, as `https://shop.example`"
            )
        })?;
        Ok(Self(url.origin().ascii_serialization()))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
