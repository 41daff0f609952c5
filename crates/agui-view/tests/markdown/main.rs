//! Streaming Markdown, through its public interface.

mod cases;
mod cost;
mod generate;
mod inlines;
mod once;
mod properties;
mod reference;
mod snippets;
mod streaming;
mod support;
mod syntax;
