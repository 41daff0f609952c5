//! What gestures do: to the user's values, and towards the agent.

use std::mem::take;

use agui_protocol::{
    Fault,
    a2ui::{CALL_AGENT, Call, EXTENSION, Resolver, Surface, coerce::object},
};
use serde_json::{Map, Value};

use super::{
    SurfaceView,
    draw::failure,
    extension::{self, lend},
    inputs::FILTER,
    layout::{OPEN, TAB, open_tab, tab_id},
    tree::{Name, Part},
};
use crate::widget::{Context, Effect, Gesture};

/// The key of a button's state that says that its action did not reach the agent.
pub(super) const FAILED: &str = "failed";

/// What is on its way to the agent.
#[derive(Default)]
pub(super) struct Outbox {
    pub effects: Vec<Effect>,
    /// The keys of the calls that were sent.
    asked: Map<String, Value>,
    /// The buttons whose action the gateway has yet to confirm.
    sending: Vec<Name>,
    /// The buttons whose action needs an answer of the agent's first, each with its press.
    waiting: Vec<(Name, String)>,
}

impl Outbox {
    pub fn ask(&mut self, part: Name, calls: Vec<Call>) {
        for Call { key, function, is_asked } in calls {
            if !is_asked && self.asked.insert(key.clone(), Value::Null).is_none() {
                let tag = part.with(&[CALL_AGENT, &key].concat());
                let data = object([("key", key.into()), ("callFunction", function)]);
                self.effects.push(Effect::Send { tag, name: CALL_AGENT.into(), data });
            }
        }
    }

    /// Passes on what an extension asks for, marked so that the answer finds it.
    pub fn fetch(&mut self, part: Name, mut effects: Vec<Effect>) {
        for effect in &mut effects {
            if let Effect::Send { tag, .. } | Effect::Fetch { tag, .. } = effect {
                *tag = part.with(tag);
            }
        }
        self.effects.append(&mut effects);
    }
}

/// A part that something is done to.
pub(super) struct Subject<'a> {
    pub name: Name,
    id: String,
    pub item: String,
    opens: Option<Name>,
    pub component: &'a Value,
    pub surface: &'a Surface,
    pub cx: &'a Context<'a>,
}

impl<'a> Subject<'a> {
    pub fn of(part: &Part, cx: &'a Context<'a>) -> Option<Self> {
        let (surface, id, item) =
            (cx.block.surface()?, String::from(&*part.id), String::from(&*part.item));
        let (component, _) = surface.component(&id)?;
        Some(Self { name: part.name, id, item, opens: part.place.opens, component, surface, cx })
    }

    pub fn kind(&self) -> &'a str {
        self.component["component"].as_str().unwrap_or_default()
    }
}

impl SurfaceView {
    pub(super) fn react(
        &mut self,
        name: Name,
        detail: &str,
        gesture: Gesture<'_>,
        cx: &Context<'_>,
    ) -> Option<Vec<Effect>> {
        let part = self.root.as_mut()?.touch(name)?;
        let it = Subject::of(part, cx)?;
        match (it.kind(), gesture) {
            (EXTENSION, _) => {
                let effects = match (part.instance.as_deref_mut(), gesture) {
                    (Some(instance), _) => {
                        lend(instance, name, it.component, cx, |instance, cx| {
                            instance.handle(detail, gesture, cx)
                        })
                    }
                    (_, Gesture::Action { name, data }) => vec![Effect::Send {
                        tag: String::new(),
                        name: name.into(),
                        data: data.clone(),
                    }],
                    _ => return None,
                };
                self.relay(&it, effects);
            }
            ("Button", Gesture::Press) => self.press(&it),
            ("Modal", Gesture::Press | Gesture::Close) => self.show_modal(name, detail == OPEN, cx),
            ("Tabs", _) => self.switch_tab(&it, detail, gesture)?,
            (_, Gesture::Input { value, .. }) if detail == FILTER => {
                self.entered.set(name, FILTER, value.into())
            }
            (_, Gesture::Input { value, checked }) => {
                let new = self.read_control(&it, value, checked)?;
                self.enter(&it, new, value);
            }
            _ => {}
        }
        Some(take(&mut self.outbox.effects))
    }

    /// Takes the outcome of something that a part has sent.
    pub(super) fn settle(
        &mut self,
        name: Name,
        tag: &str,
        outcome: Result<Value, Fault>,
        cx: &Context<'_>,
    ) -> Option<Vec<Effect>> {
        self.outbox.sending.retain(|sending| *sending != name);
        if let Some(key) = tag.strip_prefix(CALL_AGENT) {
            let waiting = self.outbox.waiting.iter().position(|(part, _)| *part == name);
            outcome.as_ref().err()?;
            // A binding asks again when it is next drawn, and a button when it is next pressed.
            self.outbox.asked.shift_remove(key);
            self.outbox.waiting.swap_remove(waiting?);
        }
        let part = self.root.as_mut()?.touch(name)?;
        let it = Subject::of(part, cx)?;
        if let Some(instance) = part.instance.as_deref_mut() {
            let effects = lend(instance, name, it.component, cx, |instance, cx| {
                instance.answer(tag, outcome, cx)
            });
            self.relay(&it, effects);
        } else if outcome.is_err() {
            self.entered.set(name, FAILED, true.into());
        }
        Some(take(&mut self.outbox.effects))
    }

    /// Goes on with the actions that were waiting for the agent.
    pub(super) fn resume(&mut self, cx: &Context<'_>) {
        for (name, press) in take(&mut self.outbox.waiting) {
            let part = self.root.as_mut().and_then(|root| root.touch(name));
            if let Some(it) = part.and_then(|part| Subject::of(part, cx)) {
                self.fire(&it, press);
            }
        }
    }

