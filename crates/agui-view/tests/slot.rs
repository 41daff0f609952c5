//! The views of slots and blocks.

use std::{collections::HashMap, sync::Arc};

use agui_protocol::{
    Block, Component, Content, Id, Notice, Op, Progress, Question, RunStatus, Slot, SlotName, Tool,
    ToolStatus,
};
use agui_view::{
    Address, Embedded, Language, Page, Settings, SlotView,
    markup::{Node, Parts},
};
use fastrand::Rng;
use serde_json::json;

const HOSTILE: &str = "</template></pre>\"><script>alert(1)</script>";

fn name() -> SlotName {
    "chat:transcript:main".parse().expect("a slot name")
}

fn view() -> SlotView {
    SlotView::new(name(), Address::default(), Settings::default())
}

fn block(id: &str, content: Content) -> Block {
    Block::new(id.into(), content, "run-1".into())
}

fn append(id: &str, text: &str) -> Op {
    Op::Append { block: block(id, Content::Markdown(text.into())).into(), keep: None }
}

fn slot_of(blocks: impl IntoIterator<Item = Block>) -> Slot {
    let mut slot = Slot::default();
    for block in blocks {
        slot.apply(&Op::Insert { block: block.into(), position: None });
        slot.seq += 1;
    }
    slot
}

fn transcript(blocks: usize) -> Slot {
    slot_of((0..blocks).map(|n| block(&format!("b{n}"), Content::Markdown(format!("Turn {n}")))))
}

fn page_of(slot: &Slot, language: Language) -> Page {
    let address = Address { url: "/agui".into(), stream: "s1".into(), proof: Some("p1".into()) };
    let settings = Settings { language, ..Settings::default() };
    Page {
        address,
        epoch: 7,
        slots: [(name(), slot.snapshot())].into(),
        settings,
        ..Page::default()
    }
}

/// The HTML that a person sees of one block.
fn html(block: Block, language: Language) -> String {
    let html = page_of(&slot_of([block]), language).slot_html(&name(), "");
    html.split("<template").next().unwrap_or_default().into()
}

fn elements(nodes: &[Node]) -> impl Iterator<Item = &Arc<Parts>> {
    nodes.iter().filter_map(|node| match node {
        Node::Element(element) => Some(element),
        Node::Text(_) => None,
    })
}

/// Each block's element, and the key of its group.
fn blocks(tree: &Node) -> Vec<(Arc<Parts>, Option<Id>)> {
    let groups = elements(std::slice::from_ref(tree)).flat_map(|root| &root.children);
    let groups = groups.flat_map(|node| match node {
        Node::Element(it) if it.attrs.iter().any(|(_, class)| class.ends_with("agui-volume")) => {
            elements(&it.children)
        }
        group => elements(std::slice::from_ref(group)),
    });
    groups
        .flat_map(|group| elements(&group.children).map(|block| (block.clone(), group.key.clone())))
        .collect()
}

fn renewed(before: &Node, after: &Node) -> Vec<Option<Id>> {
    let pairs = blocks(before).into_iter().zip(blocks(after));
    pairs
        .filter(|(old, new)| !Arc::ptr_eq(&old.0, &new.0))
        .map(|(_, new)| new.0.key.clone())
        .collect()
}

#[test]
fn a_token_renews_only_its_own_block() {
    let (mut view, mut slot) = (view(), transcript(2_000));
    let before = view.render(&slot);
    slot.apply(&append("b1999", " more"));
    assert_eq!(renewed(&before, &view.render(&slot)), [Some("b1999".into())]);
}

#[test]
fn an_adopted_block_is_rendered_only_once_it_changes() {
    let snapshot = transcript(100).snapshot();
    let mut view = view();
    let adopted = view.adopt(&snapshot);
    let mut slot = Slot::from(snapshot);
    assert_eq!(renewed(&adopted, &view.render(&slot)), []);

    slot.apply(&append("b40", " more"));
    let rendered = blocks(&view.render(&slot)).into_iter().filter(|(block, _)| !block.adopted);
    let rendered: Vec<_> = rendered.map(|(block, _)| Node::Element(block).to_string()).collect();
    assert!(matches!(&rendered[..], [html] if html.contains("Turn 40 more")), "{rendered:?}");
}

