//! Renders the arguments of a `render_a2ui` call while they are still being generated.
//!
//! They come in two shapes: `{"messages": [A2UI messages]}`, and AG-UI's `{"surfaceId",
//! "components", "data"?}`. Each component shows as soon as its closing brace has arrived.

use agui_gateway::{Ui, UserEvent};
use agui_protocol::{
    Fault, Limits,
    a2ui::{CALL_AGENT, is_message},
};
use serde_json::{Value, json};

use crate::{MOST_FAULTS, conversation::Conversation, session::Cause};

/// The name of the tool.
pub(crate) const RENDER: &str = "render_a2ui";
/// What the tool answers when all went well.
const SHOWN: &str = "Shown to the user.";
const VERSION: &str = "v0.9";
const BASIC_CATALOG: &str = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";

/// Follows the nesting of JSON as it arrives, and looks at each byte once.
#[derive(Default)]
pub(crate) struct Surfaces {
    text: String,
    open: Vec<Open>,
    /// Where the string that is being read starts.
    string: Option<usize>,
    is_escaped: bool,
    /// The latest string, which before a `{` or `[` in an object is its key.
    key: Key,
    /// The version and the surface of the components that are arriving, once those are known.
    target: Option<(Value, Value)>,
    /// How many of `messages` have been applied whole.
    applied: usize,
}

struct Open {
    start: usize,
    key: Key,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Key {
    Messages,
    Components,
    #[default]
    Other,
}

impl Surfaces {
    pub fn feed(&mut self, conversation: &mut Conversation, delta: &str) {
        let from = self.text.len();
        self.text.push_str(delta);
        for (at, byte) in (from..).zip(delta.bytes()) {
            match (self.string, byte) {
                _ if self.open.len() > Limits::NESTING => return,
                (Some(_), _) if self.is_escaped => self.is_escaped = false,
                (Some(_), b'\\') => self.is_escaped = true,
                (Some(start), b'"') => self.end_string(start, at),
                (None, b'"') => self.string = Some(at + 1),
                (None, b'{' | b'[') => self.descend(conversation, at),
                (None, b'}' | b']') => self.ascend(conversation, at),
                _ => {}
            }
        }
    }

    /// Applies what has not been applied whole, given the complete arguments.
    pub fn finish(&self, conversation: &mut Conversation, arguments: &Value) {
        let messages = match &arguments["messages"] {
            Value::Array(messages) => messages.iter().skip(self.applied).cloned().collect(),
            _ if arguments["components"].is_array() => flat(arguments),
            _ => {
                let fault = "the arguments are not a JSON object with a list of `messages`";
                return conversation.faults.push(fault.into());
            }
        };
        messages.into_iter().for_each(|message| conversation.a2ui(message, false));
    }

    fn end_string(&mut self, start: usize, end: usize) {
        self.string = None;
        self.key = match &self.text[start..end] {
            "messages" => Key::Messages,
            "components" => Key::Components,
            _ => Key::Other,
        };
    }

    fn descend(&mut self, conversation: &mut Conversation, at: usize) {
        self.open.push(Open { start: at, key: std::mem::take(&mut self.key) });
        if !self.is_in_components() {
            return;
        }
        // What came before the list, closed early, says which surface the components are for.
        let is_flat = self.open.len() == 2;
        let (start, closers) = if is_flat { (0, "]}") } else { (self.open[2].start, "]}}") };
        let head: Value =
            serde_json::from_str(&[&self.text[start..=at], closers].concat()).unwrap_or_default();
        let head = if is_flat { flat(&head).swap_remove(0) } else { head };
        let body = head.get("createSurface").unwrap_or(&head["updateComponents"]);
        let version = head.get("version").cloned().unwrap_or_else(|| VERSION.into());
        self.target = body["surfaceId"].is_string().then(|| (version, body["surfaceId"].clone()));
        if self.target.is_some() && head.get("createSurface").is_some() {
            let mut head = head;
            head["createSurface"].as_object_mut().and_then(|it| it.shift_remove("components"));
            conversation.a2ui(head, true);
        }
    }

    fn ascend(&mut self, conversation: &mut Conversation, at: usize) {
        let Some(Open { start, .. }) = self.open.pop() else { return };
        self.key = Key::Other;
        let value = || serde_json::from_str::<Value>(&self.text[start..=at]).ok();
        if self.is_in_components() {
            if let Some(((version, surface), component)) = self.target.as_ref().zip(value()) {
                let update = json!({ "surfaceId": surface, "components": [component] });
                conversation.a2ui(json!({ "version": version, "updateComponents": update }), true);
            }
        } else if let [_, Open { key: Key::Messages, .. }] = self.open[..]
            && let Some(message) = value()
        {
            conversation.a2ui(message, false);
            self.applied += 1;
        }
    }

    fn is_in_components(&self) -> bool {
        matches!(
            self.open[..],
            [_, Open { key: Key::Components, .. }]
                | [_, Open { key: Key::Messages, .. }, _, _, Open { key: Key::Components, .. }]
        )
    }
}

/// The messages that AG-UI's shape stands for.
fn flat(arguments: &Value) -> Vec<Value> {
    let message = |kind: &str, mut body: Value| {
        body["surfaceId"] = arguments["surfaceId"].clone();
        json!({ "version": VERSION, kind: body })
    };
    let catalog = arguments["catalogId"].as_str().unwrap_or(BASIC_CATALOG);
    let data = arguments.get("data").filter(|data| data.is_object());
    let mut messages = vec![
        message("createSurface", json!({ "catalogId": catalog })),
        message("updateComponents", json!({ "components": arguments["components"] })),
    ];
    messages
        .extend(data.map(|data| message("updateDataModel", json!({ "path": "/", "value": data }))));
    messages
}

/// The A2UI messages in a data part or a tool's result: one, a list, or `{"a2ui_operations": […]}`.
pub(crate) fn messages(data: &Value) -> &[Value] {
    match data.get("a2ui_operations").unwrap_or(data) {
        Value::Array(messages) => messages,
        message => std::slice::from_ref(message),
    }
}

/// Applies a list of messages that takes the place of an earlier list. What both start with is
/// left alone, or each snapshot would wipe what the user has typed.
pub(crate) fn apply_news(conversation: &mut Conversation, old: &Value, new: &Value) {
    let (old, new) = (messages(old), messages(new));
    let same = old.iter().zip(new).take_while(|(old, new)| old == new).count();
    new[same..].iter().for_each(|message| conversation.a2ui(message.clone(), false));
}

/// Answers a surface's call of a function of the agent's with an error, if the cause of a run is
/// that. Only A2A can carry such a call, and a model must not be run each time a page renders.
pub(crate) fn decline_call(ui: &Ui, cause: &Cause) -> Option<Result<(), Fault>> {
    let Cause::Event(UserEvent { name, data, .. }) = cause else { return None };
    let call = data.get(CALL_AGENT).filter(|_| name == CALL_AGENT && is_message(data))?;
    let error = json!({ "code": "INVALID_FUNCTION_CALL", "message": "the agent has no functions" });
    let response = json!({ "functionCallId": call["functionCallId"], "error": error });
    Some(ui.a2ui(json!({ "version": data["version"], "agentFunctionResponse": response })))
}

/// What a model is told about a call that showed something.
pub(crate) fn verdict(faults: &[String]) -> String {
    if faults.is_empty() {
        return SHOWN.into();
    }
    let listed = &faults[..faults.len().min(MOST_FAULTS)];
    format!("Error. Correct this and call again:\n{}", listed.join("\n"))
}
