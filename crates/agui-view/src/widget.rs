//! Blocks that a user works in: forms, components and A2UI surfaces.
//!
//! A widget keeps what the user has entered and renders it with its block. It never touches the DOM:
//! events come in, and a tree and [`Effect`]s go out. So the gateway can run the same widget for a
//! browser that has no script.
//!
//! # Markup
//!
//! | Markup | Meaning |
//! |---|---|
//! | a control with a `name` | Reports [`Gesture::Input`] and [`Gesture::Blur`] under that name. |
//! | `<button name="do" value=T>` | Reports [`Gesture::Press`] on `T`. Enter in a field presses the form's first. |
//! | `<button data-once>` | Takes a double click as one press. |
//! | `data-on-click=T`, `-key`, `-pointer`, `-scroll`, `-close` | Reports that gesture on `T`. |
//! | `value`, `checked`, `selected`, a `textarea`'s text | When it changes in the tree, the control follows, unless the user is composing in it. |
//! | `<dialog data-modal>` | Is open, as a modal. |
//! | [`Context::component`] | Its content belongs to a component that the page has registered, which reports [`Gesture::Action`]. |
//!
//! At hydration the browser renders each widget again, with its own `Intl`, and reports what was
//! typed meanwhile as [`Gesture::Input`].

use agui_protocol::{
    Block, Fault, Revision, SlotName,
    a2ui::{Platform, coerce::object},
};
use serde_json::Value;

use crate::{
    Address, Settings,
    markup::{Element, el},
};

/// The name of the buttons that a widget handles.
pub const BUTTON: &str = "do";

/// A block's view and the user's state in it. It lives as long as a block of its kind has that id.
///
/// It is rendered before anything else is called, and again after each call that may change it.
pub trait Widget {
    /// The tree for the block as it is now. Unchanged parts should be the same allocations.
    fn render(&mut self, cx: &Context<'_>) -> Element;

    /// Takes a gesture on the part that the markup called `target`. A rendering follows.
    fn handle(&mut self, target: &str, gesture: Gesture<'_>, cx: &Context<'_>) -> Vec<Effect>;

    /// Takes all controls of a form, as a browser with no script posts them. A press of the posted
    /// button follows.
    fn fill(&mut self, fields: &[(String, String)], cx: &Context<'_>);

    /// Takes the outcome of an [`Effect::Send`] or [`Effect::Fetch`].
    fn answer(&mut self, tag: &str, outcome: Result<Value, Fault>, cx: &Context<'_>)
    -> Vec<Effect>;

    /// What the rendering just made calls for, such as rows to fetch.
    fn take_effects(&mut self) -> Vec<Effect> {
        Vec::new()
    }

    /// The state that should survive a reload, or a post from a browser with no script. It holds no
    /// secret, and is read after each rendering.
    fn draft(&self) -> Option<Value>;

    /// Takes back a draft, which may be stale or damaged.
    fn restore(&mut self, draft: &Value, cx: &Context<'_>);
}

/// What a widget works with.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    /// Its block.
    pub block: &'a Block,
    /// Tells what has changed in the block.
    pub revision: Revision,
    /// The block's slot.
    pub slot: &'a SlotName,
    /// The slot's stream.
    pub address: &'a Address,
    /// The page's settings.
    pub settings: &'a Settings,
    /// What DOM ids in the widget start with. No other widget on the page has it.
    pub dom_id: &'a str,
    /// The name of the control that has the focus, whose value an agent's update must not replace.
    pub focused: Option<&'a str>,
    /// What only the browser or the server can do.
    pub host: &'a dyn Host,
}

/// What a user did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gesture<'a> {
    /// Changed a control. It is not reported while an input method is composing.
    Input {
        /// The control's value.
        value: &'a str,
        /// Whether a checkbox or radio button is checked.
        checked: bool,
    },
    /// Left a control.
    Blur,
    /// Pressed a button, or clicked.
    Press,
    /// Pressed a key.
    Key {
        /// The key's name, such as `ArrowLeft`.
        key: &'a str,
        /// Whether Shift was held.
        shift: bool,
    },
    /// Used a pointer, at fractions of the target's width and height. After `Down`, the target gets
    /// the pointer's moves wherever they are.
    Pointer {
        /// What the pointer did.
        phase: Pointer,
        /// From 0 at the left to 1 at the right.
        x: f64,
        /// From 0 at the top to 1 at the bottom.
        y: f64,
    },
    /// Scrolled, to this many pixels from the top.
    Scroll(f64),
    /// Dismissed a dialog.
    Close,
    /// Raised an action in a component that the page has registered.
    Action {
        /// The action.
        name: &'a str,
        /// What came with it.
        data: &'a Value,
    },
}

/// What a pointer did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pointer {
    /// It was pressed.
    Down,
    /// It moved.
    Move,
    /// It was released.
    Up,
    /// It left the target, or the browser took it over.
    Leave,
}

/// What a widget asks its host to do, after the next rendering.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    /// Send an event from this block to its agent, once. [`Widget::answer`] gets the outcome.
    Send {
        /// Comes back with the outcome.
        tag: String,
        /// The action.
        name: String,
        /// What goes with it.
        data: Value,
    },
    /// Post `query` to the gateway's `data` route for this block. [`Widget::answer`] gets the rows.
    Fetch {
        /// Comes back with the outcome.
        tag: String,
        /// What is wanted.
        query: Value,
    },
    /// Raise a DOM event, which bubbles out of shadow roots.
    Raise {
        /// The event's type.
        name: &'static str,
        /// Its `detail`.
        detail: Value,
    },
    /// Move the focus to the element with this DOM id.
    Focus(String),
    /// Open an address in a new tab.
    Open(String),
    /// Keep the browser from acting on the key too.
    Consume,
}

