//! Agents, streams, slots and apps in four columns, with lines for what flows between them.

use std::collections::HashMap;

use agui_view::markup::{Element, el};
use indexmap::IndexMap;

use super::{
    flag, to_frames, toned,
    words::{bytes, count, duration, several, short},
};
use crate::{
    Inspector, Time,
    page::PlaceKind,
    session::{Session, Tone},
};

const COLUMNS: [&str; 4] = ["Agents", "Streams", "Slots", "Apps"];
const AGENTS: usize = 0;
const STREAMS: usize = 1;
const SLOTS: usize = 2;
const APPS: usize = 3;
/// The most boxes in a column. Those with a problem come first.
const MOST_SHOWN: usize = 40;
/// The time that rates and latencies are taken over.
const WINDOW: Time = 5_000.0;

/// A stream, or none for what all streams share, and a name.
type Key<'a> = (&'a str, &'a str);

#[derive(Default)]
struct Graph<'a> {
    columns: [IndexMap<Key<'a>, Vertex>; 4],
    /// From each column to the next, and whether anything flows now.
    edges: [IndexMap<(Key<'a>, Key<'a>), bool>; 3],
}

#[derive(Default)]
struct Vertex {
    /// What it is, or what it lacks.
    about: String,
    tone: Tone,
    /// Whether it lacks frames or an element.
    is_loose: bool,
    errors: usize,
    traffic: Traffic,
}

#[derive(Clone, Copy, Default)]
struct Traffic {
    frames: usize,
    bytes: usize,
    /// How many of the frames were painted, and the sum of their times from commit to paint.
    painted: usize,
    latency: Time,
}

pub fn topology(inspector: &Inspector, now: Time) -> Element {
    let mut graph = Graph::default();
    for (stream, session) in &inspector.sessions {
        graph.add(inspector, stream, session, now);
    }
    for finding in inspector.findings.iter().filter(|finding| finding.tone.is_problem()) {
        let (stream, slot) = (finding.stream.as_deref().unwrap_or(""), finding.slot.as_deref());
        for (column, name) in [(STREAMS, Some(stream)), (SLOTS, slot)] {
            if let Some(vertex) =
                name.and_then(|name| graph.columns[column].get_mut(&(stream, name)))
            {
                vertex.tone = vertex.tone.min(finding.tone);
                vertex.errors += usize::from(finding.tone == Tone::Error);
            }
        }
    }
    graph.draw()
}

impl<'a> Graph<'a> {
    fn add(&mut self, inspector: &'a Inspector, stream: &'a str, session: &'a Session, now: Time) {
        let mut flows = HashMap::<_, Traffic>::new();
        let frames = session.history.frames.iter().rev();
        for frame in frames.take_while(|frame| session.local(frame.committed) > now - WINDOW) {
            let painted = frame.painted.filter(|_| !session.was_earlier(frame));
            let latency = painted.map(|at| at - session.local(frame.committed));
            flows.entry((frame.writer.as_deref(), frame.edit.slot.as_str())).or_default().add(
                Traffic {
                    frames: 1,
                    bytes: frame.bytes,
                    painted: usize::from(painted.is_some()),
                    latency: latency.unwrap_or_default(),
                },
            );
        }

        let own = (stream, stream);
        let connection = inspector.page.connections.iter().find(|it| it.stream == stream);
        self.vertex(STREAMS, own).about = connection.map_or_default(|it| it.state.clone());
        for writer in session.agents.iter().chain(session.writes.iter().map(|(it, _)| it)) {
            self.vertex(AGENTS, ("", writer)).about = session.role(writer).into();
            self.edges[AGENTS].entry((("", writer), own)).or_default();
        }
        for by in session.faults.iter().filter_map(|fault| fault.by.as_deref()) {
            let vertex = self.vertex(AGENTS, ("", session.writer(by)));
            (vertex.errors, vertex.tone) = (vertex.errors + 1, Tone::Error);
            self.edges[AGENTS].entry((("", session.writer(by)), own)).or_default();
        }
        for name in session.history.slots.keys().filter(|name| !name.is_reserved()) {
            let (key, is_shown) = ((stream, name.as_str()), session.is_shown(name.as_str()));
            let vertex = self.vertex(SLOTS, key);
            vertex.is_loose = !is_shown;
            vertex.about = if is_shown { "" } else { "frames, but no element" }.into();
            self.edges[STREAMS].insert((own, key), false);
        }
        for place in inspector.page.places_of(stream).filter(|it| it.kind != PlaceKind::Bypassed) {
            let (slot, app) = ((stream, &*place.slot), ("", place.app.as_deref().unwrap_or("")));
            self.columns[SLOTS].entry(slot).or_insert_with(|| Vertex {
                about: "element, but no frames".into(),
                is_loose: true,
                ..Vertex::default()
            });
            let vertex = self.columns[APPS].entry(app);
            let vertex = vertex.or_insert_with(|| Vertex { is_loose: true, ..Vertex::default() });
            vertex.is_loose &= !place.shows();
            vertex.about = if vertex.is_loose { "not mounted" } else { "" }.into();
            self.edges[SLOTS].insert((slot, app), false);
        }

        for ((writer, slot), traffic) in flows {
            self.vertex(STREAMS, own).traffic.add(traffic);
            self.flow(STREAMS, (own, (stream, slot)), SLOTS, traffic);
            writer.inspect(|writer| self.flow(AGENTS, (("", writer), own), AGENTS, traffic));
        }
        for ((slot, app), is_live) in
            self.edges[SLOTS].iter_mut().filter(|(it, _)| it.0.0 == stream)
        {
            let traffic = self.columns[SLOTS][slot].traffic;
            *is_live = traffic.frames > 0;
            self.columns[APPS][app].traffic.add(traffic);
        }
    }

