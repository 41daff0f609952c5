//! A page's request for an app, bound to its viewer and its block.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use agui_protocol::{Action, Code, Fault, Id, Input, Millis, SlotName};
use axum::http::request::Parts;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Found, find};
use crate::{Gateway, now, rate::Rate, stream::Stream, write::Request};

/// A rate that has been unused for this long is as good as new.
const IDLE: Millis = 10_000;

/// The rate of each kind of request for each app, and when that last came.
#[derive(Default)]
pub(super) struct Rates(Mutex<HashMap<String, (Rate, Millis)>>);

/// Where an app stands in its stream.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Place {
    pub slot: SlotName,
    pub block_id: Id,
    /// Its component's id, if the block is a surface.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub part: Option<String>,
}

/// A request from someone who may read the stream, for an app that the stream shows.
pub struct AppRequest {
    pub(crate) gateway: Gateway,
    pub(crate) stream: Arc<Stream>,
    pub(crate) place: Place,
    pub(crate) request: Parts,
    pub(crate) proof: Option<String>,
    pub(crate) may_act: bool,
    pub(crate) message: Option<Value>,
}

impl AppRequest {
    /// What the app has asked. With none, the page wants to open the app.
    pub fn message(&self) -> Option<&Value> {
        self.message.as_ref()
    }

    /// The app's props as the agent wrote them. In a surface, bindings are not resolved.
    ///
    /// # Errors
    /// If the app has gone.
    pub fn props(&self) -> Result<Value, Fault> {
        self.with_app(|app| app.props.clone())
    }

    /// Whether the agent has asked for this action.
    pub fn offers(&self, action: &str) -> bool {
        self.with_app(|app| app.actions.contains(&action)).unwrap_or(false)
    }

    /// Checks that the viewer has acting access.
    ///
    /// # Errors
    /// If the viewer may only read.
    pub fn check_may_act(&self) -> Result<(), Fault> {
        let refusal = || Code::Forbidden.because("this viewer may only read, and so may the app");
        self.may_act.ok_or_else(refusal)
    }

    /// Counts one of `what`. Each app has rates of its own, so it can use up no other's.
    ///
    /// # Errors
    /// Past `per_second`, with bursts of five seconds' worth.
    pub fn admit(&self, what: &str, per_second: u32) -> Result<(), Fault> {
        let rates = &self.gateway.hub.catalog.mcp.rates.0;
        let (mut rates, now) = (rates.lock().unwrap_or_else(PoisonError::into_inner), now());
        if rates.len() == rates.capacity() {
            rates.retain(|_, (_, used)| now < *used + IDLE);
        }
        let key = json!([self.stream.id, self.place, what]).to_string();
        let (rate, used) = rates.entry(key).or_default();
        *used = now;
        rate.admit(now, per_second, what)
    }

    /// Raises an action of the app's component as the viewer, and waits until it is stored.
    ///
    /// # Errors
    /// If the viewer may not act, or the agent has not asked for the action.
    pub async fn raise(&self, name: &str, data: Value) -> Result<(), Fault> {
        let Place { slot, block_id, part } = self.place.clone();
        let data = match part {
            Some(part) => json!({ "sourceComponentId": part, "context": data }),
            None => data,
        };
        let action = Action::Event { name: name.into(), slot, block_id, data };
        let (stream, proof) = (self.stream.id.to_string(), self.proof.clone());
        let input = Input { stream, key: None, proof, action };
        self.gateway.act(&self.request, None, input).await.map(drop)
    }

    /// Stores what the app wants its agent to know, in the place of what it said before.
    ///
    /// # Errors
    /// If the viewer may not act, or the stream is full.
    pub async fn keep_context(&self, text: &str) -> Result<(), Fault> {
        self.check_may_act()?;
        let request = Request::AppContext { place: self.place.clone(), text: text.into() };
        self.gateway.hub.write(&self.stream, request).await.map(drop)
    }

    pub(crate) fn check_place(&self) -> Result<(), Fault> {
        self.with_app(|_| ())
    }

    fn with_app<T>(&self, read: impl FnOnce(Found<'_>) -> T) -> Result<T, Fault> {
        let (state, Place { slot, block_id, part }) = (self.stream.lock()?, &self.place);
        let found = find(&state.ledger, slot, block_id, part.as_deref()).map(read);
        found.ok_or_else(|| Code::Forbidden.because("that block holds no such app"))
    }
}
