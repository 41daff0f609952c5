//! The style sheet, which the build script has compacted.

use crate::catalog::deferred;

macro_rules! part {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name, ".css"))
    };
}

/// The style sheet for everything that the views render.
pub const STYLE: &str = concat!(part!("first"), part!("components"), part!("last"));

pub(crate) const COMPONENTS: &str = part!("components");

/// [`STYLE`], less the built-in components' rules while those are [not loaded](deferred).
pub fn loaded_style() -> String {
    [part!("first"), deferred::get().map_or("", |it| it.style), part!("last")].concat()
}
