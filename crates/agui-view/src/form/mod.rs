//! Forms made from JSON Schemas.
//!
//! ```text
//! schema ─► flat ─┐
//! agent's values ─┼─► build ─► fields ─► view
//! user's edits ───┘               └────► value ─► check, review
//! ```
//!
//! A keystroke changes one field. Whatever changes which fields there are builds them all again.

mod build;
mod check;
mod clock;
mod custom;
mod declared;
mod edits;
mod env;
mod field;
mod flat;
mod number;
mod requests;
mod review;
mod rows;
mod state;
mod view;
mod words;

use std::{cell::RefCell, mem, sync::Arc};

use agui_protocol::{Code, Content, Fault, Progress, form::Form};
use serde_json::Value;

pub(crate) use self::declared::refusal;
use self::{
    custom::Components,
    env::{Env, SCRIPTED, get, only, set, text},
    field::Shape,
    state::State,
    view::{Painter, flag},
};
use crate::{
    catalog::{icon, lucide},
    markup::{Element, el},
    widget::{BUTTON, Context, Effect, Gesture, Widget},
};

const SUBMIT: &str = "submit";
const STATUS: &str = "status";

/// A form block, and what the user has made of it.
#[derive(Default)]
pub(crate) struct FormWidget {
    state: State,
    /// The form that the fields were built for, and whether it was open.
    seen: Option<(Arc<Form>, bool)>,
    /// What this page has submitted, with the secrets that the block's answer lacks.
    sent: Option<Value>,
    /// Whether that has not yet come back as the block's answer.
    is_sending: bool,
    /// The value that the page's script has last set.
    requested: Option<Value>,
    components: RefCell<Components>,
    effects: Vec<Effect>,
}

fn env<'a>(cx: &Context<'a>) -> Option<(&'a Arc<Form>, Env<'a>)> {
    let Content::Form(form) = &cx.block.content else { return None };
    Some((form, Env::new(&form.schema, cx.host, cx.settings.language)))
}

fn focus(cx: &Context<'_>, part: &str) -> Effect {
    Effect::Focus([cx.dom_id, part].concat())
}

impl FormWidget {
    /// Follows the block, if that has changed.
    fn follow(&mut self, form: &Arc<Form>, env: &Env<'_>, cx: &Context<'_>) {
        let is_open = cx.block.state.is_open();
        let seen = self.seen.replace((form.clone(), is_open));
        if seen.as_ref().is_some_and(|seen| Arc::ptr_eq(&seen.0, form) && seen.1 == is_open) {
            return;
        }
        let was_sending = self.is_sending;
        if seen.is_some_and(|(seen, _)| seen.round != form.round) {
            self.state = State::default();
            self.is_sending = false;
            self.sent.take_if(|_| !was_sending);
        }
        self.sent.take_if(|_| form.answer.is_none() && !self.is_sending);

        let own = self.sent.as_ref().filter(|_| is_open && !self.is_sending);
        let answer = own.or(form.answer.as_ref());
        self.state.is_answer = answer.is_some();
        let kept = self.state.given.take().filter(|_| cx.address.stream.is_empty());
        self.state.given = kept.or_else(|| answer.or(form.initial.as_ref()).cloned());
        self.state.renew(&form.errors, env, cx.focused);
        if own.is_some() {
            self.effects.extend(self.state.first_error().map(|name| focus(cx, name)));
        } else if was_sending && !is_open {
            self.effects.push(focus(cx, STATUS));
        }
    }

    fn submit(&mut self, env: &Env<'_>, cx: &Context<'_>) -> Vec<Effect> {
        if self.is_sending {
            return Vec::new();
        }
        let Some(data) = self.state.conclude(env) else { return self.refusal(cx) };
        let raise = Effect::Raise { name: "agui-submit", detail: only("data", data.clone()) };
        if cx.address.stream.is_empty() {
            return vec![raise];
        }
        (self.sent, self.is_sending) = (Some(data.clone()), true);
        vec![raise, Effect::Send { tag: SUBMIT.into(), name: SUBMIT.into(), data }]
    }

    fn refusal(&self, cx: &Context<'_>) -> Vec<Effect> {
        let detail = only("errors", self.state.errors.clone());
        let mut effects = vec![Effect::Raise { name: "agui-invalid", detail }];
        effects.extend(self.state.first_error().map(|name| focus(cx, name)));
        effects
    }

    /// Takes a gesture on a component that stands for a control. Gives the field that it has set.
    fn relay(
        &mut self,
        target: &str,
        gesture: Gesture<'_>,
        env: &Env<'_>,
        cx: &Context<'_>,
    ) -> Option<String> {
        let (name, effects) =
            self.components.get_mut().handle(&mut self.state.root, target, gesture, cx)?;
        let mut changed = None;
        for effect in effects {
            match effect {
                Effect::Send { name: action, data, .. } => {
                    changed = changed.or(self.state.act(&name, &action, &data, env));
                }
                Effect::Fetch { .. } => {}
                effect => self.effects.push(effect),
            }
        }
        changed.map(|()| name)
    }

