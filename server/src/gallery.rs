//! The agent behind `/gallery`. It shows the examples, and repeats what it hears from them.

use std::hash::{DefaultHasher, Hash, Hasher};

use agui_gateway::{Agent, AgentError, Opening, Prompt, SlotHandle, Ui, UserEvent};
use app::gallery::{AGENT, EXAMPLES, SOURCE, echo_slot};
use serde_json::{Value, json};

pub struct Gallery;

/// Each visitor gets a gallery of their own, and a fresh one when the examples change.
pub fn opening() -> Opening {
    let mut version = DefaultHasher::new();
    SOURCE.hash(&mut version);
    let conversation = format!("gallery-{:x}", version.finish());
    Opening { conversation, agent: AGENT.into(), prompt: "Show every example".into() }
}

impl Agent for Gallery {
    async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
        for example in EXAMPLES.iter() {
            let slot = ui.slot(&example.slot());
            example.payloads.iter().try_for_each(|payload| show(&slot, payload))?;
        }
        Ok(ui.check_surfaces()?)
    }

    async fn event(&self, ui: Ui, event: UserEvent) -> Result<(), AgentError> {
        let UserEvent { name, slot, block_id, data, .. } = event;
        let example = slot.as_str().rsplit(':').next().unwrap_or_default();
        ui.slot(&echo_slot(example)).replace().text(format!("{name} {data}"));
        let statuses: &[&str] = match (example, &*name) {
            ("task-card", "pause") => &["paused"],
            ("task-card", "resume") => &["running"],
            ("task-card", "cancel") => &["failed"],
            ("task-card", "retry") => &["pending", "running"],
            _ => &[],
        };
        for status in statuses {
            ui.slot(slot.as_str()).component(&block_id).update(json!({ "status": status }))?;
        }
        Ok(())
    }
}

fn show(slot: &SlotHandle, payload: &Value) -> Result<(), AgentError> {
    let text = |key| payload[key].as_str().unwrap_or_default();
    match text("kind") {
        "agui" => {
            let actions = payload["options"]["onActions"].as_array().into_iter().flatten();
            let actions: Vec<_> = actions.filter_map(Value::as_str).collect();
            let component = slot.component(text("componentId")).on(&actions);
            component.mount(text("componentType"), payload["props"].clone())?;
        }
        "a2ui" => slot.a2ui(payload["message"].clone())?,
        _ => _ = slot.form(payload["content"].clone(), None)?,
    }
    Ok(())
}
