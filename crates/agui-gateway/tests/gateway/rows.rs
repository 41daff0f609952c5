//! The rows behind a `dataRef`, and a press from a browser with no script.

use agui_gateway::{Agent, AgentError, DataQuery, Gateway, Prompt, Rows, Ui};
use serde_json::{Value, json};

use crate::harness::*;

struct Orders;

impl Agent for Orders {
    async fn run(&self, _: Ui, _: Prompt) -> Result<(), AgentError> {
        Ok(())
    }

    async fn data(&self, query: DataQuery) -> Result<Rows, AgentError> {
        match query.reference.as_str() {
            Some("failing") => Err("the password is hunter2".into()),
            Some("panicking") => panic!("the password is hunter2"),
            _ => {
                let order = |n| json!({ "order": format!("订单 {n}") });
                Ok(Rows { rows: (query.offset..100).map(order).collect(), total: 100 })
            }
        }
    }
}

fn mount(id: &str, kind: &str, props: Value, actions: &[&str]) -> Value {
    let options = json!({ "slot": MAIN, "onActions": actions });
    json!({ "type": "data", "payload": {
        "kind": "agui", "action": "mount", "componentId": id, "componentType": kind,
        "props": props, "options": options,
    }})
}

fn table(reference: &str) -> Value {
    mount(reference, "data-table", json!({ "dataRef": reference }), &[])
}

async fn fetch(stream: &Stream<'_>, block: &str, query: Value) -> Answer {
    let asked = json!({ "stream": stream.id, "slot": MAIN, "blockId": block, "query": query });
    stream.server.post("/agui/data").bearer_auth(&stream.token).json(&asked).answer().await
}

async fn html(stream: &Stream<'_>) -> String {
    let request = stream.server.get(&stream.path(&format!("/html?slot={MAIN}")));
    request.bearer_auth(&stream.token).answer().await.text
}

#[tokio::test]
async fn a_viewer_gets_only_the_rows_that_a_block_offers() {
    let server = Server::with(|config| Gateway::builder(config).agent("chat", Orders)).await;
    let stream = server.create().await;
    stream.push(&[table("orders")]).await;

    let page = fetch(&stream, "orders", json!({ "ref": "orders", "offset": 7, "limit": 1 })).await;
    assert_eq!(page.json(), json!({ "rows": [{ "order": "订单 7" }], "total": 100 }));
    assert!(html(&stream).await.contains(">订单 0<"), "the first rows come with the page");

    fetch(&stream, "orders", json!({ "ref": "salaries", "limit": 1 })).await.fault(403);
    fetch(&stream, "other", json!({ "ref": "orders", "limit": 1 })).await.fault(403);
    fetch(&stream, "orders", json!({ "ref": "orders", "limit": 10_001 })).await.fault(413);
    fetch(&stream, "orders", json!({ "ref": "orders", "limit": -1 })).await.fault(400);
}

#[tokio::test]
async fn a_resolver_that_fails_tells_the_page_nothing() {
    let server = Server::with(|config| Gateway::builder(config).agent("chat", Orders)).await;
    let stream = server.create().await;
    for name in ["failing", "panicking"] {
        stream.push(&[table(name)]).await;
        let refusal = fetch(&stream, name, json!({ "ref": name, "limit": 1 })).await;
        assert!(refusal.status == 503 && !refusal.text.contains("hunter2"), "{refusal:?}");
    }
    let page = html(&stream).await;
    assert!(page.contains("data-table") && !page.contains("hunter2"));
}

#[tokio::test]
async fn a_form_posted_twice_counts_once_and_the_next_page_counts_again() {
    let server = Server::new().await;
    let stream = server.create().await;
    stream.push(&[mount("go", "action-button", json!({ "label": "Go" }), &["click"])]).await;
    let page = html(&stream).await;
    let button = page.split(r#"name="do" value=""#).nth(1).unwrap().split('"').next().unwrap();

    for nonce in ["first", "first", "second"] {
        let state = json!({ "nonce": nonce }).to_string();
        let form = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([("agui.stream", &*stream.id), ("agui.slot", MAIN), ("agui.block", "go")])
            .extend_pairs([("agui.state", &*state), ("do", button)])
            .finish();
        let posted = server.post("/agui/widget").bearer_auth(&stream.token).body(form);
        assert_eq!(posted.answer().await.status, 303);
    }
    stream.ask("Done").await;

    let (mut events, mut heard) = (stream.events(SECRET).await, Vec::new());
    while heard.len() < 3 {
        heard.push(string(&events.next().await.unwrap()["type"]));
    }
    assert_eq!(heard, ["event", "event", "prompt"]);
}
