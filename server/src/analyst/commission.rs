//! A report to order: a form for its settings, and approval before it is saved.
//!
//! All that a later step needs is in the stream, so an answer that comes after a restart, to
//! [`Analyst::resume`], carries on where the run left off.

use agui_gateway::{AgentError, Ui, UserEvent};
use agui_view::Language;
use app::SAVED;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Analyst,
    findings::Findings,
    question::{Focus, Plan},
    report::Report,
    words::Words,
};
use crate::sales::{Dimension, Grouping, Metric, Orders, Period, Query};

const SETTINGS: &str = "report-";
const APPROVAL: &str = "save-";
const METRICS: [Metric; 6] = [
    Metric::Revenue,
    Metric::Orders,
    Metric::AverageOrder,
    Metric::Profit,
    Metric::Margin,
    Metric::ReturnRate,
];
const GROUPINGS: [Grouping; 5] = [
    Grouping::By(Dimension::Region),
    Grouping::By(Dimension::Category),
    Grouping::By(Dimension::Channel),
    Grouping::Month,
    Grouping::Quarter,
];

/// The form's answer. Each choice is a place in its list, which the schema keeps in range.
#[derive(Deserialize)]
struct Settings {
    language: Language,
    title: String,
    metric: usize,
    grouping: usize,
    from: i32,
    to: i32,
    #[serde(default)]
    regions: Vec<usize>,
}

/// Whether a question asks for a report.
pub fn is_wanted(question: &str) -> bool {
    let mut words = question.split(|c: char| !c.is_ascii_alphabetic());
    words.any(|word| word.eq_ignore_ascii_case("report")) || question.contains("报告")
}

/// Whether an event answers one of the questions here.
pub fn is_answer(event: &UserEvent) -> bool {
    event.block_id.starts_with(SETTINGS) || event.block_id.starts_with(APPROVAL)
}

impl Analyst {
    /// `turn` tells this report from the others in the conversation.
    pub(super) async fn commission(
        &self,
        ui: &Ui,
        words: Words,
        turn: usize,
    ) -> Result<(), AgentError> {
        let id = format!("{SETTINGS}{turn}");
        let mut form = ui.transcript().block(&id).ask_with::<Settings>(schema(words));
        let settings = loop {
            let settings = form.answer().await?;
            match settings.objection() {
                Some((field, message)) => form.reject(field, message),
                None => break settings,
            }
        };
        self.propose(ui, &id, &settings).await
    }

    pub(super) async fn resume(&self, ui: &Ui, event: &UserEvent) -> Result<(), AgentError> {
        if let Some(id) = event.block_id.strip_prefix(APPROVAL) {
            let settings = ui.transcript().block(id).answer()?;
            self.conclude(ui, id, &settings, event.data["approved"] == true);
            return Ok(());
        }
        let settings: Settings = event.parse()?;
        match settings.objection() {
            Some(error) => Ok(ui.transcript().block(&event.block_id).reject(&[error])?),
            None => self.propose(ui, &event.block_id, &settings).await,
        }
    }

    async fn propose(&self, ui: &Ui, id: &str, settings: &Settings) -> Result<(), AgentError> {
        let (words, title) = (Words(settings.language), &settings.title);
        let findings = self.investigate(ui, settings.plan()).map_err(|_| "no orders match")?;
        self.present(ui, Report { words, findings: &findings }).await?;
        let question = words.pick(format!("Save “{title}”?"), format!("保存“{title}”吗？"));
        let approved = ui.transcript().block(&[APPROVAL, id].concat()).approve(&question).await?;
        self.conclude(ui, id, settings, approved);
        Ok(())
    }

    fn conclude(&self, ui: &Ui, id: &str, settings: &Settings, approved: bool) {
        let words = Words(settings.language);
        if !approved {
            return ui.markdown(words.pick("I have not saved it.", "报告未保存。"));
        }
        let Ok(findings) = Findings::gather(settings.plan(), |query| self.orders.query(query))
        else {
            return ui.markdown(words.pick("No orders match.", "没有符合条件的订单。"));
        };
        // Written by id, a report is saved once even if its approval is delivered twice.
        let saved = ui.slot(SAVED).replace();
        saved.clone().block(&format!("{id}-title")).text(&settings.title);
        saved.block(id).markdown(Report { words, findings: &findings }.answer());
        ui.markdown(words.pick("It is now under Saved reports.", "已加入“已保存的报告”。"));
    }
}

impl Settings {
    /// What a schema cannot say.
    fn objection(&self) -> Option<(&'static str, &'static str)> {
        let message =
            self.language.pick("Choose the first month or a later one.", "不能早于起始月份。");
        (self.to < self.from).then_some(("/to", message))
    }

    fn plan(&self) -> Plan {
        let first = Orders::PERIOD.from;
        let period = Period { from: first.plus(self.from), to: first.plus(self.to) };
        let only = self.regions.iter().map(|at| Dimension::Region.segments()[*at]).collect();
        let (metric, group_by) = (METRICS[self.metric], GROUPINGS[self.grouping]);
        let query = Query { metric, group_by, period, only };
        Plan { query, baseline: period.plus(-12), focus: Focus::Level, ranking: None }
    }
}

/// Written out, where `ui.ask::<T>()` would derive it, because its titles follow the language.
fn schema(words: Words) -> Value {
    let choice = |title: &str, names: Vec<String>, default: usize| {
        let places = Vec::from_iter(0..names.len());
        json!({ "title": title, "enum": places, "enumNames": names, "default": default })
    };
    let Period { from, to } = Orders::PERIOD;
    let months = (0..).map(|later| from.plus(later)).take_while(|month| *month <= to);
    let months: Vec<_> = months.map(|month| words.period(month.span(1))).collect();
    let regions = Dimension::Region.segments().iter().map(|it| words.segment(*it)).collect();
    json!({
        "title": words.pick("Report settings", "报告设置"),
        "x-submit": words.pick("Make the report", "生成报告"),
        "required": ["language", "title", "metric", "grouping", "from", "to"],
        "properties": {
            "language": { "const": words.0 },
            "title": { "title": words.pick("Title", "标题"), "type": "string", "maxLength": 80 },
            "metric": choice(
                words.pick("Metric", "指标"),
                METRICS.map(|it| words.metric(it).into()).into(),
                0,
            ),
            "grouping": choice(
                words.pick("Rows", "分组"),
                GROUPINGS.map(|it| words.grouping(it).into()).into(),
                0,
            ),
            "from": choice(words.pick("First month", "起始月份"), months.clone(), months.len() - 12),
            "to": choice(words.pick("Last month", "结束月份"), months.clone(), months.len() - 1),
            "regions": {
                "title": words.pick("Regions", "地区"),
                "description": words.pick("With none ticked, all count.", "不勾选则包含全部地区。"),
                "type": "array",
                "uniqueItems": true,
                "items": choice("", regions, 0),
            },
        },
    })
}
