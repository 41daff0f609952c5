//! A button that tells the agent when it is pressed.

use serde_json::Value;

use super::parts::{part, request_button};
use crate::{
    catalog::{
        Component, Cx,
        props::{keywords, props},
    },
    markup::Element,
    widget::{Effect, Gesture},
};

props! {
    pub struct Props {
        /// What the button says.
        label: String,
        /// How it looks. The default is `primary`.
        variant: Option<Variant>,
        /// Whether it cannot be pressed.
        disabled: Option<bool>,
        /// What comes with `click`.
        value: Option<Value>,
    }
}

keywords! {
    enum Variant {
        Primary = "primary",
        Secondary = "secondary",
        Danger = "danger",
    }
}

#[derive(Default)]
pub struct ActionButton;

impl Component for ActionButton {
    const NAME: &str = "action-button";
    const DESCRIPTION: &str = "A button. Pressing it raises `click`, with its `value`.";
    const ACTIONS: &[&str] = &["click"];
    type Props = Props;

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        let class = ["agui-button agui-", props.variant.unwrap_or_default().word()].concat();
        let button = request_button(cx, "click").attr("class", class).text(&props.label);
        let button = button.attr_if("disabled", (props.disabled == Some(true)).then_some(""));
        part("div", "agui-action").child(button)
    }

    fn handle(&mut self, props: &Props, _: &str, gesture: Gesture<'_>, cx: &Cx<'_>) -> Vec<Effect> {
        if !matches!(gesture, Gesture::Press) || props.disabled == Some(true) {
            return Vec::new();
        }
        vec![cx.raise("click", props.value.clone().unwrap_or_default())]
    }
}
