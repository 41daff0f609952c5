//! The overlay's state, and all that its script may call.

use std::collections::HashMap;

use agui_protocol::{SlotName, inspect::Query};
use indexmap::IndexMap;
#[cfg(feature = "overlay")]
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{
    Time,
    filter::Filter,
    findings::{self, Finding},
    page::Page,
    session::{Row, Session, Status},
    view,
};

/// The height of a row in `inspector.css`.
pub(crate) const ROW_HEIGHT: usize = 26;

/// Takes what happens in the gateway, on the page and in the overlay, and gives the overlay's HTML.
/// Times are milliseconds since the Unix epoch.
///
/// ```
/// let mut inspector = agui_inspector::Inspector::default();
/// inspector.look(r#"{"places":[{"slot":"summary"}]}"#, 0.0);
/// assert!(inspector.render(0.0).contains("Invalid slot name"));
/// ```
#[cfg_attr(feature = "overlay", wasm_bindgen)]
#[derive(Default)]
pub struct Inspector {
    pub(crate) page: Page,
    pub(crate) sessions: IndexMap<String, Session>,
    pub(crate) findings: Vec<Finding>,
    are_findings_current: bool,
    /// Faults up to this time are no longer findings.
    cleared: Time,
    /// The stream whose frames and past are shown.
    pub(crate) stream: String,
    pub(crate) tab: Tab,
    pub(crate) is_at_side: bool,
    pub(crate) is_folded: bool,
    pub(crate) filter: Filter,
    /// The first position in view, or none while the list keeps to its end.
    top: Option<usize>,
    /// How many whole rows the list has room for.
    pub(crate) room: usize,
    /// The index of the row whose details are shown.
    pub(crate) selected: Option<usize>,
    /// Whether the list must be scrolled to `top`.
    has_jumped: bool,
    /// The seq that the page is shown at, unless it is live.
    pub(crate) past: Option<u64>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Tab {
    #[default]
    Findings,
    Frames,
    Topology,
}

impl Tab {
    pub const ALL: [(Self, &str); 3] =
        [(Self::Findings, "Findings"), (Self::Frames, "Frames"), (Self::Topology, "Topology")];
}

#[cfg_attr(feature = "overlay", wasm_bindgen)]
impl Inspector {
    /// An inspector that knows nothing yet.
    pub fn open() -> Self {
        Self::default()
    }

    /// The overlay's style sheet.
    pub fn style() -> String {
        include_str!("../inspector.css").into()
    }

    /// Takes the page's connections and the places that ask for slots, as JSON.
    pub fn look(&mut self, page: &str, now: f64) {
        self.page = serde_json::from_str(page).unwrap_or_default();
        let connections = &self.page.connections;
        self.sessions.retain(|stream, _| connections.iter().any(|it| it.stream == *stream));
        for stream in connections.iter().map(|connection| &connection.stream) {
            let session = self.sessions.entry(stream.clone()).or_insert_with(|| Session::new(now));
            session.look_at(&self.page, stream, now);
        }
        if !self.sessions.contains_key(&self.stream) {
            self.choose(&self.sessions.keys().next().cloned().unwrap_or_default());
        }
        self.are_findings_current = false;
    }

    /// The page has received a frame.
    pub fn received(&mut self, stream: &str, frame: &str, now: f64) {
        let session = self.sessions.entry(stream.into()).or_insert_with(|| Session::new(now));
        session.received(frame, now);
    }

    /// An element has changed to show its slot at `seq`.
    pub fn painted(&mut self, stream: &str, seq: f64, now: f64) {
        self.with(stream, |session| session.painted(seq as u64, now));
    }

    /// The page has raised `agui-error`, or the overlay has failed to do something.
    pub fn failed(&mut self, stream: &str, message: String, now: f64) {
        self.with(stream, |session| session.mark(now, Status::Error, None, message));
    }

    /// What to ask the gateway next, as JSON.
    pub fn query(&self, stream: String, proof: Option<String>) -> String {
        let known = self.sessions.get(&stream).map(|it| (it.history.head(), it.last_remark));
        let (seq, remark) = known.unwrap_or_default();
        serde_json::to_string(&Query { stream, proof, seq, remark }).unwrap_or_default()
    }

    /// Takes the first line of the answer to a query that went out at `asked`. Gives whether the
    /// frames follow it. If not, they are to be read from the stream's recording.
    pub fn report(&mut self, stream: &str, report: &str, asked: f64, now: f64) -> bool {
        let report = serde_json::from_str(report).ok();
        report.and_then(|it| self.with(stream, |session| session.take_report(it, asked, now)))
            != Some(false)
    }

    /// Takes whole lines of a stream's log.
    pub fn log(&mut self, stream: &str, lines: &str) {
        self.with(stream, |session| lines.lines().for_each(|line| session.take_line(line)));
    }

    /// The log has been read as far as it goes for now, or `trouble` says why not.
    pub fn settle(&mut self, stream: &str, trouble: Option<String>) {
        let has_moved = self.with(stream, |session| {
            let start = session.history.start;
            session.settle(trouble);
            session.history.start != start
        });
        if has_moved == Some(true) && stream == self.stream {
            self.selected = None;
        }
        self.are_findings_current = false;
    }

