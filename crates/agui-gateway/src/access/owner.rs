//! Owners: the app's own users, or else visitors known by a cookie.
//!
//! An owner's streams are those whose ids start with a keyed hash of the owner. So showing a page to
//! a newcomer stores nothing, and a stream comes to exist at its first prompt.

use agui_protocol::{Code, Fault, Millis};
use axum::http::{HeaderValue, header, request::Parts};
use cookie::{Cookie, SameSite, time::Duration};
use futures_util::future::BoxFuture;

use super::{Signer, random_id};
use crate::now;

const COOKIE: &str = "agui_owner";
/// Each page view starts this time again.
const COOKIE_LIFE: Duration = Duration::days(365);
const TAG_LENGTH: usize = 24;

/// Maps a request to the id of the app's own user.
pub(crate) type Identify = Box<dyn Fn(Parts) -> BoxFuture<'static, Option<String>> + Send + Sync>;

pub(crate) enum Owner {
    User(String),
    Visitor(String),
}

impl Owner {
    pub fn from_cookie(signer: &Signer, request: &Parts) -> Option<Self> {
        let headers = request.headers.get_all(header::COOKIE).iter();
        // Another app's cookie on the same host may hold bytes that are not ASCII.
        let cookies = headers
            .flat_map(|header| Cookie::split_parse(String::from_utf8_lossy(header.as_bytes())));
        cookies.flatten().filter(|cookie| cookie.name() == cookie_name(signer)).find_map(|cookie| {
            let (id, expires): (String, Millis) = signer.verify("cookie", cookie.value())?;
            (now() < expires).then_some(Self::Visitor(id))
        })
    }

    pub fn newcomer() -> Result<Self, Fault> {
        random_id().map(Self::Visitor)
    }

    /// The `Set-Cookie` value that names a visitor.
    pub fn cookie(&self, signer: &Signer, request: &Parts) -> Option<HeaderValue> {
        let Self::Visitor(id) = self else { return None };
        let expires = now() + COOKIE_LIFE.whole_milliseconds() as Millis;
        let https =
            request.headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
        let cookie = Cookie::build((cookie_name(signer), signer.sign("cookie", &(id, expires))))
            .path("/")
            .http_only(true)
            .same_site(SameSite::Lax)
            .secure(https)
            .max_age(COOKIE_LIFE);
        cookie.to_string().try_into().ok()
    }

    /// What the ids of all of the owner's streams start with.
    pub fn prefix(&self, signer: &Signer) -> String {
        let hash = match self {
            Self::User(id) => signer.hash("user", id),
            Self::Visitor(id) => signer.hash("visitor", id),
        };
        format!("{}.", &hash.to_hex()[..TAG_LENGTH])
    }

    /// The id of the owner's conversation with this name.
    pub fn stream(&self, signer: &Signer, name: &str) -> Result<String, Fault> {
        if !is_name(name) {
            let message = "a conversation's name is 1 to 64 letters, digits, `-` or `_`";
            return Err(Code::Invalid.because(message));
        }
        Ok(self.prefix(signer) + name)
    }

    /// See [`agui_protocol::Input::proof`].
    pub fn proof(&self, signer: &Signer) -> String {
        signer.sign("proof", &self.prefix(signer))
    }

    pub(super) fn is_proof(&self, signer: &Signer, proof: &str) -> bool {
        signer.verify("proof", proof) == Some(self.prefix(signer))
    }
}

/// Cookies ignore ports, so two products on one host would overwrite each other's if the name were
/// the same, and their visitors would lose their conversations.
fn cookie_name(signer: &Signer) -> String {
    format!("{COOKIE}_{}", &signer.hash("cookie name", "").to_hex()[..8])
}

/// The owner's prefix in a stream's id, if it has one.
pub(crate) fn prefix_of(stream: &str) -> Option<&str> {
    stream.find('.').map(|dot| &stream[..=dot])
}

pub(crate) fn is_stream_id(id: &str) -> bool {
    match id.split_once('.') {
        Some((tag, name)) => tag.len() == TAG_LENGTH && is_name(tag) && is_name(name),
        None => is_name(id),
    }
}

fn is_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
    (1..=64).contains(&name.len()) && name.bytes().all(is_plain)
}

#[cfg(test)]
mod tests {
    use axum::http::Request;

    use super::*;

    #[test]
    fn a_cookie_names_its_visitor_until_it_expires() {
        let signer = Signer::new([1; 32]);
        let visitor_at = |expires: Millis| {
            let value = signer.sign("cookie", &("v1", expires));
            let header = format!("theme=深色; {}={value}", cookie_name(&signer));
            let request = Request::get("/").header(header::COOKIE, header.as_bytes()).body(());
            Owner::from_cookie(&signer, &request.unwrap().into_parts().0)
        };
        assert!(matches!(visitor_at(now() + 60_000), Some(Owner::Visitor(id)) if id == "v1"));
        assert!(visitor_at(now() - 1).is_none());
    }
}
