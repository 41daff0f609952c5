//! Whatever goes wrong upstream, the run fails, keeps what arrived and offers a retry.

use std::time::Duration;

use agui_agents::{Model, Remote};
use agui_gateway::{Agent, AgentError, Prompt, Ui};
use agui_protocol::RunStatus::*;
use serde_json::json;
use tokio::net::TcpSocket;

use crate::{
    chat::{Chat, Transcript},
    model::{anthropic_event, delta},
    recordings::recording,
    server::Server,
};

const KINDS: [&str; 5] = ["ag-ui", "ai-sdk", "a2a", "openai", "anthropic"];
const KEY: &str = "sk-very-secret";
const MARKER: &str = "my-diagnosis";
const PATIENT: Duration = Duration::from_secs(100);

async fn start(kind: &str, url: &str, timeout: Duration) -> Chat {
    println!("{kind}");
    let remote = match kind {
        "ag-ui" => Remote::ag_ui(url),
        "ai-sdk" => Remote::ai_sdk(url),
        "a2a" => Remote::a2a(url),
        _ => {
            let model =
                if kind == "openai" { Model::openai(url, "m") } else { Model::anthropic(url, "m") };
            return Chat::new(model.unwrap().key(KEY).timeout(timeout)).await;
        }
    };
    Chat::new(remote.unwrap().key(KEY).timeout(timeout)).await
}

/// A whole answer that starts with `# Trip pl`, and the length of the events up to those words.
fn answer(kind: &str) -> (String, usize) {
    let pieces = ["# Trip pl", "an"];
    let sse = match kind {
        "ai-sdk" => recording("vercel-ai/text.sse"),
        "openai" => {
            pieces.map(|it| format!("data: {}\n\n", delta(json!({ "content": it })))).concat()
                + "data: [DONE]\n\n"
        }
        "anthropic" => {
            let deltas = pieces.map(|it| {
                anthropic_event("content_block_delta", json!({ "delta": { "text": it } }))
            });
            deltas.concat() + &anthropic_event("message_stop", json!({}))
        }
        _ => recording(&format!("{kind}/text.sse")),
    };
    let words = sse.find(pieces[0]).unwrap();
    let end = words + sse[words..].find("\n\n").unwrap() + 2;
    (sse, end)
}

#[tokio::test]
async fn one_that_is_down() {
    // A port that is ours, and that nothing listens on.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    for kind in KINDS {
        let mut chat =
            start(kind, &format!("http://{}", socket.local_addr().unwrap()), PATIENT).await;
        assert!(chat.ask("Go").await == Failed && chat.offers_retry());
    }
}

#[tokio::test]
async fn one_that_is_silent() {
    for kind in KINDS {
        let server = Server::start().await;
        let mut chat = start(kind, &server.url, Duration::from_millis(50)).await;
        let _open = server.live();
        assert!(chat.ask("Go").await == Failed && chat.offers_retry());
    }
}

#[tokio::test]
async fn one_that_is_cut_off_or_malformed_in_mid_message() {
    for (kind, ending) in
        KINDS.into_iter().flat_map(|kind| [0, 1, 2, 3].map(|ending| (kind, ending)))
    {
        let (server, (sse, end)) = (Server::start().await, answer(kind));
        let mut chat = start(kind, &server.url, PATIENT).await;
        let garbage = |data: &[u8]| {
            [b"event: content_block_delta\ndata: ", data, b"\n\n", &sse.as_bytes()[end..]].concat()
        };
        let live = server.live();
        live.bytes(&sse.as_bytes()[..end]);
        live.bytes(&match ending {
            0 => b"\n".into(),
            1 => sse.as_bytes()[end..end + 40].into(),
            2 => garbage(b"{not json"),
            _ => garbage(b"\"\xff\""),
        });
        drop(live);
        // An A2A agent is asked for its task, which it has lost.
        (0..2).for_each(|_| server.json(json!({ "error": { "code": -32001 } })));
        assert!(chat.ask("Go").await == Failed && chat.offers_retry(), "{ending}");
        assert_eq!(chat.texts(), ["# Trip pl"], "{ending}");
    }
}

