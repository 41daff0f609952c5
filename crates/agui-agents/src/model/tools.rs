//! A model's tools: the application's own, those of MCP servers, and the two that show things.

use std::sync::Arc;

use agui_gateway::{AgentError, Catalog, ToolSpec, Ui};
use agui_protocol::{Id, SlotName, ToolStatus};
use futures_util::{FutureExt, future::BoxFuture};
use genai::chat::Tool;
use indexmap::IndexMap;
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::reply::Call;
use crate::{
    INTERRUPTED,
    conversation::arguments,
    failure::Failure,
    session::Session,
    surface::{self, RENDER},
};

/// The name of the tool that shows a component.
pub(super) const SHOW: &str = "show_component";

type Work = BoxFuture<'static, Result<Value, AgentError>>;
/// Starts a call, unless its arguments are wrong.
type Start = Arc<dyn Fn(Ui, Value) -> serde_json::Result<Work> + Send + Sync>;

#[derive(Clone, Default)]
pub(super) struct Tools(IndexMap<String, (Tool, Start)>);

/// What the system prompt says about the catalog.
pub(super) fn guide(catalog: &Catalog) -> String {
    let when = format!(
        "Where a chart, a table or a control says more than words, show one: with `{SHOW}` for a \
         single component, or with `{RENDER}` for a layout of several. Never write their JSON in \
         your answer."
    );
    [when, catalog.prompt(), catalog.a2ui_prompt()].join("\n\n")
}

impl Tools {
    pub fn add<A, F>(
        &mut self,
        name: &str,
        description: &str,
        run: impl Fn(Ui, A) -> F + Send + Sync + 'static,
    ) where
        A: DeserializeOwned + JsonSchema,
        F: Future<Output = Result<Value, AgentError>> + Send + 'static,
    {
        let settings = SchemaSettings::draft2020_12()
            .with(|it| (it.inline_subschemas, it.meta_schema) = (true, None));
        let schema = settings.into_generator().into_root_schema_for::<A>().to_value();
        let start: Start =
            Arc::new(move |ui, args| Ok(run(ui, serde_json::from_value(args)?).boxed()));
        self.0.insert(
            name.into(),
            (Tool::new(name).with_description(description).with_schema(schema), start),
        );
    }

    /// These, and the tools of the operator's MCP servers as they are now. Their apps go to `stage`.
    pub async fn with_mcp(&self, ui: &Ui, stage: &SlotName) -> Self {
        let mut all = self.clone();
        for ToolSpec { name, description, parameters, .. } in ui.tools().await {
            let tool = Tool::new(&name).with_description(description).with_schema(parameters);
            let (called, stage) = (name.clone(), stage.clone());
            let start: Start = Arc::new(move |ui, args| {
                let (slot, name) = (ui.slot(stage.as_str()), called.clone());
                Ok(async move { Ok(slot.call_tool(&name, args).await?.into()) }.boxed())
            });
            all.0.entry(name).or_insert((tool, start));
        }
        all
    }

    pub fn offer(&self, catalog: &Catalog) -> Vec<Tool> {
        // The prompt has each component's props, so they need not cost their tokens twice.
        let mut schema = catalog.tool_schema();
        schema["properties"]["props"] = json!({ "type": "object" });
        let actions = "Those of its actions that you want to hear of.";
        schema["properties"]["onActions"] =
            json!({ "type": "array", "items": { "type": "string" }, "description": actions });
        let show =
            Tool::new(SHOW).with_description("Shows a component to the user.").with_schema(schema);
        let render = Tool::new(RENDER).with_description("Shows or changes A2UI surfaces.");
        let render = render.with_schema(catalog.a2ui_tool_schema());
        self.0.values().map(|(tool, _)| tool.clone()).chain([show, render]).collect()
    }

    /// Runs the calls in order, and gives the first thing that the model got wrong in them.
    pub async fn run(
        &self,
        session: &mut Session,
        calls: Vec<Call>,
    ) -> Result<Option<String>, Failure> {
        let mut mistake = None;
        for mut call in calls {
            let args = arguments(&call.arguments);
            let index = session.push(json!({
                "role": "tool", "id": call.id, "name": call.name, "arguments": args, "result": INTERRUPTED,
            }));
            let outcome = match &call.block {
                Some(block) => self.run_own(session, block, &call.name, args).await?,
                None => {
                    if call.name == RENDER {
                        call.surfaces.finish(session, &args)
                    } else {
                        show(session, args)
                    }
                    call.faults.extend(session.take_faults()?);
                    let verdict = surface::verdict(&call.faults);
                    if call.faults.is_empty() { Ok(verdict) } else { Err(verdict) }
                }
            };
            mistake = mistake.or(outcome.clone().err());
            session.edit(index).value["result"] = outcome.unwrap_or_else(|mistake| mistake).into();
        }
        Ok(mistake)
    }

    /// Gives what the model is told, as an error if the call was wrong.
    async fn run_own(
        &self,
        session: &mut Session,
        block: &Id,
        name: &str,
        args: Value,
    ) -> Result<Result<String, String>, Failure> {
        let running = agui_protocol::Tool {
            name: name.into(),
            status: ToolStatus::Running,
            args: Some(args.clone()),
            result: None,
        };
        session.tool(Some(block.clone()), running);
        session.flush()?;
        let started = match self.0.get(name) {
            Some((_, start)) => start(Ui::clone(&session.ui), args)
                .map_err(|error| format!("the arguments: {error}")),
            None => {
                let known: Vec<_> =
                    self.0.keys().map(String::as_str).chain([SHOW, RENDER]).collect();
                Err(format!("there is no such tool; use one of: {}", known.join(", ")))
            }
        };
        let (told, result) = match started {
            Err(fault) => (Err(surface::verdict(&[fault])), None),
            Ok(work) => match work.await {
                Ok(result) => (
                    Ok(result.as_str().map_or_else(|| result.to_string(), Into::into)),
                    Some(result),
                ),
                Err(error) => (Ok(format!("Error: {error}")), None),
            },
        };
        let status = if result.is_some() { ToolStatus::Done } else { ToolStatus::Failed };
        session.end_tool(block, name, status, result);
        Ok(told)
    }
}

fn show(session: &mut Session, mut args: Value) {
    const LONGEST_ID: usize = 128;
    let is_id = |id: &&str| id.len() <= LONGEST_ID && !id.contains(char::is_control);
    let id =
        args["componentId"].as_str().filter(is_id).map(|id| Id::from(format!("component-{id}")));
    let name = args["componentType"].as_str().map(str::to_owned);
    let Some((id, name)) = id.zip(name).filter(|_| args["props"].is_object()) else {
        let fault = "give a JSON object with a short `componentId`, a `componentType` and `props`";
        return session.faults.push(fault.into());
    };
    let mut props = args["props"].take();
    args.get("onActions").into_iter().for_each(|actions| props["onActions"] = actions.clone());
    let name = session.component_named(&name).unwrap_or(name);
    session.component(&id, &name, props);
}
