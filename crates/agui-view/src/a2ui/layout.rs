//! The components that hold others.

use std::{mem::take, sync::Arc};

use serde_json::Value;

use super::{
    draw::Draw,
    entered::Entered,
    tree::{Name, Part, Pass, Place},
};
use crate::{
    catalog::{icon, lucide},
    markup::{Element, Node, el},
};

/// Children in a group. The browser lays out only the groups that are in sight and have changed.
const GROUP_SIZE: usize = 32;
/// The keys of a part's state, and the details of its buttons.
pub(super) const TAB: &str = "tab";
pub(super) const OPEN: &str = "open";

/// The ids of the children that show, unless a template gives them, and the places of the first
/// child and of the others.
pub(super) fn child_ids<'a>(
    part: &Part,
    component: &'a Value,
    pass: &Pass<'_>,
) -> (Vec<&'a str>, [Place; 2]) {
    let id = |prop: &str| component[prop].as_str();
    let mut places = [part.place; 2];
    let ids = match id("component").unwrap_or_default() {
        "Tabs" => [
            component["tabs"][open_tab(part.name, component, pass.entered)]["child"].as_str(),
            None,
        ],
        "Card" => [id("child"), None],
        "Button" => {
            (places[0].in_button, places[0].opens) = (true, None);
            [id("child"), None]
        }
        "Modal" => {
            let has_button = has_button(component, pass);
            (places[0].opens, places[1].opens) = (has_button.then_some(part.name), None);
            places[0].in_button |= !has_button;
            [id("trigger"), id("content").filter(|_| *pass.entered.get(part.name, OPEN) == true)]
        }
        _ => {
            let listed = component["children"].as_array().into_iter().flatten();
            return (listed.filter_map(Value::as_str).collect(), places);
        }
    };
    (ids.into_iter().flatten().collect(), places)
}

pub(super) fn open_tab(tabs: Name, component: &Value, entered: &Entered) -> usize {
    let count = component["tabs"].as_array().map_or(0, Vec::len);
    entered.get(tabs, TAB).as_u64().filter(|tab| *tab < count as u64).unwrap_or(0) as usize
}

/// Whether a modal's trigger is a button already.
fn has_button(modal: &Value, pass: &Pass<'_>) -> bool {
    let trigger = modal["trigger"].as_str().and_then(|id| pass.surface.component(id));
    trigger.is_some_and(|(trigger, _)| trigger["component"] == "Button")
}

impl Draw<'_, '_> {
    pub(super) fn stack(&mut self, kind: &str) -> Element {
        if self.part.is_too_long {
            return self.cx.placeholder();
        }
        let (is_list, count) = (kind == "List", self.part.children.len());
        let is_row = kind == "Row" || is_list && self.word("direction") == Some("horizontal");
        let stack = el("div")
            .class(if is_row { "a2-row" } else { "a2-column" })
            .attr_if("role", (is_list && count > 0).then_some("list"))
            .attr_if("tabindex", (is_list && is_row).then_some("0"))
            .attr_if("data-marker", self.word("listStyle"))
            .attr_if("data-justify", self.word("justify"))
            .attr_if("data-align", self.word("align"));
        // A list that can grow is grouped from the start, so that its rows never move in the DOM.
        let can_grow = self.component["children"].is_object();
        if is_list || !is_row && (can_grow || count > 2 * GROUP_SIZE) {
            stack.children(self.groups(is_list))
        } else {
            stack.children(self.children())
        }
    }

    /// The children in groups, of which those that have not changed are the same nodes as before.
    fn groups(&mut self, is_list: bool) -> Vec<Node> {
        let old = take(&mut self.part.groups);
        for (index, parts) in self.part.children.chunks(GROUP_SIZE).enumerate() {
            let old = old.get(index);
            let before = old.map_or(&[][..], children_of);
            let kept = |at: usize| {
                let member = before.get(at)?;
                let is_item = matches!(member, Node::Element(it) if it.attrs.first().is_some_and(|it| it.1 == ITEM));
                let shown = if is_item { children_of(member).first()? } else { member };
                (is_item == is_list && is_same(shown, &parts[at].node())).then_some(member)
            };
            let is_unchanged =
                before.len() == parts.len() && (0..parts.len()).all(|at| kept(at).is_some());
            let member = |at: usize| match kept(at) {
                Some(member) => member.clone(),
                None if is_list => {
                    let number = (index * GROUP_SIZE + at + 1).to_string();
                    el("div")
                        .class(ITEM)
                        .attr("role", "listitem")
                        .attr("data-n", number)
                        .child(parts[at].node())
                        .into()
                }
                None => parts[at].node(),
            };
            self.part.groups.push(match old.filter(|_| is_unchanged) {
                Some(old) => old.clone(),
                None => el("div").class("a2-group").children((0..parts.len()).map(member)).into(),
            });
        }
        self.part.groups.clone()
    }

    pub(super) fn tabs(&mut self) -> Element {
        let open = open_tab(self.part.name, self.component, self.pass.entered);
        let mut bar = el("div").attr("role", "tablist").attr("data-on-key", self.part.name.text());
        for (index, tab) in self.component["tabs"].as_array().into_iter().flatten().enumerate() {
            let title = self.values.text(&tab["title"]);
            let button = self
                .press(&index.to_string())
                .attr("id", self.id(&tab_id(index)))
                .attr("role", "tab")
                .attr("aria-selected", if index == open { "true" } else { "false" })
                .attr_if("tabindex", (index != open && self.cx.host.is_live()).then_some("-1"));
            bar.push(button.text(&title).into());
        }
        let panel =
            el("div").attr("role", "tabpanel").attr("aria-labelledby", self.id(&tab_id(open)));
        el("div").class("a2-tabs").child(bar).child(panel.children(self.children()))
    }

    pub(super) fn modal(&mut self) -> Element {
        let mut children = self.children();
        let (trigger, content) = (children.next(), children.next());
        let modal = el("div").class("a2-modal");
        let modal = if has_button(self.component, self.pass) || self.part.place.in_button {
            modal.children(trigger)
        } else {
            modal.child(
                self.press(OPEN)
                    .class("a2-trigger")
                    .attr("aria-haspopup", "dialog")
                    .children(trigger),
            )
        };
        let dialog = if self.cx.host.is_live() {
            let dialog =
                el("dialog").attr("closedby", "any").attr("data-on-close", self.part.name.text());
            dialog.attr_if("data-modal", content.as_ref().map(|_| ""))
        } else if content.is_some() {
            el("div").attr("role", "dialog")
        } else {
            return modal;
        };
        let close = content.as_ref().map(|_| {
            self.press("")
                .class("a2-close")
                .attr("aria-label", self.say("Close", "关闭"))
                .child(icon(lucide::LuX))
        });
        let dialog = dialog
            .class("a2-dialog")
            .attr("id", self.id(""))
            .attr("aria-label", self.say("Dialog", "对话框"));
        modal.child(dialog.children(content).children(close))
    }
}

/// The class of what wraps each child of a list.
const ITEM: &str = "a2-item";

/// What the DOM id of a tab ends with.
pub(super) fn tab_id(index: usize) -> String {
    ["-", &index.to_string()].concat()
}

fn children_of(node: &Node) -> &[Node] {
    match node {
        Node::Element(element) => &element.children,
        Node::Text(_) => &[],
    }
}

fn is_same(one: &Node, other: &Node) -> bool {
    matches!((one, other), (Node::Element(one), Node::Element(other)) if Arc::ptr_eq(one, other))
}
