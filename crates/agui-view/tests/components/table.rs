use agui_protocol::Code;
use agui_view::Language;
use serde_json::{Value, json};

use crate::support::{mount, raised};

const NEXT: &str = "[aria-label='Next page']";
const STATUS: &str = ".agui-table-foot p";

fn numbered(ids: std::ops::Range<usize>) -> Value {
    ids.map(|id| json!({ "id": id })).collect()
}

#[test]
fn a_heading_sorts_up_then_down_then_not_at_all() {
    let cells = [json!("A-10"), json!(null), json!(10), json!("a-9"), json!(-2.5), json!("b")];
    let mut table = mount("data-table", json!({ "rows": cells.map(|v| json!({ "v": v })) }));
    for (state, expected) in [
        (vec!["ascending"], ["-2.5", "10", "a-9", "A-10", "b", ""]),
        (vec!["descending"], ["b", "A-10", "a-9", "10", "-2.5", ""]),
        (vec![], ["A-10", "", "10", "a-9", "-2.5", "b"]),
    ] {
        table.press("th button");
        assert_eq!(table.texts("td"), expected);
        assert_eq!(table.attributes("th", "aria-sort"), state);
    }
}

#[test]
fn only_a_format_changes_how_a_number_is_written() {
    let columns =
        json!([{ "key": "year" }, { "key": "sum", "format": { "prefix": "¥", "decimals": 2 } }]);
    let rows = json!([{ "year": 2026, "sum": -1_234_567.896 }, { "year": 9_007_199_254_740_993_u64, "sum": -0.001 }]);
    let mut table = mount("data-table", json!({ "columns": columns, "rows": rows }));
    assert_eq!(table.texts("td"), ["2026", "−¥1,234,567.90", "9007199254740993", "¥0.00"]);
}

#[test]
fn a_hundred_thousand_rows_render_one_page() {
    let mut table = mount("data-table", json!({ "rows": numbered(0..100_001) }));
    table.press("[aria-label='Last page']");
    table.press(NEXT);
    assert_eq!(table.texts(STATUS), ["100,001–100,001 of 100,001"]);
    assert_eq!(table.texts(".agui-gap").len(), 9);
    table.update(json!({ "rows": numbered(0..12) }));
    table.page.settings.language = Language::Chinese;
    assert_eq!(table.texts(STATUS), ["第11–12行，共12行"]);
}

#[test]
fn a_selection_survives_paging_and_a_reload_but_not_its_row() {
    let props = |count| json!({ "rows": numbered(0..count), "pageSize": 2, "selection": "multiple", "rowKey": "id" });
    let selected = |ids: Value| raised("selection-change", json!({ "selected": ids }));
    let mut table = mount("data-table", props(5));
    assert_eq!(table.press("tbody button"), selected(json!([0])));
    assert_eq!(table.attributes("thead [role=checkbox]", "aria-checked"), ["mixed"]);
    table.press(NEXT);
    assert_eq!(table.press("thead [role=checkbox]"), selected(json!([0, 2, 3])));

    let mut table = table.reload("data-table", props(5));
    assert_eq!(table.texts(STATUS), ["3–4 of 5 · 3 selected"]);
    table.update(props(3));
    assert_eq!(table.press("tbody button"), selected(json!([0])));
}

#[test]
fn a_single_selection_moves_and_names_the_whole_row() {
    let mut table = mount("data-table", json!({ "rows": numbered(0..2), "selection": "single" }));
    table.press("tbody button");
    let second = table.press("tr:nth-child(2) button");
    assert_eq!(second, raised("selection-change", json!({ "selected": [{ "id": 1 }] })));
}

#[test]
fn only_the_answer_to_the_latest_query_shows() {
    let mut table = mount("data-table", json!({ "dataRef": "r", "pageSize": 2 }));
    let (first, query) = table.fetch().unwrap();
    assert_eq!(query, json!({ "ref": "r", "offset": 0, "limit": 2 }));
    table.answer(&first, Ok(json!({ "rows": numbered(0..2), "total": 9 })));

    table.press(NEXT);
    let (overtaken, _) = table.fetch().unwrap();
    table.press("th button");
    let (latest, query) = table.fetch().unwrap();
    let sort = json!({ "key": "id", "descending": false });
    assert_eq!(query, json!({ "ref": "r", "offset": 0, "limit": 2, "sort": sort }));
    assert_eq!(table.texts("td"), ["0", "1"]);
    table.answer(&latest, Ok(json!({ "rows": numbered(7..9), "total": 9 })));
    table.answer(&overtaken, Ok(json!({ "rows": numbered(2..4), "total": 9 })));
    assert_eq!(table.texts("td"), ["7", "8"]);

    table.update(json!({ "dataRef": "other", "pageSize": 2 }));
    assert_eq!(
        table.fetch().unwrap().1,
        json!({ "ref": "other", "offset": 0, "limit": 2, "sort": sort })
    );
}

#[test]
fn a_failed_fetch_says_why_and_can_be_tried_again() {
    let mut table = mount("data-table", json!({ "dataRef": "r" }));
    let (tag, query) = table.fetch().unwrap();
    table.answer(&tag, Err(Code::Unavailable.because("try later")));
    assert_eq!(table.texts("[role=alert]"), ["The data did not load: try later"]);
    assert_eq!(table.fetch(), None);
    table.press(".agui-vacant button");
    assert_eq!(table.fetch(), Some((tag, query)));
}
