use std::assert_matches;

use agui_agents::Model;
use agui_gateway::Ui;
use agui_protocol::{RunStatus::*, ToolStatus};
use serde_json::{Value, json};

use crate::{
    chat::{Chat, TRANSCRIPT, Transcript, surface, text},
    server::Server,
};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Place {
    city: String,
}

fn with_weather(model: Model) -> Model {
    model.key("k").tool("weather", "The weather.", async |_, Place { city }| match city.as_str() {
        "Atlantis" => Err("private".into()),
        _ => Ok(json!(format!("Sunny in {city}"))),
    })
}

fn openai(server: &Server) -> Model {
    with_weather(Model::openai(&server.url, "tiny").unwrap())
}

pub fn delta(delta: Value) -> String {
    json!({ "choices": [{ "delta": delta }] }).to_string()
}

fn call(index: u32, name: &str, arguments: &str) -> String {
    delta(
        json!({ "tool_calls": [{ "index": index, "id": format!("id-{index}"), "function": { "name": name, "arguments": arguments } }] }),
    )
}

fn more(index: u32, arguments: &str) -> String {
    delta(json!({ "tool_calls": [{ "index": index, "function": { "arguments": arguments } }] }))
}

fn reply(server: &Server, events: impl IntoIterator<Item = String>) {
    server.events(events.into_iter().chain(["[DONE]".into()]));
}

fn say(server: &Server, text: &str) {
    reply(server, [delta(json!({ "content": text }))]);
}

async fn last_told(server: &Server, post: usize) -> String {
    server.body(post).await["messages"].as_array().unwrap().last().unwrap()["content"].to_string()
}

