//! What a page shows of a surface, and what a user's gestures do.

use std::{collections::HashSet, sync::Arc};

use agui_view::markup::Node;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Page, Stream, bound, column, descendants, message, text};

fn field(id: &str, variant: &str) -> Value {
    json!({ "id": id, "component": "TextField", "label": "", "variant": variant, "value": bound(&format!("/{id}")) })
}

fn send(context: Value) -> Value {
    json!({ "id": "send", "component": "Button", "child": "label", "action": { "event": { "name": "send", "context": context } } })
}

/// A field, its echo and a button.
fn note() -> Stream {
    let root = column(&["note", "echo", "send"]);
    let components = json!([
        root,
        field("note", "shortText"),
        text("echo", bound("/note")),
        send(json!({})),
        text("label", "Go")
    ]);
    Stream::showing(components, json!({ "note": "" }))
}

fn answer(stream: &mut Stream, value: Value) {
    let id = stream.heard().pop().expect("a call")["callAgentFunction"]["functionCallId"].clone();
    let response = json!({ "version": "1.0", "agentFunctionResponse": { "functionCallId": id, "value": value } });
    stream.send(&response).expect("the answer is taken");
}

#[test]
fn an_update_draws_only_what_is_bound_to_it() {
    let components = json!([
        { "id": "root", "component": "List", "children": { "componentId": "row", "path": "/items" } },
        { "id": "row", "component": "Row", "children": ["name", "stock"] },
        text("name", bound("name")),
        text("stock", bound("stock")),
    ]);
    let item = json!({ "name": "Tea", "stock": 1 });
    let (mut stream, mut page) =
        (Stream::showing(components, json!({ "items": vec![&item; 1_000] })), Page::new());
    let address = |node: &Node| match node {
        Node::Element(element) if element.attrs.iter().any(|(_, it)| it.starts_with("a2-")) => {
            Some(Arc::as_ptr(element))
        }
        _ => None,
    };
    // The list, a group, an item, a row, and the texts that are new.
    for (path, value, drawn) in
        [("/items/500/stock", json!(2), 5), ("/items/1000", item, 6), ("/other", json!(1), 0)]
    {
        let before = page.tree(&mut stream);
        let known: HashSet<_> = descendants(&before).into_iter().filter_map(address).collect();
        stream.write(path, value);
        let after = page.tree(&mut stream);
        let new =
            descendants(&after).into_iter().filter_map(address).filter(|it| !known.contains(it));
        assert_eq!(new.count(), drawn, "{path}");
    }
}

#[test]
fn a_page_that_has_followed_any_changes_equals_one_that_has_just_opened() {
    let mut rng = Rng::with_seed(7);
    let path = |rng: &mut Rng| {
        ["/a", "/b", "/a/0", "/a/1/b", "a", "b", "", "a/0", "/b/0/a"][rng.usize(..9)]
    };
    let id = |rng: &mut Rng| ["p", "q", "r", "t", "u"][rng.usize(..5)];
    for _ in 0..60 {
        let (mut stream, mut page) =
            (Stream::showing(json!([column(&["p", "q", "r"])]), json!({})), Page::new());
        for _ in 0..60 {
            let (one, other) = (id(&mut rng), id(&mut rng));
            let mut component = match rng.u8(..9) {
                0 => json!({ "component": "Column", "children": [one, other, one] }),
                1 => json!({ "component": "List", "children": [one, other] }),
                2..5 => {
                    json!({ "component": (["List", "Column"][rng.usize(..2)]), "children": { "componentId": one, "path": path(&mut rng) } })
                }
                5 => json!({ "component": "Modal", "trigger": one, "content": other }),
                6 => {
                    json!({ "component": "Button", "child": one, "action": { "event": { "name": "go" } } })
                }
                _ => text("", bound(path(&mut rng))),
            };
            component["id"] = id(&mut rng).into();
            let values = [
                json!(null),
                json!(rng.u8(..)),
                json!([{ "a": [1, 2], "b": "x" }, { "b": [3] }]),
                json!([4]),
            ];
            _ = match rng.u8(..12) {
                0 => stream.end(),
                1..5 => {
                    stream.send(&message("updateComponents", json!({ "components": [component] })))
                }
                _ => stream.send(&message(
                    "updateDataModel",
                    json!({ "path": path(&mut rng), "value": rng.choice(values) }),
                )),
            };
            if rng.bool() {
                assert_eq!(
                    page.tree(&mut stream).to_string(),
                    Page::new().tree(&mut stream).to_string()
                );
            }
        }
    }
}

