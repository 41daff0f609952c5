//! The parts of a surface: which there are, and which of them must be drawn again.

use std::{mem::take, sync::Arc};

use agui_protocol::a2ui::{
    EXTENSION, MAX_DEPTH, MAX_ITEMS, MAX_PARTS, ROOT, Resolver, Surface,
    data::{self, fingerprint, is_within, overlap},
};
use serde_json::{Map, Value};

use super::{actions::Outbox, draw::Draw, entered::Entered, layout};
use crate::{
    catalog::Instance,
    markup::{Node, el},
    widget::Context,
};

/// What a part costs besides its values, in the bytes that a [`Resolver`] counts.
const PART_COST: usize = 1_024;
/// What all parts together may cost.
const ROOM: usize = MAX_PARTS * PART_COST + (64 << 20);

/// Names a part by the way to it from the root, so that it is the same on the server and stays the
/// same when its siblings change.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Name(u64);

/// What a part inherits.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Place {
    depth: usize,
    /// HTML has no buttons within buttons.
    pub in_button: bool,
    /// The modal that it is the trigger of.
    pub opens: Option<Name>,
}

/// A component, in one list item.
#[derive(Default)]
pub(super) struct Part {
    pub name: Name,
    pub id: Arc<str>,
    /// The path of its list item.
    pub item: Arc<str>,
    pub place: Place,
    pub children: Vec<Part>,
    /// The last drawing of its children, if they are many.
    pub groups: Vec<Node>,
    /// The user's state in a built-in extension, and which one that is.
    pub instance: Option<Box<dyn Instance>>,
    pub kind: &'static str,
    /// Whether one of its checks has failed.
    pub is_invalid: bool,
    /// Whether it repeats over more items than it may.
    pub is_too_long: bool,
    node: Option<Node>,
    is_repeated: bool,
    /// When its component was defined.
    defined: u64,
    reads: Vec<String>,
    /// Whether it depends on other components, or on the agent's answers.
    follows_revisions: bool,
    /// Whether it, or a part in it, reads outside its list item.
    reads_outside: bool,
    /// Whether the user has done something to it, and whether to it or a part in it.
    is_touched: bool,
    holds_touched: bool,
    /// What its own values cost, and what it costs with all that is in it.
    cost: usize,
    total: usize,
}

/// One walk over the tree.
pub(super) struct Pass<'a> {
    pub cx: &'a Context<'a>,
    pub surface: &'a Surface,
    pub entered: &'a Entered,
    pub outbox: &'a mut Outbox,
    /// The paths that have changed.
    pub written: Vec<String>,
    /// Whether anything other than data has.
    pub is_revised: bool,
    /// What more the parts may cost. At 0, the surface is past its limits.
    pub room: usize,
    /// The drafts of the extensions that were drawn.
    pub drafts: Vec<(Name, Value)>,
}

impl Name {
    pub fn parse(text: &str) -> Option<Self> {
        u64::from_str_radix(text, 16).ok().map(Self)
    }

    pub fn text(self) -> String {
        format!("{:x}", self.0)
    }

    /// What to call a gesture's target, or an effect's tag.
    pub fn with(self, detail: &str) -> String {
        [&self.text(), ":", detail].concat()
    }

    pub fn dom_id(self, cx: &Context<'_>, detail: &str) -> String {
        [cx.dom_id, "-", &self.text(), detail].concat()
    }

    /// The name of the `nth` child that has this id.
    fn child(self, id: &str, nth: usize) -> Self {
        Self(fingerprint(fingerprint(self.0, id).rotate_left(29) ^ nth as u64, "/"))
    }
}

impl<'a> Pass<'a> {
    pub fn new(
        cx: &'a Context<'a>,
        surface: &'a Surface,
        entered: &'a Entered,
        outbox: &'a mut Outbox,
        root: &Part,
    ) -> Self {
        let (written, drafts, room) = (Vec::new(), Vec::new(), ROOM.saturating_sub(root.total));
        Self { cx, surface, entered, outbox, written, is_revised: false, room, drafts }
    }

    fn changes(&self, path: &str) -> bool {
        self.written.iter().any(|written| overlap(written, path))
    }

    fn refund(&mut self, cost: usize) {
        self.room += if self.room > 0 { cost } else { 0 };
    }
}

impl Part {
    pub fn root() -> Self {
        Self { id: ROOT.into(), ..Self::default() }
    }

    pub fn node(&self) -> Node {
        self.node.clone().unwrap_or_else(|| el("div").into())
    }

    /// The part with this name, which will be drawn again.
    pub fn touch(&mut self, name: Name) -> Option<&mut Self> {
        if self.name == name {
            (self.is_touched, self.holds_touched) = (true, true);
            return Some(self);
        }
        let found = self.children.iter_mut().find_map(|child| child.touch(name));
        self.holds_touched |= found.is_some();
        found
    }

    /// Visits all parts in the order of the page. Those that `visit` says yes to will be drawn again.
    pub fn walk(&mut self, visit: &mut dyn FnMut(&mut Self) -> bool) -> bool {
        self.is_touched |= visit(self);
        self.holds_touched |= self.is_touched;
        for child in &mut self.children {
            self.holds_touched |= child.walk(visit);
        }
        self.holds_touched
    }

