//! A stream as a server renders it.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    rc::Rc,
    sync::Arc,
};

use agui_protocol::{Block, Content, SlotName, Snapshot, decode};
use serde::{Deserialize, Serialize};

use crate::{
    Carried, STYLE, Services, Settings, SlotView,
    markup::{Node, el},
    server_host::ServerHost,
    widget::draft_key,
};

/// Tells builds apart whose markup would not fit each other's styles.
const BUILD: u32 = hash(STYLE, hash(env!("CARGO_PKG_VERSION"), 0)) as u32;

/// Where a page's forms post to and its runtime connects to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Address {
    /// The gateway's URL or path, which ends in `/agui`.
    pub url: String,
    /// The stream.
    pub stream: String,
    /// See [`agui_protocol::Input::proof`]. Only a page that uses a cookie has one.
    pub proof: Option<String>,
}

/// A stream at one moment, for one request. All of it is stored already.
#[derive(Clone, Default)]
pub struct Page {
    /// Where the stream is.
    pub address: Address,
    /// The log that the slots' seqs belong to.
    pub epoch: u32,
    /// The slots, the control slot among them.
    pub slots: HashMap<SlotName, Snapshot>,
    /// The language and the rule for media.
    pub settings: Settings,
    /// Where a page with no script loads itself again from, if not from its own address.
    pub reload_from: Option<String>,
    /// What its widgets start with.
    pub carried: Carried,
    /// What its widgets need of the server.
    pub services: Services,
}

/// The state that a slot's HTML was rendered from, which the browser continues from. It stands as
/// JSON in a `<template data-agui-state="STREAM">`, where it is no part of the page's text.
#[derive(Debug, Serialize)]
pub struct Embedded {
    build: u32,
    /// The slot.
    pub slot: SlotName,
    /// The log that the snapshot's seq belongs to.
    pub epoch: u32,
    /// What the slot held.
    pub snapshot: Snapshot,
    /// What it was rendered with.
    pub settings: Settings,
    /// What its widgets started with.
    #[serde(skip_serializing_if = "Carried::is_empty")]
    pub carried: Carried,
}

decode!(Embedded, json => Self {
    build: json.required("build")?,
    slot: json.required("slot")?,
    epoch: json.required("epoch")?,
    snapshot: json.required("snapshot")?,
    settings: json.required("settings")?,
    carried: json.optional("carried")?,
});

impl Address {
    /// The hidden fields of a form that posts a `prompt` or a `stop` for an agent to `input`.
    #[doc(hidden)]
    pub fn input_fields(&self, kind: &str, agent: &str) -> [(&'static str, String); 5] {
        [
            ("stream", self.stream.clone()),
            ("proof", self.proof.clone().unwrap_or_default()),
            // With this key, a double click counts once even where no script runs.
            ("key", RandomState::new().hash_one(()).to_string()),
            ("type", kind.into()),
            ("agent", agent.into()),
        ]
    }
}

impl Page {
    /// The content for an element that shows `slot`: its blocks, or else `placeholder`, which is
    /// the caller's own HTML, and the state that the browser continues from.
    ///
    /// ```
    /// let html = agui_view::Page::default().slot_html(&"a:b:c".parse()?, "<p>Ask me.</p>");
    /// assert!(html.starts_with("<p>Ask me.</p><template data-agui-state"));
    /// # Ok::<(), agui_protocol::Fault>(())
    /// ```
    pub fn slot_html(&self, slot: &SlotName, placeholder: &str) -> String {
        let snapshot = self.slots.get(slot).cloned().unwrap_or_default();
        let mut html = String::new();
        if snapshot.seq == 0 {
            html.push_str(placeholder);
        } else {
            self.view(slot).write_html(&snapshot.clone().into(), &mut html);
        }
        let state = Embedded {
            build: BUILD,
            slot: slot.clone(),
            epoch: self.epoch,
            snapshot,
            settings: self.settings.clone(),
            carried: self.carried_in(slot),
        };
        let json = serde_json::to_string(&state).unwrap_or_default();
        let template = el("template").attr("data-agui-state", &self.address.stream).text(&json);
        Node::from(template).write_html(&mut html);
        html
    }

    /// What a `<noscript>` in the head holds while a run is going: a tag that reloads the page. There
    /// is none while the run waits for the user, since a reload would wipe what is being typed.
    #[doc(hidden)]
    pub fn reload_html(&self) -> Option<String> {
        let blocks = || self.slots.values().flat_map(|slot| &slot.blocks).map(Arc::as_ref);
        let running = || {
            blocks().filter_map(|block| match &block.content {
                Content::Run(run) if run.is_running() => Some(run),
                _ => None,
            })
        };
        let asks = |block: &Block| {
            block.content.asks() || block.surface().is_some_and(|it| it.awaits_input())
        };
        let mut questions = blocks().filter(|block| block.state.is_open() && asks(block));
        let awaits_user = questions.any(|question| running().any(|run| run.id == question.by));
        running().next().filter(|_| !awaits_user)?;
        let content = self.reload_from.as_ref().map_or("2".into(), |url| ["2; url=", url].concat());
        Some(
            Node::from(el("meta").attr("http-equiv", "refresh").attr("content", content))
                .to_string(),
        )
    }

    /// A view of `slot` that renders as this page does.
    #[doc(hidden)]
    pub fn view(&self, slot: &SlotName) -> SlotView {
        let host = ServerHost::new(self.services.clone(), self.carried_in(slot));
        SlotView::new(slot.clone(), self.address.clone(), self.settings.clone())
            .with_host(Rc::new(host))
    }

    fn carried_in(&self, slot: &SlotName) -> Carried {
        self.carried.under(&draft_key(&self.address.stream, slot, ""))
    }
}

impl Embedded {
    /// Reads the template's text, unless another build wrote it.
    pub fn parse(json: &str) -> Option<Self> {
        decode::parse(json).filter(|state: &Self| state.build == BUILD)
    }
}

/// FNV-1a.
pub(crate) const fn hash(text: &str, mut hash: u64) -> u64 {
    let mut rest = text.as_bytes();
    while let [byte, tail @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3), tail);
    }
    hash
}
