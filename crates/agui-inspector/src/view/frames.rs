//! The waterfall. Only the rows in view are rendered.

use agui_protocol::{Content, Op};
use agui_view::markup::{Element, el};

use super::{
    control, details, flag, hidden, toned,
    words::{clip, clock, count, duration},
};
use crate::{
    Inspector, Time,
    history::{Logged, text_of},
    inspector::ROW_HEIGHT,
    session::{Row, Session, Status},
};

const COLUMNS: [&str; 8] =
    ["Seq", "Status", "Slot", "Payload", "Committed", "Received", "Painted", "Waterfall"];
/// More than a row has room for.
const SUMMARY_BYTES: usize = 200;

/// What a row shows.
pub(super) struct Line<'a> {
    pub frame: Option<&'a Logged>,
    pub status: Status,
    pub slot: &'a str,
    summary: String,
    /// When it was committed or happened, by the page's clock.
    pub at: Time,
    pub received: Option<Time>,
    pub painted: Option<Time>,
}

pub fn frames(inspector: &Inspector, is_open: bool) -> Element {
    let Inspector { filter, room, selected, .. } = inspector;
    let session = inspector.session().filter(|_| is_open);
    let in_view = (inspector.first()..).take(room + 1).map_while(|at| Some((at, filter.row(at)?)));
    let lines: Vec<_> =
        in_view.filter_map(|(at, row)| Some((at, row, Line::new(session?, row)?))).collect();
    let from = lines.iter().map(|(.., line)| line.at).fold(Time::INFINITY, Time::min);
    let to = lines.iter().map(|(.., line)| line.end()).fold(from + 1.0, Time::max);
    let rows = lines.iter().map(|(position, row, line)| {
        let is_future = line.frame.zip(inspector.past).is_some_and(|(it, past)| it.seq > past);
        line.row(inspector.page.zone, from, to)
            .attr("id", format!("row-{row}"))
            .attr("data-act", "select")
            .attr("data-value", row.to_string())
            .attr("aria-posinset", (position + 1).to_string())
            .attr("aria-setsize", filter.len().to_string())
            .attr("aria-selected", (*selected == Some(*row)).to_string())
            .attr_if("data-future", flag(is_future))
    });
    let height = filter.len().saturating_sub(*room) * ROW_HEIGHT;
    let list = el("div")
        .class("list")
        .attr("role", "listbox")
        .attr("aria-label", "Frames")
        .attr("tabindex", "0")
        .attr_if("aria-activedescendant", selected.map(|row| format!("row-{row}")))
        .child(el("div").class("rows").children(rows))
        // The page's policy allows no `style`, so a picture of nothing gives the list its length.
        .child(
            el("svg")
                .attr("aria-hidden", "true")
                .attr("width", "1")
                .attr("height", height.to_string()),
        );
    let span = if lines.is_empty() { String::new() } else { duration(to - from) };
    let heads = COLUMNS.map(|name| match name {
        "Waterfall" => el("span").text(name).child(el("small").text(&span)),
        _ => el("span").text(name),
    });
    let heads = el("div").class("row heads").attr("aria-hidden", "true").children(heads);
    let details = session.zip(*selected).and_then(|(it, row)| details::details(inspector, it, row));
    hidden(el("div").class("frames"), !is_open)
        .child(toolbar(inspector))
        .child(el("div").class("table").child(heads).child(list))
        .children(details)
}

fn toolbar(inspector: &Inspector) -> Element {
    let filter = &inspector.filter;
    let search = el("input")
        .attr("type", "search")
        .attr("data-act", "text")
        .attr("aria-label", "Filter")
        .attr("placeholder", "Filter: words, -not, #seq")
        .attr("spellcheck", "false");
    let problems = control("button", "problems", "").text("Problems only");
    let slot = filter.slot.as_deref().unwrap_or_default();
    let chip = control("button", "any-slot", "").class("chip").text(slot);
    let chip = chip.attr("aria-label", format!("Show all slots, not only {slot}"));
    let (total, start) = inspector.session().map_or((0, 0), |it| (it.rows.len(), it.history.start));
    let mut tally = match filter.is_open() {
        true => format!("{} rows", count(total)),
        false => format!("{} of {} rows", count(filter.len()), count(total)),
    };
    if start > 0 {
        tally += &format!(", after seq {}", count(start as usize));
    }
    el("div")
        .class("toolbar")
        .child(search)
        .child(problems.attr("aria-pressed", filter.only_problems.to_string()))
        .child(hidden(chip, slot.is_empty()))
        .child(
            el("span")
                .class("tally")
                .attr("aria-busy", inspector.is_busy().to_string())
                .text(&tally),
        )
}

