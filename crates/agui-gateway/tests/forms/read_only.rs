//! The gateway takes from a read-only field only what the form itself would send.

use agui_gateway::{Agent, AgentError, Prompt, Ui};
use agui_protocol::form::Form;
use agui_test::{Chat, RunStatus};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::{generate::Kind, user::User};

fn order() -> Form {
    let locked = json!({ "readOnly": true, "type": "number" });
    let schema = json!({
        "$defs": { "line": { "properties": { "price": locked, "count": { "type": "integer" } } } },
        "properties": {
            "total": locked,
            "discount": { "anyOf": [{ "type": "number" }, { "type": "null" }], "readOnly": true },
            "currency": { "type": "string", "default": "CNY", "readOnly": true },
            "buyer": { "readOnly": true, "properties": { "name": { "type": "string" } } },
            "lines": { "type": "array", "items": { "$ref": "#/$defs/line" } },
            "payment": { "oneOf": [
                { "properties": { "kind": { "const": "card" }, "fee": locked } },
                { "properties": { "kind": { "const": "cash" }, "fee": { "type": "number" } } },
            ] },
        },
    });
    let lines = json!([{ "price": 1, "count": 1 }, { "price": 2, "count": 1 }]);
    let payment = json!({ "kind": "card", "fee": 3 });
    let initial =
        json!({ "total": 9, "buyer": { "name": "林" }, "lines": lines, "payment": payment });
    Form::new(schema, Some(initial))
}

#[test]
fn only_what_the_form_lets_the_user_edit_may_differ() {
    let form = order();
    for (key, value, refused) in [
        ("total", json!(9.0), None),
        ("total", json!(1), Some("data/total")),
        ("total", json!(null), Some("data/total")),
        ("discount", json!(null), None),
        ("discount", json!(50), Some("data/discount")),
        ("currency", json!("CNY"), None),
        ("currency", json!("JPY"), Some("data/currency")),
        ("buyer", json!({ "name": "李" }), Some("data/buyer/name")),
        ("buyer", json!({}), Some("data/buyer/name")),
        ("lines", json!([{ "price": 2, "count": 5 }, { "count": 1 }]), None),
        ("lines", json!([{ "price": 0.5, "count": 1 }]), Some("data/lines/0/price")),
        ("payment", json!({ "kind": "cash", "fee": 0 }), None),
        ("payment", json!({ "kind": "card", "fee": 0 }), Some("data/payment/fee")),
    ] {
        let mut data = form.initial.clone().unwrap();
        data[key] = value;
        let field = form.check_read_only(&data).err().and_then(|fault| fault.field);
        assert_eq!(field.as_deref(), refused, "{data}");
    }
}

#[test]
fn what_an_untouched_form_sends_is_never_refused() {
    fn lock_some(schema: &mut Value, rng: &mut Rng) {
        if schema["type"].is_string() && rng.u8(..3) == 0 {
            schema["readOnly"] = true.into();
        }
        match schema {
            Value::Object(members) => members.values_mut().for_each(|it| lock_some(it, rng)),
            Value::Array(items) => items.iter_mut().for_each(|it| lock_some(it, rng)),
            _ => {}
        }
    }
    let mut sent = 0;
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let kind = Kind::new(rng, 1 + seed as usize % 3);
        let (mut schema, mut initial) = (kind.schema(rng), kind.value(rng));
        lock_some(&mut schema, rng);
        initial.as_object_mut().into_iter().for_each(|it| it.retain(|_, _| rng.u8(..4) > 0));
        let Some(data) = User::new(&schema, Some(&initial)).send() else { continue };
        let form = Form::new(schema, Some(initial));
        assert_eq!(form.check_read_only(&data), Ok(()), "seed {seed}: {data} for {}", json!(form));
        sent += 1;
    }
    assert!(sent > 300, "{sent}");
}

#[tokio::test]
async fn the_agent_never_gets_an_altered_value() {
    struct Shop;
    impl Agent for Shop {
        async fn run(&self, ui: Ui, _: Prompt) -> Result<(), AgentError> {
            let answer: Value = ui.ask_with(order().schema).initial(json!({ "total": 9 })).await?;
            ui.markdown(format!("Paid {}.", answer["total"]));
            Ok(())
        }
    }
    let mut chat = Chat::new(Shop).await;
    chat.prompt("Buy").await;
    let refusal = chat.answer(json!({ "total": 1 })).await.unwrap_err();
    assert_eq!(refusal.message, "`data/total`: read-only; send it back as the form gave it");
    chat.answer(json!({ "total": 9 })).await.unwrap();
    assert_eq!(chat.end().await, RunStatus::Completed);
    assert!(chat.transcript().ends_with("Paid 9."));
}
