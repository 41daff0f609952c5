//! Leptos components that render agui's slots on the server and hydrate them.
//!
//! The server puts `agui_gateway::with_page` around the route, and [`AguiHead`] in the head.
//! The app calls [`provide_agui`] once, and places slots and forms:
//!
//! ```
//! use agui_leptos::{AguiPromptForm, AguiSlot, Page, provide_agui};
//! use leptos::prelude::*;
//!
//! #[component]
//! fn App() -> impl IntoView {
//!     provide_agui();
//!     view! {
//!         <AguiSlot name="chat:transcript:main">"Ask me anything."</AguiSlot>
//!         <AguiPromptForm>
//!             <textarea name="text"></textarea>
//!             <button>"Send"</button>
//!         </AguiPromptForm>
//!     }
//! }
//!
//! let html = Owner::new().with(|| {
//!     provide_context(std::sync::Arc::new(Page::default()));
//!     App().to_html()
//! });
//! assert!(html.starts_with(r#"<agui-slot name="chat:transcript:main">Ask me anything."#));
//! ```

mod components;
mod context;
mod head;
mod prompt;
#[cfg_attr(feature = "hydrate", path = "side/browser.rs")]
#[cfg_attr(not(feature = "hydrate"), path = "side/server.rs")]
mod side;
mod slot;

pub use agui_protocol::client::Status;
pub use agui_view::{Language, Page};
pub use components::{Components, Emit};
pub use context::{Agui, provide_agui, use_agui};
pub use head::AguiHead;
pub use prompt::AguiPromptForm;
#[cfg(feature = "hydrate")]
pub use side::mount_sub_app;
pub use slot::{AguiElement, AguiForm, AguiSlot};
