//! Cleans HTML, highlights code, typesets formulas and checks schemas for agui's gateway.
//!
//! The libraries that do this work are too large to send to a browser, so the gateway runs them
//! and pages receive the result. Every input is untrusted, and every output is safe to put in a
//! page with a strict Content Security Policy. The classes in it are styled by agui-view's
//! `syntax.css`.

mod highlight;
mod html;
mod math;
mod pattern;
mod schema;

pub use highlight::highlight;
pub use html::{Cleaned, HtmlError, clean_html};
pub use math::{is_typeset, mathml};
pub use pattern::{check_pattern, matches};
pub use schema::{Problem, Schema};