/// What a widget needs of the browser or the server. A host knows no language, so resolve A2UI
/// against a [`Context`].
pub trait Host: Platform {
    /// Whether gestures arrive as they happen. With no script, only a press does.
    fn is_live(&self) -> bool {
        false
    }

    /// The minutes that the user's clock is ahead of UTC at this moment, if that is known. NaN
    /// stands for now.
    fn utc_offset(&self, _millis: f64) -> Option<i32> {
        None
    }

    /// The page's own wording for one of a form's messages.
    fn message(&self, _key: &str) -> Option<String> {
        None
    }

    /// The schema that the page has declared for the slot's content.
    fn slot_schema(&self) -> Option<&Value> {
        None
    }

    /// The draft that was kept under [`Context::draft_key`].
    fn draft(&self, _key: &str) -> Option<Value> {
        None
    }

    /// Keeps a draft, or forgets it.
    fn keep_draft(&self, _key: &str, _draft: Option<&Value>) {}

    /// The rows that the server has fetched already for this draft key and query. Each is given once.
    fn prefetched(&self, _key: &str, _query: &Value) -> Option<Value> {
        None
    }

    /// The name of the control that has the focus, if that is in the block with this id.
    fn focused(&self, _block: &str) -> Option<String> {
        None
    }

    /// What a form that is posted with no script must bring back.
    fn posted_state(&self, _key: &str) -> String {
        String::new()
    }

    /// The HTML of a component that the application renders itself, for the server's page.
    fn component_html(&self, _name: &str, _props: &Value) -> Option<String> {
        None
    }
}

/// The host of a view that has been given none.
pub(crate) struct NoHost;

impl Platform for NoHost {
    fn matches(&self, _: &str, _: &str) -> Option<bool> {
        None
    }
}

impl Host for NoHost {}

/// See [`Context::draft_key`].
pub fn draft_key(stream: &str, slot: &SlotName, block: &str) -> String {
    ["agui", stream, slot.as_str(), block].join(" ")
}

impl Context<'_> {
    /// Tells the page of an action on the block.
    pub(crate) fn announce(&self, name: &str, data: Value) -> Effect {
        let detail = object([
            ("slot", self.slot.as_str().into()),
            ("blockId", (*self.block.id).into()),
            ("name", name.into()),
            ("data", data),
        ]);
        Effect::Raise { name: "agui-action", detail }
    }

    /// Names the block among all that a browser or a gateway keeps drafts for.
    pub fn draft_key(&self) -> String {
        draft_key(&self.address.stream, self.slot, &self.block.id)
    }

    /// What shows in the place of something that cannot. Only the agent is told why.
    pub fn placeholder(&self) -> Element {
        el("p").class("agui-unavailable").text(self.unavailable())
    }

    fn unavailable(&self) -> &'static str {
        self.settings.language.pick("This part cannot be shown.", "此内容无法显示。")
    }

    /// The place for a component that the page has registered. Its actions come to `target`.
    pub fn component(&self, name: &str, props: &Value, target: &str) -> Element {
        el("agui-component")
            .attr("data-component", name)
            .attr("data-props", props.to_string())
            .attr("data-on-action", target)
            .attr("data-unavailable", self.unavailable())
            .trusted_html(self.host.component_html(name, props).unwrap_or_default())
    }

    /// The `<form>` to put a widget's controls in. With no script it posts to the gateway, which
    /// calls [`Widget::fill`] and presses the button.
    pub fn form(&self) -> Element {
        let hidden = |name, value: &str| {
            el("input").attr("type", "hidden").attr("name", name).attr("value", value)
        };
        el("form")
            .attr("id", self.dom_id)
            .attr("method", "post")
            .attr("action", [&self.address.url, "/widget"].concat())
            .attr("novalidate", "")
            .attr("data-agui-widget", "")
            .child(hidden("agui.stream", &self.address.stream))
            .child(hidden("agui.slot", self.slot.as_str()))
            .child(hidden("agui.block", &self.block.id))
            .child(hidden("agui.state", &self.host.posted_state(&self.draft_key())))
            .children(self.address.proof.as_ref().map(|proof| hidden("agui.proof", proof)))
    }
}