#[test]
fn any_edits_give_the_blocks_of_a_fresh_view_each_in_its_first_group() {
    let mut rng = Rng::with_seed(2);
    let (mut view, mut slot) = (view(), transcript(70));
    let mut homes = HashMap::new();
    for _ in 0..600 {
        let mut any_id = || Id::from(format!("b{}", rng.u8(..140)));
        let (id, other) = (any_id(), any_id());
        let mut fresh = block(&id, Content::Markdown("new".into()));
        slot.apply(&match rng.u8(..8) {
            0..2 => append(&id, " *x*"),
            2 | 3 => Op::Insert { block: fresh.into(), position: Some(other) },
            4 => Op::Delete { id: Some(id) },
            5 => Op::Mark { id, state: Progress::Done },
            6 => Op::Release { id },
            _ => {
                fresh.depends_on.push("missing".into());
                Op::Insert { block: fresh.into(), position: None }
            }
        });

        let (kept, afresh) = (blocks(&view.render(&slot)), blocks(&self::view().render(&slot)));
        assert!(kept.iter().map(|it| &it.0).eq(afresh.iter().map(|it| &it.0)));
        assert_eq!(kept.len(), slot.blocks().filter(|block| block.is_shown()).count());
        let now: HashMap<_, _> =
            kept.into_iter().map(|(it, group)| (it.key.clone(), group)).collect();
        assert!(now.iter().all(|(id, group)| homes.get(id).is_none_or(|home| home == group)));
        homes = now;
    }
}

#[test]
fn a_view_that_skips_the_settled_blocks_misses_no_change() {
    let (mut rng, mut slot) = (Rng::with_seed(3), transcript(150));
    // The second looks less often, as in a hidden tab.
    let mut views = [view(), view()];
    for step in 0..600 {
        let from_end = if rng.u8(..5) == 0 { rng.usize(..100) } else { rng.usize(..3) };
        let id = slot.blocks().nth_back(from_end).expect("a block").id.clone();
        let new = block(&format!("n{step}"), Content::Plain("New".into())).into();
        slot.apply(&match rng.u8(..8) {
            0 => Op::Delete { id: Some(id) },
            1 => Op::Insert { block: new, position: Some(id) },
            2 => Op::Insert { block: new, position: None },
            3 => Op::Mark { id, state: Progress::Done },
            _ => append(&id, " more"),
        });
        let shown = |view: &mut SlotView| -> Vec<_> {
            blocks(&view.render(&slot)).into_iter().map(|(block, _)| block).collect()
        };
        for used in &mut views[..if step % 7 == 0 { 2 } else { 1 }] {
            assert!(shown(used) == shown(&mut view()), "step {step}");
        }
    }
}

#[test]
fn a_very_long_slot_has_few_children_and_a_token_renews_one() {
    let (mut view, mut slot) = (view(), transcript(5_000));
    let before = view.render(&slot);
    slot.apply(&append("b4999", " more"));
    let after = view.render(&slot);
    let (Node::Element(old), Node::Element(new)) = (&before, &after) else { panic!("no root") };
    assert_eq!(new.children.len(), 32 + 4);
    assert_eq!(old.children.iter().zip(&new.children).filter(|(old, new)| !old.is(new)).count(), 1);
    assert_eq!(after.to_string(), self::view().render(&slot).to_string());
}

#[test]
fn a_component_follows_each_update_whether_or_not_its_lists_change() {
    let props = json!({ "title": "Old", "rows": [{ "city": "杭州" }], "pageSize": 1 });
    let table = Component { kind: "data-table".into(), props, ..Component::default() };
    let (mut view, mut slot) = (view(), slot_of([block("c", Content::Component(table.into()))]));
    for props in [
        json!({}),
        json!({ "title": "New" }),
        json!({ "rows": [{ "city": "宁波" }, { "city": "温州" }] }),
        json!({ "title": null, "pageSize": null }),
        json!({ "rows": null }),
    ] {
        let props = props.as_object().expect("an object").clone().into();
        slot.apply(&Op::Update { id: "c".into(), props });
        assert_eq!(view.render(&slot), self::view().render(&slot));
    }
}

#[test]
fn an_endless_line_of_plain_text_is_cut_between_words_or_characters() {
    for (word, end) in [("word ", "word </div>"), ("销售额", "</div>")] {
        let text = word.repeat(20_000 / word.len());
        let html = view().render(&slot_of([block("b", Content::Plain(text.clone()))])).to_string();
        assert_eq!(html.matches("<div>").count(), 3);
        assert!(html.matches(end).count() >= 3);
        assert!(html.replace("</div><div>", "").contains(&text));
    }
}

#[test]
fn a_block_that_moves_up_leaves_the_others_in_their_groups() {
    let (mut view, mut slot) = (view(), transcript(100));
    let before = blocks(&view.render(&slot));
    slot.apply(&Op::Delete { id: Some("b99".into()) });
    let moved = block("b99", Content::Plain("first".into())).into();
    slot.apply(&Op::Insert { block: moved, position: Some("b0".into()) });
    assert_eq!(blocks(&view.render(&slot))[1..], before[..99]);
}