    fn footer(&self, painter: &Painter<'_>, needs_update: bool) -> Element {
        let Painter { env, cx, .. } = painter;
        let (answer, glyph, word) = match cx.block.state {
            Progress::Open => {
                let label =
                    text(env.root, "x-submit").map_or_else(|| env.say(SUBMIT, ""), Into::into);
                let submit = painter.button(SUBMIT).attr("type", SUBMIT);
                let submit = submit.class("agui-button agui-primary").text(&label);
                let update = needs_update.then(|| {
                    painter.button("update").class("agui-button").text(&env.say("update", ""))
                });
                let submit = flag(submit, "aria-disabled", self.is_sending);
                return el("div").class("agui-actions").child(submit).children(update);
            }
            Progress::Done => ("approved", lucide::LuCheck, "submitted"),
            _ => ("none", lucide::LuX, "unanswered"),
        };
        let status = el("p").class("agui-answer").attr("data-answer", answer);
        let status = status.attr("id", painter.id(STATUS)).attr("tabindex", "-1");
        status.child(icon(glyph)).text(&env.say(word, ""))
    }
}

impl Widget for FormWidget {
    fn render(&mut self, cx: &Context<'_>) -> Element {
        let Some((form, env)) = env(cx) else { return cx.placeholder() };
        self.follow(form, &env, cx);

        let first_error = self.state.first_error().filter(|_| !SCRIPTED).map(String::from);
        let mut root = mem::take(&mut self.state.root);
        let (errors, autofocus) = (&self.state.errors, first_error.as_deref());
        let painter = Painter { env: &env, cx, errors, autofocus, components: &self.components };
        let body =
            el("fieldset").key("body").class("agui-form-body").child(painter.field(&mut root));
        let footer = self.footer(&painter, !SCRIPTED && root.changes_shape());
        self.state.root = root;

        // Enter presses the first button, which must not be one that removes a row.
        let is_open = cx.block.state.is_open();
        let default = (is_open && self.state.has_buttons)
            .then(|| el("button").attr("hidden", "").attr("name", BUTTON).attr("value", SUBMIT));
        let body = flag(body, "disabled", !is_open);
        // What a screen reader announces, unless a title comes first.
        let headline =
            el("span").class("agui-headline").attr("hidden", "").text(&env.say("form", ""));
        cx.form().class("agui-form").children(default).child(body).child(footer).child(headline)
    }

    fn handle(&mut self, target: &str, gesture: Gesture<'_>, cx: &Context<'_>) -> Vec<Effect> {
        let Some((_, env)) = env(cx) else { return Vec::new() };
        let mut effects = Vec::new();
        let changed = match gesture {
            Gesture::Action { name, data } if target.is_empty() => {
                return self.request(name, data, &env, cx);
            }
            _ if !cx.block.state.is_open() => None,
            Gesture::Press if target == SUBMIT => return self.submit(&env, cx),
            _ if target.starts_with(|first: char| first.is_ascii_digit()) => {
                self.relay(target, gesture, &env, cx)
            }
            Gesture::Press => self.state.press(target, &env).map(|(list, next)| {
                effects.push(focus(cx, &next));
                list
            }),
            Gesture::Input { value, checked } => {
                self.state.input(target, value, checked, &env).map(|()| target.into())
            }
            Gesture::Action { name, data } => {
                self.state.act(target, name, data, &env).map(|()| target.into())
            }
            Gesture::Blur => {
                self.state.leave(target, &env);
                None
            }
            _ => None,
        };
        let detail = changed.map(|name| only("name", Value::String(name)));
        effects.extend(detail.map(|detail| Effect::Raise { name: "agui-change", detail }));
        effects
    }

    fn fill(&mut self, fields: &[(String, String)], cx: &Context<'_>) {
        if let Some((_, env)) = env(cx).filter(|_| !SCRIPTED && cx.block.state.is_open()) {
            self.state.fill(fields, &env);
        }
    }

    fn answer(&mut self, _: &str, outcome: Result<Value, Fault>, cx: &Context<'_>) -> Vec<Effect> {
        let (Err(fault), Some((_, env))) = (outcome, env(cx)) else { return Vec::new() };
        (self.sent, self.is_sending) = (None, false);
        match fault.field.as_deref().and_then(|field| field.strip_prefix("data")) {
            // Another tab has answered, as the block is about to show.
            _ if fault.code == Code::Conflict => return Vec::new(),
            Some(pointer) => self.state.refuse(pointer, None, &env),
            None => self.state.refuse("", Some(&env.say("failed", &fault.message)), &env),
        }
        self.refusal(cx)
    }

    fn take_effects(&mut self) -> Vec<Effect> {
        mem::take(&mut self.effects)
    }

    fn draft(&self) -> Option<Value> {
        let (form, _) = self.seen.as_ref().filter(|(_, is_open)| *is_open)?;
        let mut draft = self.state.draft()?;
        set(&mut draft, "round", form.round.into());
        Some(draft)
    }

    fn restore(&mut self, draft: &Value, cx: &Context<'_>) {
        if let Some((form, env)) = env(cx)
            && cx.block.state.is_open()
            && *get(draft, "round") == form.round
        {
            self.state.restore(draft, &env);
        }
    }
}

impl field::Field {
    /// Whether, with no script, a choice in it calls for fields that are not in the page.
    fn changes_shape(&self) -> bool {
        self.consequences.is_some()
            || self.shape == Shape::Union && self.children.len() < self.options.len()
            || self.children.iter().any(Self::changes_shape)
    }
}
