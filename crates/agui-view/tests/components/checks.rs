//! What the gateway refuses beyond the schemas.

use agui_view::catalog::built_in;
use serde_json::{Value, json};

fn check(name: &str, old: Option<Value>, new: Value) -> Result<(), String> {
    (built_in(name).expect("a built-in component").check)(old.as_ref(), &new)
}

#[test]
fn a_task_moves_only_along_legal_transitions() {
    let statuses = ["pending", "running", "paused", "completed", "failed"];
    let task = |status: &str| json!({ "title": "Import", "status": status });
    let legal = statuses.map(|old| {
        let is_legal = |new: &&str| check("task-card", Some(task(old)), task(new)).is_ok();
        statuses.into_iter().filter(is_legal).collect::<Vec<_>>().join(" ")
    });
    let expected = [
        "pending running failed",
        "running paused completed failed",
        "running paused failed",
        "completed",
        "pending failed",
    ];
    assert_eq!(legal, expected);
    assert_eq!(
        check("task-card", Some(task("paused")), task("completed")).unwrap_err(),
        "`status`: a task that is `paused` cannot become `completed`; it can become `running` or `failed`"
    );
    assert_eq!(check("task-card", Some(json!({})), task("completed")), Ok(()));
}

#[test]
fn a_slip_is_named_with_its_fix() {
    let point = json!({ "month": "Jan", "sales": 1 });
    let event = |start, end| json!({ "events": [{ "title": "Call", "start": start, "end": end }] });
    let filter = json!({ "key": "k", "label": "K" });
    for (name, props, expected) in [
        (
            "line-chart",
            json!({ "data": [point], "x": "Month" }),
            "`x`: no row has the key `Month`; use one of `month`, `sales`",
        ),
        (
            "line-chart",
            json!({ "data": [point], "series": [{ "key": "sale" }] }),
            "`series[0].key`: no row has",
        ),
        (
            "bar-chart",
            json!({ "data": [point, { "sales": "NaN" }] }),
            "`data[1]`: the value `\"NaN\"` of `sales` is no number",
        ),
        (
            "bar-chart",
            json!({ "data": [{ "month": "Jan", "sales": "$12" }] }),
            "`data`: no key has numbers",
        ),
        (
            "pie-chart",
            json!({ "data": [point, { "sales": -1 }] }),
            "`data[1]`: the value `-1` of `sales` is negative",
        ),
        (
            "pie-chart",
            json!({ "data": [{ "x": "a", "b": 1, "c": 2 }] }),
            "`series`: there are 2, and the limit is 1",
        ),
        (
            "data-table",
            json!({ "rows": [point], "columns": [{ "key": "Month" }] }),
            "`columns[0].key`: no row has",
        ),
        ("data-table", json!({ "rows": [point], "rowKey": "id" }), "`rowKey`: no row has"),
        ("schedule", event("tomorrow", None), "`events[0].start`: `tomorrow` is no date"),
        (
            "schedule",
            event("2026-03-09T10:00", Some("2026-03-09T09:00")),
            "`events[0].end`: it is before",
        ),
        ("filter-bar", json!({ "filters": [filter, filter] }), "`filters[1].key`: `k` is taken"),
    ] {
        let refusal = check(name, None, props).unwrap_err();
        assert!(refusal.starts_with(expected), "{refusal}");
    }
}

#[test]
fn a_schema_is_derived_from_the_typed_props() {
    let schema = |name| (built_in(name).unwrap().schema)();
    let (task, table) = (schema("task-card"), schema("data-table"));
    assert_eq!(task["required"], json!(["title", "status"]));
    assert_eq!(task["properties"]["status"]["enum"][2], "paused");
    assert_eq!(task["additionalProperties"], false);
    assert_eq!(table["properties"]["pageSize"]["maximum"], 200);
    assert_eq!(
        table["properties"]["pageSize"]["description"],
        "Rows on a page. The default is 10."
    );
}
