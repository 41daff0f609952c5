//! Renders a slot, again and again, keeping all that has not changed.

use std::{collections::HashMap, mem, rc::Rc};

use agui_protocol::{Block, Id, Revision, Slot, SlotName, Snapshot};

use crate::{
    Address, Settings,
    block::{Act, BlockView, Scope},
    markup::{Element, Node, el},
    widget::{Effect, Host, NoHost},
};

/// Blocks in a group. The browser lays out and paints only the group that has changed.
const GROUP_SIZE: usize = 32;
/// After this many groups, as many again stand in each volume, since the browser does some work in
/// every frame for each sibling, even one that it skips.
const VOLUME_SIZE: usize = 32;

/// Turns a [`Slot`] into a tree. Whatever has not changed since the last call is the same
/// allocation as then, and a block never moves to another group.
///
/// ```
/// use agui_protocol::{Block, Content, Op, Slot};
/// use agui_view::SlotView;
///
/// let mut view = SlotView::new("a:b:c".parse()?, Default::default(), Default::default());
/// let mut slot = Slot::default();
/// let block = Block::new("b1".into(), Content::Markdown("**Rain**".into()), "run-1".into());
/// slot.apply(&Op::Append { block: block.into(), keep: None });
/// assert!(view.render(&slot).to_string().contains("<strong>Rain</strong>"));
/// # Ok::<(), agui_protocol::Fault>(())
/// ```
pub struct SlotView {
    scope: Scope,
    groups: Vec<Group>,
    groups_made: usize,
    /// The last rendering of each volume.
    volumes: Vec<Element>,
    /// The slot's clock at the last rendering.
    seen: Option<u64>,
    /// The last tree, while that holds.
    tree: Option<Node>,
}

struct Group {
    key: Id,
    /// 0 for the first groups, which stand in none.
    volume: usize,
    blocks: Vec<BlockView>,
    /// Its last rendering, while that holds.
    node: Option<Node>,
    /// Whether a block was busy in that rendering.
    is_busy: bool,
}

impl SlotView {
    /// A view that has rendered nothing yet.
    pub fn new(slot: SlotName, address: Address, settings: Settings) -> Self {
        let (host, effects, has_widgets) = (Rc::new(NoHost), Default::default(), false.into());
        let scope = Scope { slot, address, settings, host, instance: 0, effects, has_widgets };
        Self {
            scope,
            groups: Vec::new(),
            groups_made: 0,
            volumes: Vec::new(),
            seen: None,
            tree: None,
        }
    }

    /// Gives its widgets a host.
    #[must_use]
    pub fn with_host(mut self, host: Rc<dyn Host>) -> Self {
        self.scope.host = host;
        self
    }

    /// Gives it DOM ids of its own, where a page shows the slot more than once.
    #[must_use]
    pub fn with_instance(mut self, instance: u64) -> Self {
        self.scope.instance = instance;
        self
    }

    /// Continues from the server's rendering of `snapshot`, and gives the tree that stands for it.
    /// No block is rendered until it changes.
    pub fn adopt(&mut self, snapshot: &Snapshot) -> Node {
        let shown = snapshot.blocks.iter().filter(|block| block.is_shown());
        shown.for_each(|block| self.push(BlockView::adopted(block.clone())));
        self.tree()
    }

    /// The tree for the slot as it is now. Always give it the same slot.
    pub fn render(&mut self, slot: &Slot) -> Node {
        if !self.update_in_place(slot) {
            self.rearrange(slot);
        }
        self.seen = Some(slot.clock());
        self.tree()
    }

    /// Appends the HTML of [`SlotView::render`] to `out`, holding one block's tree at a time.
    pub(crate) fn write_html(mut self, slot: &Slot, out: &mut String) {
        for (block, revision) in shown(slot, 0) {
            self.push(BlockView::written(block, revision, &self.scope));
        }
        self.tree().write_html(out);
    }

    /// Lets `act` work on the widget of the block with this id. The next tree shows the outcome.
    pub fn act(&mut self, slot: &Slot, id: &str, act: Act<'_>) {
        let Some((block, revision)) = slot.revision(id) else { return };
        for group in self.groups.iter_mut().rev() {
            if let Some(view) = group.blocks.iter_mut().find(|view| **view.id() == *id) {
                view.act(block, revision, &self.scope, act);
                (group.node, self.tree) = (None, None);
                return;
            }
        }
    }

    /// What widgets have asked for since the last call, each with its block's id.
    pub fn take_effects(&mut self) -> Vec<(Id, Effect)> {
        self.scope.has_widgets.set(false);
        self.scope.effects.take()
    }

    /// Whether it has rendered a widget since the effects were last taken.
    pub fn has_widgets(&self) -> bool {
        self.scope.has_widgets.get()
    }

    /// Whether the last rendering showed text that is being written, or a tool at work.
    pub fn is_busy(&self) -> bool {
        self.groups.iter().rev().any(|group| group.is_busy)
    }

