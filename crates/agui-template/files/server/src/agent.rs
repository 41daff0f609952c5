//! The agent. It asks for a task with a form, and puts that on the list.

use agui_gateway::{Agent, AgentError, Prompt, Ui, UserEvent};
use app::LIST;
use serde_json::json;

pub struct Assistant;

/// The form is made from this type.
#[derive(serde::Deserialize, schemars::JsonSchema)]
#[schemars(title = "New task", description = "")]
struct Task {
    #[schemars(title = "Title", length(min = 1, max = 200))]
    title: String,
    #[schemars(title = "Urgent")]
    #[serde(default)]
    urgent: bool,
}

impl Agent for Assistant {
    async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
        ui.markdown("Let's put that on **your list**.");
        let task = ui.ask().initial(json!({ "title": prompt.text })).await?;
        add(&ui, task)
    }

    async fn event(&self, ui: Ui, event: UserEvent) -> Result<(), AgentError> {
        if event.name == "toggle" {
            let item = ui.slot(LIST).component(&event.block_id);
            return Ok(item.update(json!({ "done": event.parse::<bool>()? }))?);
        }
        // A form that is answered after a restart has no run waiting for it.
        add(&ui, event.parse()?)
    }
}

fn add(ui: &Ui, Task { title, urgent }: Task) -> Result<(), AgentError> {
    let props = json!({ "title": title, "urgent": urgent, "done": false });
    let item = ui.slot(LIST).component(ui.run_id()).on(&["toggle"]);
    item.mount("todo-item", props)?;
    ui.markdown("Added. What else?");
    Ok(())
}

#[cfg(test)]
mod tests {
    use agui_test::{Chat, RunStatus};

    use super::*;

    #[tokio::test]
    async fn an_answered_form_becomes_a_task() {
        let mut chat = Chat::open("chat", crate::gateway).await;
        chat.prompt("Water the plants").await;
        chat.answer(json!({ "title": "浇花" })).await.unwrap();
        assert_eq!(chat.end().await, RunStatus::Completed);
        assert_eq!(chat.props(LIST, "todo-item")[0]["title"], "浇花");
    }
}