    /// The button that Enter stands for: the only primary one.
    pub(super) fn main_button(&mut self, cx: &Context<'_>) -> Option<Name> {
        let (surface, mut buttons) = (cx.block.surface()?, Vec::new());
        self.walk(&mut |part| {
            let is_primary =
                |(it, _): (&Value, _)| it["component"] == "Button" && it["variant"] == "primary";
            buttons
                .extend(surface.component(&part.id).is_some_and(is_primary).then_some(part.name));
            false
        });
        buttons.pop().filter(|_| buttons.is_empty())
    }

    pub(super) fn walk(&mut self, visit: &mut dyn FnMut(&mut Part) -> bool) {
        if let Some(root) = &mut self.root {
            root.walk(visit);
        }
    }

    pub(super) fn resolver<'a>(&'a self, it: &'a Subject<'a>) -> Resolver<'a> {
        Resolver::new(it.surface, self.entered.model(it.surface), &it.item, it.cx)
    }

    fn switch_tab(&mut self, it: &Subject<'_>, detail: &str, gesture: Gesture<'_>) -> Option<()> {
        let (open, count) = (
            open_tab(it.name, it.component, &self.entered),
            it.component["tabs"].as_array()?.len(),
        );
        let tab = match gesture {
            Gesture::Press => detail.parse().ok()?,
            Gesture::Key { key: "ArrowRight", .. } => (open + 1) % count,
            Gesture::Key { key: "ArrowLeft", .. } => (open + count - 1) % count,
            Gesture::Key { key: "Home", .. } => 0,
            Gesture::Key { key: "End", .. } => count - 1,
            _ => return None,
        };
        self.entered.set(it.name, TAB, tab.into());
        self.outbox
            .effects
            .extend([Effect::Focus(it.name.dom_id(it.cx, &tab_id(tab))), Effect::Consume]);
        Some(())
    }

    fn show_modal(&mut self, modal: Name, is_open: bool, cx: &Context<'_>) {
        self.root.as_mut().and_then(|root| root.touch(modal));
        self.entered.set(modal, OPEN, is_open.into());
        self.outbox
            .effects
            .extend((is_open && !cx.host.is_live()).then(|| Effect::Focus(modal.dom_id(cx, ""))));
    }

    fn press(&mut self, it: &Subject<'_>) {
        if failure(it.component, &mut self.resolver(it), it.cx)
            .is_some_and(|failure| failure.is_error)
        {
            self.entered.was_blocked = true;
            let mut first = None;
            self.walk(&mut |part| {
                first =
                    first.or((part.is_invalid && part.children.is_empty()).then_some(part.name));
                part.is_invalid
            });
            return self
                .outbox
                .effects
                .extend(first.map(|input| Effect::Focus(input.dom_id(it.cx, ""))));
        }
        if let Some(modal) = it.opens {
            self.show_modal(modal, true, it.cx);
        }
        if !self.outbox.sending.contains(&it.name) {
            self.outbox.waiting.retain(|(part, _)| *part != it.name);
            self.entered.set(it.name, FAILED, Value::Null);
            self.fire(it, [&it.name.text(), "-", &it.surface.now().to_string()].concat());
        }
    }

    /// Carries out a button's action, or asks the agent for what that needs first.
    fn fire(&mut self, it: &Subject<'_>, press: String) {
        let (action, mut values) = (&it.component["action"], self.resolver(it));
        values.press = Some(press.clone());
        let (resolved, calls) = (values.try_value(action), values.calls);
        match resolved {
            None if calls.is_empty() => self.entered.set(it.name, FAILED, true.into()),
            None => {
                self.outbox.waiting.push((it.name, press));
                self.outbox.ask(it.name, calls);
            }
            Some(Value::Object(mut resolved)) => {
                match (resolved.shift_remove("event"), resolved.shift_remove("functionCall")) {
                    (Some(Value::Object(event)), _) => {
                        self.outbox.sending.push(it.name);
                        self.send(
                            it,
                            "",
                            action["event"]["name"].as_str().unwrap_or_default(),
                            event,
                            true,
                        );
                    }
                    (_, Some(Value::String(url)))
                        if action["functionCall"]["@call"] == "openUrl" =>
                    {
                        self.outbox.effects.push(Effect::Open(url));
                    }
                    _ => {}
                }
            }
            Some(_) => {}
        }
    }

    /// Passes on an extension's effects, with its actions as A2UI's.
    fn relay(&mut self, it: &Subject<'_>, effects: Vec<Effect>) {
        for effect in effects {
            let Effect::Send { tag, name, data } = effect else {
                self.outbox.fetch(it.name, vec![effect]);
                continue;
            };
            let mut event = Map::new();
            event.insert("context".into(), data);
            self.send(it, &tag, &name, event, extension::offered(it.component).contains(&name));
        }
    }

    /// The page hears of every action, and the agent of those that are offered.
    fn send(
        &mut self,
        it: &Subject<'_>,
        tag: &str,
        name: &str,
        mut event: Map<String, Value>,
        is_offered: bool,
    ) {
        self.outbox
            .effects
            .push(it.cx.announce(name, event.get("context").cloned().unwrap_or_default()));
        if !is_offered {
            return;
        }
        event.insert("sourceComponentId".into(), it.id.as_str().into());
        if let Some(model) = self.entered.edited().filter(|_| it.surface.sends_data_model()) {
            event.insert("dataModel".into(), model.clone());
        }
        self.outbox.effects.push(Effect::Send {
            tag: it.name.with(tag),
            name: name.into(),
            data: event.into(),
        });
        if self.entered.was_blocked {
            self.written.push(String::new());
        }
        self.entered.mark_sent();
    }
}
