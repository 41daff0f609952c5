//! The browser's side of widgets: gestures go in, and effects come out.

pub mod component;
mod effects;
mod gestures;
mod host;

pub use self::{
    effects::perform,
    gestures::{Typed, listen, typed},
    host::Browser,
};
