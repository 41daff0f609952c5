//! Which page a request comes from. A browser sends a cookie whatever the page.

use agui_protocol::{Code, Fault};
use axum::http::{header, request::Parts};

use crate::Origin;

/// Checks that a request comes from the gateway's own origin, an allowed one, or no page at all.
///
/// Over plain HTTP a browser does not send `Sec-Fetch-Site`, and a default nginx hides the public
/// host. `has_proof` then decides: only the gateway's own pages can know the proof.
pub(crate) fn check(request: &Parts, allowed: &[Origin], has_proof: bool) -> Result<(), Fault> {
    let header = |name: &str| request.headers.get(name).map(|value| value.to_str().unwrap_or("?"));
    let origin = header(header::ORIGIN.as_str());
    let is_own = match (header("sec-fetch-site"), origin) {
        (Some(site), _) => matches!(site, "same-origin" | "none"),
        (None, None) => true,
        (None, Some(origin)) => {
            let hosts = [header("host"), header("x-forwarded-host")];
            let is_host = |(_, host): (&str, &str)| {
                hosts.iter().flatten().any(|it| it.eq_ignore_ascii_case(host))
            };
            has_proof || origin.split_once("://").is_some_and(is_host)
        }
    };
    if is_own || allowed.iter().any(|allowed| Some(allowed.as_str()) == origin) {
        return Ok(());
    }
    let origin = origin.unwrap_or("another site");
    Err(Code::Forbidden
        .because(format!("pages on {origin} may not use this gateway; add it with --allow-origin")))
}
