//! The blocks other than text that translators put on the page.

use agui_protocol::{
    Content, Id, SlotName, Tool, ToolStatus, component_name,
    push::{self, Change},
};
use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::{Conversation, Step};

/// The components that show work in progress, each as it must look if that work is cut short.
const UNFINISHED: &str = "unfinished";

/// A component of the catalog, to be shown or updated.
#[derive(Serialize, Deserialize)]
pub(crate) struct Mount {
    pub slot: SlotName,
    pub id: Id,
    pub name: String,
    pub props: Value,
    pub actions: Vec<String>,
}

impl Conversation {
    /// Shows or updates a tool call in `block`, or in a new one, and gives that block's id.
    pub fn tool(&mut self, block: Option<Id>, tool: Tool) -> Id {
        self.tools_shown += usize::from(block.is_none());
        let id = block.unwrap_or_else(|| self.new_id());
        self.change(&id, Change::Tool(tool));
        id
    }

    /// Gives a tool call that shows already its outcome.
    pub fn end_tool(&mut self, block: &Id, name: &str, status: ToolStatus, result: Option<Value>) {
        self.tool(Some(block.clone()), Tool { name: name.into(), status, args: None, result });
    }

    pub fn remove(&mut self, id: &Id) {
        self.change(id, Change::Delete);
    }

    pub fn markdown(&mut self, id: &Id, text: String) {
        self.change(id, Change::Append(Content::Markdown(text)));
    }

    /// The component that an agent means by `name`: `LineChart` and `table` will do.
    pub fn component_named(&self, name: &str) -> Option<String> {
        let name = component_name(name);
        [format!("data-{name}"), name].into_iter().rfind(|name| self.components.contains(name))
    }

    /// Shows a component. Its `onActions`, if any, are the events that go back to the agent.
    pub fn component(&mut self, id: &Id, name: &str, mut props: Value) {
        let actions = props.as_object_mut().and_then(|props| props.shift_remove("onActions"));
        let actions = actions.and_then(|it| serde_json::from_value(it).ok()).unwrap_or_default();
        let (slot, id, name) = (self.stage.clone(), id.clone(), name.into());
        self.steps.push(Step::Mount(Mount { slot, id, name, props, actions }));
    }

    /// Sets the props that a component takes if the run is cut short, so that no spinner stays.
    pub fn if_cut_short(&mut self, id: &Id, name: &str, props: Option<Value>) {
        let mut unfinished = self.unfinished();
        unfinished.retain(|mount| mount.id != *id);
        let (slot, id, name) = (self.stage.clone(), id.clone(), name.into());
        unfinished.extend(props.map(|props| Mount { slot, id, name, props, actions: Vec::new() }));
        self.set_note(
            UNFINISHED,
            serde_json::json!((!unfinished.is_empty()).then_some(unfinished)),
        );
    }

    pub fn cut_short(&mut self) {
        self.steps.extend(self.unfinished().into_iter().map(Step::Mount));
        self.set_note(UNFINISHED, Value::Null);
    }

    pub fn a2ui(&mut self, message: Value, is_preview: bool) {
        self.steps.push(Step::A2ui { message, is_preview });
    }

    /// Puts JSON that the agent shares with the page into the slot `DOMAIN:state:NAME`.
    pub fn share(&mut self, name: &str, value: &Value) {
        let slot = format!("{}:state:{name}", self.transcript.domain()).parse();
        if let Ok(slot) = slot {
            let json = Content::Plain(format!("{value:#}"));
            self.change_in(slot, &"json".into(), Change::Replace(json));
        }
    }

    /// Shows a file that came as a URL, which may be a `data:` one. Nothing is fetched.
    pub fn file(&mut self, url: &str, media_type: &str, name: Option<&str>) -> Id {
        if let Some((_, base64)) =
            url.strip_prefix("data:").and_then(|it| it.split_once(";base64,"))
        {
            return self.inline_file(base64, media_type, name);
        }
        let (id, link) = (self.new_id(), link(name.unwrap_or(url), url));
        let is_image = media_type.starts_with("image/") && link.starts_with('[');
        self.markdown(&id, [if is_image { "!" } else { "" }, &link].concat());
        id
    }

    /// Shows an image, or else the file's name.
    pub fn inline_file(&mut self, base64: &str, media_type: &str, name: Option<&str>) -> Id {
        let bytes = BASE64_STANDARD_NO_PAD.decode(base64.trim_end_matches('=')).unwrap_or_default();
        let image = push::image(&bytes, name.unwrap_or_default().into()).ok();
        let image = image
            .filter(|_| !media_type.starts_with("video/") && !media_type.starts_with("audio/"));
        let content = image.unwrap_or_else(|| Content::Plain(name.unwrap_or(media_type).into()));
        let id = self.new_id();
        self.change(&id, Change::Replace(content));
        id
    }

    /// Adds a source to the list in `block`.
    pub fn source(&mut self, block: &Id, title: &str, url: &str) {
        self.markdown(block, format!("1. {}\n", link(title, url)));
    }

    fn unfinished(&self) -> Vec<Mount> {
        Vec::deserialize(self.note(UNFINISHED)).unwrap_or_default()
    }
}

/// A tool's arguments or result as JSON, if the text is that.
pub(crate) fn arguments(text: &str) -> Value {
    if text.trim().is_empty() {
        return Value::Object(Default::default());
    }
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// A Markdown link whose title stays text. With no web address it is the title alone.
fn link(title: &str, url: &str) -> String {
    const LONGEST_TITLE: usize = 300;
    let mut words = String::new();
    for c in title.trim().chars().take(LONGEST_TITLE) {
        match c {
            // A backslash before these would start a formula.
            '[' | ']' | '(' | ')' => words.push_str(&format!("&#{};", c as u32)),
            c if c.is_ascii_punctuation() => words.extend(['\\', c]),
            c => words.push(if c.is_control() { ' ' } else { c }),
        }
    }
    match Url::parse(url) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => {
            format!("[{words}](<{}>)", url.as_str().replace('\\', "%5C"))
        }
        _ => words,
    }
}
