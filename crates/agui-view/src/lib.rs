//! Renders agui's slots as markup, alike on the server and in the browser.
//!
//! A view is a pure function from state to a tree of [`markup::Node`]s. The server writes the tree
//! as HTML, and the browser patches the DOM from one tree to the next.

mod a2ui;
mod block;
pub mod catalog;
mod form;
pub mod markdown;
pub mod markup;
mod page;
mod server_host;
mod settings;
mod slot;
mod style;
pub mod widget;

pub use block::Act;
pub use page::{Address, Embedded, Page};
pub use server_host::{Carried, Posted, Services};
pub use settings::{Language, MediaPolicy, Settings};
pub use slot::SlotView;
pub use style::{STYLE, loaded_style};
