//! Renders fields.

use std::cell::RefCell;

use serde_json::Value;

use super::{
    check::same,
    custom::Components,
    env::{Env, SCRIPTED, count, get, items, list, parse, plain, text},
    field::{Field, PARTIAL, Role, Shape, code},
};
use crate::{
    catalog::{icon, lucide},
    markup::{Element, Node, el},
    widget::{BUTTON, Context},
};

pub struct Painter<'a> {
    pub env: &'a Env<'a>,
    pub cx: &'a Context<'a>,
    /// A message for each name.
    pub errors: &'a Value,
    /// The field that takes the focus as the page loads.
    pub autofocus: Option<&'a str>,
    pub components: &'a RefCell<Components>,
}

impl Painter<'_> {
    pub fn id(&self, part: &str) -> String {
        [self.cx.dom_id, part].concat()
    }

    pub fn button(&self, target: &str) -> Element {
        el("button").attr("id", self.id(target)).attr("name", BUTTON).attr("value", target)
    }

    pub fn field(&self, field: &mut Field) -> Node {
        if let Some(node) = &field.node {
            return node.clone();
        }
        let error = text(self.errors, &field.name);
        let note = |class, suffix, text: Option<&str>| {
            text.map(|text| {
                el("p").class(class).attr("id", self.id(&field.name) + suffix).text(text)
            })
        };
        let notes = [
            note("agui-hint", "~hint", text(&field.schema, "description")),
            note("agui-error", "~error", error),
        ];
        let is_radios = text(&field.schema, "x-widget") == Some("radio");
        let element = match field.shape {
            Shape::Choices => self.boxes(field, "checkbox", notes),
            Shape::Choice if is_radios => self.boxes(field, "radio", notes),
            Shape::Union => self.union(field, notes),
            _ if field.is_control() => self.labelled(field, notes),
            _ => self.container(field, notes),
        };
        let element = flag(element.key(&*field.name), "data-invalid", error.is_some());
        field.node.insert(element.into()).clone()
    }

    fn labelled(&self, field: &Field, notes: [Option<Element>; 2]) -> Element {
        let label = self.caption(el("label").attr("for", self.id(&field.name)), field);
        let control = self.described(self.control(field), field, &notes);
        let control = flag(control.attr("name", &field.name), "aria-required", is_needed(field));
        let element = if field.shape == Shape::Check {
            el("div").class("agui-field agui-check").child(control).child(label)
        } else {
            el("div").class("agui-field").child(label).child(control)
        };
        // The plain control stays, for a browser with no script or a page that lacks the component.
        let custom =
            SCRIPTED.then(|| self.components.borrow_mut().render(field, self.env, self.cx));
        element
            .children(custom.flatten())
            .children(self.offset(field))
            .children(notes.into_iter().flatten())
    }

    /// Names the time zone, where it may not be the user's.
    fn offset(&self, field: &Field) -> Option<Element> {
        let is_shown = field.shape == Shape::Time || field.shape == Shape::DateTime && !SCRIPTED;
        is_shown.then(|| {
            el("span")
                .class("agui-zone")
                .text("UTC")
                .text(field.offset(self.env).trim_end_matches('Z'))
        })
    }

    fn caption(&self, element: Element, field: &Field) -> Element {
        let unnamed = if field.shape == Shape::Union { "kind" } else { "value" };
        let element = flag(element, "data-required", is_needed(field));
        match field.label.trim() {
            "" => element.text(&self.env.say(unnamed, "")),
            label => element.text(label),
        }
    }

    /// Gives the element the field's id, and ties its hint and its error to it.
    fn described(&self, element: Element, field: &Field, notes: &[Option<Element>; 2]) -> Element {
        let id = self.id(&field.name);
        let described = match notes {
            [None, None] => None,
            [_, None] => Some([&id, "~hint"].concat()),
            [None, _] => Some([&id, "~error"].concat()),
            _ => Some([&id, "~error ", &id, "~hint"].concat()),
        };
        let is_invalid = notes[1].is_some() && element.tag != "fieldset";
        let element = element.attr("id", id).attr_if("aria-describedby", described);
        let element = flag(element, "autofocus", !SCRIPTED && self.autofocus == Some(&field.name));
        flag(element, "aria-invalid", is_invalid)
    }

    fn control(&self, field: &Field) -> Element {
        let (schema, typed) = (&field.schema, field.text().trim_start_matches(PARTIAL));
        match field.shape {
            Shape::Check => {
                let input = el("input").attr("type", "checkbox").attr("value", "true");
                return flag(
                    flag(input, "checked", !typed.is_empty()),
                    "disabled",
                    field.read_only,
                );
            }
            Shape::Choice | Shape::Union => {
                return flag(select(field), "disabled", field.read_only);
            }
            _ => {}
        }
        let style = text(schema, "x-widget").or(text(schema, "format")).unwrap_or_default();
        let kind = match (field.shape, style) {
            (Shape::Json, _) => "textarea",
            _ if field.secret => "password",
            (Shape::Time, _) => "time",
            (Shape::DateTime, _) | (_, "partial-date-time") => "datetime-local",
            (Shape::Text, "date") => "date",
            (Shape::Text, "textarea" | "multiline") => "textarea",
            // An `<input>` would drop the line breaks.
            (Shape::Text, _) if field.shown.contains('\n') => "textarea",
            (Shape::Text, "") if count(schema, "maxLength") > Some(255) => "textarea",
            _ => "text",
        };
        // `type=email` and `type=number` rewrite or hide what is typed, so they only lend a keyboard.
        let least = get(schema, "minimum").as_f64().or(get(schema, "exclusiveMinimum").as_f64());
        let keyboard = match (field.shape, style) {
            // A phone's numeric keyboard has no minus sign.
            (Shape::Number, _) if least < Some(0.0) => None,
            (Shape::Number, _) if get(schema, "type") == "integer" => Some("numeric"),
            (Shape::Number, _) => Some("decimal"),
            (_, "email") => Some("email"),
            (_, "uri") => Some("url"),
            _ => None,
        };
        let control = match kind {
            "textarea" if field.shape == Shape::Json => el("textarea")
                .class("agui-json")
                .attr("spellcheck", "false")
                .attr("placeholder", "JSON")
                .text(typed),
            "textarea" => el("textarea").text(typed),
            _ => el("input").attr("type", kind).attr("value", typed),
        };
        let has_seconds = kind.contains("time") && field.shown.matches(':').count() > 1;
        let example = list(schema, "examples").first().filter(|_| field.shape != Shape::Json);
        flag(control, "readonly", field.read_only)
            .attr_if("inputmode", keyboard)
            .attr_if("step", has_seconds.then_some("1"))
            .attr_if("placeholder", example.map(plain))
            .attr_if("autocomplete", field.secret.then_some("off"))
    }

    fn boxes(&self, field: &Field, kind: &str, notes: [Option<Element>; 2]) -> Element {
        let chosen = parse(field.text()).unwrap_or_default();
        let mut boxes = el("div").class("agui-options");
        for (value, title) in &field.options {
            let is_checked = match field.shape {
                Shape::Choices => items(&chosen).iter().any(|it| same(it, value)),
                _ => field.text() == code(value),
            };
            let input = el("input").attr("type", kind).attr("name", &field.name);
            let input = flag(input.attr("value", code(value)), "checked", is_checked);
            let input =
                flag(flag(input, "disabled", field.read_only), "aria-invalid", notes[1].is_some());
            boxes = boxes.child(el("label").key(code(value)).child(input).text(title));
        }
        self.described(fieldset("agui-field"), field, &notes)
            .child(self.caption(el("legend"), field))
            .child(boxes)
            .children(notes.into_iter().flatten())
    }

    fn union(&self, field: &mut Field, notes: [Option<Element>; 2]) -> Element {
        let mut element = el("div").class("agui-union").child(self.labelled(field, notes));
        let is_only = field.children.len() == 1;
        for at in 0..field.options.len() {
            let name = [&field.name, "/", &at.to_string()].concat();
            let branch = field.children.iter_mut().find(|it| it.name == name && it.shows());
            let place =
                flag(el("div").class("agui-branch"), "data-only", is_only && branch.is_some());
            element = element.child(place.children(branch.map(|branch| self.field(branch))));
        }
        element
    }

    fn container(&self, field: &mut Field, notes: [Option<Element>; 2]) -> Element {
        let class = match field.shape {
            _ if field.name == "#" => "agui-whole",
            Shape::Entry => "agui-entry",
            _ if field.role == Role::Inline => "agui-inline",
            _ => "agui-fields",
        };
        let legend = (!field.label.trim().is_empty()).then(|| {
            el("legend")
                .attr_if("class", (field.name == "#").then_some("agui-headline"))
                .text(&field.label)
        });
        let mut element = self.described(fieldset(class), field, &notes).children(legend);
        let [hint, error] = notes;
        element = element.children(hint);

        let has_rows =
            matches!(field.shape, Shape::List | Shape::Map | Shape::Fold) && !field.read_only;
        let (rows, moves) = (field.children.len(), field.shape == Shape::List);
        for (at, child) in field.children.iter_mut().enumerate() {
            let is_row = has_rows && at >= field.fixed_rows;
            if !is_row && !child.shows() {
                continue;
            }
            let mut node = self.field(child);
            if is_row {
                let tools = el("div")
                    .class("agui-tools")
                    .children(
                        moves.then(|| {
                            self.tool("up", lucide::LuArrowUp, child, at > field.fixed_rows)
                        }),
                    )
                    .children(
                        moves.then(|| self.tool("down", lucide::LuArrowDown, child, at + 1 < rows)),
                    )
                    .child(self.tool("remove", lucide::LuX, child, true));
                node =
                    el("div").key(&*child.name).class("agui-row").child(node).child(tools).into();
            }
            element.push(node);
        }
        let add = (has_rows && rows < field.max_rows).then(|| {
            let add = self
                .button(&["add", &field.name].concat())
                .key("add")
                .class("agui-button agui-add");
            add.child(icon(lucide::LuPlus)).text(&self.env.say("add", ""))
        });
        element.children(add).children(error)
    }

    /// A button at the end of its way stays, so that it keeps the focus.
    fn tool(&self, verb: &str, glyph: crate::catalog::Icon, row: &Field, works: bool) -> Element {
        let label = self.env.say(verb, row.label.trim());
        let button = self.button(&[verb, &row.name].concat()).attr("title", label);
        flag(button, "aria-disabled", !works).child(icon(glyph))
    }
}

fn select(field: &Field) -> Element {
    let option = |value: String, title: &str| {
        let is_selected = value == field.text();
        flag(el("option").attr("value", value), "selected", is_selected).text(title)
    };
    let is_chosen = field.options.iter().any(|(value, _)| code(value) == field.shown);
    // The style sheet counts a union's options, so that always has the blank one.
    let has_blank = !is_needed(field) || !is_chosen || field.shape == Shape::Union;
    el("select")
        .children(has_blank.then(|| option(String::new(), "")))
        .children(field.options.iter().map(|(value, title)| option(code(value), title)))
}

fn fieldset(class: &'static str) -> Element {
    el("fieldset").class(class).attr("tabindex", "-1")
}

/// Whether the user must give it something.
fn is_needed(field: &Field) -> bool {
    field.required
        && !field.nullable
        && match field.shape {
            Shape::Check => !field.options.is_empty(),
            Shape::Choices => count(&field.schema, "minItems") > Some(0),
            _ => true,
        }
}

#[inline(never)]
pub fn flag(element: Element, name: &'static str, is_set: bool) -> Element {
    element.attr_if(name, is_set.then_some(if name.starts_with("aria") { "true" } else { "" }))
}
