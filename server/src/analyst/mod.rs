//! A sales analyst that needs no model: it reads a question by rules, and computes the answer.

mod commission;
mod explorer;
mod findings;
mod model;
mod question;
mod report;
mod words;

use std::time::Duration;

use agui_gateway::{Agent, AgentError, DataQuery, Prompt, Rows, Ui, UserEvent};
use app::{DETAILS, SUMMARY, TRANSCRIPT};
use serde_json::json;
use tokio::time::sleep;

pub use self::model::ModelAnalyst;
use self::{
    explorer::Explorer,
    findings::Findings,
    question::{Plan, Problem, Reading, is_han},
    report::Report,
    words::Words,
};
use crate::sales::{Orders, Query, Table};

pub struct Analyst {
    orders: Orders,
    /// The pause after each word. An answer is ready at once, and is paced for its reader.
    pace: Duration,
}

impl Agent for Analyst {
    fn domains(&self) -> &[&str] {
        &["sales"]
    }

    async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
        let Reading { language, plan, ignored } = question::read(&prompt.text, &prompt.earlier);
        let words = Words(language);
        if commission::is_wanted(&prompt.text) {
            return self.commission(&ui, words, prompt.earlier.len()).await;
        }
        if !ignored.is_empty() {
            ui.slot(TRANSCRIPT).text(report::ignored(words, &ignored));
        }
        match plan.and_then(|plan| self.investigate(&ui, plan)) {
            Ok(findings) => self.present(&ui, Report { words, findings: &findings }).await?,
            Err(problem) => {
                stream(&ui, TRANSCRIPT, report::help(words, problem), self.pace / 3).await
            }
        }
        Ok(())
    }

    async fn event(&self, ui: Ui, event: UserEvent) -> Result<(), AgentError> {
        if commission::is_answer(&event) {
            return self.resume(&ui, &event).await;
        }
        Explorer::shown_in(&ui)?.react(&ui, &self.orders, &event)
    }

    async fn data(&self, query: DataQuery) -> Result<Rows, AgentError> {
        Ok(Explorer::from_reference(&query.reference)?.rows(&self.orders, &query))
    }
}

impl Analyst {
    pub fn new(pace: Duration) -> Self {
        Self { orders: Orders::generate(), pace }
    }

    /// Runs a plan's queries, and shows each as a tool call.
    fn investigate(&self, ui: &Ui, plan: Plan) -> Result<Findings, Problem> {
        Findings::gather(plan, |query| self.query_orders(ui, query))
    }

    fn query_orders(&self, ui: &Ui, query: &Query) -> Table {
        let call = ui.tool("query_orders", json!(query));
        let table = self.orders.query(query);
        call.done(json!({ "orders": table.total.orders, "rows": table.rows.len() }));
        table
    }

    async fn present(&self, ui: &Ui, report: Report<'_>) -> Result<(), AgentError> {
        ui.slot(SUMMARY).clear();
        ui.slot(DETAILS).clear();
        let explorer = Explorer::new(report.words, &report.findings.plan.query);
        explorer.reserve(ui)?;
        let (shown, ..) = tokio::join!(
            async {
                sleep(self.pace * 8).await;
                explorer.show(ui, &self.orders)
            },
            stream(ui, TRANSCRIPT, report.answer(), self.pace),
            stream(ui, SUMMARY, report.summary(), self.pace),
            // A table is skimmed rather than read.
            stream(ui, DETAILS, report.details(), self.pace / 3),
        );
        shown
    }
}

/// Writes `markdown` to a slot a word, or a Chinese character, at a time.
async fn stream(ui: &Ui, slot: &str, markdown: String, pace: Duration) {
    for word in markdown.split_inclusive(|c| c == ' ' || is_han(c)) {
        ui.slot(slot).markdown(word);
        sleep(pace).await;
    }
}
