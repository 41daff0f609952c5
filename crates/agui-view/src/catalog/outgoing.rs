//! The fate of the last action that a component sent to its agent.

use agui_protocol::Fault;
use serde_json::Value;

use super::Cx;
use crate::{
    markup::{Element, el},
    widget::Effect,
};

#[derive(Default)]
pub(super) struct Outgoing {
    /// The tag and the data of the action that is on its way.
    pending: Option<(String, Value)>,
    failure: Option<String>,
    /// Whether the failure came from a draft, and so has had its one page to show on.
    is_restored: bool,
}

impl Outgoing {
    /// Drops a repeat of the action that is on its way, so that a double click counts once.
    pub fn pass(&mut self, mut effects: Vec<Effect>, cx: &Cx<'_>) -> Vec<Effect> {
        effects.retain(|effect| match effect {
            Effect::Send { tag, name, data } if cx.offers(name) => {
                let sent = Some((tag.clone(), data.clone()));
                self.failure = None;
                std::mem::replace(&mut self.pending, sent) != self.pending
            }
            _ => true,
        });
        effects
    }

    pub fn settle(&mut self, tag: &str, outcome: &Result<Value, Fault>, actions: &[&str]) {
        if self.pending.take_if(|(sent, _)| sent == tag).is_some() || actions.contains(&tag) {
            self.is_restored = false;
            self.failure = outcome.as_ref().err().map(|fault| fault.message.clone());
        }
    }

    /// Adds the failure to a component's draft, which is how it reaches a page with no script.
    pub fn draft(&self, own: Option<Value>) -> Option<Value> {
        let failure = self.failure.clone().filter(|_| !self.is_restored);
        (own.is_some() || failure.is_some()).then(|| Value::Array(vec![own.into(), failure.into()]))
    }

    /// Gives the component's own part of a draft.
    pub fn restore<'a>(&mut self, draft: &'a Value) -> Option<&'a Value> {
        (self.failure, self.is_restored) = (draft[1].as_str().map(Into::into), true);
        Some(&draft[0]).filter(|own| !own.is_null())
    }

    /// Marks a component while it waits, and says why if its action did not arrive.
    pub fn show(&self, component: Element, cx: &Cx<'_>) -> Element {
        let what = cx.language().pick("Not sent: ", "发送失败：");
        component
            .attr_if("data-pending", self.pending.as_ref().map(|_| ""))
            .children(self.failure.as_ref().map(|why| failure(what, why)))
    }
}

/// Says that something went wrong, and why.
pub(super) fn failure(what: &str, why: &str) -> Element {
    el("p").class("agui-failure").attr("role", "alert").text(what).text(why)
}
