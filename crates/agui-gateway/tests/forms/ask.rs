//! An agent in the gateway's process asks, and a user answers over HTTP.

use std::{path::Path, time::Duration};

use agui_gateway::{Agent, AgentError, Config, Gateway, Prompt, Ui, UserEvent};
use reqwest::{Client, RequestBuilder};
use serde_json::{Value, json};
use tokio::{net::TcpListener, time};

const SECRET: &str = "the-producers-secret";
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

struct Visit {
    gateway: Gateway,
    url: String,
    client: Client,
    stream: Value,
}

impl Visit {
    async fn open(folder: &Path, stream: Value) -> Self {
        let config = Config { secret: Some(SECRET.into()), ..Config::new(folder) };
        let gateway = Gateway::builder(config).agent("chat", Registrar).open().unwrap();
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/agui", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, gateway.router()).into_future());
        let client = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { gateway, url, client, stream }
    }

    async fn asked(folder: &Path) -> Self {
        let mut visit = Self::open(folder, Value::Null).await;
        let made = visit.client.post(format!("{}/streams", visit.url)).bearer_auth(SECRET);
        visit.stream = made.send().await.unwrap().json().await.unwrap();
        visit.input(json!({"type": "prompt", "text": "Sign me up"})).await;
        visit.sees("#/seats").await;
        visit
    }

    async fn as_viewer(&self, request: RequestBuilder) -> reqwest::Response {
        request.bearer_auth(self.stream["viewerToken"].as_str().unwrap()).send().await.unwrap()
    }

    async fn input(&self, mut input: Value) -> u16 {
        input["stream"] = self.stream["id"].clone();
        let request = self.client.post(format!("{}/input", self.url)).json(&input);
        self.as_viewer(request).await.status().as_u16()
    }

    async fn submit(&self, name: &str, seats: Value) -> u16 {
        let data = json!({"name": name, "seats": seats});
        self.input(json!({"type": "event", "name": "submit", "slot": SLOT, "blockId": "account", "data": data})).await
    }

    async fn sees(&self, text: &str) {
        let url = format!(
            "{}/streams/{}/html?slot={SLOT}",
            self.url,
            self.stream["id"].as_str().unwrap()
        );
        let shown = async {
            while !self.as_viewer(self.client.get(&url)).await.text().await.unwrap().contains(text)
            {
                time::sleep(Duration::from_millis(10)).await;
            }
        };
        time::timeout(Duration::from_secs(60), shown).await.expect(text);
    }
}

#[tokio::test]
async fn an_agent_gets_a_value_of_its_type_that_it_has_no_objection_to() {
    let folder = tempfile::tempdir().unwrap();
    let visit = Visit::asked(folder.path()).await;
    visit.sees("Refused at content/type.").await;
    assert_eq!(visit.submit("Lin", json!("two")).await, 400);
    assert_eq!(visit.submit("Lin", json!(1_u64 << 40)).await, 200);
    visit.sees("Expected i32.").await;
    assert_eq!(visit.submit("admin", json!(2)).await, 200);
    visit.sees("Taken.").await;
    assert_eq!(visit.submit("Lin", json!(2)).await, 200);
    visit.sees("Lin has 2 seats.").await;
    assert_eq!(visit.submit("Lin", json!(3)).await, 409);
}

#[tokio::test]
async fn an_answer_after_a_restart_reaches_the_agent() {
    let folder = tempfile::tempdir().unwrap();
    let before = Visit::asked(folder.path()).await;
    before.gateway.close();
    let visit = Visit::open(folder.path(), before.stream).await;
    assert_eq!(visit.submit("Lin", json!(2)).await, 200);
    visit.sees("Later, Lin has 2 seats.").await;
}
