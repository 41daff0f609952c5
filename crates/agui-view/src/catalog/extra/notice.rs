//! A message with a category and a priority.

use serde_json::Value;

use super::parts::{icon_button, part, prose, request_button, title};
use crate::{
    catalog::{
        Component, Cx, icon, lucide,
        props::{keywords, props},
    },
    markup::{Element, el},
    widget::{Effect, Gesture},
};

props! {
    pub struct Props {
        /// The news in a few words.
        title: String,
        /// The details, as plain text.
        message: Option<String>,
        /// What it is about, in a word or two, such as `Risk` or `Billing`.
        category: Option<String>,
        /// The default is `normal`.
        priority: Option<Priority>,
        /// The label of a button that raises `click`.
        action_label: Option<String>,
        /// Whether the user can close it. It comes back when its title or message changes.
        dismissible: Option<bool>,
    }
}

keywords! {
    enum Priority {
        Normal = "normal",
        Low = "low",
        High = "high",
        Urgent = "urgent",
    }
}

impl Props {
    fn news(&self) -> String {
        [&self.title, "\n", self.message.as_deref().unwrap_or_default()].concat()
    }
}

#[derive(Default)]
pub struct Notice {
    /// What it said when the user closed it.
    dismissed: Option<String>,
}

impl Component for Notice {
    const NAME: &str = "notice";
    const DESCRIPTION: &str = "A message that stands out, such as an alert or an announcement. \
        Its button raises `click`, and closing it raises `dismiss`.";
    const ACTIONS: &[&str] = &["click", "dismiss"];
    type Props = Props;

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        let (language, can_close) = (cx.language(), props.dismissible == Some(true));
        if can_close && self.dismissed == Some(props.news()) {
            return part("div", "agui-dismissed");
        }
        let priority = props.priority.unwrap_or_default();
        let (glyph, english, chinese) = match priority {
            Priority::Low => (lucide::LuInfo, "Low priority", "低优先级"),
            Priority::Normal => (lucide::LuInfo, "", ""),
            Priority::High => (lucide::LuTriangleAlert, "High priority", "高优先级"),
            Priority::Urgent => (lucide::LuOctagonAlert, "Urgent", "紧急"),
        };
        let head = part("div", "agui-head agui-headline")
            .children(title(Some(&props.title)))
            .children(prose("span", "agui-badge agui-category", props.category.as_deref()))
            .text(" ")
            .children(prose("span", "agui-badge", Some(language.pick(english, chinese))));
        let action = props.action_label.as_ref().filter(|label| !label.is_empty());
        let body = el("div")
            .child(head)
            .children(prose("p", "agui-message", props.message.as_deref()))
            .children(
                action.map(|label| request_button(cx, "click").class("agui-button").text(label)),
            );
        let close = || icon_button(cx, "dismiss", lucide::LuX, language.pick("Dismiss", "关闭"));
        part("div", "agui-tile agui-bulletin")
            .attr("data-priority", priority.word())
            .child(icon(glyph))
            .child(body)
            .children(can_close.then(close))
    }

    fn handle(&mut self, props: &Props, target: &str, _: Gesture<'_>, cx: &Cx<'_>) -> Vec<Effect> {
        match target {
            "dismiss" if props.dismissible == Some(true) => self.dismissed = Some(props.news()),
            "click" if props.action_label.is_some() => {}
            _ => return Vec::new(),
        }
        vec![cx.raise(target, Value::Null)]
    }

    fn draft(&self) -> Option<Value> {
        self.dismissed.as_deref().map(Value::from)
    }

    fn restore(&mut self, _: &Props, draft: &Value) {
        self.dismissed = draft.as_str().map(Into::into);
    }
}
