//! A table that sorts, pages and selects. It renders one page, so its size costs only the sorting.

mod order;
mod view;

use agui_protocol::Fault;
use serde_json::Value;

use self::order::Sort;
use super::{
    number::Format,
    parts::{index_in, object},
    rows::{self, Batch, Loader, RETRY, Row, cell, check_key},
};
use crate::{
    catalog::{
        Component, Cx, Prop,
        props::{keywords, props},
    },
    markup::Element,
    widget::{Effect, Gesture},
};

const MOST_COLUMNS: usize = 100;
const LONGEST_PAGE: usize = 200;

const SORT: &str = "sort";
const ROW: &str = "row";
const WHOLE_PAGE: &str = "all";

props! {
    pub struct Props {
        /// What the table shows.
        title: Option<String>,
        /// The columns. The default is one for each key of the rows.
        #[schema(length(max = MOST_COLUMNS))]
        columns: Option<Vec<Column>>,
        /// The rows, each an object. Beside `dataRef`, they show until the first page arrives.
        rows: Option<Vec<Row>>,
        /// Names rows that the server has, which the page fetches as it needs them.
        data_ref: Option<String>,
        /// Rows on a page. The default is 10.
        #[schema(range(min = 1, max = LONGEST_PAGE))]
        page_size: Option<usize>,
        /// Lets the user select rows.
        selection: Option<Selection>,
        /// The key whose value names a row in `selection-change`. Without it, whole rows come.
        row_key: Option<String>,
    }
}

props! {
    struct Column {
        /// The key of its cell in each row.
        key: String,
        /// Its heading. The default is the key.
        label: Option<String>,
        /// How to write its numbers. Without it they stand as given, which suits years and ids.
        format: Option<Format>,
    }
}

keywords! {
    enum Selection {
        None = "none",
        Single = "single",
        Multiple = "multiple",
    }
}

impl Props {
    fn rows(&self) -> &[Row] {
        self.rows.as_deref().unwrap_or_default()
    }

    fn selection(&self) -> Selection {
        self.selection.unwrap_or_default()
    }

    fn page_size(&self) -> usize {
        page_size(self.page_size)
    }

    fn name_of(&self, row: &Row) -> Value {
        let named = self.row_key.as_ref().and_then(|key| row.get(key));
        named.cloned().unwrap_or_else(|| row.clone().into())
    }
}

fn page_size(wanted: Option<usize>) -> usize {
    wanted.unwrap_or(10).clamp(1, LONGEST_PAGE)
}

#[derive(Default)]
pub struct DataTable {
    page: usize,
    sort: Option<Sort>,
    /// The indices of the props' rows, if they are sorted.
    order: Vec<usize>,
    /// The names of the selected rows.
    selected: Vec<Value>,
    data_ref: Option<String>,
    loader: Loader,
    /// The last page that arrived, which stays while the next is on its way, and its offset.
    fetched: Option<(Batch, usize)>,
}

/// The rows that show.
struct Page<'a> {
    rows: Vec<&'a Row>,
    offset: usize,
    total: usize,
}

impl Component for DataTable {
    const NAME: &str = "data-table";
    const DESCRIPTION: &str = "A table that the user can sort and page through. With `selection`, \
        `selection-change` comes with {selected}, a list of the rows or of their `rowKey`s.";
    const ACTIONS: &[&str] = &["selection-change"];
    type Props = Props;

    fn check(_: Option<&Value>, new: &Props) -> Result<(), String> {
        if new.data_ref.is_some() {
            return Ok(());
        }
        // A column may be empty, but if all are then their keys are wrong.
        let columns = new.columns.as_deref().unwrap_or_default();
        let check = |column: &Column| check_key(new.rows(), "columns[0].key", &column.key);
        match columns.first() {
            Some(first) if columns.iter().all(|column| check(column).is_err()) => check(first)?,
            None if rows::keys(new.rows(), MOST_COLUMNS + 1).len() > MOST_COLUMNS => {
                return Err(format!("`rows`: they have over {MOST_COLUMNS} keys; give `columns`"));
            }
            _ => {}
        }
        new.row_key.as_ref().map_or(Ok(()), |key| check_key(new.rows(), "rowKey", key))
    }

