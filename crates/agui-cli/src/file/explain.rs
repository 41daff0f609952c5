//! Says why a viewer's frame cannot be read. Its decoder is also the browser's, which has no room
//! for reasons.

use agui_protocol::{Block, Content, Id, Meta, Progress, SlotName, decode::Decode};
use serde_json::{Value, json};

const TYPES: &[&str] = &["data", "end", "reset", "rows", "init", "heartbeat", "ack", "error"];
const OPS: &[&str] =
    &["append", "insert", "replace", "delete", "update", "revise", "mark", "release", "typeset"];

pub fn frame(frame: &Value) -> String {
    find(frame).err().unwrap_or_else(|| {
        "`payload`: a field is missing or of the wrong type; export the recording again".into()
    })
}

fn find(frame: &Value) -> Result<(), String> {
    if !frame.is_object() {
        return Err("not an object; put one frame on each line".into());
    }
    let fix = "give `streamId`, `seq`, `prev` and `ts`, or put the frames of agents in a file of \
               their own";
    expect::<Meta>(&frame["meta"], "meta", fix)?;
    let (kind, payload) = (one_of(&frame["type"], "type", TYPES)?, &frame["payload"]);
    if !matches!(kind, "data" | "end" | "reset") {
        return Ok(());
    }
    expect::<SlotName>(&payload["slot"], "payload.slot", "name a slot, as `domain:type:id`")?;
    if kind == "reset" {
        let mut blocks = payload["blocks"].as_array().into_iter().flatten().enumerate();
        return blocks.try_for_each(|(at, it)| block(it, &format!("payload.blocks[{at}]")));
    }
    one_of(&payload["kind"], "payload.kind", &["slot"])?;
    match one_of(&payload["op"], "payload.op", OPS)? {
        "append" | "insert" | "replace" => block(payload, "payload"),
        "delete" => Ok(()),
        op => {
            expect::<Id>(&payload["id"], "payload.id", "name a block")?;
            if op == "mark" { state(&payload["state"], "payload") } else { Ok(()) }
        }
    }
}

fn block(block: &Value, path: &str) -> Result<(), String> {
    expect::<Id>(&block["id"], &format!("{path}.id"), "name the block")?;
    expect::<Id>(&block["by"], &format!("{path}.by"), "name the run that wrote it")?;
    expect::<String>(&block["format"], &format!("{path}.format"), "give one, as `text/markdown`")?;
    let mut content = json!({ "format": block["format"], "content": block["content"] });
    if Content::decode(&mut content).is_none() {
        let format = quote(&block["format"]);
        return Err(format!(
            "`{path}.content`: it does not fit the format {format}, or that is unknown"
        ));
    }
    block.get("state").map_or(Ok(()), |it| state(it, path))?;
    expect::<Block>(block, path, "give `dependsOn` and `typeset` as lists")
}

fn state(state: &Value, path: &str) -> Result<(), String> {
    expect::<Progress>(state, &format!("{path}.state"), "use open, paused, done or stopped")
}

fn expect<T: Decode>(value: &Value, path: &str, fix: &str) -> Result<(), String> {
    T::decode(&mut value.clone()).map(drop).ok_or_else(|| wrong(value, path, fix))
}

fn one_of(value: &Value, path: &str, words: &[&'static str]) -> Result<&'static str, String> {
    let found = words.iter().copied().find(|word| value == word);
    found.ok_or_else(|| wrong(value, path, &format!("use {}", words.join(", "))))
}

fn wrong(value: &Value, path: &str, fix: &str) -> String {
    match value {
        Value::Null => format!("`{path}`: missing; {fix}"),
        _ => format!("`{path}`: {} is wrong; {fix}", quote(value)),
    }
}

fn quote(value: &Value) -> String {
    let text = value.as_str().map_or_else(|| value.to_string(), Into::into);
    let end = text.floor_char_boundary(60);
    format!("`{}{}`", &text[..end], if end < text.len() { "…" } else { "" })
}
