//! The five inputs.

use agui_protocol::a2ui::{
    Resolver,
    coerce::{self, number_text, object},
    data,
};
use serde_json::Value;

use super::{
    draw::{Draw, Failure},
    entered::Entered,
    tree::Name,
    typed,
};
use crate::markup::{Element, el};

/// The keys of a part's state. An input that is not bound keeps its `OWN` value.
pub(super) const OWN: &str = "own";
/// The text of a number, which must not be rewritten while it is typed.
pub(super) const SPELLING: &str = "spelling";
/// Also the detail of the control's name.
pub(super) const FILTER: &str = "filter";
/// The detail of a hidden control, since a post has nothing of a box that is not checked.
const SHOWN: &str = "shown";

/// The value that an input shows.
pub(super) fn value_of(
    name: Name,
    component: &Value,
    values: &mut Resolver<'_>,
    entered: &Entered,
) -> Value {
    let (declared, own) = (&component["value"], entered.get(name, OWN));
    // It lasts until the agent gives the input another value.
    if own[0] == *declared && !own[1].is_null() { own[1].clone() } else { values.value(declared) }
}

impl Draw<'_, '_> {
    pub(super) fn field(&mut self, kind: &str) -> Element {
        let (name, entered) = (self.part.name, self.pass.entered);
        let (value, label) =
            (value_of(name, self.component, &mut self.values, entered), self.text("label"));
        let bound =
            self.component["value"]["@path"].as_str().map(|path| data::join(&self.part.item, path));
        let is_edited = bound.map_or(!self.state(OWN).is_null(), |path| entered.has_edit(&path));
        let is_filled = value.as_str().is_some_and(|text| !text.is_empty());
        // A form that is still blank is not scolded.
        let failure = self.failure().or_else(|| self.mismatch(&value));
        let failure = failure.filter(|_| is_edited || is_filled || entered.was_blocked);

        let control = match kind {
            "TextField" => self.text_field(value.clone()),
            "CheckBox" => self
                .input("checkbox")
                .attr("value", "on")
                .attr_if("checked", flag(coerce::truth(&value))),
            "ChoicePicker" => self.picker(&label, &typed::choices(value.clone())),
            "Slider" => self.slider(&value),
            _ => self.moment(&coerce::text(value.clone())),
        };
        let mut control = self
            .describe(control)
            .attr("id", self.id(""))
            .attr_if("aria-invalid", failure.as_ref().filter(|it| it.is_error).map(|_| "true"))
            .attr_if("aria-describedby", failure.as_ref().map(|_| self.id("-note")));
        if label.is_empty() && self.component["accessibility"]["label"].is_null() {
            control = control.attr("aria-label", self.say("Value", "值"));
        }
        let caption = el("label").attr("for", self.id("")).text(&label);
        let shown = el("input").attr("type", "hidden").attr("name", name.with(SHOWN));
        let field = match kind {
            "CheckBox" => {
                el("div").class("a2-field a2-checkbox").child(control).child(caption).child(shown)
            }
            "ChoicePicker" => el("div").class("a2-field").child(control).child(shown),
            "Slider" if !label.is_empty() => {
                let reading = el("span").attr("aria-hidden", "true").text(&coerce::text(value));
                el("div").class("a2-field a2-slider").child(caption).child(reading).child(control)
            }
            _ => el("div").class("a2-field").child(caption).child(control),
        };
        field.children(failure.map(|Failure { message, is_error }| {
            el("div")
                .class(if is_error { "a2-error" } else { "a2-warning" })
                .attr("id", self.id("-note"))
                .text(&message)
        }))
    }

    /// The failure of a `validationRegexp`.
    fn mismatch(&mut self, value: &Value) -> Option<Failure> {
        let pattern = self.component.get("validationRegexp")?.clone();
        let args = object([("value", coerce::text(value.clone()).into()), ("pattern", pattern)]);
        let result = self.values.value(&object([("@call", "regex".into()), ("args", args)]));
        self.part.is_invalid = !coerce::truth(&result);
        let message = self.say("This is not in the expected format.", "格式不正确。").into();
        self.part.is_invalid.then_some(Failure { message, is_error: true })
    }

    fn input(&self, kind: &'static str) -> Element {
        el("input").attr("type", kind).attr("name", self.part.name.text())
    }

    fn text_field(&mut self, value: Value) -> Element {
        let spelling = self.state(SPELLING).as_str().filter(|text| typed::number(text) == value);
        let text = spelling.map_or_else(|| coerce::text(value), Into::into);
        let control = match self.word("variant").unwrap_or_default() {
            "longText" => {
                el("textarea").attr("name", self.part.name.text()).attr("rows", "3").text(&text)
            }
            "obscured" => self.input("password").attr("value", text),
            "number" => self.input("text").attr("inputmode", "decimal").attr("value", text),
            _ => self.input("text").attr("value", text),
        };
        control.attr_if("placeholder", Some(self.text("placeholder")).filter(|it| !it.is_empty()))
    }

    fn picker(&mut self, label: &str, chosen: &[Value]) -> Element {
        let kind =
            if self.word("variant") == Some("multipleSelection") { "checkbox" } else { "radio" };
        let filter = self.state(FILTER).as_str().unwrap_or_default();
        let (wanted, mut options) =
            (filter.trim().to_ascii_lowercase(), el("div").class("a2-options"));
        for option in self.component["options"].as_array().into_iter().flatten() {
            let (text, value) = (self.values.text(&option["label"]), &option["value"]);
            let input = self
                .input(kind)
                .attr_if("value", value.as_str())
                .attr_if("checked", flag(chosen.contains(value)));
            let is_hidden = !text.to_ascii_lowercase().contains(&wanted);
            options.push(
                el("label").attr_if("hidden", flag(is_hidden)).child(input).text(&text).into(),
            );
        }
        let search = (self.component["filterable"] == true).then(|| {
            let prompt = self.say("Filter options", "筛选选项");
            let input =
                el("input").attr("type", "search").attr("name", self.part.name.with(FILTER));
            input.attr("value", filter).attr("placeholder", prompt).attr("aria-label", prompt)
        });
        let options = options.attr_if("data-style", self.word("displayStyle"));
        el("fieldset").child(el("legend").text(label)).children(search).child(options)
    }

    fn slider(&self, value: &Value) -> Element {
        let number = |prop: &str| self.component[prop].as_f64();
        let (min, max) = (number("min").unwrap_or(0.0), number("max").unwrap_or(0.0));
        let value = coerce::number(value).unwrap_or(min);
        let usual = if max - min >= 5.0 { 1.0 } else { (max - min) / 100.0 };
        let step = number("steps").map_or(usual, |steps| (max - min) / steps);
        let bounds = [("min", min), ("max", max), ("step", step), ("value", value)];
        bounds.into_iter().fold(self.input("range"), |input, (name, number)| {
            input.attr(name, number_text(number))
        })
    }

    fn moment(&mut self, value: &str) -> Element {
        let kind = typed::moment_type(self.component);
        let mut input = self.input(kind).attr("value", typed::moment_text(value, kind, self.cx));
        for bound in ["min", "max"] {
            let text = typed::moment_text(&self.text(bound), kind, self.cx);
            input = input.attr_if(bound, Some(text).filter(|it| !it.is_empty()));
        }
        input
    }
}

fn flag(is_set: bool) -> Option<&'static str> {
    is_set.then_some("")
}