    fn receive(&mut self, props: &Props) {
        if self.data_ref != props.data_ref {
            let (data_ref, sort, fetched) =
                (props.data_ref.clone(), self.sort.take(), self.fetched.take());
            let fetched = fetched.filter(|_| data_ref.is_some() && props.rows.is_none());
            *self = Self { data_ref, sort, fetched, ..Self::default() };
        }
        self.reconcile(props);
    }

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        view::table(self, props, cx)
    }

    fn skeleton(props: &Value) -> Element {
        view::skeleton(page_size(Prop::read(&props["pageSize"])), props["title"].as_str())
    }

    fn handle(&mut self, props: &Props, target: &str, _: Gesture<'_>, cx: &Cx<'_>) -> Vec<Effect> {
        if target == WHOLE_PAGE || target.starts_with(ROW) {
            return self.select(props, index_in(target, ROW), cx);
        }
        if let Some(key) = target.strip_prefix(SORT) {
            (self.sort, self.page) = (Sort::after_press(self.sort.take(), key), 0);
            self.order = order::of(props, self.sort.as_ref());
        }
        match target {
            "first" => self.page = 0,
            "previous" => self.page = self.page.saturating_sub(1),
            "next" => self.page = self.page.saturating_add(1),
            "last" => self.page = usize::MAX,
            RETRY => self.loader.retry(),
            _ => {}
        }
        self.turn(props);
        Vec::new()
    }

    fn answer(
        &mut self,
        props: &Props,
        tag: &str,
        outcome: Result<Value, Fault>,
        _: &Cx<'_>,
    ) -> Vec<Effect> {
        if let Some(batch) = self.loader.answer(tag, outcome) {
            self.fetched = Some((batch, self.offset(props)));
            self.turn(props);
        }
        Vec::new()
    }

    fn take_effects(&mut self) -> Vec<Effect> {
        self.loader.take_effects()
    }

    fn draft(&self) -> Option<Value> {
        (self.page > 0 || self.sort.is_some() || !self.selected.is_empty()).then(|| {
            object(&[
                ("ref", self.data_ref.clone().into()),
                ("page", self.page.into()),
                ("sort", self.sort.as_ref().map(Sort::to_value).into()),
                ("selected", Value::Array(self.selected.clone())),
            ])
        })
    }

    fn restore(&mut self, props: &Props, draft: &Value) {
        self.sort = Prop::read(&draft["sort"]);
        if draft["ref"].as_str() == self.data_ref.as_deref() {
            self.page = Prop::read(&draft["page"]).unwrap_or(0);
            self.selected = Prop::read(&draft["selected"]).unwrap_or_default();
        }
        self.reconcile(props);
    }
}

impl DataTable {
    /// Fits the user's state to the props, which may have lost a column or a row.
    fn reconcile(&mut self, props: &Props) {
        if let Some(columns) = props.columns.as_ref().filter(|columns| !columns.is_empty()) {
            self.sort.take_if(|sort| columns.iter().all(|column| column.key != sort.key));
        }
        self.order = order::of(props, self.sort.as_ref());
        if props.data_ref.is_none() {
            let is_called = |row: &Row, name: &Value| match &props.row_key {
                Some(key) if row.contains_key(key) => cell(row, key) == name,
                _ => name.as_object() == Some(row),
            };
            self.selected.retain(|name| props.rows().iter().any(|row| is_called(row, name)));
        }
        self.turn(props);
    }

    /// Keeps the page within the rows, and asks for it if the server has them.
    fn turn(&mut self, props: &Props) {
        let total = match &props.data_ref {
            Some(_) => self.fetched.as_ref().map(|(batch, _)| batch.total),
            None => Some(props.rows().len()),
        };
        let last = total.unwrap_or(u32::MAX as usize).saturating_sub(1) / props.page_size();
        self.page = self.page.min(last);
        if let Some(name) = &props.data_ref {
            let sort = self.sort.as_ref().map(Sort::to_value);
            self.loader.want(name, self.offset(props), props.page_size(), sort);
        }
    }

    fn offset(&self, props: &Props) -> usize {
        self.page * props.page_size()
    }

    fn shown<'a>(&'a self, props: &'a Props) -> Page<'a> {
        let (all, skipped, offset, total) = match &self.fetched {
            Some((batch, offset)) => (&batch.rows[..], 0, *offset, batch.total),
            None if props.data_ref.is_some() => (props.rows(), 0, 0, props.rows().len()),
            None => (props.rows(), self.offset(props), self.offset(props), props.rows().len()),
        };
        let mut rows = Vec::new();
        for at in (skipped..all.len()).take(props.page_size()) {
            rows.push(&all[self.order.get(at).copied().unwrap_or(at)]);
        }
        Page { rows, offset, total }
    }

    /// Toggles one row of the page, or all of them.
    fn select(&mut self, props: &Props, index: Option<usize>, cx: &Cx<'_>) -> Vec<Effect> {
        let rows = self.shown(props).rows;
        let pressed = match (props.selection(), index) {
            (Selection::Multiple, None) => &rows[..],
            (Selection::Single | Selection::Multiple, Some(at)) if at < rows.len() => {
                &rows[at..=at]
            }
            _ => &[],
        };
        let names: Vec<_> = pressed.iter().map(|row| props.name_of(row)).collect();
        if names.is_empty() {
            return Vec::new();
        }
        let is_clearing = names.iter().all(|name| self.selected.contains(name));
        let keeps_others = props.selection() == Selection::Multiple;
        self.selected.retain(|name| keeps_others && !names.contains(name));
        for name in names {
            if !is_clearing && !self.selected.contains(&name) {
                self.selected.push(name);
            }
        }
        let selected = Value::Array(self.selected.clone());
        vec![cx.raise("selection-change", object(&[("selected", selected)]))]
    }
}
