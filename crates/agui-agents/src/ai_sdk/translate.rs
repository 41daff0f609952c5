//! Turns the chunks of one response into changes to the conversation.

use std::collections::HashMap;

use agui_protocol::Id;
use serde_json::{Value, json};

use super::tools;
use crate::{
    conversation::{Conversation, Item, Voice},
    failure::Failure,
    session::Translator,
    surface,
};

pub(super) struct Answer {
    /// The index of the message that is being written.
    head: usize,
    /// The text and reasoning parts that are open. Their ids come from the model, and repeat.
    open: HashMap<(bool, String), usize>,
    /// The components that transient parts have shown, by type and id.
    transient: HashMap<String, Id>,
    sources: Option<Id>,
    /// Whether the latest chunk was `finish`.
    has_finished: bool,
    is_done: bool,
    pub is_aborted: bool,
}

impl Translator for Answer {
    fn handle(&mut self, conversation: &mut Conversation, data: &str) -> Result<(), Failure> {
        if data == "[DONE]" {
            self.is_done = true;
            return Ok(());
        }
        let chunk: Value = serde_json::from_str(data)?;
        let kind = string(&chunk, "type")?;
        self.has_finished = kind == "finish";
        match kind {
            "text-start" | "text-delta" | "text-end" => {
                self.text(conversation, Voice::Answer, kind, &chunk)?
            }
            "reasoning-start" | "reasoning-delta" | "reasoning-end" => {
                self.text(conversation, Voice::Reasoning, kind, &chunk)?;
            }
            "start" | "message-metadata" | "finish" => self.describe(conversation, &chunk)?,
            "error" => {
                return Err(Failure::Reported(
                    chunk["errorText"].as_str().unwrap_or_default().into(),
                ));
            }
            "abort" => self.is_aborted = true,
            "start-step" => drop(conversation.push(json!({ "type": "step-start" }))),
            "reset-step" => self.reset_step(conversation),
            "source-url" | "source-document" => {
                let url = chunk["url"].as_str().unwrap_or_default();
                let title = chunk["title"].as_str().or(chunk["filename"].as_str()).unwrap_or(url);
                let block = self.sources.get_or_insert_with(|| conversation.new_id());
                conversation.source(block, title, url);
                conversation.push(part_of(&chunk));
            }
            "file" => {
                let (url, media_type) = (string(&chunk, "url")?, string(&chunk, "mediaType")?);
                let block = conversation.file(url, media_type, chunk["filename"].as_str());
                conversation.push_item(Item::shown(part_of(&chunk), Some(block)));
            }
            "reasoning-file" | "custom" | "steering-message" => {
                _ = conversation.push(part_of(&chunk));
            }
            _ if kind.starts_with("tool-") => tools::handle(conversation, self.head, kind, &chunk)?,
            _ if kind.starts_with("data-") => {
                self.data(conversation, &kind["data-".len()..], &chunk)
            }
            _ => {}
        }
        Ok(())
    }

    fn is_over(&self) -> bool {
        self.is_done
    }
}

impl Answer {
    /// Continues the last message if that is the assistant's, as after an approval.
    pub fn new(conversation: &mut Conversation) -> Self {
        let last = conversation.find(|item| item.get("type").is_none());
        let head = last.filter(|head| conversation.items()[*head].value["role"] == "assistant");
        let head = head.unwrap_or_else(|| {
            let id = conversation.new_id();
            conversation.push(json!({ "id": id, "role": "assistant" }))
        });
        tools::resume(conversation, head);
        let (open, transient) = Default::default();
        Self {
            head,
            open,
            transient,
            sources: None,
            has_finished: false,
            is_done: false,
            is_aborted: false,
        }
    }

    /// The response has ended. A server may leave out either `finish` or `[DONE]`, but not both.
    pub fn finish(self, conversation: &mut Conversation) -> Result<(), Failure> {
        let is_whole = self.has_finished || self.is_done && self.open.is_empty();
        if !is_whole {
            return Err(Failure::Cut);
        }
        tools::ask(conversation, self.head);
        Ok(())
    }

