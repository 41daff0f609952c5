//! The product as a sub-app of a qiankun portal.

#[cfg(feature = "hydrate")]
use {crate::Brain, leptos::prelude::*, wasm_bindgen::prelude::*};

/// In the context while the product is a sub-app.
#[derive(Clone)]
pub struct SubApp;

/// The HTML that qiankun takes as the sub-app's entry.
#[cfg(feature = "ssr")]
pub fn qiankun_entry(brain: crate::Brain) -> String {
    const FILL: &str =
        ":host { height: 100%; color-scheme: inherit } body { height: 100%; min-height: 30rem }";
    let (style, script) = (crate::shell::STYLE, include_str!("../js/qiankun.js"));
    let brain = brain.name();
    // qiankun would apply a <style> to the portal, or rewrite it.
    format!(
        r#"<div id="product" data-brain="{brain}"><script type="text/css">{style}{FILL}</script></div><script>{script}</script>"#
    )
}

/// Mounts the product in `container`, and gives the function that unmounts it.
#[cfg(feature = "hydrate")]
#[wasm_bindgen(js_name = mountSubApp)]
pub fn mount(container: leptos::web_sys::HtmlElement, connection: JsValue) -> JsValue {
    console_error_panic_hook::set_once();
    fn app(brain: Brain) -> impl IntoView {
        provide_context(brain);
        provide_context(SubApp);
        crate::App()
    }
    let app: fn() -> _ = match Brain::of(&container) {
        Brain::Rules => || app(Brain::Rules),
        Brain::Model => || app(Brain::Model),
    };
    agui_leptos::mount_sub_app(container, connection, app)
}

/// Makes this bundle the page's runtime, unless the page has one.
#[cfg(feature = "hydrate")]
#[wasm_bindgen]
pub fn install() -> Result<(), JsValue> {
    agui_leptos::install()
}
