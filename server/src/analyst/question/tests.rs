use super::*;

/// The plan for the last of some questions, which are divided by ` / `, in one line.
fn plan(conversation: &str) -> String {
    let Plan { query, baseline, focus, ranking } = match reading(conversation).plan {
        Ok(plan) => plan,
        Err(problem) => return format!("{problem:?}"),
    };
    let Query { metric, group_by, period, only } = query;
    let mut line = format!("{metric:?} {group_by:?} {}..{}", period.from, period.to);
    if baseline != period.plus(-12) {
        line += &format!(" vs {}..{}", baseline.from, baseline.to);
    }
    line.extend(only.iter().map(|segment| format!(" {segment:?}")));
    if focus != Focus::Level {
        line += &format!(" {focus:?}");
    }
    if let Some(Ranking { lowest_first, limit }) = ranking {
        line += if lowest_first { " bottom" } else { " top" };
        line.extend(limit.map(|limit| limit.to_string()));
    }
    line
}

fn reading(conversation: &str) -> Reading {
    let mut earlier: Vec<_> = conversation.split(" / ").map(String::from).collect();
    read(&earlier.pop().unwrap(), &earlier)
}

#[track_caller]
fn check(expected: &str, wordings: &[&str]) {
    for wording in wordings {
        assert_eq!(plan(wording), expected, "{wording}");
    }
}

#[test]
fn metrics_and_groupings() {
    check(
        "Revenue By(Region) 2026-01..2026-12",
        &["Sales", "revenue by region?", "各地区的销售额"],
    );
    check("Margin By(Channel) 2026-01..2026-12", &["Profit margin per channel", "按渠道看毛利率"]);
    check(
        "Orders Month 2025-01..2026-12",
        &["Monthly orders", "orders over time", "每月订单量走势"],
    );
    check("Profit Quarter 2025-01..2026-12", &["profit trend by quarter", "利润的季度趋势"]);
}

#[test]
fn case_width_and_spacing_make_no_difference() {
    let wordings = [
        "top 3 categories in q2 2025",
        "\u{feff}  TOP3\r\n Categories, 2025Q2 ",
        "ｔｏｐ　３ categories in Ｑ２ ２０２５？",
        "２０２５年第２季度前３名品类",
        "2025 年第 2 季度最好的三个品类",
    ];
    check("Revenue By(Category) 2025-04..2025-06 top3", &wordings);
}

#[test]
fn periods() {
    let sales = |period| format!("Revenue By(Region) {period}");
    check(&sales("2025-11..2025-11"), &["sales in Nov 2025", "sales 2025-11", "去年十一月份收入"]);
    check(&sales("2025-03..2025-06"), &["sales from March to June 2025", "2025年3到6月的收入"]);
    check(&sales("2025-11..2026-02"), &["sales November to February", "2025年11月至2月收入"]);
    check(
        &sales("2026-07..2026-12"),
        &["sales in the last six months", "sales since July", "下半年收入"],
    );
    check(
        &sales("2025-01..2026-12"),
        &["sales in the past 5 years", "sales 2025-2026", "近两年收入"],
    );
    check("NoData", &["revenue in 2019", "2030年的收入"]);
}

#[test]
fn filters() {
    check(
        "Revenue By(Channel) 2026-01..2026-12 North Beauty",
        &["Beauty sales in the North region", "华北地区美妆的销售额"],
    );
    check(
        "Orders By(Channel) 2026-01..2026-12 Web App",
        &["orders, app vs web in 2026", "对比官网和App的订单量"],
    );
    check(
        "Revenue By(Region) 2026-01..2026-12 East West Central",
        &["sales except North and South", "除了华北和华南的收入"],
    );
}

#[test]
fn comparisons() {
    check(
        "Revenue By(Region) 2026-01..2026-12 Change",
        &["Compare 2025 to 2026", "sales vs last year", "收入同比"],
    );
    check(
        "Revenue By(Region) 2026-07..2026-09 Change",
        &["Q3 sales vs last year", "三季度收入和去年相比"],
    );
    check(
        "Revenue By(Region) 2025-04..2025-06 vs 2025-01..2025-03 Change",
        &["Q1 vs Q2 2025", "对比2025年一季度和二季度"],
    );
    check(
        "Revenue By(Channel) 2026-01..2026-12 Change top",
        &["Which channel grew fastest?", "哪个渠道增长最快？"],
    );
    check(
        "Revenue By(Region) 2026-06..2026-06 Cause bottom",
        &["Why did revenue dip in June 2026?", "2026 年 6 月收入为什么下滑？"],
    );
}

#[test]
fn a_follow_up_keeps_what_it_does_not_change() {
    check(
        "Profit Month 2025-01..2025-12 North",
        &[
            "monthly profit in 2025 / and in the North?",
            "monthly profit in the South / hello / 2025? / North",
            "2025年每月利润 / 那华北呢？",
        ],
    );
    check(
        "Orders By(Category) 2025-04..2025-06 East",
        &["orders by region in 2025 / East / and Q2?"],
    );
    check(
        "Orders By(Region) 2026-01..2026-12",
        &["profit in the North in 2025 / orders by region"],
    );
}

#[test]
fn what_is_not_understood_is_not_guessed() {
    check(
        "Unclear",
        &["hello", "?", "What is the weather in the North?", "华北天气怎么样", "Q1, Q2 and Q3"],
    );
    check("TooLong", &[&"sales ".repeat(100)]);
    assert_eq!(
        reading("revenue and profit in Paris last week").ignored,
        ["profit", "paris", "last", "week"]
    );
    assert_eq!(reading("上海的销售额").ignored, ["上海"]);
    assert_eq!(reading("sales except in June").ignored, ["except"]);
}

#[test]
fn the_language_is_that_of_the_last_question_that_has_one() {
    assert_eq!(reading("sales / App 的收入").language, Language::Chinese);
    assert_eq!(reading("收入 / Q3?").language, Language::Chinese);
    assert_eq!(reading("收入 / and profit?").language, Language::English);
}

#[test]
fn every_suggested_question_is_understood_in_full() {
    for language in [Language::English, Language::Chinese] {
        for question in app::suggestions(language) {
            let reading = reading(question);
            assert!(reading.plan.is_ok() && reading.ignored.is_empty(), "{question}: {reading:?}");
            assert_eq!(reading.language, language);
        }
    }
}
