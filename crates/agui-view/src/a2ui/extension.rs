//! The catalog's other components, inside a surface.

use serde_json::Value;

use super::{draw::Draw, tree::Name};
use crate::{
    catalog::{Cx, Instance, built_in},
    markup::{Element, el},
    widget::Context,
};

/// The key of a part's state that holds its instance's draft.
pub(super) const DRAFT: &str = "draft";

impl Draw<'_, '_> {
    pub(super) fn extension(&mut self) -> Element {
        let content = self.instance().unwrap_or_else(|| self.awaited());
        el("div").class("a2-column").child(content).children(self.children())
    }

    fn instance(&mut self) -> Option<Element> {
        let (part, name) = (self.part.name, self.word("name")?);
        let Some(kind) = built_in(name) else {
            self.part.instance = None;
            let place = self.cx.component(name, &self.values.props(self.component), &part.text());
            // The gateway finds an app's grant by this id.
            return Some(place.attr("data-part", &*self.part.id));
        };
        if !self.keeps_values {
            let props = self.values.props(self.component);
            let is_same_kind = std::mem::replace(&mut self.part.kind, kind.name) == kind.name;
            if !(is_same_kind && self.part.instance.as_mut().is_some_and(|it| it.receive(&props))) {
                let draft = self.state(DRAFT);
                self.part.instance = (kind.mount)(&props);
                self.part
                    .instance
                    .iter_mut()
                    .filter(|_| !draft.is_null())
                    .for_each(|it| it.restore(draft));
            }
        }
        let instance = self.part.instance.as_deref_mut()?;
        let element =
            lend(instance, part, self.component, self.cx, |instance, cx| instance.render(cx));
        let effects = instance.take_effects();
        self.pass.drafts.push((part, instance.draft().unwrap_or_default()));
        self.pass.outbox.fetch(part, effects);
        Some(element)
    }
}

/// Calls `work` with an instance and what that works with.
pub(super) fn lend<T>(
    instance: &mut dyn Instance,
    part: Name,
    component: &Value,
    cx: &Context<'_>,
    work: impl FnOnce(&mut dyn Instance, &Cx<'_>) -> T,
) -> T {
    let (name, offered) = (part.text(), offered(component));
    let focused = cx.focused.and_then(|focused| focused.strip_prefix(&name)?.strip_prefix(':'));
    let Context { settings, host, dom_id, .. } = *cx;
    work(instance, &Cx { settings, host, dom_id, instance: &name, offered: &offered, focused })
}

/// The actions that the agent has asked for.
pub(super) fn offered(component: &Value) -> Vec<String> {
    let actions = component["onActions"].as_array().into_iter().flatten();
    actions.filter_map(|action| action.as_str().map(Into::into)).collect()
}
