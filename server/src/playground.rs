//! The agent behind the gallery's playground. Its prompt is the editor's text, which it passes
//! through the gateway as any agent's output would go.

use agui_gateway::{Agent, AgentError, Prompt, Ui, UserEvent};
use agui_protocol::{SlotName, a2ui::Message};
use app::playground::{ECHO, MOST_SLOTS, PROBLEMS, result_slot, title_slot};
use serde_json::{Deserializer, Value, json, value::RawValue};

pub struct Playground;

/// Where a frame that names no slot would go.
const DEFAULT_SLOT: &str = "chat:transcript:main";

impl Agent for Playground {
    async fn run(&self, ui: Ui, prompt: Prompt) -> Result<(), AgentError> {
        let problems = show(&ui, &prompt.text).unwrap_or_else(|problem| vec![problem]);
        ui.transcript().clear();
        ui.slot(PROBLEMS).clear();
        for (at, problem) in problems.into_iter().enumerate() {
            ui.slot(PROBLEMS).block(&at.to_string()).text(problem);
        }
        Ok(())
    }

    async fn event(
        &self,
        ui: Ui,
        UserEvent { name, data, .. }: UserEvent,
    ) -> Result<(), AgentError> {
        ui.slot(ECHO).replace().text(format!("{name} {data}"));
        Ok(())
    }
}

/// Gives what is wrong with single blocks. After an error, the last result stays.
fn show(ui: &Ui, text: &str) -> Result<Vec<String>, String> {
    let text = text.trim_start_matches('\u{feff}');
    let mut slots = Vec::new();
    // Each frame stays on its line of the editor, which is the one that a fault will name.
    let mut lines = Vec::new();
    for (line, value) in values(text).map_err(|error| format!("Not JSON: {error}."))? {
        lines.resize(lines.len().max(line), String::new());
        lines.push(redirect(to_frame(value), &mut slots)?.to_string());
    }
    let count = lines.len();
    let clear = |slot| json!({ "slot": slot, "data": { "op": "delete" } }).to_string();
    let all = (0..MOST_SLOTS).flat_map(|at| [result_slot(at), title_slot(at)]).chain([ECHO.into()]);
    let push: Vec<_> = all.map(clear).chain(lines).collect();

    let explain = |fault: agui_gateway::Fault| {
        let own = fault.line.and_then(|line| line.checked_sub(push.len() - count));
        let message = match (own, fault.message.split_once(": ")) {
            (Some(line), Some((_, cause))) => format!("Line {line}: {cause}."),
            _ => format!("{}.", fault.message),
        };
        let rename = |text: String, (at, name): (_, &String)| text.replace(&result_slot(at), name);
        slots.iter().enumerate().fold(message, rename)
    };
    let receipt = ui.push(&push.join("\n")).map_err(explain)?;
    for (at, name) in slots.iter().enumerate().filter(|(_, name)| *name != DEFAULT_SLOT) {
        ui.slot(&title_slot(at)).text(name);
    }
    let faults = receipt.errors.into_iter().chain(ui.check_surfaces().err());
    let parked =
        (receipt.parked > 0).then(|| format!("{} parked: a lower seq is missing.", receipt.parked));
    let repeats =
        (receipt.repeats > 0).then(|| format!("{} ignored: the seq was used.", receipt.repeats));
    Ok(faults.map(explain).chain(parked).chain(repeats).collect())
}

/// The JSON values of a text, or of the lists in it, each with how many lines come before it.
fn values(text: &str) -> serde_json::Result<Vec<(usize, Value)>> {
    let (mut found, mut counted, mut line) = (Vec::new(), 0, 0);
    for value in Deserializer::from_str(text).into_iter::<&RawValue>() {
        let value = value?;
        for item in serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]) {
            let start = text.substr_range(item.get()).map_or(counted, |range| range.start);
            line += text[counted..start].matches('\n').count();
            counted = start;
            found.push((line, serde_json::from_str(item.get())?));
        }
    }
    Ok(found)
}

/// Puts a payload, an A2UI message or a schema into a frame. The gateway judges all else as it is.
fn to_frame(value: Value) -> Value {
    let has = |keys: &[&str]| keys.iter().any(|key| value.get(key).is_some());
    let is_schema = has(&["properties", "$schema", "$ref", "oneOf", "anyOf", "allOf", "enum"])
        || ["object", "array", "string", "number", "integer", "boolean"]
            .contains(&value["type"].as_str().unwrap_or(""));
    let payload = match value {
        _ if has(&["kind"]) => value,
        _ if is_schema => {
            json!({ "kind": "slot", "op": "append", "format": "application/json+schema", "content": value })
        }
        _ if Message::is_meant(&value) => json!({ "kind": "a2ui", "message": value }),
        _ => return value,
    };
    json!({ "type": "data", "payload": payload })
}

/// Leads a frame to the place that the page has for its slot, and keeps it from ending this run.
fn redirect(mut frame: Value, slots: &mut Vec<String>) -> Result<Value, String> {
    let kind = frame["type"].as_str().unwrap_or_default().to_lowercase();
    if ["end", "error"].contains(&&*kind) {
        frame["type"] = "init".into();
    }
    let holder = if kind == "data" { frame.get_mut("payload") } else { Some(&mut frame) };
    let Some(Value::Object(holder)) =
        holder.filter(|it| kind == "data" || it.get("data").is_some())
    else {
        return Ok(frame);
    };
    let options = holder.get_mut("options").and_then(Value::as_object_mut);
    let given =
        options.and_then(|options| options.shift_remove("slot")).or(holder.get("slot").cloned());
    let name = match &given {
        // The gateway finds a component where it is mounted.
        None if holder.get("action").is_some_and(|it| it == "update" || it == "unmount") => {
            return Ok(frame);
        }
        None => DEFAULT_SLOT,
        Some(Value::String(name)) if name.parse::<SlotName>().is_ok() => name,
        // The gateway says what is wrong with it.
        Some(wrong) => {
            holder.insert("slot".into(), wrong.clone());
            return Ok(frame);
        }
    };
    if !slots.iter().any(|known| known == name) {
        slots.push(name.into());
    }
    let at = slots.iter().position(|known| known == name).filter(|at| *at < MOST_SLOTS);
    let at = at.ok_or(format!("The playground shows at most {MOST_SLOTS} slots."))?;
    holder.insert("slot".into(), result_slot(at).into());
    Ok(frame)
}
