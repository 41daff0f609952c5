//! The overlay as markup. Each control names what it does in `data-act`.
//!
//! The DOM follows by position, so a part that comes and goes stays in the tree and is `hidden`.
//! That keeps the focus and what the user has typed.

mod details;
mod findings;
mod frames;
mod topology;
mod words;

use agui_view::markup::{Element, Node, el};

use self::words::{count, short};
use crate::{Inspector, Time, inspector::Tab, session::Tone};

pub fn overlay(inspector: &Inspector, now: Time) -> Node {
    let is_open = |tab| inspector.tab == tab && !inspector.is_folded;
    let findings = is_open(Tab::Findings).then(|| findings::findings(inspector));
    let topology = is_open(Tab::Topology).then(|| topology::topology(inspector, now));
    let pane = |class, content: Option<Element>| {
        let pane = el("div").class(class).attr("tabindex", "0");
        hidden(pane, content.is_none()).children(content)
    };
    el("section")
        .class("overlay")
        .attr("aria-label", "agui inspector")
        .attr("lang", "en")
        .attr("data-at", if inspector.is_at_side { "side" } else { "bottom" })
        .attr_if("data-folded", flag(inspector.is_folded))
        .child(header(inspector))
        .child(pane("pane findings", findings))
        .child(frames::frames(inspector, is_open(Tab::Frames)))
        .child(pane("pane topology", topology))
        .child(time_bar(inspector))
        .into()
}

fn header(inspector: &Inspector) -> Element {
    let problems = inspector.findings.iter().filter(|it| it.tone.is_problem()).count();
    let gravest = inspector.findings.first().map_or(Tone::Plain, |finding| finding.tone);
    let tabs = Tab::ALL.map(|(tab, name)| {
        let radio = control("input", "tab", name).attr("type", "radio").attr("name", "tab");
        let badge = (tab == Tab::Findings && problems > 0)
            .then(|| toned("span", gravest).class("badge").text(&count(problems)));
        let radio = radio.attr_if("checked", flag(tab == inspector.tab));
        el("label").child(radio).text(name).children(badge)
    });
    let streams = inspector.sessions.keys().map(|stream| {
        let option = el("option").attr("value", stream).text(&short(stream));
        option.attr_if("selected", flag(*stream == inspector.stream))
    });
    let streams =
        el("select").attr("data-act", "stream").attr("aria-label", "Stream").children(streams);
    let (fold, folding) = match inspector.is_folded {
        true => ("Unfold", "m6 15 6-6 6 6"),
        false => ("Fold", "m6 9 6 6 6-6"),
    };
    let (dock, docking) = match inspector.is_at_side {
        true => ("Dock at the bottom", "M4 5h16v14H4zm0 9h16"),
        false => ("Dock at the side", "M4 5h16v14H4zm10 0v14"),
    };
    let export = icon_button("export", "Export as a recording", "M12 4v11m-5-4 5 5 5-5M5 20h14");
    el("header")
        .child(el("h2").text("agui"))
        .child(
            el("div")
                .class("tabs")
                .attr("role", "radiogroup")
                .attr("aria-label", "View")
                .children(tabs),
        )
        .child(hidden(streams, inspector.sessions.len() < 2))
        .child(export.attr_if("disabled", flag(inspector.sessions.is_empty())))
        .child(icon_button("side", dock, docking))
        .child(icon_button("fold", fold, folding))
        .child(icon_button("close", "Close", "m6 6 12 12M18 6 6 18"))
}

fn time_bar(inspector: &Inspector) -> Element {
    let history = inspector.session().map(|session| &session.history);
    let (start, head) = history.map_or((0, 0), |history| (history.start, history.head()));
    let seq = inspector.past.unwrap_or(head);
    let slider = el("input")
        .attr("type", "range")
        .attr("data-act", "travel")
        .attr("aria-label", "Show the page at seq")
        .attr("min", start.to_string())
        .attr("max", head.to_string())
        .attr("value", seq.to_string());
    let place = match inspector.past {
        Some(seq) => format!("seq {} of {}", count(seq as usize), count(head as usize)),
        None => format!("seq {}", count(head as usize)),
    };
    let live = control("button", "travel", "").class("live").text("Live");
    el("footer")
        .attr_if("data-past", flag(inspector.past.is_some()))
        .child(el("span").class("label").text("Time travel"))
        .child(slider)
        .child(el("span").class("place").text(&place))
        .child(live.attr("aria-pressed", inspector.past.is_none().to_string()))
}

fn control(tag: &'static str, act: &str, value: &str) -> Element {
    el(tag).attr("data-act", act).attr("value", value)
}

/// A button that leads to the frames of a stream, or of one of its slots.
fn to_frames(stream: &str, slot: Option<&str>) -> Element {
    control("button", "frames", &[stream, slot.unwrap_or_default()].join(" "))
}

fn icon_button(act: &str, label: &str, path: &str) -> Element {
    let icon = el("svg").attr("viewBox", "0 0 24 24").attr("aria-hidden", "true");
    let button = control("button", act, "").class("icon").attr("aria-label", label);
    button.attr("title", label).child(icon.child(el("path").attr("d", path)))
}

fn toned(tag: &'static str, tone: Tone) -> Element {
    el(tag).attr("data-tone", tone.word())
}

fn hidden(element: Element, is_hidden: bool) -> Element {
    element.attr_if("hidden", flag(is_hidden))
}

/// The value of a boolean attribute.
fn flag(is_set: bool) -> Option<&'static str> {
    is_set.then_some("")
}

/// Text in which what stands in backticks is code.
fn prose(tag: &'static str, text: &str) -> Element {
    text.split('`').enumerate().fold(el(tag), |prose, (at, part)| match at % 2 {
        0 => prose.text(part),
        _ => prose.child(el("code").text(part)),
    })
}
