//! The `agui` payload: a component of the catalog.

use serde_json::{Map, Value};

use super::{Change, Payload, Write, fields::Fields, words};
use crate::{Component, Fault, SlotName, component_name};

pub(super) fn payload(fields: &mut Fields, slot: Option<SlotName>) -> Result<Payload, Fault> {
    let action = fields.choice("action", words::ACTIONS)?;
    let id = fields.required("componentId", Fields::id, "give the component an id")?;
    let mut options = fields.optional_object("options")?;
    let actions = options.has("onActions").then(|| options.ids("onActions")).transpose()?;
    let loading = options.flag("loading")?;
    let change = match action {
        "mount" => {
            let kind = fields.required("componentType", Fields::id, "name one of the catalog")?;
            Change::Mount(Component {
                kind: component_name(&kind),
                props: props(fields)?.into(),
                actions: actions.unwrap_or_default(),
                loading,
                refused: false,
            })
        }
        "update" => Change::Update { props: props(fields)?, actions, loading },
        _ => Change::Unmount,
    };
    let mut depends_on = fields.ids("dependsOn")?;
    depends_on.extend(options.ids("dependsOn")?);
    let slot = options.slot("slot")?.or(slot);
    Ok(Payload::Write(Write { slot, id: Some(id), change, depends_on }.into()))
}

fn props(fields: &mut Fields) -> Result<Map<String, Value>, Fault> {
    match fields.json("props")? {
        None => Ok(Map::new()),
        Some(Value::Object(props)) => Ok(props),
        Some(_) => Err(fields.fault("props", "not an object; give each prop by name")),
    }
}
