//! The product's page, rendered on the server and hydrated in the browser.

mod brain;
mod conversation;
#[cfg(feature = "ssr")]
pub mod gallery;
mod header;
#[cfg(feature = "ssr")]
pub mod playground;
mod range_summary;
mod report;
mod sub_app;

use agui_leptos::provide_agui;
pub use brain::Brain;
pub use conversation::suggestions;
pub use header::title;
use leptos::prelude::*;
pub use range_summary::{RangeSummary, components};

use crate::{
    conversation::{Composer, Transcript},
    header::Header,
    report::Report,
};

/// The domain of the agent that answers.
pub const AGENT: &str = "chat";
/// The slot for the questions and their answers.
pub const TRANSCRIPT: &str = "chat:transcript:main";
/// The slot for the latest answer's main figures.
pub const SUMMARY: &str = "sales:summary:main";
/// The slot for the latest answer's chart and orders.
pub const EXPLORER: &str = "sales:explorer:main";
/// The slot for the latest answer's table and method.
pub const DETAILS: &str = "sales:details:main";
/// The slot for the reports that the user has approved.
pub const SAVED: &str = "sales:saved:main";

/// The page's body.
#[component]
pub fn App() -> impl IntoView {
    let language = provide_agui().language();
    components().register();
    view! {
        <Header />
        <main>
            // A phone shows one view at a time. Radio buttons switch them with no script.
            <div class="views" role="radiogroup" aria-label=language.pick("View", "视图")>
                <label>
                    <input type="radio" name="view" checked />
                    {language.pick("Conversation", "对话")}
                </label>
                <label>
                    <input type="radio" name="view" id="show-report" />
                    {language.pick("Report", "报告")}
                </label>
            </div>
            <Transcript />
            <Composer />
            <Report />
        </main>
    }
}

/// An icon: one stroked path on a 24 by 24 grid.
#[component]
fn Icon(path: &'static str) -> impl IntoView {
    view! {
        <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
            <path d=path />
        </svg>
    }
}

/// Brings the server's HTML to life.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(|| {
        document().body().iter().for_each(|body| provide_context(Brain::of(body)));
        App()
    });
}

/// Brings the gallery's slots to life. The rest of that page is static.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn gallery() {
    console_error_panic_hook::set_once();
    leptos::mount::hydrate_body(|| {
        provide_agui();
        leptos::html::header()
    });
}
