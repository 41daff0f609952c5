//! Renders agui's slots as markup, alike on the server and in the browser.
//!
//! A view is a pure function from state to a tree of [`markup::Node`]s. The server writes the tree
//! as HTML, and the browser patches the DOM from one tree to the next.

pub mod markdown;
pub mod markup;
mod settings;

pub use settings::{Language, MediaPolicy, Settings};