#[test]
fn more_writes_than_a_surface_remembers_all_show() {
    let (mut stream, mut page) = (note(), Page::new());
    page.enter(&mut stream, 0, "mine");
    page.browser.focused.take();
    (0..200).for_each(|n| stream.write(&format!("/k{n}"), n.into()));
    assert_eq!(page.text(&mut stream), "mine|Go");
    stream.write("/note", "theirs".into());
    (0..200).for_each(|n| stream.write(&format!("/k{n}"), n.into()));
    assert_eq!(page.text(&mut stream), "theirs|Go");
}

#[test]
fn the_agents_newer_write_wins_unless_the_user_is_typing_there() {
    let (mut stream, mut page) = (note(), Page::new());
    page.enter(&mut stream, 0, "mine");
    stream.write("/note", "theirs".into());
    assert_eq!(page.text(&mut stream), "mine|Go");

    page.browser.focused.take();
    stream.write("/other", 1.into());
    assert_eq!(page.text(&mut stream), "mine|Go");
    stream.write("/note", "theirs".into());
    assert_eq!(page.text(&mut stream), "theirs|Go");

    page.enter(&mut stream, 0, "sent");
    page.press(&mut stream, 0);
    stream.write("/note", "".into());
    assert_eq!(page.text(&mut stream), "Go");
}

#[test]
fn a_draft_returns_without_its_passwords_and_yields_to_later_writes() {
    let components = json!([
        column(&["user", "password"]),
        field("user", "shortText"),
        field("password", "obscured")
    ]);
    let (mut stream, mut page) = (Stream::showing(components, json!({})), Page::new());
    page.enter(&mut stream, 0, "li");
    page.enter(&mut stream, 1, "hunter2");
    page.browser.focused.take();
    assert!(!page.browser.draft.borrow().as_ref().unwrap().to_string().contains("hunter2"));
    assert_eq!(
        Page::with(page.browser.clone()).attributes(&mut stream, "input", "value"),
        ["li", ""]
    );

    stream.write("/user", "wang".into());
    assert_eq!(
        Page::with(page.browser.clone()).attributes(&mut stream, "input", "value"),
        ["wang", ""]
    );
    for damaged in [
        json!(1),
        json!({ "edits": { "x": {}, "/user/a": { "at": -1 } }, "states": { "0": { "own": 1 } } }),
    ] {
        page.browser.draft.replace(Some(damaged));
        assert_eq!(
            Page::with(page.browser.clone()).attributes(&mut stream, "input", "value"),
            ["wang", ""]
        );
    }
}

#[test]
fn a_number_is_sent_as_one_and_its_text_is_never_rewritten() {
    let components = json!([
        column(&["n", "send"]),
        field("n", "number"),
        send(json!({ "n": bound("/n") })),
        text("label", "Go")
    ]);
    let (mut stream, mut page) = (Stream::showing(components, json!({})), Page::new());
    for (typed, sent) in
        [("1.50", json!(1.5)), ("１２。", json!(12)), ("-", json!("-")), ("007", json!("007"))]
    {
        page.enter(&mut stream, 0, typed);
        assert_eq!(page.attributes(&mut stream, "input", "value"), [typed]);
        page.press(&mut stream, 0);
        assert_eq!(stream.heard().pop().unwrap()["action"]["context"]["n"], sent);
    }
}

