//! Rows of data, which tables and charts get in their props or fetch by a `dataRef`.

use std::{borrow::Cow, cmp::Ordering};

use agui_protocol::Fault;
use serde_json::{Map, Value};

use super::parts::{object, part};
use crate::{
    catalog::{Cx, Prop, outgoing::failure},
    markup::Element,
    widget::Effect,
};

pub type Row = Map<String, Value>;

/// The target of the button that fetches again after a failure.
pub const RETRY: &str = "retry";

/// How many rows are looked at to find out what the columns are.
pub const SAMPLE: usize = 100;

pub fn cell<'a>(row: &'a Row, key: &str) -> &'a Value {
    row.get(key).unwrap_or(&Value::Null)
}

/// A cell as it was written.
pub fn text(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        other => {
            let json = other.to_string();
            json.trim_suffix(".0").to_owned().into()
        }
    }
}

/// The first `most` keys that the first rows have, in order.
pub fn keys(rows: &[Row], most: usize) -> Vec<&str> {
    let mut keys = Vec::new();
    for row in rows.iter().take(SAMPLE) {
        for key in row.keys() {
            if keys.len() < most && !keys.contains(&key.as_str()) {
                keys.push(key.as_str());
            }
        }
    }
    keys
}

/// Refuses a key that no row has, which is a slip that would otherwise show as an empty column.
pub fn check_key(rows: &[Row], prop: &str, key: &str) -> Result<(), String> {
    if rows.is_empty() || rows.iter().any(|row| row.contains_key(key)) {
        return Ok(());
    }
    let known: Vec<_> = keys(rows, 20).into_iter().map(quote).collect();
    Err(format!("`{prop}`: no row has the key {}; use one of {}", quote(key), known.join(", ")))
}

/// Quotes an agent's text in an error, cut short.
pub fn quote(text: &str) -> String {
    format!("`{}`", &text[..text.floor_char_boundary(60)])
}

/// The indices from 0 to `count`, sorted stably. This merge sort saves the browser the kilobytes of
/// the standard one.
pub fn sorted(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut order: Vec<usize> = (0..count).collect();
    let mut run = 1;
    while run < count {
        let mut merged = Vec::with_capacity(count);
        for pair in order.chunks(2 * run) {
            let (mut left, mut right) = pair.split_at(run.min(pair.len()));
            while let ([one, ..], [other, ..]) = (left, right) {
                let side = if compare(*one, *other).is_le() { &mut left } else { &mut right };
                merged.extend(side.split_off_first());
            }
            merged.extend_from_slice(left);
            merged.extend_from_slice(right);
        }
        (order, run) = (merged, 2 * run);
    }
    order
}

/// One answer to a query.
pub struct Batch {
    pub rows: Vec<Row>,
    pub total: usize,
}

/// Fetches the rows behind a `dataRef`. Only the answer to the latest query counts.
#[derive(Default)]
pub struct Loader {
    query: Value,
    /// The query as JSON.
    tag: String,
    is_due: bool,
    pub is_waiting: bool,
    failure: Option<String>,
}

impl Loader {
    /// Asks for rows, unless they are the ones last asked for.
    pub fn want(&mut self, name: &str, offset: usize, limit: usize, sort: Option<Value>) {
        let sort_by = sort.is_some();
        let fields = [
            ("ref", name.into()),
            ("offset", offset.into()),
            ("limit", limit.into()),
            ("sort", sort.unwrap_or_default()),
        ];
        let query = object(&fields[..3 + usize::from(sort_by)]);
        let tag = query.to_string();
        if tag != self.tag {
            (self.query, self.tag) = (query, tag);
            self.retry();
        }
    }

    pub fn retry(&mut self) {
        if !self.query.is_null() {
            (self.is_due, self.is_waiting, self.failure) = (true, true, None);
        }
    }

    pub fn take_effects(&mut self) -> Vec<Effect> {
        if !std::mem::take(&mut self.is_due) {
            return Vec::new();
        }
        vec![Effect::Fetch { tag: self.tag.clone(), query: self.query.clone() }]
    }

    /// Gives the rows, if they are the ones that it waits for.
    pub fn answer(&mut self, tag: &str, outcome: Result<Value, Fault>) -> Option<Batch> {
        if tag != self.tag || !std::mem::take(&mut self.is_waiting) {
            return None;
        }
        let read = |answer: Value| {
            Some(Batch { rows: Prop::read(&answer["rows"])?, total: Prop::read(&answer["total"])? })
        };
        let why = match outcome.map(read) {
            Ok(Some(batch)) => return Some(batch),
            Ok(None) => "the answer needs `rows`, a list of objects, and `total`".into(),
            Err(fault) => fault.message,
        };
        self.failure = Some(why);
        None
    }

    /// What to show in place of rows: why the last fetch failed, or else why there are none.
    pub fn notice(&self, is_empty: bool, cx: &Cx<'_>) -> Option<Element> {
        let (language, notice) = (cx.language(), part("div", "agui-vacant"));
        if let Some(why) = &self.failure {
            let retry = cx.button(RETRY).class("agui-button").text(language.pick("Retry", "重试"));
            let what = language.pick("The data did not load: ", "数据加载失败：");
            return Some(notice.child(failure(what, why)).child(retry));
        }
        let label = match self.is_waiting {
            true => language.pick("Loading…", "加载中…"),
            false => language.pick("No data", "暂无数据"),
        };
        is_empty.then(|| notice.text(label))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorting_agrees_with_the_standard_library() {
        let mut rng = fastrand::Rng::with_seed(4);
        for count in 0..200 {
            let keys: Vec<_> = (0..count).map(|_| rng.u8(..20)).collect();
            let mut expected: Vec<_> = (0..count).collect();
            expected.sort_by_key(|at| keys[*at]);
            assert_eq!(sorted(count, &|one, other| keys[one].cmp(&keys[other])), expected);
        }
    }
}
