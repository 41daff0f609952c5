//! What the components render on the server.

use std::sync::Arc;

use agui_leptos::{AguiElement, AguiHead, AguiPromptForm, AguiSlot, Page, provide_agui};
use agui_protocol::{Block, Content, Run, RunStatus, SlotName, Snapshot};
use agui_view::Address;
use leptos::{nonce::Nonce, prelude::*};

fn page(status: RunStatus) -> Page {
    let holding = |content| {
        let block = Block::new("chat".into(), content, "run-1".into());
        Snapshot { seq: 1, blocks: vec![block.into()] }
    };
    let run = Content::Run(Run {
        id: "run-1".into(),
        agent: "chat".into(),
        status,
        outside: false,
        event: None,
    });
    let text = Content::Plain("1 < 2".into());
    Page {
        address: Address { url: "/agui".into(), stream: "s\"1".into(), proof: Some("p".into()) },
        slots: [
            (SlotName::runs(), holding(run)),
            ("chat:transcript:main".parse().expect("a slot name"), holding(text)),
        ]
        .into(),
        ..Page::default()
    }
}

fn render<View: IntoView>(status: RunStatus, view: impl FnOnce() -> View) -> String {
    Owner::new().with(|| {
        provide_context(Arc::new(page(status)));
        provide_context(Nonce::from_value("n0"));
        provide_agui();
        view().to_html()
    })
}

#[test]
fn content_takes_the_place_of_the_placeholder() {
    let slot = |name| render(RunStatus::Running, || view! { <AguiSlot name>"Wait"</AguiSlot> });
    let written = slot("chat:transcript:main");
    assert!(written.contains(">1 &lt; 2<") && !written.contains("Wait"), "{written}");
    assert!(slot("chat:summary:main").contains(">Wait<"));
}

#[test]
fn an_element_starts_with_its_shadow_root() {
    let html = render(RunStatus::Running, || {
        view! { <AguiElement slot_name="a:b:c" template="<slot></slot>" /> }
    });
    let start = r#"<agui-element slot-name="a:b:c"><template shadowrootmode="open"><slot>"#;
    assert!(html.starts_with(start), "{html}");
}

#[test]
#[should_panic(expected = "<agui-slot>: `summary` is not a slot name")]
fn a_bad_name_is_explained() {
    render(RunStatus::Running, || view! { <AguiSlot name="summary" /> });
}

#[test]
fn the_head_refreshes_the_page_only_while_a_run_is_going() {
    let head = |status| render(status, AguiHead);
    assert!(head(RunStatus::Running).contains(r#"<noscript><meta http-equiv="refresh""#));
    assert!(!head(RunStatus::Stopped).contains("<noscript>"));
    assert!(head(RunStatus::Stopped).contains(r#"<style data-agui-style="" nonce="n0">"#));
}

#[test]
fn each_form_names_the_stream_and_has_a_key_of_its_own() {
    let form = || {
        render(
            RunStatus::Running,
            || view! { <AguiPromptForm agent="sales" stop=true>"Stop"</AguiPromptForm> },
        )
    };
    let html = form();
    for (name, value) in
        [("stream", "s&quot;1"), ("proof", "p"), ("type", "stop"), ("agent", "sales")]
    {
        assert!(html.contains(&format!(r#"name="{name}" value="{value}""#)), "{html}");
    }
    assert_ne!(html, form());
}
