//! Runs A2UI's own conformance cases, which are kept outside this repository.

use std::{
    fs,
    path::{Path, PathBuf},
};

use agui_content::Schema;
use agui_protocol::a2ui::{CATALOG_ID, Resolver, data, template};
use serde_json::{Value, json};

use crate::support::{PATTERNS, Page, Stream, loosely, message, text};

type Outcome = Result<(), String>;

#[test]
#[ignore = "needs A2UI's cases in the folder that A2UI_CASES names"]
fn only_the_listed_cases_differ() {
    let root = PathBuf::from(std::env::var("A2UI_CASES").expect("A2UI_CASES names a folder"));
    let mut outcomes = Vec::new();
    for (_, source) in files(&root.join("conformance/core"), "yaml") {
        let cases: Vec<Value> = serde_norway::from_str(&source).unwrap();
        outcomes.extend(cases.iter().map(|case| (string(&case["name"]).to_owned(), core(case))));
    }
    for (_, source) in files(&root.join("v0.9.1/test/cases"), "json") {
        let suite: Value = serde_json::from_str(&source).unwrap();
        for case in list(&suite["tests"]) {
            let outcome = match string(&suite["schema"]) {
                "server_to_client.json" => schema_case(case),
                _ => Err("it is a message to an agent".into()),
            };
            outcomes.push((string(&case["description"]).into(), outcome));
        }
    }
    for catalog in ["basic", "minimal"] {
        for (name, source) in
            files(&root.join("v0.9.1/catalogs").join(catalog).join("examples"), "json")
        {
            let example: Value = serde_json::from_str(&source).unwrap();
            outcomes.push((name, play(list(&example["messages"]))));
        }
    }
    for (name, source) in files(&root.join("v0.9.1/test/cases"), "jsonl") {
        let messages: Vec<Value> =
            source.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        outcomes.push((name, play(&messages)));
    }
    outcomes.push(("our messages fit client_to_server.json".into(), outbound(&root)));

    let mut reason = "";
    let mut listed: Vec<_> = include_str!("differences.txt")
        .lines()
        .filter_map(|line| {
            reason = if line.starts_with(' ') { reason } else { line };
            Some((line.strip_prefix("  ")?, reason))
        })
        .collect();
    let mut surprises = Vec::new();
    for (name, problem) in outcomes.iter().filter_map(|(name, it)| Some((name, it.as_ref().err()?)))
    {
        match listed.iter().position(|(listed, _)| listed == name) {
            Some(at) => println!("differs: {name}: {}", listed.remove(at).1),
            None => surprises.push(format!("{name}: {problem}")),
        }
    }
    println!(
        "{} of {} cases agree",
        outcomes.iter().filter(|(_, it)| it.is_ok()).count(),
        outcomes.len()
    );
    assert!(surprises.is_empty(), "not in differences.txt:\n{}", surprises.join("\n"));
    assert!(listed.is_empty(), "these no longer differ: {listed:?}");
}

fn core(case: &Value) -> Outcome {
    match string(&case["action"]) {
        "data_model" => data_model(case),
        "resolve_path" => {
            let item = data::join("", string(&case["args"]["contextPath"]));
            let path = data::join(&item, string(&case["args"]["path"]));
            same(&json!(if path.is_empty() { "/" } else { &path }), &case["expect"])
        }
        "parse_expression_template" => expression(case),
        "validate" | "process_messages" => surfaces(case),
        "evaluate_function" => function(case),
        "dispatch_action" => action(case),
        other => Err(format!("no runner for `{other}`")),
    }
}

