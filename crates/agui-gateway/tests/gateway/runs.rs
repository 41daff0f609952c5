//! Agents in the gateway's process: Stop, fences, failures and restarts.

use std::sync::{Arc, Mutex};

use agui_gateway::{Agent, AgentError, Gateway, Prompt, Ui, UserEvent};
use serde_json::json;
use tokio::sync::{Semaphore, watch};

use crate::{
    harness::*,
    viewer::{TRANSPORTS, Transport},
};

pub const INTERNAL: &str = "password=hunter2";

/// Starts an answer, and once it is let on, does what its prompt says.
#[derive(Clone)]
pub struct Puppet {
    pub go_on: Arc<Semaphore>,
    /// The handle of each run so far, as a task that outlives its run would keep it.
    handles: Arc<Mutex<Vec<Ui>>>,
    /// Each run holds a receiver for as long as it lives.
    alive: watch::Sender<()>,
}

impl Puppet {
    pub fn new() -> Self {
        Self {
            go_on: Semaphore::new(0).into(),
            handles: Arc::default(),
            alive: watch::Sender::new(()),
        }
    }

    pub fn set_up(&self) -> impl SetUp {
        |config| Gateway::builder(config).agent("chat", self.clone())
    }

    pub fn handles(&self) -> Vec<Ui> {
        self.handles.lock().expect("no panic").clone()
    }

    pub fn living(&self) -> usize {
        self.alive.receiver_count()
    }
}

impl Agent for Puppet {
    async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
        let _alive = self.alive.subscribe();
        self.handles.lock().expect("no panic").push(ui.clone());
        if prompt.text == "ask" {
            let approved = ui.transcript().block("q").approve("Send it?").await?;
            ui.markdown(approved.to_string());
            return Ok(());
        }
        let call = ui.tool("sum", json!({}));
        ui.markdown("So far");
        self.go_on.acquire().await?.forget();
        match &*prompt.text {
            "fail" => return Err(INTERNAL.into()),
            "panic" => panic!("{INTERNAL}"),
            "trespass" => ui.slot("finance:summary:q3").text(INTERNAL),
            _ => ui.markdown(", so good"),
        }
        call.done(json!(1));
        Ok(())
    }

    async fn event(&self, ui: Ui, event: UserEvent) -> Result<(), AgentError> {
        ui.markdown(format!("later {}", event.data["approved"]));
        Ok(())
    }
}

pub const BEGUN: [&str; 3] = ["> go", "sum: Running", "So far"];

#[tokio::test]
async fn a_disconnect_does_not_disturb_a_run() {
    for transport in TRANSPORTS {
        let puppet = Puppet::new();
        let server = Server::with(puppet.set_up()).await;
        let stream = server.create().await;
        stream.ask("go").await;
        stream.watch(transport, json!({})).await.sees(TRANSCRIPT, &BEGUN).await;
        eventually(async || stream.status().await["viewers"] == 0).await;

        puppet.go_on.add_permits(1);
        let mut viewer = stream.watch(transport, json!({})).await;
        viewer.sees(TRANSCRIPT, &["> go", "sum: Done", "So far, so good"]).await;
        assert_eq!(puppet.handles().len(), 1);
    }
}

#[tokio::test]
async fn stop_drops_the_agents_future_and_keeps_its_text() {
    let puppet = Puppet::new();
    let server = Server::with(puppet.set_up()).await;
    let stream = server.create().await;
    let mut viewer = stream.watch(Transport::Sse, json!({})).await;
    stream.ask("go").await;
    viewer.sees(TRANSCRIPT, &BEGUN).await;
    assert_eq!(puppet.living(), 1);

    let mut second = stream.watch(Transport::WebSocket, json!({})).await;
    second.send(json!({ "type": "stop" })).await;
    assert_eq!(viewer.next_of("end").await["payload"]["content"]["status"], "stopped");
    eventually(async || puppet.living() == 0).await;
    puppet.handles()[0].markdown(" late");
    puppet.handles()[0].stored().await.unwrap();
    assert_eq!(stream.shows(TRANSCRIPT).await, ["> go", "sum: Stopped", "So far", "(Stopped)"]);
}

