//! Changes a DOM that no tree describes: the server's, an agent's HTML, or one that was altered.

use std::iter::successors;

use agui_view::markup::Parts as Markup;
use wasm_bindgen::JsCast;
use web_sys::{Element, Node, Text};

use super::{control, edit_text, parse};
use crate::widget::component::app;

/// Gives `dom` the content of `wanted`, keeping the nodes that fit.
pub fn morph(dom: &Element, wanted: &Markup) {
    let mut html = String::new();
    wanted.write_content(&mut html);
    if let Some(wanted) = parse(dom, &html) {
        // A parser may cut long text into several nodes, where the tree has one.
        wanted.normalize();
        morph_children(dom, &wanted);
    }
}

fn morph_children(parent: &Node, wanted: &Node) {
    let mut next = parent.first_child();
    let mut next_wanted = wanted.first_child();
    while let Some(live) = next {
        next = live.next_sibling();
        let Some(model) = next_wanted else {
            app::leaving(&live);
            let _ = parent.remove_child(&live);
            continue;
        };
        next_wanted = model.next_sibling();
        if !morph_node(&live, &model) {
            app::leaving(&live);
            let _ = parent.replace_child(&model, &live);
        }
    }
    for model in successors(next_wanted, Node::next_sibling) {
        let _ = parent.append_child(&model);
    }
}

/// Gives whether `live` is of the model's kind, and so now equals it.
fn morph_node(live: &Node, model: &Node) -> bool {
    if live.is_equal_node(Some(model)) {
        return true;
    }
    if live.node_name() != model.node_name() {
        return false;
    }
    if let Some(text) = live.dyn_ref::<Text>() {
        edit_text(text, &text.data(), &model.unchecked_ref::<Text>().data());
    } else if let Some(element) = live.dyn_ref::<Element>() {
        morph_attributes(element, model.unchecked_ref());
        match element.local_name().as_str() {
            "agui-component" => {}
            "textarea" if live.text_content() != model.text_content() => {
                morph_children(live, model);
                control::show_default(element);
            }
            _ => morph_children(live, model),
        }
    }
    true
}

fn morph_attributes(live: &Element, model: &Element) {
    let names = live.get_attribute_names().concat(&model.get_attribute_names());
    // Whether a `<details>` is open is the user's choice, and whether a component is there the page's.
    let is_ours = |name: &String| name != "open" && name != "data-missing";
    for name in names.iter().filter_map(|name| name.as_string()).filter(is_ours) {
        let value = model.get_attribute(&name);
        if live.get_attribute(&name) != value {
            control::set_attribute(live, &name, value.as_deref());
        }
    }
}
