//! The components that a page can render.
//!
//! To add a built-in one, implement `Component` and list its [`Kind`] in `extra::KINDS`.

mod component;
#[cfg(feature = "schema")]
mod declaration;
pub mod deferred;
mod extra;
mod icon;
mod kind;
mod mounted;
mod outgoing;
mod props;

use component::Component;
pub use component::Cx;
#[cfg(feature = "schema")]
pub use declaration::{Declaration, ToHtml};
pub(crate) use icon::icon_frame;
pub use icon::{icon, lucide};
pub use icondata_core::Icon;
pub use kind::{Instance, Kind};
pub(crate) use mounted::Mounted;
use props::Prop;

/// The components that every page has.
pub fn kinds() -> &'static [Kind] {
    deferred::get().map_or(&[], |deferred| deferred.kinds)
}

/// The one of [`kinds`] with this name.
pub fn built_in(name: &str) -> Option<&'static Kind> {
    kinds().iter().find(|kind| kind.name == name)
}
