//! The analyst with a language model in the place of its rules. The model reads the question and
//! writes the answer. Code still runs each query, and fills the report from it.

use std::sync::Arc;

use agui_agents::Model;
use agui_gateway::{Agent, AgentError, DataQuery, Prompt, Rows, Ui, UserEvent};
use agui_protocol::Content;
use app::{DETAILS, SUMMARY};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Analyst, commission,
    explorer::Explorer,
    findings::{Figure, Findings},
    question::{self, Focus, Plan},
    report::Report,
    words::Words,
};
use crate::sales::{Dimension, Orders, Query};

const COMMISSION: &str = "Has the user set up a report in a form, shows it, and offers to save it. \
    Call it when the user asks for a report.";
const QUERY: &str = "Adds up the orders, and compares each row with the same period a year before. \
    Money is in dollars, and rates and changes are fractions.";

pub struct ModelAnalyst {
    analyst: Arc<Analyst>,
    model: Model,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct Arguments(Query);

#[derive(Deserialize, JsonSchema)]
struct Nothing {}

impl ModelAnalyst {
    pub fn new(analyst: Analyst, model: Model) -> Self {
        let (analyst, period) = (Arc::new(analyst), Orders::PERIOD);
        let instructions = format!(
            "You are a sales analyst. The orders run from {} to {}. Take every figure from \
             `query_orders`, and invent none. The page shows the table and the trend of your last \
             query by itself. Answer briefly, in the user's language, in Markdown.",
            period.from, period.to
        );
        let shared = analyst.clone();
        let model = model.instructions(instructions).tool(
            "query_orders",
            QUERY,
            move |ui, Arguments(query)| {
                let analyst = shared.clone();
                async move { analyst.answer_query(&ui, query) }
            },
        );
        let shared = analyst.clone();
        let model = model.tool("commission_report", COMMISSION, move |ui, Nothing {}| {
            let analyst = shared.clone();
            async move {
                let prompts = prompts(&ui)?;
                analyst.commission(&ui, words_of_latest(&prompts), prompts.len()).await?;
                Ok(json!("The user has seen the report."))
            }
        });
        Self { analyst, model }
    }
}

impl Agent for ModelAnalyst {
    fn domains(&self) -> &[&str] {
        self.analyst.domains()
    }

    async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
        self.model.run(ui, prompt).await
    }

    /// The report and its form are the code's. All else in the transcript is the model's.
    async fn event(&self, ui: Ui, event: UserEvent) -> Result<(), AgentError> {
        let is_commission = event.name == "submit" && commission::is_answer(&event);
        if is_commission || self.domains().contains(&event.slot.domain()) {
            self.analyst.event(ui, event).await
        } else {
            self.model.event(ui, event).await
        }
    }

    async fn data(&self, query: DataQuery) -> Result<Rows, AgentError> {
        self.analyst.data(query).await
    }
}

impl Analyst {
    fn answer_query(&self, ui: &Ui, query: Query) -> Result<Value, AgentError> {
        let period =
            query.period.overlap(Orders::PERIOD).ok_or("there are no orders in that period")?;
        let (query, baseline) = (Query { period, ..query }, period.plus(-12));
        let plan = Plan { query, baseline, focus: Focus::Level, ranking: None };
        let findings = Findings::gather(plan, |query| self.orders.query(query));
        let findings = findings.map_err(|_| "no orders match")?;

        let words = words_of_latest(&prompts(ui)?);
        let report = Report { words, findings: &findings };
        ui.slot(SUMMARY).replace().markdown(report.summary());
        ui.slot(DETAILS).replace().markdown(report.details());
        let explorer = Explorer::new(words, &findings.plan.query);
        explorer.reserve(ui)?;
        explorer.show(ui, &self.orders)?;

        let row = |name: String, Figure { value, before, change }| {
            let round = |number: f64| (number * 1e4).round() / 1e4;
            json!({ "name": name, "value": round(value), "year_before": before.map(round), "change": change.map(round) })
        };
        let rows =
            findings.listed().into_iter().map(|(group, figure)| row(words.group(group), figure));
        Ok(
            json!({ "total": row(words.period(period), findings.total), "rows": rows.collect::<Vec<_>>() }),
        )
    }
}

fn prompts(ui: &Ui) -> Result<Vec<String>, AgentError> {
    let prompts = ui.transcript().read()?.into_iter().filter_map(|block| match block.content {
        Content::Prompt(text) => Some(text),
        _ => None,
    });
    Ok(prompts.collect())
}

fn words_of_latest(prompts: &[String]) -> Words {
    Words(question::read(prompts.last().map_or("", String::as_str), &[]).language)
}

impl JsonSchema for Arguments {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Query".into()
    }

    /// Flat, because small models lose their way in a derived schema's `anyOf`.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let segments: Vec<_> = Dimension::ALL.iter().flat_map(|it| it.segments()).collect();
        let month =
            json!({ "type": "string", "description": "A month, such as 2026-03. It is included." });
        json_schema!({
            "type": "object",
            "properties": {
                "metric": { "enum": ["revenue", "orders", "average_order", "profit", "margin", "return_rate"] },
                "group_by": { "enum": ["month", "quarter", "year", "region", "category", "channel"] },
                "from": month,
                "to": month,
                "only": { "type": "array", "items": { "enum": segments } },
            },
            "required": ["metric", "group_by", "from", "to"],
        })
    }
}
