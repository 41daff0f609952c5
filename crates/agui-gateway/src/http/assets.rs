//! Static files from memory: compressed ahead of time, and cached as long as their names allow.

use std::{collections::BTreeMap, sync::Arc};

use axum::{
    Router,
    body::Bytes,
    http::{HeaderName, StatusCode, header, request::Parts},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use mime_guess::mime;

use super::request::query;

/// Each encoding with the extension of its files, the best first.
const ENCODINGS: [(&str, &str); 2] = [("br", ".br"), ("gzip", ".gz")];
/// Browsers give up after 20 redirects.
const MOST_TRIES: u8 = 16;
const TRY: &str = "agui-try";
const NEVER_CACHED: (HeaderName, &str) = (header::CACHE_CONTROL, "no-store");

/// Files by name. `NAME.br` and `NAME.gz` are sent in the place of `NAME` to clients that take them.
///
/// ```
/// use agui_gateway::Assets;
/// use axum::http::Request;
///
/// let assets: Assets = [("app.js", "start()"), ("app.js.br", "…")].into_iter().collect();
/// let request = Request::get("/").header("accept-encoding", "gzip, br").body(())?;
/// let response = assets.serve("app.js", &request.into_parts().0);
/// assert_eq!(response.headers()["content-encoding"], "br");
/// # Ok::<(), axum::http::Error>(())
/// ```
#[derive(Clone)]
pub struct Assets(Arc<BTreeMap<String, (Bytes, blake3::Hash)>>);

impl<N: Into<String>, B: Into<Bytes>> FromIterator<(N, B)> for Assets {
    fn from_iter<I: IntoIterator<Item = (N, B)>>(files: I) -> Self {
        let hashed = files.into_iter().map(|(name, bytes)| {
            let bytes: Bytes = bytes.into();
            let hash = blake3::hash(&bytes);
            (name.into(), (bytes, hash))
        });
        Self(Arc::new(hashed.collect()))
    }
}

impl Assets {
    /// One hash for all the files, to put in their paths.
    pub fn digest(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for (name, (_, hash)) in self.0.iter() {
            hasher.update(name.as_bytes()).update(hash.as_bytes());
        }
        short(&hasher.finalize())
    }

    /// Answers with a file that the next build may change, so caches must ask before each use.
    pub fn serve(&self, name: &str, request: &Parts) -> Response {
        self.respond(name, request, "no-cache").unwrap_or_else(missing)
    }

    /// Answers with a file whose path holds a hash of its content, so caches may keep it for good.
    ///
    /// During a deploy, a page from one node asks nodes of another build for its files. So the
    /// answer for an unknown name is a redirect to the same path, which takes the browser through
    /// the balancer again. The 404 comes after 16 of those.
    ///
    /// ```
    /// let assets = agui_gateway::Assets::from_iter([("app.js", "start()")]);
    /// let request = axum::http::Request::get(format!("/{}/app.js", assets.digest())).body(())?;
    /// let response = assets.serve_hashed("app.js", &request.into_parts().0);
    /// assert_eq!(response.headers()["cache-control"], "public, max-age=31536000, immutable");
    /// # Ok::<(), axum::http::Error>(())
    /// ```
    pub fn serve_hashed(&self, name: &str, request: &Parts) -> Response {
        self.respond(name, request, "public, max-age=31536000, immutable")
            .unwrap_or_else(|| try_another_node(request))
    }

    /// Routes under `/agui` for one of agui's bundles: its entries, and its files `STEM-HASH…`.
    #[doc(hidden)]
    pub fn bundle_routes<S: Clone + Send + Sync + 'static>(self, stem: &str) -> Router<S> {
        let is_hashed = |name: &str| name.contains('-');
        let entries = self.0.keys().filter(|name| name.ends_with(".js") && !is_hashed(name));
        let names: Vec<_> = entries.cloned().chain([format!("{stem}-{{hashed}}")]).collect();
        let file = get(async move |request: Parts| {
            let name = request.uri.path().trim_start_matches("/agui/");
            let serve = if is_hashed(name) { Self::serve_hashed } else { Self::serve };
            // The code is public, so it can tell a page that its origin is not allowed.
            ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], serve(&self, name, &request))
        });
        let add = |all: Router<S>, name| all.route(&format!("/agui/{name}"), file.clone());
        names.iter().fold(Router::new(), add)
    }

    fn respond(&self, name: &str, request: &Parts, caching: &str) -> Option<Response> {
        let (plain, hash) = self.0.get(name)?;
        // It is weak, since it stands for every encoding.
        let tag = format!("\"{}\"", short(hash));
        let headers = [
            (header::ETAG, &*format!("W/{tag}")),
            (header::CACHE_CONTROL, caching),
            (header::VARY, "accept-encoding"),
        ];
        if list(request, header::IF_NONE_MATCH).any(|held| held.ends_with(&tag)) {
            return Some((StatusCode::NOT_MODIFIED, headers).into_response());
        }
        let packed = ENCODINGS.into_iter().find_map(|(encoding, extension)| {
            let (bytes, _) = self.0.get(&[name, extension].concat())?;
            (bytes.len() < plain.len() && accepts(request, encoding)).then_some((encoding, bytes))
        });
        let encoding = packed.map(|(encoding, _)| [(header::CONTENT_ENCODING, encoding)]);
        let body = packed.map_or(plain, |(_, bytes)| bytes).clone();
        let kind = [(header::CONTENT_TYPE, content_type(name))];
        Some((headers, kind, encoding, body).into_response())
    }
}