#[test]
fn a_date_and_time_keeps_its_offset_and_is_formatted_as_written() {
    let input = json!({ "id": "at", "component": "DateTimeInput", "enableDate": true, "enableTime": true, "value": bound("/at") });
    let shown = json!({ "@call": "formatDate", "args": { "value": bound("/at"), "format": "EEE d MMM 'at' h 'o''clock' a" } });
    let components = json!([
        column(&["at", "raw", "shown"]),
        input,
        text("raw", bound("/at")),
        text("shown", shown)
    ]);
    let (mut stream, mut page) =
        (Stream::showing(components, json!({ "at": "2026-03-09T14:30:00-03:30" })), Page::new());
    assert_eq!(page.attributes(&mut stream, "input", "value"), ["2026-03-09T14:30"]);
    page.enter(&mut stream, 0, "2026-12-31T23:00");
    assert_eq!(page.text(&mut stream), "2026-12-31T23:00:00-03:30|Thu 31 Dec at 11 o'clock PM");
}

#[test]
fn a_binding_asks_the_agent_once_for_all_who_show_it() {
    let rate = json!({ "@call": "exchangeRate", "args": { "to": bound("/to") } });
    let components = json!([column(&["a", "b"]), text("a", rate.clone()), text("b", rate)]);
    let (mut stream, mut page) = (Stream::showing(components, json!({ "to": "CNY" })), Page::new());
    assert_eq!([page.text(&mut stream), Page::new().text(&mut stream)], ["", ""]);
    let heard = stream.heard();
    assert_eq!(heard.len(), 1);
    assert_eq!(
        heard[0]["callAgentFunction"]["callFunction"],
        json!({ "@call": "exchangeRate", "args": { "to": "CNY" } })
    );
    answer(&mut stream, 7.1.into());
    assert_eq!(page.text(&mut stream), "7.1|7.1");
}

#[test]
fn an_action_asks_the_agent_afresh_and_waits_for_its_answer() {
    let components = json!([
        column(&["send"]),
        send(json!({ "ticket": { "@call": "nextTicket" } })),
        text("label", "Go")
    ]);
    let (mut stream, mut page) = (Stream::showing(components, json!({})), Page::new());
    for ticket in [1, 2] {
        page.press(&mut stream, 0);
        answer(&mut stream, ticket.into());
        page.tree(&mut stream);
        assert_eq!(stream.heard().pop().unwrap()["action"]["context"]["ticket"], ticket);
    }
    assert_eq!(stream.heard().len(), 4);
}

#[test]
fn a_password_goes_to_the_agent_only_by_a_press() {
    let strength =
        text("strength", json!({ "@call": "strength", "args": { "of": bound("/password") } }));
    let components =
        json!([column(&["password", "strength"]), field("password", "obscured"), strength]);
    let (mut stream, mut page) = (Stream::showing(components, json!({})), Page::new());
    page.enter(&mut stream, 0, "hunter2");
    assert!(!json!(stream.heard()).to_string().contains("hunter2"));
}

#[test]
fn the_data_model_goes_along_if_the_agent_asks() {
    let components = json!([
        column(&["note", "send"]),
        field("note", "shortText"),
        send(json!({})),
        text("label", "Go")
    ]);
    let (mut stream, mut page) = (Stream::new(), Page::new());
    stream.say(
        "createSurface",
        json!({ "sendDataModel": true, "components": components, "dataModel": { "n": 1 } }),
    );
    page.enter(&mut stream, 0, "你好");
    page.press(&mut stream, 0);
    let models = json!({ "version": "1.0", "surfaces": { "s": { "n": 1, "note": "你好" } } });
    assert_eq!(stream.heard()[0]["metadata"], json!({ "a2uiRendererDataModel": models }));
}

