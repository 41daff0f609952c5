//! Names and numbers, in English and in Chinese, as Markdown.

use agui_view::Language;

use crate::sales::{Dimension, Group, Grouping, Metric, Month, Period, Segment};

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// Writes things in one language.
#[derive(Clone, Copy)]
pub struct Words(pub Language);

impl Words {
    pub fn pick<T>(self, english: T, chinese: T) -> T {
        self.0.pick(english, chinese)
    }

    pub fn list(self, items: impl Iterator<Item = String>) -> String {
        items.collect::<Vec<_>>().join(self.pick(", ", "、"))
    }

    pub fn metric(self, metric: Metric) -> &'static str {
        match metric {
            Metric::Revenue => self.pick("Revenue", "销售额"),
            Metric::Orders => self.pick("Orders", "订单量"),
            Metric::AverageOrder => self.pick("Average order value", "客单价"),
            Metric::Profit => self.pick("Profit", "利润"),
            Metric::Margin => self.pick("Margin", "利润率"),
            Metric::ReturnRate => self.pick("Return rate", "退货率"),
        }
    }

    pub fn grouping(self, grouping: Grouping) -> &'static str {
        match grouping {
            Grouping::Month => self.pick("Month", "月份"),
            Grouping::Quarter => self.pick("Quarter", "季度"),
            Grouping::Year => self.pick("Year", "年份"),
            Grouping::By(Dimension::Region) => self.pick("Region", "地区"),
            Grouping::By(Dimension::Category) => self.pick("Category", "品类"),
            Grouping::By(Dimension::Channel) => self.pick("Channel", "渠道"),
        }
    }

    pub fn group(self, group: Group) -> String {
        match group {
            Group::Segment(segment) => self.segment(segment),
            Group::Period(period) => self.period(period),
        }
    }

    pub fn segment(self, segment: Segment) -> String {
        let chinese = match segment {
            Segment::North => "华北",
            Segment::South => "华南",
            Segment::East => "华东",
            Segment::West => "西部",
            Segment::Central => "华中",
            Segment::Electronics => "数码",
            Segment::Home => "家居",
            Segment::Apparel => "服饰",
            Segment::Outdoor => "户外",
            Segment::Beauty => "美妆",
            Segment::Grocery => "食品",
            Segment::Web => "官网",
            Segment::App => "移动端",
            Segment::Stores => "门店",
            Segment::Marketplace => "电商平台",
        };
        self.pick(format!("{segment:?}"), chinese.into())
    }

    pub fn period(self, period: Period) -> String {
        let Period { from, to } = period;
        let (year, quarter) = (from.year(), from.number() / 3 + 1);
        if period == from.span(12) {
            self.pick(year.to_string(), format!("{year}年"))
        } else if period == from.span(3) {
            self.pick(format!("Q{quarter} {year}"), format!("{year}年第{quarter}季度"))
        } else if from == to {
            self.month(from)
        } else {
            [self.month(from), self.month(to)].join(self.pick(" to ", "至"))
        }
    }

    fn month(self, month: Month) -> String {
        let (year, number) = (month.year(), month.number());
        self.pick(format!("{} {year}", MONTHS[number as usize - 1]), format!("{year}年{number}月"))
    }

    /// A value for a sentence, where large sums are rounded.
    pub fn value(self, metric: Metric, value: f64) -> String {
        match (metric, self.0) {
            (Metric::Revenue | Metric::Profit, Language::English) if value >= 1e6 => {
                format!("\\${:.2}M", value / 1e6)
            }
            (Metric::Revenue | Metric::Profit, Language::Chinese) if value >= 1e4 => {
                format!("{:.1}万美元", value / 1e4)
            }
            (Metric::Revenue | Metric::Profit | Metric::AverageOrder, Language::Chinese) => {
                format!("{value:.2}美元")
            }
            _ => exact(metric, value),
        }
    }

    /// A change with its sign, for a table.
    pub fn change(self, metric: Metric, change: f64) -> String {
        format!("{}{}", if change < 0.0 { '−' } else { '+' }, self.distance(metric, change))
    }

    /// A change as in "up 4.2%".
    pub fn movement(self, metric: Metric, change: f64) -> String {
        if change.abs() < 0.0005 {
            return self.pick("flat", "持平").into();
        }
        let way =
            if change < 0.0 { self.pick("down ", "下降") } else { self.pick("up ", "上升") };
        format!("{way}{}", self.distance(metric, change))
    }

    fn distance(self, metric: Metric, change: f64) -> String {
        let unit = if metric.is_percentage() { self.pick(" points", "个百分点") } else { "%" };
        format!("{:.1}{unit}", change.abs() * 100.0)
    }
}

/// A value for a table. The dollar sign is escaped, since two of them could enclose a formula.
pub fn exact(metric: Metric, value: f64) -> String {
    match metric {
        Metric::Revenue | Metric::Profit => format!("\\${}", thousands(value)),
        Metric::Orders => thousands(value),
        Metric::AverageOrder => format!("\\${value:.2}"),
        Metric::Margin | Metric::ReturnRate => percent(value),
    }
}

pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", fraction * 100.0)
}

pub fn thousands(value: f64) -> String {
    let mut digits = format!("{:.0}", value.abs());
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    if value < 0.0 { format!("−{digits}") } else { digits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_each_language_writes_them() {
        let written = [0.0, 999.4, 999.5, 123_456.0, -1_234_567.0].map(thousands);
        assert_eq!(written, ["0", "999", "1,000", "123,456", "−1,234,567"]);
        assert_eq!(Words(Language::English).value(Metric::Profit, 1_234_567.0), "\\$1.23M");
        assert_eq!(Words(Language::Chinese).value(Metric::Profit, 1_234_567.0), "123.5万美元");
    }
}
