//! A2UI, from an agent's message to the page and back.

mod conformance;
mod differential;
mod messages;
mod page;
mod support;
