//! Sends what the user does: in order, and once however often it must be tried.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use agui_protocol::{Action, Code, Fault, Input, Millis, SlotName};
use js_sys::{JSON, Object};
use serde_json::Value;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::AbortSignal;

use super::{Connection, http};
use crate::{element, js};

/// No further attempt starts this long after the user acted.
const PATIENCE: Millis = 30_000;
const ATTEMPT_TIMEOUT: u32 = 20_000;
/// An app's request may wait a minute for a tool.
const APP_TIMEOUT: u32 = 90_000;
const APP_ROUTE: &str = "/mcp/call";
const FIRST_DELAY: Millis = 250;
const LONGEST_DELAY: Millis = 4_000;

#[derive(Default)]
pub struct Outbox {
    /// A promise for the end of the last input's turn.
    last: RefCell<JsValue>,
}

/// The text of the gateway's answer.
type Reply = js::Task<Result<String, Fault>>;

impl Connection {
    /// Queues an input from JavaScript, which the gateway checks. The task gives its answer.
    pub(crate) fn submit(&self, input: &JsValue) -> js::Task<Result<JsValue, Fault>> {
        let body = js::object(&[("key", &new_key().into())]);
        Object::assign(body.unchecked_ref::<Object>(), input.unchecked_ref::<Object>());
        js::set(&body, "stream", &self.stream().into());
        self.address().proof.iter().for_each(|proof| js::set(&body, "proof", &proof.into()));
        let json = JSON::stringify(&body).map(Into::into);
        let json = json.map_err(|_| Code::Invalid.because("the input is not JSON"));
        let reply = self.queue(json, js::get(input, "type") == "prompt");
        Box::pin(async { reply.await.map(|json| js::from_json(Ok(json))) })
    }

    /// Queues an action. It never becomes a JavaScript object, which would round large integers.
    pub(crate) fn send_action(&self, action: Action) -> Reply {
        let is_prompt = matches!(action, Action::Prompt { .. });
        let (stream, proof) = (self.stream().into(), self.address().proof.clone());
        let input = Input { stream, key: Some(new_key()), proof, action };
        self.queue(Ok(serde_json::to_string(&input).unwrap_or_default().into()), is_prompt)
    }

    /// Asks for the rows behind a block's `dataRef`.
    pub(crate) fn fetch_rows(&self, slot: &SlotName, block: &str, query: Value) -> Reply {
        let body = Value::from_iter([
            ("stream", self.stream().into()),
            ("proof", self.address().proof.clone().into()),
            ("slot", slot.as_str().into()),
            ("blockId", block.into()),
            ("query", query),
        ]);
        let connection = self.clone();
        Box::pin(async move { connection.deliver("/data", &body.to_string().into(), 0).await })
    }

    /// Passes on what an MCP App asks, and gives the gateway's answer.
    pub(crate) fn call_app(&self, body: JsValue) -> Reply {
        let connection = self.clone();
        Box::pin(async move { connection.deliver(APP_ROUTE, &body, 0).await })
    }

    fn queue(&self, mut body: Result<JsValue, Fault>, is_prompt: bool) -> Reply {
        if self.0.is_closed.get() {
            body = Err(Code::Conflict.because("the connection is closed; connect again"));
        }
        let (outcome, give_up_at) = (Rc::new(Cell::new(Ok(String::new()))), js::now() + PATIENCE);
        let (connection, slot, before) = (self.clone(), outcome.clone(), self.0.outbox.last.take());
        let turn = js::promise(async move {
            if is_prompt {
                element::fed_by(&connection).iter().for_each(|mount| mount.resume_following());
            }
            js::settled(&before).await?;
            slot.set(async { connection.deliver("/input", &body?, give_up_at).await }.await);
            connection.wake();
            Ok(JsValue::UNDEFINED)
        });
        self.0.outbox.last.replace(turn.clone().into());
        Box::pin(async move {
            let _ = js::settled(&turn).await;
            outcome.replace(Ok(String::new()))
        })
    }

    async fn deliver(
        &self,
        route: &str,
        body: &JsValue,
        give_up_at: Millis,
    ) -> Result<String, Fault> {
        let (mut delay, mut renew) = (FIRST_DELAY, false);
        loop {
            let outcome = self.attempt(route, body, renew).await;
            let Err(fault) = &outcome else { return outcome };
            match fault.code {
                Code::Unauthorized if !renew && self.0.credentials.can_renew() => renew = true,
                Code::Unavailable if js::now() + delay < give_up_at => {
                    let _ = js::sleep(delay / 2 + js::random() % (delay / 2)).await;
                    delay = (delay * 2).min(LONGEST_DELAY);
                }
                _ => return outcome,
            }
        }
    }

    async fn attempt(&self, route: &str, body: &JsValue, renew: bool) -> Result<String, Fault> {
        let credentials = &self.0.credentials;
        let token = if renew { credentials.fresh().await } else { credentials.latest().await }?;
        let url = [&self.address().url, route].concat();
        let timeout = if route == APP_ROUTE { APP_TIMEOUT } else { ATTEMPT_TIMEOUT };
        let signal = AbortSignal::timeout_with_u32(timeout);
        let response = http::post(&url, token.as_deref(), body, &signal).await?;
        Ok(http::text(&response).await.unwrap_or_default())
    }
}

fn new_key() -> String {
    format!("{}-{}", js::random(), js::random())
}
