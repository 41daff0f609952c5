//! Puts findings into words: the answer, the summary and the details, as Markdown.

use super::{
    findings::{Figure, Findings, Row},
    question::{Focus, Problem},
    words::{Words, exact, percent, thousands},
};
use crate::sales::{Dimension, Grouping, Metric, Orders, Query};

/// Formats whichever of two wordings is in the language of `$words`.
macro_rules! say {
    ($words:expr, $english:literal, $chinese:literal $(,)?) => {
        $words.pick(format!($english), format!($chinese))
    };
}

pub struct Report<'a> {
    pub words: Words,
    pub findings: &'a Findings,
}

impl Report<'_> {
    /// For the transcript. It begins by saying how the question was read.
    pub fn answer(&self) -> String {
        let is_cause = self.findings.plan.focus == Focus::Cause;
        let caveat = self.words.pick(
            "The orders show where a change happened, but not what caused it.",
            "订单数据能说明变化发生在哪里，但无法说明原因。",
        );
        let paragraphs = [
            Some(self.overall()),
            self.extremes(),
            self.movers(),
            is_cause.then(|| caveat.to_owned()),
        ];
        paragraphs.into_iter().flatten().collect::<Vec<_>>().join("\n\n")
    }

    pub fn summary(&self) -> String {
        let Self { words, findings } = self;
        let (metric, scope) = (words.metric(self.metric()), self.scope());
        let total = words.value(self.metric(), findings.total.value);
        let mut text = format!("{metric} · {scope}\n\n### {total}\n\n");
        let mut fact = |name: &str, value: String| text += &format!("- {name} **{value}**\n");
        if let Some(change) = findings.total.change {
            let baseline = words.period(findings.plan.baseline);
            let name = say!(words, "Against {baseline}", "较{baseline}");
            fact(&name, words.change(self.metric(), change));
        }
        if let [highest, .., lowest] = findings.ranked()[..] {
            let names = self.ends(highest, lowest);
            fact(names[0], words.group(highest.0));
            fact(names[1], words.group(lowest.0));
        }
        text
    }

    pub fn details(&self) -> String {
        let (table, formula, sql) = (self.table(), self.formula(), sql(&self.findings.plan.query));
        let orders = thousands(self.findings.totals.orders.into());
        let method = say!(
            self.words,
            "### How it was worked out\n\nFrom the {orders} orders that match, returned ones included:",
            "### 计算方法\n\n基于符合条件的{orders}笔订单（含已退货订单）：",
        );
        let lead = self.words.pick("The same selection, in SQL:", "等价的 SQL 查询：");
        format!("{table}\n{method}\n\n$$\n{formula}\n$$\n\n{lead}\n\n```sql\n{sql}\n```\n")
    }

    fn metric(&self) -> Metric {
        self.findings.plan.query.metric
    }

    /// The period and the filters.
    fn scope(&self) -> String {
        let Query { period, only, .. } = &self.findings.plan.query;
        let (words, period) = (self.words, self.words.period(*period));
        let filters = words.list(only.iter().map(|segment| words.segment(*segment)));
        if only.is_empty() {
            period
        } else {
            say!(words, "{period} ({filters})", "{period}（{filters}）")
        }
    }

    fn overall(&self) -> String {
        let Self { words, findings } = self;
        let (metric, scope) = (words.metric(self.metric()), self.scope());
        let total = words.value(self.metric(), findings.total.value);
        let baseline = words.period(findings.plan.baseline);
        let end = match findings.total.change.map(|change| words.movement(self.metric(), change)) {
            Some(moved) => say!(words, ", {moved} on {baseline}.", "，较{baseline}{moved}。"),
            None if findings.plan.focus != Focus::Level && !findings.has_changes() => say!(
                words,
                ". The data does not cover {baseline}, so I cannot compare.",
                "。数据未覆盖{baseline}，因此无法比较。",
            ),
            None => say!(words, ".", "。"),
        };
        say!(
            words,
            "{metric} for {scope} came to **{total}**{end}",
            "{scope}的{metric}为**{total}**{end}"
        )
    }

    /// The rows that were asked for, or else the highest and the lowest.
    fn extremes(&self) -> Option<String> {
        let Self { words, findings } = self;
        let ranking = findings.plan.ranking.unwrap_or_default();
        let grouping = words.grouping(findings.plan.query.group_by).to_lowercase();
        let [highest, .., lowest] = findings.ranked()[..] else { return None };
        let [top, bottom] = self.ends(highest, lowest).map(str::to_lowercase);
        let mut ends = [(top, self.row(highest)), (bottom, self.row(lowest))];
        if ranking.lowest_first {
            ends.reverse();
        }
        let [(first, first_row), (last, last_row)] = ends;
        if ranking.limit.is_none() {
            return Some(say!(
                words,
                "By {grouping}, the {first} was {first_row} and the {last} was {last_row}.",
                "按{grouping}看，{first}的是{first_row}，{last}的是{last_row}。",
            ));
        }
        let mut text = say!(
            words,
            "By {grouping}, from the {first}:\n",
            "按{grouping}看，{first}的依次是：\n"
        );
        let rows = findings.listed().into_iter().zip(1..);
        text.extend(rows.map(|(row, place)| format!("\n{place}. {}", self.row(row))));
        Some(text)
    }

    /// What to call the first and the last of the ranked rows.
    fn ends(&self, (_, highest): Row, (_, lowest): Row) -> [&'static str; 2] {
        let words = self.words;
        if !self.findings.is_about_change() {
            return words.pick(["Highest", "Lowest"], ["最高", "最低"]);
        }
        let rises = words.pick(["Biggest rise", "Smallest rise"], ["增幅最大", "增幅最小"]);
        let falls = words.pick(["Smallest fall", "Biggest fall"], ["降幅最小", "降幅最大"]);
        let way = |figure: Figure| if figure.change < Some(0.0) { falls } else { rises };
        [way(highest)[0], way(lowest)[1]]
    }

    fn row(&self, (group, figure): Row) -> String {
        let Self { words, findings } = self;
        let (name, value) = (words.group(group), words.value(self.metric(), figure.value));
        let note = match figure.change.filter(|_| findings.is_about_change()) {
            Some(change) => Some(words.movement(self.metric(), change)),
            None => findings
                .share(figure)
                .map(percent)
                .map(|it| say!(words, "{it} of the total", "占{it}")),
        };
        let note = note.map_or_default(|note| say!(words, ", {note}", "，{note}"));
        say!(words, "**{name}** ({value}{note})", "**{name}**（{value}{note}）")
    }

    /// What stands out among the changes.
    fn movers(&self) -> Option<String> {
        let Self { words, findings } = self;
        let [highest, .., lowest] = findings.by_change()[..] else { return None };
        if findings.is_about_change() {
            let (group, moved) = findings.driver()?;
            let (name, amount) = (words.group(group), words.value(self.metric(), moved.abs()));
            let way = if moved < 0.0 {
                words.pick("less", "减少")
            } else {
                words.pick("more", "增加")
            };
            return Some(say!(
                words,
                "**{name}** moved the total most, with {amount} {way}.",
                "对总量影响最大的是**{name}**，{way}了{amount}。",
            ));
        }
        let [highest, lowest] = [highest, lowest].map(|(group, figure)| {
            let moved = words.movement(self.metric(), figure.change.unwrap_or_default());
            let name = words.group(group);
            say!(words, "**{name}** ({moved})", "**{name}**（{moved}）")
        });
        Some(say!(
            words,
            "Against a year earlier, the change runs from {highest} to {lowest}.",
            "与上年同期相比，增幅最高的是{highest}，最低的是{lowest}。",
        ))
    }

    fn table(&self) -> String {
        let Self { words, findings } = self;
        let (metric, has_changes) = (self.metric(), findings.has_changes());
        let line = |name: &str, value: &str, share: &str, change: &str| {
            let cells = [
                Some(name),
                Some(value),
                metric.adds_up().then_some(share),
                has_changes.then_some(change),
            ];
            format!("| {} |\n", cells.into_iter().flatten().collect::<Vec<_>>().join(" | "))
        };
        let grouping = words.grouping(findings.plan.query.group_by);
        let [share, change] = words.pick(["Share", "Change"], ["占比", "变化"]);
        let mut table = line(grouping, words.metric(metric), share, change);
        table += &line(":--", "--:", "--:", "--:");
        for (group, figure) in findings.listed() {
            let share = findings.share(figure).map_or_default(percent);
            let change = figure.change.map_or("–".into(), |change| words.change(metric, change));
            table += &line(&words.group(group), &exact(metric, figure.value), &share, &change);
        }
        table
    }

    /// The metric's definition, in TeX.
    fn formula(&self) -> String {
        let text = |english, chinese| format!("\\text{{{}}}", self.words.pick(english, chinese));
        let (amount, cost) = (text("amount", "金额"), text("cost", "成本"));
        let (orders, returns) = (text("orders", "订单数"), text("returns", "退货数"));
        let definition = match self.metric() {
            Metric::Revenue => format!("\\sum {amount}"),
            Metric::Orders => "\\sum 1".into(),
            Metric::AverageOrder => format!("\\frac{{\\sum {amount}}}{{{orders}}}"),
            Metric::Profit => format!("\\sum ({amount} - {cost})"),
            Metric::Margin => format!("\\frac{{\\sum ({amount} - {cost})}}{{\\sum {amount}}}"),
            Metric::ReturnRate => format!("\\frac{{{returns}}}{{{orders}}}"),
        };
        format!("\\text{{{}}} = {definition}", self.words.metric(self.metric()))
    }
}

