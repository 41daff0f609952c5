//! What each kind of field makes of what a user does.

use agui_protocol::form::Form;
use serde_json::{Value, json};

use crate::user::{Browser, User, text};

fn one(schema: Value) -> Value {
    json!({"type": "object", "properties": {"it": schema}})
}

/// What the agent gets for this text, or else the field's error.
fn entered(browser: Browser, schema: Value, typed: &str) -> Result<Value, String> {
    let mut user = User::with(browser, &one(schema), None);
    user.fill("it", typed);
    assert_eq!(user.shown("it"), typed);
    if user.error("it").is_none() {
        return Ok(user.submit()["it"].clone());
    }
    assert_eq!(user.send(), None);
    Err(user.error("it").unwrap())
}

#[test]
fn numbers_are_read_as_they_were_meant_or_not_at_all() {
    let read = |decimal_comma, typed| {
        let browser = Browser { decimal_comma, ..Browser::default() };
        entered(browser, json!({"type": "number"}), typed).ok().map(|it| it.to_string())
    };
    for (typed, number) in [("1.", "1"), (".5", "0.5"), ("+007", "7"), ("－１２。５０", "-12.5")]
    {
        assert_eq!(read(false, typed).as_deref(), Some(number), "{typed}");
    }
    for (typed, number) in [(" 1e3 ", "1000"), ("0", "0"), ("-0", "0"), ("1.500", "1.5")] {
        assert_eq!(read(false, typed).as_deref(), Some(number), "{typed}");
    }
    for typed in ["-", ".", "1,500", "1 2", "0x10", "1e999", "1.2.3", "123456789012345678901"] {
        assert_eq!(read(false, typed), None, "{typed}");
    }
    assert_eq!(["2,5", "2.5", "0.125"].map(|it| read(true, it).unwrap()), ["2.5", "2.5", "0.125"]);
    assert_eq!([read(true, "1.500"), read(true, "1.500,5")], [None, None]);
}

#[test]
fn a_number_or_string_is_one_input_that_loses_no_digit() {
    let decimal = json!({"anyOf": [{"type": "number"}, {"type": "string"}]});
    let read = |typed| entered(Browser::default(), decimal.clone(), typed).unwrap();
    let long = "0.12345678901234567890123";
    assert_eq!(
        ["19.99", "１２", "007", long].map(read),
        [json!(19.99), json!(12), json!("007"), json!(long)]
    );
}

#[test]
fn lengths_count_code_points_and_patterns_are_javascripts() {
    let han = json!({"type": "string", "maxLength": 2, "pattern": r"^\p{Script=Han}+$"});
    let read = |typed| entered(Browser::default(), han.clone(), typed);
    assert_eq!(read("𠮷𠮷"), Ok(json!("𠮷𠮷")));
    assert_eq!(read("𠮷𠮷𠮷").unwrap_err(), "Enter at most 2 characters.");
    assert_eq!(read("ab").unwrap_err(), "This is not in the expected format.");
}

#[test]
fn an_edited_date_time_has_seconds_and_an_offset_that_its_schema_allows() {
    let read = |offset, pattern| {
        let schema = json!({"type": "string", "format": "date-time", "pattern": pattern});
        entered(Browser { offset, ..Browser::default() }, schema, "2028-03-01T02:00").unwrap()
    };
    assert_eq!(read(Some(-210), ""), "2028-03-01T02:00:00-03:30");
    assert_eq!(read(Some(480), "Z$"), "2028-02-29T18:00:00Z");
    assert_eq!(read(None, ""), "2028-03-01T02:00:00Z");
    let naive = one(json!({"type": "string", "format": "time", "default": "09:30:00"}));
    assert_eq!(User::new(&naive, None).submit(), json!({"it": "09:30:00Z"}));
}

#[test]
fn an_erased_default_stays_empty_and_zero_and_false_are_values() {
    let schema = json!({"required": ["box"], "properties": {
        "text": {"type": "string", "default": "x"},
        "maybe": {"type": ["string", "null"], "default": "x"},
        "zero": {"type": "integer", "default": 0},
        "on": {"type": "boolean", "default": true},
        "box": {"type": "boolean"},
        "unasked": {"type": "boolean"},
    }});
    let mut user = User::new(&schema, None);
    user.fill("text", "");
    user.fill("maybe", "");
    user.check("on", false);
    user.reload();
    assert_eq!(user.submit(), json!({"maybe": null, "zero": 0, "on": false, "box": false}));
}

#[test]
fn consent_is_not_given_by_a_default_or_by_the_agent() {
    let mut user = User::new(
        &json!({"required": ["a", "b"], "properties": {"a": {"const": true, "default": true}, "b": {"enum": [true]}}}),
        Some(&json!({"b": true})),
    );
    assert_eq!(user.send(), None);
    assert_eq!(user.errors(), ["Tick this to continue."; 2]);
}

#[test]
fn an_optional_group_counts_only_while_something_is_in_it() {
    let properties = json!({"a": {"type": "string"}, "b": {"type": "string"}, "c": {"type": "integer", "default": 1}});
    let mut user = User::new(&one(json!({"properties": properties, "required": ["a", "b"]})), None);
    user.fill("a", "x");
    assert_eq!(user.send(), None);
    assert_eq!(user.errors(), [user.error("b").unwrap()]);
    user.fill("a", "");
    assert_eq!(user.errors(), [""; 0]);
    assert_eq!(user.submit(), json!({}));
}

