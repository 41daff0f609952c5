//! Says in words why a slot shows nothing, or not what it should.

use agui_protocol::{RunStatus, Slot, SlotName, inspect::Gap};
use indexmap::{IndexMap, IndexSet};

use crate::{
    Time,
    page::{Connection, Page, Place, PlaceKind},
    session::{Mark, Session, Status, Tone},
};

/// The most slots on each side that are compared for a misspelling.
const MOST_COMPARED: usize = 40;

#[derive(Clone, Default)]
pub struct Finding {
    pub tone: Tone,
    pub title: &'static str,
    /// The cause and the fix, with code in backticks.
    pub text: String,
    pub stream: Option<String>,
    pub slot: Option<String>,
    /// When it last happened, unless it is a state that still holds.
    pub at: Option<Time>,
    pub times: usize,
}

/// All that is worth saying, the gravest first. Faults up to `cleared` are left out.
pub fn find(page: &Page, sessions: &IndexMap<String, Session>, cleared: Time) -> Vec<Finding> {
    let mut all = Findings { page, sessions, stream: None, found: IndexMap::new() };
    page.places.iter().for_each(|place| all.of_place(place));
    for (stream, session) in sessions {
        all.stream = Some(stream);
        let connection = page.connections.iter().find(|it| it.stream == *stream);
        connection.iter().for_each(|connection| all.of_connection(connection, session));
        if session.is_loaded {
            all.of_slots(stream, session);
        }
        session.gaps.iter().for_each(|gap| all.of_gap(gap, session));
        let faults = session.faults.iter().rev().filter(|fault| fault.at > cleared);
        faults.for_each(|fault| all.of_fault(fault, session));
        session.history.slots.iter().for_each(|(name, slot)| all.of_content(name, slot));
    }
    let mut found: Vec<_> = all.found.into_values().collect();
    found.sort_by_key(|finding| finding.tone);
    found
}

struct Findings<'a> {
    page: &'a Page,
    sessions: &'a IndexMap<String, Session>,
    stream: Option<&'a str>,
    /// By stream and text, so that what is said twice is counted.
    found: IndexMap<(Option<&'a str>, String), Finding>,
}

impl<'a> Findings<'a> {
    fn add(
        &mut self,
        tone: Tone,
        title: &'static str,
        slot: Option<&str>,
        text: String,
    ) -> &mut Finding {
        let (stream, slot) = (self.stream.map(Into::into), slot.map(Into::into));
        let finding = self.found.entry((self.stream, text.clone()));
        let finding =
            finding.or_insert(Finding { tone, title, text, stream, slot, ..Finding::default() });
        finding.times += 1;
        finding
    }

    fn of_place(&mut self, place: &'a Place) {
        let (name, slot) = (&place.slot, Some(&*place.slot));
        self.stream = place.stream.as_deref().filter(|it| self.sessions.contains_key(*it));
        if let Err(fault) = name.parse::<SlotName>() {
            self.add(Tone::Error, "Invalid slot name", None, fault.message + ".");
        } else if self.stream.is_none() {
            let stream = place.stream.as_ref().map_or("a stream".into(), |it| format!("`{it}`"));
            let text = format!("`{name}` waits for {stream}. Call `agui.connect` for it.");
            self.add(Tone::Error, "No connection", None, text);
        }
        for component in &place.missing {
            let text = format!(
                "`{name}` holds a `{component}`, which this page has not registered, or whose \
                 renderer threw. Call `agui.registerComponent`, or see the console."
            );
            self.add(Tone::Error, "Missing component", slot, text);
        }
        if place.is_throttled {
            let text = format!(
                "`{name}` takes over 100 ms to render, so it gets two deliveries a second."
            );
            self.add(Tone::Warning, "Throttled", slot, text);
        }
        if place.is_hidden {
            let text = format!("`{name}` has content, but the page's CSS hides its element.");
            self.add(Tone::Notice, "Hidden element", slot, text);
        }
        if place.kind == PlaceKind::Bypassed {
            let app = place.app.as_deref().unwrap_or_default();
            let text = format!(
                "The element for `{name}` in `{app}` stays empty, because \
                 `registerFederatedSlot` routes that slot to another app."
            );
            self.add(Tone::Notice, "Routed elsewhere", slot, text);
        }
    }

    fn of_connection(&mut self, Connection { state, fault, .. }: &Connection, session: &Session) {
        if let Some(fault) = fault {
            let text = format!("The connection is {state}: {}.", fault.message);
            self.add(Tone::Error, "Not connected", None, text);
        } else if state != "live" {
            self.add(Tone::Warning, "Not connected", None, format!("The connection is {state}."));
        }
        if let Some(trouble) = &session.trouble {
            let text = format!("The gateway does not answer the inspector: {trouble}.");
            self.add(Tone::Error, "No log", None, text);
        }
    }