#[tokio::test]
async fn a_model_gets_the_catalog_its_tools_results_and_after_a_restart_the_history() {
    let server = Server::start().await;
    let mut chat = Chat::new(openai(&server)).await;
    let thought = delta(json!({ "reasoning_content": "Hmm" }));
    reply(
        &server,
        [
            thought,
            call(0, "weather", r#"{"city":"#),
            call(1, "weather", r#"{"city":"Atl"#),
            more(0, r#""杭州"}"#),
            more(1, r#"antis"}"#),
        ],
    );
    say(&server, "Sunny.");
    assert_eq!(chat.ask("Weather?").await, Completed);
    assert_eq!((chat.reasoning(), chat.texts()), (vec!["Hmm".into()], vec!["Sunny.".into()]));
    assert_eq!(
        chat.tools().iter().map(|it| it.status).collect::<Vec<_>>(),
        [ToolStatus::Done, ToolStatus::Failed]
    );
    assert!(!chat.wire().contains("private"));

    let first = server.post(0).await;
    assert_eq!(
        (first.path.as_str(), &first.headers["authorization"]),
        ("/v1/chat/completions", &"Bearer k".parse().unwrap())
    );
    assert!(first.body["messages"][0]["content"].as_str().unwrap().contains("## line-chart"));
    let tools: Vec<_> =
        first.body["tools"].as_array().unwrap().iter().map(|it| &it["function"]["name"]).collect();
    assert_eq!(tools, ["weather", "show_component", "render_a2ui"]);

    chat.restart(openai(&server)).await;
    chat.ask("Thanks").await;
    let body = server.body(2).await;
    let history: Vec<_> = body["messages"].as_array().unwrap()[1..]
        .iter()
        .map(|it| json!([it["role"], it["content"], it["tool_call_id"]]))
        .collect();
    assert_eq!(
        json!(history),
        json!([
            ["user", "Weather?", null],
            ["assistant", "", null],
            ["tool", "Sunny in 杭州", "id-0"],
            ["tool", "Error: private", "id-1"],
            ["assistant", "Sunny.", null],
            ["user", "Thanks", null],
        ])
    );
}

#[tokio::test]
async fn a_surface_shows_a_whole_component_at_a_time_in_the_slot_that_code_chose() {
    let (server, slot) = (Server::start().await, "chat:details:main");
    let mut chat = Chat::new(openai(&server).show_in(slot).unwrap()).await;
    let root = json!({ "id": "root", "component": "Column", "children": ["a", "b"] });
    let arguments = json!({ "slot": "chat:other:main", "messages": surface(json!([root, text("a", "First"), text("b", "Second half")])) }).to_string();
    let (head, tail) = arguments.split_at(arguments.find("half").unwrap());
    let live = server.live();
    live.events(
        [call(0, "render_a2ui", "")]
            .into_iter()
            .chain(head.chars().map(|c| more(0, &c.to_string()))),
    );
    live.events([delta(json!({ "content": "Halfway" }))]);
    say(&server, "Done");
    chat.prompt("Show").await;
    chat.until(|chat| chat.texts() == ["Halfway"]).await;
    let shown = |chat: &Chat| json!(chat.blocks(slot).collect::<Vec<_>>()).to_string();
    assert!(shown(&chat).contains("First") && !shown(&chat).contains("Second"));
    live.events([more(0, tail), "[DONE]".into()]);
    assert_eq!(chat.end().await, Completed);
    assert!(shown(&chat).contains("Second half") && chat.surfaces().is_empty());
    assert!(last_told(&server, 1).await.contains("Shown"));
}

#[tokio::test]
async fn a_mistake_goes_back_to_the_model_which_mends_it_in_place() {
    let server = Server::start().await;
    let mut chat = Chat::new(openai(&server)).await;
    let stat =
        |props| json!({ "componentId": "n", "componentType": "stat", "props": props }).to_string();
    let render = |component| json!({ "messages": surface(json!([component])) }).to_string();
    reply(&server, [call(0, "show_component", &stat(json!({ "label": "Hits" })))]);
    reply(
        &server,
        [
            call(0, "show_component", &stat(json!({ "label": "Hits", "value": 2 }))),
            call(1, "render_a2ui", &render(json!({ "id": "root", "component": "Txet" }))),
        ],
    );
    reply(&server, [call(0, "render_a2ui", &render(text("root", "Mended")))]);
    say(&server, "There.");
    assert_eq!(chat.ask("Show").await, Completed);
    assert!(
        last_told(&server, 1).await.contains("value")
            && last_told(&server, 2).await.to_lowercase().contains("txet")
    );
    assert_eq!(chat.props(TRANSCRIPT, "stat"), [json!({ "label": "Hits", "value": 2 })]);
    assert_matches!(&chat.surfaces()[..], [only] if only.contains("Mended"));
}

#[tokio::test]
async fn repairs_and_rounds_have_an_end() {
    let server = Server::start().await;
    let mut chat = Chat::new(openai(&server)).await;
    for (name, arguments) in
        [("render_a2ui", &*"[{".repeat(5000)), ("teleport", "{}"), ("weather", "[1]")]
    {
        reply(&server, [call(u32::MAX, name, arguments)]);
    }
    assert_eq!((chat.ask("Go").await, server.posts()), (Failed, 3));
    (0..20).for_each(|_| reply(&server, [call(0, "weather", r#"{"city":"Oslo"}"#)]));
    assert_eq!((chat.ask("Loop").await, server.posts()), (Failed, 3 + 16));
}

#[tokio::test]
async fn an_answer_that_is_empty_or_hit_the_token_limit_fails() {
    let server = Server::start().await;
    let mut chat = Chat::new(openai(&server)).await;
    say(&server, "\n\n");
    assert_eq!(chat.ask("Go").await, Failed);
    reply(
        &server,
        [json!({ "choices": [{ "delta": { "content": "Half" }, "finish_reason": "length" }] })
            .to_string()],
    );
    assert_eq!((chat.retry().await, chat.texts()), (Failed, vec!["Half".into()]));
}

pub fn anthropic_event(kind: &str, fields: Value) -> String {
    format!("event: {kind}\ndata: {fields}\n\n")
}

#[tokio::test]
async fn anthropic_gets_its_signed_reasoning_back_with_a_tools_result() {
    let server = Server::start().await;
    let mut chat =
        Chat::new(with_weather(Model::anthropic(&server.url, "claude-test").unwrap())).await;
    let block = |start: Value, deltas: &[Value]| {
        let deltas: String = deltas
            .iter()
            .map(|it| anthropic_event("content_block_delta", json!({ "delta": it })))
            .collect();
        anthropic_event("content_block_start", json!({ "content_block": start }))
            + &deltas
            + &anthropic_event("content_block_stop", json!({}))
    };
    let thinking = block(
        json!({ "type": "thinking" }),
        &[json!({ "thinking": "Hmm" }), json!({ "signature": "signed" })],
    );
    let call = block(
        json!({ "type": "tool_use", "id": "c", "name": "weather" }),
        &[json!({ "partial_json": "{\"city\":\"杭" }), json!({ "partial_json": "州\"}" })],
    );
    for blocks in
        [thinking + &call, block(json!({ "type": "text" }), &[json!({ "text": "Sunny." })])]
    {
        server.live().bytes((blocks + &anthropic_event("message_stop", json!({}))).as_bytes());
    }
    assert_eq!(chat.ask("Weather?").await, Completed);
    assert_eq!(chat.texts(), ["Sunny."]);
    let post = server.post(1).await;
    assert_eq!(
        (post.path.as_str(), post.headers["x-api-key"].to_str().unwrap()),
        ("/v1/messages", "k")
    );
    assert_eq!(
        post.body["messages"][1]["content"],
        json!([
            { "type": "thinking", "thinking": "Hmm", "signature": "signed" },
            { "type": "tool_use", "id": "c", "name": "weather", "input": { "city": "杭州" } },
        ])
    );
    assert_eq!(post.body["messages"][2]["content"][0]["content"], "Sunny in 杭州");
    assert!(!chat.wire().contains("signed"));
}

#[tokio::test]
async fn a_tools_approval_that_outlives_a_restart_reaches_the_model() {
    let server = Server::start().await;
    let model = || {
        openai(&server).tool("book", "Books.", async |ui: Ui, _: Place| {
            Ok(ui.approve("Book it?").await?.into())
        })
    };
    let mut chat = Chat::new(model()).await;
    reply(&server, [call(0, "book", r#"{"city":"Oslo"}"#)]);
    chat.prompt("Book").await;
    chat.until(|chat| !chat.questions().is_empty()).await;
    chat.restart(model()).await;
    chat.end().await;
    say(&server, "I will try again.");
    assert_eq!(chat.reply(json!({ "approved": true })).await, Completed);
    assert!(last_told(&server, 1).await.contains("approved"));
}

#[tokio::test]
async fn a_surface_that_calls_a_function_of_the_agents_does_not_run_the_model() {
    let server = Server::start().await;
    let mut chat = Chat::new(openai(&server)).await;
    let function = json!({ "@call": "price", "args": {} });
    let surface = json!({ "surfaceId": "s", "components": [{ "id": "root", "component": "Text", "text": function }] });
    let messages = json!({ "messages": [{ "version": "1.0", "createSurface": surface }] });
    reply(&server, [call(0, "render_a2ui", &messages.to_string())]);
    say(&server, "There.");
    chat.ask("Show").await;
    chat.act(TRANSCRIPT, "s", "callAgentFunction", json!({ "key": "k", "callFunction": function }))
        .await
        .unwrap();
    assert_eq!((chat.end().await, server.posts()), (Completed, 2));
}
