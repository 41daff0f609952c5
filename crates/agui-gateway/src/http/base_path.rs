//! The path that all routes stand under.

use std::str::FromStr;

use axum::Router;

use crate::Gateway;

/// A path such as `/tools`, or by default none.
///
/// ```
/// use agui_gateway::BasePath;
///
/// assert_eq!("/tools/help/".parse::<BasePath>()?.as_str(), "/tools/help");
/// assert_eq!("/".parse::<BasePath>()?.as_str(), "");
/// assert!("https://shop.example/tools".parse::<BasePath>().is_err());
/// # Ok::<(), String>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BasePath(String);

impl BasePath {
    /// The path, with no slash at its end. It needs no escaping in a URL, HTML or JavaScript.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for BasePath {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let is_plain = |segment: &str| {
            let is_allowed = |it: char| it.is_ascii_alphanumeric() || "-._~".contains(it);
            segment.chars().all(is_allowed) && !matches!(segment, "." | "..")
        };
        let segments = text.trim().split('/').filter(|segment| !segment.is_empty());
        if !segments.clone().all(is_plain) {
            return Err(format!(
                "`{text}` is not a plain path; use letters, digits and `-._~`, as in `/tools`"
            ));
        }
        Ok(Self(segments.flat_map(|segment| ["/", segment]).collect()))
    }
}

impl Gateway {
    /// The path that its routes stand under: `/tools` for `/tools/agui/watch`. It may be empty.
    pub fn base_path(&self) -> &str {
        self.base_path.as_str()
    }

    /// The path that pages connect to: the base path and `/agui`.
    pub fn url(&self) -> String {
        [self.base_path(), "/agui"].concat()
    }

    /// Puts other routes under the base path.
    pub fn under_base_path<S: Clone + Send + Sync + 'static>(
        &self,
        routes: Router<S>,
    ) -> Router<S> {
        match self.base_path() {
            "" => routes,
            path => Router::new().nest(path, routes),
        }
    }
}
