//! Turns what is done to controls into the user's values.

use agui_protocol::a2ui::{
    coerce::{self, json_number},
    data,
};
use serde_json::{Map, Value};

use super::{
    SurfaceView,
    actions::Subject,
    entered::{SECRET, is_editable},
    inputs::{FILTER, OWN, SPELLING, value_of},
    typed,
};
use crate::widget::Context;

impl SurfaceView {
    /// Takes a post, as the details and values of each part's controls.
    pub(super) fn take_post(&mut self, posted: &Map<String, Value>, cx: &Context<'_>) {
        let mut inputs = Vec::new();
        self.walk(&mut |part| {
            let Some(fields) = posted.get(&part.name.text()).and_then(Value::as_array) else {
                return false;
            };
            let fields: Vec<_> =
                fields.iter().filter_map(|it| it[0].as_str().zip(it[1].as_str())).collect();
            match &mut part.instance {
                Some(instance) => instance.fill(&fields),
                None => inputs.extend(Subject::of(part, cx).map(|it| (it, fields))),
            }
            true
        });
        // Every control is compared with what it showed, before any other changes that.
        let mut changes = Vec::new();
        for (it, fields) in &inputs {
            let mut own =
                fields.iter().filter(|(detail, _)| detail.is_empty()).map(|(_, text)| *text);
            if let Some((_, filter)) = fields.iter().find(|(detail, _)| *detail == FILTER) {
                self.entered.set(it.name, FILTER, (*filter).into());
            }
            let old = self.value(it);
            let change = match it.kind() {
                "CheckBox" => Some(own.next().is_some())
                    .filter(|new| *new != coerce::truth(&old))
                    .map(|new| (new.into(), "")),
                "ChoicePicker" => {
                    let (new, old): (Vec<Value>, _) =
                        (own.map(Into::into).collect(), typed::choices(old));
                    (new.len() != old.len() || new.iter().any(|it| !old.contains(it)))
                        .then(|| (new.into(), ""))
                }
                kind => {
                    let mut shown = coerce::text(old);
                    if kind == "DateTimeInput" {
                        shown = typed::moment_text(&shown, typed::moment_type(it.component), cx);
                    }
                    let text = own.next().filter(|text| text.replace("\r\n", "\n") != shown);
                    text.and_then(|text| Some((self.read_control(it, text, false)?, text)))
                }
            };
            changes.extend(change.map(|change| (it, change)));
        }
        changes.into_iter().for_each(|(it, (new, text))| self.enter(it, new, text));
    }

    fn value(&self, it: &Subject<'_>) -> Value {
        value_of(it.name, it.component, &mut self.resolver(it), &self.entered)
    }

    /// The value, with its type, that a control's new state stands for.
    pub(super) fn read_control(
        &self,
        it: &Subject<'_>,
        text: &str,
        checked: bool,
    ) -> Option<Value> {
        Some(match (it.kind(), it.component["variant"].as_str().unwrap_or_default()) {
            ("TextField", "number") => typed::number(text),
            ("TextField", _) => text.replace("\r\n", "\n").into(),
            ("CheckBox", _) => checked.into(),
            ("Slider", _) => json_number(coerce::parse_number(text)?),
            ("DateTimeInput", _) => {
                typed::moment(text, self.value(it), typed::moment_type(it.component), it.cx)
            }
            ("ChoicePicker", variant) => {
                let mut chosen = typed::choices(self.value(it));
                chosen.retain(|choice| choice != text && variant == "multipleSelection");
                chosen.extend(checked.then(|| text.into()));
                chosen.into()
            }
            _ => return None,
        })
    }

    pub(super) fn enter(&mut self, it: &Subject<'_>, value: Value, text: &str) {
        let (declared, variant) = (&it.component["value"], &it.component["variant"]);
        let path = declared["@path"].as_str().map(|path| data::join(&it.item, path));
        let is_secret = variant == "obscured" || self.entered.holds_secret(path.as_slice());
        if is_secret {
            self.entered.set(it.name, SECRET, true.into());
        }
        if variant == "number" {
            self.entered.set(it.name, SPELLING, text.into());
        }
        match path.filter(|path| is_editable(path)) {
            Some(path) => {
                self.entered.write(it.surface, &path, value, it.name, is_secret);
                self.written.push(path);
            }
            None => self.entered.set(it.name, OWN, Value::Array(vec![declared.clone(), value])),
        }
    }
}
