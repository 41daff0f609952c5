//! One element, showing one slot of one connection.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use agui_protocol::{Id, Slot, SlotName, client::Client};
use agui_view::{
    Act, Embedded, Language, MediaPolicy, Settings, SlotView,
    markup::Node,
    widget::{Gesture, Host},
};
use web_sys::Element;

use super::content;
use crate::{
    Connection, Status,
    dom::{self, selection},
    js,
    page::{self, Following, Narrator},
    widget::{self, Browser, Typed},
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
    host: Rc<Browser>,
    /// 0 for the first element that shows the slot, as on the server.
    instance: u64,
    is_listening: Cell<bool>,
    /// The seq that a gesture drew ahead of its paint, which must still tell the page of it.
    drawn_early: Cell<Option<u64>>,
    /// What the user entered before the present view was there to hear of it.
    typed: RefCell<Vec<Typed>>,
}

/// A view, its last tree, and the DOM that shows that.
struct Shown {
    view: SlotView,
    tree: Node,
    root: Element,
    following: Option<Following>,
}

impl Mount {
    /// Watches the slot, from where the server's HTML left off if the element has its `state`.
    pub fn new(
        element: Element,
        slot: SlotName,
        connection: Connection,
        state: Option<Embedded>,
    ) -> Self {
        content::bind(&element, connection.stream(), &slot);
        let mut embedded = content::take_embedded(&element, state, connection.stream(), &slot);
        let language = embedded.as_ref().map(|state| state.settings.language);
        let carried = embedded.as_mut().map(|state| std::mem::take(&mut state.carried));
        let is_first = super::showing(&connection, &slot).is_empty();
        let mount = Self {
            language: language.unwrap_or_else(|| page::language(&element)),
            ahead: Cell::new(embedded.as_ref().map(|state| (state.epoch, state.snapshot.seq))),
            is_queued: Cell::new(false),
            painted_at: Cell::new(f64::NEG_INFINITY),
            has_ended: Cell::new(false),
            is_busy: Cell::new(false),
            shown: RefCell::default(),
            narrator: RefCell::default(),
            host: Browser::new(&element, carried.unwrap_or_default()).into(),
            instance: if is_first { 0 } else { js::random() },
            is_listening: Cell::new(false),
            drawn_early: Cell::new(None),
            typed: RefCell::default(),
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

    /// Forgets what it has drawn, and draws again.
    pub fn redraw(self: &Rc<Self>) {
        self.shown.take();
        super::painter::request(self);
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

    /// The element of the block with this id.
    pub fn block(&self, id: &str) -> Option<Element> {
        let selector = [".agui-block[data-block-id=", &web_sys::css::escape(id), "]"].concat();
        js::find(&self.element, &selector)
    }

    /// Lets `act` work on a block's widget, and shows the outcome at once. Gives whether the widget
    /// has consumed the gesture.
    pub fn act(self: &Rc<Self>, block: &str, act: Act<'_>) -> bool {
        {
            // A patch that removes the focused control makes that report a blur.
            let Ok(mut shown) = self.shown.try_borrow_mut() else { return false };
            let client = self.connection.client();
            if let Some((shown, slot)) = shown.as_mut().zip(client.slot(&self.slot)) {
                shown.view.act(slot, block, act);
            }
        }
        let seq = self.draw(&self.connection.client());
        self.drawn_early.set(seq.filter(|_| self.is_queued.get()));
        self.serve_widgets()
    }

    /// Brings the DOM up to date, and gives whether that changed anything.
    pub(super) fn paint(self: &Rc<Self>) -> bool {
        let drawn = self.draw(&self.connection.client()).or(self.drawn_early.take());
        let Some(seq) = drawn else { return false };
        self.narrator.borrow_mut().speak(self);
        self.serve_widgets();
        let slot = self.slot.as_str().into();
        let detail = js::object(&[("slot", &slot), ("seq", &(seq as f64).into())]);
        js::emit(&self.element, "agui-update", &detail);
        true
    }

    fn serve_widgets(self: &Rc<Self>) -> bool {
        let effects = match &mut *self.shown.borrow_mut() {
            Some(Shown { view, .. }) if view.has_widgets() => view.take_effects(),
            _ => return false,
        };
        if !self.is_listening.replace(true) {
            widget::listen(&self.element);
        }
        widget::perform(self, effects)
    }

    fn adopt(&self, Embedded { epoch, snapshot, settings, .. }: Embedded) {
        // The server knew nothing of a schema that the page has declared.
        let is_trusted = self.host.slot_schema().is_none();
        if let Some(root) = content::root(&self.element).filter(|_| is_trusted) {
            let mut view = self.view(settings);
            self.typed.replace(widget::typed(&root));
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
        let updated = usable.and_then(|shown| {
            replay(self.typed.take(), &mut shown.view, slot);
            shown.update(slot)
        });
        let changed = updated.unwrap_or_else(|| {
            *shown = Some(self.draw_afresh(slot, origins.cloned().unwrap_or_default()));
            true
        });
        self.set_busy(shown.as_ref().is_some_and(|shown| shown.view.is_busy()));
        changed.then_some(slot.seq)
    }

    fn draw_afresh(&self, slot: &Slot, origins: Vec<String>) -> Shown {
        let mut view =
            self.view(Settings { language: self.language, media: MediaPolicy { origins } });
        let root = content::ensure_root(&self.element);
        view.render(slot);
        replay(widget::typed(&root), &mut view, slot);
        let tree = view.render(slot);
        if let Node::Element(tree) = &tree {
            selection::preserve(&root, &mut || dom::morph(&root, tree));
        }
        Shown { view, tree, following: Following::start(&root), root }
    }

    fn view(&self, settings: Settings) -> SlotView {
        SlotView::new(self.slot.clone(), self.connection.address().clone(), settings)
            .with_host(self.host.clone())
            .with_instance(self.instance)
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
        if self.tree.is(&tree) {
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

/// Tells widgets what was entered before they are drawn, or the drawing would remove a control
/// that only those entries call for, and the focus with it.
fn replay(typed: Vec<Typed>, view: &mut SlotView, slot: &Slot) {
    for Typed { block, name, value, checked } in typed {
        let input = Gesture::Input { value: &value, checked };
        view.act(slot, &block, &mut |widget, cx| widget.handle(&name, input, cx));
    }
}

pub fn show_state(element: &Element, status: Status) {
    let state = status.as_str();
    if element.get_attribute("data-state").as_deref() != Some(state) {
        js::attribute(element, "data-state", Some(state));
        js::emit(element, "agui-state", &js::object(&[("state", &state.into())]));
    }
}
