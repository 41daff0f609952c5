//! Reads what a server says: its tools, and the contents of results and resources.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::Value;

pub(crate) const APP_TYPE: &str = "text/html;profile=mcp-app";
pub(crate) const A2UI_TYPE: &str = "application/a2ui+json";
/// The key of A2UI's extension, in capabilities and in `_meta`.
pub(crate) const A2UI_KEY: &str = "org.a2ui/ui";

/// A tool as its server lists it.
#[derive(Clone)]
pub(crate) struct Tool(pub Value);

impl Tool {
    pub fn name(&self) -> &str {
        self.0["name"].as_str().unwrap_or_default()
    }

    pub fn title(&self) -> &str {
        let titles = [&self.0["title"], &self.0["annotations"]["title"]];
        titles.into_iter().find_map(Value::as_str).unwrap_or(self.name())
    }

    /// Whether `caller`, which is `model` or `app`, may call it. A rule that is unreadable allows none.
    pub fn is_visible_to(&self, caller: &str) -> bool {
        match &self.0["_meta"]["ui"]["visibility"] {
            Value::Null => true,
            callers => callers.as_array().is_some_and(|all| all.iter().any(|it| it == caller)),
        }
    }

    /// The resource of the app that shows its results.
    pub fn app(&self) -> Option<&str> {
        let meta = &self.0["_meta"];
        meta["ui"]["resourceUri"].as_str().or(meta["ui/resourceUri"].as_str())
    }
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Whether a resource's contents are of this type, however that is spaced, quoted or capitalised.
pub(crate) fn has_type(contents: &Value, wanted: &str) -> bool {
    let given = contents["mimeType"].as_str().unwrap_or_default().replace([' ', '"'], "");
    let parts = || given.split(';');
    wanted.split(';').all(|part| parts().any(|it| it.eq_ignore_ascii_case(part)))
}

/// The text of a resource's contents, which come as `text` or as a `blob`.
pub(crate) fn text_of(contents: &Value) -> Option<String> {
    let decoded =
        || String::from_utf8(BASE64_STANDARD.decode(contents["blob"].as_str()?).ok()?).ok();
    let text = contents["text"].as_str().map(str::to_owned).or_else(decoded)?;
    Some(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// The text in a list of content blocks, or in one.
pub(crate) fn plain_text(content: &Value) -> String {
    let blocks = content.as_array().map_or(std::slice::from_ref(content), Vec::as_slice);
    blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn visibility_is_open_only_when_absent_or_listed() {
        let sees = |rule: Value| {
            let tool = Tool(json!({ "_meta": { "ui": { "visibility": rule } } }));
            ["model", "app"].map(|caller| tool.is_visible_to(caller))
        };
        assert_eq!(sees(Value::Null), [true, true]);
        assert_eq!(sees(json!(["app"])), [false, true]);
        assert_eq!(sees(json!([])), [false, false]);
        assert_eq!(sees(json!("app")), [false, false]);
    }

    #[test]
    fn a_resource_reads_alike_however_it_is_spelt() {
        let contents = json!({ "mimeType": "Text/HTML; charset=utf-8; profile=\"mcp-app\"", "blob": "77u/5L2g5aW9" });
        assert!(has_type(&contents, APP_TYPE));
        assert!(!has_type(&json!({ "mimeType": "text/html" }), APP_TYPE));
        assert_eq!(text_of(&contents).as_deref(), Some("你好"));
    }
}
