//! Icons, from Lucide. Only those that the code names are linked.

use icondata_core::Icon;
pub use icondata_lu as lucide;

use crate::markup::{Element, el};

/// A decorative icon, as large as the text around it and in its colour.
///
/// ```
/// use agui_view::catalog::{icon, lucide};
///
/// assert_eq!(icon(lucide::LuCheck).tag, "svg");
/// ```
pub fn icon(icon: Icon) -> Element {
    icon_frame().trusted_html(icon.data)
}

pub(crate) fn icon_frame() -> Element {
    el("svg").class("agui-glyph").attr("viewBox", "0 0 24 24").attr("aria-hidden", "true")
}