fn sql(query: &Query) -> String {
    let column = |grouping| Words(agui_view::Language::English).grouping(grouping).to_lowercase();
    let value = match query.metric {
        Metric::Revenue => "SUM(amount)",
        Metric::Orders => "COUNT(*)",
        Metric::AverageOrder => "AVG(amount)",
        Metric::Profit => "SUM(amount - cost)",
        Metric::Margin => "SUM(amount - cost) / SUM(amount)",
        Metric::ReturnRate => "AVG(returned)",
    };
    let (group, from, to) = (column(query.group_by), query.period.from, query.period.to);
    let mut sql =
        format!("SELECT {group},\n  {value}\nFROM orders\nWHERE month BETWEEN '{from}' AND '{to}'");
    for dimension in Dimension::ALL {
        let names: Vec<_> = query.only_in(dimension).map(|it| format!("'{it:?}'")).collect();
        if !names.is_empty() {
            sql +=
                &format!("\n  AND {} IN ({})", column(Grouping::By(dimension)), names.join(", "));
        }
    }
    format!("{sql}\nGROUP BY {group};")
}

/// Names the words that were not understood. They are the user's, so this is not for Markdown.
pub fn ignored(words: Words, ignored: &[String]) -> String {
    let list = words.list(ignored.iter().map(|word| format!("“{word}”")));
    say!(
        words,
        "I left out what my rules could not use: {list}.",
        "已忽略规则无法处理的内容：{list}。"
    )
}

