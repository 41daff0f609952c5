//! A button that sends something to the agent.

use serde::Deserialize;
use serde_json::Value;

use crate::{
    catalog::{Component, Cx},
    markup::{Element, el},
    widget::{Effect, Gesture},
};

#[derive(Default)]
pub(super) struct ActionButton;

#[derive(Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
pub(super) struct Props {
    /// What the button says.
    label: String,
    /// What comes with the action.
    #[serde(default)]
    value: Value,
}

impl Component for ActionButton {
    const NAME: &str = "action-button";
    const DESCRIPTION: &str = "A button. It raises `click` with its `value`.";
    const ACTIONS: &[&str] = &["click"];
    type Props = Props;

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        el("div").child(cx.button("press").class("agui-button").text(&props.label))
    }

    fn handle(&mut self, props: &Props, _: &str, _: Gesture<'_>, cx: &Cx<'_>) -> Vec<Effect> {
        vec![cx.raise("click", props.value.clone())]
    }
}
