//! The words that the analyst knows, and how a question is cut into them.

use self::Term::*;
use crate::sales::{Dimension::*, Grouping, Metric::*, Segment::*};

/// What a word or a phrase means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Term {
    Measure(crate::sales::Metric),
    Split(Grouping),
    Only(crate::sales::Segment),
    Except,
    /// A part of a year: its first month, and its length.
    Months(i32, i32),
    /// The same, in the last year of the data.
    Latest(i32, i32),
    YearsAgo(i32),
    Recent,
    Since,
    To,
    And,
    Number(i32),
    Highest,
    Lowest,
    Compare,
    Versus,
    Growth,
    Decline,
    Why,
    FollowUp,
    Filler,
    Unknown,
}

/// Spellings are divided by `|`. The longest one that fits wins.
#[rustfmt::skip]
const VOCABULARY: &[(Term, &str)] = &[
    (Measure(Revenue), "revenue|revenues|sales|sales revenue|turnover|income|sell|sells|selling|sold|销售额|销售收入|销售|营收|营业额|收入|业绩|卖"),
    (Measure(Orders), "orders|order count|order volume|volume|订单量|订单数量|订单数|订单|单量"),
    (Measure(AverageOrder), "average order value|average order size|average order|order value|aov|客单价|平均订单金额"),
    (Measure(Profit), "profit|profits|gross profit|profitable|利润|毛利|毛利润|赚钱"),
    (Measure(Margin), "margin|margins|profit margin|profit margins|gross margin|利润率|毛利率"),
    (Measure(ReturnRate), "return rate|return rates|returns|returned|orders were returned|refunds|退货率|退货|退款率"),
    (Split(Grouping::By(Region)), "region|regions|regional|area|areas|where|地区|区域|大区|哪里"),
    (Split(Grouping::By(Category)), "category|categories|product category|product categories|品类|类别|类目|分类"),
    (Split(Grouping::By(Channel)), "channel|channels|sales channel|sales channels|渠道|销售渠道"),
    (Split(Grouping::Month), "month|months|monthly|trend|trends|over time|seasonal|when|月|个月|月份|月度|趋势|走势"),
    (Split(Grouping::Quarter), "quarter|quarters|quarterly|季度|个季度"),
    (Split(Grouping::Year), "years|yearly|annual|by year|per year|each year|which year|按年|每年|年度|哪年|哪一年"),
    (Only(North), "north|northern|华北|北部|北方|北区"),
    (Only(South), "south|southern|华南|南部|南方|南区"),
    (Only(East), "east|eastern|华东|东部|东区"),
    (Only(West), "west|western|华西|西部|西区"),
    (Only(Central), "central|华中|中部"),
    (Only(Electronics), "electronics|电子产品|电子|数码"),
    (Only(Home), "home|home goods|家居"),
    (Only(Apparel), "apparel|clothing|clothes|服装|服饰"),
    (Only(Outdoor), "outdoor|outdoors|户外"),
    (Only(Beauty), "beauty|cosmetics|美妆|化妆品"),
    (Only(Grocery), "grocery|groceries|food|食品"),
    (Only(Web), "web|website|官网|网站"),
    (Only(App), "app|mobile|mobile app|移动端"),
    (Only(Stores), "store|stores|in-store|门店|线下"),
    (Only(Marketplace), "marketplace|marketplaces|电商平台|第三方平台"),
    (Except, "except|excluding|without|outside|not|除了|除去|不含|不包括|不算|排除"),
    (Months(1, 1), "january|jan|1月|01月|一月"),
    (Months(2, 1), "february|feb|2月|02月|二月"),
    (Months(3, 1), "march|mar|3月|03月|三月"),
    (Months(4, 1), "april|apr|4月|04月|四月"),
    (Months(5, 1), "may|5月|05月|五月"),
    (Months(6, 1), "june|jun|6月|06月|六月"),
    (Months(7, 1), "july|jul|7月|07月|七月"),
    (Months(8, 1), "august|aug|8月|08月|八月"),
    (Months(9, 1), "september|sept|sep|9月|09月|九月"),
    (Months(10, 1), "october|oct|10月|十月"),
    (Months(11, 1), "november|nov|11月|十一月"),
    (Months(12, 1), "december|dec|12月|十二月"),
    (Months(1, 3), "q1|first quarter|1季度|一季度"),
    (Months(4, 3), "q2|second quarter|2季度|二季度"),
    (Months(7, 3), "q3|third quarter|3季度|三季度"),
    (Months(10, 3), "q4|fourth quarter|4季度|四季度"),
    (Months(1, 6), "h1|first half|上半年"),
    (Months(7, 6), "h2|second half|下半年"),
    (Months(1, 9), "前三季度|前三个季度"),
    (Latest(12, 1), "this month|本月|这个月"),
    (Latest(11, 1), "last month|上月|上个月"),
    (Latest(10, 3), "this quarter|本季度|这个季度"),
    (Latest(7, 3), "last quarter|上季度|上个季度"),
    (Latest(7, 6), "最近半年|近半年"),
    (Latest(-11, 24), "all time|both years|最近两年|过去两年|近两年|两年"),
    (YearsAgo(0), "this year|past year|今年|最近一年|过去一年|近一年"),
    (YearsAgo(1), "last year|去年"),
    (Recent, "last|past|latest|最近|过去|近"),
    (Since, "since|以来"),
    (To, "to|through|until|-|–|~|到|至"),
    (And, "and|with|or|和|与|跟|及"),
    (Number(1), "one|一"), (Number(2), "two|二|两"), (Number(3), "three|三"), (Number(4), "four|四"),
    (Number(5), "five|五"), (Number(6), "six|六"), (Number(7), "seven|七"), (Number(8), "eight|八"),
    (Number(9), "nine|九"), (Number(10), "ten|十"), (Number(11), "eleven|十一"), (Number(12), "twelve|十二"),
    (Highest, "top|best|best-selling|highest|most|largest|biggest|fastest|peak|rank|前|最高|最好|最多|最大|最快|最|排名|排行"),
    (Lowest, "bottom|worst|lowest|least|fewest|smallest|slowest|weakest|后|倒数|最低|最差|最少|最小|最慢"),
    (Compare, "compare|comparison|between|对比|比较"),
    (Versus, "vs|versus|against|compared|than|相比|比"),
    (Growth, "growth|grow|grew|growing|grown|increase|rise|rose|change|changed|yoy|year over year|year-over-year|year on year|增长|增速|上升|变化|同比|去年同期"),
    (Decline, "decline|declined|declining|drop|dropped|dip|dipped|fall|fell|shrank|shrinking|下降|下滑|减少"),
    (Why, "why|happened|explain|为什么|为何|原因"),
    (FollowUp, "what about|how about|instead|same|now|那|那么|呢|换成|改成|再看"),
    (Filler, "a|an|the|of|in|on|at|for|from|by|per|each|every|across|during|over|is|are|was|were|be|do|does|did|doing|has|have|had|get|make|made|go|it|its|s|that|this|there|our|we|us|i|me|my|you|can|could|may i|please|show|tell|give|list|see|want|what|which|how|much|many|number|total|overall|all|only|just|about|year|break down|breakdown|split|perform|performed|performing|performance|look|like"),
    (Filler, "的|了|吗|啊|是|有|在|从|按|按照|各|各个|每|每个|个|名|第|份|年|全年|总|总共|一共|所有|全部|哪|哪个|哪些|哪一个|什么|多少|怎么样|怎样|如何|情况|表现|数据|请|请问|帮|我|我们|给|看|看看|只|查|查询|一下|显示|列出|统计|分析|告诉|分|分别|得|会|之外|以外|之间"),
];