    /// Brings the part up to date, and gives whether its node is another one now.
    pub fn refresh(&mut self, pass: &mut Pass<'_>) -> bool {
        let is_new = self.node.is_none();
        let sees_writes =
            self.reads_outside && !pass.written.is_empty() || pass.changes(&self.item);
        if pass.room == 0
            || !(take(&mut self.holds_touched) || is_new || pass.is_revised || sees_writes)
        {
            return false;
        }
        let found = pass.surface.component(&self.id).filter(|_| self.place.depth < MAX_DEPTH);
        let (component, defined) = found.unwrap_or((&Value::Null, 0));
        let is_redefined = std::mem::replace(&mut self.defined, defined) != defined;
        let is_outdated = is_new
            || is_redefined
            || pass.is_revised && self.follows_revisions
            || self.reads.iter().any(|path| pass.changes(path));
        let mut must_draw = take(&mut self.is_touched) || is_outdated;
        if must_draw {
            self.arrange(component, pass);
        }
        for child in &mut self.children {
            must_draw |= child.refresh(pass);
        }
        if must_draw {
            self.draw(component, is_outdated, pass);
        }
        let leaves_item = |child: &Self| child.reads_outside || !is_within(&child.item, &self.item);
        self.reads_outside = self.reads.iter().any(|path| !is_within(path, &self.item))
            || self.children.iter().any(leaves_item);
        self.total =
            self.children.iter().fold(PART_COST + self.cost, |total, child| total + child.total);
        must_draw
    }

    fn draw(&mut self, component: &Value, is_outdated: bool, pass: &mut Pass<'_>) {
        let (item, kind) = (self.item.clone(), component["component"].as_str().unwrap_or_default());
        // A chart is drawn at each move of the pointer, and must not copy its data each time.
        let keeps_values = kind == EXTENSION && !is_outdated && self.instance.is_some();
        if !keeps_values {
            pass.refund(self.cost);
        }
        let mut values =
            Resolver::new(pass.surface, pass.entered.model(pass.surface), &item, pass.cx);
        values.budget = pass.room;
        if let Some(path) = component["children"]["path"].as_str() {
            values.read(path);
        }
        let mut draw = Draw { cx: pass.cx, component, values, part: self, pass, keeps_values };
        let mut element = draw.element(kind);
        let Resolver { reads, calls, uses_agent, budget, .. } = draw.values;
        if !keeps_values {
            (self.cost, pass.room) = (pass.room - budget, budget);
            self.follows_revisions = uses_agent
                || matches!(kind, "" | "Modal" | "Button")
                || kind == EXTENSION && self.instance.is_none();
            if pass.cx.host.is_live() && !pass.entered.holds_secret(&reads) {
                pass.outbox.ask(self.name, calls);
            }
            self.reads = reads;
        }
        element.key = (!self.is_repeated).then(|| self.id.clone());
        self.node = Some(element.into());
    }

    /// Gives the part the children that its component now calls for, keeping those that it has.
    fn arrange(&mut self, component: &Value, pass: &mut Pass<'_>) {
        let (ids, place) = layout::child_ids(self, component, pass);
        let place = |nth: usize| Place { depth: self.place.depth + 1, ..place[nth.min(1)] };
        let (template, mut old) = (&component["children"], take(&mut self.children));
        self.is_too_long = false;
        if let (Some(id), Some(path)) =
            (template["componentId"].as_str(), template["path"].as_str())
        {
            let (id, list) = (Arc::<str>::from(id), data::join(&self.item, path));
            let items =
                data::get(pass.entered.model(pass.surface), &list).and_then(Value::as_array);
            let count = items.map_or(0, Vec::len);
            self.is_too_long = count > MAX_ITEMS;
            let count = if self.is_too_long { 0 } else { count };
            let item = |index: usize| [&list, "/", &index.to_string()].concat();
            if old.first().is_some_and(|it| {
                it.is_repeated && it.id == id && *it.item == item(0) && it.place == place(0)
            }) {
                self.children = old;
                old = self.children.split_off(count.min(self.children.len()));
            }
            for index in self.children.len()..count {
                let (name, id, item) =
                    (self.name.child(&id, index), id.clone(), item(index).into());
                self.children.push(Self {
                    name,
                    id,
                    item,
                    place: place(0),
                    is_repeated: true,
                    ..Self::default()
                });
            }
        } else {
            let (mut homes, mut counts) = (Map::new(), Map::new());
            for (at, part) in old.iter().enumerate() {
                homes.insert(part.name.text(), at.into());
            }
            for (index, id) in ids.iter().enumerate() {
                let (name, place) =
                    (self.name.child(id, repeats(&ids, index, &mut counts)), place(index));
                let home = if old.is_empty() {
                    None
                } else {
                    homes.get(&name.text()).and_then(Value::as_u64)
                };
                let kept = home.map(|at| &mut old[at as usize]);
                self.children.push(match kept.filter(|it| it.place == place && !it.is_repeated) {
                    Some(part) => take(part),
                    None => Self {
                        name,
                        id: (*id).into(),
                        item: self.item.clone(),
                        place,
                        ..Self::default()
                    },
                });
            }
        }
        pass.refund(old.iter().map(|part| part.total).sum());
        let added = self.children.iter().filter(|child| child.node.is_none()).count();
        pass.room = pass.room.saturating_sub(added.saturating_mul(PART_COST));
    }
}

/// How often the id at `index` has come before. Call it for each index in turn.
fn repeats(ids: &[&str], index: usize, counts: &mut Map<String, Value>) -> usize {
    const FEW: usize = 16;
    if ids.len() <= FEW {
        return ids[..index].iter().filter(|id| **id == ids[index]).count();
    }
    let count = counts.entry(ids[index]).or_insert(Value::Null);
    let before = count.as_u64().unwrap_or(0);
    *count = (before + 1).into();
    before as usize
}