    fn vertex(&mut self, column: usize, key: Key<'a>) -> &mut Vertex {
        self.columns[column].entry(key).or_default()
    }

    /// Counts traffic on an edge that starts in the column `from`, and at its end in `counted`.
    fn flow(&mut self, from: usize, edge: (Key<'a>, Key<'a>), counted: usize, traffic: Traffic) {
        if let Some(is_live) = self.edges[from].get_mut(&edge) {
            *is_live = true;
            self.vertex(counted, if counted == from { edge.0 } else { edge.1 })
                .traffic
                .add(traffic);
        }
    }

    fn draw(mut self) -> Element {
        let totals = self.columns.each_ref().map(IndexMap::len);
        for column in self.columns.iter_mut().filter(|column| column.len() > MOST_SHOWN) {
            column.sort_by(|_, a, _, b| (a.tone, !a.is_loose).cmp(&(b.tone, !b.is_loose)));
            column.truncate(MOST_SHOWN);
        }
        let mut picture = el("div").class("graph");
        for (at, column) in self.columns.iter().enumerate() {
            let title = match totals[at] {
                total @ ..=MOST_SHOWN => format!("{} · {}", COLUMNS[at], count(total)),
                total => format!("{} · {MOST_SHOWN} of {}", COLUMNS[at], count(total)),
            };
            let boxes = column.iter().map(|(key, vertex)| vertex.draw(at, *key));
            let list = el("ul").attr("aria-label", COLUMNS[at]).children(boxes);
            picture = picture.child(el("div").child(el("h3").text(&title)).child(list));
            picture = picture.children((at < APPS).then(|| self.lines(at)));
        }
        picture
    }

    /// The lines after a column, on a grid in which a box is two units high.
    fn lines(&self, from: usize) -> Element {
        let rows = self.columns.iter().map(IndexMap::len).max().unwrap_or(0).max(1);
        let lines = self.edges[from].iter().filter_map(|((start, end), is_live)| {
            let y = |column: usize, key| Some(self.columns[column].get_index_of(key)? * 2 + 1);
            let (start, end) = (y(from, start)?, y(from + 1, end)?);
            let line = el("path").attr("d", format!("M0 {start}C1 {start} 1 {end} 2 {end}"));
            Some(line.attr_if("data-live", flag(*is_live)))
        });
        el("svg")
            .attr("aria-hidden", "true")
            .attr("viewBox", format!("0 0 2 {}", rows * 2))
            .attr("preserveAspectRatio", "none")
            .attr("height", (rows * 52).to_string())
            .children(lines)
    }
}

impl Vertex {
    fn draw(&self, column: usize, (stream, name): Key<'_>) -> Element {
        let (body, title) = match column {
            STREAMS => (to_frames(stream, None), short(stream)),
            SLOTS => (to_frames(stream, Some(name)), name.into()),
            APPS if name.is_empty() => (el("div"), "This page".into()),
            _ => (el("div"), name.into()),
        };
        let errors = (self.errors > 0).then(|| several(self.errors, "error"));
        let about = Some(self.about.clone()).filter(|about| !about.is_empty());
        let traffic = self.traffic.describe().or_else(|| about.is_none().then(|| "idle".into()));
        let facts = [errors, about, traffic].into_iter().flatten().collect::<Vec<_>>().join(" · ");
        let body = body.attr("title", [name, &facts].join("\n"));
        let body = body.child(el("b").text(&title)).text(" ").child(el("small").text(&facts));
        toned("li", self.tone).attr_if("data-loose", flag(self.is_loose)).child(body)
    }
}

impl Traffic {
    fn add(&mut self, more: Self) {
        self.frames += more.frames;
        self.bytes += more.bytes;
        self.painted += more.painted;
        self.latency += more.latency;
    }

    fn describe(self) -> Option<String> {
        let seconds = WINDOW as usize / 1_000;
        let (frames, size) = (self.frames.div_ceil(seconds), bytes(self.bytes / seconds));
        let latency = (self.painted > 0).then(|| duration(self.latency / self.painted as Time));
        let parts = [Some(several(frames, "frame") + "/s"), latency, Some(size + "/s")];
        (self.frames > 0).then(|| parts.into_iter().flatten().collect::<Vec<_>>().join(" · "))
    }
}
