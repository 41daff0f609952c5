//! The widget for a block that holds one component.

use agui_protocol::{Component, Content, Fault, Revision};
use serde_json::Value;

use super::{Cx, Instance, built_in};
use crate::{
    markup::{Element, el},
    widget::{Context, Effect, Gesture, Widget},
};

const INSTANCE: &str = "c";

#[derive(Default)]
pub(crate) struct Mounted {
    kind: String,
    /// The user's state, if the component is a built-in one.
    instance: Option<Box<dyn Instance>>,
    /// The revision of the block that the instance has its props from.
    revision: Option<Revision>,
    /// A draft that came while the component was loading.
    early_draft: Option<Value>,
}

impl Widget for Mounted {
    fn render(&mut self, cx: &Context<'_>) -> Element {
        let Some(component) = component(cx) else { return cx.placeholder() };
        if self.kind != component.kind {
            *self = Self { kind: component.kind.clone(), ..Self::default() };
        }
        let content = self.content(component, cx).unwrap_or_else(|| cx.placeholder());
        let form = cx.form().class("agui-component").attr("data-component", &component.kind);
        form.attr_if("aria-busy", cx.block.state.is_open().then_some("true")).child(content)
    }

    fn handle(&mut self, target: &str, gesture: Gesture<'_>, cx: &Context<'_>) -> Vec<Effect> {
        let effects = match (gesture, &mut self.instance, own(target)) {
            (Gesture::Action { name, data }, None, _) => vec![inner(cx).raise(name, data.clone())],
            (_, Some(instance), Some(target)) => instance.handle(target, gesture, &inner(cx)),
            _ => Vec::new(),
        };
        route(effects, cx)
    }

    fn fill(&mut self, fields: &[(String, String)], _: &Context<'_>) {
        let fields = fields.iter().filter_map(|(name, value)| Some((own(name)?, value.as_str())));
        let fields: Vec<_> = fields.collect();
        self.instance.iter_mut().for_each(|instance| instance.fill(&fields));
    }

    fn answer(
        &mut self,
        tag: &str,
        outcome: Result<Value, Fault>,
        cx: &Context<'_>,
    ) -> Vec<Effect> {
        let effects = self.instance.as_mut().map(|it| it.answer(tag, outcome, &inner(cx)));
        route(effects.unwrap_or_default(), cx)
    }

    fn take_effects(&mut self) -> Vec<Effect> {
        self.instance.as_mut().map_or_default(|instance| instance.take_effects())
    }

    fn draft(&self) -> Option<Value> {
        self.instance.as_ref().map_or_else(|| self.early_draft.clone(), |it| it.draft())
    }

    fn restore(&mut self, draft: &Value, _: &Context<'_>) {
        match &mut self.instance {
            Some(instance) => instance.restore(draft),
            None => self.early_draft = Some(draft.clone()),
        }
    }
}

impl Mounted {
    fn content(&mut self, component: &Component, cx: &Context<'_>) -> Option<Element> {
        let Component { kind: name, props, loading, refused, .. } = component;
        // A closed block that is still loading has lost its writer.
        if *refused || *loading && !cx.block.state.is_open() {
            return None;
        }
        let Some(kind) = built_in(name) else {
            let skeleton = loading.then(|| el("div").class("agui-skeleton").attr("data-for", name));
            return skeleton.or_else(|| Some(cx.component(name, props, INSTANCE)));
        };
        if *loading {
            return Some((kind.skeleton)(props));
        }
        let last = self.revision.replace(cx.revision);
        let update = |instance: &mut Box<dyn Instance>| match last {
            Some(last) if last.written == cx.revision.written => instance.amend(props),
            _ => instance.receive(props),
        };
        if last != Some(cx.revision) && !self.instance.as_mut().is_some_and(update) {
            self.instance = (kind.mount)(props);
        }
        let instance = self.instance.as_mut()?;
        self.early_draft.take().inspect(|draft| instance.restore(draft));
        Some(instance.render(&inner(cx)))
    }
}

/// The page hears of every action, and the agent of those that it has asked for.
fn route(effects: Vec<Effect>, cx: &Context<'_>) -> Vec<Effect> {
    let mut routed = Vec::new();
    for effect in effects {
        if let Effect::Send { name, data, .. } = &effect {
            routed.push(cx.announce(name, data.clone()));
            if !inner(cx).offers(name) {
                continue;
            }
        }
        routed.push(effect);
    }
    routed
}

fn component<'a>(cx: &Context<'a>) -> Option<&'a Component> {
    match &cx.block.content {
        Content::Component(component) => Some(component),
        _ => None,
    }
}

fn inner<'a>(cx: &Context<'a>) -> Cx<'a> {
    Cx {
        settings: cx.settings,
        host: cx.host,
        dom_id: cx.dom_id,
        instance: INSTANCE,
        offered: component(cx).map_or(&[], |component| &component.actions),
        focused: cx.focused.and_then(own),
    }
}

/// A name from the markup, less the instance's prefix.
fn own(name: &str) -> Option<&str> {
    name.strip_prefix(INSTANCE)?.strip_prefix(':')
}