    /// Pairs the slots that get frames but have no element with those for which it is the reverse.
    fn of_slots(&mut self, stream: &'a str, session: &'a Session) {
        let written = session.history.slots.keys().filter(|name| !name.is_reserved());
        let mut unshown: Vec<_> =
            written.map(SlotName::as_str).filter(|name| !session.is_shown(name)).collect();
        let asked = self.page.places_of(stream).filter(|it| it.shows()).map(|it| &*it.slot);
        let is_empty =
            |name: &&str| name.parse::<SlotName>().is_ok() && session.slot(name).is_none();
        let empty: IndexSet<_> = asked.filter(is_empty).collect();

        let mut pairs = Vec::new();
        for wanted in empty.iter().take(MOST_COMPARED) {
            let near = |got: &&'a str| Some((distance(wanted, got)?, *wanted, *got));
            pairs.extend(unshown.iter().take(MOST_COMPARED).filter_map(near));
        }
        pairs.sort_by_key(|(distance, ..)| *distance);
        let mut explained = Vec::new();
        for (_, wanted, got) in pairs {
            if !explained.contains(&wanted) && unshown.contains(&got) {
                let text = format!(
                    "Frames go to `{got}`, but the element asks for `{wanted}`. Use one name for both."
                );
                self.add(Tone::Error, "Misspelt slot", Some(got), text);
                explained.push(wanted);
                unshown.retain(|name| *name != got);
            }
        }
        unshown.into_iter().for_each(|name| self.of_unshown(stream, name));
        for name in empty.into_iter().filter(|name| !explained.contains(name)) {
            self.of_empty(name, session);
        }
    }

    fn of_unshown(&mut self, stream: &str, name: &str) {
        let is_route = |place: &&Place| place.kind == PlaceKind::Route && place.slot == name;
        let fix = match self.page.places_of(stream).find(is_route).and_then(|it| it.app.as_ref()) {
            Some(app) => format!("It is routed to `{app}`, which is not mounted or has none."),
            None => format!("Add `<agui-slot name=\"{name}\">`, or write to another slot."),
        };
        let text = format!("`{name}` gets frames, but no element shows it. {fix}");
        self.add(Tone::Warning, "No element", Some(name), text);
    }

    fn of_empty(&mut self, name: &str, session: &Session) {
        if let Some((other, _)) = self.sessions.iter().find(|(_, it)| it.slot(name).is_some()) {
            let text = format!(
                "`{name}` gets frames in another stream than its element reads. If you meant that \
                 one, give the element `stream=\"{other}\"`."
            );
            self.add(Tone::Warning, "Other stream", Some(name), text);
        } else if !session.gaps.iter().any(|gap| gap.slot.iter().any(|it| it.as_str() == name)) {
            let text = format!("`{name}` has an element, but no frame has been stored for it.");
            self.add(Tone::Notice, "No frames", Some(name), text);
        }
    }

    fn of_gap(&mut self, Gap { by, slot, missing, parked }: &Gap, session: &Session) {
        let what = match slot {
            Some(slot) => format!("Chunk {missing} of `{slot}`"),
            None => format!("Frame {missing}"),
        };
        let state = match parked {
            0 => {
                "The wait has timed out, so later ones are refused. Send it and all after it".into()
            }
            1 => "A later one is parked behind it. Send it".into(),
            _ => format!("{parked} later ones are parked behind it. Send it"),
        };
        let first = u64::from(slot.is_some());
        let hint =
            if *missing == first { format!("; numbers start at {first}") } else { "".into() };
        let text = format!("{what}{} has not come. {state}{hint}.", from(by, session));
        self.add(Tone::Error, "Missing seq", slot.as_ref().map(SlotName::as_str), text);
    }

    fn of_fault(&mut self, fault: &Mark, session: &Session) {
        let (component, slot) = (fault.component(), session.slot_of(fault));
        let from = fault.by.as_ref().map(|by| from(by, session));
        let place = slot.map_or_default(|slot| format!(" for `{slot}`"));
        let (title, lead) = match (fault.status, component) {
            (Status::Refused, Some((_, why))) if why.starts_with("`props") => {
                ("Wrong props", "The gateway refused what came")
            }
            (Status::Refused, _) => ("Refused", "The gateway found fault with what came"),
            (Status::Error, _) => ("Error on the page", "The page was told"),
            // What is still missing has a finding of its own, and the page mends its link itself.
            _ => return,
        };
        let text = format!("{lead}{}{place}: {}.", from.unwrap_or_default(), fault.text);
        self.add(Tone::Error, title, slot, text).at.get_or_insert(fault.at);
    }

    fn of_content(&mut self, name: &SlotName, slot: &Slot) {
        for (agent, run) in slot.runs() {
            let (title, why) = match run.status {
                RunStatus::Failed => ("Run failed", "Its cause is in the server's own log"),
                RunStatus::Interrupted => ("Run interrupted", "It went silent, or its server died"),
                _ => continue,
            };
            let text = format!("`{}` of the agent `{agent}` ended early. {why}.", run.id);
            self.add(Tone::Error, title, None, text);
        }
        for block in slot.blocks().filter(|block| !block.is_shown()) {
            let (id, missing) = (&block.id, block.depends_on.join("`, `"));
            let text = format!("The block `{id}` in `{name}` is hidden until `{missing}` shows.");
            self.add(Tone::Warning, "Waiting block", Some(name.as_str()), text);
        }
        if slot.blocks().len() == 0 && !name.is_reserved() {
            let text = format!("`{name}` has been empty since seq {}.", slot.seq);
            self.add(Tone::Notice, "Emptied", Some(name.as_str()), text);
        }
    }
}

fn from(by: &str, session: &Session) -> String {
    let writer = session.writer(by);
    format!(" from the {} `{writer}`", session.role(writer))
}

/// How far apart two names are, if they are near enough for a slip. Names that differ in their
/// digits alone, as `q3` and `q4` do, are meant to.
fn distance(one: &str, other: &str) -> Option<usize> {
    let letters = |name: &str| name.replace(|it: char| it.is_ascii_digit(), "");
    if one.len().abs_diff(other.len()) > 6 || letters(one) == letters(other) {
        return None;
    }
    let distance = strsim::osa_distance(&one.to_lowercase(), &other.to_lowercase());
    Some(distance).filter(|distance| *distance <= (one.chars().count() / 8).clamp(1, 3))
}
