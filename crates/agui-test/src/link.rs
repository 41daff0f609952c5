//! A gateway, reached through its router with no socket in between.

use agui_gateway::{Builder, Fault, Frame, Gateway};
use axum::{
    Router,
    body::{Body, to_bytes},
    http::{Method, Request, header},
};
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tower::ServiceExt;

/// It guards nothing, since nothing listens.
pub const SECRET: &str = "the-secret-of-a-test";

pub struct Link {
    gateway: Gateway,
    router: Router,
    frames: UnboundedReceiver<Frame>,
}

impl Link {
    pub fn open(builder: Builder) -> Self {
        let (sender, frames) = unbounded_channel();
        let gateway = builder.subscribe(move |frame| _ = sender.send(frame.clone())).open();
        let gateway = gateway.unwrap_or_else(|error| panic!("the gateway did not open: {error}"));
        Self { router: gateway.router(), gateway, frames }
    }

    pub async fn next(&mut self) -> Option<Frame> {
        self.frames.recv().await
    }

    /// Gives the frames that have not been taken.
    pub fn close(&mut self) -> impl Iterator<Item = Frame> {
        self.gateway.close();
        std::iter::from_fn(|| self.frames.try_recv().ok())
    }

    pub async fn json(
        &self,
        method: Method,
        path: &str,
        bearer: &str,
        body: &Value,
    ) -> Result<Value, Fault> {
        Ok(self.text(method, path, bearer, body).await?.parse().expect("JSON"))
    }

    pub async fn text(
        &self,
        method: Method,
        path: &str,
        bearer: &str,
        body: &Value,
    ) -> Result<String, Fault> {
        let request = Request::builder().method(method).uri(format!("/agui{path}"));
        let request = request.header(header::AUTHORIZATION, format!("Bearer {bearer}"));
        let request = request.body(Body::from(body.to_string())).expect("a request");
        let Ok(response) = self.router.clone().oneshot(request).await;
        let status = response.status();
        let body = to_bytes(response.into_body(), usize::MAX).await.expect("a body");
        let text = String::from_utf8_lossy(&body).into_owned();
        if status.is_success() {
            return Ok(text);
        }
        Err(serde_json::from_str(&text).unwrap_or_else(|_| panic!("{path}: {status} {text}")))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.gateway.close();
    }
}