fn data_model(case: &Value) -> Outcome {
    let mut model = case.get("initial").cloned().unwrap_or(json!({}));
    let get = |model: &Value, path: &str| data::get(model, &data::join("", path)).cloned();
    for step in list(&case["steps"]) {
        let (path, before) = (data::join("", string(&step["path"])), model.clone());
        let written = match string(&step["op"]) {
            "get" => Ok(()),
            "set" => data::write(&mut model, &path, Some(step["value"].clone())),
            "delete" => data::write(&mut model, &path, None),
            other => return Err(format!("no runner for `{other}`")),
        };
        same(&written.is_err().into(), &step.get("expect_error").is_some().into())?;
        let value = get(&model, &path).unwrap_or_default();
        step.get("expect").map_or(Ok(()), |expected| same(&value, expected))?;
        step.get("expect_absent")
            .map_or(Ok(()), |expected| same(&value.is_null().into(), expected))?;
        let kind = if value.is_array() {
            "list"
        } else if value.is_object() {
            "object"
        } else {
            "other"
        };
        step.get("expect_type").map_or(Ok(()), |expected| same(&kind.into(), expected))?;
        for (path, expected) in step["expect_values"].as_object().into_iter().flatten() {
            same(&get(&model, path).unwrap_or_default(), expected)?;
        }
        // A page notifies nobody. It draws again what overlaps a write, and shows what has changed.
        for watched in list(&case["watch"]).iter().filter(|_| step["expect_notified"].is_array()) {
            let is_redrawn = data::overlap(&data::join("", string(watched)), &path);
            let shows = is_redrawn && get(&before, string(watched)) != get(&model, string(watched));
            same(&shows.into(), &list(&step["expect_notified"]).contains(watched).into())?;
        }
    }
    Ok(())
}

