//! Streams recorded from the real SDKs must give what the official clients held afterwards.

use std::fs;

use agui_agents::Remote;
use agui_protocol::{RunStatus, ToolStatus};
use serde_json::{Value, json};

use crate::{
    chat::{Chat, TRANSCRIPT, Transcript},
    server::Server,
};

const PROMPT: &str = "Help me plan a trip.";
const PLAN: &str = "# Trip plan\n\nPack **light** for Zürich ☔\n\n- coat\n- [map](https://example.com/map)\n\n```rust\nlet days = 3;\n```\n";
const CASES: [&str; 10] = [
    "text",
    "reasoning",
    "tool-call",
    "state",
    "error",
    "approval",
    "approval-approved",
    "approval-denied",
    "frontend-tool",
    "frontend-tool-result",
];

#[derive(Clone, Copy, Debug)]
enum Split {
    Whole,
    EveryByte,
    /// At random, and with a BOM, comments and CRLF.
    Rough,
}

const SPLITS: [Split; 3] = [Split::Whole, Split::EveryByte, Split::Rough];

pub fn recording(name: &str) -> String {
    fs::read_to_string(format!("{}/tests/recordings/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn recorded(name: &str) -> Value {
    serde_json::from_str(&recording(name)).unwrap()
}

fn play(server: &Server, name: &str, split: Split) {
    let (live, mut sse) = (server.live(), recording(&format!("{name}.sse")));
    if let Split::Rough = split {
        sse = format!("\u{feff}{}", sse.replace("\n\n", "\n: ping\n\n\n").replace('\n', "\r\n"));
    }
    let (mut random, mut rest) = (fastrand::Rng::with_seed(7), sse.as_bytes());
    while !rest.is_empty() {
        let size = [rest.len(), 1, random.usize(1..24)][split as usize];
        live.bytes(rest.split_off(..size.min(rest.len())).unwrap());
    }
}

/// Plays a case, after the one that it continues, and gives how its run ended.
async fn replay(
    server: &Server,
    chat: &mut Chat,
    folder: &str,
    case: &str,
    split: Split,
) -> RunStatus {
    let (first, answer) = match case {
        "approval-approved" => ("approval", json!({ "approved": true })),
        "approval-denied" => ("approval", json!({ "approved": false, "reason": "Too dear" })),
        "frontend-tool-result" => ("frontend-tool", json!({ "answer": "teal" })),
        "input-required-answered" => ("input-required", json!({ "answer": "yes" })),
        _ => (case, Value::Null),
    };
    play(server, &format!("{folder}/{first}"), split);
    let status = chat.ask(PROMPT).await;
    if answer.is_null() {
        return status;
    }
    play(server, &format!("{folder}/{case}"), split);
    chat.reply(answer).await
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Blanks the ids that a client makes up.
fn anonymous(mut messages: Value, is_made_up: impl Fn(&Value) -> bool) -> Value {
    messages
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .filter(|it| is_made_up(it))
        .for_each(|it| it["id"] = Value::Null);
    messages
}

#[tokio::test]
async fn ag_ui_recordings_match_the_official_client() {
    for (case, split) in CASES.into_iter().flat_map(|case| SPLITS.map(|split| (case, split))) {
        println!("{case}, {split:?}");
        let (server, client) =
            (Server::start().await, recorded(&format!("ag-ui/{case}.client.json")));
        let mut chat = Chat::new(Remote::ag_ui(&server.url).unwrap()).await;
        let status = replay(&server, &mut chat, "ag-ui", case, split).await;
        assert_eq!(status == RunStatus::Failed, client["error"].is_string());
        assert!(
            !chat.wire().contains("scripted model failure") && !chat.wire().contains("sig-demo")
        );

        let anonymous =
            |messages| anonymous(messages, |it| it["role"] == "user" || it["content"] == "teal");
        let (sent, expected) = (
            server.body(server.posts() - 1).await,
            recorded(&format!("ag-ui/{case}.request.json")),
        );
        assert_eq!(anonymous(sent["messages"].clone()), anonymous(expected["messages"].clone()));
        for field in ["protocolVersion", "state", "context", "forwardedProps", "resume"] {
            assert_eq!(sent[field], expected[field], "{field}");
        }

        let of =
            |role: &'static str| list(&client["messages"]).filter(move |it| it["role"] == role);
        let texts = |role| {
            of(role)
                .map(|it| it["content"].as_str().unwrap())
                .filter(|it| !it.is_empty())
                .collect::<Vec<_>>()
        };
        assert_eq!(chat.texts(), texts("assistant"));
        assert_eq!(chat.reasoning(), texts("reasoning"));
        assert_eq!(chat.state("main").unwrap_or(json!({})), client["state"]);
        let parse =
            |text: &Value| serde_json::from_str(text.as_str().unwrap()).unwrap_or(text.clone());
        let calls = of("assistant").flat_map(|it| list(&it["toolCalls"])).zip(of("tool"));
        let calls = calls.filter(|(call, _)| call["function"]["name"] != "pick_colour").map(
            |(call, result)| {
                json!([
                    call["function"]["name"],
                    parse(&call["function"]["arguments"]),
                    parse(&result["content"])
                ])
            },
        );
        let activities = of("activity").map(|it| json!([it["activityType"], null, it["content"]]));
        let shown: Vec<_> =
            chat.tools().iter().map(|it| json!([it.name, it.args, it.result])).collect();
        assert_eq!(shown, calls.chain(activities).collect::<Vec<_>>());
        let outcome =
            if case == "approval-denied" { ToolStatus::Stopped } else { ToolStatus::Done };
        assert!(chat.tools().iter().all(|tool| tool.status == outcome));
        if ["approval", "frontend-tool"].contains(&case) {
            assert_eq!(chat.questions().len(), 1);
            continue;
        }

        // The next request carries the history, rebuilt from the store.
        chat.restart(Remote::ag_ui(&server.url).unwrap()).await;
        chat.ask("And then?").await;
        let next = server.body(server.posts() - 1).await;
        let mut history: Vec<_> =
            list(&client["messages"]).filter(|it| it["role"] != "activity").cloned().collect();
        history.push(json!({ "role": "user", "content": "And then?" }));
        assert_eq!(anonymous(next["messages"].clone()), anonymous(history.into()));
        assert_eq!((&next["state"], &next["threadId"]), (&client["state"], &sent["threadId"]));
    }
}

#[tokio::test]
async fn ai_sdk_recordings_match_the_official_client() {
    for (case, split) in CASES.into_iter().flat_map(|case| SPLITS.map(|split| (case, split))) {
        println!("{case}, {split:?}");
        // Approve and Deny take no reason.
        let read = |kind: &str| -> Value {
            let json = recorded(&format!("vercel-ai/{case}.{kind}.json")).to_string();
            serde_json::from_str(&json.replace(r#"false,"reason":"Too dear""#, "false")).unwrap()
        };
        let (server, client) = (Server::start().await, read("client"));
        let mut chat = Chat::new(Remote::ai_sdk(&server.url).unwrap()).await;
        let status = replay(&server, &mut chat, "vercel-ai", case, split).await;
        assert_eq!(status == RunStatus::Failed, client["error"].is_string());
        assert!(!chat.wire().contains("An error occurred"));

        let anonymous = |messages| anonymous(messages, |it| it["id"] != "EZrawMIaJPCYsT28");
        let (sent, expected) = (server.body(server.posts() - 1).await, read("request"));
        assert_eq!(anonymous(sent["messages"].clone()), anonymous(expected["messages"].clone()));
        assert_eq!(
            (&sent["trigger"], &sent["messageId"]),
            (&expected["trigger"], &sent["messages"][1]["id"])
        );

        let of = |kind: &'static str| {
            list(&client["messages"][1]["parts"])
                .filter(move |it| it["type"].as_str().unwrap().starts_with(kind))
        };
        let texts = |kind| of(kind).map(|it| it["text"].as_str().unwrap()).collect::<Vec<_>>();
        assert_eq!(chat.texts(), texts("text"));
        assert_eq!(chat.reasoning(), texts("reasoning"));
        assert_eq!(chat.state("plan").as_ref(), of("data-plan").next().map(|it| &it["data"]));
        if ["approval", "frontend-tool"].contains(&case) {
            assert_eq!((chat.questions().len(), chat.tools().len()), (1, 0));
            continue;
        }
        let calls = of("tool-").filter(|it| it["type"] != "tool-pick_colour").map(|it| {
            json!([
                it["type"],
                it["input"],
                it["output"],
                if it["state"] == "output-denied" { "stopped" } else { "done" }
            ])
        });
        let shown: Vec<_> = chat
            .tools()
            .iter()
            .map(|it| json!([format!("tool-{}", it.name), it.args, it.result, it.status]))
            .collect();
        assert_eq!(shown, calls.collect::<Vec<_>>());

        chat.restart(Remote::ai_sdk(&server.url).unwrap()).await;
        chat.ask("And then?").await;
        let mut history: Vec<_> = list(&client["messages"]).cloned().collect();
        history.push(json!({ "role": "user", "parts": [{ "type": "text", "text": "And then?" }] }));
        assert_eq!(
            anonymous(server.body(server.posts() - 1).await["messages"].take()),
            anonymous(history.into())
        );
    }
}

#[tokio::test]
async fn a2a_recordings_give_their_text_and_their_task_card() {
    let asked = "Book Lakeside for 2 nights?";
    let cases: [(_, _, &[&str], _); 7] = [
        ("a2a", "text", &[PLAN], "completed"),
        ("a2a-v0.3", "text", &[PLAN], "completed"),
        ("a2a", "resubscribe", &[PLAN], "completed"),
        ("a2a", "error", &["Looking that up"], "failed"),
        ("a2a", "a2ui", &[], "completed"),
        ("a2a", "input-required", &[asked], "paused"),
        ("a2a", "input-required-answered", &[asked, "Booked."], "completed"),
    ];
    for ((folder, case, texts, state), split) in
        cases.into_iter().flat_map(|case| SPLITS.map(|split| (case, split)))
    {
        println!("{folder}/{case}, {split:?}");
        let server = Server::start().await;
        if folder == "a2a-v0.3" {
            *server.card.lock().unwrap() = json!({ "name": "Planner", "url": server.url, "capabilities": { "streaming": true } });
        }
        let mut chat = Chat::new(Remote::a2a(&server.url).unwrap()).await;
        let status = replay(&server, &mut chat, folder, case, split).await;
        assert_eq!(status == RunStatus::Failed, state == "failed");
        assert_eq!(chat.texts(), texts);
        let cards: Vec<_> = chat
            .props(TRANSCRIPT, "task-card")
            .iter()
            .map(|it| json!([it["title"], it["status"]]))
            .collect();
        assert_eq!(cards, [json!(["Planner", state])]);
        assert_eq!(chat.surfaces().concat().contains("Pack light"), case == "a2ui");
        assert_eq!(chat.questions().len(), usize::from(state == "paused"));
        assert!(!chat.wire().contains("scripted model failure"));

        let (sent, expected) = (
            server.body(server.posts() - 1).await,
            recorded(&format!("{folder}/{case}.request.json")),
        );
        if case != "resubscribe" {
            for field in [
                "/method",
                "/params/message/role",
                "/params/message/kind",
                "/params/message/parts/0/kind",
                "/params/message/taskId",
                "/params/message/contextId",
            ] {
                assert_eq!(sent.pointer(field), expected.pointer(field), "{field}");
            }
        }
    }
}