#[test]
fn long_plain_text_is_cut_alike_however_it_arrives() {
    let line = "  销售额 is up\r\n\n";
    let (mut view, mut slot) = (view(), Slot::default());
    for _ in 0..500 {
        slot.apply(&Op::Append {
            block: block("b", Content::Plain(line.into())).into(),
            keep: None,
        });
        view.render(&slot);
    }
    let html = view.render(&slot).to_string();
    assert_eq!(html, self::view().render(&slot).to_string());
    assert_eq!(html.matches("<div>").count(), 5);
    assert_eq!(html.matches("  销售额 is up&#13;\n").count(), 500);
}

#[test]
fn it_is_busy_while_text_is_written_but_not_while_it_waits_for_the_user() {
    let question = Question { title: "Go?".into(), description: String::new(), approved: None };
    let (mut view, mut slot) = (view(), slot_of([block("q", Content::Question(question))]));
    let states =
        [append("b", "Hi"), Op::Mark { id: "b".into(), state: Progress::Paused }].map(|op| {
            slot.apply(&op);
            view.render(&slot);
            view.is_busy()
        });
    assert_eq!(states, [true, false]);
}

#[test]
fn a_question_is_a_form_until_it_is_closed() {
    let question = |approved, state| {
        let question = Question { title: "Go?".into(), description: String::new(), approved };
        html(Block { state, ..block("q1", Content::Question(question)) }, Language::English)
    };
    let open = question(None, Progress::Open);
    for part in [
        r#"method="post" action="/agui/input""#,
        r#"name="stream" value="s1""#,
        r#"name="proof" value="p1""#,
        r#"name="blockId" value="q1""#,
        r#"name="data" value="{&quot;approved&quot;:false}">Deny"#,
    ] {
        assert!(open.contains(part), "{open}");
    }
    for (closed, word) in [
        (question(Some(true), Progress::Done), "Approved"),
        (question(Some(false), Progress::Done), "Denied"),
        (question(None, Progress::Stopped), "Not answered"),
    ] {
        assert!(closed.contains(word) && !closed.contains("<form"), "{closed}");
    }
}

#[test]
fn a_notice_offers_a_retry_while_it_is_open() {
    let notice =
        block("n", Content::Notice(Notice { run: "r1".into(), status: RunStatus::Failed }));
    let open = html(notice.clone(), Language::Chinese);
    assert!(["回答失败", "重试", r#"name="run" value="r1""#].iter().all(|it| open.contains(it)));
    assert!(!html(Block { state: Progress::Done, ..notice }, Language::Chinese).contains("<form"));
}

#[test]
fn text_stays_text_in_every_kind_and_in_the_embedded_state() {
    let text = || HOSTILE.to_owned();
    let (args, result) = (Some(json!({ HOSTILE: 1 })), Some(json!(HOSTILE)));
    let contents = [
        Content::Plain(text()),
        Content::Markdown(text()),
        Content::Prompt(text()),
        Content::Tool(Tool { name: text(), status: ToolStatus::Done, args, result }),
        Content::Question(Question { title: text(), description: text(), approved: None }),
        Content::Notice(Notice { run: HOSTILE.into(), status: RunStatus::Stopped }),
    ];
    for content in contents {
        let html =
            page_of(&slot_of([block(HOSTILE, content)]), Language::English).slot_html(&name(), "");
        assert!(!html.contains("<script") && html.matches("</template>").count() == 1, "{html}");
    }
}

#[test]
fn the_html_holds_the_state_that_it_shows() {
    let slot = transcript(2);
    let html = page_of(&slot, Language::Chinese).slot_html(&name(), "Nothing yet");
    assert!(!html.contains("Nothing yet"));

    let (_, json) = html.split_once(r#"<template data-agui-state="s1">"#).unwrap();
    let json = json.strip_suffix("</template>").unwrap();
    let state = Embedded::parse(json).unwrap();
    assert_eq!((state.epoch, state.snapshot), (7, slot.snapshot()));
    assert_eq!(state.settings.language, Language::Chinese);

    let mut other_build: serde_json::Value = serde_json::from_str(json).unwrap();
    other_build["build"] = 0.into();
    assert!(Embedded::parse(&other_build.to_string()).is_none());
}

#[test]
fn the_server_writes_the_tree_that_the_browser_renders() {
    let page = page_of(&transcript(1_100), Language::English);
    let tree = page.view(&name()).render(&transcript(1_100)).to_string();
    assert!(tree.contains("agui-volume"));
    assert_eq!(page.slot_html(&name(), "").split("<template").next(), Some(&*tree));
}
