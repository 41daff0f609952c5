//! The one server that an adapter may talk to.

use std::time::Duration;

use agui_gateway::Confidential;
use reqwest::{Client, Method, RequestBuilder, Response, redirect::Policy};
use serde_json::Value;
use tokio::time::timeout;
use url::Url;

use crate::{
    SetupError,
    failure::Failure,
    sse::{MOST_BYTES, without_bom},
};

/// Long enough for a slow tool, or for a local model to read a long prompt.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 3;
/// How much of a failure is logged, in characters.
const EXCERPT: usize = 600;

#[derive(Clone)]
pub(crate) struct Upstream {
    pub url: Url,
    pub client: Client,
    pub key: Option<String>,
    /// How long it may stay silent.
    pub timeout: Duration,
}

impl Upstream {
    pub fn new(url: &str) -> Result<Self, SetupError> {
        let url =
            Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| {
            SetupError("the agent's URL is not one; write it like http://127.0.0.1:8000/".into())
        })?;
        if !url.username().is_empty() || url.password().is_some() {
            let fix = "put the key in AGUI_KEY_ and the agent's domain, such as AGUI_KEY_CHAT";
            return Err(SetupError(format!("the agent's URL holds a password; {fix}")));
        }
        let origin = url.origin();
        // Frameworks redirect `/agent` to `/agent/`. No key or history may follow one elsewhere.
        let redirects = Policy::custom(move |attempt| {
            if attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS {
                attempt.follow()
            } else {
                attempt.stop()
            }
        });
        let client = Client::builder().redirect(redirects).connect_timeout(CONNECT_TIMEOUT).build();
        let client = client.map_err(|error| SetupError(Failure::from(error).to_string()))?;
        Ok(Self { url, client, key: None, timeout: DEFAULT_TIMEOUT })
    }

    pub fn set_key(&mut self, key: &str) {
        self.key = Some(key.trim().to_owned()).filter(|key| !key.is_empty());
    }

    /// A request for the operator's URL, or for another path on its origin.
    pub fn request(&self, method: Method, path: Option<&str>) -> RequestBuilder {
        let mut url = self.url.clone();
        path.iter().for_each(|path| url.set_path(path));
        self.key.iter().fold(self.client.request(method, url), RequestBuilder::bearer_auth)
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response, Failure> {
        let response = self.in_time(request.send()).await??;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let body = self.body(response).await.unwrap_or_default();
        Err(Failure::Status { status, body: String::from_utf8_lossy_owned(body) })
    }

    pub async fn json(&self, response: Response) -> Result<Value, Failure> {
        Ok(serde_json::from_slice(without_bom(&self.body(response).await?))?)
    }

    pub async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, Failure> {
        timeout(self.timeout, work).await.map_err(|_| Failure::Slow(self.timeout))
    }

    /// A failure as the log gets it. A server that refuses a key often quotes it.
    pub fn report(&self, failure: &Failure) -> Confidential {
        let secrets = self.key.as_deref().into_iter().chain(self.url.query());
        let secrets = secrets.filter(|secret| !secret.is_empty());
        let [cause, text] = [failure.cause(), failure.to_string()].map(|text| {
            let text = secrets.clone().fold(text, |text, secret| text.replace(secret, "[key]"));
            let line = text.chars().take(EXCERPT).map(|c| if c.is_control() { ' ' } else { c });
            format!("{}: {}", self.url.origin().ascii_serialization(), String::from_iter(line))
        });
        Confidential::new(cause, text)
    }

    async fn body(&self, mut response: Response) -> Result<Vec<u8>, Failure> {
        self.in_time(async {
            let mut body = Vec::new();
            while let Some(piece) = response.chunk().await? {
                if body.len() + piece.len() > MOST_BYTES {
                    return Err(Failure::too_large());
                }
                body.extend(piece);
            }
            Ok(body)
        })
        .await?
    }
}
