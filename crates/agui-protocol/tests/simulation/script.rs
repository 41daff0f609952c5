//! The unbroken run: random writes to a slot, and a model of what each leaves there. The model
//! shares no code with the ledger or the reducer.

use agui_protocol::{Content, Snapshot};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::clean;

const IDS: [&str; 3] = ["x", "y", "z"];
/// The props of a component, and the keys of a surface's data.
const KEYS: [&str; 2] = ["a", "b"];
/// So many values in a tool's arguments count as more than one part of a reset, and as half of the
/// ring of a stream at rest.
const HEAVY_VALUES: usize = 1_900;

/// What a person would see of a slot: each block's id, if its writer gave one, format and text.
pub type Look = Vec<Item>;

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    id: Option<String>,
    format: &'static str,
    text: String,
}

pub fn look(snapshot: &Snapshot) -> Look {
    let items = snapshot.blocks.iter().filter_map(|block| {
        let (format, text) = match &block.content {
            Content::Plain(text) => ("text/plain", text.clone()),
            Content::Markdown(text) => ("text/markdown", text.clone()),
            Content::Html(text) => ("text/html", text.clone()),
            Content::Tool(tool) => ("tool", tool.name.clone()),
            Content::Prompt(text) => ("prompt", text.clone()),
            Content::Component(component) => ("component", values(&component.props)),
            Content::Surface(surface) => ("surface", values(surface.data())),
            Content::Form(form) => ("form", form.schema["title"].to_string()),
            _ => return None,
        };
        let is_given = IDS.contains(&&*block.id) || *block.id == *format;
        Some(Item { id: is_given.then(|| block.id.to_string()), format, text })
    });
    items.collect()
}

fn values(object: &Value) -> String {
    json!(KEYS.map(|key| &object[key])).to_string()
}

pub struct Script {
    /// The blocks, with HTML as it was written.
    blocks: Look,
    /// The component's props, while it is there.
    props: Value,
    /// Likewise the surface's data.
    data: Value,
    /// Every look that the slot has, from the first write to the last.
    pub looks: Vec<Look>,
}

impl Script {
    pub fn new() -> Self {
        Self { blocks: Vec::new(), props: Value::Null, data: Value::Null, looks: vec![Vec::new()] }
    }

    /// The fields of a random `slot` payload.
    pub fn write(&mut self, rng: &mut Rng) -> Value {
        let id = rng.choice(IDS).filter(|_| rng.bool());
        let found =
            id.and_then(|id| self.blocks.iter().position(|it| it.id.as_deref() == Some(id)));
        let format = ["text/plain", "text/markdown", "text/html"][rng.usize(..3)];
        let mut item = Item { id: id.map(Into::into), format, text: String::new() };
        let (mut op, mut position) = ("append", None);
        let index = match (rng.u8(..12), found) {
            (0, _) => {
                self.blocks.retain(|block| id.is_some() && block.id != item.id);
                self.record();
                return json!({ "op": "delete", "id": id });
            }
            (1, Some(index)) => {
                (op, self.blocks[index]) = ("replace", item);
                index
            }
            (1, None) => {
                op = "replace";
                self.blocks.retain(|_| id.is_some());
                self.add(item)
            }
            (2 | 3, None) => {
                let before = self.blocks.iter().position(|block| block.id.is_some());
                (op, position) = ("insert", before.and_then(|at| self.blocks[at].id.clone()));
                let index = before.unwrap_or(self.blocks.len());
                self.blocks.insert(index, item);
                index
            }
            (_, Some(index)) => index,
            (_, None) => {
                let last = self
                    .blocks
                    .last()
                    .filter(|last| id.is_none() && last.format.starts_with("text/"));
                item.format = last.filter(|_| rng.u8(..4) > 0).map_or(format, |last| last.format);
                match last.is_some_and(|last| last.format == item.format) {
                    true => self.blocks.len() - 1,
                    false => self.add(item),
                }
            }
        };
        let block = &mut self.blocks[index];
        let (format, content) = (block.format, piece(block, rng));
        block.text += &content;
        self.record();
        json!({ "op": op, "id": id, "position": position, "format": format, "content": content })
    }

