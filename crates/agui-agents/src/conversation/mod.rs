//! What a translator works on: the history that its protocol needs, and the page that it builds.
//!
//! There is no I/O here. Changes pile up, and a [`Session`](crate::session::Session) takes them to
//! the stream. The history holds no text that the page shows, only the ids of its blocks, so after
//! a Stop or a crash the agent is told exactly what the user saw.

mod questions;
mod show;

use std::{collections::BTreeSet, mem};

use agui_protocol::{
    Content, Id, SlotName,
    push::{Change, Write},
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub(crate) use self::{
    questions::{Ask, Asked},
    show::{Mount, arguments},
};

/// One message or part of the history.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Item {
    /// As its protocol spells it, less its text.
    pub value: Value,
    /// The blocks that hold its text.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub texts: Vec<Id>,
    /// The block that shows it, if it is not text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<Id>,
    #[serde(skip)]
    pub text: String,
    /// How many tool calls had been shown when its text was last written.
    #[serde(skip)]
    after_tools: usize,
}

/// Whether a text is the answer, or the thinking that leads to it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Voice {
    Answer,
    Reasoning,
}

/// A change to the page.
pub(crate) enum Step {
    /// The run fails if it is refused.
    Write(Write),
    /// If it is refused, only its block suffers.
    Mount(Mount),
    /// Likewise. A preview's faults are ignored, because the whole message follows.
    A2ui { message: Value, is_preview: bool },
    /// Closes a question with no answer.
    Withdraw(Id),
}

pub(crate) struct Conversation {
    /// The run's id, which new blocks' and messages' ids start with.
    pub run: Id,
    pub transcript: SlotName,
    /// Where components and surfaces go.
    pub stage: SlotName,
    /// The names in the catalog.
    pub components: Vec<String>,
    /// What the gateway has found wrong with components and surfaces.
    pub faults: Vec<String>,
    /// Those of them that are about A2UI, as its `error` messages.
    pub rejections: Vec<Value>,
    items: Vec<Item>,
    notes: Map<String, Value>,
    changed_items: BTreeSet<usize>,
    changed_notes: BTreeSet<String>,
    steps: Vec<Step>,
    last_id: usize,
    tools_shown: usize,
}

impl Conversation {
    /// Rebuilds a conversation from what was `kept`, in which an item's key is its index.
    pub fn new(
        run: Id,
        transcript: SlotName,
        mut kept: Map<String, Value>,
        text_of: impl Fn(&Id) -> Option<String>,
    ) -> Self {
        let items = (0_usize..).map_while(|index| kept.swap_remove(&index.to_string()));
        let items = items.map(|item| {
            let item: Item = serde_json::from_value(item).unwrap_or_default();
            Item { text: item.texts.iter().filter_map(&text_of).collect(), ..item }
        });
        let items = items.collect();
        // A crash in the middle of a rewind can leave items behind a gap.
        let changed_items = kept.keys().filter_map(|key| key.parse().ok()).collect();
        Self {
            run,
            stage: transcript.clone(),
            transcript,
            components: Vec::new(),
            faults: Vec::new(),
            rejections: Vec::new(),
            items,
            notes: kept,
            changed_items,
            changed_notes: BTreeSet::new(),
            steps: Vec::new(),
            last_id: 0,
            tools_shown: 0,
        }
    }

    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// The index of the latest item that is `wanted`.
    pub fn find(&self, wanted: impl Fn(&Value) -> bool) -> Option<usize> {
        self.items.iter().rposition(|item| wanted(&item.value))
    }

    /// Adds an object to the history, and gives its index.
    pub fn push(&mut self, value: Value) -> usize {
        self.push_item(Item { value, ..Item::default() })
    }

    pub fn push_item(&mut self, item: Item) -> usize {
        self.changed_items.insert(self.items.len());
        self.items.push(item);
        self.items.len() - 1
    }

    pub fn edit(&mut self, index: usize) -> &mut Item {
        self.changed_items.insert(index);
        &mut self.items[index]
    }

