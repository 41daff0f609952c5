//! Sends what the user does: in order, and once however often it must be tried.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use agui_protocol::{Code, Fault, Millis};
use js_sys::{JSON, Object};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::AbortSignal;

use super::{Connection, http};
use crate::{element, js};

/// No further attempt starts this long after the user acted.
const PATIENCE: Millis = 30_000;
const ATTEMPT_TIMEOUT: u32 = 20_000;
const FIRST_DELAY: Millis = 250;
const LONGEST_DELAY: Millis = 4_000;

#[derive(Default)]
pub struct Outbox {
    /// A promise for the end of the last input's turn.
    last: RefCell<JsValue>,
}

impl Connection {
    /// Queues an input, which the gateway checks. The task gives the gateway's answer.
    pub(crate) fn submit(&self, input: &JsValue) -> js::Task<Result<JsValue, Fault>> {
        let (body, give_up_at) = (self.body(input), js::now() + PATIENCE);
        let is_prompt = js::get(input, "type") == "prompt";
        let outcome = Rc::new(Cell::new(Ok(JsValue::UNDEFINED)));
        let (connection, slot, before) = (self.clone(), outcome.clone(), self.0.outbox.last.take());
        let turn = js::promise(async move {
            if is_prompt {
                element::fed_by(&connection).iter().for_each(|mount| mount.resume_following());
            }
            js::settled(&before).await?;
            slot.set(async { connection.deliver(&body?, give_up_at).await }.await);
            connection.wake();
            Ok(JsValue::UNDEFINED)
        });
        self.0.outbox.last.replace(turn.clone().into());
        Box::pin(async move {
            let _ = js::settled(&turn).await;
            outcome.replace(Ok(JsValue::UNDEFINED))
        })
    }

    fn body(&self, input: &JsValue) -> Result<JsValue, Fault> {
        if self.0.is_closed.get() {
            return Err(Code::Conflict.because("the connection is closed; connect again"));
        }
        let key = format!("{}-{}", js::random(), js::random());
        let body = js::object(&[("key", &key.into())]);
        Object::assign(body.unchecked_ref::<Object>(), input.unchecked_ref::<Object>());
        js::set(&body, "stream", &self.stream().into());
        self.address().proof.iter().for_each(|proof| js::set(&body, "proof", &proof.into()));
        let json = JSON::stringify(&body);
        json.map(Into::into).map_err(|_| Code::Invalid.because("the input is not JSON"))
    }

    async fn deliver(&self, body: &JsValue, give_up_at: Millis) -> Result<JsValue, Fault> {
        let (mut delay, mut renew) = (FIRST_DELAY, false);
        loop {
            let outcome = self.attempt(body, renew).await;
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

    async fn attempt(&self, body: &JsValue, renew: bool) -> Result<JsValue, Fault> {
        let credentials = &self.0.credentials;
        let token = if renew { credentials.fresh().await } else { credentials.latest().await }?;
        let url = [&self.address().url, "/input"].concat();
        let signal = AbortSignal::timeout_with_u32(ATTEMPT_TIMEOUT);
        let response = http::post(&url, token.as_deref(), body, &signal).await?;
        Ok(js::from_json(Ok(http::text(&response).await.unwrap_or_default())))
    }
}
