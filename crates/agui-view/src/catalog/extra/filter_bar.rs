//! A row of controls that narrow down what the agent shows.

use serde_json::{Map, Value};

use super::{
    parts::{numbered, object, part},
    rows::quote,
};
use crate::{
    catalog::{
        Component, Cx,
        props::{keywords, props},
    },
    markup::{Element, el},
    widget::{Effect, Gesture},
};

/// What the target of a control starts with. Its filter's key follows.
const FILTER: &str = "filter-";

props! {
    pub struct Props {
        /// The controls, in order.
        #[schema(length(max = 50))]
        filters: Vec<Filter>,
    }
}

props! {
    struct Filter {
        /// Names its value in `filter-change`.
        key: String,
        /// What the user reads.
        label: String,
        /// The default is `select` if there are options, and otherwise `search`.
        r#type: Option<Control>,
        /// What a `select` offers, besides "All".
        #[schema(length(max = 10_000))]
        options: Option<Vec<Choice>>,
        /// Its value. A date is written `2026-03-09`.
        value: Option<String>,
    }
}

props! {
    struct Choice {
        /// What comes with `filter-change`.
        value: String,
        /// What the user reads. The default is the value.
        label: Option<String>,
    }
}

keywords! {
    enum Control {
        Search = "search",
        Select = "select",
        Date = "date",
    }
}

impl Filter {
    fn control(&self) -> Control {
        self.r#type.unwrap_or(if self.options.is_some() {
            Control::Select
        } else {
            Control::Search
        })
    }

    fn choices(&self) -> &[Choice] {
        self.options.as_deref().unwrap_or_default()
    }

    fn given(&self) -> &str {
        self.value.as_deref().unwrap_or_default()
    }

    fn allows(&self, value: &str) -> bool {
        let is_free = value.is_empty() || self.control() != Control::Select;
        is_free || self.choices().iter().any(|choice| choice.value == value)
    }
}

impl Props {
    /// A choice from a list is final, so it needs no button. Typing is not.
    fn applies_at_once(&self) -> bool {
        self.filters.iter().all(|filter| filter.control() == Control::Select)
    }
}

#[derive(Default)]
pub struct FilterBar {
    /// For each key, what the user entered and what the agent's value was at the time. A newer
    /// value from the agent wins.
    entered: Map<String, Value>,
}

impl Component for FilterBar {
    const NAME: &str = "filter-bar";
    const DESCRIPTION: &str = "A row of filters. `filter-change` comes with {values}, which has a \
        string under the key of each filter that is set.";
    const ACTIONS: &[&str] = &["filter-change"];
    type Props = Props;

    fn check(_: Option<&Value>, new: &Props) -> Result<(), String> {
        for (at, filter) in new.filters.iter().enumerate() {
            let (key, value) = (quote(&filter.key), quote(filter.given()));
            if new.filters[..at].iter().any(|earlier| earlier.key == filter.key) {
                return Err(format!("`filters[{at}].key`: {key} is taken; give each its own"));
            }
            if !filter.allows(filter.given()) {
                let fix = "give the `value` of one, or leave it out";
                return Err(format!(
                    "`filters[{at}].value`: {value} is none of the options; {fix}"
                ));
            }
        }
        Ok(())
    }

    fn render(&mut self, props: &Props, cx: &Cx<'_>) -> Element {
        let mut bar = part("div", "agui-filters")
            .attr("role", "group")
            .attr("aria-label", cx.language().pick("Filters", "筛选"));
        for (at, filter) in props.filters.iter().enumerate() {
            let id = cx.id(&numbered(FILTER, at));
            let target = [FILTER, &filter.key].concat();
            self.yield_to_agent(filter, cx.focused == Some(&target));
            let control = control(filter, self.value(filter), cx).attr("name", cx.name(&target));
            let caption = part("label", "agui-aside").attr("for", &id);
            let field = part("div", "agui-filter").key(&*filter.key);
            let control = control.attr("id", id);
            bar = bar.child(field.child(caption.text(&filter.label)).child(control));
        }
        let class =
            if props.applies_at_once() { "agui-button agui-no-script" } else { "agui-button" };
        bar.child(cx.button("apply").class(class).text(cx.language().pick("Apply", "应用")))
    }

    fn handle(
        &mut self,
        props: &Props,
        target: &str,
        gesture: Gesture<'_>,
        cx: &Cx<'_>,
    ) -> Vec<Effect> {
        let is_final = match gesture {
            Gesture::Input { value, .. } => {
                self.enter(props, target, value) && props.applies_at_once()
            }
            Gesture::Press => true,
            _ => false,
        };
        if !is_final {
            return Vec::new();
        }
        let mut values = Map::new();
        for filter in props.filters.iter().filter(|filter| !self.value(filter).is_empty()) {
            values.insert(filter.key.clone(), self.value(filter).into());
        }
        vec![cx.raise("filter-change", object(&[("values", values.into())]))]
    }

    fn fill(&mut self, props: &Props, fields: &[(&str, &str)]) {
        for (target, value) in fields {
            self.enter(props, target, value);
        }
    }

    fn draft(&self) -> Option<Value> {
        (!self.entered.is_empty()).then(|| self.entered.clone().into())
    }

    fn restore(&mut self, _: &Props, draft: &Value) {
        self.entered = draft.as_object().cloned().unwrap_or_default();
    }
}

impl FilterBar {
    fn value<'a>(&'a self, filter: &'a Filter) -> &'a str {
        let entered = self.entered.get(&filter.key).and_then(|entry| entry["value"].as_str());
        entered.filter(|value| filter.allows(value)).unwrap_or(filter.given())
    }

    /// Gives whether the value has changed.
    fn enter(&mut self, props: &Props, target: &str, value: &str) -> bool {
        let key = target.strip_prefix(FILTER);
        let Some(filter) = props.filters.iter().find(|filter| Some(&*filter.key) == key) else {
            return false;
        };
        let is_new = filter.allows(value) && value != self.value(filter);
        if is_new {
            self.keep(filter, value.into());
        }
        is_new
    }

    fn keep(&mut self, filter: &Filter, value: Value) {
        let entry = object(&[("value", value), ("over", filter.given().into())]);
        self.entered.insert(filter.key.clone(), entry);
    }

    fn yield_to_agent(&mut self, filter: &Filter, is_focused: bool) {
        let Some(entry) = self.entered.get(&filter.key) else { return };
        if entry["over"] != filter.given() {
            let is_typing = is_focused && filter.control() != Control::Select;
            self.keep(filter, if is_typing { entry["value"].clone() } else { Value::Null });
        }
    }
}

fn control(filter: &Filter, value: &str, cx: &Cx<'_>) -> Element {
    if filter.control() != Control::Select {
        return el("input").attr("type", filter.control().word()).attr("value", value);
    }
    let option = |own: &str, label: &str| {
        let option = el("option").attr("value", own);
        option.attr_if("selected", (own == value).then_some("")).text(label)
    };
    let mut select = el("select").child(option("", cx.language().pick("All", "全部")));
    for Choice { value, label } in filter.choices() {
        select = select.child(option(value, label.as_ref().unwrap_or(value)));
    }
    select
}
