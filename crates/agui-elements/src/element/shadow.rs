//! Shadow roots: the one that holds the user's template, and those that elements stand in.

use std::cell::OnceCell;

use js_sys::{Array, WeakSet};
use wasm_bindgen::prelude::*;
use web_sys::{
    CssStyleSheet, DocumentFragment, Element, HtmlTemplateElement, Node, ShadowRoot,
    ShadowRootInit, ShadowRootMode,
};

use crate::js;

thread_local! {
    static STYLED: WeakSet = WeakSet::new();
    /// It is filled when a root first needs it. A page that has inlined the styles never does.
    static SHEET: OnceCell<CssStyleSheet> = const { OnceCell::new() };
}

/// Adds the rules of the components, which have now been loaded.
pub fn restyle() {
    SHEET.with(|sheet| sheet.get().map(fill));
}

fn fill(sheet: &CssStyleSheet) {
    let _ = sheet.replace_sync(&agui_view::loaded_style());
}

/// Gives an element its styles and its template.
pub fn prepare(element: &Element) {
    add_styles(&element.get_root_node());
    if element.local_name() == "agui-element"
        && let Some(shadow) = element.shadow_root().or_else(|| attach_template(element))
        && matches!(shadow.query_selector("slot:not([name])"), Ok(None))
    {
        let _ = shadow.append_child(&js::create("slot"));
    }
}

/// Brings the styles to a document or a shadow root, unless it has them.
pub fn add_styles(root: &Node) {
    if STYLED.with(|styled| styled.has(root)) {
        return;
    }
    STYLED.with(|styled| styled.add(root));
    let sheets: Array = js::get(root, "adoptedStyleSheets").unchecked_into();
    // A sub-app's styles go when it does.
    let own = "style[data-agui-style]:not(qiankun-head > *)";
    let own = root.unchecked_ref::<DocumentFragment>().query_selector(own);
    if matches!(own, Ok(None)) {
        // First, so that the host's own adopted sheets win.
        let make = || CssStyleSheet::new().inspect(fill).unwrap_throw();
        SHEET.with(|sheet| sheets.unshift(sheet.get_or_init(make)));
    }
}

/// The parent of a node, or the host of a shadow root.
pub fn parent(node: &Node) -> Option<Node> {
    node.parent_node().or_else(|| Some(node.dyn_ref::<ShadowRoot>()?.host().into()))
}

fn attach_template(element: &Element) -> Option<ShadowRoot> {
    let template = js::find(element, ":scope > template:not([data-agui-state])")?;
    let template: HtmlTemplateElement = template.dyn_into().ok()?;
    let shadow = element.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Open)).ok()?;
    // The parser fills a template's content, but a framework gives it children.
    let children = Array::from(&template.content().child_nodes())
        .concat(&Array::from(&template.child_nodes()));
    for child in children.iter() {
        let copy = js::document().import_node_with_deep(child.unchecked_ref(), true).ok()?;
        shadow.append_child(&copy).ok()?;
    }
    Some(shadow)
}
