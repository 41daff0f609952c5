//! Each figure here is worked out from the six orders of `Orders::sample`.

use super::*;
use crate::analyst::question;

fn explorer(text: &str) -> Explorer {
    let reading = question::read(text, &[]);
    Explorer::new(Words(reading.language), &reading.plan.unwrap().query)
}

fn page(explorer: &Explorer, sort: Value) -> Rows {
    let reference = &explorer.table().unwrap()["dataRef"];
    let query = json!({ "ref": reference, "offset": 1, "limit": 2, "sort": sort });
    let query = serde_json::from_value(query).unwrap();
    Explorer::from_reference(reference).unwrap().rows(&Orders::sample(), &query)
}

#[test]
fn a_range_of_months_is_charted_by_day_and_totalled_again() {
    let (mut explorer, orders) = (explorer("revenue by region"), Orders::sample());
    let april = json!({ "date": "Apr 2026", "North": 0.0, "South": 300.0, "East": 200.0 });
    assert_eq!(explorer.chart(&orders)["data"][3], april);

    explorer.select(&json!({ "from": "Feb 2026", "to": "Mar 2026" }));
    let RangeSummary { range, total, reset } = explorer.summary(&orders);
    assert_eq!((&*range, &*total, reset.is_some()), ("2026-02-01 – 2026-03-31", "$500", true));
    assert_eq!(explorer.chart(&orders)["data"][8], json!({ "date": "2026-02-09", "North": 100.0 }));
    assert_eq!(page(&explorer, Value::Null).total, 2);

    explorer.select(&Value::Null);
    assert_eq!(explorer.summary(&orders).total, "$1,000");
}

#[test]
fn a_range_that_is_not_on_the_chart_changes_nothing() {
    let mut explorer = explorer("revenue by region");
    for range in [json!({ "from": "Mar 2026", "to": "Jan 2026" }), json!({ "from": 7, "to": [] })] {
        explorer.select(&range);
        assert_eq!(explorer.range, None);
    }
}

#[test]
fn a_month_with_no_orders_has_no_margin() {
    let chart = explorer("2026年每月的利润率").chart(&Orders::sample());
    assert_eq!(chart["data"][0], json!({ "date": "2026年1月", "利润率": null }));
    assert_eq!(chart["data"][1]["利润率"], 40.0);
}

#[test]
fn orders_are_sorted_before_they_are_paged() {
    let Rows { rows, total } =
        page(&explorer("revenue"), json!({ "key": "amount", "descending": true }));
    assert_eq!((&rows[0]["amount"], &rows[1]["amount"], total), (&json!(300.0), &json!(200.0), 4));
}