impl<'a> Line<'a> {
    pub fn new(session: &'a Session, row: usize) -> Option<Self> {
        Some(match session.rows.get(row)? {
            Row::Frame(seq) => {
                let frame = session.history.get(*seq)?;
                Self {
                    frame: Some(frame),
                    status: session.status(frame),
                    slot: frame.edit.slot.as_str(),
                    summary: summary(&frame.edit.op),
                    at: session.local(frame.committed),
                    received: frame.received,
                    painted: frame.painted,
                }
            }
            Row::Mark(mark) => Self {
                frame: None,
                status: mark.status,
                slot: session.slot_of(mark).unwrap_or_default(),
                summary: clip(&mark.text, SUMMARY_BYTES),
                at: mark.at,
                received: None,
                painted: None,
            },
        })
    }

    /// How long after the commit something happened.
    pub fn delay(&self, time: Option<Time>) -> String {
        time.map_or_default(|time| ["+", &duration(time - self.at)].concat())
    }

    fn end(&self) -> Time {
        self.painted.or(self.received).unwrap_or(self.at)
    }

    /// Its bars are drawn on a scale that runs `from` one time `to` another.
    fn row(&self, zone: f64, from: Time, to: Time) -> Element {
        let percent = |millis: Time| format!("{:.1}%", (millis / (to - from) * 97.0).max(0.0));
        let bar = |class, start: Time, end: Time| {
            let bar = el("rect").class(class).attr("x", percent(start - from));
            bar.attr("width", percent(end - start)).attr("y", "3").attr("height", "8")
        };
        let x = percent(self.at - from);
        let tick = el("rect").class("tick").attr("x", x).attr("width", "2").attr("height", "14");
        let bars = el("svg")
            .attr("aria-hidden", "true")
            .children(self.received.map(|received| bar("wire", self.at, received)))
            .children(self.received.zip(self.painted).map(|(start, end)| bar("paint", start, end)))
            .child(tick);
        let cell = |text: &str| el("span").text(text);
        let op = self.frame.map(|frame| el("b").text(frame.op_name()).text(" "));
        toned("div", self.status.tone())
            .class("row")
            .attr("role", "option")
            .child(cell(&self.frame.map_or_default(|frame| frame.seq.to_string())))
            .child(el("span").child(el("i").text(self.status.word())))
            .child(cell(self.slot))
            .child(el("span").children(op).text(&self.summary))
            .child(cell(&clock(self.at, zone)))
            .child(cell(&self.delay(self.received)))
            .child(cell(&self.delay(self.painted)))
            .child(bars)
    }
}

fn summary(op: &Op) -> String {
    if let Some(text) = text_of(op) {
        return clip(text, SUMMARY_BYTES).replace('\n', "↵");
    }
    let word = |state: serde_json::Value| state.as_str().unwrap_or_default().to_owned();
    let what = match (op, op.block().map(|block| &block.content)) {
        (_, Some(Content::Run(run))) => {
            return format!("{} of {}: {}", run.id, run.agent, word(serde_json::json!(run.status)));
        }
        (_, Some(Content::Tool(it))) => {
            format!("{}, {}", it.name, word(serde_json::json!(it.status)))
        }
        (_, Some(Content::Component(component))) => component.kind.clone(),
        (_, Some(Content::Question(question))) => question.title.clone(),
        (_, Some(Content::Form(_))) => "form".into(),
        (_, Some(Content::Surface(_))) => "A2UI surface".into(),
        (_, Some(Content::Image(_))) => "image".into(),
        (_, Some(Content::Notice(notice))) => word(serde_json::json!(notice.status)),
        (Op::Mark { state, .. }, _) => word(serde_json::json!(state)),
        (Op::Update { props, .. }, _) => props.keys().cloned().collect::<Vec<_>>().join(", "),
        _ => return op.id().map_or("all blocks", |id| id).into(),
    };
    clip(&format!("{}: {what}", op.id().map_or("", |id| id)), SUMMARY_BYTES)
}
