//! Renders agui's slots as markup, alike on the server and in the browser.
//!
//! A view is a pure function from state to a tree of nodes. The server writes the tree
//! as HTML, and the browser patches the DOM from one tree to the next.
//!
//! An application meets only the [`Page`] that `agui_gateway::with_page` gives it. The rest is for
//! agui's own crates.
//!
//! ```
//! use agui_view::{Address, Language, Page, Settings};
//!
//! let page = Page {
//!     address: Address { url: "/agui".into(), stream: "s1".into(), proof: None },
//!     settings: Settings { language: Language::from_tag("zh-CN"), ..Settings::default() },
//!     ..Page::default()
//! };
//! let placeholder = page.settings.language.pick("Ask me.", "请提问。");
//! assert!(page.slot_html(&"chat:transcript:main".parse()?, placeholder).starts_with("请提问。"));
//! # Ok::<(), agui_protocol::Fault>(())
//! ```

mod a2ui;
mod block;
#[doc(hidden)]
pub mod catalog;
mod form;
#[doc(hidden)]
pub mod markdown;
#[doc(hidden)]
pub mod markup;
mod page;
mod server_host;
mod settings;
mod slot;
mod style;
mod typing;
#[doc(hidden)]
pub mod widget;

#[doc(hidden)]
pub use block::Act;
#[doc(hidden)]
pub use page::Embedded;
pub use page::{Address, Page};
#[doc(hidden)]
pub use server_host::{Carried, Posted, Services};
pub use settings::{Language, MediaPolicy, Settings};
#[doc(hidden)]
pub use slot::SlotView;
#[doc(hidden)]
pub use style::{STYLE, loaded_style};
