//! Icons, each one stroked path on a 16 by 16 grid.

use crate::markup::{Element, el};

pub(super) const CHECK: &str = "M3.5 8.5l3 3 6-7";
pub(super) const CROSS: &str = "M4.5 4.5l7 7m0-7l-7 7";
pub(super) const STOP: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2M6.75 6.75h2.5v2.5h-2.5z";
pub(super) const ARC: &str = "M8 2.5A5.5 5.5 0 1 1 2.5 8";
pub(super) const CLOCK: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2m0 3v3l2 1.5";
pub(super) const ALERT: &str = "M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2m0 3v3.2M8 11v.01";

pub(super) fn icon(path: &'static str) -> Element {
    el("svg")
        .class("agui-icon")
        .attr("viewBox", "0 0 16 16")
        .attr("width", "16")
        .attr("height", "16")
        .attr("aria-hidden", "true")
        .child(el("path").attr("d", path))
}