/// Lower case, with full-width letters, digits and signs as ASCII, and single spaces.
pub fn normalize(text: &str) -> String {
    let narrow = |c: char| match c {
        '！'..='～' => char::from((u32::from(c) - 0xFEE0) as u8),
        _ => c,
    };
    let text: String = text.chars().map(narrow).flat_map(char::to_lowercase).collect();
    let mut spaced = String::new();
    for word in text.split_whitespace() {
        // Chinese may have a space around a number, as in "6 月", which divides nothing.
        if spaced.ends_with(|c| !is_han(c)) && !word.starts_with(is_han) {
            spaced.push(' ');
        }
        spaced.push_str(word);
    }
    spaced
}

/// Cuts normalized text into terms, each with its spelling. Fillers and signs are left out.
pub fn terms(text: &str) -> Vec<(Term, &str)> {
    let mut terms = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let (term, length) = known(rest).unwrap_or_else(|| unlisted(rest));
        if term != Filler {
            terms.push((term, &rest[..length]));
        }
        rest = &rest[length..];
    }
    terms
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{9fff}')
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() && !is_han(c)
}

/// The listed term that `text` starts with, and its length.
fn known(text: &str) -> Option<(Term, usize)> {
    let fits = |spelling: &&str| {
        let goes_on = |after: &str, kind: fn(char) -> bool| {
            spelling.ends_with(kind) && after.starts_with(kind)
        };
        text.strip_prefix(spelling)
            .is_some_and(|after| !goes_on(after, is_letter) && !goes_on(after, char::is_numeric))
    };
    let fitting = VOCABULARY.iter().flat_map(|&(term, spellings)| {
        spellings.split('|').filter(fits).map(move |spelling| (term, spelling.len()))
    });
    fitting.max_by_key(|&(_, length)| length)
}

/// The number, unknown word or sign that `text` starts with, and its length.
fn unlisted(text: &str) -> (Term, usize) {
    let run = |belongs: &dyn Fn(usize, char) -> bool| {
        text.char_indices().find(|&(at, c)| !belongs(at, c)).map_or(text.len(), |(at, _)| at)
    };
    if text.starts_with(char::is_numeric) {
        let length = run(&|_, c| c.is_numeric());
        (text[..length].parse::<u16>().map_or(Unknown, |number| Number(number.into())), length)
    } else if text.starts_with(is_letter) {
        (Unknown, run(&|_, c| is_letter(c)))
    } else if text.starts_with(is_han) {
        (Unknown, run(&|at, c| is_han(c) && known(&text[at..]).is_none()))
    } else {
        (Filler, run(&|at, _| at == 0))
    }
}
