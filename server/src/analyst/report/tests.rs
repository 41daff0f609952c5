//! Each figure here is worked out from the six orders of `Orders::sample`.

use super::*;
use crate::analyst::question;

/// The answer, the summary and the details.
fn report(orders: &Orders, text: &str) -> [String; 3] {
    let reading = question::read(text, &[]);
    let plan = reading.plan.unwrap();
    let baseline = plan.baseline_query().map_or_default(|query| orders.query(&query));
    let table = orders.query(&plan.query);
    let findings = Findings::new(plan, &table, &baseline);
    let report = Report { words: Words(reading.language), findings: &findings };
    [report.answer(), report.summary(), report.details()].map(|text| text.replace("\\$", "$"))
}

fn sample(text: &str) -> [String; 3] {
    report(&Orders::sample(), text)
}

#[track_caller]
fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

#[test]
fn a_breakdown_has_shares_and_changes() {
    let [answer, summary, details] = sample("revenue by region");
    assert_says(&answer, "Revenue for 2026 came to **$1,000**, up 25.0% on 2025.");
    assert_says(&answer, "the highest was **North** ($500, 50.0% of the total)");
    assert_says(
        &summary,
        "### $1,000\n\n- Against 2025 **+25.0%**\n- Highest **North**\n- Lowest **East**",
    );
    assert_says(
        &details,
        "| North | $500 | 50.0% | +150.0% |\n| South | $300 | 30.0% | −50.0% |\n| East | $200 | 20.0% | – |",
    );
}

#[test]
fn a_ranking_is_cut_to_length_but_its_total_is_not() {
    let [answer, _, details] = sample("bottom 2 regions by profit");
    assert_says(&answer, "**$500**");
    assert!(
        answer.contains("1. **East** ($50, 10.0% of the total)\n2. **South** ($150,"),
        "{answer}"
    );
    assert!(!details.contains("| North"));
}

#[test]
fn a_percentage_changes_by_points_and_has_no_shares() {
    let [answer, _, details] = sample("margin by region");
    assert_says(&answer, "**50.0%**, flat on 2025.");
    assert_says(&details, "| North | 60.0% | +10.0 points |");
}

#[test]
fn a_trend_compares_each_month_with_the_same_one_a_year_earlier() {
    let [answer, _, details] = sample("monthly revenue");
    assert_says(&answer, "came to **$1,800**.");
    assert_says(&details, "| Apr 2025 | $600 | 33.3% | – |\n| Feb 2026 | $100 | 5.6% | −50.0% |");
}

#[test]
fn a_comparison_that_the_data_cannot_support_says_so() {
    assert_says(&sample("revenue growth in 2025")[0], "does not cover 2024, so I cannot compare");
    assert_says(&sample("growth in the last 18 months")[0], "so I cannot compare");
}

#[test]
fn a_question_in_chinese_is_answered_in_chinese() {
    let [answer, _, details] = sample("华北各品类的订单量");
    assert_says(&answer, "2026年（华北）的订单量为**2**，较2025年上升100.0%。");
    assert_says(&details, "  AND region IN ('North')\nGROUP BY category;");
}

#[test]
fn the_dip_in_the_generated_data_is_found_and_traced_to_its_region() {
    let orders = Orders::generate();
    assert_says(&report(&orders, "monthly revenue")[0], "to **Jun 2026** (down");
    let [answer, ..] = report(&orders, "Why did revenue dip in June 2026?");
    assert_says(&answer, "the biggest fall was **South**");
    assert_says(&answer, "**South** moved the total most");
}