#[test]
fn only_harmless_addresses_are_opened() {
    let action =
        json!({ "functionCall": { "@call": "openUrl", "args": { "url": bound("/url") } } });
    let components = json!([{ "id": "root", "component": "Button", "child": "label", "action": action }, text("label", "Go")]);
    let (mut stream, mut page) = (Stream::showing(components, json!({})), Page::new());
    for url in [" javascript:alert(1)", "data:text/html,x", "https://example.com/a"] {
        stream.write("/url", url.into());
        page.press(&mut stream, 0);
    }
    assert_eq!(page.opened, ["https://example.com/a"]);
}

#[test]
fn another_component_of_the_catalog_takes_bound_props_and_raises_actions() {
    let components = json!([{ "id": "root", "component": "ActionButton", "label": bound("/label"), "value": 7, "onActions": ["click"] }]);
    let (mut stream, mut page) = (Stream::showing(components, json!({})), Page::new());
    page.tree(&mut stream);
    stream.write("/label", "Ship it".into());
    assert!(page.text(&mut stream).contains("Ship it"));
    page.press(&mut stream, 0);
    let action = &stream.heard()[0]["action"];
    assert_eq!((&action["name"], &action["context"]), (&json!("click"), &json!({ "value": 7 })));

    stream.write("/label", json!([]));
    assert!(stream.end().unwrap_err().message.contains("`/components/root`: with its data bound"));
}

/// A page gets bound props that the gateway has not checked.
#[test]
fn no_data_makes_a_component_of_the_catalog_panic() {
    fn any_value(rng: &mut Rng, schema: &Value) -> Value {
        let odd = [
            json!(0),
            json!(-1),
            json!(1e308),
            json!(-1e308),
            json!(1e-320),
            json!(u64::MAX),
            json!("x"),
            json!(""),
            json!(true),
            json!(null),
        ];
        match (schema["properties"].as_object(), schema.get("items"), schema["enum"].as_array()) {
            _ if rng.u8(..12) == 0 => json!([{ "x": 1 }]),
            (Some(members), ..) => {
                members.iter().map(|(name, member)| (name, any_value(rng, member))).collect()
            }
            (_, Some(item), _) => (0..rng.u8(..4)).map(|_| any_value(rng, item)).collect(),
            (.., Some(words)) => words[rng.usize(..words.len())].clone(),
            _ if schema["type"] == "object" => {
                json!({ "x": rng.choice(&odd), "y": rng.choice(&odd) })
            }
            _ if schema["type"].to_string().contains("string") => {
                rng.choice(["x", "y", "", "2026-01-01"]).into()
            }
            _ => odd[rng.usize(..odd.len())].clone(),
        }
    }
    let mut rng = Rng::with_seed(3);
    for kind in agui_view::catalog::kinds() {
        let (schema, mut root) = ((kind.schema)(), json!({ "id": "root", "component": kind.name }));
        schema["properties"].as_object().unwrap().keys().for_each(|prop| root[prop] = bound(prop));
        let (mut stream, mut page) = (Stream::showing(json!([root]), json!({})), Page::new());
        for _ in 0..150 {
            let mut props = any_value(&mut rng, &schema);
            props
                .as_object_mut()
                .into_iter()
                .for_each(|props| props.retain(|_, _| rng.u8(..4) > 0));
            stream.write("/", props);
            assert!(page.tree(&mut stream).to_string().contains("agui-surface"));
        }
    }
}

#[test]
fn a_sign_is_not_taken_for_markdown() {
    for sign in ["+", "-", ">", "#", "2.", "***", " - each"] {
        assert_eq!(
            Page::new().text(&mut Stream::showing(json!([text("root", sign)]), json!({}))),
            sign
        );
    }
}

#[test]
fn a_surface_awaits_input_once_it_is_whole() {
    let mut stream =
        Stream::showing(json!([column(&["note", "late"]), field("note", "shortText")]), json!({}));
    assert!(!stream.surface("s").awaits_input());
    stream.say("updateComponents", json!({ "components": [text("late", "Here")] }));
    assert!(stream.surface("s").awaits_input());
}