#[tokio::test]
async fn a_newer_prompt_fences_off_the_old_run() {
    let puppet = Puppet::new();
    let server = Server::with(puppet.set_up()).await;
    let stream = server.create().await;
    let mut viewer = stream.watch(Transport::Sse, json!({})).await;
    stream.ask("go").await;
    viewer.sees(TRANSCRIPT, &BEGUN).await;
    stream.ask("again").await;
    eventually(async || puppet.handles().len() == 2 && puppet.living() == 1).await;

    puppet.handles()[0].markdown(" late");
    puppet.go_on.add_permits(1);
    let old = ["> go", "sum: Stopped", "So far", "(Stopped)"];
    viewer
        .sees(TRANSCRIPT, &[&old[..], &["> again", "sum: Done", "So far, so good"]].concat())
        .await;
}

#[tokio::test]
async fn a_failure_shows_with_a_retry_and_without_its_cause() {
    let puppet = Puppet::new();
    puppet.go_on.add_permits(6);
    let server = Server::with(puppet.set_up()).await;
    for prompt in ["fail", "panic", "trespass"] {
        let stream = server.create().await;
        let mut viewer = stream.watch(Transport::Sse, json!({})).await;
        let run = stream.ask(prompt).await;
        let end = viewer.next_of("end").await;
        assert_eq!(viewer.shows(TRANSCRIPT)[1..], ["sum: Failed", "So far", "(Failed)"]);
        assert_eq!(end["payload"]["content"]["status"], "failed");

        let html = server.get(&stream.path(&format!("/html?slot={TRANSCRIPT}")));
        let html = html.bearer_auth(&stream.token).answer().await.text;
        assert!(html.contains("Retry") && !html.contains(INTERNAL), "{html}");
        stream.input(json!({ "type": "retry", "run": run })).await.json();
        assert_ne!(viewer.next_of("end").await["payload"]["content"]["id"], run);
        assert!(!json!(viewer.heard).to_string().contains(INTERNAL));
    }
    assert_eq!(puppet.handles().len(), 6);
}

#[tokio::test]
async fn a_restart_interrupts_a_run_and_reruns_nothing() {
    let puppet = Puppet::new();
    let server = Server::with(puppet.set_up()).await;
    let stream = server.create().await;
    stream.ask("go").await;
    stream.watch(Transport::Sse, json!({})).await.sees(TRANSCRIPT, &BEGUN).await;

    let server = server.restart(puppet.set_up()).await;
    let mut viewer = stream.on(&server).watch(Transport::Sse, json!({})).await;
    viewer.sees(TRANSCRIPT, &["> go", "sum: Failed", "So far", "(Interrupted)"]).await;
    assert_eq!(puppet.handles().len(), 1);
}

#[tokio::test]
async fn an_answer_reaches_the_run_that_waits_or_after_a_restart_a_new_one() {
    let data = json!({ "approved": true });
    let answer = json!({ "type": "event", "name": "submit", "slot": TRANSCRIPT, "blockId": "q", "data": data });
    for (restarts, reply) in [(false, "true"), (true, "later true")] {
        let puppet = Puppet::new();
        let first = Server::with(puppet.set_up()).await;
        let stream = first.create().await;
        stream.ask("ask").await;
        stream
            .watch(Transport::Sse, json!({}))
            .await
            .sees(TRANSCRIPT, &["> ask", "Send it?"])
            .await;

        let second = if restarts { Some(first.restart(puppet.set_up()).await) } else { None };
        let stream = stream.on(second.as_ref().unwrap_or(&first));
        stream.input(answer.clone()).await.json();
        stream.input(answer.clone()).await.fault(409);
        let mut viewer = stream.watch(Transport::Sse, json!({})).await;
        viewer.sees(TRANSCRIPT, &["> ask", "Send it?", reply]).await;
    }
}

#[tokio::test]
async fn a_prompt_for_no_agent_names_those_that_there_are() {
    let server = Server::with(Puppet::new().set_up()).await;
    let prompt = json!({ "type": "prompt", "text": "Hi", "agent": "finance" });
    let fault = server.create().await.input(prompt).await.fault(404);
    assert!(string(&fault["message"]).ends_with("use one of: chat"));
}

#[tokio::test]
async fn a_number_is_no_type_of_input() {
    let server = Server::new().await;
    let stream = server.create().await;
    let fault = stream.input(json!({ "type": 0, "text": "Hi" })).await.fault(400);
    assert!(string(&fault["message"]).contains("expected a string"), "{fault}");
    assert_eq!(stream.status().await["runs"], json!({}));
}
