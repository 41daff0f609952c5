//! A stream, and a page that watches it.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use agui_protocol::{
    Action, Code, Component, Event, Fault, Limits, Slot, SlotName,
    a2ui::{Patterns, Platform, Surface},
    ledger::{Ledger, Producer, Rules, Verdict},
    push,
};
use agui_view::{
    SlotView, catalog,
    markup::{Node, Parts},
    widget::{Effect, Gesture, Host},
};
use serde_json::{Value, json};

pub const SLOT: &str = "chat:transcript:main";
pub const PATTERNS: Patterns =
    Patterns { check: agui_content::check_pattern, matches: agui_content::matches };

pub struct Stream {
    pub ledger: Ledger,
    pub producer: Producer,
}

/// The built-in components, and one of the page's own.
fn judge(_: Option<&Component>, new: &Component) -> Verdict {
    let unfit =
        |problem: &str, field| Verdict::Unfit(Code::Invalid.because(problem).in_field(field));
    match catalog::built_in(&new.kind) {
        Some(kind) if !new.loading => (kind.check)(None, &new.props)
            .map_or_else(|it| unfit(&it, "props"), |()| Verdict::Sound),
        None if new.kind != "custom-card" => unfit("not in the catalog", "componentType"),
        _ => Verdict::Sound,
    }
}

impl Stream {
    pub fn new() -> Self {
        let rules = Rules {
            inspect: false,
            limits: Limits::default(),
            media_origins: Vec::new(),
            clean_html: Box::new(|_| Err("no HTML here".into())),
            check_component: Box::new(judge),
            patterns: PATTERNS,
            slot_checks: Default::default(),
        };
        Self { ledger: Ledger::new("s".into(), 1, Arc::new(rules)), producer: Producer::default() }
    }

    /// A stream with the v1.0 surface `s`.
    #[track_caller]
    pub fn showing(components: Value, data: Value) -> Self {
        let mut stream = Self::new();
        stream.say("createSurface", json!({ "components": components, "dataModel": data }));
        stream
    }

    /// Pushes frames, and gives the refusal or the first complaint.
    pub fn push(&mut self, frames: &[Value]) -> Result<(), Fault> {
        let body = frames.iter().map(Value::to_string).collect::<Vec<_>>().join("\n");
        let lines = push::parse(body.as_bytes(), &Limits::default())?;
        let receipt = self.ledger.push(0, &self.producer, None, lines)?;
        receipt.errors.into_iter().next().map_or(Ok(()), Err)
    }

    pub fn send(&mut self, message: &Value) -> Result<(), Fault> {
        self.push(&[frame(message)])
    }

    /// Sends a v1.0 message about the surface `s`, which must be taken.
    #[track_caller]
    pub fn say(&mut self, kind: &str, body: Value) {
        self.send(&message(kind, body)).expect("the message is taken");
    }

    #[track_caller]
    pub fn write(&mut self, path: &str, value: Value) {
        self.say("updateDataModel", json!({ "path": path, "value": value }));
    }

    pub fn end(&mut self) -> Result<(), Fault> {
        self.push(&[json!({ "type": "end" })])
    }

    pub fn slot(&self) -> &Slot {
        &self.ledger.slots()[&slot_name()]
    }

    pub fn surface(&self, id: &str) -> &Surface {
        self.slot().get(id).and_then(|block| block.surface()).expect("the surface is there")
    }

    /// Reports something of the surface `s`, as a page does.
    pub fn report(&mut self, name: &str, data: Value) -> Result<(), Fault> {
        let action =
            Action::Event { name: name.into(), slot: slot_name(), block_id: "s".into(), data };
        self.ledger.input(0, None, action, |_| Ok(true)).map(drop)
    }

    pub fn events(&mut self) -> &[Event] {
        if let Some((_, commit)) = self.ledger.take_commit(0) {
            self.ledger.stored(commit);
        }
        self.ledger.events()
    }

    /// The A2UI messages that the agent has been sent.
    pub fn heard(&mut self) -> Vec<Value> {
        let messages = self.events().iter().filter_map(|event| match event {
            Event::Event { data, .. } => Some(data.clone()),
            _ => None,
        });
        messages.collect()
    }
}

pub fn message(kind: &str, mut body: Value) -> Value {
    body["surfaceId"] = "s".into();
    json!({ "version": "1.0", kind: body })
}

pub fn frame(message: &Value) -> Value {
    json!({ "type": "data", "payload": { "kind": "a2ui", "message": message } })
}

