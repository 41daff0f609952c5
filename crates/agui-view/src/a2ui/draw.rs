//! Draws one part.

use agui_protocol::a2ui::{EXTENSION, Resolver, coerce};
use serde_json::Value;

use super::tree::{Part, Pass};
use crate::{
    markdown,
    markup::{Element, el},
    widget::{BUTTON, Context},
};

/// All that a part is drawn from. Its children have been drawn already.
pub(super) struct Draw<'a, 'p> {
    pub cx: &'a Context<'a>,
    pub component: &'a Value,
    pub values: Resolver<'a>,
    pub part: &'a mut Part,
    pub pass: &'a mut Pass<'p>,
    /// Whether the values are those of the last drawing.
    pub keeps_values: bool,
}

impl<'a> Draw<'a, '_> {
    pub fn element(&mut self, kind: &str) -> Element {
        let element = match kind {
            "TextField" | "CheckBox" | "ChoicePicker" | "Slider" | "DateTimeInput" => {
                self.field(kind)
            }
            "Button" => self.button(),
            _ => {
                let element = self.content(kind);
                self.describe(element)
            }
        };
        // A page may forbid inline styles, so the style sheet reads the digits of `01.50`.
        let weight =
            self.component["weight"].as_f64().filter(|weight| *weight > 0.0).map(|weight| {
                let digits = (10_000 + ((weight * 100.0 + 0.5) as u32).clamp(1, 9_999)).to_string();
                [&digits[1..3], ".", &digits[3..]].concat()
            });
        element.attr_if("data-weight", weight)
    }

    fn content(&mut self, kind: &str) -> Element {
        match kind {
            "Text" => self.markdown(),
            "Row" | "Column" | "List" => self.stack(kind),
            "Card" => el("div").class("a2-card").children(self.children()),
            "Tabs" => self.tabs(),
            "Modal" => self.modal(),
            "Divider" => {
                el("hr").class("a2-divider").attr_if("aria-orientation", self.word("axis"))
            }
            "Image" => self.image(),
            "Icon" => self.icon(),
            "Video" | "AudioPlayer" => self.player(kind == "Video"),
            EXTENSION => self.extension(),
            "" => self.awaited(),
            _ => self.cx.placeholder(),
        }
    }

    /// What holds the place of something that may yet arrive.
    pub fn awaited(&self) -> Element {
        if self.cx.block.state.is_open() {
            el("div").class("agui-skeleton a2-awaited")
        } else {
            self.cx.placeholder()
        }
    }

    fn markdown(&mut self) -> Element {
        let text = self.text("text");
        let id = if text.contains("[^") { self.id("") } else { String::new() };
        let nodes = if is_sign(&text) {
            el("span").text(&text).children.clone()
        } else {
            markdown::render(&text, self.cx.settings, &id)
        };
        let variant = self.word("variant").filter(|variant| *variant != "body");
        let is_heading =
            markdown::is_inline(&nodes) && !text.is_empty() && !self.part.place.in_button;
        let level = variant.and_then(|variant| variant.strip_prefix('h')).filter(|_| is_heading);
        el(if self.part.place.in_button { "span" } else { "div" })
            .class("a2-text agui-markdown")
            .attr_if("data-variant", variant)
            .attr_if("role", level.map(|_| "heading"))
            .attr_if("aria-level", level)
            .children(nodes)
    }

    fn button(&mut self) -> Element {
        let (failure, is_live) = (self.failure(), self.cx.host.is_live());
        let is_blocked = failure.as_ref().is_some_and(|failure| failure.is_error);
        let link = if is_live || is_blocked { None } else { self.link() };
        let button = match link {
            _ if self.part.place.in_button => el("span"),
            Some(url) => el("a")
                .attr("href", url)
                .attr("target", "_blank")
                .attr("rel", "noopener noreferrer"),
            None => self.press("").attr("data-once", ""),
        };
        let message = failure.map(|failure| failure.message);
        let mut button = self
            .describe(button)
            .class("a2-button")
            .attr_if("data-variant", self.word("variant"))
            // With no script, the checks can only pass after a press has brought the values.
            .attr_if("aria-disabled", (is_blocked && is_live).then_some("true"))
            .attr_if("aria-haspopup", self.part.place.opens.map(|_| "dialog"))
            .attr_if("title", message.as_deref())
            .children(self.children());
        if let Some(name) = self.lone_icon().filter(|_| !has(&button, "aria-label")) {
            button = button.attr("aria-label", name);
        }
        let note = match self.state(super::actions::FAILED).as_bool() {
            Some(true) => {
                Some(self.say("That did not go through. Try again.", "未能提交，请重试。"))
            }
            _ => message.as_deref().filter(|_| self.pass.entered.was_blocked),
        };
        if note.is_none() && self.component["checks"].is_null() {
            return button;
        }
        let note = note.map(|note| el("span").class("a2-error").attr("role", "alert").text(note));
        el("span").class("a2-checked").child(button).children(note)
    }

    /// The address that a button opens, for a browser with no script.
    fn link(&mut self) -> Option<String> {
        let call = Some(&self.component["action"]["functionCall"])
            .filter(|it| it["@call"] == "openUrl")?;
        self.values.press = Some(String::new());
        let url = self.values.try_value(call).map(coerce::text);
        self.values.press = None;
        url
    }

    /// The name of the icon that is all a button shows.
    fn lone_icon(&mut self) -> Option<String> {
        let (child, _) = self.pass.surface.component(self.word("child")?)?;
        let name = self.values.value((child["component"] == "Icon").then_some(&child["name"])?);
        name.as_str().map(Into::into)
    }

    /// Adds what the component's `accessibility` says.
    pub fn describe(&mut self, mut element: Element) -> Element {
        let Some(about) = self.component.get("accessibility") else { return element };
        for (attribute, prop) in
            [("aria-label", "label"), ("aria-description", "description"), ("aria-live", "live")]
        {
            element = element.attr_if(
                attribute,
                Some(self.values.text(&about[prop])).filter(|it| !it.is_empty()),
            );
        }
        let needs_role = matches!(element.tag, "div" | "span")
            && has(&element, "aria-label")
            && !has(&element, "role");
        let is_hidden = coerce::truth(&self.values.value(&about["hidden"]));
        element
            .attr_if("role", needs_role.then_some("group"))
            .attr_if("aria-hidden", is_hidden.then_some("true"))
    }

    /// The first of its checks that fails.
    pub fn failure(&mut self) -> Option<Failure> {
        let failure = failure(self.component, &mut self.values, self.cx);
        self.part.is_invalid = failure.as_ref().is_some_and(|failure| failure.is_error);
        failure
    }

    pub fn children(&self) -> impl Iterator<Item = crate::markup::Node> {
        self.part.children.iter().map(Part::node)
    }

    /// A button that reports a press on a detail of this part.
    pub fn press(&self, detail: &str) -> Element {
        el("button").attr("name", BUTTON).attr("value", self.part.name.with(detail))
    }

    /// A prop that may be dynamic, as text.
    pub fn text(&mut self, prop: &str) -> String {
        self.values.text(&self.component[prop])
    }

    /// A prop that is a literal string.
    pub fn word(&self, prop: &str) -> Option<&'a str> {
        self.component[prop].as_str()
    }

    pub fn state(&self, key: &str) -> &'a Value {
        self.pass.entered.get(self.part.name, key)
    }

    pub fn id(&self, detail: &str) -> String {
        self.part.name.dom_id(self.cx, detail)
    }

    pub fn say(&self, english: &'static str, chinese: &'static str) -> &'static str {
        self.cx.settings.language.pick(english, chinese)
    }
}

