//! Schemas and drafts that are out of the ordinary.

use agui_content::Schema;
use serde_json::{Map, Value, json};

use crate::user::{User, attr};

fn controls(user: &User) -> usize {
    user.all(|it| attr(it, "name").is_some_and(|name| name.starts_with('#'))).len()
}

#[test]
fn references_that_multiply_end_in_json_editors() {
    let mut definitions = Map::from_iter([("9".into(), json!({"type": "string"}))]);
    for level in 0..9 {
        let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
        let properties = Map::from_iter((0..10).map(|key| (key.to_string(), next.clone())));
        definitions.insert(level.to_string(), json!({"properties": properties}));
    }
    let mut user = User::new(&json!({"$ref": "#/$defs/0", "$defs": definitions}), None);
    assert!((10_000..30_000).contains(&controls(&user)));
    user.fill("#/9", r#"{"1": {}}"#);
    assert_eq!(user.submit(), json!({"9": {"1": {}}}));
}

#[test]
fn recursion_through_a_default_a_union_or_a_list_is_finite() {
    let again = json!({"$ref": "#"});
    for schema in [
        json!({"required": ["a"], "properties": {"a": again}, "default": {"a": {}}}),
        json!({"type": "array", "minItems": 2, "items": again}),
        json!({"type": "array", "prefixItems": [again, again]}),
        json!({"anyOf": [{"type": "string"}, {"properties": {"left": again, "right": again}}]}),
    ] {
        assert!(controls(&User::new(&schema, None)) < 20, "{schema}");
    }
}

#[test]
fn a_very_long_list_is_kept_whole() {
    let schema = json!({"type": "array", "items": {"type": "integer"}});
    let numbers = Value::from_iter(0..70_000);
    let mut user = User::new(&schema, Some(&numbers));
    assert_eq!((controls(&user), user.submit()), (1, numbers));
}

#[test]
fn a_damaged_draft_does_no_harm() {
    let schema = json!({"properties": {"a": {"type": "array", "items": {"enum": [1, 2]}}}});
    for edits in [json!(7), json!({"#/a": [1]}), json!({"#/a": ["{", "", false]})] {
        let mut user = User::new(&schema, None);
        user.browser.draft.replace(Some(json!({"round": 0, "edits": edits, "errors": [[]]})));
        user.reload();
        assert!(user.submit().is_object());
    }
}

#[test]
fn schemas_that_loop_or_stall_are_refused_with_their_path() {
    let refusal = |schema| Schema::compile(&schema).unwrap_err().pointer;
    assert_eq!(refusal(json!({"allOf": [{"$ref": "#"}]})), "/allOf/0/$ref");
    assert_eq!(refusal(json!({"items": {"$ref": "#/$defs/none"}})), "/items/$ref");
    assert_eq!(refusal(json!({"items": {"$ref": "other.json"}})), "/items/$ref");
    assert_eq!(refusal(json!({"items": {"pattern": "^(a+)+$"}})), "/items/pattern");
    assert_eq!(refusal(json!({"properties": {"a": {"type": "text"}}})), "/properties/a/type");
}

#[test]
fn everyday_patterns_are_accepted() {
    for pattern in [
        r"^[^@\s]+@[^@\s]+\.[^@\s]+$",
        r"^[a-zA-Z0-9._%+-]+@[a-zA-Z0-9.-]+\.[a-zA-Z]{2,}$",
        r"^\w+([-+.]\w+)*@\w+([-.]\w+)*\.\w+([-.]\w+)*$",
        r"^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?=.*[^\w]).{8,64}$",
        r"^1[3-9]\d{9}$",
        r"^[\u4e00-\u9fa5]{2,10}$",
        r"^\d{17}[\dXx]$",
        r"^[a-z0-9]+(?:-[a-z0-9]+)*$",
        r"^https?:\/\/[^\s\/]+(\/\S*)?$",
        r"^\+?[\d\s\-\(\)]{7,20}$",
        r"^[\w\-\_ ]+$",
        r"^(?<year>\d{4})-(?<month>\d\d)$",
        r"^(?!^[-+.]*$)[+-]?0*(?:\d{0,6}|(?=[\d.]{1,9}0*$)\d{0,6}\.\d{0,2}0*$)",
        r"^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$",
    ] {
        assert_eq!(agui_content::check_pattern(pattern), Ok(()), "{pattern}");
    }
}
