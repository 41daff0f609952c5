//! Holds the model to A2UI's own implementation, `@a2ui/web_core`.

use std::process::Command;

use agui_protocol::a2ui::{Resolver, data};
use serde_json::Value;

use crate::support::{PATTERNS, Stream, loosely};

const SEED: &str = "20270104";
const SEQUENCES: &str = "300";

/// A check's wording is ours. JavaScript writes keys that are numbers first, and JSON has no order.
fn comparable(value: &Value) -> Value {
    match value {
        Value::Object(result) if result.contains_key("valid") => result["valid"].clone(),
        Value::String(text) if text.contains("{\"") => {
            let mut letters: Vec<_> = text.chars().collect();
            letters.sort_unstable();
            letters.into_iter().collect::<String>().into()
        }
        other => loosely(other),
    }
}

#[test]
fn models_and_values_agree_with_web_core() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/a2ui/web_core.js");
    let output =
        Command::new("node").args([script, SEED, SEQUENCES]).output().expect("Node.js runs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let (mut refusals, mut compared, mut skipped) = (0, 0, 0);
    for line in String::from_utf8_lossy(&output.stdout).lines() {
        let (sequence, mut stream) = (serde_json::from_str::<Value>(line).unwrap(), Stream::new());
        stream.send(&sequence["create"]).unwrap();
        for step in sequence["steps"].as_array().unwrap() {
            let (sent, outcome) = (&step["sent"], stream.send(&step["sent"]));
            assert_eq!(outcome.is_err(), step["isRefused"] == true, "{sent}: {outcome:?}");
            refusals += usize::from(outcome.is_err());
            let (surface, item) =
                (stream.surface("s"), data::join("", step["item"].as_str().unwrap()));
            assert_eq!(loosely(surface.data()), loosely(&step["model"]), "after {sent}");

            let context = &surface.component("root").unwrap().0["action"]["event"]["context"];
            for (key, theirs) in step["values"].as_object().unwrap() {
                let ours =
                    Resolver::new(surface, surface.data(), &item, &PATTERNS).value(&context[key]);
                // web_core gives up on data of the wrong type, or not yet there, which we convert.
                let Some(theirs) = theirs.get("value") else {
                    skipped += 1;
                    continue;
                };
                let (value, model) = (&context[key], surface.data());
                assert_eq!(comparable(&ours), comparable(theirs), "{value} at `{item}` in {model}");
                compared += 1;
            }
        }
    }
    println!("{compared} values compared, {skipped} that web_core gave up on, {refusals} refusals");
    assert!(refusals > 300 && compared > 3 * skipped, "{refusals}, {compared}, {skipped}");
}
