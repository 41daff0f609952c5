//! Lets agents show A2UI surfaces, and tells them what they may send.

use agui_protocol::{
    Block, Fault,
    a2ui::{self, Message},
    push::Change,
};
use serde_json::Value;

use super::{SlotHandle, Ui};
use crate::Catalog;

impl SlotHandle {
    /// Applies one A2UI message. A new surface goes to this slot, and any other message to its
    /// surface, wherever that is.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # use serde_json::json;
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     let components = json!([{ "id": "root", "component": "Text", "text": "Hello" }]);
    ///     let surface = json!({ "surfaceId": "greeting", "components": components });
    ///     ui.slot("chat:card:main").a2ui(json!({ "version": "1.0", "createSurface": surface }))?;
    ///     Ok(ui.check_surfaces()?)
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// assert_eq!(chat.text("chat:card:main"), "Hello");
    /// # }
    /// ```
    ///
    /// # Errors
    /// With the path and the fix for what is wrong, which a model can act on. The run goes on, and
    /// the sound components of the message have been applied.
    pub fn a2ui(&self, message: Value) -> Result<(), Fault> {
        self.submit(Message::parse(message).map(Change::A2ui), |_, _| ()).map(drop)
    }
}

impl Ui {
    /// Applies one A2UI message. A new surface goes to the transcript.
    ///
    /// # Errors
    /// As for [`SlotHandle::a2ui`].
    pub fn a2ui(&self, message: Value) -> Result<(), Fault> {
        self.transcript().a2ui(message)
    }

    /// Checks the surfaces that this run has written, while there is still time to mend them.
    ///
    /// # Errors
    /// If a root or a child is missing, a limit is passed, or bound props do not fit their component.
    pub fn check_surfaces(&self) -> Result<(), Fault> {
        self.stream.lock()?.ledger.surface_fault(self.run_id()).map_or(Ok(()), Err)
    }

    /// The transport metadata for a prompt to a remote agent: the capabilities, and the models of
    /// this agent's surfaces that have `sendDataModel`, as the agent has written them.
    ///
    /// ```
    /// # use agui_test::{Chat, RunStatus};
    /// # #[tokio::main] async fn main() {
    /// let mut chat = Chat::running(async |ui| {
    ///     assert_eq!(ui.a2ui_metadata(), ui.catalog().a2ui_capabilities());
    ///     Ok(())
    /// })
    /// .await;
    /// # assert_eq!(chat.end().await, RunStatus::Completed);
    /// # }
    /// ```
    pub fn a2ui_metadata(&self) -> Value {
        let mut metadata = self.catalog().a2ui_capabilities();
        if let (Ok(state), Some(metadata)) = (self.stream.lock(), metadata.as_object_mut()) {
            let slots = state.ledger.slots().iter();
            let own = slots.filter(|(name, _)| self.producer.may_write(name.domain()));
            let surfaces = own.flat_map(|(_, slot)| slot.blocks()).filter_map(|block: &Block| {
                block.surface().map(|surface| (&*block.id, surface, surface.data()))
            });
            metadata.extend(a2ui::data_models(surfaces));
        }
        metadata
    }
}

impl Catalog {
    /// Teaches a model to write A2UI. Add [`Catalog::prompt`] for the props of the other components.
    ///
    /// ```
    /// # use agui_gateway::{Config, Gateway};
    /// # #[tokio::main] async fn main() -> Result<(), agui_gateway::AgentError> {
    /// # let folder = tempfile::tempdir()?;
    /// # let gateway = Gateway::builder(Config::new(folder.path())).open()?;
    /// let catalog = gateway.catalog();
    /// let system_prompt = catalog.a2ui_prompt() + &catalog.prompt();
    /// let tools = [("surface", catalog.a2ui_tool_schema()), ("mount", catalog.tool_schema())];
    /// assert!(catalog.declarations().all(|it| system_prompt.contains(&it.name)));
    /// assert!(tools.iter().all(|(_, arguments)| arguments["type"] == "object"));
    /// # Ok(()) }
    /// ```
    pub fn a2ui_prompt(&self) -> String {
        a2ui::prompt(&self.names())
    }

    /// The JSON Schema for the arguments of a tool that takes A2UI: `{"messages": […]}`.
    pub fn a2ui_tool_schema(&self) -> Value {
        a2ui::tool_schema(&self.names())
    }

    /// The transport metadata that tells a remote agent which catalogs it may use.
    pub fn a2ui_capabilities(&self) -> Value {
        a2ui::capabilities()
    }

    fn names(&self) -> Vec<&str> {
        self.declarations().map(|declaration| declaration.name.as_str()).collect()
    }
}
