//! What a recording holds, and what it must not.

#![allow(clippy::unwrap_used, reason = "the helpers fail as the tests do")]

use agui_gateway::{Agent, AgentError, DataQuery, Frame, Prompt, Rows, Ui};
use agui_protocol::{Body, Data, Slot, Snapshot};
use agui_test::{Chat, RunStatus};
use serde_json::{Value, json};

const SLOT: &str = "chat:transcript:main";
const CATALOG: &str = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json";

/// Does what each test needs, by its prompt.
struct Actor;

impl Agent for Actor {
    async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
        match &*prompt.text {
            "Sign in" => sign_in(ui).await?,
            "Table" => {
                let table = json!({ "dataRef": "orders" });
                push(
                    &ui,
                    json!({ "kind": "agui", "action": "mount", "componentId": "t",
                    "componentType": "data-table", "props": table }),
                );
            }
            _ => {
                for round in 0..4 {
                    ui.slot("chat:big:main").replace().text(round.to_string().repeat(600_000));
                    ui.stored().await?;
                }
                ui.markdown("After the checkpoint");
            }
        }
        Ok(())
    }

    async fn data(&self, query: DataQuery) -> Result<Rows, AgentError> {
        let rows = (query.offset..12_000).take(query.limit).map(|id| json!({ "id": id })).collect();
        Ok(Rows { rows, total: 12_000 })
    }
}

fn push(ui: &Ui, payload: Value) {
    ui.push(&json!({ "type": "data", "payload": payload }).to_string()).unwrap();
}

async fn sign_in(ui: Ui) -> Result<(), AgentError> {
    let args = json!({ "user": "lin", "headers": { "X-Api-Key": "SECRET" }, "max_tokens": 9 });
    ui.tool("login", args).done(json!([{ "accessToken": "SECRET", "登录密码": "SECRET" }]));
    push(&ui, json!({ "kind": "log", "note": "SECRET" }));
    let field = |id, value| json!({ "id": id, "component": "TextField", "label": "Code", "variant": "obscured", "value": value });
    let root = json!({ "id": "root", "component": "Column", "children": ["bound", "given"] });
    let components =
        [root, field("bound", json!({ "path": "/login/code" })), field("given", json!("SECRET"))];
    for (kind, mut body) in [
        ("createSurface", json!({ "catalogId": CATALOG })),
        ("updateDataModel", json!({ "value": { "login": { "code": "SECRET", "user": "ada" } } })),
        ("updateComponents", json!({ "components": components })),
        ("updateDataModel", json!({ "path": "/login/code", "value": "SECRET" })),
    ] {
        body["surfaceId"] = json!("s");
        push(&ui, json!({ "kind": "a2ui", "message": { "version": "v0.9", kind: body } }));
        ui.stored().await?;
    }
    let pin = json!({ "type": "string", "format": "password", "default": "SECRET" });
    let schema =
        json!({ "type": "object", "properties": { "pin": pin, "city": { "type": "string" } } });
    ui.ask_with::<Value>(schema).await?;
    Ok(())
}

fn parse(recording: &str) -> Vec<Value> {
    recording.lines().map(|line| line.parse().unwrap()).collect()
}

#[tokio::test]
async fn it_holds_each_frame_and_no_secret() {
    let mut chat = Chat::new(Actor).await;
    chat.prompt("Sign in").await;
    chat.answer(json!({ "pin": "SECRET", "city": "杭州" })).await.unwrap();
    assert_eq!(chat.end().await, RunStatus::Completed);

    let recording = chat.recording().await;
    assert!(!recording.contains("SECRET"), "{recording}");
    assert!(["lin", "ada", "杭州", r#""max_tokens":9"#].iter().all(|it| recording.contains(it)));
    let (lines, count) = (parse(&recording), chat.frames().len());
    assert_eq!((&lines[0]["version"], &lines[0]["seq"]), (&json!(1), &json!(count)));
    let seqs: Vec<_> = lines[1..].iter().map(|line| line["meta"]["seq"].clone()).collect();
    assert_eq!(seqs, Vec::from_iter(1..=count));
}

#[tokio::test]
async fn a_log_that_starts_with_a_checkpoint_starts_with_resets() {
    let mut chat = Chat::new(Actor).await;
    chat.ask("Fill the log").await;
    let lines = parse(&chat.recording().await);
    assert_eq!(lines[1]["type"], "reset");

    for name in [SLOT, "chat:big:main"] {
        let mut slot = Slot::default();
        for line in lines.iter().filter(|line| line["payload"]["slot"] == name) {
            let Frame { meta, body } = serde_json::from_value(line.clone()).unwrap();
            match body {
                Body::Reset(reset) => slot.restore(Snapshot { seq: 0, blocks: reset.blocks }),
                Body::Data(Data::Slot(edit)) if meta.prev == Some(slot.seq) => slot.apply(&edit.op),
                _ => panic!("{meta:?} does not follow {}", slot.seq),
            }
            slot.seq = meta.seq.unwrap();
        }
        assert!(slot.blocks().eq(chat.blocks(name)), "{name}");
    }
}

#[tokio::test]
async fn it_holds_the_first_rows_behind_a_data_ref() {
    let mut chat = Chat::new(Actor).await;
    chat.ask("Table").await;
    let last = parse(&chat.recording().await).pop().unwrap();
    let live = chat.rows(SLOT, "t", json!({ "ref": "orders", "limit": 10_000 })).await.unwrap();
    let payload = json!({ "ref": "orders", "total": 12_000, "rows": live["rows"] });
    assert!(last == json!({ "type": "rows", "payload": payload }));
}
