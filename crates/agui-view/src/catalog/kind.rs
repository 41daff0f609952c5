//! Components with their types erased, so that a catalog can list them.

use agui_protocol::Fault;
use serde_json::Value;

use super::{Component, Cx, Prop, outgoing::Outgoing};
use crate::{
    markup::Element,
    widget::{Effect, Gesture},
};

/// A `Component` as the catalog lists it.
#[derive(Clone, Copy)]
pub struct Kind {
    /// Such as `line-chart`.
    pub name: &'static str,
    /// The actions that it may raise.
    pub actions: &'static [&'static str],
    /// Makes an instance from its first props.
    pub mount: fn(&Value) -> Option<Box<dyn Instance>>,
    /// Holds its place while it is loading.
    pub skeleton: fn(&Value) -> Element,
    /// Tells a model what it is for.
    #[cfg(feature = "schema")]
    pub description: &'static str,
    /// Gives the JSON Schema of its props.
    #[cfg(feature = "schema")]
    pub schema: fn() -> Value,
    /// Checks new props, given the old ones.
    #[cfg(feature = "schema")]
    pub check: fn(Option<&Value>, &Value) -> Result<(), String>,
}

impl Kind {
    /// The entry for `C`.
    pub(super) const fn of<C: Component>() -> Self {
        Self {
            name: C::NAME,
            actions: C::ACTIONS,
            mount: |props| Outgoing::around(Box::<Mounted<C>>::default(), C::ACTIONS, props),
            skeleton: C::skeleton,
            #[cfg(feature = "schema")]
            description: C::DESCRIPTION,
            #[cfg(feature = "schema")]
            schema: super::declaration::schema_of::<C::Props>,
            #[cfg(feature = "schema")]
            check: |old, new| {
                let new =
                    C::Props::read(new).ok_or("a prop has the wrong type; follow the schema")?;
                C::check(old, &new)
            },
        }
    }
}

/// A `Component` together with its props. Its methods are those of that trait.
#[expect(missing_docs, reason = "`Component` describes them")]
pub trait Instance {
    /// Takes new props, and gives whether they could be read. If not, it should be dropped.
    fn receive(&mut self, props: &Value) -> bool;
    /// Does the same for props whose lists are as before, and so are not read again.
    fn amend(&mut self, props: &Value) -> bool;
    fn render(&mut self, cx: &Cx<'_>) -> Element;
    fn handle(&mut self, target: &str, gesture: Gesture<'_>, cx: &Cx<'_>) -> Vec<Effect>;
    fn fill(&mut self, fields: &[(&str, &str)]);
    fn answer(&mut self, tag: &str, outcome: Result<Value, Fault>, cx: &Cx<'_>) -> Vec<Effect>;
    fn take_effects(&mut self) -> Vec<Effect>;
    fn draft(&self) -> Option<Value>;
    fn restore(&mut self, draft: &Value);
}

#[derive(Default)]
struct Mounted<C: Component> {
    state: C,
    props: C::Props,
}

impl<C: Component> Instance for Mounted<C> {
    fn receive(&mut self, props: &Value) -> bool {
        let mut fits = true;
        self.props = C::Props::take(props, &mut fits);
        self.state.receive(&self.props);
        fits
    }

    fn amend(&mut self, props: &Value) -> bool {
        let mut fits = true;
        self.props.amend(props, &mut fits);
        self.state.receive(&self.props);
        fits
    }

    fn render(&mut self, cx: &Cx<'_>) -> Element {
        self.state.render(&self.props, cx)
    }

    fn handle(&mut self, target: &str, gesture: Gesture<'_>, cx: &Cx<'_>) -> Vec<Effect> {
        self.state.handle(&self.props, target, gesture, cx)
    }

    fn fill(&mut self, fields: &[(&str, &str)]) {
        self.state.fill(&self.props, fields);
    }

    fn answer(&mut self, tag: &str, outcome: Result<Value, Fault>, cx: &Cx<'_>) -> Vec<Effect> {
        self.state.answer(&self.props, tag, outcome, cx)
    }

    fn take_effects(&mut self) -> Vec<Effect> {
        self.state.take_effects()
    }

    fn draft(&self) -> Option<Value> {
        self.state.draft()
    }

    fn restore(&mut self, draft: &Value) {
        self.state.restore(&self.props, draft);
    }
}
