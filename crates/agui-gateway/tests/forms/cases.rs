use serde_json::Value;

use crate::user::User;

#[test]
fn each_case_gives_its_value_or_its_error() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../cases/forms.json")).unwrap();
    for case in cases {
        println!("{}", case["name"]);
        let mut user = User::new(&case["schema"], case.get("initial"));
        for step in case["steps"].as_array().unwrap() {
            let (action, label) = step.as_object().unwrap().iter().next().unwrap();
            let (label, value) = (label.as_str().unwrap(), &step["value"]);
            match action.as_str() {
                "fill" => user.fill(label, value.as_str().unwrap()),
                "select" => user.select(label, value.as_str().unwrap()),
                _ => user.check(label, *value == true),
            }
        }
        match case["expect_error_on"].as_str() {
            Some(label) => {
                assert_eq!(user.send(), None);
                assert_eq!(user.errors(), [user.error(label).unwrap()]);
            }
            None => assert_eq!(user.submit(), case["expect_submit"]),
        }
    }
}
