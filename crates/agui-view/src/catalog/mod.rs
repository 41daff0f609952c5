//! The components that a page can render.
//!
//! To add one, implement [`Component`] and list its [`Kind`] in `extra::KINDS`.

mod component;
mod icon;
mod kind;

pub use component::{Component, Cx, Props};
pub use icon::{icon, lucide};
pub use icondata_core::Icon;
pub use kind::{Instance, Kind};
