//! The page. The server renders it, and the browser hydrates it.

mod components;

use agui_leptos::{AguiPromptForm, AguiSlot, provide_agui};
use leptos::prelude::*;

pub use components::components;

pub const TITLE: &str = "my-product";
/// The slot for the conversation. An agent writes here unless it names another slot.
pub const TRANSCRIPT: &str = "chat:transcript:main";
/// The slot beside the conversation.
pub const LIST: &str = "chat:list:main";

#[component]
pub fn App() -> impl IntoView {
    let agui = provide_agui();
    components().register();
    view! {
        <header>
            <h1>{TITLE}</h1>
        </header>
        <main>
            <section class="transcript" aria-label="Conversation" tabindex="0" data-agui-follow="">
                <AguiSlot name=TRANSCRIPT>
                    <p class="welcome">"What needs doing?"</p>
                </AguiSlot>
            </section>
            <div class="composer">
                <p role="alert">{move || agui.error()}</p>
                <AguiPromptForm>
                    <textarea name="text" rows="1" required aria-label="Message" placeholder="Type a message…"></textarea>
                    <button>"Send"</button>
                </AguiPromptForm>
            </div>
            <aside>
                <h2>"Tasks"</h2>
                <AguiSlot name=LIST>
                    <p class="hint">"None yet."</p>
                </AguiSlot>
            </aside>
        </main>
    }
}

/// Brings the server's HTML to life.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(App);
}
