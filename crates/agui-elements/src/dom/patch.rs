//! Applies the difference between two trees. It touches nothing that they agree on, so what the user
//! has changed stays.

use agui_view::markup::{Node, Parts as Markup};
use wasm_bindgen::JsCast;
use web_sys::{Element, Text};

use super::{
    control, edit_text, morph,
    pair::{is_alike, pair},
    parse, utf16_length,
};
use crate::{js, widget::component::app};

/// More new siblings than this are parsed.
const FEW: usize = 6;

/// The DOM is not what the old tree says, and the new tree does not hold enough to rebuild it.
pub struct Altered;

/// Makes `dom`, which shows `old`, show `new`.
pub fn patch(dom: &web_sys::Node, old: &Node, new: &Node) -> Result<(), Altered> {
    match (old, new) {
        _ if old.is(new) => Ok(()),
        (Node::Text(old), Node::Text(new)) if old == new => Ok(()),
        (Node::Text(old), Node::Text(new)) => {
            let text = dom.dyn_ref::<Text>().filter(|text| text.length() == utf16_length(old));
            text.map(|text| edit_text(text, old, new)).ok_or(Altered)
        }
        (Node::Element(old), Node::Element(new)) => {
            let element =
                dom.dyn_ref::<Element>().filter(|element| element.local_name() == old.tag);
            patch_element(element.ok_or(Altered)?, old, new)
        }
        _ => Err(Altered),
    }
}

fn patch_element(dom: &Element, old: &Markup, new: &Markup) -> Result<(), Altered> {
    patch_attributes(dom, old, new);
    let patched = match (&old.trusted_html, &new.trusted_html) {
        (None, None) if !old.adopted => patch_children(dom, &old.children, &new.children),
        // Trusted HTML leaves nothing open, so what follows it can be parsed by itself.
        (Some(old), Some(new)) => {
            let more = new.strip_prefix(&**old).ok_or(Altered);
            more.map(|more| insert_html(dom, more, None))
        }
        _ => Err(Altered),
    };
    patched.or_else(|Altered| is_complete(new).then(|| morph(dom, new)).ok_or(Altered))?;
    if new.tag == "textarea" && old.children != new.children {
        control::show_default(dom);
    }
    Ok(())
}

fn patch_attributes(dom: &Element, old: &Markup, new: &Markup) {
    if old.attrs == new.attrs {
        return;
    }
    for (name, _) in &old.attrs {
        if new.attrs.iter().all(|(kept, _)| kept != name) {
            control::set_attribute(dom, name, None);
        }
    }
    for (name, value) in new.attrs.iter().filter(|attribute| !old.attrs.contains(attribute)) {
        control::set_attribute(dom, name, Some(value));
    }
}

fn patch_children(parent: &Element, old: &[Node], new: &[Node]) -> Result<(), Altered> {
    let live = parent.child_nodes();
    if live.length() as usize != old.len() {
        return Err(Altered);
    }
    let start = old.iter().zip(new).take_while(|(old, new)| old.is(new)).count();
    let (old, new) = (&old[start..], &new[start..]);
    let ends = old.iter().rev().zip(new.iter().rev());
    let end = ends.take_while(|(old, new)| old.is(new)).count();
    let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);

    let child = |at: usize| live.item((start + at) as u32);
    // Mostly children just change, which needs no search for their pairs.
    if old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_alike(old, new)) {
        let mut changed = (0..old.len()).filter(|at| !old[*at].is(&new[*at]));
        return changed.try_for_each(|at| patch(&child(at).ok_or(Altered)?, &old[at], &new[at]));
    }
    let doms: Vec<_> = (0..old.len()).map(child).collect::<Option<_>>().ok_or(Altered)?;
    let after = child(old.len());
    let pairs = pair(old, new);
    remove_unpaired(parent, &doms, &pairs);

    // Children that are in order already stay where they are, and the rest go in before them.
    let (mut placed, mut passed) = (0, 0);
    for (at, from) in pairs.iter().enumerate() {
        let Some(from) = *from else { continue };
        patch(&doms[from], &old[from], &new[at])?;
        if from >= passed {
            place(parent, &new[placed..at], &pairs[placed..at], &doms, Some(&doms[from]))?;
            (placed, passed) = (at + 1, from + 1);
        }
    }
    place(parent, &new[placed..], &pairs[placed..], &doms, after.as_ref())
}

fn remove_unpaired(parent: &Element, doms: &[web_sys::Node], pairs: &[Option<usize>]) {
    let mut stays = vec![false; doms.len()];
    pairs.iter().flatten().for_each(|from| stays[*from] = true);
    for (dom, _) in doms.iter().zip(stays).filter(|(_, stays)| !stays) {
        app::leaving(dom);
        let _ = parent.remove_child(dom);
    }
}

/// Moves the paired `nodes` and creates the others. Neighbouring new ones are parsed in one go.
fn place(
    parent: &Element,
    nodes: &[Node],
    pairs: &[Option<usize>],
    doms: &[web_sys::Node],
    before: Option<&web_sys::Node>,
) -> Result<(), Altered> {
    let mut html = String::new();
    for (node, from) in nodes.iter().zip(pairs) {
        match (node, from) {
            (_, Some(from)) => {
                insert_html(parent, &std::mem::take(&mut html), before);
                let _ = parent.insert_before(&doms[*from], before);
            }
            (Node::Element(element), None) if !is_complete(element) => return Err(Altered),
            (_, None) if nodes.len() <= FEW && is_slight(node, 0) => {
                insert_html(parent, &std::mem::take(&mut html), before);
                let _ = parent.insert_before(&create(node), before);
            }
            (_, None) => node.write_html(&mut html),
        }
    }
    insert_html(parent, &html, before);
    Ok(())
}

/// Whether a node is a little plain prose, as a token adds. The parser takes longer to start than
/// that takes to create.
fn is_slight(node: &Node, depth: usize) -> bool {
    let Node::Element(element) = node else { return true };
    matches!(
        element.tag,
        "p" | "li" | "ul" | "ol" | "h2" | "h3" | "strong" | "em" | "code" | "tr" | "td"
    ) && element.trusted_html.is_none()
        && element.children.len() <= FEW
        && depth < FEW
        && element.children.iter().all(|child| is_slight(child, depth + 1))
}

fn create(node: &Node) -> web_sys::Node {
    match node {
        Node::Text(text) => js::document().create_text_node(text).into(),
        Node::Element(parts) => {
            let element = js::create(parts.tag);
            parts.attrs.iter().for_each(|(name, value)| js::attribute(&element, name, Some(value)));
            parts.children.iter().for_each(|child| _ = element.append_child(&create(child)));
            element.into()
        }
    }
}

fn insert_html(parent: &Element, html: &str, before: Option<&web_sys::Node>) {
    if !html.is_empty() {
        let _ = parse(parent, html).map(|nodes| parent.insert_before(&nodes, before));
    }
}

/// Whether the tree holds all of the element's content.
fn is_complete(element: &Markup) -> bool {
    !element.adopted
        && element.children.iter().all(|child| match child {
            Node::Text(_) => true,
            Node::Element(child) => is_complete(child),
        })
}
