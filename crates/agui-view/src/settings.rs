//! What a view needs to know about the page that shows it.

use agui_protocol::decode;
use serde::Serialize;

/// The page's language and the gateway's rule for remote media.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Settings {
    /// The language of labels such as "Copy".
    pub language: Language,
    /// Where images may load from.
    pub media: MediaPolicy,
}

decode!(Settings, json => Self {
    language: json.required("language")?,
    media: json.required("media")?,
});

/// A language that the built-in labels exist in.
///
/// ```
/// let language = agui_view::Language::from_tag("zh-TW,en;q=0.8");
/// assert_eq!(language.pick("Send", "发送"), "发送");
/// assert!(language.tag().starts_with("zh"));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum Language {
    /// English, also for any language that has no labels.
    #[default]
    #[serde(rename = "en")]
    English,
    /// Simplified Chinese.
    #[serde(rename = "zh")]
    Chinese,
}

decode!(Language { English = "en", Chinese = "zh" });

impl Language {
    /// Reads a `lang` attribute, or the first choice of an `Accept-Language` header.
    pub fn from_tag(tag: &str) -> Self {
        match tag.trim().split(['-', '_', ',', ';']).next() {
            Some(primary) if primary.eq_ignore_ascii_case("zh") => Self::Chinese,
            _ => Self::English,
        }
    }

    /// The value for a `lang` attribute.
    pub fn tag(self) -> &'static str {
        self.pick("en", "zh-CN")
    }

    /// Chooses between the two wordings of a label.
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        match self {
            Self::English => english,
            Self::Chinese => chinese,
        }
    }
}

/// The origins that an agent's images and media may load from. By default there are none, because
/// the address of an image can carry the conversation to whoever serves it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct MediaPolicy {
    /// Origins as browsers write them, such as `https://cdn.example.com`.
    pub origins: Vec<String>,
}

decode!(MediaPolicy, json => Self { origins: Decode::decode(json)? });

impl MediaPolicy {
    /// Whether `url` is an inline raster image or lies under an allowed origin.
    ///
    /// ```
    /// # use agui_view::MediaPolicy;
    /// let policy = MediaPolicy { origins: vec!["https://cdn.example.com".into()] };
    /// assert!(policy.allows("https://CDN.example.com/a.png"));
    /// assert!(!policy.allows("https://cdn.example.com.example.net/a.png"));
    /// assert!(!policy.allows("https://cdn.example.com@example.net/a.png"));
    /// assert!(!policy.allows("/logout"));
    /// ```
    pub fn allows(&self, url: &str) -> bool {
        // Comparing through the slash that ends the host leaves URL parsers nothing to differ on.
        let under = |prefix: &[&str]| {
            let prefix = prefix.concat();
            url.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(&prefix))
        };
        let rasters = ["png", "jpeg", "webp", "gif", "avif"];
        rasters.iter().any(|kind| under(&["data:image/", kind, ";base64,"]))
            || self.origins.iter().any(|origin| under(&[origin, "/"]))
    }
}
