//! The product as a sub-app of a qiankun portal.

#[cfg(feature = "hydrate")]
use {crate::Brain, leptos::prelude::*, wasm_bindgen::prelude::*};

/// In the context while the product is a sub-app.
#[derive(Clone)]
pub struct SubApp;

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
