//! Decides which slot of which stream each element shows: by its tag, an attribute or the registry.

pub mod components;
pub mod content;
mod mount;
pub mod painter;
mod shadow;

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use agui_protocol::SlotName;
use agui_view::catalog::deferred;
use js_sys::{Array, Function, Set};
use wasm_bindgen::prelude::*;
use web_sys::{Element, EventTarget, MutationObserver, MutationObserverInit, Node};

pub use self::{
    mount::Mount,
    shadow::{add_styles, parent},
};
use crate::{
    Connection, js,
    registry::{self, feed},
    widget,
};

/// Each tag, and the attribute that names its slot.
const TAGS: [(&str, &str); 2] = [("agui-element", "slot-name"), ("agui-slot", "name")];

#[wasm_bindgen(module = "/js/element.js")]
extern "C" {
    #[wasm_bindgen(js_name = defineElement)]
    fn define_element(tag: &str, attribute: &str, changed: &Function);
}

thread_local! {
    static MOUNTS: RefCell<HashMap<SlotName, Vec<Rc<Mount>>>> = RefCell::default();
    /// The elements to look at in the next microtask. By then a move is over, and a script has set
    /// all the attributes and children that it meant to.
    static CHANGED: Set = new_set();
    /// The elements that wait for a connection or the components, or whose slot is routed elsewhere.
    static UNBOUND: Set = new_set();
    /// The elements whose end tag the parser may not have reached.
    static UNPARSED: Set = new_set();
    static PARSER: MutationObserver =
        MutationObserver::new(&js::callback(|_: JsValue| parser_advanced())).unwrap_throw();
}

pub fn define() {
    let parsed = js::callback(|_: JsValue| parser_advanced());
    js::listen(&js::document(), "readystatechange", &parsed);
    for (tag, attribute) in TAGS {
        define_element(tag, attribute, &js::callback(|element| reconsider(&element)));
    }
    crate::form::define();
    define_element("agui-component", "data-props", &js::callback(widget::component::reconsider));
}

/// The mounts that show one slot of a connection.
pub fn showing(connection: &Connection, slot: &SlotName) -> Vec<Rc<Mount>> {
    MOUNTS.with_borrow(|mounts| {
        let mounts = mounts.get(slot).into_iter().flatten();
        mounts.filter(|mount| mount.connection == *connection).cloned().collect()
    })
}

/// All the mounts of a connection.
pub fn fed_by(connection: &Connection) -> Vec<Rc<Mount>> {
    MOUNTS.with_borrow(|mounts| {
        mounts.values().flatten().filter(|mount| mount.connection == *connection).cloned().collect()
    })
}

/// The mount whose content holds `part`.
pub fn mount_around(part: &Element) -> Option<Rc<Mount>> {
    mount_of(&js::closest(part, ".agui-blocks")?.parent_element()?)
}

/// Offers a new connection to the elements that have none.
pub fn bind_waiting() {
    UNBOUND.with(drain).iter().for_each(|element| reconsider(element.unchecked_ref()));
}

/// Has every element look at the registry again.
pub fn reconsider_all() {
    bind_waiting();
    Connection::all().iter().flat_map(fed_by).for_each(|mount| reconsider(&mount.element));
}

/// Stops keeping a slot current, unless something still wants it.
pub fn release(connection: &Connection, slot: &SlotName) {
    if showing(connection, slot).is_empty() && !feed::keeps(connection, slot) {
        connection.unwatch(slot);
    }
}

/// Reports a name that is not valid to the console and to `target`. `source` is what gave it.
pub fn parse_slot(name: &str, source: &str, target: &EventTarget) -> Option<SlotName> {
    let report = |fault: &agui_protocol::Fault| {
        web_sys::console::error_1(&["agui: ", source, ": ", &fault.message].concat().into());
        js::emit(target, "agui-error", &js::fault(fault));
    };
    name.parse().inspect_err(report).ok()
}

/// Has an element look at its place, its attributes and the connections again.
pub fn reconsider(element: &Element) {
    if CHANGED.with(|changed| changed.add(element).size() == 1) {
        js::spawn(async {
            CHANGED.with(drain).iter().for_each(|element| settle(element.unchecked_ref()));
        });
    }
}

