//! One element, showing one slot of one connection.

use std::cell::{Cell, RefCell};

use agui_protocol::{Id, Slot, SlotName, client::Client};
use agui_view::{Embedded, Language, MediaPolicy, Settings, SlotView, markup::Node};
use web_sys::Element;

use super::content;
use crate::{
    Connection, Status,
    dom::{self, selection},
    js,
    page::{self, Following, Narrator},
};

pub struct Mount {
    pub element: Element,
    pub slot: SlotName,
    pub connection: Connection,
    pub(super) is_queued: Cell<bool>,
    pub(super) painted_at: Cell<f64>,
    has_ended: Cell<bool>,
    is_busy: Cell<bool>,
    language: Language,
    /// The epoch and seq of the server's HTML, until the connection has come as far.
    ahead: Cell<Option<(u32, u64)>>,
    shown: RefCell<Option<Shown>>,
    narrator: RefCell<Narrator>,
}

/// A view, its last tree, and the DOM that shows that.
struct Shown {
    view: SlotView,
    tree: Node,
    root: Element,
    following: Option<Following>,
}

impl Mount {
    /// Watches the slot, from where the server's HTML left off if the element holds that.
    pub fn new(element: Element, slot: SlotName, connection: Connection) -> Self {
        content::bind(&element, connection.stream(), &slot);
        let embedded = content::take_embedded(&element, connection.stream(), &slot);
        let language = embedded.as_ref().map(|state| state.settings.language);
        let mount = Self {
            language: language.unwrap_or_else(|| page::language(&element)),
            ahead: Cell::new(embedded.as_ref().map(|state| (state.epoch, state.snapshot.seq))),
            is_queued: Cell::new(false),
            painted_at: Cell::new(f64::NEG_INFINITY),
            has_ended: Cell::new(false),
            is_busy: Cell::new(false),
            shown: RefCell::default(),
            narrator: RefCell::default(),
            element,
            slot,
            connection,
        };
        embedded.into_iter().for_each(|state| mount.adopt(state));
        mount.connection.watch(&mount.slot);
        mount
    }

    pub fn is_for(&self, slot: Option<&SlotName>, connection: Option<&Connection>) -> bool {
        slot == Some(&self.slot) && connection == Some(&self.connection)
    }

    /// The element may now stand in another scroll container.
    pub fn moved(&self) {
        if let Some(shown) = &mut *self.shown.borrow_mut() {
            shown.following = Following::start(&shown.root);
        }
    }

    pub fn end(&self) {
        self.has_ended.set(true);
        self.shown.take();
        self.set_busy(false);
        js::attribute(&self.element, "data-throttled", None);
    }

    pub fn show_status(&self) {
        let throttled = self.connection.client().is_throttled(&self.slot);
        js::attribute(&self.element, "data-throttled", throttled.then_some(""));
        show_state(&self.element, self.connection.status());
    }

    /// Has a block read out once it is painted.
    pub fn announce(&self, block: Id) {
        self.narrator.borrow_mut().queue(block);
    }

    /// Scrolls to the end of the container that follows this element.
    pub fn resume_following(&self) {
        self.shown.borrow().iter().flat_map(|shown| &shown.following).for_each(Following::resume);
    }

    /// Brings the DOM up to date, and gives whether that changed anything.
    pub(super) fn paint(&self) -> bool {
        let Some(seq) = self.draw(&self.connection.client()) else { return false };
        self.narrator.borrow_mut().speak(&self.element);
        let slot = self.slot.as_str().into();
        let detail = js::object(&[("slot", &slot), ("seq", &(seq as f64).into())]);
        js::emit(&self.element, "agui-update", &detail);
        true
    }

    fn adopt(&self, Embedded { epoch, snapshot, settings, .. }: Embedded) {
        if let Some(root) = content::root(&self.element) {
            let mut view = self.view(settings);
            let (tree, following) = (view.adopt(&snapshot), Following::start(&root));
            self.shown.replace(Some(Shown { view, tree, root, following }));
        }
        self.connection.adopt(epoch, &self.slot, snapshot);
    }

    /// Gives the seq that it drew, if the page has changed.
    fn draw(&self, client: &Client) -> Option<u64> {
        let slot = client.slot(&self.slot).filter(|_| !self.has_ended.get())?;
        let is_same_log = |epoch| client.welcome().is_none_or(|welcome| welcome.epoch == epoch);
        if self.ahead.get().is_some_and(|(epoch, seq)| slot.seq < seq && is_same_log(epoch)) {
            return None;
        }
        self.ahead.set(None);
        let mut shown = self.shown.borrow_mut();
        if slot.seq == 0 {
            shown.take()?;
            content::clear(&self.element);
            self.set_busy(false);
            return Some(0);
        }

        let origins = client.welcome().map(|welcome| &welcome.media_origins);
        let usable = shown.as_mut().filter(|shown| {
            origins.is_none_or(|origins| *origins == shown.view.settings().media.origins)
                && shown.root.parent_element().as_ref() == Some(&self.element)
        });
        let changed = usable.and_then(|shown| shown.update(slot)).unwrap_or_else(|| {
            *shown = Some(self.draw_afresh(slot, origins.cloned().unwrap_or_default()));
            true
        });
        self.set_busy(shown.as_ref().is_some_and(|shown| shown.view.is_busy()));
        changed.then_some(slot.seq)
    }

    fn draw_afresh(&self, slot: &Slot, origins: Vec<String>) -> Shown {
        let mut view =
            self.view(Settings { language: self.language, media: MediaPolicy { origins } });
        let (tree, root) = (view.render(slot), content::ensure_root(&self.element));
        if let Node::Element(tree) = &tree {
            selection::preserve(&root, &mut || dom::morph(&root, tree));
        }
        Shown { view, tree, following: Following::start(&root), root }
    }

    fn view(&self, settings: Settings) -> SlotView {
        SlotView::new(self.slot.clone(), self.connection.address().clone(), settings)
    }

    fn set_busy(&self, is_busy: bool) {
        if self.is_busy.replace(is_busy) != is_busy {
            js::attribute(&self.element, "aria-busy", is_busy.then_some("true"));
        }
    }
}

impl Shown {
    /// Gives whether anything has changed, or `None` if the DOM must be drawn afresh.
    fn update(&mut self, slot: &Slot) -> Option<bool> {
        let tree = self.view.render(slot);
        if dom::is_same(&self.tree, &tree) {
            return Some(false);
        }
        let mut patched = None;
        selection::preserve(&self.root, &mut || {
            patched = dom::patch(&self.root, &self.tree, &tree).ok();
        });
        self.tree = tree;
        patched.map(|()| true)
    }
}

pub fn show_state(element: &Element, status: Status) {
    let state = status.as_str();
    if element.get_attribute("data-state").as_deref() != Some(state) {
        js::attribute(element, "data-state", Some(state));
        js::emit(element, "agui-state", &js::object(&[("state", &state.into())]));
    }
}
