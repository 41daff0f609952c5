//! Fetches the built-in components when a page first has one. See [`deferred`].
//!
//! Meanwhile, what needs them waits as it did for the runtime: frames in their connection, and the
//! server's HTML untouched. So nothing shows half drawn, and what is typed is read afterwards.

use std::cell::{Cell, OnceCell, RefCell};

use agui_protocol::Code;
use agui_view::catalog::deferred;
use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

use crate::{Connection, js};

#[wasm_bindgen(module = "/js/element.js")]
extern "C" {
    #[cfg(feature = "standalone")]
    fn download(url: &JsValue) -> Promise;
    fn instantiate(url: &JsValue, core: &JsValue) -> Promise;
}

thread_local! {
    static URL: OnceCell<JsValue> = const { OnceCell::new() };
    static LOADING: RefCell<Option<Promise>> = RefCell::default();
    /// Whether anything may have been drawn without them.
    static HAS_FAILED: Cell<bool> = const { Cell::new(false) };
    static HOLD: Function = js::callback(|event| hold(&event));
}

/// Says where they are. A page that stays open puts them in its cache, since it may outlast a deploy
/// that takes the file away.
#[cfg(feature = "standalone")]
pub fn locate(url: JsValue) {
    const STAYED: agui_protocol::Millis = 120_000;
    let _ = URL.with(|it| it.set(url.clone()));
    js::spawn(async move {
        let _ = js::sleep(STAYED).await;
        if !deferred::is_loaded() {
            let _ = js::settled(&download(&url)).await;
        }
    });
}

/// Fetches them if they are missing and `is_needed`, and gives whether to wait for that. After a
/// failure nothing waits again, so the rest of the page goes on.
pub fn must_wait(is_needed: &dyn Fn() -> bool) -> bool {
    let is_missed = !deferred::is_loaded() && is_needed();
    if is_missed {
        LOADING.with_borrow_mut(|loading| _ = loading.get_or_insert_with(|| js::promise(load())));
    }
    is_missed && !HAS_FAILED.get()
}

/// Tries again, if they could not be fetched.
pub fn retry() {
    must_wait(&|| HAS_FAILED.get());
}

/// A promise while they are being fetched.
pub fn loading() -> JsValue {
    LOADING.with_borrow(Clone::clone).into()
}

/// Keeps the forms of a waiting element from posting, and has each press again afterwards.
pub fn hold_presses(element: &Element) {
    HOLD.with(|hold| js::listen(element, "submit", hold));
}

fn hold(event: &Event) {
    let form = crate::page::origin(event).filter(|it| it.has_attribute("data-agui-widget"));
    if form.is_some() && !event.default_prevented() && loading().is_object() {
        event.prevent_default();
        let button = js::get(event, "submitter");
        js::spawn(async move {
            let _ = js::settled(&loading()).await;
            // By the next task, the element is bound.
            let _ = js::sleep(0).await;
            let _ = js::call(&button, "click", &[]);
        });
    }
}

async fn load() -> js::Outcome {
    let url = URL.with(|url| url.get().cloned()).unwrap_or_default();
    let has_failed = js::settled(&instantiate(&url, &wasm_bindgen::exports())).await.is_err();
    LOADING.take();
    let had_failed = HAS_FAILED.replace(has_failed);
    if has_failed {
        let fault = Code::Unavailable.because("cannot load the components; reload the page");
        js::emit(&js::document(), "agui-error", &js::fault(&fault));
        js::emit(&js::document(), "agui-missing", &JsValue::NULL);
    } else {
        super::shadow::restyle();
    }
    for connection in Connection::all() {
        if had_failed && !has_failed {
            super::fed_by(&connection).iter().for_each(super::Mount::redraw);
        }
        connection.release_held();
    }
    super::bind_waiting();
    Ok(JsValue::UNDEFINED)
}
