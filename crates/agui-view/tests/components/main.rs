//! The built-in components, driven as a page drives them.

mod charts;
#[cfg(feature = "schema")]
mod checks;
mod hostile;
mod small;
mod support;
mod table;
