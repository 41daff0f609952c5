//! Events in the order of time, day by day.

use serde_json::Value;

use super::{
    moment::{DAY, Moment},
    parts::{index_in, numbered, object, part, prose, request_button, title},
    rows::{quote, sorted},
};
use crate::{
    catalog::{Component, Cx, icon, lucide, props::props},
    markup::{Element, el},
    widget::{Effect, Gesture},
};

const EVENT: &str = "event";

props! {
    pub struct Props {
        /// What the events have in common.
        title: Option<String>,
        /// The events, in any order.
        #[schema(length(max = 1_000))]
        events: Vec<Event>,
    }
}

props! {
    struct Event {
        /// What happens.
        title: String,
        /// `2026-03-09` for a whole day, or `2026-03-09T14:30`. With `Z` or an offset such as
        /// `+08:00`, it is shown in the user's time zone.
        start: String,
        /// When it ends, written as `start` is.
        end: Option<String>,
        /// Where it happens.
        location: Option<String>,
        /// More about it.
        description: Option<String>,
        /// Your name for it, which comes with `event-click`.
        id: Option<String>,
    }
}

#[derive(Default)]
pub struct Schedule;

impl Component for Schedule {
    const NAME: &str = "schedule";
    const DESCRIPTION: &str = "An agenda of events, sorted and grouped by day. If you ask for \
        `event-click`, each is a button, and the action comes with {index, id, title}.";
    const ACTIONS: &[&str] = &["event-click"];
    type Props = Props;

    fn check(_: Option<&Value>, new: &Props) -> Result<(), String> {
        for (at, event) in new.events.iter().enumerate() {
            let read = |field, text: &str| {
                let fix = "write it as 2026-03-09, 2026-03-09T14:30 or 2026-03-09T14:30+08:00";
                let refusal =
                    || format!("`events[{at}].{field}`: {} is no date; {fix}", quote(text));
                Moment::read(text).ok_or_else(refusal)
            };
            let start = read("start", &event.start)?;
            let Some(end) = event.end.as_deref().map(|end| read("end", end)).transpose()? else {
                continue;
            };
            let is_backwards = match (start.offset, end.offset) {
                (Some(_), Some(_)) => end.instant() < start.instant(),
                _ => end.wall + if end.has_time { 0 } else { DAY - 1 } < start.wall,
            };
            if is_backwards {
                return Err(format!("`events[{at}].end`: it is before `start`; give a later time"));
            }
        }
        Ok(())
    }

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        let starts: Vec<_> = props.events.iter().map(|event| local(&event.start, cx)).collect();
        let rank = |at: usize| starts[at].map_or(i64::MAX, |start| start.wall);
        let mut days = part("dl", "agui-days");
        let mut today = String::new();
        for at in sorted(starts.len(), &|one, other| rank(one).cmp(&rank(other))) {
            let event = &props.events[at];
            let day = date(&event.start, starts[at], cx);
            if days.children.is_empty() || day != today {
                days = days.child(el("dt").text(&day));
                today = day;
            }
            let hours = part("span", "agui-hours").text(&hours(event, starts[at], &today, cx));
            days = days.child(el("dd").child(hours).child(details(event, at, cx)));
        }
        let nothing = cx.language().pick("Nothing is scheduled", "暂无日程");
        part("div", "agui-tile agui-schedule")
            .children(title(props.title.as_deref()))
            .child(if starts.is_empty() { part("p", "agui-aside").text(nothing) } else { days })
    }

    fn handle(&mut self, props: &Props, target: &str, _: Gesture<'_>, cx: &Cx<'_>) -> Vec<Effect> {
        let found = index_in(target, EVENT).and_then(|at| Some((at, props.events.get(at)?)));
        let Some((index, Event { id, title, .. })) = found else { return Vec::new() };
        let data =
            [("index", index.into()), ("id", id.clone().into()), ("title", (&**title).into())];
        vec![cx.raise("event-click", object(&data))]
    }
}

fn details(event: &Event, at: usize, cx: &Cx<'_>) -> Element {
    let name =
        if cx.offers("event-click") { request_button(cx, &numbered(EVENT, at)) } else { el("p") };
    let place = prose("span", "agui-place", event.location.as_deref());
    el("div")
        .child(name.class("agui-event").attr("dir", "auto").text(&event.title))
        .children(place.map(|it| part("p", "agui-aside").child(icon(lucide::LuMapPin)).child(it)))
        .children(prose("p", "agui-aside", event.description.as_deref()))
}

/// Moves a time to the user's clock. The server does not know that, and leaves the offset on it.
fn local(text: &str, cx: &Cx<'_>) -> Option<Moment> {
    let moment = Moment::read(text)?;
    let instant = moment.instant();
    Some(match moment.offset.and_then(|_| cx.host.utc_offset(instant as f64 * 1e3)) {
        Some(ahead) => Moment { wall: instant + i64::from(ahead) * 60, offset: None, ..moment },
        None => moment,
    })
}

fn date(text: &str, moment: Option<Moment>, cx: &Cx<'_>) -> String {
    let Some(moment) = moment else { return text.into() };
    let options = object(&[("dateStyle", "full".into()), ("timeZone", "UTC".into())]);
    let worded = cx.host.format_date(moment.wall as f64 * 1e3, &options);
    worded.unwrap_or_else(|| text.get(..10).unwrap_or(text).into())
}

fn hours(event: &Event, start: Option<Moment>, today: &str, cx: &Cx<'_>) -> String {
    let Some(start) = start else { return String::new() };
    let end = event.end.as_deref().and_then(|text| Some((text, local(text, cx)?)));
    let mut words = vec![match start.has_time {
        true => clock(start.wall.rem_euclid(DAY) / 60),
        false => cx.language().pick("All day", "全天").into(),
    }];
    let zone = |moment: Moment| {
        let ahead = moment.offset?;
        Some([if ahead < 0 { "UTC−" } else { "UTC+" }, &clock(ahead.abs().into())].concat())
    };
    let last = end.map_or(start, |(_, end)| end);
    if start.offset != last.offset {
        words.extend(zone(start));
    }
    if let Some((text, end)) = end {
        let day = Some(date(text, Some(end), cx)).filter(|day| day != today);
        let time = end.has_time.then(|| clock(end.wall.rem_euclid(DAY) / 60));
        for word in [(day.is_some() || time.is_some()).then(|| "–".into()), day, time] {
            words.extend(word);
        }
    }
    words.extend(zone(last));
    words.join(" ")
}

fn clock(minutes: i64) -> String {
    let digits = (10_000 + minutes as usize / 60 * 100 + minutes as usize % 60).to_string();
    [&digits[1..3], ":", &digits[3..]].concat()
}
