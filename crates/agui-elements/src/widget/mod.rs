//! The browser's side of widgets: gestures go in, and effects come out.

pub mod component;
mod effects;
mod gestures;
mod host;

pub use self::{
    effects::{perform, perform_here},
    gestures::{Typed, act_on, listen, typed},
    host::Browser,
};
