//! A token that follows a token takes a short way, which must end where the long one does.

use agui_protocol::{
    Action, Content, Limits,
    ledger::{Ledger, Producer},
    push::{Change, Payload, Write},
};
use fastrand::Rng;
use serde_json::json;

use crate::common::{name, rules};

fn any_write(rng: &mut Rng) -> Write {
    let text = rng.choice(["a", "销售", ""]).expect("a choice").to_owned();
    let change = match rng.u8(..8) {
        0 => Change::Delete,
        1 => Change::Replace(Content::Plain(text)),
        2..5 => Change::Append(Content::Plain(text)),
        _ => Change::Append(Content::Markdown(text)),
    };
    Write {
        slot: rng.choice(["chat:a:b", "chat:a:c", "other:a:b"]).map(name),
        id: rng.choice([None, None, Some("x"), Some("y")]).flatten().map(Into::into),
        change,
        depends_on: Vec::from_iter((rng.u8(..10) == 0).then(|| "y".into())),
    }
}

#[test]
fn repeated_writes_do_the_same_whether_or_not_another_edit_comes_between() {
    for seed in 0..200 {
        let limits = Limits { stream_bytes: 2_500, ..Limits::default() };
        let mut ledgers = [(); 2].map(|()| Ledger::new("s".into(), 1, rules(limits.clone())));
        let (mut rng, mut run) = (Rng::with_seed(seed), None);
        let mut write = any_write(&mut rng);
        for step in 0..150 {
            let action = match rng.u8(..40) {
                _ if step == 0 => Some(Action::Prompt { text: "Go".into(), agent: "chat".into() }),
                0 => Some(Action::Stop { agent: None }),
                1..12 => {
                    write = any_write(&mut rng);
                    None
                }
                _ => None,
            };
            for ledger in ledgers.iter_mut().filter(|_| action.is_some()) {
                let receipt = ledger.input(0, None, action.clone().unwrap(), |_| Ok(false));
                run = receipt.unwrap().run.or(run);
            }
            let domains = Some(vec!["chat".into()]);
            let producer = Producer { run: run.clone(), domains, ..Producer::default() };
            let [short, long] = &mut ledgers;
            // This changes nothing that shows, but it is an edit.
            let nothing = Write {
                slot: Some(name("z:z:z")),
                id: None,
                change: Change::Delete,
                depends_on: vec![],
            };
            long.submit(0, &Producer::default(), Payload::Write(nothing.into())).unwrap();

            let [short, long] = [short, long].map(|ledger| {
                let outcome = ledger.submit(0, &producer, Payload::Write(write.clone().into()));
                let blocks = |slot| ledger.slots().get(&name(slot)).map(|it| it.snapshot().blocks);
                json!([outcome, blocks("chat:a:b"), blocks("chat:a:c")])
            });
            assert_eq!(short, long, "seed {seed}, step {step}");
        }
    }
}