fn settle(element: &Element) {
    UNBOUND.with(|unbound| unbound.delete(element));
    let mount = mount_of(element);
    if !element.is_connected() {
        crate::form::settle(element, false);
        return mount.iter().for_each(unmount);
    }
    if mount.is_none() && may_be_unparsed(element) {
        return wait_for_parser(element);
    }
    shadow::prepare(element);

    let place = registry::place(element);
    let part = |name| js::get(&place, name).as_string();
    let is_routed = js::get(&place, "isRouted") == true;
    // An element with no name is no error: a framework may give it one later.
    let name = part("name").zip(part("source")).filter(|_| !is_routed);
    let slot = name.and_then(|(name, source)| parse_slot(&name, &source, element));
    let named = part("stream").or_else(|| content::embedded_stream(element));
    let connection = match &named {
        Some(stream) => Connection::to(stream),
        None => content::stream(element)
            .and_then(|last| Connection::to(&last))
            .or_else(Connection::first),
    };
    match mount {
        Some(mount) if mount.is_for(slot.as_ref(), connection.as_ref()) => return mount.moved(),
        other => other.iter().for_each(unmount),
    }
    let stream = connection.as_ref().map(Connection::stream).or(named.as_deref());
    content::clear_unless_of(element, stream, slot.as_ref());
    crate::form::settle(element, place.is_undefined());
    let state =
        slot.as_ref().and(connection.as_ref()).and_then(|_| content::read_embedded(element));
    let blocks = || state.iter().flat_map(|state| &state.snapshot.blocks);
    let waits = waits_for_components(element, &|| blocks().any(|it| deferred::is_in_block(it)));
    match (slot, connection.filter(|_| !waits)) {
        (Some(slot), Some(connection)) => {
            let mount = Rc::new(Mount::new(element.clone(), slot.clone(), connection, state));
            MOUNTS.with_borrow_mut(|mounts| mounts.entry(slot).or_default().push(mount.clone()));
            mount.show_status();
            painter::request(&mount);
        }
        (Some(_), None) => {
            UNBOUND.with(|unbound| unbound.add(element));
            mount::show_state(element, crate::Status::Connecting);
        }
        (None, _) if is_routed => {
            UNBOUND.with(|unbound| unbound.add(element));
            js::attribute(element, "data-state", Some("routed"));
        }
        (None, _) => js::attribute(element, "data-state", None),
    }
}

/// Gives whether an element must wait for the built-in components. It is then settled again later.
pub fn waits_for_components(element: &Element, is_needed: &dyn Fn() -> bool) -> bool {
    let waits = components::must_wait(is_needed);
    if waits {
        UNBOUND.with(|unbound| unbound.add(element));
        components::hold_presses(element);
    }
    waits
}

fn mount_of(element: &Element) -> Option<Rc<Mount>> {
    let slot = content::slot(element)?;
    MOUNTS
        .with_borrow(|mounts| mounts.get(&slot)?.iter().find(|it| it.element == *element).cloned())
}

fn unmount(mount: &Rc<Mount>) {
    MOUNTS.with_borrow_mut(|mounts| {
        if let Some(others) = mounts.get_mut(&mount.slot) {
            others.retain(|other| !Rc::ptr_eq(other, mount));
            if others.is_empty() {
                mounts.remove(&mount.slot);
            }
        }
    });
    mount.end();
    release(&mount.connection, &mount.slot);
}

/// The parser has left an element once anything follows it.
fn may_be_unparsed(element: &Element) -> bool {
    let mut outwards = std::iter::successors(Some(Node::from(element.clone())), shadow::parent);
    js::document().ready_state() == "loading" && outwards.all(|node| node.next_sibling().is_none())
}

fn wait_for_parser(element: &Element) {
    UNPARSED.with(|unparsed| unparsed.add(element));
    let options = MutationObserverInit::new();
    options.set_child_list(true);
    options.set_subtree(true);
    let _ = PARSER.with(|parser| parser.observe_with_options(&js::document(), &options));
}

fn parser_advanced() {
    PARSER.with(MutationObserver::disconnect);
    UNPARSED.with(drain).iter().for_each(|element| reconsider(element.unchecked_ref()));
}

fn new_set() -> Set {
    Set::new(&JsValue::UNDEFINED)
}

fn drain(set: &Set) -> Array {
    let items = Array::from(set);
    set.clear();
    items
}
