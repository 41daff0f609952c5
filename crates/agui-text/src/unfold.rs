//! Opens up what a page keeps behind a click, since nobody can click on text.

use agui_protocol::{Block, Content, a2ui::Surface};
use serde_json::{Map, Value, json};

/// The most rows that a table puts on one page.
const LONGEST_PAGE: usize = 200;

pub fn block(block: &Block) -> Block {
    // Code and formulas read best as their source.
    let mut block = Block { typeset: Vec::new(), depends_on: Vec::new(), ..block.clone() };
    match &mut block.content {
        Content::Component(component) => lengthen(&component.kind, &mut component.props),
        Content::Surface(folded) => surface(folded).into_iter().for_each(|it| **folded = it),
        _ => {}
    }
    block
}

fn lengthen(kind: &str, props: &mut Value) {
    if kind == "data-table" && props.is_object() {
        props["pageSize"] = LONGEST_PAGE.into();
    }
}

/// Tabs and modals become columns of all that they hold.
fn surface(surface: &Surface) -> Option<Surface> {
    let mut json = json!(surface);
    let (components, mut titles) = (json["components"].as_object_mut()?, Map::new());
    for (id, component) in components.iter_mut() {
        let (kind, at) = (component["component"].clone(), component["@at"].clone());
        let mut children = Vec::new();
        match kind.as_str().unwrap_or_default() {
            "Tabs" => {
                for (index, tab) in component["tabs"].as_array()?.iter().enumerate() {
                    let id = format!("{id}\n{index}");
                    children.extend([json!(id), tab["child"].clone()]);
                    titles.insert(
                        id,
                        json!({ "component": "Text", "text": tab["title"], "@at": at }),
                    );
                }
            }
            "Modal" => children.extend(["trigger", "content"].map(|it| component[it].clone())),
            kind => {
                component.get_mut("props").into_iter().for_each(|props| lengthen(kind, props));
                continue;
            }
        }
        *component = json!({ "component": "Column", "children": children, "@at": at });
    }
    components.append(&mut titles);
    serde_json::from_value(json).ok()
}