    fn describe(&self, conversation: &mut Conversation, chunk: &Value) -> Result<(), Failure> {
        if let Some(id) = chunk["messageId"].as_str() {
            conversation.edit(self.head).value["id"] = id.into();
        }
        if let Some(metadata) = chunk.get("messageMetadata").filter(|it| !it.is_null()) {
            json_patch::merge(&mut conversation.edit(self.head).value["metadata"], metadata);
        }
        match chunk["finishReason"].as_str() {
            Some(reason @ ("error" | "length" | "content-filter")) => {
                Err(Failure::Early(reason.into()))
            }
            _ => Ok(()),
        }
    }

    fn text(
        &mut self,
        conversation: &mut Conversation,
        voice: Voice,
        kind: &str,
        chunk: &Value,
    ) -> Result<(), Failure> {
        let key = (voice == Voice::Reasoning, string(chunk, "id")?.to_owned());
        if kind.ends_with("-start") {
            self.open.remove(&key);
        }
        let index = *self.open.entry(key.clone()).or_insert_with_key(|(_, id)| {
            conversation.push(match voice {
                Voice::Answer => json!({ "type": "text", "text": "", "state": "streaming" }),
                Voice::Reasoning => {
                    json!({ "type": "reasoning", "id": id, "text": "", "state": "streaming" })
                }
            })
        });
        let extras = ["providerMetadata", "citations"];
        let part = &conversation.items()[index].value;
        if extras.iter().any(|name| !chunk[name].is_null() && chunk[name] != part[name]) {
            copy(chunk, &mut conversation.edit(index).value, &extras);
        }
        if kind.ends_with("-delta") {
            conversation.write(index, voice, string(chunk, "delta")?);
        } else if kind.ends_with("-end") {
            conversation.edit(index).value["state"] = "done".into();
            self.open.remove(&key);
        }
        Ok(())
    }

    fn reset_step(&mut self, conversation: &mut Conversation) {
        let start =
            conversation.find(|item| item["type"] == "step-start").unwrap_or(0).max(self.head);
        for Item { texts, block, .. } in conversation.split_off(start + 1) {
            texts.iter().chain(&block).for_each(|id| conversation.remove(id));
        }
        self.open.clear();
    }

    /// A part takes the place of the one with its type and id. A transient one is never kept.
    fn data(&mut self, conversation: &mut Conversation, name: &str, chunk: &Value) {
        let is_same =
            |part: &Item| part.value["type"] == chunk["type"] && part.value["id"] == chunk["id"];
        let is_transient = chunk["transient"] == true;
        let earlier = conversation.items()[self.head..].iter().position(is_same);
        let earlier =
            earlier.filter(|_| chunk["id"].is_string() && !is_transient).map(|at| self.head + at);
        let old = earlier.map_or_default(|index| conversation.items()[index].clone());
        let mut block = old.block;
        if name == "a2ui" {
            surface::apply_news(conversation, &old.value["data"], &chunk["data"]);
        } else if let Some(component) = conversation.component_named(name) {
            if is_transient {
                let shown = self.transient.entry(format!("{name} {}", chunk["id"]));
                block = Some(shown.or_insert_with(|| conversation.new_id()).clone());
            }
            let block = block.get_or_insert_with(|| conversation.new_id());
            conversation.component(block, &component, chunk["data"].clone());
        } else {
            conversation.share(name, &chunk["data"]);
        }
        let item = Item::shown(part_of(chunk), block);
        match earlier {
            Some(index) => *conversation.edit(index) = item,
            None if is_transient => {}
            None => drop(conversation.push_item(item)),
        }
    }
}

/// A chunk that is a whole part, less any stray field that would pass for a tool call's.
fn part_of(chunk: &Value) -> Value {
    let mut part = json!({});
    copy(chunk, &mut part, &["type", "id", "data", "kind", "parts", "providerMetadata"]);
    copy(chunk, &mut part, &["sourceId", "url", "title", "mediaType", "filename"]);
    part
}

pub(super) fn string<'a>(chunk: &'a Value, field: &str) -> Result<&'a str, Failure> {
    chunk[field]
        .as_str()
        .ok_or_else(|| Failure::malformed(format!("a chunk with no string `{field}`")))
}

/// Copies those of these fields that are there into an object.
pub(super) fn copy(from: &Value, to: &mut Value, fields: &[&str]) {
    for field in fields {
        from.get(field).into_iter().for_each(|value| to[field] = value.clone());
    }
}
