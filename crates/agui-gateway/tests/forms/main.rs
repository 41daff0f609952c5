//! Forms, driven through their markup and judged by the gateway's validator.

#![expect(clippy::unwrap_used, reason = "a failure in a helper is the test's failure")]

mod ask;
mod cases;
mod emitted;
mod fields;
mod generate;
mod limits;
mod properties;
mod read_only;
mod user;
