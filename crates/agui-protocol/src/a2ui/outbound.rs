//! The messages that go to an agent, each in the version that its surface speaks.

use serde_json::{Map, Value, json};

use super::{
    CALL_AGENT, CATALOG_ID, Checker, EXTENSION, Resolver, Surface, Timestamp, basic,
    check::is_dynamic, message::Version,
};
use crate::{Code, Fault, Id, Millis, fault::quote, ledger::Rules};

/// Whether an event's data is an A2UI message. Any `metadata` in it is for the transport.
pub fn is_message(data: &Value) -> bool {
    let kinds = ["action", CALL_AGENT, "rendererFunctionResponse"];
    data["version"].is_string() && kinds.iter().any(|kind| data[kind].is_object())
}

/// The A2UI `error` message that tells an agent why its `message` was refused.
pub fn rejection(message: &Value, fault: &Fault) -> Value {
    let bodies = message.as_object().into_iter().flat_map(Map::values);
    let surface = bodies.filter_map(|body| body["surfaceId"].as_str()).next();
    let error = json!({
        "code": "VALIDATION_FAILED",
        "surfaceId": surface.unwrap_or_default(),
        "path": fault.field.as_deref().unwrap_or_default(),
        "message": fault.message,
    });
    json!({ "version": message["version"].as_str().unwrap_or("v0.9"), "error": error })
}

/// The transport metadata for those surfaces, with their ids and models, that have `sendDataModel`.
pub fn data_models<'a>(
    surfaces: impl IntoIterator<Item = (&'a str, &'a Surface, &'a Value)>,
) -> Map<String, Value> {
    let mut metadata = Map::new();
    for (id, surface, data) in surfaces.into_iter().filter(|(_, it, _)| it.sends_data_model()) {
        let key = if surface.is_v1() { "a2uiRendererDataModel" } else { "a2uiClientDataModel" };
        let models = metadata.entry(key).or_insert_with(|| json!({ "version": surface.version() }));
        models["surfaces"][id] = data.clone();
    }
    metadata
}

/// An answer names no surface, so the id of a call does.
pub(crate) fn split_call_id(id: &str) -> Option<(&str, &str)> {
    id.rsplit_once('#')
}

/// What a page reports of a surface: `sourceComponentId`, `context` and `userMessage` for an action,
/// `key` and `callFunction` for a call, and `dataModel` with either.
pub(crate) struct Raised<'a> {
    pub id: &'a str,
    pub surface: &'a Surface,
    pub name: &'a str,
    pub data: &'a Value,
}

impl Raised<'_> {
    /// The `action` message, if a component in sight offers this action.
    pub fn action(&self, now: Millis, rules: &Rules) -> Option<Value> {
        let source = self.data["sourceComponentId"].as_str()?;
        let (_, component) = self.surface.reachable().find(|(id, _)| *id == source)?;
        let mut action = json!({
            "name": self.name,
            "surfaceId": self.id,
            "sourceComponentId": source,
            "timestamp": Timestamp { clock: now as i64, offset: None }.format("ISO", &rules.patterns),
        });
        let event = &component["action"]["event"];
        if component["component"] == EXTENSION {
            component["onActions"].as_array()?.iter().find(|offered| *offered == self.name)?;
            action["context"] = match &self.data["context"] {
                Value::Null => json!({}),
                Value::Object(context) => context.clone().into(),
                other => json!({ "value": other }),
            };
        } else if event["name"] == self.name {
            action["context"] = trusted(&event["context"], &self.data["context"]);
            if let text @ Value::String(_) =
                trusted(&event["userMessage"], &self.data["userMessage"])
            {
                action["userMessage"] = text;
            }
        } else {
            return None;
        }
        Some(self.message("action", action))
    }

    /// The key for the answer and the `callAgentFunction` message, if the surface makes this call.
    pub fn call(&self) -> Option<(Id, Value)> {
        let is_key = |key: &&str| {
            key.len() < 100 && key.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
        };
        let key = self.data["key"].as_str().filter(is_key).filter(|_| self.name == CALL_AGENT)?;
        let given = &self.data["callFunction"];
        let name =
            given["@call"].as_str().filter(|name| basic::find(basic::FUNCTIONS, name).is_none())?;
        let mut declared = Vec::new();
        self.surface
            .reachable()
            .for_each(|(_, component)| find_calls(component, name, &mut declared));
        let args = &given["args"];
        declared.iter().find(|declared| trusted(declared, args) == *args)?;
        let call = json!({
            "surfaceId": self.id,
            "functionCallId": format!("{}#{key}", self.id),
            "callFunction": { "@call": name, "args": args },
        });
        Some((key.into(), self.message(CALL_AGENT, call)))
    }

    fn message(&self, kind: &str, body: Value) -> Value {
        let mut message = json!({ "version": self.surface.version(), kind: body });
        let model = self.data.get("dataModel").unwrap_or(self.surface.data());
        let metadata = data_models([(self.id, self.surface, model)]);
        if !metadata.is_empty() {
            message["metadata"] = metadata.into();
        }
        message
    }
}

