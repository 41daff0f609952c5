//! A table's markup.

use serde_json::Value;

use super::{DataTable, MOST_COLUMNS, Page, Props, ROW, SORT, Selection, WHOLE_PAGE};
use crate::{
    catalog::{
        Cx,
        extra::{
            number::{self, Format},
            parts::{icon_button, inert_if, numbered, part, title, unseen},
            rows::{self, Row, cell},
        },
        icon, lucide,
    },
    markup::{Element, el},
};

/// Text of more bytes than this wraps. Shorter text keeps every row one line high.
const ONE_LINE: usize = 48;

struct Shown<'a> {
    key: &'a str,
    label: &'a str,
    format: Option<&'a Format>,
    is_numeric: bool,
}

pub fn skeleton(page_size: usize, name: Option<&str>) -> Element {
    let mut skeleton = part("div", "agui-skeleton agui-data-table").attr("data-for", "data-table");
    // The rows, the headings and the foot are all as high.
    for _ in 0..page_size + 2 + usize::from(title(name).is_some()) {
        skeleton = skeleton.child(el("div"));
    }
    skeleton
}

pub fn table(table: &DataTable, props: &Props, cx: &Cx<'_>) -> Element {
    let page = table.shown(props);
    let columns = columns(table, props, &page);
    let selects = props.selection() != Selection::None;
    let (mut body, mut checked) = (el("tbody"), 0);
    for (at, row) in page.rows.iter().enumerate() {
        let mut line = el("tr");
        if selects {
            let is_checked = table.selected.contains(&props.name_of(row));
            let first = columns.first().map(|column| rows::text(cell(row, column.key)));
            let label =
                [cx.language().pick("Select ", "选择 "), &first.unwrap_or_default()].concat();
            let state = if is_checked { "true" } else { "false" };
            line = line.child(part("td", "agui-pick").child(checkbox(
                &numbered(ROW, at),
                state,
                &label,
                cx,
            )));
            checked += usize::from(is_checked);
        }
        for column in &columns {
            line = line.child(data_cell(row, column, cx));
        }
        body = body.child(line);
    }

    let mut head = el("tr").children(selects.then(|| pick_heading(props, checked, &page, cx)));
    for column in &columns {
        head = head.child(heading(table, column, cx));
    }
    let name = props.title.as_deref().filter(|it| !it.is_empty());
    let name = name.unwrap_or(cx.language().pick("Table", "表格"));
    let grid = el("table").attr("aria-label", name).child(el("thead").child(head)).child(body);
    // It may scroll sideways, and takes the keys for that from the buttons in its headings.
    let mut sheet = part("div", "agui-sheet");
    sheet = sheet.child(if columns.is_empty() { part("div", "agui-gap") } else { grid });
    // The last page is as high as the others, so that the buttons stay under the pointer.
    let is_paged = page.total > props.page_size() || props.data_ref.is_some();
    for _ in page.rows.len()..if is_paged { props.page_size() } else { 1 } {
        sheet = sheet.child(part("div", "agui-gap"));
    }
    let window = part("div", "agui-window").child(sheet);
    part("div", "agui-tile agui-data-table")
        .attr_if("aria-busy", table.loader.is_waiting.then_some("true"))
        .children(title(props.title.as_deref()))
        .child(window.children(table.loader.notice(page.rows.is_empty(), cx)))
        .child(foot(table, props, &page, cx))
}

fn columns<'a>(table: &'a DataTable, props: &'a Props, page: &Page<'_>) -> Vec<Shown<'a>> {
    let mut columns = Vec::new();
    let mut add = |key, label, format: Option<&'a Format>| {
        let first = page.rows.iter().map(|row| cell(row, key)).find(|value| !value.is_null());
        let is_numeric = first.map_or(format.is_some(), Value::is_number);
        columns.push(Shown { key, label, format, is_numeric });
    };
    let given = props.columns.as_deref().unwrap_or_default();
    for column in given.iter().take(MOST_COLUMNS) {
        add(&*column.key, column.label.as_deref().unwrap_or(&column.key), column.format.as_ref());
    }
    if given.is_empty() {
        let rows = table.fetched.as_ref().map_or(props.rows(), |(batch, _)| &batch.rows);
        for key in rows::keys(rows, MOST_COLUMNS) {
            add(key, key, None);
        }
    }
    columns
}