#[test]
fn only_the_chosen_branch_shows_errors_and_typing_never_switches_it() {
    let branch = |title, key: &str| json!({"title": title, "required": [key], "properties": {key: {"type": "string", "minLength": 3}}});
    let mut user = User::new(&one(json!({"oneOf": [branch("A", "a"), branch("B", "b")]})), None);
    user.select("it", "A");
    user.fill("a", "x");
    user.select("it", "B");
    assert_eq!(user.send(), None);
    assert_eq!(user.errors(), [user.error("b").unwrap()]);
    user.select("it", "A");
    assert_eq!(user.shown("a"), "x");
    user.fill("a", "xyz");
    assert_eq!(user.submit(), json!({"it": {"a": "xyz"}}));
}

#[test]
fn dependencies_bring_fields_and_take_them_away() {
    let branch =
        |pet, key: &str| json!({"properties": {"pet": {"const": pet}, key: {"type": "string"}}});
    let schema = json!({
        "properties": {"pet": {"enum": ["cat", "dog"]}, "card": {"type": "string"}, "zip": {"type": "string"}},
        "dependencies": {"card": ["zip"], "pet": {"oneOf": [branch("cat", "toy"), branch("dog", "walk")]}},
    });
    let mut user = User::new(&schema, Some(&json!({"pet": "cat", "toy": "ball"})));
    assert_eq!(user.shown("toy"), "ball");
    user.select("pet", "dog");
    user.fill("walk", "park");
    user.fill("card", "1");
    assert_eq!(user.send(), None);
    assert_eq!(user.errors(), [user.error("zip").unwrap()]);
    user.fill("card", "");
    assert_eq!(user.submit(), json!({"pet": "dog", "walk": "park"}));
}

#[test]
fn fields_come_in_the_schemas_order_after_those_of_the_hint() {
    let text_field = json!({"type": "string"});
    let titled = json!({"$ref": "#/$defs/Place"});
    let schema = json!({
        "$defs": {"Place": {"title": "Place", "type": "string"}},
        "x-order": ["m"],
        "properties": {"z": text_field, "a": text_field, "m": text_field, "from": titled, "to": titled},
    });
    let user = User::new(&schema, None);
    let labels = Vec::from_iter(user.all(|it| it.tag == "label").into_iter().map(text));
    assert_eq!(labels, ["m", "z", "a", "Place (from)", "Place (to)"]);
}

#[test]
fn what_has_no_control_is_edited_as_json_and_checked() {
    let read = |typed| entered(Browser::default(), json!({"not": {"type": "string"}}), typed);
    assert_eq!(read("[1]"), Ok(json!([1])));
    assert_eq!(read("[1").unwrap_err(), "Enter valid JSON.");
    assert_eq!(read("\"a\"").unwrap_err(), "This value is not accepted.");
}

#[test]
fn read_only_and_unknown_members_come_back_as_given() {
    let initial = json!({"it": "A-1", "unknown": [1]});
    let mut user = User::new(&one(json!({"type": "string", "readOnly": true})), Some(&initial));
    user.fill("it", "changed");
    assert_eq!(user.submit(), initial);
}

#[test]
fn a_map_takes_no_key_twice() {
    let schema = json!({"type": "object", "additionalProperties": {"type": "integer"}});
    let mut user = User::new(&schema, Some(&json!({"a": 1, "b": 2})));
    user.fill("#/1/key", "a");
    assert_eq!(user.send(), None);
    assert_eq!(user.error("#/1/key").unwrap(), "Each entry must be different.");
    user.press("remove#/0");
    assert_eq!(user.submit(), json!({"a": 2}));
}

#[test]
fn a_newer_write_by_the_agent_wins_unless_the_field_has_the_focus() {
    let text_field = json!({"type": "string"});
    let schema = json!({"properties": {"a": text_field, "b": text_field, "c": text_field}});
    let mut user = User::new(&schema, None);
    ["a", "b", "c"].iter().for_each(|label| user.fill(label, "mine"));
    user.browser.focused.replace(Some("#/b".into()));
    user.receive(Form::new(schema, Some(json!({"a": "agent's", "b": "agent's"}))));
    user.browser.focused.take();
    user.reload();
    assert_eq!(user.submit(), json!({"a": "agent's", "b": "mine", "c": "mine"}));
}

#[test]
fn no_kind_of_secret_is_in_a_draft() {
    let secret = json!({"type": "string", "writeOnly": true});
    let schema = json!({"$defs": {"S": secret}, "properties": {
        "open": {"type": "string"},
        "nullable": {"anyOf": [{"type": "string", "format": "password"}, {"type": "null"}]},
        "group": {"writeOnly": true, "properties": {"inner": {"type": "string"}}},
        "json": {"x-widget": "json", "properties": {"key": {"$ref": "#/$defs/S"}}},
    }});
    let mut user = User::new(&schema, None);
    user.fill("open", "plain");
    ["nullable", "inner", "json"].iter().for_each(|label| user.fill(label, "\"sesame\""));
    let draft = user.browser.draft.borrow().as_ref().unwrap().to_string();
    assert!(draft.contains("plain") && !draft.contains("sesame"), "{draft}");
}
