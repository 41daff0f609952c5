//! The host of widgets that a server renders.

use std::{cell::RefCell, sync::Arc};

use agui_protocol::{a2ui::Platform, decode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::widget::Host;

const MESSAGES: &str = "messages";

type ComponentHtml = Arc<dyn Fn(&str, &Value) -> Option<String> + Send + Sync>;

/// What widgets need of the server that renders them.
#[derive(Clone)]
pub struct Services {
    /// See [`Platform::matches`].
    pub matches: fn(&str, &str) -> Option<bool>,
    /// See [`Host::component_html`].
    pub component_html: ComponentHtml,
    /// Differs for each response. See [`Posted::nonce`].
    pub nonce: String,
}

/// The drafts and rows that a page's widgets start with, on the server and again in the browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Carried(Map<String, Value>);

decode!(Carried, json => Self(Decode::decode(json)?));

/// What a form that is posted with no script brings back, besides its controls.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Posted {
    /// Tells a double click, which counts once, from the same press on a later page.
    pub nonce: String,
    /// The draft that the form was rendered from.
    pub draft: Option<Value>,
}

pub(crate) struct ServerHost {
    services: Services,
    carried: RefCell<Carried>,
}

impl Default for Services {
    fn default() -> Self {
        Self { matches: |_, _| None, component_html: Arc::new(|_, _| None), nonce: String::new() }
    }
}

impl Carried {
    /// Adds the draft for a [`draft_key`](crate::widget::draft_key).
    pub fn add_draft(&mut self, key: &str, draft: Value) {
        self.0.insert(key.into(), draft);
    }

    /// The draft for a key.
    pub fn draft(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    /// Adds the answer to a query of the widget with this key.
    pub fn add_rows(&mut self, key: &str, query: &Value, rows: Value) {
        self.0.insert(rows_key(key, query), rows);
    }

    /// Takes the answer to a query.
    pub fn take_rows(&mut self, key: &str, query: &Value) -> Option<Value> {
        self.0.swap_remove(&rows_key(key, query))
    }

    /// Sets the page's own wording of the messages of forms, as an object by key.
    pub fn set_messages(&mut self, messages: Option<&Value>) {
        match messages {
            Some(messages) => self.0.insert(MESSAGES.into(), messages.clone()),
            None => self.0.swap_remove(MESSAGES),
        };
    }

    /// The wording for a key.
    pub fn message(&self, key: &str) -> Option<String> {
        self.0.get(MESSAGES)?.get(key)?.as_str().map(Into::into)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn under(&self, prefix: &str) -> Self {
        let entries = self.0.iter().filter(|(key, _)| key.starts_with(prefix) || *key == MESSAGES);
        Self(entries.map(|(key, value)| (key.clone(), value.clone())).collect())
    }
}

/// No id holds a line break, so this is never the key of a draft.
fn rows_key(key: &str, query: &Value) -> String {
    [key, "\n", &query.to_string()].concat()
}

impl ServerHost {
    pub fn new(services: Services, carried: Carried) -> Self {
        Self { services, carried: carried.into() }
    }
}

impl Platform for ServerHost {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        (self.services.matches)(pattern, text)
    }
}

impl Host for ServerHost {
    fn draft(&self, key: &str) -> Option<Value> {
        self.carried.borrow().draft(key).cloned()
    }

    fn message(&self, key: &str) -> Option<String> {
        self.carried.borrow().message(key)
    }

    fn prefetched(&self, key: &str, query: &Value) -> Option<Value> {
        self.carried.borrow_mut().take_rows(key, query)
    }

    fn posted_state(&self, key: &str) -> String {
        let posted = Posted { nonce: self.services.nonce.clone(), draft: self.draft(key) };
        serde_json::to_string(&posted).unwrap_or_default()
    }

    fn component_html(&self, name: &str, props: &Value) -> Option<String> {
        (self.services.component_html)(name, props)
    }
}
