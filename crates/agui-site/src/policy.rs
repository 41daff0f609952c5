//! The pages' Content Security Policy.

use agui_gateway::Gateway;
use axum::http::HeaderValue;

/// Stands for each response's own nonce.
const NONCE: &str = "'nonce'";

/// Directives, each with its sources.
#[derive(Clone)]
pub struct Policy(Vec<(String, String)>);

impl Policy {
    /// Only scripts and styles with the response's nonce apply, whatever gets into the page.
    pub fn new(gateway: &Gateway) -> Self {
        let mut policy = Self(Vec::new());
        for (directive, sources) in [
            ("default-src", "'none'"),
            ("script-src", &format!("{NONCE} 'wasm-unsafe-eval'")),
            ("style-src", NONCE),
            ("img-src", "'self' data:"),
            ("media-src", "'self'"),
            ("font-src", "'self'"),
            ("connect-src", "'self'"),
            ("form-action", "'self'"),
            ("base-uri", "'none'"),
            ("frame-ancestors", "'none'"),
        ] {
            policy.allow(directive, sources);
        }
        for origin in gateway.media_origins() {
            policy.allow("img-src", origin);
            policy.allow("media-src", origin);
        }
        gateway.frame_source().into_iter().for_each(|source| policy.allow("frame-src", source));
        policy
    }

    pub fn allow(&mut self, directive: &str, source: &str) {
        let is_plain = |it: char| it == ' ' || it.is_ascii_graphic() && !";,".contains(it);
        assert!(
            directive.chars().chain(source.chars()).all(is_plain),
            "`{directive} {source}` is not one directive of a Content Security Policy"
        );
        match self.0.iter_mut().find(|(name, _)| name.eq_ignore_ascii_case(directive)) {
            Some((_, sources)) if sources == "'none'" => *sources = source.into(),
            Some((_, sources)) => sources.extend([" ", source]),
            None => self.0.push((directive.into(), source.into())),
        }
    }

    pub fn header(&self, nonce: &str) -> HeaderValue {
        let directives = self.0.iter().map(|(name, sources)| format!("{name} {sources}"));
        let policy = directives.collect::<Vec<_>>().join("; ");
        let policy = policy.replace(NONCE, &format!("'nonce-{nonce}'"));
        policy.try_into().expect("`allow` has checked the characters")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_joins_its_directive_or_replaces_none() {
        let mut policy = Policy(Vec::new());
        policy.allow("style-src", NONCE);
        policy.allow("frame-ancestors", "'none'");
        policy.allow("Style-Src", "'self'");
        policy.allow("frame-ancestors", "https://portal.example");
        let expected = "style-src 'nonce-n' 'self'; frame-ancestors https://portal.example";
        assert_eq!(policy.header("n"), expected);
    }
}