    /// A random payload for the slot's one form, component or surface, whose id is its kind. A
    /// surface is found by its id in any slot, so only one slot of a stream can have it.
    pub fn widget(&mut self, has_surface: bool, rng: &mut Rng) -> Value {
        let choice = rng.u8(..if has_surface { 12 } else { 5 });
        if choice == 0 {
            let title = json!(word(rng));
            self.put("form", Some(title.to_string()));
            return json!({ "kind": "slot", "op": "insert", "id": "form",
                           "format": "application/json+schema",
                           "content": { "type": "object", "title": title } });
        }
        let format = if choice < 5 { "component" } else { "surface" };
        let action = match rng.u8(..6) {
            0 => "unmount",
            2.. if self.blocks.iter().any(|block| block.format == format) => "update",
            _ => "mount",
        };
        let (key, value) = (KEYS[rng.usize(..2)], json!((rng.u8(..4) > 0).then(|| word(rng))));
        let state = if format == "component" { &mut self.props } else { &mut self.data };
        match action {
            "update" => state[key] = value.clone(),
            _ if format == "component" => *state = json!({ key: value }),
            _ => *state = Value::Null,
        }
        let text = (action != "unmount").then(|| values(state));
        self.put(format, text);
        if format == "component" {
            return json!({ "kind": "agui", "action": action, "componentId": format,
                           "componentType": "card", "props": { key: value } });
        }
        let (kind, mut body) = match action {
            "mount" => ("createSurface", json!({ "catalogId": "basic" })),
            "update" => ("updateDataModel", json!({ "path": format!("/{key}"), "value": value })),
            _ => ("deleteSurface", json!({})),
        };
        body["surfaceId"] = json!(format);
        json!({ "kind": "a2ui", "message": { "version": "v0.9", kind: body } })
    }

    /// Sets or removes the block whose id is its format.
    fn put(&mut self, format: &'static str, text: Option<String>) {
        let found = self.blocks.iter().position(|block| block.format == format);
        let place = found.map_or(self.blocks.len()..self.blocks.len(), |index| index..index + 1);
        self.blocks.splice(place, text.map(|text| Item { id: Some(format.into()), format, text }));
        self.record();
    }

    /// The fields of a `tool` payload that is heavy for the ring, but quick to parse.
    pub fn heavy_tool(&mut self, rng: &mut Rng) -> Value {
        let name = word(rng);
        self.add(Item { id: None, format: "tool", text: name.clone() });
        self.record();
        json!({ "kind": "tool", "name": name, "status": "done", "args": vec![0; HEAVY_VALUES] })
    }

    pub fn prompt(&mut self, rng: &mut Rng) -> Value {
        let text = word(rng);
        self.add(Item { id: None, format: "prompt", text: text.clone() });
        self.record();
        json!({ "type": "prompt", "text": text })
    }

    fn add(&mut self, item: Item) -> usize {
        self.blocks.push(item);
        self.blocks.len() - 1
    }

    fn record(&mut self) {
        let mut look = self.blocks.clone();
        for item in look.iter_mut().filter(|item| item.format == "text/html") {
            item.text = clean(&item.text).html;
        }
        self.looks.push(look);
    }
}

fn word(rng: &mut Rng) -> String {
    format!("{}{} ", ["rain", "销售", "𠮷", "\"\n"][rng.usize(..4)], rng.u16(..))
}

/// More text for a block. HTML opens and closes elements, and stops inside their tags.
fn piece(block: &Item, rng: &mut Rng) -> String {
    let is_open = || block.text.matches("<b>").count() > block.text.matches("</b>").count();
    match block.format {
        "text/html" if block.text.ends_with('<') => if is_open() { "/b>" } else { "b>" }.into(),
        "text/html" if rng.bool() => word(rng) + "<",
        _ => word(rng),
    }
}