fn heading(table: &DataTable, column: &Shown<'_>, cx: &Cx<'_>) -> Element {
    let (state, glyph) = match table.sort.as_ref().filter(|sort| sort.key == column.key) {
        Some(sort) if sort.descending => (Some("descending"), lucide::LuArrowDown),
        Some(_) => (Some("ascending"), lucide::LuArrowUp),
        None => (None, lucide::LuChevronsUpDown),
    };
    let button = cx.button(&[SORT, column.key].concat()).text(column.label);
    let unnamed = column.label.is_empty().then(|| unseen(cx.language().pick("Sort", "排序")));
    aligned("th", column)
        .attr("scope", "col")
        .attr_if("aria-sort", state)
        .child(button.children(unnamed).child(icon(glyph)))
}

fn pick_heading(props: &Props, checked: usize, page: &Page<'_>, cx: &Cx<'_>) -> Element {
    let state = match checked {
        0 => "false",
        some if some < page.rows.len() => "mixed",
        _ => "true",
    };
    let language = cx.language();
    let content = match props.selection() {
        Selection::Multiple => {
            checkbox(WHOLE_PAGE, state, language.pick("Select this page", "选择本页"), cx)
        }
        _ => unseen(language.pick("Selected", "已选")),
    };
    part("td", "agui-pick").child(content)
}

/// A button, because a real checkbox does nothing by itself when there is no script.
fn checkbox(target: &str, state: &str, label: &str, cx: &Cx<'_>) -> Element {
    let glyph = if state == "mixed" { lucide::LuMinus } else { lucide::LuCheck };
    let button = cx.button(target).attr("role", "checkbox").attr("aria-checked", state);
    button.attr("aria-label", label).child(icon(glyph))
}

fn aligned(tag: &'static str, column: &Shown<'_>) -> Element {
    el(tag).attr_if("class", column.is_numeric.then_some("agui-numeric"))
}

fn data_cell(row: &Row, column: &Shown<'_>, cx: &Cx<'_>) -> Element {
    let (value, language) = (cell(row, column.key), cx.language());
    let text = match (value, value.as_f64().zip(column.format)) {
        (_, Some((number, format))) => number::write(number, Some(format), cx).into(),
        (Value::Bool(true), _) => language.pick("Yes", "是").into(),
        (Value::Bool(false), _) => language.pick("No", "否").into(),
        _ => rows::text(value),
    };
    if text.len() > ONE_LINE { part("td", "agui-long") } else { aligned("td", column) }.text(&text)
}

fn foot(table: &DataTable, props: &Props, page: &Page<'_>, cx: &Cx<'_>) -> Element {
    let (language, count) = (cx.language(), |count| number::count(count, cx));
    let (end, total) = (page.offset.saturating_add(page.rows.len()), count(page.total));
    let mut status = part("p", "agui-aside").attr("aria-live", "polite");
    let knows_total = props.data_ref.is_none() || table.fetched.is_some();
    if knows_total && !page.rows.is_empty() {
        let range = [&count(page.offset.saturating_add(1)), "–", &count(end)].concat();
        let words =
            language.pick(["", &range, " of ", &total, ""], ["第", &range, "行，共", &total, "行"]);
        status = status.text(&words.concat());
    }
    if !table.selected.is_empty() {
        let selected = count(table.selected.len());
        let words = language.pick([" · ", &selected, " selected"], [" · 已选", &selected, "行"]);
        status = status.text(&words.concat());
    }
    let mut foot = part("div", "agui-table-foot").child(status);
    if page.offset > 0 || end < page.total {
        let (is_first, is_last) = (page.offset == 0, end >= page.total);
        for (target, glyph, english, chinese, is_inert) in [
            ("first", lucide::LuChevronsLeft, "First page", "第一页", is_first),
            ("previous", lucide::LuChevronLeft, "Previous page", "上一页", is_first),
            ("next", lucide::LuChevronRight, "Next page", "下一页", is_last),
            ("last", lucide::LuChevronsRight, "Last page", "最后一页", is_last),
        ] {
            let button = icon_button(cx, target, glyph, language.pick(english, chinese));
            foot = foot.child(inert_if(button, is_inert));
        }
    }
    foot
}
