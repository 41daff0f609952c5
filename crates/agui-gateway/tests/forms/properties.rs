use agui_content::Schema;
use fastrand::Rng;
use serde_json::Value;

use crate::{
    generate::{Kind, any_schema, any_value},
    user::{Browser, User},
};

/// Calls `test` with a schema and a value that it accepts, for many seeds.
fn for_samples(test: impl Fn(&Kind, &Value, &Value)) {
    for seed in 0..250 {
        let rng = &mut Rng::with_seed(seed);
        let kind = Kind::new(rng, 1 + seed as usize % 3);
        let (schema, value) = (kind.schema(rng), kind.value(rng));
        println!("seed {seed}: {value} for {schema}");
        test(&kind, &schema, &value);
    }
}

#[test]
fn filling_and_submitting_gives_the_value_back_even_after_a_reload() {
    for_samples(|kind, schema, value| {
        let mut user =
            User::with(Browser { offset: Some(480), ..Browser::default() }, schema, None);
        kind.enter(&mut user, "#", value);
        assert_eq!(user.errors(), [""; 0]);
        assert_eq!(user.submit(), *value);
        user.reload();
        assert_eq!(user.submit(), *value);
    });
}

#[test]
fn initial_values_come_back_unchanged() {
    for_samples(|_, schema, value| assert_eq!(User::new(schema, Some(value)).submit(), *value));
}

#[test]
fn the_browser_never_blocks_what_the_gateway_accepts() {
    let drafts = ["draft-07/schema#", "draft/2019-09/schema", "draft/2020-12/schema"];
    let (mut invalid, mut blocked) = (0, 0);
    for seed in 0..600 {
        let rng = &mut Rng::with_seed(seed);
        let mut schema = any_schema(rng, 2, true);
        schema["definitions"]["shared"] = any_schema(rng, 1, false);
        schema["$schema"] = format!("https://json-schema.org/{}", drafts[seed as usize % 3]).into();
        // The JSON editor takes any value, where other controls take only their own kind.
        schema["x-widget"] = "json".into();
        let gateway = Schema::compile(&schema).unwrap();
        let mut user = User::new(&schema, None);
        for _ in 0..12 {
            let value = any_value(rng, 2);
            user.reload();
            user.fill("#", &value.to_string());
            let (is_blocked, is_valid) =
                (user.send().is_none(), gateway.problems(&value).is_empty());
            assert!(!(is_blocked && is_valid), "seed {seed}: blocked {value} for {schema}");
            (invalid, blocked) = (invalid + u32::from(!is_valid), blocked + u32::from(is_blocked));
        }
    }
    assert!(invalid > 2000 && blocked > invalid * 3 / 4, "it blocked {blocked} of {invalid}");
}

#[test]
fn no_schema_or_initial_value_breaks_a_form() {
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let mut schema = any_schema(rng, 3, true);
        schema["definitions"]["shared"] = any_schema(rng, 1, false);
        let mut user = User::new(&schema, Some(&any_value(rng, 2)));
        let is_blocked = user.send().is_none();
        assert_eq!(is_blocked, !user.errors().is_empty(), "seed {seed}: {schema}");
    }
}
