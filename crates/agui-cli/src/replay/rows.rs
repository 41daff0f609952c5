//! Stands in for the agent behind `dataRef`s.

use std::{cmp::Ordering, collections::HashMap};

use agui_gateway::{DataQuery, Sort, recording::RecordedRows};
use agui_protocol::{Code, Fault};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Default)]
pub struct Rows(HashMap<Value, RecordedRows>);

impl Rows {
    pub fn add(&mut self, recorded: RecordedRows) {
        self.0.insert(recorded.reference.clone(), recorded);
    }

    pub fn answer(&self, query: &Value) -> Result<Value, Fault> {
        let DataQuery { reference, offset, limit, sort, .. } = DataQuery::deserialize(query)
            .map_err(|error| Code::Invalid.because(error.to_string()).in_field("query"))?;
        let RecordedRows { total, rows, .. } = self.0.get(&reference).ok_or_else(|| {
            Code::NotFound.because("a recording holds only the rows that showed at its end")
        })?;
        if *total > rows.len() && (sort.is_some() || offset >= rows.len()) {
            let message =
                format!("the recording holds only the first {} of {total} rows", rows.len());
            return Err(Code::NotFound.because(message));
        }
        let mut rows: Vec<_> = rows.iter().collect();
        sort.iter().for_each(|sort| rows.sort_by(|one, other| compare(one, other, sort)));
        let page: Vec<_> = rows.into_iter().skip(offset).take(limit).collect();
        Ok(json!({ "rows": page, "total": total }))
    }
}

/// Numbers come before text.
fn compare(one: &Value, other: &Value, Sort { key, descending }: &Sort) -> Ordering {
    let (one, other) = (&one[key], &other[key]);
    let number = |cell: &Value| cell.as_f64().unwrap_or(f64::INFINITY);
    let order = number(one).total_cmp(&number(other)).then(one.as_str().cmp(&other.as_str()));
    if *descending { order.reverse() } else { order }
}