#[tokio::test]
async fn one_that_sends_a_web_page_or_an_endless_event() {
    for kind in KINDS {
        let server = Server::start().await;
        let mut chat = start(kind, &server.url, PATIENT).await;
        server.respond(200, ("content-type", "text/html"), "<h1>Sign in</h1>");
        assert_eq!(chat.ask("Go").await, Failed);
        if kind == "ag-ui" {
            let live = server.live();
            live.bytes(&vec![b'x'; 17 << 20]);
            assert_eq!(chat.retry().await, Failed);
        }
    }
}

#[tokio::test]
async fn one_that_is_rate_limited_and_quotes_the_key() {
    for kind in KINDS {
        let server = Server::start().await;
        let mut chat = start(kind, &server.url, PATIENT).await;
        server.respond(429, ("retry-after", "1"), format!("Too many for {kind} with {KEY}"));
        assert_eq!(chat.ask("Go").await, Failed);
        server.live().bytes(answer(kind).0.as_bytes());
        assert_eq!(chat.retry().await, Completed);
        assert!(chat.texts()[0].starts_with("# Trip plan") && !chat.wire().contains("Too many"));
        let log = agui_test::log();
        assert!(
            log.contains(&format!("Too many for {kind} with [key]")) && !log.contains(KEY),
            "{log}"
        );
    }
}

/// Checks that the log has `cause` at the default level, and the marker at `debug` alone.
fn assert_only_debug_quotes(from: usize, cause: &str) {
    let log = &agui_test::log()[from..];
    let (debug, rest): (Vec<_>, Vec<_>) = log.lines().partition(|line| line.contains(" DEBUG "));
    let (debug, rest) = (debug.concat(), rest.concat());
    assert!(debug.contains(MARKER) && !rest.contains(MARKER) && rest.contains(cause), "{log}");
}

#[tokio::test]
async fn one_that_echoes_the_prompt_is_quoted_in_the_debug_log_only() {
    for kind in KINDS {
        let (server, from) = (Server::start().await, agui_test::log().len());
        let mut chat = start(kind, &server.url, PATIENT).await;
        server.respond(422, ("content-type", "text/plain"), format!("Bad input: {MARKER}"));
        assert_eq!(chat.ask(MARKER).await, Failed);
        assert_only_debug_quotes(from, "it answered 422");
    }
    for (kind, event, cause) in [
        ("ag-ui", json!({ "type": "RUN_ERROR", "message": MARKER }), "it reported an error"),
        ("ag-ui", json!({ "type": "STATE_DELTA", "delta": MARKER }), "of the wrong type"),
        ("ai-sdk", json!({ "type": "error", "errorText": MARKER }), "it reported an error"),
        (
            "ai-sdk",
            json!({ "type": "data-notice", "data": { "title": "", MARKER: 1 } }),
            "refused as invalid at `props`",
        ),
        ("a2a", json!({ "error": { "message": MARKER } }), "it reported an error"),
        ("openai", json!({ "error": { "message": MARKER } }), "it reported an error"),
    ] {
        let (server, from) = (Server::start().await, agui_test::log().len());
        let mut chat = start(kind, &server.url, PATIENT).await;
        server.events([event]);
        assert_eq!(chat.ask("Go").await, Failed);
        assert_only_debug_quotes(from, cause);
    }
}

#[tokio::test]
async fn a_fault_that_an_agent_returns_is_quoted_in_the_debug_log_only() {
    struct Careless;
    impl Agent for Careless {
        async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
            Ok(ui.a2ui(json!({ "version": prompt.text }))?)
        }
    }
    assert_eq!(Chat::new(Careless).await.ask(MARKER).await, Failed);
    assert_only_debug_quotes(0, "refused as invalid at `/version`");
}

#[tokio::test]
async fn one_that_redirects_is_followed_on_its_own_origin_only() {
    for kind in KINDS {
        let (server, elsewhere) = (Server::start().await, Server::start().await);
        let mut chat = start(kind, &server.url, PATIENT).await;
        server.respond(307, ("location", &elsewhere.url), "");
        assert_eq!((chat.ask("Go").await, elsewhere.posts()), (Failed, 0));
        server.respond(307, ("location", "/moved/"), "");
        server.live().bytes(answer(kind).0.as_bytes());
        assert_eq!(chat.retry().await, Completed);
    }
}
