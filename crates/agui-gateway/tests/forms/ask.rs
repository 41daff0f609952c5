//! An agent in the gateway's process asks, and a user answers.

use agui_gateway::{Agent, AgentError, Code, Prompt, Ui, UserEvent};
use agui_test::Chat;
use serde_json::{Value, json};

const SLOT: &str = "chat:transcript:main";

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Account {
    name: String,
    seats: i32,
}

struct Registrar;

impl Agent for Registrar {
    async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
        let refusal = ui.ask_with::<Value>(json!({"type": 7})).await.unwrap_err();
        ui.transcript().text(format!("Refused at {}.", refusal.field.unwrap()));
        let mut form = ui.transcript().block("account").ask::<Account>();
        loop {
            match form.answer().await? {
                Account { name, .. } if name == "admin" => form.reject("/name", "Taken."),
                Account { name, seats } => break ui.markdown(format!("{name} has {seats} seats.")),
            }
        }
        Ok(())
    }

    async fn event(&self, ui: Ui, event: UserEvent) -> Result<(), AgentError> {
        let stored: Account = ui.transcript().block(&event.block_id).answer()?;
        ui.markdown(format!(
            "Later, {} has {} seats.",
            event.parse::<Account>()?.name,
            stored.seats
        ));
        Ok(())
    }
}

async fn asked() -> Chat {
    let mut chat = Chat::new(Registrar).await;
    chat.prompt("Sign me up").await;
    sees(&mut chat, "seats*").await;
    chat
}

async fn sees(chat: &mut Chat, text: &str) {
    chat.until(|chat| chat.transcript().contains(text)).await;
}

async fn submit(chat: &mut Chat, name: &str, seats: Value) -> Result<(), Code> {
    let data = json!({"name": name, "seats": seats});
    chat.act(SLOT, "account", "submit", data).await.map_err(|fault| fault.code)
}

#[tokio::test]
async fn an_agent_gets_a_value_of_its_type_that_it_has_no_objection_to() {
    let chat = &mut asked().await;
    sees(chat, "Refused at content/type.").await;
    assert_eq!(submit(chat, "Lin", json!("two")).await, Err(Code::Invalid));
    assert_eq!(submit(chat, "Lin", json!(1_u64 << 40)).await, Ok(()));
    sees(chat, "Expected i32.").await;
    assert_eq!(submit(chat, "admin", json!(2)).await, Ok(()));
    sees(chat, "Taken.").await;
    assert_eq!(submit(chat, "Lin", json!(2)).await, Ok(()));
    sees(chat, "Lin has 2 seats.").await;
    assert_eq!(submit(chat, "Lin", json!(3)).await, Err(Code::Conflict));
}

#[tokio::test]
async fn an_answer_after_a_restart_reaches_the_agent() {
    let chat = &mut asked().await;
    chat.restart(Registrar).await;
    assert_eq!(submit(chat, "Lin", json!(2)).await, Ok(()));
    sees(chat, "Later, Lin has 2 seats.").await;
}
