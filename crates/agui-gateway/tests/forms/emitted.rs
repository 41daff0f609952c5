//! Schemas as real libraries emit them, each with a value that its library has accepted.

use std::{
    collections::{BTreeMap, BTreeSet},
    net::IpAddr,
};

use schemars::{JsonSchema, generate::SchemaSettings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::user::{User, attr};

fn json_editors(user: &User) -> Vec<&str> {
    let editors = user.all(|it| attr(it, "class") == Some("agui-json"));
    editors.into_iter().filter_map(|it| attr(it, "name")).collect()
}

#[test]
fn pydantic_and_zod_work_unedited() {
    let samples: Vec<Value> = serde_json::from_str(include_str!("../cases/emitted.json")).unwrap();
    for sample in samples {
        println!("{}", sample["name"]);
        let mut user = User::new(&sample["schema"], Some(&sample["value"]));
        let is_untyped = |name: &&str| ["#/extra", "#/anything", "#/any"].contains(name);
        assert_eq!(
            Vec::from_iter(json_editors(&user).into_iter().filter(|it| !is_untyped(it))),
            [""; 0]
        );
        assert_eq!(user.submit(), sample["value"]);
        assert_eq!(User::new(&sample["schema"], None).send(), None);
    }
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Job {
    /// Shown in the list.
    name: String,
    retries: Option<u8>,
    priority: Priority,
    days: BTreeSet<Day>,
    labels: BTreeMap<String, i64>,
    ports: BTreeMap<u16, bool>,
    window: (f32, char),
    host: IpAddr,
    trigger: Trigger,
    #[serde(flatten)]
    target: Target,
    after: Option<Box<Step>>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Priority {
    /// When there is time.
    Low,
    High,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
enum Day {
    Monday,
    Friday,
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Trigger {
    Manual,
    Every(u32),
    Push { branch: String },
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Target {
    Local,
    Remote { url: String },
}

#[derive(Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Step {
    run: String,
    then: Option<Box<Step>>,
}

#[test]
fn schemars_works_unedited_in_each_draft() {
    use SchemaSettings as Settings;
    for settings in [Settings::draft07(), Settings::draft2019_09(), Settings::draft2020_12()] {
        let schema = settings.into_generator().into_root_schema_for::<Job>().to_value();
        let mut user = User::new(&schema, None);
        assert_eq!(json_editors(&user), [""; 0]);
        user.select("priority", "Low");
        user.check("Friday", true);
        user.select("trigger", "Push");
        user.select("Kind", "Remote");
        user.press("add#/ports");
        user.press("add#/after/then");
        let texts = [("name", "Build"), ("Name", "80"), ("window 1", "0.5"), ("window 2", "时")];
        let more = [("host", "::1"), ("branch", "main"), ("url", "u"), ("run", "a")];
        for (label, text) in [&texts[..], &more, &[("#/after/then/0/run", "b")]].concat() {
            user.fill(label, text);
        }
        let expected = json!({
            "name": "Build", "priority": "Low", "days": ["Friday"], "labels": {},
            "ports": {"80": false}, "window": [0.5, "时"], "host": "::1",
            "trigger": {"Push": {"branch": "main"}}, "type": "Remote", "url": "u",
            "after": {"run": "a", "then": {"run": "b"}},
        });
        let data = user.submit();
        assert_eq!(data, expected);
        let again = json!(Job::deserialize(data).unwrap());
        assert_eq!(User::new(&schema, Some(&again)).submit(), again);
    }
}