    /// What it renders with.
    pub fn settings(&self) -> &Settings {
        &self.scope.settings
    }

    /// Does the whole job, and says so, if blocks have only changed or been added at the end.
    fn update_in_place(&mut self, slot: &Slot) -> bool {
        let settled = |(at, group): (usize, &Group)| {
            Some((at, slot.settled_index(group.blocks.first()?.id(), self.seen?)?))
        };
        let (first, index) =
            self.groups.iter().enumerate().rev().find_map(settled).unwrap_or((0, 0));
        let mut blocks = shown(slot, index);
        for group in &mut self.groups[first..] {
            for view in &mut group.blocks {
                let same = blocks.next().filter(|(block, _)| block.id == *view.id());
                let Some((block, revision)) = same else { return false };
                if view.update(block, revision, &self.scope) {
                    (group.node, self.tree) = (None, None);
                }
            }
        }
        for (block, revision) in blocks {
            self.push(BlockView::new(block, revision, &self.scope));
        }
        true
    }

    /// Leaves each block in its group, and gives a new one to the group of the block before it.
    fn rearrange(&mut self, slot: &Slot) {
        self.tree = None;
        let mut known = HashMap::new();
        for (home, group) in self.groups.iter_mut().enumerate() {
            let staying = mem::take(&mut group.blocks).into_iter();
            let staying = staying.filter(|view| slot.get(view.id()).is_some_and(Block::is_shown));
            known.extend(staying.map(|view| (view.id().clone(), (home, view))));
            group.node = None;
        }
        let (mut blocks, mut current) = (shown(slot, 0).peekable(), 0);
        while let Some((block, revision)) = blocks.next() {
            let view = match known.remove(&block.id) {
                Some((home, mut view)) => {
                    // A block that has moved up must not drag the ones after it out of their groups.
                    let next = blocks.peek().and_then(|(next, _)| known.get(&next.id));
                    if next.is_none_or(|(next_home, _)| home <= *next_home) {
                        current = current.max(home);
                    }
                    view.update(block, revision, &self.scope);
                    view
                }
                None if known.is_empty() => {
                    self.groups.retain(|group| !group.blocks.is_empty());
                    self.push(BlockView::new(block, revision, &self.scope));
                    continue;
                }
                None => BlockView::new(block, revision, &self.scope),
            };
            self.groups[current].blocks.push(view);
        }
        self.groups.retain(|group| !group.blocks.is_empty());
    }

    fn push(&mut self, view: BlockView) {
        self.tree = None;
        match self.groups.last_mut().filter(|group| group.blocks.len() < GROUP_SIZE) {
            Some(group) => {
                group.blocks.push(view);
                group.node = None;
            }
            None => {
                let last = self.groups.last().map_or(0, |group| group.volume);
                let is_full = self
                    .groups
                    .iter()
                    .nth_back(VOLUME_SIZE - 1)
                    .is_some_and(|it| it.volume == last);
                self.groups_made += 1;
                let (key, volume) =
                    (self.groups_made.to_string().into(), last + usize::from(is_full));
                self.groups.push(Group {
                    key,
                    volume,
                    blocks: vec![view],
                    node: None,
                    is_busy: false,
                });
            }
        }
    }

    fn tree(&mut self) -> Node {
        let tree = self.tree.get_or_insert_with(|| {
            let (mut root, last) = (el("div").class("agui-blocks"), mem::take(&mut self.volumes));
            for groups in self.groups.chunk_by_mut(|one, next| one.volume == next.volume) {
                let number = groups[0].volume;
                let mut nodes = groups.iter_mut().map(Group::node).collect();
                if number == 0 {
                    root.children.append(&mut nodes);
                } else {
                    let volume = volume(number, nodes, &last);
                    self.volumes.push(volume.clone());
                    root.push(volume.into());
                }
            }
            root.into()
        });
        tree.clone()
    }
}

/// The volume with these groups, which is one of the `last` unless they have changed.
fn volume(number: usize, groups: Vec<Node>, last: &[Element]) -> Element {
    let is_same = |old: &&Element| {
        old.children.len() == groups.len()
            && old.children.iter().zip(&groups).all(|(old, new)| old.is(new))
    };
    last.iter().find(is_same).cloned().unwrap_or_else(|| {
        el("div")
            .key(["v", &number.to_string()].concat())
            .class("agui-group agui-volume")
            .children(groups)
    })
}

impl Group {
    fn node(&mut self) -> Node {
        let node = self.node.get_or_insert_with(|| {
            self.is_busy = self.blocks.iter().any(BlockView::is_busy);
            let group = el("div").key(self.key.clone()).class("agui-group");
            group.children(self.blocks.iter().map(BlockView::node)).into()
        });
        node.clone()
    }
}

fn shown(slot: &Slot, from: usize) -> impl Iterator<Item = (&Block, Revision)> {
    slot.revisions_from(from).filter(|(block, _)| block.is_shown())
}
