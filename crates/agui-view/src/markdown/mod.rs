//! Streaming Markdown.