    /// The user has worked the control with this `data-act`.
    pub fn act(&mut self, name: &str, value: &str, now: f64) {
        match name {
            "tab" => {
                self.tab = Tab::ALL.iter().find(|it| it.1 == value).map_or(self.tab, |it| it.0);
                (self.is_folded, self.has_jumped) = (false, true);
            }
            "stream" => self.choose(value),
            "side" => self.is_at_side ^= true,
            "fold" => (self.is_folded, self.has_jumped) = (!self.is_folded, true),
            "clear" => (self.cleared, self.are_findings_current) = (now, false),
            "text" => self.refilter(|filter| filter.set_text(value)),
            "problems" => self.refilter(|filter| filter.only_problems ^= true),
            "any-slot" => self.refilter(|filter| filter.slot = None),
            "frames" => {
                let (stream, slot) = value.split_once(' ').unwrap_or((value, ""));
                self.choose(stream);
                self.refilter(|filter| filter.slot = (!slot.is_empty()).then(|| slot.into()));
                self.tab = Tab::Frames;
            }
            "select" => {
                // The list must hold still under the pointer.
                self.top = Some(self.first());
                self.selected = value.parse().ok();
            }
            "travel" => self.past = value.parse().ok(),
            _ => {}
        }
    }

    /// A key has been pressed in the list of frames. Gives whether it means anything there.
    pub fn key(&mut self, key: &str) -> bool {
        let (last, page) = (self.filter.len().saturating_sub(1), self.room.max(1));
        let at = self.selected.map(|row| self.filter.position(row));
        let lowest = (self.first() + page - 1).min(last);
        let to = match (key, at) {
            ("Home", _) => 0,
            ("End", _) => last,
            ("ArrowUp" | "ArrowDown" | "PageUp" | "PageDown", None) => lowest,
            ("ArrowUp", Some(at)) => at.saturating_sub(1),
            ("ArrowDown", Some(at)) => at + 1,
            ("PageUp", Some(at)) => at.saturating_sub(page),
            ("PageDown", Some(at)) => at + page,
            ("Enter", Some(_)) => {
                if let Some(Row::Frame(seq)) = self.selected_row() {
                    self.past = Some(*seq);
                }
                return true;
            }
            ("Escape", Some(_)) => return self.selected.take().is_some(),
            _ => return false,
        }
        .min(last);
        self.selected = self.filter.row(to);
        self.reveal(to);
        true
    }

    /// The list has been scrolled or resized. All three are in pixels.
    pub fn scrolled(&mut self, top: f64, height: f64, full_height: f64) {
        let before = std::mem::replace(&mut self.room, height as usize / ROW_HEIGHT);
        // Where the details open below the list, they must not cover their row.
        if let Some(row) = self.selected.filter(|_| self.room < before) {
            self.reveal(self.filter.position(row));
        }
        if !self.has_jumped {
            let follows = self.selected.is_none() && top + height >= full_height - 2.0;
            self.top = (!follows).then_some((top / ROW_HEIGHT as f64).ceil() as usize);
        }
    }

    /// The overlay as it is now.
    pub fn render(&mut self, now: f64) -> String {
        if !std::mem::replace(&mut self.are_findings_current, true) {
            self.findings = findings::find(&self.page, &self.sessions, self.cleared);
        }
        if let Some(session) = self.sessions.get_mut(&self.stream) {
            self.filter.advance(session);
            let history = &session.history;
            self.past = self.past.map(|seq| seq.clamp(history.start, history.head()));
        }
        view::overlay(self, now).to_string()
    }

    /// Whether the filter has more rows to look at, so that another rendering should follow.
    pub fn is_busy(&self) -> bool {
        self.session().is_some_and(|session| !self.filter.is_done(session))
    }

    /// Where to scroll the list to after a rendering, in pixels.
    pub fn take_scroll(&mut self) -> Option<f64> {
        let has_jumped = std::mem::take(&mut self.has_jumped);
        let top = self.top.map_or(Some(self.filter.len()), |top| has_jumped.then_some(top));
        top.map(|top| (top * ROW_HEIGHT) as f64)
    }

    /// The stream whose frames and past are shown.
    pub fn stream(&self) -> String {
        self.stream.clone()
    }

    /// While the page is to be shown as it was, the seq of each slot then, as JSON.
    pub fn past(&mut self) -> Option<String> {
        let slots = self.sessions.get_mut(&self.stream)?.history.at(self.past?);
        let seqs: HashMap<_, _> = slots.iter().map(|(name, slot)| (name, slot.seq)).collect();
        serde_json::to_string(&seqs).ok()
    }

    /// A slot's snapshot at that point, as JSON.
    pub fn snapshot(&mut self, slot: &str) -> Option<String> {
        let slots = self.sessions.get_mut(&self.stream)?.history.at(self.past?);
        let snapshot = slots.get(&slot.parse::<SlotName>().ok()?).map(|slot| slot.snapshot());
        serde_json::to_string(&snapshot.unwrap_or_default()).ok()
    }
}

impl Inspector {
    pub(crate) fn session(&self) -> Option<&Session> {
        self.sessions.get(&self.stream)
    }

    pub(crate) fn selected_row(&self) -> Option<&Row> {
        self.session()?.rows.get(self.selected?)
    }

    /// The first position of the list that is in view.
    pub(crate) fn first(&self) -> usize {
        self.top.unwrap_or(usize::MAX).min(self.filter.len().saturating_sub(self.room))
    }

    fn reveal(&mut self, position: usize) {
        let highest = (position + 1).saturating_sub(self.room.max(1));
        (self.top, self.has_jumped) = (Some(self.first().clamp(highest, position)), true);
    }

    fn with<T>(&mut self, stream: &str, work: impl FnOnce(&mut Session) -> T) -> Option<T> {
        self.sessions.get_mut(stream).map(work)
    }

    fn choose(&mut self, stream: &str) {
        if self.stream != stream {
            (self.stream, self.past) = (stream.into(), None);
            self.refilter(|filter| filter.slot = None);
        }
    }

    fn refilter(&mut self, change: impl FnOnce(&mut Filter)) {
        change(&mut self.filter);
        self.filter.restart();
        (self.top, self.selected, self.has_jumped) = (None, None, true);
    }
}
