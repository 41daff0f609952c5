//! Leptos components in the catalog.

use leptos::prelude::*;
use serde::Serialize;

use crate::side::{self, Props};

/// The application's own components, which agents can then mount by name.
///
/// The server gives them to its gateway's builder, and the root component calls
/// [`register`](Self::register). The doc comments of the props tell a model what they are for.
///
/// ```
/// use agui_leptos::{Components, Emit};
/// use leptos::prelude::*;
///
/// /// Asks whether an answer helped.
/// #[derive(serde::Deserialize, schemars::JsonSchema)]
/// struct Poll {
///     question: String,
/// }
///
/// fn poll(props: Signal<Poll>, emit: Emit) -> impl IntoView {
///     view! {
///         {move || props.read().question.clone()}
///         <button on:click=move |_| emit.action("vote", true)>"Yes"</button>
///     }
/// }
///
/// let components = || Components::default().with("poll", &["vote"], poll);
///
/// // In the root component:
/// components().register();
///
/// // What the gateway is given:
/// let declared = components().into_iter().next().unwrap();
/// assert_eq!(declared.description, "Asks whether an answer helped.");
/// let html = declared.html.unwrap()(&serde_json::json!({ "question": "1 < 2?" })).unwrap();
/// assert!(html.starts_with("1 &lt; 2?"));
/// ```
#[derive(Default)]
#[must_use]
pub struct Components(Vec<side::Entry>);

/// Raises a component's actions.
#[derive(Clone, Copy)]
pub struct Emit(pub(crate) UnsyncCallback<(String, String)>);

impl Components {
    /// Adds a component. It is rendered on the server, mounted afresh in the browser, and kept when
    /// its props change. `actions` are those that it may raise.
    pub fn with<P, V>(
        mut self,
        name: &str,
        actions: &[&str],
        view: fn(Signal<P>, Emit) -> V,
    ) -> Self
    where
        P: Props + Send + Sync + 'static,
        V: IntoView + 'static,
    {
        self.0.push(side::entry(name, actions, view));
        self
    }

    /// Lets the browser render them.
    pub fn register(self) {
        #[cfg(feature = "hydrate")]
        self.0.into_iter().for_each(side::register);
    }
}

#[cfg(not(feature = "hydrate"))]
impl IntoIterator for Components {
    type Item = side::Entry;
    type IntoIter = std::vec::IntoIter<side::Entry>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl Emit {
    /// Raises an action. The agent gets it if it has asked for it, and the page in any case.
    pub fn action(self, name: &str, data: impl Serialize) {
        self.0.try_run((name.into(), serde_json::to_string(&data).unwrap_or_default()));
    }
}
