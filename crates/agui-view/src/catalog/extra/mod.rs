//! The components that A2UI's basic catalog lacks.

mod action_button;

use super::Kind;

pub(super) static KINDS: &[Kind] = &[Kind::of::<action_button::ActionButton>()];