    /// Takes the items from `index` on out of the history. Their blocks stay on the page.
    pub fn split_off(&mut self, index: usize) -> Vec<Item> {
        self.changed_items.extend(index..self.items.len());
        self.items.split_off(index)
    }

    /// Forgets what came after the latest item that is `settled`, so that a retry goes on from
    /// there and repeats no tool that has run.
    pub fn rewind(&mut self, settled: impl Fn(&Value) -> bool) {
        self.split_off(self.find(settled).map_or(0, |index| index + 1));
    }

    pub fn forget_all(&mut self) {
        self.split_off(0);
        self.changed_notes.extend(mem::take(&mut self.notes).into_iter().map(|(name, _)| name));
    }

    /// A value that is kept beside the history, or null.
    pub fn note(&self, name: &str) -> &Value {
        self.notes.get(name).unwrap_or(&Value::Null)
    }

    pub fn set_note(&mut self, name: &str, value: Value) {
        if *self.note(name) != value {
            self.changed_notes.insert(name.into());
            self.notes.insert(name.into(), value);
        }
    }

    /// An id that no other block or message of the stream has.
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        format!("{}-{}", self.run, self.last_id).into()
    }

    /// Adds to an item's text. What follows a tool call shows below it.
    pub fn write(&mut self, index: usize, voice: Voice, delta: &str) {
        let Item { texts, after_tools, .. } = &self.items[index];
        let id = match texts.last() {
            _ if delta.is_empty() => return,
            Some(id) if *after_tools == self.tools_shown => id.clone(),
            _ => {
                let id = self.new_id();
                self.edit(index).texts.push(id.clone());
                id
            }
        };
        let item = &mut self.items[index];
        item.after_tools = self.tools_shown;
        item.text.push_str(delta);
        self.change(&id, Change::Append(voice.content(delta.into())));
    }

    /// Makes an item's text this, and changes no more of the page than that takes.
    pub fn rewrite(&mut self, index: usize, voice: Voice, text: &str) {
        if let Some(more) = text.strip_prefix(&self.items[index].text) {
            return self.write(index, voice, more);
        }
        let item = self.edit(index);
        item.text = text.into();
        let (first, rest) = (item.texts[0].clone(), item.texts.split_off(1));
        self.change(&first, Change::Replace(voice.content(text.into())));
        rest.iter().for_each(|id| self.remove(id));
    }

    /// Takes the changes to what is kept, in which null forgets a key, and those to the page.
    pub fn take_changes(&mut self) -> (Vec<(String, Value)>, Vec<Step>) {
        let (items, notes) =
            (mem::take(&mut self.changed_items), mem::take(&mut self.changed_notes));
        let items =
            items.into_iter().map(|at| (at.to_string(), serde_json::json!(self.items.get(at))));
        let notes = notes.into_iter().map(|name| (name.clone(), self.note(&name).clone()));
        (items.chain(notes).collect(), mem::take(&mut self.steps))
    }

    fn change(&mut self, id: &Id, change: Change) {
        self.change_in(self.transcript.clone(), id, change);
    }

    fn change_in(&mut self, slot: SlotName, id: &Id, change: Change) {
        let (slot, id) = (Some(slot), Some(id.clone()));
        self.steps.push(Step::Write(Write { slot, id, change, depends_on: Vec::new() }));
    }
}

impl Item {
    pub fn shown(value: Value, block: Option<Id>) -> Self {
        Self { value, block, ..Self::default() }
    }

    /// The item as its protocol spells it, with its text in `field`.
    pub fn with_text(&self, field: &str) -> Value {
        let mut value = self.value.clone();
        if !self.texts.is_empty() {
            value[field] = self.text.as_str().into();
        }
        value
    }
}

impl Voice {
    fn content(self, text: String) -> Content {
        match self {
            Self::Answer => Content::Markdown(text),
            Self::Reasoning => Content::Reasoning(text),
        }
    }
}
