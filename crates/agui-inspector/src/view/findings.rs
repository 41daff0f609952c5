//! The list of findings.

use agui_view::markup::{Element, el};

use super::{
    control, hidden, prose, to_frames, toned,
    words::{clock, count, several},
};
use crate::{Inspector, findings::Finding};

const MOST_SHOWN: usize = 100;

pub fn findings(Inspector { findings, sessions, page, .. }: &Inspector) -> Element {
    let problems = findings.iter().filter(|finding| finding.tone.is_problem()).count();
    let is_loading = sessions.values().any(|it| !it.is_loaded && it.trouble.is_none());
    let verdict = match problems {
        _ if is_loading => "Reading the log…".into(),
        0 => "No problems found.".into(),
        _ => several(problems, "problem") + " found.",
    };
    let clear = control("button", "clear", "").text("Clear past errors");
    let clear = hidden(clear, findings.iter().all(|finding| finding.at.is_none()));
    let shown = findings.iter().take(MOST_SHOWN).map(|finding| item(finding, page.zone));
    let rest = findings.len().checked_sub(MOST_SHOWN).filter(|rest| *rest > 0);
    el("div")
        .child(
            el("div")
                .class("verdict")
                .child(el("p").attr("role", "status").text(&verdict))
                .child(clear),
        )
        .child(el("ul").attr("aria-label", "Findings").children(shown))
        .children(
            rest.map(|rest| el("p").class("more").text(&format!("And {} more.", count(rest)))),
        )
}

fn item(Finding { tone, title, text, stream, slot, at, times }: &Finding, zone: f64) -> Element {
    let when = at.map(|at| match times {
        1 => clock(at, zone),
        _ => format!("{} times, last at {}", count(*times), clock(at, zone)),
    });
    let frames = stream.as_ref().map(|stream| to_frames(stream, slot.as_deref()).text("Frames"));
    toned("li", *tone)
        .child(el("h3").text(title))
        .child(prose("p", text).children(when.map(|when| el("small").text(" ").text(&when))))
        .children(frames)
}
