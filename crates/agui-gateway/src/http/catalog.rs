//! The catalog, for an outside agent to give to its model.

use axum::{Extension, Json, http::request::Parts};
use serde_json::{Value, json};

use super::request::Refusal;
use crate::Gateway;

pub(super) async fn describe(
    Extension(gateway): Extension<Gateway>,
    request: Parts,
) -> Result<Json<Value>, Refusal> {
    gateway.guard.check_operator(&request).await?;
    let catalog = gateway.catalog();
    Ok(Json(json!({
        "components": catalog.declarations().collect::<Vec<_>>(),
        "prompt": catalog.prompt(),
        "toolSchema": catalog.tool_schema(),
        "a2ui": {
            "prompt": catalog.a2ui_prompt(),
            "toolSchema": catalog.a2ui_tool_schema(),
            "capabilities": catalog.a2ui_capabilities(),
        },
    })))
}
