//! `watch` and `input` as server functions.
//!
//! They implement the trait by hand. `#[server]` would put them in a global list, from which
//! `leptos_routes` mounts a second copy outside the gateway's layers; and its codecs answer every
//! error with 500, where a client must tell 401 from 503.

use std::marker::PhantomData;

use axum::{
    extract::Request,
    http::Method,
    response::{IntoResponse, Response},
};
use server_fn::{
    Protocol, ServerFn, ServerFnError, axum::AxumServerFnBackend, client::browser::BrowserClient,
};

use super::{input, watch};
use crate::Gateway;

/// Hands the function the request as it came, and the caller its response as it is.
pub(super) struct Plain<F>(PhantomData<F>);

impl<F: From<Request> + Send>
    Protocol<F, Response, BrowserClient, AxumServerFnBackend, ServerFnError> for Plain<F>
{
    const METHOD: Method = Method::POST;

    async fn run_server<Body, Outcome>(
        request: Request,
        body: Body,
    ) -> Result<Response, ServerFnError>
    where
        Body: Fn(F) -> Outcome + Send,
        Outcome: Future<Output = Result<Response, ServerFnError>> + Send,
    {
        body(request.into()).await
    }

    async fn run_client(path: &str, _: F) -> Result<Response, ServerFnError> {
        Err(ServerFnError::Request(format!("the elements call {path} with fetch")))
    }
}

macro_rules! server_function {
    ($name:ident, $path:literal, $body:path) => {
        pub(super) struct $name(Request);

        impl From<Request> for $name {
            fn from(request: Request) -> Self {
                Self(request)
            }
        }

        impl ServerFn for $name {
            const PATH: &'static str = $path;
            type Client = BrowserClient;
            type Server = AxumServerFnBackend;
            type Protocol = Plain<Self>;
            type Output = Response;
            type Error = ServerFnError;
            type InputStreamError = ServerFnError;
            type OutputStreamError = ServerFnError;

            async fn run_body(self) -> Result<Response, ServerFnError> {
                let (request, body) = self.0.into_parts();
                let gateway = request.extensions.get::<Gateway>();
                let gateway =
                    gateway.ok_or_else(|| ServerFnError::new("no gateway in the request"))?;
                Ok($body(gateway, &request, body).await.into_response())
            }
        }
    };
}

server_function!(Watch, "/agui/watch", watch::watch);
server_function!(Input, "/agui/input", input::input);
