//! What these tests ask of a chat, besides what the test kit offers.

use std::time::Duration;

use agui_protocol::{Content, Id, RunStatus, Tool};
pub use agui_test::Chat;
use serde_json::{Value, json};

pub const TRANSCRIPT: &str = "chat:transcript:main";
pub const BASIC: &str = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";

/// Turns a hang into a failure.
pub async fn soon<T>(work: impl Future<Output = T>) -> T {
    tokio::time::timeout(Duration::from_secs(120), work).await.expect("it never happened")
}

pub trait Transcript: std::borrow::BorrowMut<Chat> {
    /// Answers the first question that is open, and waits for the end.
    async fn reply(&mut self, data: Value) -> RunStatus {
        self.borrow_mut().answer(data).await.unwrap();
        self.borrow_mut().end().await
    }

    /// Every frame, as JSON.
    fn wire(&self) -> String {
        json!(self.borrow().frames()).to_string()
    }

    fn each<T>(&self, pick: impl Fn(&Content) -> Option<T>) -> Vec<T> {
        self.borrow().blocks(TRANSCRIPT).filter_map(|block| pick(&block.content)).collect()
    }

    fn texts(&self) -> Vec<String> {
        self.each(
            |content| if let Content::Markdown(text) = content { Some(text.clone()) } else { None },
        )
    }

    fn reasoning(&self) -> Vec<String> {
        self.each(
            |content| {
                if let Content::Reasoning(text) = content { Some(text.clone()) } else { None }
            },
        )
    }

    fn tools(&self) -> Vec<Tool> {
        self.each(
            |content| if let Content::Tool(tool) = content { Some(tool.clone()) } else { None },
        )
    }

    /// The surfaces, as JSON text to look for words in.
    fn surfaces(&self) -> Vec<String> {
        let surfaces = self.borrow().blocks(TRANSCRIPT).filter(|block| block.surface().is_some());
        surfaces.map(|block| json!(block).to_string()).collect()
    }

    fn questions(&self) -> Vec<Id> {
        let open = self
            .borrow()
            .blocks(TRANSCRIPT)
            .filter(|block| block.content.asks() && block.state.is_open());
        open.map(|block| block.id.clone()).collect()
    }

    fn state(&self, name: &str) -> Option<Value> {
        let block = self.borrow().blocks(&format!("chat:state:{name}")).next()?;
        Some(serde_json::from_str(block.content.text().unwrap()).unwrap())
    }

    fn offers_retry(&self) -> bool {
        self.borrow()
            .blocks(TRANSCRIPT)
            .any(|it| matches!(it.content, Content::Notice(_)) && it.state.is_open())
    }
}

impl Transcript for Chat {}

/// The A2UI messages for a surface `s` with these components.
pub fn surface(components: Value) -> Value {
    json!([
        { "version": "v0.9", "createSurface": { "surfaceId": "s", "catalogId": BASIC } },
        { "version": "v0.9", "updateComponents": { "surfaceId": "s", "components": components } },
    ])
}

pub fn text(id: &str, text: &str) -> Value {
    json!({ "id": id, "component": "Text", "text": text })
}
