//! A component on a page with no `Intl`, whose agent has asked for every action.

use agui_protocol::{Fault, a2ui::Platform};
use agui_view::{
    Settings,
    catalog::{Cx, Instance, built_in},
    markup::Node,
    widget::{Effect, Gesture, Host, Pointer},
};
use scraper::{ElementRef, Html, Selector};
use serde_json::Value;

pub struct Shown {
    pub instance: Box<dyn Instance>,
    pub page: Page,
}

#[derive(Default)]
pub struct Page {
    pub settings: Settings,
    pub offered: Vec<String>,
    pub focused: Option<&'static str>,
    pub utc_offset: Option<i32>,
}

impl Platform for Page {
    fn matches(&self, _: &str, _: &str) -> Option<bool> {
        None
    }
}

impl Host for Page {
    fn utc_offset(&self, _: f64) -> Option<i32> {
        self.utc_offset
    }
}

impl Page {
    fn cx(&self) -> Cx<'_> {
        let Self { settings, offered, focused, .. } = self;
        Cx { settings, host: self, dom_id: "d", instance: "c", offered, focused: *focused }
    }
}

pub fn mount(name: &str, props: Value) -> Shown {
    let kind = built_in(name).expect("a built-in component");
    let offered = kind.actions.iter().map(ToString::to_string).collect();
    let instance = (kind.mount)(&props).expect("props of the right types");
    Shown { instance, page: Page { offered, ..Page::default() } }
}

impl Shown {
    pub fn update(&mut self, props: Value) {
        assert!(self.instance.receive(&props));
    }

    pub fn node(&mut self) -> Node {
        self.instance.render(&self.page.cx()).into()
    }

    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        self.each(selector, |found| Some(found.text().collect::<String>().trim().into()))
    }

    pub fn attributes(&mut self, selector: &str, name: &str) -> Vec<String> {
        self.each(selector, |found| found.attr(name).map(Into::into))
    }

    fn each(&mut self, selector: &str, read: impl Fn(ElementRef) -> Option<String>) -> Vec<String> {
        let selector = Selector::parse(selector).expect("a selector");
        Html::parse_fragment(&self.node().to_string()).select(&selector).filter_map(read).collect()
    }

    /// Gives the actions that a gesture raises, which stay on their way until they are answered.
    pub fn start(&mut self, target: &str, gesture: Gesture<'_>) -> Vec<(String, Value)> {
        let sent = |effect| match effect {
            Effect::Send { name, data, .. } => Some((name, data)),
            _ => None,
        };
        let effects = self.instance.handle(target, gesture, &self.page.cx());
        effects.into_iter().filter_map(sent).collect()
    }

    pub fn answer(&mut self, tag: &str, outcome: Result<Value, Fault>) {
        self.instance.answer(tag, outcome, &self.page.cx());
    }

    /// Gives the action that a gesture raises, after it has arrived.
    pub fn act(&mut self, target: &str, gesture: Gesture<'_>) -> Option<(String, Value)> {
        let sent = self.start(target, gesture).pop()?;
        self.answer(&sent.0, Ok(Value::Null));
        Some(sent)
    }

    /// Presses the first button that matches.
    pub fn press(&mut self, selector: &str) -> Option<(String, Value)> {
        let target = self.attributes(selector, "value").remove(0);
        self.act(&target["c:".len()..], Gesture::Press)
    }

    pub fn key(&mut self, key: &str, shift: bool) -> Option<(String, Value)> {
        self.act("plot", Gesture::Key { key, shift })
    }

    pub fn point(&mut self, phase: Pointer, x: f64) -> Option<(String, Value)> {
        self.act("plot", Gesture::Pointer { phase, x, y: 0.5 })
    }

    /// The tag and the query of the fetch that it wants.
    pub fn fetch(&mut self) -> Option<(String, Value)> {
        match self.instance.take_effects().pop()? {
            Effect::Fetch { tag, query } => Some((tag, query)),
            _ => None,
        }
    }

    /// The same component after a reload.
    pub fn reload(&self, name: &str, props: Value) -> Self {
        let mut fresh = mount(name, props);
        fresh.instance.restore(&self.instance.draft().expect("a draft"));
        fresh
    }
}

pub fn raised(name: &str, data: Value) -> Option<(String, Value)> {
    Some((name.into(), data))
}
