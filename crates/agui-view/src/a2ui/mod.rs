//! The widget for an A2UI surface.
//!
//! It keeps a `tree` of parts, one for each component in each list item, and draws again only those
//! that read what has changed. What the user has `entered` lies over the agent's data model.
//!
//! A control's name is its part's, and a gesture's target is that name with `:` and a detail.

mod actions;
mod draw;
mod entered;
mod entering;
mod extension;
mod icons;
mod inputs;
mod layout;
mod media;
mod tree;
mod typed;

use std::mem::take;

use agui_protocol::{
    Fault,
    a2ui::{Platform, Surface},
};
use serde_json::{Map, Value};

pub(crate) use self::icons::named_icon;
use self::{
    actions::Outbox,
    entered::Entered,
    tree::{Name, Part, Pass},
};
use crate::{
    Language,
    markup::{Element, el},
    widget::{BUTTON, Context, Effect, Gesture, Widget},
};

/// What Enter in a field presses. Without it, that would be the first button, whatever it does.
const ENTER: &str = "enter";

#[derive(Default)]
pub(crate) struct SurfaceView {
    /// There is none while the surface expands past its limits.
    root: Option<Part>,
    entered: Entered,
    outbox: Outbox,
    /// The moment of the surface that the tree shows, and whether its agent was still writing.
    seen: (u64, bool),
    /// The paths that the user has changed since the last rendering.
    written: Vec<String>,
}

impl Widget for SurfaceView {
    fn render(&mut self, cx: &Context<'_>) -> Element {
        let Some(surface) = cx.block.surface() else { return cx.placeholder() };
        self.refresh(surface, cx);
        let enter = el("button").attr("type", "submit").attr("name", BUTTON).attr("value", ENTER);
        let content = self.root.as_ref().map_or_else(|| cx.placeholder().into(), Part::node);
        cx.form()
            .class("agui-surface")
            .attr_if("data-accent", surface.theme()["primaryColor"].as_str())
            .child(enter.attr("hidden", ""))
            .children(media::byline(surface.theme(), cx))
            .child(content)
    }

    fn handle(&mut self, target: &str, gesture: Gesture<'_>, cx: &Context<'_>) -> Vec<Effect> {
        let (name, detail) = target.split_once(':').unwrap_or((target, ""));
        let name = if name == ENTER { self.main_button(cx) } else { Name::parse(name) };
        name.and_then(|name| self.react(name, detail, gesture, cx)).unwrap_or_default()
    }

    fn fill(&mut self, fields: &[(String, String)], cx: &Context<'_>) {
        // Only a server takes posts, so a page need not download this.
        if cfg!(target_arch = "wasm32") {
            return;
        }
        let mut posted = Map::new();
        for (control, value) in fields {
            let (name, detail) = control.split_once(':').unwrap_or((control, ""));
            if let Value::Array(own) = posted.entry(name).or_insert(Value::Array(Vec::new())) {
                own.push(Value::Array(vec![detail.into(), value.as_str().into()]));
            }
        }
        self.take_post(&posted, cx);
    }

    fn answer(
        &mut self,
        tag: &str,
        outcome: Result<Value, Fault>,
        cx: &Context<'_>,
    ) -> Vec<Effect> {
        let (name, tag) = tag.split_once(':').unwrap_or((tag, ""));
        Name::parse(name).and_then(|name| self.settle(name, tag, outcome, cx)).unwrap_or_default()
    }

    fn take_effects(&mut self) -> Vec<Effect> {
        take(&mut self.outbox.effects)
    }

    fn draft(&self) -> Option<Value> {
        self.entered.draft()
    }

    fn restore(&mut self, draft: &Value, _: &Context<'_>) {
        *self = Self { entered: Entered::from_draft(draft), ..Self::default() };
    }
}

impl SurfaceView {
    fn refresh(&mut self, surface: &Surface, cx: &Context<'_>) {
        let ((seen, was_open), is_open) = (self.seen, cx.block.state.is_open());
        let (now, mut written) = (surface.now(), take(&mut self.written));
        self.seen = (now, is_open);
        // Time runs backwards when a stream has been recreated.
        if now < seen {
            self.root = None;
        }
        if now != seen {
            written.extend(surface.written_since(seen).map(String::from));
            written.extend((!surface.remembers(seen)).then(String::new));
            self.entered.follow(surface, cx.focused, &mut written);
        } else if self.root.is_none() {
            return;
        }
        let is_revised = surface.revised() > seen || is_open != was_open;
        let root = self.root.get_or_insert_with(Part::root);
        let mut pass = Pass::new(cx, surface, &self.entered, &mut self.outbox, root);
        (pass.written, pass.is_revised) = (written, is_revised);
        root.refresh(&mut pass);
        if pass.room == 0 {
            self.root = None;
        }
        for (name, draft) in pass.drafts {
            self.entered.set(name, extension::DRAFT, draft);
        }
        if is_revised {
            self.resume(cx);
        }
    }
}

impl Platform for Context<'_> {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        self.host.matches(pattern, text)
    }

    fn is_chinese(&self) -> bool {
        self.settings.language == Language::Chinese
    }

    fn format_number(&self, number: f64, options: &Value) -> Option<String> {
        self.host.format_number(number, options)
    }

    fn format_date(&self, millis: f64, options: &Value) -> Option<String> {
        self.host.format_date(millis, options)
    }

    fn plural(&self, number: f64) -> Option<String> {
        self.host.plural(number)
    }
}