/// Takes from a page only what the agent left open, so that a price which it wrote stays its own.
fn trusted(declared: &Value, given: &Value) -> Value {
    match declared {
        _ if !is_dynamic(declared) => declared.clone(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(at, item)| trusted(item, &given[at])).collect()
        }
        Value::Object(map) if !map.contains_key("@path") && !map.contains_key("@call") => {
            let members = map.iter().map(|(key, member)| (key.trim_prefix('@'), member));
            members.map(|(key, member)| (key, trusted(member, &given[key]))).collect()
        }
        _ => given.clone(),
    }
}

/// Collects the arguments of each call of a function.
fn find_calls<'a>(value: &'a Value, name: &str, found: &mut Vec<&'a Value>) {
    found.extend((value["@call"] == name).then(|| &value["args"]));
    match value {
        Value::Array(items) => items.iter().for_each(|item| find_calls(item, name, found)),
        Value::Object(map) => map.values().for_each(|member| find_calls(member, name, found)),
        _ => {}
    }
}

/// Answers a `callRendererFunction`. The gateway does, so that it is answered once, however many
/// tabs are open.
pub(crate) fn call_renderer(
    id: &str,
    function: Value,
    surface: Option<&Surface>,
    rules: &Rules,
) -> Value {
    let blank = Surface::new(json!({ "version": Version::V1.name() }), 0);
    let surface = surface.unwrap_or(&blank);
    let mut response = json!({ "functionCallId": id });
    let mut resolver = Resolver::new(surface, surface.data(), "", &rules.patterns);
    match callable(function, rules).map(|call| resolver.try_value(&call)) {
        Ok(Some(value)) => response["value"] = value,
        Ok(None) => {
            let message = "the function failed; check the values of its arguments";
            response["error"] = json!({ "code": "EXECUTION_ERROR", "message": message });
        }
        Err(fault) => {
            response["error"] = json!({ "code": "INVALID_FUNCTION_CALL", "message": fault.message })
        }
    }
    json!({ "version": Version::V1.name(), "rendererFunctionResponse": response })
}

fn callable(function: Value, rules: &Rules) -> Result<Value, Fault> {
    let name = function["@call"].as_str().unwrap_or_default();
    if basic::find(basic::FUNCTIONS, name).is_none() {
        return Err(Code::Invalid.because(format!("the renderer has no function {}", quote(name))));
    }
    if function["catalogId"] != CATALOG_ID {
        let fix = format!("give the catalogId `{CATALOG_ID}`");
        return Err(
            Code::Invalid.because(format!("the basic catalog lets no agent call `{name}`; {fix}"))
        );
    }
    let call = function.as_object().cloned().unwrap_or_default();
    Checker::new(Version::V1, rules, "/callRendererFunction/callFunction".into()).function(call)
}
