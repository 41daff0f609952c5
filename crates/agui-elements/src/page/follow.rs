//! Keeps a `[data-agui-follow]` container at its end while content grows.
//!
//! All measuring happens in a `ResizeObserver`, which runs just after layout, so none is forced.

use std::{
    cell::{Cell, OnceCell, RefCell},
    iter::successors,
    rc::{Rc, Weak},
};

use wasm_bindgen::{JsCast, JsValue, UnwrapThrowExt};
use web_sys::{Element, Node, ResizeObserver, ScrollBehavior, ScrollToOptions};

use crate::{dom::selection, element, js};

/// Scroll offsets are rounded, so they may be this far from where they seem.
const ROUNDING: i32 = 1;
/// A user who scrolls down to within this many pixels of the end wants to follow again.
const NEAR: i32 = 48;

thread_local! {
    static FOLLOWERS: RefCell<Vec<Weak<Follower>>> = RefCell::default();
}

/// Has a container follow some content, until it is dropped.
pub struct Following {
    follower: Rc<Follower>,
    observer: ResizeObserver,
}

/// One for each container, whatever number of slots it holds.
struct Follower {
    scroller: Element,
    observer: OnceCell<ResizeObserver>,
    follows: Cell<bool>,
    /// The scroll offset, and the largest one possible, as they last were.
    last: Cell<(i32, i32)>,
}

impl Following {
    /// Gives `None` if no container around `content` asks for it.
    pub fn start(content: &Element) -> Option<Self> {
        let mut elements = outwards(content).filter_map(|node| node.dyn_into::<Element>().ok());
        let container = elements.find(|it| it.has_attribute("data-agui-follow"))?;
        let follower = Follower::of(scroller(container.clone()));
        let weak = Rc::downgrade(&follower);
        let resized =
            js::callback(move |_: JsValue| weak.upgrade().iter().for_each(|it| it.resized()));
        let observe = |element| {
            ResizeObserver::new(&resized).inspect(|it| it.observe(element)).unwrap_throw()
        };
        // The browser checks each observation in every frame, and a container may hold many slots.
        follower.observer.get_or_init(|| observe(&container));
        let observer = observe(content);
        Some(Self { follower, observer })
    }

    pub fn resume(&self) {
        self.follower.follows.set(true);
        self.follower.go_to_end();
    }
}

impl Drop for Following {
    fn drop(&mut self) {
        self.observer.disconnect();
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.observer.get().inspect(|observer| observer.disconnect());
    }
}

impl Follower {
    fn of(scroller: Element) -> Rc<Self> {
        FOLLOWERS.with_borrow_mut(|all| {
            all.retain(|follower| follower.strong_count() > 0);
            let known = all.iter().filter_map(Weak::upgrade).find(|it| it.scroller == scroller);
            known.unwrap_or_else(|| {
                let follower = Rc::new(Self {
                    scroller,
                    observer: OnceCell::new(),
                    follows: true.into(),
                    last: Cell::default(),
                });
                all.push(Rc::downgrade(&follower));
                follower
            })
        })
    }

    fn resized(&self) {
        let (top, end) = (self.scroller.scroll_top(), self.end());
        let (last_top, last_end) = self.last.replace((top, end));
        // The user can only have seen the content as it was before this change.
        let gap = last_end.min(end) - top;
        let follows = match top - last_top {
            _ if self.holds_selection() => false,
            _ if gap <= ROUNDING => true,
            ..0 => false,
            0 => self.follows.get(),
            1.. => self.follows.get() || gap <= NEAR,
        };
        self.follows.set(follows);
        if follows && top < end {
            self.go_to_end();
        }
    }

    fn go_to_end(&self) {
        let (options, end) = (ScrollToOptions::new(), self.end());
        options.set_top((end + ROUNDING).into());
        options.set_behavior(ScrollBehavior::Instant);
        self.scroller.scroll_to_with_scroll_to_options(&options);
        self.last.set((self.scroller.scroll_top(), end));
    }

    fn end(&self) -> i32 {
        self.scroller.scroll_height() - self.scroller.client_height()
    }

    fn holds_selection(&self) -> bool {
        let anchor = selection::current().and_then(|selection| selection.anchor_node());
        anchor.is_some_and(|anchor| outwards(&anchor).any(|node| node == *self.scroller))
    }
}

/// A node and all that is laid out around it, through slots and shadow roots.
fn outwards(node: &Node) -> impl Iterator<Item = Node> + use<> {
    let parent = |node: &Node| {
        js::get(node, "assignedSlot").dyn_into().ok().or_else(|| element::parent(node))
    };
    successors(Some(node.clone()), parent)
}

/// `<html>` and `<body>` stand for the page itself.
fn scroller(container: Element) -> Element {
    let is_page = container.matches("html, body") == Ok(true);
    js::document().scrolling_element().filter(|_| is_page).unwrap_or(container)
}
