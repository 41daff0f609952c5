//! A form that has a schema of the page's own, and no stream.

use std::{cell::RefCell, rc::Rc, sync::Arc};

use agui_protocol::{Block, Content, Op, Slot, form::Form};
use agui_view::{Act, Settings, SlotView, catalog::deferred, markup::Node};
use serde_json::Value;
use web_sys::Element;

use crate::{
    dom,
    element::{content, waits_for_components},
    js, page,
    widget::{self, Browser},
};

thread_local! {
    static LOCALS: RefCell<Vec<Rc<Local>>> = RefCell::default();
}

pub struct Local {
    element: Element,
    /// The block's id, which is also what the draft is kept under.
    id: String,
    shown: RefCell<Shown>,
}

struct Shown {
    form: Arc<Form>,
    slot: Slot,
    view: SlotView,
    tree: Option<Node>,
}

/// Shows, updates or ends an element's own form. `is_free` says whether it is in the page and asks
/// for no slot.
pub fn settle(element: &Element, is_free: bool) {
    let is_form = is_free && element.local_name() == "agui-form";
    let schema = is_form.then(|| super::schema(element)).flatten();
    if waits_for_components(element, &|| schema.as_ref().is_some_and(deferred::is_in_schema)) {
        return;
    }
    match (Local::of(element), schema) {
        (Some(local), Some(schema)) => local.show(schema),
        (None, Some(schema)) => Local::start(element).iter().for_each(|it| it.show(schema.clone())),
        // Taken off the page, it keeps what was entered, in case it is put back.
        (Some(local), None) => {
            let value = js::get(element, "value");
            LOCALS.with_borrow_mut(|all| all.retain(|other| !Rc::ptr_eq(other, &local)));
            content::clear(element);
            if !element.is_connected() {
                js::set(element, "value", &value);
            }
        }
        (None, None) => {}
    }
}

impl Local {
    pub fn of(element: &Element) -> Option<Rc<Self>> {
        LOCALS.with_borrow(|all| all.iter().find(|local| local.element == *element).cloned())
    }

    fn start(element: &Element) -> Option<Rc<Self>> {
        let path = js::get(&js::get(&js::window(), "location"), "pathname").as_string()?;
        let host = Browser::for_local_form(element);
        let settings = Settings { language: page::language(element), ..Settings::default() };
        let view = SlotView::new("page:form:own".parse().ok()?, Default::default(), settings);
        let view = view.with_host(Rc::new(host)).with_instance(js::random());
        let form = Form::new(Value::Null, super::read(element, "value")).into();
        let shown = Shown { form, slot: Slot::default(), view, tree: None }.into();
        let id = [&path, "#", &element.id()].concat();
        let local = Rc::new(Self { element: element.clone(), id, shown });
        LOCALS.with_borrow_mut(|all| all.push(local.clone()));
        widget::listen(element);
        Some(local)
    }

    fn show(&self, schema: Value) {
        {
            let Shown { form, slot, .. } = &mut *self.shown.borrow_mut();
            if form.schema != schema {
                *form = Form::new(schema, form.initial.clone()).into();
                let block =
                    Block::new(self.id.as_str().into(), Content::Form(form.clone()), "".into());
                slot.apply(&Op::Replace { block: block.into() });
            }
        }
        self.act(&mut |_, _| Vec::new());
        js::emit(&self.element, "agui-update", &js::object(&[]));
    }

    /// Lets `act` work on the form, and shows the outcome. Gives whether it consumed the gesture.
    pub fn act(&self, act: Act<'_>) -> bool {
        let effects = {
            // A patch that removes the focused control makes that report a blur.
            let Ok(mut shown) = self.shown.try_borrow_mut() else { return false };
            let Shown { slot, view, tree, .. } = &mut *shown;
            view.act(slot, &self.id, act);
            tree.take_if(|_| content::root(&self.element).is_none());
            let (new, root) = (view.render(slot), content::ensure_root(&self.element));
            let is_patched = tree.as_ref().is_some_and(|old| dom::patch(&root, old, &new).is_ok());
            if let (false, Node::Element(new)) = (is_patched, &new) {
                dom::morph(&root, new);
            }
            *tree = Some(new);
            view.take_effects()
        };
        let perform = |(_, effect)| widget::perform_here(&self.element, &self.element, effect);
        effects.into_iter().map(perform).fold(false, |any, consumed| any | consumed)
    }
}
