//! The pieces of HTML that a page needs around its slots.

use agui_view::{
    Page,
    markup::{Node, el},
};

/// For the head: loads the slots' styles and the runtime, and connects to the page's conversation.
/// With JavaScript off, it reloads the page while a run is going.
///
/// ```
/// let html = agui_runtime::head(&agui_runtime::Page::default());
/// assert!(html.contains("/elements.js"));
/// ```
pub fn head(page: &Page) -> String {
    let url = &page.address.url;
    let style = format!(r#"<link rel="stylesheet" href="{url}/elements.css">"#);
    let options = serde_json::json!(page.address).to_string();
    let script =
        el("script").attr("src", format!("{url}/elements.js")).attr("data-connect", options);
    let reload = page.reload_html().map(|tag| format!("<noscript>{tag}</noscript>"));
    format!("{style}{}{}", Node::from(script), reload.unwrap_or_default())
}

/// An `<agui-slot>` with the slot's content so far, or else `placeholder`, which is your own HTML.
///
/// ```
/// let html = agui_runtime::slot(&Default::default(), "chat:transcript:main", "Ask me.");
/// assert!(html.starts_with(r#"<agui-slot name="chat:transcript:main">Ask me."#));
/// ```
///
/// # Panics
/// If `name` is not of the form `domain:type:id`.
pub fn slot(page: &Page, name: &str, placeholder: &str) -> String {
    let slot = name.parse().unwrap_or_else(|fault| panic!("<agui-slot>: {fault}"));
    around(el("agui-slot").attr("name", name).into(), &page.slot_html(&slot, placeholder))
}

/// A form that sends its field named `text` to an agent, with or without JavaScript. `fields` is
/// your own HTML.
///
/// ```
/// let fields = r#"<textarea name="text"></textarea><button>Send</button>"#;
/// let html = agui_runtime::prompt_form(&Default::default(), "chat", fields);
/// assert!(html.ends_with("<button>Send</button></form>"));
/// ```
pub fn prompt_form(page: &Page, agent: &str, fields: &str) -> String {
    let form = el("form").attr("method", "post").attr("data-agui-input", "");
    let form = form.attr("action", format!("{}/input", page.address.url));
    let hidden = page.address.input_fields("prompt", agent).map(|(name, value)| {
        Node::from(el("input").attr("type", "hidden").attr("name", name).attr("value", value))
            .to_string()
    });
    around(form.into(), &(hidden.concat() + fields))
}

/// An empty element, with HTML put into it. Nodes themselves hold only text.
fn around(element: Node, html: &str) -> String {
    let mut whole = element.to_string();
    whole.insert_str(whole.rfind("</").unwrap_or(whole.len()), html);
    whole
}
