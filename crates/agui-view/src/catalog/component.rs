//! What a component is.

use agui_protocol::Fault;
use serde_json::Value;

use super::props::Props;
use crate::{
    Language, Settings,
    markup::{Element, el},
    widget::{BUTTON, Effect, Gesture, Host},
};

/// Something that an agent can name and give data to. `Self` is the user's state in one instance.
///
/// It renders inside its block's `<form>`, in the markup of [`crate::widget`]. Every control name
/// and gesture target in that markup comes from [`Cx::name`], and comes back without the prefix.
/// `extra/action_button.rs` is a short example.
#[expect(unused_variables, reason = "the defaults name their arguments for the docs")]
pub(super) trait Component: Default + 'static {
    /// Such as `line-chart`, which A2UI spells `LineChart`.
    const NAME: &'static str;
    /// Tells a model what it is for, and what comes with each action.
    #[cfg_attr(not(feature = "schema"), allow(dead_code, reason = "only the gateway uses it"))]
    const DESCRIPTION: &'static str;
    /// The actions that it may raise.
    const ACTIONS: &'static [&'static str] = &[];
    /// What the agent gives it. They are parsed once for each change.
    type Props: Props;

    /// Checks on the gateway what the schema cannot say, such as whether `new` may follow `old`.
    /// That comes as JSON, since few need it read. The error names the prop and the fix.
    #[cfg_attr(not(feature = "schema"), allow(dead_code, reason = "only the gateway uses it"))]
    fn check(old: Option<&Value>, new: &Self::Props) -> Result<(), String> {
        Ok(())
    }

    /// Takes note of the first props and of each change, before anything else is called with them.
    fn receive(&mut self, props: &Self::Props) {}

    /// Renders it. This is called only after its props have changed or it has been given input.
    fn render(&mut self, props: &Self::Props, cx: &Cx<'_>) -> Element;

    /// What holds its place while it is `loading`, when its props may be incomplete. Without props
    /// of its own to go by, a skeleton gets its size from `.agui-skeleton[data-for=NAME]`.
    fn skeleton(props: &Value) -> Element {
        el("div").class("agui-skeleton").attr("data-for", Self::NAME)
    }

    /// Takes a gesture on the part called `target`.
    fn handle(
        &mut self,
        props: &Self::Props,
        target: &str,
        gesture: Gesture<'_>,
        cx: &Cx<'_>,
    ) -> Vec<Effect> {
        Vec::new()
    }

    /// Takes its own controls of a posted form, in which unchecked boxes are absent.
    fn fill(&mut self, props: &Self::Props, fields: &[(&str, &str)]) {}

    /// Takes the outcome of an [`Effect::Send`] or [`Effect::Fetch`] that had this tag.
    fn answer(
        &mut self,
        props: &Self::Props,
        tag: &str,
        outcome: Result<Value, Fault>,
        cx: &Cx<'_>,
    ) -> Vec<Effect> {
        Vec::new()
    }

    /// What the rendering just made calls for, such as rows to fetch.
    fn take_effects(&mut self) -> Vec<Effect> {
        Vec::new()
    }

    /// The state that should survive a reload, or a post from a browser with no script.
    fn draft(&self) -> Option<Value> {
        None
    }

    /// Takes back a draft, which may be stale or damaged.
    fn restore(&mut self, props: &Self::Props, draft: &Value) {}
}

/// What one instance of a component works with.
#[derive(Clone, Copy)]
pub struct Cx<'a> {
    /// The page's settings.
    pub settings: &'a Settings,
    /// What only the browser or the server can do.
    pub host: &'a dyn Host,
    /// What DOM ids in its block start with.
    pub dom_id: &'a str,
    /// What tells it from the other instances in its block. It holds no white space or colon.
    pub instance: &'a str,
    /// The actions that the agent has asked for.
    pub offered: &'a [String],
    /// Its control that has the focus.
    pub focused: Option<&'a str>,
}

impl Cx<'_> {
    /// The language of its labels.
    pub fn language(&self) -> Language {
        self.settings.language
    }

    /// What to write as a control's `name` or in a `data-on-*` attribute.
    pub fn name(&self, target: &str) -> String {
        [self.instance, ":", target].concat()
    }

    /// A DOM id that nothing else on the page has.
    pub fn id(&self, part: &str) -> String {
        [self.dom_id, "-", self.instance, "-", part].concat()
    }

    /// A button that reports a press on `target`, also with no script.
    pub fn button(&self, target: &str) -> Element {
        el("button").attr("name", BUTTON).attr("value", self.name(target))
    }

    /// Whether the agent has asked for this action.
    pub fn offers(&self, action: &str) -> bool {
        self.offered.iter().any(|offered| offered == action)
    }

    /// Raises an action, with its name as the tag. The page always gets it as a DOM event; the agent
    /// gets it, and an answer follows, only if it is [offered](Self::offers).
    pub fn raise(&self, action: &str, data: Value) -> Effect {
        Effect::Send { tag: action.into(), name: action.into(), data }
    }
}
