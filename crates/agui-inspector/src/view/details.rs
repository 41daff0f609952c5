//! All about the selected row.

use agui_view::markup::{Element, el};
use serde_json::Value;

use super::{
    control,
    frames::Line,
    icon_button, prose, toned,
    words::{bytes, clip, clock},
};
use crate::{
    Inspector,
    history::Carrier,
    session::{Row, Session},
};

/// The most of a payload that is shown. The recording has all of it.
const PAYLOAD_BYTES: usize = 32_000;

pub fn details(inspector: &Inspector, session: &Session, row: usize) -> Option<Element> {
    let line = Line::new(session, row)?;
    let time = |time: Option<_>| time.map(|time| clock(time, inspector.page.zone));
    let later = |at| Some(format!("{} ({})", time(at)?, line.delay(at)));
    let (title, writer, payload) = match (&session.rows[row], line.frame) {
        (Row::Mark(mark), _) => {
            let json = serde_json::from_str::<Value>(&mark.text).map(|json| format!("{json:#}"));
            let writer = mark.by.as_ref().map(|by| session.writer(by));
            ("Between frames".into(), writer, json.unwrap_or_else(|_| mark.text.clone()))
        }
        (_, frame) => {
            let frame = frame?;
            let payload = match frame.bytes {
                ..PAYLOAD_BYTES => serde_json::to_string_pretty(&frame.edit).ok()?,
                _ => clip(frame.content(), PAYLOAD_BYTES),
            };
            (format!("Seq {}", frame.seq), frame.writer.as_deref(), payload)
        }
    };
    let merged = line.frame.and_then(|frame| match frame.carrier {
        Carrier::Merged(seq) => Some(format!("seq {seq}")),
        _ => None,
    });
    let facts = [
        ("Slot", Some(line.slot.to_owned()).filter(|slot| !slot.is_empty())),
        ("From", writer.map(|writer| writer.to_string())),
        (if line.frame.is_some() { "Committed" } else { "Time" }, time(Some(line.at))),
        ("Received", later(line.received)),
        ("Painted", later(line.painted)),
        ("Merged into", merged),
        ("Size", line.frame.map(|frame| bytes(frame.bytes))),
    ];
    let facts = facts.into_iter().filter_map(|(name, value)| Some((name, value?)));
    let facts = facts.flat_map(|(name, value)| [el("dt").text(name), el("dd").text(&value)]);
    let travel = line.frame.map(|frame| {
        control("button", "travel", &frame.seq.to_string()).text("Show the page here")
    });
    let head = el("div")
        .class("title")
        .child(el("h3").text(&title))
        .child(el("i").text(line.status.word()))
        .children(travel)
        .child(icon_button("select", "Close the details", "m6 6 12 12M18 6 6 18"));
    let details = toned("aside", line.status.tone()).attr("aria-label", "Details");
    Some(
        details
            .attr("tabindex", "0")
            .child(head)
            .child(prose("p", line.status.meaning()))
            .child(el("dl").children(facts))
            .child(el("pre").text(&payload)),
    )
}
