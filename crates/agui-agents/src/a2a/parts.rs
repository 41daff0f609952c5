//! Shows the parts of a message or an artifact, in either version's spelling.
//!
//! Each has an item in the history, which tells how much of it shows. A snapshot that follows a
//! lost connection thus adds only what is missing.

use serde_json::{Value, json};

use crate::{
    conversation::{Conversation, Voice},
    surface,
};

pub(super) const A2UI: &str = "application/a2ui+json";
const A2UI_BEFORE_0_9_1: &str = "application/json+a2ui";

pub(super) struct Shown {
    pub has_changed: bool,
    pub has_surface: bool,
}

/// Shows `holder`'s parts after those that `key` has shown, or else in their place.
pub(super) fn show(
    conversation: &mut Conversation,
    key: &str,
    holder: &Value,
    appends: bool,
) -> Shown {
    let index = conversation.find(|item| item["key"] == key);
    let index = index.unwrap_or_else(|| conversation.push(json!({ "key": key, "others": [] })));
    let (text, length) = (text(holder), conversation.items()[index].text.len());
    if appends {
        conversation.write(index, Voice::Answer, &text);
    } else {
        conversation.rewrite(index, Voice::Answer, &text);
    }
    let mut shown =
        Shown { has_changed: conversation.items()[index].text.len() != length, has_surface: false };
    let others: Vec<_> = parts(holder).filter(|part| !part["text"].is_string()).collect();
    let seen = conversation.items()[index].value["others"].as_array().filter(|_| !appends);
    let same = seen
        .into_iter()
        .flatten()
        .zip(&others)
        .take_while(|(seen, part)| **seen == digest(part))
        .count();
    if let Some(news) = others.get(same..).filter(|news| !news.is_empty()) {
        if let Value::Array(seen) = &mut conversation.edit(index).value["others"] {
            seen.truncate(if appends { usize::MAX } else { same });
            seen.extend(news.iter().map(|part| digest(part).into()).collect::<Vec<Value>>());
        }
        news.iter().for_each(|part| show_other(conversation, part));
        shown = Shown { has_changed: true, has_surface: news.iter().any(|part| is_a2ui(part)) };
    }
    shown
}

/// Shows only the A2UI among the parts, and gives whether there is any.
pub(super) fn show_surfaces(conversation: &mut Conversation, holder: &Value) -> bool {
    parts(holder).filter(|part| is_a2ui(part)).for_each(|part| show_other(conversation, part));
    parts(holder).any(is_a2ui)
}

pub(super) fn text(holder: &Value) -> String {
    parts(holder).filter_map(|part| part["text"].as_str()).collect()
}

fn parts(holder: &Value) -> impl Iterator<Item = &Value> {
    holder["parts"].as_array().into_iter().flatten()
}

fn digest(part: &Value) -> String {
    // A snapshot may list a part's keys in another order than its update did.
    let mut part = part.clone();
    part.sort_all_objects();
    blake3::hash(part.to_string().as_bytes()).to_hex()[..16].to_owned()
}

fn is_a2ui(part: &Value) -> bool {
    let types = [&part["mediaType"], &part["metadata"]["mimeType"]];
    types
        .into_iter()
        .filter_map(Value::as_str)
        .any(|it| it.eq_ignore_ascii_case(A2UI) || it.eq_ignore_ascii_case(A2UI_BEFORE_0_9_1))
}

fn show_other(conversation: &mut Conversation, part: &Value) {
    let field = |new: &str, old: &str| part[new].as_str().or(part["file"][old].as_str());
    let (media_type, name) =
        (field("mediaType", "mimeType").unwrap_or_default(), field("filename", "name"));
    if is_a2ui(part) {
        surface::apply_news(conversation, &Value::Null, &part["data"]);
    } else if let Some(base64) = field("raw", "bytes") {
        conversation.inline_file(base64, media_type, name);
    } else if let Some(url) = field("url", "uri") {
        conversation.file(url, media_type, name);
    } else if let Some(data) = part.get("data") {
        // No line of JSON starts with a backtick, so none can end the fence.
        let id = conversation.new_id();
        conversation.markdown(&id, format!("```json\n{data:#}\n```"));
    }
}
