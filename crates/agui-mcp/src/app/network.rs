//! Which origins an app may reach: those that it declares and the operator allows.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

/// More origins of one kind than this are not read.
const MOST_ORIGINS: usize = 32;

/// An origin, or with `*.` before its host, all origins under that host. It holds no character that
/// means anything to a policy or to HTML.
///
/// ```
/// let source: agui_mcp::Source = "HTTPS://*.Tiles.example:443/".parse()?;
/// assert_eq!(source.to_string(), "https://*.tiles.example");
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    scheme: String,
    host: String,
    port: Option<u16>,
}

impl Source {
    fn covers(&self, other: &Self) -> bool {
        let is_under = |suffix| other.host.ends_with(suffix);
        (&self.scheme, self.port) == (&other.scheme, other.port)
            && (self.host == other.host || self.host.strip_prefix('*').is_some_and(is_under))
    }
}

impl FromStr for Source {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || {
            let (scheme, rest) = text.trim().split_once("://").unwrap_or(("https", text.trim()));
            let (star, rest) = rest.strip_prefix("*.").map_or(("", rest), |rest| ("*.", rest));
            let url = Url::parse(&format!("{scheme}://{rest}")).ok()?;
            let host = url.host_str()?;
            let is_origin = matches!(url.scheme(), "http" | "https" | "ws" | "wss")
                && url.as_str().strip_suffix('/') == Some(&url.origin().ascii_serialization())
                && host.bytes().all(|it| it.is_ascii_alphanumeric() || b".-".contains(&it));
            let (scheme, host) = (url.scheme().into(), [star, host].concat());
            is_origin.then_some(Self { scheme, host, port: url.port() })
        };
        read().ok_or_else(|| {
            format!(
                "`{text}` is not an origin; give one as `https://api.example` or `wss://*.example`"
            )
        })
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.scheme, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

/// Origins by their use, as MCP Apps spells them.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Declared {
    /// For `fetch` and WebSocket.
    pub connect_domains: Vec<String>,
    /// For scripts, styles, images, fonts and media.
    pub resource_domains: Vec<String>,
    /// For frames of its own.
    pub frame_domains: Vec<String>,
    /// For its `<base>`.
    pub base_uri_domains: Vec<String>,
}

impl Declared {
    fn lists(&self) -> [&Vec<String>; 4] {
        [&self.connect_domains, &self.resource_domains, &self.frame_domains, &self.base_uri_domains]
    }

    pub fn origins(&self) -> impl Iterator<Item = &String> {
        self.lists().into_iter().flatten()
    }

    pub fn is_empty(&self) -> bool {
        self.origins().next().is_none()
    }

    /// What it has in common with `allowed`, in the spelling of [`Source`].
    pub fn within(&self, allowed: &[Source]) -> Self {
        let [connect_domains, resource_domains, frame_domains, base_uri_domains] =
            self.lists().map(|declared| common(declared, allowed));
        Self { connect_domains, resource_domains, frame_domains, base_uri_domains }
    }
}

fn common(declared: &[String], allowed: &[Source]) -> Vec<String> {
    let mut common = indexmap::IndexSet::new();
    for declared in declared.iter().take(MOST_ORIGINS).filter_map(|it| it.parse::<Source>().ok()) {
        for allowed in allowed {
            let pairs = [(allowed, &declared), (&declared, allowed)];
            let narrower = pairs.into_iter().find(|(wide, narrow)| wide.covers(narrow));
            common.extend(narrower.map(|(_, narrow)| narrow.to_string()));
        }
    }
    common.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn granted(declared: &str) -> String {
        let allowed = ["https://api.example", "https://*.tiles.example", "wss://live.example:8443"];
        common(&[declared.into()], &allowed.map(|it| it.parse().unwrap())).join(" ")
    }

    #[test]
    fn an_app_gets_the_narrower_of_the_two() {
        assert_eq!(granted("HTTPS://API.example:443/"), "https://api.example");
        assert_eq!(granted("api.example"), "https://api.example");
        assert_eq!(granted("https://a.tiles.example"), "https://a.tiles.example");
        assert_eq!(granted("https://*.example"), "https://api.example https://*.tiles.example");
        assert_eq!(granted("wss://live.example:8443"), "wss://live.example:8443");
    }

    #[test]
    fn nothing_else_is_granted() {
        for declared in [
            "*",
            "https:",
            "https://*",
            "'self'",
            "'unsafe-eval'",
            "http://api.example",
            "https://api.example:444",
            "https://api.example.net",
            "https://api.example@other.example",
            "https://api.example/v1",
            "https://api.example; script-src *",
            "https://a;b.tiles.example",
            "https://a\"b.tiles.example",
            "https://tiles.example",
            "https://othertiles.example",
            "wss://live.example",
        ] {
            assert_eq!(granted(declared), "", "{declared}");
        }
    }
}
