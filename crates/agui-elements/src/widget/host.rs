//! What widgets get from the browser: `Intl`, `RegExp`, the focus and a place for drafts.

use std::cell::RefCell;

use agui_protocol::a2ui::Platform;
use agui_view::{Carried, widget::Host};
use js_sys::{Array, Date, Map, Reflect};
use serde_json::Value;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;

use super::gestures::block_of;
use crate::js;

/// An agent can bring new patterns without end.
const MOST_CACHED: u32 = 1_000;

thread_local! {
    /// Formatters and patterns, which take far longer to make than to use.
    static MADE: Map = Map::new();
}

/// The host of the widgets in one element.
pub struct Browser {
    element: Element,
    locale: Option<String>,
    carried: RefCell<Carried>,
    /// What the page has declared for the slot's content.
    schema: Option<Value>,
    /// The page's own wording of the messages of forms.
    messages: JsValue,
    has_drafts: bool,
}

impl Browser {
    pub fn new(element: &Element, carried: Carried) -> Self {
        let locale = crate::page::language_tag(element).filter(|tag| !tag.is_empty());
        Self {
            element: element.clone(),
            carried: carried.into(),
            schema: crate::form::schema(element),
            messages: crate::form::messages(locale.as_deref().unwrap_or("en")).unwrap_or_default(),
            locale,
            has_drafts: true,
        }
    }

    /// The host of a form with no stream, whose `schema` is the form's own. With no id, nothing
    /// would tell whose draft it is after a reload.
    pub fn for_local_form(element: &Element) -> Self {
        let has_drafts = !element.id().is_empty();
        Self { schema: None, has_drafts, ..Self::new(element, Carried::default()) }
    }

    /// A draft stays in its tab, and goes when that closes.
    fn storage(&self) -> JsValue {
        if self.has_drafts { js::get(&js::window(), "sessionStorage") } else { JsValue::UNDEFINED }
    }

    fn intl(&self, class: &str, options: &Value, method: &str, number: f64) -> Option<String> {
        let (options, locale) = (options.to_string(), self.locale.as_deref());
        let formatter = cached(&[class, locale.unwrap_or_default(), &options].concat(), &|| {
            let locale = locale.map_or(JsValue::UNDEFINED, Into::into);
            let options = js::from_json(Ok(options.clone()));
            construct(&js::get(&js::get(&js::window(), "Intl"), class), &locale, &options)
        })?;
        js::call(&formatter, method, &[&number.into()]).ok()?.as_string()
    }
}

impl Platform for Browser {
    fn matches(&self, pattern: &str, text: &str) -> Option<bool> {
        let regex = cached(&["/", pattern].concat(), &|| {
            let class = js::get(&js::window(), "RegExp");
            // The flag `u` refuses needless escapes such as `\_`, which schemas often have.
            ["u", ""].iter().find_map(|flags| construct(&class, &pattern.into(), &(*flags).into()))
        })?;
        js::call(&regex, "test", &[&text.into()]).ok()?.as_bool()
    }

    fn format_number(&self, number: f64, options: &Value) -> Option<String> {
        self.intl("NumberFormat", options, "format", number)
    }

    fn format_date(&self, millis: f64, options: &Value) -> Option<String> {
        self.intl("DateTimeFormat", options, "format", millis)
    }

    fn plural(&self, number: f64) -> Option<String> {
        self.intl("PluralRules", &Value::Object(Default::default()), "select", number)
    }
}

impl Host for Browser {
    fn is_live(&self) -> bool {
        true
    }

    fn utc_offset(&self, millis: f64) -> Option<i32> {
        let millis = if millis.is_nan() { Date::now() } else { millis };
        let behind = Date::new(&millis.into()).get_timezone_offset();
        behind.is_finite().then_some(-behind as i32)
    }

    fn message(&self, key: &str) -> Option<String> {
        js::get(&self.messages, key).as_string().or_else(|| self.carried.borrow().message(key))
    }

    fn slot_schema(&self) -> Option<&Value> {
        self.schema.as_ref()
    }

    fn draft(&self, key: &str) -> Option<Value> {
        let kept =
            js::call(&self.storage(), "getItem", &[&key.into()]).ok().and_then(|it| it.as_string());
        let kept = kept.and_then(|json| serde_json::from_str(&json).ok());
        kept.or_else(|| self.carried.borrow().draft(key).cloned())
    }

    fn keep_draft(&self, key: &str, draft: Option<&Value>) {
        // Where storage is full or forbidden, the draft lasts as long as the page.
        let _ = match draft {
            Some(draft) => {
                js::call(&self.storage(), "setItem", &[&key.into(), &draft.to_string().into()])
            }
            None => js::call(&self.storage(), "removeItem", &[&key.into()]),
        };
    }

    fn prefetched(&self, key: &str, query: &Value) -> Option<Value> {
        self.carried.borrow_mut().take_rows(key, query)
    }

    fn focused(&self, block: &str) -> Option<String> {
        let active: Element =
            js::get(&self.element.get_root_node(), "activeElement").dyn_into().ok()?;
        let is_here = self.element.contains(Some(&active)) && block_of(&active)? == block;
        active.get_attribute("name").filter(|_| is_here)
    }
}

fn construct(class: &JsValue, first: &JsValue, second: &JsValue) -> Option<JsValue> {
    Reflect::construct(class.unchecked_ref::<js_sys::Function>(), &Array::of2(first, second)).ok()
}

fn cached(key: &str, make: &dyn Fn() -> Option<JsValue>) -> Option<JsValue> {
    let (key, made) = (key.into(), MADE.with(Map::clone));
    Some(made.get(&key)).filter(|it| !it.is_undefined()).or_else(|| {
        if made.size() == MOST_CACHED {
            made.clear();
        }
        make().inspect(|it| drop(made.set(&key, it)))
    })
}
