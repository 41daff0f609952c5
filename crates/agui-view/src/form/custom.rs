//! Components of the catalog that stand for a field's control.

use std::slice;

use serde_json::Value;

use super::{
    env::{Env, get, object, set, text},
    field::Field,
};
use crate::{
    catalog::{Cx, Instance, built_in},
    markup::{Element, el},
    widget::{Context, Effect, Gesture},
};

const OWN_WIDGETS: [&str; 5] = ["textarea", "password", "radio", "checkboxes", "json"];

/// The built-in components in a form, each with its field's name. Its place here is its own name.
#[derive(Default)]
pub struct Components(Vec<(String, Box<dyn Instance>)>);

/// The component that a schema asks for.
pub fn component_of(schema: &Value) -> Option<&str> {
    text(schema, "x-widget").filter(|name| !OWN_WIDGETS.contains(name))
}

impl Field {
    /// The action of its component that sets it, and a pointer into that action's data.
    fn source(&self) -> (&str, &str) {
        let source = text(&self.schema, "x-value").unwrap_or("change");
        source.split_at(source.find('/').unwrap_or(source.len()))
    }

    /// The value that an action of its component gives it.
    pub fn value_from<'a>(&self, action: &str, data: &'a Value) -> Option<&'a Value> {
        let (wanted, pointer) = self.source();
        (action == wanted).then(|| data.pointer(pointer).unwrap_or(&Value::Null))
    }
}

impl Components {
    pub fn render(&mut self, field: &Field, env: &Env<'_>, cx: &Context<'_>) -> Option<Element> {
        let name = component_of(&field.schema).filter(|_| !field.secret)?;
        let own = get(&field.schema, "x-props");
        let mut props = if own.is_object() { own.clone() } else { object() };
        let content = if let Some(kind) = built_in(name) {
            let known = self
                .0
                .iter_mut()
                .position(|(owner, instance)| *owner == field.name && instance.receive(&props));
            if known.is_none() {
                self.0.push((field.name.clone(), (kind.mount)(&props)?));
            }
            self.with(known.unwrap_or(self.0.len() - 1), field, cx, |it, cx| it.render(cx))
        } else {
            set(&mut props, "value", field.value(env).unwrap_or_default());
            set(&mut props, "label", field.label.as_str().into());
            set(&mut props, "disabled", (field.read_only || !cx.block.state.is_open()).into());
            cx.component(name, &props, &field.name)
        };
        Some(el("div").class("agui-custom").child(content))
    }

    /// Passes on a gesture on a built-in component. Gives its field's name and its effects.
    pub fn handle(
        &mut self,
        root: &mut Field,
        target: &str,
        gesture: Gesture<'_>,
        cx: &Context<'_>,
    ) -> Option<(String, Vec<Effect>)> {
        let (place, part) = target.split_once(':')?;
        let at = (0..self.0.len()).find(|at| at.to_string() == place)?;
        let field = root.touch(&self.0[at].0)?;
        let effects = self.with(at, field, cx, |instance, cx| {
            let effects = instance.handle(part, gesture, cx);
            for effect in &effects {
                if let Effect::Send { tag, .. } = effect {
                    instance.answer(tag, Ok(Value::Null), cx);
                }
            }
            effects
        });
        Some((field.name.clone(), effects))
    }

    fn with<T>(
        &mut self,
        at: usize,
        field: &Field,
        cx: &Context<'_>,
        act: impl FnOnce(&mut dyn Instance, &Cx<'_>) -> T,
    ) -> T {
        let (Context { settings, host, dom_id, .. }, action) = (*cx, field.source().0.into());
        let (instance, offered) = (&at.to_string(), slice::from_ref(&action));
        act(&mut *self.0[at].1, &Cx { settings, host, dom_id, instance, offered, focused: None })
    }
}