/// A check that has failed.
pub(super) struct Failure {
    pub message: String,
    /// A warning shows, and blocks nothing.
    pub is_error: bool,
}

/// The first error among a component's checks, or else the first warning.
pub(super) fn failure(
    component: &Value,
    values: &mut Resolver<'_>,
    cx: &Context<'_>,
) -> Option<Failure> {
    let fallback = cx.settings.language.pick("This is not valid.", "此项无效。");
    let mut warning = None;
    for check in component["checks"].as_array().into_iter().flatten() {
        let result = values.value(&check["condition"]);
        if !coerce::truth(&result) {
            let message =
                check["message"].as_str().or(result["message"].as_str()).unwrap_or(fallback);
            let is_error = !matches!(result["severity"].as_str(), Some("warning" | "info"));
            let failure = Some(Failure { message: message.into(), is_error });
            if is_error {
                return failure;
            }
            warning = warning.or(failure);
        }
    }
    warning
}

/// Whether a text is a label such as `+`, `2.` or ` - each`, which Markdown would take for a list.
fn is_sign(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_bare = rest.bytes().all(|byte| byte.is_ascii_punctuation() || byte == b' ');
    is_bare || text.starts_with(" - ") && !text.contains('\n')
}

fn has(element: &Element, attribute: &str) -> bool {
    element.attrs.iter().any(|(name, _)| *name == attribute)
}
