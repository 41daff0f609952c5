//! The way to the host of MCP Apps, which the gateway serves to the pages that show one.

use js_sys::Function;
use wasm_bindgen::prelude::*;
use web_sys::{Element, Node};

use crate::{element, js, widget::gestures::block_of};

/// The catalog's name for an app.
pub const COMPONENT: &str = "mcp-app";

#[wasm_bindgen(module = "/js/element.js")]
extern "C" {
    #[wasm_bindgen(js_name = appRenderer)]
    fn app_renderer(locate: &Function) -> JsValue;
    /// Warns the apps in a node that is about to be removed, since a frame dies with its element.
    pub fn leaving(node: &Node);
}

pub fn renderer() -> JsValue {
    app_renderer(&js::function(
        |element, _| Ok(locate(element.unchecked_ref()).unwrap_or_default()),
    ))
}

fn locate(component: &Element) -> Option<JsValue> {
    let (mount, block) =
        (element::mount_around(component)?, block_of(&component.parent_element()?)?);
    let (connection, address) = (mount.connection.clone(), mount.connection.address());
    let post = js::function(move |body, _| {
        let reply = connection.call_app(body);
        let answer = async { reply.await.map(Into::into).map_err(|fault| js::fault(&fault)) };
        Ok(js::promise(answer).into())
    });
    Some(js::object(&[
        ("url", &address.url.as_str().into()),
        ("stream", &address.stream.as_str().into()),
        ("proof", &address.proof.as_deref().into()),
        ("slot", &mount.slot.as_str().into()),
        ("blockId", &block.into()),
        ("post", &post),
    ]))
}
