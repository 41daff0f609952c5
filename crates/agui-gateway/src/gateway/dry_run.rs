//! A gateway's checks, with no store and no server.

use std::sync::Arc;

use agui_protocol::{Fault, ledger::Rules, push::Payload};
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use tower_http::cors::CorsLayer;

use super::{Builder, OpenError, forms, rules};
use crate::{Catalog, Origin, access, edge, http, mcp::Mcp};

/// What a gateway would make of frames and requests, for tools that keep a ledger of their own.
///
/// ```
/// use agui_gateway::{Config, Gateway};
/// use agui_protocol::{ledger::{Ledger, Producer}, push};
///
/// let gateway = Gateway::builder(Config::new("unused")).dry_run()?;
/// let mut ledger = Ledger::new("trial".into(), 1, gateway.rules.clone());
/// let frame = br#"{"type":"data","payload":{"kind":"text","content":"Hi"}}"#;
/// let lines = push::parse(frame, &gateway.rules.limits)?;
/// gateway.check_payload(&lines[0].payload)?;
/// assert_eq!(ledger.push(0, &Producer::default(), None, lines)?.seq, 1);
/// # Ok::<(), agui_gateway::AgentError>(())
/// ```
#[doc(hidden)]
#[derive(Clone)]
pub struct DryRun {
    /// The rules for a ledger: the limits, the catalog and the cleaning of HTML.
    pub rules: Arc<Rules>,
    /// The origins whose pages may use it.
    pub origins: Vec<Origin>,
}

impl Builder {
    /// Gives the checks that this gateway would make, and opens nothing.
    ///
    /// # Errors
    /// If a component or a schema is invalid.
    #[doc(hidden)]
    pub fn dry_run(self) -> Result<DryRun, OpenError> {
        let Self { config, components, .. } = self;
        let catalog = Arc::new(Catalog::new(components, &config, Mcp::default())?);
        let rules = rules(&config, catalog, forms::slot_checks(&self.slot_schemas)?);
        Ok(DryRun { rules: rules.into(), origins: config.allow_origin })
    }
}

impl DryRun {
    /// Makes the checks that come before a ledger's own.
    ///
    /// # Errors
    /// If a form's schema is invalid.
    pub fn check_payload(&self, payload: &Payload) -> Result<(), Fault> {
        edge::check_payload(payload)
    }

    /// Reads a request's body.
    ///
    /// # Errors
    /// If it is past a limit, or is no JSON for a `T`.
    pub fn parse_json<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T, Fault> {
        http::parse_json(&self.rules.limits, body)
    }

    /// Lets pages on the allowed origins use a router.
    pub fn cors(&self) -> CorsLayer {
        http::cors(&self.origins)
    }

    /// Checks that a request comes from the server's own origin, an allowed one, or no page at all.
    ///
    /// # Errors
    /// If it comes from any other page.
    pub fn check_origin(&self, request: &Parts) -> Result<(), Fault> {
        access::origin::check(request, &self.origins, false)
    }
}
