//! What the inspector is told, and what it is not.

use agui_gateway::{Agent, AgentError, Builder, Config, Gateway, Prompt, Ui};
use serde_json::{Value, json};

use crate::harness::*;

const FILES: &[(&str, &[u8])] = &[("inspector.js", b"export {}")];

struct Careless;

impl Agent for Careless {
    async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
        ui.log("starting");
        _ = ui.slot(MAIN).component("total").mount("stat", json!({ "label": [] }));
        Err("the upstream said: no-viewer-reads-this".into())
    }
}

fn inspecting(config: Config) -> Builder {
    Gateway::builder(Config { inspect: true, ..config }).inspector(FILES)
}

async fn ask(stream: &Stream<'_>, token: &str, mut query: Value) -> Answer {
    query["stream"] = json!(stream.id);
    stream.server.post("/agui/inspect").bearer_auth(token).json(&query).answer().await
}

/// The report, and the frames after it.
async fn inspect(stream: &Stream<'_>, query: Value) -> (Value, Vec<Value>) {
    let text = ask(stream, &stream.token, query).await.text;
    let mut lines = text.lines().map(|line| serde_json::from_str(line).expect("JSON"));
    (lines.next().expect("a report"), lines.collect())
}

fn remarks(report: &Value) -> Vec<String> {
    let all = report["remarks"].as_array().expect("remarks").iter();
    all.map(|it| format!("{} {}: {}", it["number"], string(&it["kind"]), string(&it["text"])))
        .collect()
}

fn log(fields: Value) -> Value {
    json!({ "type": "data", "payload": { "kind": "log", "line": fields } })
}

#[tokio::test]
async fn it_is_absent_unless_turned_on_and_needs_a_viewer() {
    let off = Server::with(|config| Gateway::builder(config).inspector(FILES)).await;
    let stream = off.create().await;
    assert_eq!(ask(&stream, &stream.token, json!({})).await.status, 404);
    assert_eq!(off.get("/agui/inspector.js").answer().await.status, 404);

    let on = Server::with(inspecting).await;
    let (stream, other) = (on.create().await, on.create().await);
    let pusher = stream.issue(json!({ "access": "push", "domains": ["chat"] })).await;
    let reader = stream.issue(json!({})).await;
    for (token, status) in [("wrong", 401), (&other.token, 403), (&pusher, 403), (&reader, 200)] {
        assert_eq!(ask(&stream, token, json!({})).await.status, status);
    }
    assert_eq!(on.get("/agui/inspector.js").answer().await.text, "export {}");
}

#[tokio::test]
async fn what_was_parked_repeated_and_refused_outlasts_a_checkpoint_and_a_restart() {
    let server = Server::with(inspecting).await;
    let stream = server.create().await;
    stream.push(&[chunk(1, "a"), chunk(3, "c")]).await;
    stream.push(&[chunk(1, "a")]).await;
    stream.offer(&[op("add", MAIN, "x")]).await.fault(400);
    let (report, frames) = inspect(&stream, json!({})).await;
    let wanted = [
        "1 parked: chunk 3 of `chat:summary:main` came early, and waits",
        "2 repeat: ignored 1 of a push's frames, whose numbers were used",
        "3 refused: a whole push: line 1: `data.op`: `add` is unknown; \
         use append, replace, insert or delete",
    ];
    assert_eq!(remarks(&report), wanted);
    assert_eq!(
        report["gaps"],
        json!([{ "by": "default", "slot": MAIN, "missing": 2, "parked": 1 }])
    );
    assert_eq!((frames.len(), &frames[0]["payload"]["content"]), (1, &json!("a")));
    let (report, frames) = inspect(&stream, json!({ "seq": 1, "remark": 2 })).await;
    assert_eq!((remarks(&report).len(), frames.len()), (1, 0));

    for _ in 0..8 {
        stream.push(&[op("replace", TRANSCRIPT, &"x".repeat(300_000))]).await;
    }
    let again = server.restart(inspecting).await;
    let (report, frames) = inspect(&stream.on(&again), json!({})).await;
    assert_eq!(remarks(&report), wanted);
    assert_eq!((&report["isBehind"], frames.len()), (&json!(true), 0));
}

#[tokio::test]
async fn a_flood_of_log_lines_leaves_the_refusals() {
    let server = Server::with(inspecting).await;
    let stream = server.create().await;
    stream.offer(&[op("add", MAIN, "x")]).await.fault(400);
    stream.push(&(0..1_000).map(|at| log(json!(at))).collect::<Vec<_>>()).await;
    let remarks = remarks(&inspect(&stream, json!({})).await.0);
    assert!(remarks[0].starts_with("1 refused"));
    assert_eq!((remarks.len(), &*remarks[200]), (201, r#"1001 log: {"line":999}"#));
}

#[tokio::test]
async fn no_secret_event_body_or_exception_reaches_a_viewer() {
    const PRIVATE: &str = "no-viewer-reads-this";
    let server = Server::with(|config| inspecting(config).agent("chat", Careless)).await;
    let stream = server.create().await;
    let button = json!({ "kind": "agui", "action": "mount", "componentId": "go", "slot": MAIN,
        "componentType": "action-button", "props": { "label": "Go" },
        "options": { "onActions": ["click"] } });
    stream
        .push(&[
            json!({ "type": "data", "payload": button }),
            log(json!({ "apiKey": PRIVATE, "note": format!("{SECRET} and {}", stream.token) })),
            json!({ "meta": { "seq": 5 }, "type": "error", "payload": { "message": PRIVATE } }),
        ])
        .await;
    let click = json!({ "type": "event", "name": "click", "slot": MAIN, "blockId": "go",
        "data": { "typed": PRIVATE } });
    stream.input(click).await.json();
    stream.ask("Go").await;
    let all = async || ask(&stream, &stream.token, json!({})).await.text;
    eventually(async || all().await.contains(r#""status":"failed""#)).await;

    let text = all().await;
    for shown in ["[hidden] and [hidden]", "`click` on the block `go`", "starting", "`total`"] {
        assert!(text.contains(shown), "{shown} in {text}");
    }
    assert!(![PRIVATE, SECRET, &stream.token].iter().any(|it| text.contains(it)), "{text}");
}
