//! Requests to the gateway, and the credentials that they carry.

use std::cell::RefCell;

use agui_protocol::{Code, Fault, decode};
use js_sys::Function;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{AbortSignal, Response};

use crate::js;

pub struct Credentials {
    /// A token, a function that gives one, or neither.
    pub source: RefCell<JsValue>,
    latest: RefCell<Option<String>>,
}

impl Credentials {
    pub fn new(source: JsValue) -> Self {
        Self { latest: source.as_string().into(), source: source.into() }
    }

    pub fn replace(&self, source: JsValue) {
        self.latest.replace(source.as_string());
        self.source.replace(source);
    }

    pub fn can_renew(&self) -> bool {
        self.source.borrow().is_function()
    }

    /// The last token, unless there has been none.
    pub async fn latest(&self) -> Result<Option<String>, Fault> {
        let latest = self.latest.borrow().clone();
        if latest.is_some() { Ok(latest) } else { self.fresh().await }
    }

    pub async fn fresh(&self) -> Result<Option<String>, Fault> {
        let source = self.source.borrow().clone();
        if let Some(source) = source.dyn_ref::<Function>() {
            let failed = |error| unavailable("the `token` function failed", &error);
            let token = js::settled(&source.call0(&JsValue::UNDEFINED).map_err(failed)?).await;
            self.latest.replace(token.map_err(failed)?.as_string());
        }
        Ok(self.latest.borrow().clone())
    }
}

/// Posts JSON. Any answer but a success is a fault.
pub async fn post(
    url: &str,
    token: Option<&str>,
    body: &JsValue,
    signal: &AbortSignal,
) -> Result<Response, Fault> {
    let headers = js::object(&[("content-type", &"application/json".into())]);
    if let Some(token) = token {
        js::set(&headers, "authorization", &["Bearer ", token].concat().into());
    }
    let method = "POST".into();
    let init = [("method", &method), ("headers", &headers), ("body", body), ("signal", signal)];
    let init = js::object(&init);
    if token.is_none() {
        // Or the cookie would reach a gateway on another origin over a WebSocket only.
        js::set(&init, "credentials", &"include".into());
    }
    let request = js::window().fetch_with_str_and_init(url, init.unchecked_ref());
    let response: Response = js::settled(&request).await.map_err(unreachable)?.unchecked_into();
    if response.ok() {
        return Ok(response);
    }
    let fault = decode::parse(&text(&response).await.unwrap_or_default());
    Err(fault.unwrap_or_else(|| from_proxy(response.status())))
}

pub async fn text(response: &Response) -> Option<String> {
    js::settled(&response.text().ok()?.into()).await.ok()?.as_string()
}

fn unreachable(error: JsValue) -> Fault {
    unavailable("the server cannot be reached", &error)
}

fn unavailable(what: &str, error: &JsValue) -> Fault {
    let cause = js::get(error, "message").as_string().or_else(|| error.as_string());
    Code::Unavailable
        .because([what, " (", cause.as_deref().unwrap_or("no reason given"), ")"].concat())
}

/// The fault for an answer that is not the gateway's own.
fn from_proxy(status: u16) -> Fault {
    let code = match status {
        401 => Code::Unauthorized,
        403 => Code::Forbidden,
        404 => Code::NotFound,
        413 => Code::TooLarge,
        429 => Code::TooFast,
        408 | 500.. => Code::Unavailable,
        _ => Code::Invalid,
    };
    code.because(format!("the server answered with the status {status}"))
}
