//! The fate of the last action that a component sent to its agent.

use agui_protocol::Fault;
use serde_json::Value;

use super::{Cx, Instance};
use crate::{
    markup::{Element, el},
    widget::{Effect, Gesture},
};

/// A component, and what every one does about its actions.
pub(super) struct Outgoing {
    component: Box<dyn Instance>,
    actions: &'static [&'static str],
    /// The name and the data of the action that is on its way.
    pending: Option<(String, Value)>,
    failure: Option<String>,
    /// Whether the failure came from a draft, and so has had its one page to show on.
    is_restored: bool,
}

impl Outgoing {
    /// Gives a component its first props, and wraps it if they fit.
    pub fn around(
        mut component: Box<dyn Instance>,
        actions: &'static [&'static str],
        props: &Value,
    ) -> Option<Box<dyn Instance>> {
        if !component.receive(props) {
            return None;
        }
        Some(Box::new(Self {
            component,
            actions,
            pending: None,
            failure: None,
            is_restored: false,
        }))
    }
}

impl Instance for Outgoing {
    fn receive(&mut self, props: &Value) -> bool {
        self.component.receive(props)
    }

    fn amend(&mut self, props: &Value) -> bool {
        self.component.amend(props)
    }

    fn render(&mut self, cx: &Cx<'_>) -> Element {
        let what = cx.language().pick("Not sent: ", "发送失败：");
        let tree = self.component.render(cx);
        tree.attr_if("data-pending", self.pending.as_ref().map(|_| ""))
            .children(self.failure.as_ref().map(|why| failure(what, why)))
    }

    /// Drops a repeat of the action that is on its way.
    fn handle(&mut self, target: &str, gesture: Gesture<'_>, cx: &Cx<'_>) -> Vec<Effect> {
        let effects = self.component.handle(target, gesture, cx);
        if let Some(Effect::Send { name, data, .. }) = effects.first()
            && cx.offers(name)
        {
            if self.pending.as_ref().is_some_and(|sent| sent.0 == *name && sent.1 == *data) {
                return Vec::new();
            }
            (self.pending, self.failure) = (Some((name.clone(), data.clone())), None);
        }
        effects
    }

    fn fill(&mut self, fields: &[(&str, &str)]) {
        self.component.fill(fields);
    }

    fn answer(&mut self, tag: &str, outcome: Result<Value, Fault>, cx: &Cx<'_>) -> Vec<Effect> {
        if !self.actions.contains(&tag) {
            return self.component.answer(tag, outcome, cx);
        }
        (self.pending, self.is_restored) = (None, false);
        self.failure = outcome.err().map(|fault| fault.message);
        Vec::new()
    }

    fn take_effects(&mut self) -> Vec<Effect> {
        self.component.take_effects()
    }

    /// The draft is how a failure reaches a page with no script.
    fn draft(&self) -> Option<Value> {
        let (own, failure) =
            (self.component.draft(), self.failure.clone().filter(|_| !self.is_restored));
        (own.is_some() || failure.is_some()).then(|| Value::Array(vec![own.into(), failure.into()]))
    }

    fn restore(&mut self, draft: &Value) {
        (self.failure, self.is_restored) = (draft[1].as_str().map(Into::into), true);
        if !draft[0].is_null() {
            self.component.restore(&draft[0]);
        }
    }
}

/// Says that something went wrong, and why.
pub(super) fn failure(what: &str, why: &str) -> Element {
    el("p").class("agui-failure").attr("role", "alert").text(what).text(why)
}
