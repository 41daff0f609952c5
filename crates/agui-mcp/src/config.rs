//! The operator's settings.

use std::{env, str::FromStr};

use agui_gateway::Origin;
use url::Url;

use crate::Source;

/// What [`Builder::mcp`](agui_gateway::Builder::mcp) takes. By default all is off. Flatten it into
/// a `clap` parser to take it from flags and the environment.
#[derive(Clone, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Mcp {
    /// Use this MCP server's tools. Its bearer token, if any, is in AGUI_MCP_TOKEN_NAME
    #[arg(long = "mcp", env = "AGUI_MCP", value_name = "NAME=URL", value_delimiter = ',')]
    #[arg(hide_env_values = true)]
    pub servers: Vec<Endpoint>,

    /// Let agents show MCP Apps, which are third parties' HTML, in a sandbox
    #[arg(long = "mcp-apps", env = "AGUI_MCP_APPS")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub apps: bool,

    /// Let apps that declare this origin reach it, such as `https://*.tiles.example`
    #[arg(long = "mcp-allow", env = "AGUI_MCP_ALLOW", value_name = "ORIGIN")]
    #[arg(value_delimiter = ',')]
    pub allow: Vec<Source>,

    /// Load the sandbox from this other name of the gateway [default: the gateway's own]
    #[arg(long = "mcp-sandbox", env = "AGUI_MCP_SANDBOX", value_name = "ORIGIN")]
    pub sandbox: Option<Origin>,
}

/// An MCP server that speaks Streamable HTTP. It is parsed from `NAME=URL`, which takes the token
/// from the variable `AGUI_MCP_TOKEN_NAME`.
///
/// ```
/// let mut server: agui_mcp::Endpoint = "weather=https://mcp.example/mcp".parse()?;
/// server.token = Some("from-a-vault".into());
/// # Ok::<(), String>(())
/// ```
#[derive(Clone)]
pub struct Endpoint {
    pub(crate) name: String,
    pub(crate) url: Url,
    /// The bearer token that it asks for.
    pub token: Option<String>,
}

impl FromStr for Endpoint {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, url) = text.split_once('=').unwrap_or_default();
        let name = name.trim().to_ascii_lowercase();
        let url = Url::parse(url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("give NAME=URL, as in `weather=https://mcp.example/mcp`")?;
        let is_plain = name.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-');
        if !is_plain || !(1..=24).contains(&name.len()) {
            return Err("a server's name is 1 to 24 letters, digits and hyphens".into());
        }
        let token = env::var(format!("AGUI_MCP_TOKEN_{}", name.to_uppercase().replace('-', "_")));
        let token = token.ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty());
        Ok(Self { name, url, token })
    }
}