/// Says why there is no answer, and what can be asked.
pub fn help(words: Words, problem: Problem) -> String {
    let names =
        |dimension: Dimension| words.list(dimension.segments().iter().map(|it| words.segment(*it)));
    let [regions, categories, channels] = Dimension::ALL.map(names);
    let period = words.period(Orders::PERIOD);
    let reason = match problem {
        Problem::Unclear => words.pick("I did not understand that.", "我没有理解这个问题。"),
        Problem::TooLong => words.pick("That is too long for me.", "这个问题太长了。"),
        Problem::NoData => words.pick("There are no orders for that.", "没有符合条件的订单。"),
    };
    say!(
        words,
        "{reason} I follow simple rules, and can give rankings, comparisons and trends for these:\n\n\
         - **Metrics:** revenue, orders, average order value, profit, margin, return rate\n\
         - **Regions:** {regions}\n- **Categories:** {categories}\n- **Channels:** {channels}\n\
         - **Periods:** any month, quarter or year from {period}\n\n\
         Try “Top 3 categories by profit in Q4”.",
        "{reason}我按简单的规则工作，可以对以下内容做排名、对比和趋势分析：\n\n\
         - **指标**：销售额、订单量、客单价、利润、利润率、退货率\n\
         - **地区**：{regions}\n- **品类**：{categories}\n- **渠道**：{channels}\n\
         - **时间**：{period}的任意月份、季度或年份\n\n\
         试试“第四季度利润最高的三个品类”。",
    )
}

#[cfg(test)]
mod tests;
