//! An agent's handle on a component.

use agui_protocol::{Code, Component, Content, Fault, component_name, push::Change};
use serde_json::{Map, Value};

use super::SlotHandle;

/// Mounts, updates and removes one component.
///
/// What the catalog refuses comes back as an error with the path and the fix. The run goes on, and
/// the page keeps the last good props or shows a placeholder.
///
/// ```
/// # use agui_test::{Chat, RunStatus};
/// # use serde_json::json;
/// # #[tokio::main] async fn main() {
/// let mut chat = Chat::running(async |ui| {
///     let button = ui.transcript().component("again").on(&["click"]);
///     button.mount("action-button", json!({ "label": "Run again" }))?;
///     button.update(json!({ "label": "Run once more" }))?;
///     assert_eq!(button.props(), Some(json!({ "label": "Run once more" })));
///     Ok(())
/// })
/// .await;
/// # assert_eq!(chat.end().await, RunStatus::Completed);
/// # }
/// ```
#[derive(Clone)]
pub struct ComponentHandle {
    block: SlotHandle,
    actions: Option<Vec<String>>,
    loading: bool,
}

impl SlotHandle {
    /// The component with this id.
    pub fn component(&self, id: &str) -> ComponentHandle {
        ComponentHandle { block: self.clone().block(id), actions: None, loading: false }
    }
}

impl ComponentHandle {
    /// Makes these actions go to [`Agent::event`](crate::Agent::event). The gateway refuses others.
    #[must_use]
    pub fn on(self, actions: &[&str]) -> Self {
        Self { actions: Some(actions.iter().map(ToString::to_string).collect()), ..self }
    }

    /// A handle whose writes show a skeleton, and whose props may be incomplete.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # use serde_json::json;
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     let total = ui.slot("chat:total:main").component("total");
    ///     total.loading().mount("stat", json!({ "label": "Orders" }))?;
    ///     total.update(json!({ "value": 1204 }))?;
    ///     total.unmount();
    ///     assert_eq!(total.props(), None);
    ///     Ok(())
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// # }
    /// ```
    #[must_use]
    pub fn loading(&self) -> Self {
        Self { loading: true, ..self.clone() }
    }

    /// Shows the component of the catalog named `kind`, in the place of any that has this id.
    ///
    /// # Errors
    /// If the catalog refuses it, or the run has ended.
    pub fn mount(&self, kind: &str, props: Value) -> Result<(), Fault> {
        self.submit(Change::Mount(Component {
            kind: component_name(kind),
            props: object(props)?.into(),
            actions: self.actions.clone().unwrap_or_default(),
            loading: self.loading,
            refused: false,
        }))
    }

    /// Sets these props, and removes those that are `null`. The others stay.
    ///
    /// # Errors
    /// If it is not mounted, the catalog refuses the outcome, or the run has ended.
    pub fn update(&self, props: Value) -> Result<(), Fault> {
        let (actions, loading) = (self.actions.clone(), self.loading);
        self.submit(Change::Update { props: object(props)?, actions, loading })
    }

    /// Its props as they stand, if it is mounted. A later run can carry on from them.
    pub fn props(&self) -> Option<Value> {
        match self.block.read().ok()?.pop()?.content {
            Content::Component(component) => Some(component.props),
            _ => None,
        }
    }

    /// Removes it.
    pub fn unmount(&self) {
        self.block.clear();
    }

    fn submit(&self, change: Change) -> Result<(), Fault> {
        self.block.submit(Ok(change), |_, _| ()).map(drop)
    }
}

fn object(props: Value) -> Result<Map<String, Value>, Fault> {
    match props {
        Value::Object(props) => Ok(props),
        _ => Err(Code::Invalid.because("not an object; give each prop by name").in_field("props")),
    }
}