fn try_another_node(request: &Parts) -> Response {
    match query(request, TRY).next().map_or(Ok(0), |tries| tries.parse::<u8>()) {
        Ok(tries @ ..MOST_TRIES) => {
            // A balancer of connections chooses a node only for a new one.
            let headers = [NEVER_CACHED, (header::CONNECTION, "close")];
            (headers, Redirect::temporary(&format!("?{TRY}={}", tries + 1))).into_response()
        }
        _ => missing(),
    }
}

fn missing() -> Response {
    (StatusCode::NOT_FOUND, [NEVER_CACHED], "not found").into_response()
}

fn content_type(name: &str) -> String {
    let kind = mime_guess::from_path(name).first_or_octet_stream();
    if kind.type_() == mime::TEXT { format!("{kind}; charset=utf-8") } else { kind.to_string() }
}

fn accepts(request: &Parts, encoding: &str) -> bool {
    list(request, header::ACCEPT_ENCODING).any(|offer| {
        let (name, weight) = offer.split_once(';').unwrap_or((offer, ""));
        let is_refused = weight.split_once('=').is_some_and(|(_, it)| it.parse() == Ok(0.0));
        name.trim().eq_ignore_ascii_case(encoding) && !is_refused
    })
}

/// The items of a header that is a list.
fn list(request: &Parts, name: HeaderName) -> impl Iterator<Item = &str> {
    let lines = request.headers.get_all(name).into_iter().flat_map(|line| line.to_str());
    lines.flat_map(|line| line.split(',')).map(str::trim)
}

fn short(hash: &blake3::Hash) -> String {
    hash.to_hex()[..16].into()
}

#[cfg(test)]
mod tests {
    use axum::http::Request;

    use super::*;

    fn assets(script: &'static str) -> Assets {
        [("a.js", script), ("a.js.br", "b"), ("a.js.gz", "gz")].into_iter().collect()
    }

    fn request(path: &str, name: &str, value: &str) -> Parts {
        Request::get(path).header(name, value).body(()).unwrap().into_parts().0
    }

    #[test]
    fn the_best_encoding_that_is_accepted_and_smaller_is_sent() {
        for (script, accepted, sent) in [
            ("plain", "gzip, deflate, br", Some("br")),
            ("plain", "GZIP;q=0.5, br; q=0", Some("gzip")),
            ("plain", "identity", None),
            ("p", "br, gzip", None),
        ] {
            let response = assets(script).serve("a.js", &request("/", "accept-encoding", accepted));
            let headers = response.headers();
            assert_eq!(headers.get("content-encoding").map(|it| it.to_str().unwrap()), sent);
            assert_eq!(headers["content-type"], "text/javascript; charset=utf-8");
        }
    }

    #[test]
    fn a_cached_copy_is_good_until_the_file_changes() {
        let first = assets("one").serve("a.js", &request("/", "accept", "*/*"));
        let again = request("/", "if-none-match", first.headers()["etag"].to_str().unwrap());
        assert_eq!(assets("one").serve("a.js", &again).status(), 304);
        assert_eq!(assets("two").serve("a.js", &again).status(), 200);
        assert_ne!(assets("one").digest(), assets("two").digest());
    }

    #[test]
    fn another_builds_file_is_sought_a_bounded_number_of_times_and_no_miss_is_cached() {
        let (mut query, mut statuses) = (String::new(), Vec::new());
        loop {
            let request = request(&format!("/b.js{query}"), "accept", "*/*");
            let response = assets("one").serve_hashed("b.js", &request);
            assert_eq!(response.headers()["cache-control"], "no-store");
            statuses.push(response.status().as_u16());
            let Some(next) = response.headers().get("location") else { break };
            query = next.to_str().unwrap().into();
        }
        assert_eq!(statuses, [[307; 16].as_slice(), &[404]].concat());
    }
}
