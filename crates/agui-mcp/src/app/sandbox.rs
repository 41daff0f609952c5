//! Serves the relay frame with its policy, and the page's side of apps.
//!
//! The app's frame is made with `srcdoc`, so it inherits the relay's policy and cannot shed it.

use agui_gateway::{BasePath, Origin};
use axum::{
    Router,
    extract::RawQuery,
    http::header,
    response::{Html, IntoResponse, Response},
    routing::get,
};
use serde_json::json;
use url::form_urlencoded;

use super::network::{Declared, Source};

const FOLDER: &str = "/agui/mcp/";
const RELAY: &str = "sandbox";
const RELAY_SCRIPT: &str = include_str!("../../js/relay.js");
const PAGE_SCRIPTS: [(&str, &str); 4] = [
    ("host.js", include_str!("../../js/host.js")),
    ("frame.js", include_str!("../../js/frame.js")),
    ("variables.js", include_str!("../../js/variables.js")),
    ("surroundings.js", include_str!("../../js/surroundings.js")),
];

#[derive(Clone)]
pub(crate) struct Sandbox {
    allowed: Vec<Source>,
    /// The relay's address, if that is not beside the page's scripts.
    elsewhere: Option<String>,
}

impl Sandbox {
    pub fn new(allowed: Vec<Source>, origin: Option<Origin>, base_path: &BasePath) -> Self {
        let base = base_path.as_str();
        Self { allowed, elsewhere: origin.map(|origin| format!("{origin}{base}{FOLDER}{RELAY}")) }
    }

    /// What the gateway's own pages need in `frame-src`.
    pub fn frame_source(&self) -> String {
        self.elsewhere.clone().unwrap_or_else(|| "'self'".into())
    }

    pub(super) fn grant(&self, declared: &Declared) -> Declared {
        declared.within(&self.allowed)
    }

    /// The address of the relay for an app with this grant.
    pub(super) fn address(&self, granted: &Declared) -> String {
        let mut address = self.elsewhere.as_deref().unwrap_or(RELAY).to_owned();
        if !granted.is_empty() {
            address += "?";
            address.extend(form_urlencoded::byte_serialize(json!(granted).to_string().as_bytes()));
        }
        address
    }

    pub fn routes(&self) -> Router {
        let sandbox = self.clone();
        let relay = move |RawQuery(query)| async move { sandbox.relay(&query.unwrap_or_default()) };
        let headers = [
            (header::CONTENT_TYPE, "text/javascript; charset=utf-8"),
            (header::CACHE_CONTROL, "no-cache"),
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        ];
        let router = Router::new().route(&[FOLDER, RELAY].concat(), get(relay));
        PAGE_SCRIPTS.into_iter().fold(router, |router, (name, script)| {
            router.route(&[FOLDER, name].concat(), get((headers.clone(), script)))
        })
    }

    /// Anyone can make up a query, so it is held to the operator's list again.
    fn relay(&self, query: &str) -> Response {
        let asked = percent_encoding::percent_decode_str(query).decode_utf8_lossy();
        let granted = self.grant(&serde_json::from_str(&asked).unwrap_or_default());
        let policy = policy(&granted);
        // The copy in the document holds even if a proxy drops the header.
        let html = format!(
            r#"<!doctype html><meta charset="utf-8"><meta http-equiv="content-security-policy" content="{policy}">
<title>Sandbox</title><style>html, body, iframe {{ display: block; width: 100%; height: 100%; margin: 0; border: 0 }}</style>
<body><script type="module">{RELAY_SCRIPT}</script>"#
        );
        let headers = [
            // `sandbox` gives the relay an origin that equals no other, wherever it is served from.
            ("content-security-policy", format!("sandbox allow-scripts allow-forms; {policy}")),
            ("connection-allowlist", connections(&granted)),
            ("x-dns-prefetch-control", "off".into()),
            ("referrer-policy", "no-referrer".into()),
            ("cache-control", "no-cache".into()),
        ];
        (headers, Html(html)).into_response()
    }
}

/// It leaves out the `'self'` of the specification's default, which would be the gateway.
fn policy(granted: &Declared) -> String {
    let resources = &granted.resource_domains;
    let directives: [(_, _, &[String]); 10] = [
        ("default-src", "", &[]),
        ("script-src", "'unsafe-inline'", resources),
        ("style-src", "'unsafe-inline'", resources),
        ("img-src", "data: blob:", resources),
        ("media-src", "data: blob:", resources),
        ("font-src", "data:", resources),
        ("connect-src", "", &granted.connect_domains),
        // This also decides where the app's own frame may go.
        ("frame-src", "", &granted.frame_domains),
        ("base-uri", "about:", &granted.base_uri_domains),
        ("form-action", "", &[]),
    ];
    let directives = directives.map(|(name, always, origins)| {
        let sources = format!("{always} {}", origins.join(" "));
        format!("{name} {}", Some(sources.trim()).filter(|it| !it.is_empty()).unwrap_or("'none'"))
    });
    directives.join("; ")
}

/// Closes what a Content Security Policy leaves open, such as WebRTC and `preconnect`.
fn connections(granted: &Declared) -> String {
    // A WebSocket is judged by the address of its handshake.
    let as_http = |it: &String| it.strip_prefix("ws").map_or(it.clone(), |it| format!("http{it}"));
    let patterns: Vec<_> = granted.origins().map(|it| format!(r#""{}""#, as_http(it))).collect();
    format!("({}); webrtc=block", patterns.join(" "))
}