pub fn text(id: &str, text: impl Into<Value>) -> Value {
    json!({ "id": id, "component": "Text", "text": text.into() })
}

pub fn column(children: &[&str]) -> Value {
    json!({ "id": "root", "component": "Column", "children": children })
}

pub fn bound(path: &str) -> Value {
    json!({ "@path": path })
}

fn slot_name() -> SlotName {
    SLOT.parse().expect("a slot name")
}

/// A browser's side of a widget.
#[derive(Default)]
pub struct Browser {
    pub draft: RefCell<Option<Value>>,
    pub focused: RefCell<Option<String>>,
}

impl Platform for Browser {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        agui_content::matches(pattern, text)
    }
}

impl Host for Browser {
    fn is_live(&self) -> bool {
        true
    }

    fn draft(&self, _: &str) -> Option<Value> {
        self.draft.borrow().clone()
    }

    fn keep_draft(&self, _: &str, draft: Option<&Value>) {
        self.draft.replace(draft.cloned());
    }

    fn focused(&self, _: &str) -> Option<String> {
        self.focused.borrow().clone()
    }
}

/// Shows the surface `s`.
pub struct Page {
    view: SlotView,
    pub browser: Rc<Browser>,
    /// The addresses that it has opened.
    pub opened: Vec<String>,
}

impl Page {
    pub fn new() -> Self {
        Self::with(Rc::default())
    }

    pub fn with(browser: Rc<Browser>) -> Self {
        let view = SlotView::new(slot_name(), Default::default(), Default::default());
        Self { view: view.with_host(browser.clone()), browser, opened: Vec::new() }
    }

    /// Renders, and carries out what the widget asks for.
    pub fn tree(&mut self, stream: &mut Stream) -> Node {
        loop {
            let (tree, effects) = (self.view.render(stream.slot()), self.view.take_effects());
            if effects.is_empty() {
                return tree;
            }
            for (_, effect) in effects {
                match effect {
                    Effect::Send { tag, name, data } => {
                        let outcome = stream.report(&name, data).map(|()| Value::Null);
                        self.view.act(stream.slot(), "s", &mut |widget, cx| {
                            widget.answer(&tag, outcome.clone(), cx)
                        });
                    }
                    Effect::Open(url) => self.opened.push(url),
                    _ => {}
                }
            }
        }
    }

    /// The pieces of text, a bar apart.
    pub fn text(&mut self, stream: &mut Stream) -> String {
        let tree = self.tree(stream);
        let texts = descendants(&tree).into_iter().filter_map(|node| match node {
            Node::Text(text) => Some(&**text),
            Node::Element(_) => None,
        });
        texts.collect::<Vec<_>>().join("|")
    }

    /// The values of an attribute on the controls with this tag.
    pub fn attributes(&mut self, stream: &mut Stream, tag: &str, name: &str) -> Vec<String> {
        let tree = self.tree(stream);
        let value = |element: &Parts, name: &str| {
            element.attrs.iter().find(|it| it.0 == name).map(|it| it.1.clone())
        };
        let found = descendants(&tree).into_iter().filter_map(|node| match node {
            Node::Element(it)
                if it.tag == tag
                    && !matches!(value(it, "type").as_deref(), Some("hidden" | "submit")) =>
            {
                value(it, name)
            }
            _ => None,
        });
        found.collect()
    }

    pub fn press(&mut self, stream: &mut Stream, nth: usize) {
        let target = self.attributes(stream, "button", "value").swap_remove(nth);
        self.gesture(stream, &target, Gesture::Press);
    }

    /// Types into an input, which keeps the focus.
    pub fn enter(&mut self, stream: &mut Stream, nth: usize, value: &str) {
        let name = self.attributes(stream, "input", "name").swap_remove(nth);
        self.browser.focused.replace(Some(name.clone()));
        self.gesture(stream, &name, Gesture::Input { value, checked: true });
    }

    fn gesture(&mut self, stream: &mut Stream, target: &str, gesture: Gesture<'_>) {
        self.view.act(stream.slot(), "s", &mut |widget, cx| widget.handle(target, gesture, cx));
        self.tree(stream);
    }
}

pub fn descendants(node: &Node) -> Vec<&Node> {
    let mut all = vec![node];
    if let Node::Element(element) = node {
        all.extend(element.children.iter().flat_map(descendants));
    }
    all
}

/// Writes each number as a float, since JSON's `1` and `1.0` are the same.
pub fn loosely(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.iter().map(loosely).collect(),
        Value::Object(map) => map.iter().map(|(key, member)| (key, loosely(member))).collect(),
        other => other.clone(),
    }
}