fn expression(case: &Value) -> Outcome {
    /// Spells parts as the cases do, with neighbouring texts joined.
    fn tidy(parts: &[Value]) -> Value {
        let mut joined: Vec<Value> = Vec::new();
        for part in parts.iter().filter(|part| *part != "") {
            match (joined.last_mut(), part) {
                (Some(Value::String(last)), Value::String(more)) => last.push_str(more),
                _ => joined.push(part.clone()),
            }
        }
        let text = Value::from(joined).to_string().replace(r#","returnType":"any""#, "");
        serde_json::from_str(
            &text.replace("\"@path\"", "\"path\"").replace("\"@call\"", "\"call\""),
        )
        .expect("it is still JSON")
    }
    match template::parse(string(&case["input"])) {
        Ok(parts) if case["expect"].is_array() => same(&tidy(&parts), &tidy(list(&case["expect"]))),
        parsed => same(&parsed.is_err().into(), &case.get("expect_error").is_some().into()),
    }
}

fn surfaces(case: &Value) -> Outcome {
    let mut stream = Stream::new();
    for step in case["steps"].as_array().map_or(std::slice::from_ref(case), Vec::as_slice) {
        let outcome =
            list(&step["payload"]).iter().chain(list(&step["messages"])).try_for_each(|sent| {
                // The cases' own catalog has one component, which the tests' catalog has too.
                let sent = sent
                    .to_string()
                    .replace(r#""catalogId":"custom""#, &format!(r#""catalogId":"{CATALOG_ID}""#));
                stream.send(&serde_json::from_str(&sent).expect("it is still JSON"))
            });
        let is_expected = step.get("expectError").or(case.get("expectError")).is_some();
        same(&outcome.is_err().into(), &is_expected.into()).map_err(|_| format!("{outcome:?}"))?;
    }
    for (id, expected) in case["expect"]["surfaces"].as_object().into_iter().flatten() {
        let surface = stream.surface(id);
        expected.get("dataModel").map_or(Ok(()), |model| same(surface.data(), model))?;
        let by_id =
            expected["components"].as_object().into_iter().flatten().map(|(id, it)| (&**id, it));
        for (id, props) in
            by_id.chain(list(&expected["components"]).iter().map(|it| (string(&it["id"]), it)))
        {
            let (component, _) = surface.component(id).ok_or("a component is missing")?;
            let mut values = Resolver::new(surface, surface.data(), "", &PATTERNS);
            let props = props
                .as_object()
                .into_iter()
                .flatten()
                .filter(|(name, _)| !["id", "component"].contains(&&***name));
            for (name, expected) in props {
                same(&values.value(&component.get("props").unwrap_or(component)[name]), expected)?;
            }
        }
    }
    Ok(())
}

fn function(case: &Value) -> Outcome {
    let (version, mut stream) = (case["protocolVersion"].as_str().unwrap_or("v0.9"), Stream::new());
    let mut create = message("createSurface", json!({ "catalogId": case["surface"]["catalogId"] }));
    create["version"] = version.into();
    let mut call = json!({ "@call": case["function"], "args": case["args"] });
    let mut checked = stream.send(&create);
    // The cases give arguments as a binding would, so only those about catalogs are sent.
    if case.get("surface").is_some() && checked.is_ok() {
        let mut sent = json!({ "call": case["function"], "args": case["args"] });
        case.get("catalogId").into_iter().for_each(|id| sent["catalogId"] = id.clone());
        let mut update = message("updateComponents", json!({ "components": [text("root", sent)] }));
        update["version"] = version.into();
        checked = stream.send(&update);
        call = stream.surface("s").component("root").ok_or("no root")?.0["text"].clone();
    }
    let value = checked.ok().and_then(|()| {
        let surface = stream.surface("s");
        let mut values = Resolver::new(surface, surface.data(), "", &PATTERNS);
        values.press = Some("press".into());
        // What `openUrl` gives is for the page.
        values
            .try_value(&call)
            .map(|value| if case["function"] == "openUrl" { Value::Null } else { value })
    });
    same(&json!(value.as_slice()), &json!(case.get("expect").as_slice()))
}

fn action(case: &Value) -> Outcome {
    let (mut stream, mut page) = (Stream::new(), Page::new());
    let (items, nth) = case["scope"].as_str().and_then(|scope| scope.rsplit_once('/')).unzip();
    let children =
        items.map_or(json!(["button"]), |path| json!({ "componentId": "button", "path": path }));
    let root = json!({ "id": "root", "component": "Column", "children": children });
    let button = json!({ "id": "button", "component": "Button", "child": "label", "action": case["actionPayload"] });
    let mut create = message(
        "createSurface",
        json!({ "components": [root, button, text("label", "Go")], "dataModel": case["dataModel"] }),
    );
    create["version"] = "v0.9".into();
    let has_failed = stream.send(&create).is_err();
    if !has_failed {
        page.press(&mut stream, nth.map_or(0, |nth| nth.parse().expect("an index")));
    }
    same(&has_failed.into(), &(!list(&case["expectDispatchedErrors"]).is_empty()).into())?;
    let heard = stream.heard().pop().unwrap_or_default();
    let mut expected = case["expectDispatched"].as_object().into_iter().flatten();
    expected.try_for_each(|(name, expected)| same(&heard["action"][name], expected))
}

fn schema_case(case: &Value) -> Outcome {
    let (sent, mut stream) = (&case["data"], Stream::new());
    let update = sent.get("updateComponents").or(sent.get("updateDataModel"));
    if let Some(id) = update.map(|body| &body["surfaceId"]) {
        stream
            .send(&json!({ "version": "v0.9", "createSurface": { "surfaceId": id } }))
            .map_err(|it| it.message)?;
    }
    let outcome = stream.send(sent);
    same(&outcome.is_ok().into(), &case["valid"]).map_err(|_| format!("{outcome:?}"))
}

fn play(messages: &[Value]) -> Outcome {
    let mut stream = Stream::new();
    messages
        .iter()
        .try_for_each(|sent| stream.send(sent))
        .and_then(|()| stream.end())
        .map_err(|it| it.message)
}

fn outbound(root: &Path) -> Outcome {
    let source = fs::read_to_string(root.join("v0.9.1/json/client_to_server.json"))
        .expect("the schema is there");
    let schema = Schema::compile(&serde_json::from_str(&source).expect("it is JSON"))
        .map_err(|it| it.to_string())?;
    let button = json!({ "id": "root", "component": "Button", "child": "x", "action": { "event": { "name": "go" } } });
    let (mut create, mut stream) =
        (message("createSurface", json!({ "components": [button, text("x", 1)] })), Stream::new());
    create["version"] = "v0.9".into();
    let fault = stream.send(&create).err().ok_or("a number was taken for a text")?;
    Page::new().press(&mut stream, 0);
    let sent = [stream.heard().remove(0), agui_protocol::a2ui::rejection(&create, &fault)];
    sent.iter()
        .flat_map(|sent| schema.problems(sent))
        .next()
        .map_or(Ok(()), |it| Err(it.to_string()))
}

fn files(folder: &Path, extension: &str) -> Vec<(String, String)> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).expect("the folder is there").flatten().map(|it| it.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|it| it == extension));
    paths.sort();
    let name = |path: &PathBuf| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    paths
        .iter()
        .map(|path| (name(path), fs::read_to_string(path).expect("the file is text")))
        .collect()
}

fn same(got: &Value, expected: &Value) -> Outcome {
    if loosely(got) == loosely(expected) {
        Ok(())
    } else {
        Err(format!("got {got}, expected {expected}"))
    }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
