//! The components that hold little data.

use agui_protocol::Code;
use agui_view::{Language, widget::Gesture};
use serde_json::{Value, json};

use crate::support::{mount, raised};

fn typed(value: &str) -> Gesture<'_> {
    Gesture::Input { value, checked: false }
}

#[test]
fn a_double_click_sends_once_and_a_failure_shows_on_one_more_page() {
    let props = json!({ "label": "Go", "value": { "id": 7 } });
    let mut button = mount("action-button", props.clone());
    assert_eq!(button.start("click", Gesture::Press), [("click".into(), json!({ "id": 7 }))]);
    assert_eq!(button.start("click", Gesture::Press), []);
    button.answer("click", Err(Code::TooFast.because("slow down")));

    let mut button = button.reload("action-button", props);
    assert_eq!(button.texts("[role=alert]"), ["Not sent: slow down"]);
    assert_eq!(button.instance.draft(), None);
    assert!(button.press("button").is_some());
    assert!(button.texts("[role=alert]").is_empty());
}

#[test]
fn a_disabled_button_ignores_even_a_posted_press() {
    assert_eq!(
        mount("action-button", json!({ "label": "Go", "disabled": true })).press("button"),
        None
    );
}

#[test]
fn a_stat_writes_numbers_of_any_size() {
    for (value, expected) in [
        (json!(1_234_567.891), "1,234,567.89"),
        (json!(999.999), "1,000"),
        (json!(-0.000_123_4), "−0.000123"),
        (json!(2.5e-12), "2.5e-12"),
        (json!(f64::MAX), "1.8e308"),
        (json!("n/a"), "n/a"),
    ] {
        assert_eq!(mount("stat", json!({ "value": value })).texts(".agui-stat-value"), [expected]);
    }
}

#[test]
fn a_fall_is_good_news_where_lower_is_better() {
    let mut stat = mount("stat", json!({ "value": 1, "change": -4.25, "lowerIsBetter": true }));
    assert_eq!(stat.texts("[data-tone=good]"), ["−4.3%"]);
    stat.update(json!({ "value": 1, "change": 0.01 }));
    assert_eq!(stat.texts("[data-tone=flat]"), ["0%"]);
}

#[test]
fn a_task_offers_what_its_status_allows() {
    let mut task = mount("task-card", json!({ "title": "Import", "status": "running" }));
    assert_eq!(task.texts("button"), ["Pause", "Cancel"]);
    assert_eq!(task.press("button"), raised("pause", json!({ "status": "running" })));
    task.update(json!({ "title": "Import", "status": "failed" }));
    assert_eq!(task.act("pause", Gesture::Press), None);
    task.page.settings.language = Language::Chinese;
    assert_eq!(task.texts(".agui-badge, button"), ["失败", "重试"]);
    task.page.offered.clear();
    assert!(task.texts("button").is_empty());
}

#[test]
fn steps_say_their_status_in_words() {
    let steps = json!([{ "title": "Read", "status": "running" }, { "title": "Write" }]);
    let mut steps = mount("steps", json!({ "steps": steps }));
    assert_eq!(steps.texts("li .agui-unseen"), ["Running", "Pending"]);
    assert_eq!(steps.texts("[aria-current] p"), ["Read"]);
}

#[test]
fn a_dismissed_notice_stays_away_until_it_has_news() {
    let props = |title| json!({ "title": title, "category": "Risk", "priority": "high", "dismissible": true });
    let mut notice = mount("notice", props("Late"));
    assert_eq!(notice.texts(".agui-badge"), ["Risk", "High priority"]);
    assert_eq!(notice.press("button"), raised("dismiss", Value::Null));
    assert!(notice.reload("notice", props("Late")).texts("p").is_empty());
    assert_eq!(notice.reload("notice", props("Later")).texts("p"), ["Later"]);
}

#[test]
fn a_schedule_is_sorted_and_names_a_zone_that_it_cannot_convert() {
    let events = json!([
        { "title": "Call", "start": "2026-03-10T09:00+08:00", "end": "2026-03-10T09:30+08:00", "id": "c" },
        { "title": "Night", "start": "2026-03-09T22:00", "end": "2026-03-10T06:00" },
        { "title": "Fair", "start": "2026-03-09" },
    ]);
    let mut schedule = mount("schedule", json!({ "events": events }));
    assert_eq!(schedule.texts("dt"), ["2026-03-09", "2026-03-10"]);
    let hours = ["All day", "22:00 – 2026-03-10 06:00", "09:00 – 09:30 UTC+08:00"];
    assert_eq!(schedule.texts(".agui-hours"), hours);
    let click = schedule.press("dd:last-child button");
    assert_eq!(click, raised("event-click", json!({ "index": 0, "id": "c", "title": "Call" })));

    schedule.page.utc_offset = Some(-300);
    assert_eq!(schedule.texts(".agui-hours")[1], "20:00 – 20:30");
}

#[test]
fn a_choice_applies_at_once_unless_something_must_be_typed() {
    let region = json!({ "key": "region", "label": "Region", "options": [{ "value": "north" }] });
    let mut bar = mount("filter-bar", json!({ "filters": [region] }));
    assert_eq!(bar.act("filter-region", typed("never offered")), None);
    let values = |values| raised("filter-change", json!({ "values": values }));
    assert_eq!(bar.act("filter-region", typed("north")), values(json!({ "region": "north" })));

    bar.update(json!({ "filters": [region, { "key": "q", "label": "Search" }] }));
    assert_eq!(bar.act("filter-q", typed("茶")), None);
    bar.instance.fill(&[("filter-region", "")]);
    assert_eq!(bar.press("button"), values(json!({ "q": "茶" })));
}

#[test]
fn a_newer_value_from_the_agent_wins_unless_the_user_is_typing() {
    let props = |value| json!({ "filters": [{ "key": "q", "label": "Search", "value": value }] });
    let mut bar = mount("filter-bar", props("a"));
    bar.act("filter-q", typed("mine"));
    bar.page.focused = Some("filter-q");
    bar.update(props("b"));
    assert_eq!(bar.attributes("input", "value"), ["mine"]);
    bar.page.focused = None;
    assert_eq!(bar.attributes("input", "value"), ["mine"]);
    bar.update(props("c"));
    assert_eq!(bar.attributes("input", "value"), ["c"]);
}
