//! Slots that are kept current with no element: for a render function, or for an app to come.

use std::{cell::RefCell, rc::Rc};

use agui_protocol::{Block, Content, Slot, SlotName};
use js_sys::{Array, Map};
use wasm_bindgen::JsValue;

use crate::{connection::Connection, element, js};

thread_local! {
    static FEEDS: RefCell<Vec<Rc<Feed>>> = RefCell::default();
}

struct Feed {
    /// What was registered.
    entry: JsValue,
    /// There unless the name is not valid, which has then been reported.
    slot: Option<SlotName>,
    connection: Connection,
    /// The blocks of the last rendering, by id.
    blocks: RefCell<Map>,
}

/// Gives each of the registry's slots a feed from its stream's connection, if it has one.
pub fn refresh() {
    let (before, mut added) = (FEEDS.take(), Vec::new());
    for entry in Array::from(&js::get(&super::registry(), "slots")).iter() {
        let is_fed = js::get(&entry, "host").is_string() || js::get(&entry, "render").is_function();
        let connection = Connection::named(js::get(&entry, "stream").as_string().as_deref());
        let Some(connection) = connection.filter(|_| is_fed) else { continue };
        match before.iter().find(|it| it.entry == entry && it.connection == connection) {
            Some(feed) => FEEDS.with_borrow_mut(|feeds| feeds.push(feed.clone())),
            None => added.push(Rc::new(Feed::start(entry, connection))),
        }
    }
    FEEDS.with_borrow_mut(|feeds| feeds.extend(added.iter().cloned()));
    for feed in before {
        feed.slot.iter().for_each(|slot| element::release(&feed.connection, slot));
    }
    added.iter().for_each(|feed| feed.render());
}

/// Whether a slot must stay current, though no element shows it.
pub fn keeps(connection: &Connection, slot: &SlotName) -> bool {
    !of(connection, slot).is_empty()
}

/// Passes a slot that has changed to its render functions.
pub fn changed(connection: &Connection, slot: &SlotName) {
    of(connection, slot).iter().for_each(|feed| feed.render());
}

fn of(connection: &Connection, slot: &SlotName) -> Vec<Rc<Feed>> {
    let fits = |it: &&Rc<Feed>| it.connection == *connection && it.slot.as_ref() == Some(slot);
    FEEDS.with_borrow(|feeds| feeds.iter().filter(fits).cloned().collect())
}

impl Feed {
    fn start(entry: JsValue, connection: Connection) -> Self {
        let name = js::get(&entry, "name").as_string().unwrap_or_default();
        let slot = element::parse_slot(&name, "registerSlot", &js::document());
        slot.iter().for_each(|slot| connection.watch(slot));
        Self { entry, slot, connection, blocks: Map::new().into() }
    }

    fn render(&self) {
        let has_function = js::get(&self.entry, "render").is_function();
        let Some(name) = self.slot.as_ref().filter(|_| has_function) else { return };
        let content =
            self.content(name, self.connection.client().slot(name).unwrap_or(&Slot::default()));
        if let Err(error) = js::call(&self.entry, "render", &[&content]) {
            let _ = js::call(&js::window(), "reportError", &[&error]);
        }
    }

    fn content(&self, name: &SlotName, slot: &Slot) -> JsValue {
        let (last, blocks) = (self.blocks.replace(Map::new()), Array::new());
        for (block, revision) in slot.revisions().filter(|(block, _)| block.is_shown()) {
            let (id, revision) = (JsValue::from(&*block.id), (revision.changed as f64).into());
            let kept = Some(last.get(&id)).filter(|it| js::get(it, "revision") == revision);
            let object = kept.unwrap_or_else(|| describe(block, &id, &revision));
            self.blocks.borrow().set(&id, &object);
            blocks.push(&object);
        }
        js::object(&[
            ("slot", &name.as_str().into()),
            ("seq", &(slot.seq as f64).into()),
            ("text", &slot.text().into()),
            ("blocks", &blocks),
        ])
    }
}

fn describe(block: &Block, id: &JsValue, revision: &JsValue) -> JsValue {
    let open = block.state.is_open().into();
    let object = js::object(&[("id", id), ("revision", revision), ("open", &open)]);
    block.content.text().inspect(|text| js::set(&object, "text", &JsValue::from(*text)));
    if let Content::Component(component) = &block.content
        && !component.refused
    {
        js::set(&object, "component", &component.kind.as_str().into());
        js::set(&object, "props", &js::from_json(serde_json::to_string(&component.props)));
    }
    object
}
