//! Bulk data behind a component's `dataRef`, which an agent gives out a page at a time.

use agui_protocol::{Code, Fault, SlotName};
use serde::Deserialize;
use serde_json::Value;

use crate::{hub::Hub, log, stream::Stream};

const MOST_ROWS: usize = 10_000;

/// The rows that a component wants. The gateway has checked that the viewer may read the stream,
/// and that the agent put this very `reference` in the component.
///
/// ```
/// use agui_gateway::{Agent, AgentError, DataQuery, Prompt, Rows, Sort, Ui};
/// # use agui_test::{Chat, RunStatus};
/// # use serde_json::json;
///
/// struct Squares;
///
/// impl Agent for Squares {
///     async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
///         let table = ui.transcript().component("table");
///         Ok(table.mount("data-table", json!({ "dataRef": "squares" }))?)
///     }
///
///     async fn data(&self, query: DataQuery) -> Result<Rows, AgentError> {
///         let mut all = Vec::from_iter(1..=1000);
///         if let Some(Sort { descending: true, .. }) = query.sort {
///             all.reverse();
///         }
///         let page = all.iter().skip(query.offset).take(query.limit);
///         Ok(Rows { rows: page.map(|n| json!({ "square": n * n })).collect(), total: all.len() })
///     }
/// }
///
/// # #[tokio::main] async fn main() {
/// let mut chat = Chat::new(Squares).await;
/// chat.ask("Go").await;
/// let query = json!({ "ref": "squares", "offset": 2, "limit": 1 });
/// let page = chat.rows("chat:transcript:main", "table", query).await.unwrap();
/// assert_eq!(page, json!({ "rows": [{ "square": 9 }], "total": 1000 }));
/// # }
/// ```
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct DataQuery {
    /// The stream's id.
    #[serde(skip)]
    pub stream: String,
    /// The component's `dataRef`.
    #[serde(rename = "ref")]
    pub reference: Value,
    /// How many rows to skip.
    #[serde(default)]
    pub offset: usize,
    /// The most rows to give, which is 10,000 at the most.
    pub limit: usize,
    /// The order that the user has chosen.
    #[serde(default)]
    pub sort: Option<Sort>,
}

/// An order of rows, in a [`DataQuery`].
#[derive(Clone, Debug, Deserialize)]
pub struct Sort {
    /// A column's key. It comes from the browser, so match it against those that you have.
    pub key: String,
    /// Whether the greatest comes first.
    #[serde(default)]
    pub descending: bool,
}

/// The answer to a [`DataQuery`].
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// An object for each row.
    pub rows: Vec<Value>,
    /// How many rows there are in all.
    pub total: usize,
}

impl Hub {
    /// Asks a block's agent for rows, on behalf of someone who may read the stream.
    pub(crate) async fn rows(
        &self,
        stream: &Stream,
        slot: &SlotName,
        block: &str,
        query: &Value,
    ) -> Result<Value, Fault> {
        let unreadable = |error| Code::Invalid.because(format!("{error}")).in_field("query");
        let query = DataQuery::deserialize(query).map_err(unreadable)?;
        if query.limit > MOST_ROWS {
            let message = format!("over the limit of {MOST_ROWS} rows; ask for them in pages");
            return Err(Code::TooLarge.because(message).in_field("query.limit"));
        }
        let is_offered = stream.lock().map(|state| {
            let block = state.ledger.slots().get(slot).and_then(|slot| slot.get(block));
            block.is_some_and(|it| it.is_shown() && it.content.offers_data(&query.reference))
        })?;
        if !is_offered {
            return Err(Code::Forbidden.because("no such block has this `dataRef`"));
        }
        let Some((domain, agent)) = self.agents.owner(slot) else {
            let fix = "only an agent in the gateway's process can resolve one; send rows as props";
            return Err(Code::NotFound.because(format!("nothing resolves this `dataRef`; {fix}")));
        };
        let (limit, query) = (query.limit, DataQuery { stream: stream.id.to_string(), ..query });
        // A task of its own keeps a panic from the request.
        let outcome = self.runtime.spawn((agent.data)(query)).await;
        match outcome.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(Rows { mut rows, total }) => {
                rows.truncate(limit);
                Ok(Value::from_iter([("rows", rows.into()), ("total", Value::from(total))]))
            }
            Err(error) => {
                log::failure("a `dataRef` failed", &stream.id, domain, &*error);
                Err(Code::Unavailable.because("the rows could not be loaded; try again"))
            }
        }
    }
}
