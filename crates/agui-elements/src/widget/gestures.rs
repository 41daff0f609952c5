//! Turns DOM events into gestures, by the markup that [`agui_view::widget`] lays down.

use agui_view::widget::{BUTTON, Gesture, Pointer};
use js_sys::Function;
use serde_json::Value;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, Event};

use crate::{dom::control, element, form::Local, js};

const FORM: &str = "form[data-agui-widget]";
const CONTROL: &str = ":is(input:not([type=hidden]), select, textarea)[name]";
const EVENTS: &str = "input compositionstart compositionend focusout submit click keydown scroll \
    close pointerdown pointermove pointerup pointerleave pointercancel";

thread_local! {
    static LISTENER: Function = js::callback(|event| react(&event));
}

/// What a user has entered in a control that no widget has heard of.
pub struct Typed {
    pub block: String,
    pub name: String,
    pub value: String,
    pub checked: bool,
}

/// Listens in an element that shows widgets. It captures, since some of the events do not bubble.
pub fn listen(element: &Element) {
    for name in EVENTS.split(' ') {
        let _ =
            LISTENER.with(|it| element.add_event_listener_with_callback_and_bool(name, it, true));
    }
}

/// The controls under `root` that differ from their markup.
pub fn typed(root: &Element) -> Vec<Typed> {
    let scratch = js::create("form");
    let changed = |control: Element| {
        // A browser may tidy a default, so only a control that has been reset can say what it is.
        let pristine = control.clone_node_with_deep(true).ok()?;
        js::call(&scratch, "replaceChildren", &[&pristine]).ok()?;
        js::call(&scratch, "reset", &[]).ok()?;
        let (value, checked) = state(&control);
        let is_left_radio = !checked && js::get(&control, "type") == "radio";
        if (value.clone(), checked) == state(&pristine) || is_left_radio {
            return None;
        }
        Some(Typed {
            block: block_of(&control)?,
            name: control.get_attribute("name")?,
            value,
            checked,
        })
    };
    js::find_all(root, &[FORM, " ", CONTROL].concat()).into_iter().filter_map(changed).collect()
}

/// The id of the block that a widget's part is in. What a page's own component holds is no part.
pub fn block_of(part: &Element) -> Option<String> {
    js::closest(part, ".agui-block, agui-component")?.get_attribute("data-block-id")
}

/// Reports an action of a component that the page has registered.
pub fn act(component: &Element, name: &str, data: &Value) -> Option<bool> {
    let target = component.get_attribute("data-on-action")?;
    report(&component.parent_element()?, &target, Gesture::Action { name, data })
}

fn react(event: &Event) -> Option<()> {
    let origin: Element = event.target()?.dyn_into().ok()?;
    let number = |name| js::get(event, name).as_f64().unwrap_or_default();
    // The nearest part that wants this kind of gesture, and what it calls itself.
    let part = |kind: &str| {
        let attribute = ["data-on-", kind].concat();
        let part = js::closest(&origin, &["[", &attribute, "]"].concat())?;
        Some((part.get_attribute(&attribute)?, part))
    };
    let own = |kind: &str| part(kind).filter(|(_, part)| *part == origin).map(|(target, _)| target);
    let name = || origin.get_attribute("name").filter(|_| origin.matches(CONTROL) == Ok(true));
    let kind = event.type_();
    let is_consumed = match kind.as_str() {
        "compositionstart" => {
            control::set_composing(Some(origin));
            return None;
        }
        "input" if js::get(event, "isComposing").is_truthy() => return None,
        "input" | "compositionend" => {
            control::set_composing(None);
            let (value, checked) = state(&origin);
            report(&origin, &name()?, Gesture::Input { value: &value, checked })
        }
        "focusout" => report(&origin, &name()?, Gesture::Blur),
        "submit" if origin.matches(FORM) == Ok(true) => {
            event.prevent_default();
            let button: Element = js::get(event, "submitter").dyn_into().ok()?;
            button.get_attribute("name").filter(|name| name == BUTTON)?;
            report(&button, &button.get_attribute("value")?, Gesture::Press)
        }
        "click" if number("detail") > 1.0 && js::closest(&origin, "[data-once]").is_some() => {
            Some(true)
        }
        "click" => report(&origin, &part("click")?.0, Gesture::Press),
        // Safari ends a composition before the Enter that confirms it, which must not submit.
        "keydown" if control::is_confirming(event) => Some(
            !js::get(event, "isComposing").is_truthy()
                && js::get(event, "key") == "Enter"
                && name().is_some(),
        ),
        "keydown" => {
            let has_modifier =
                ["altKey", "ctrlKey", "metaKey"].map(|it| js::get(event, it).is_truthy());
            let key =
                js::get(event, "key").as_string().filter(|_| !has_modifier.contains(&true))?;
            let shift = js::get(event, "shiftKey").is_truthy();
            report(&origin, &part("key")?.0, Gesture::Key { key: &key, shift })
        }
        "scroll" => report(
            &origin,
            &own("scroll")?,
            Gesture::Scroll(js::get(&origin, "scrollTop").as_f64()?),
        ),
        "close" => report(&origin, &own("close")?, Gesture::Close),
        _ => {
            let (target, part) = part("pointer")?;
            let phase = match kind.as_str() {
                "pointerdown" if number("button") == 0.0 => Pointer::Down,
                "pointerup" if number("button") == 0.0 => Pointer::Up,
                "pointermove" => Pointer::Move,
                "pointercancel" => Pointer::Leave,
                "pointerleave" if part == origin => Pointer::Leave,
                _ => return None,
            };
            if phase == Pointer::Down {
                let _ = js::call(&part, "setPointerCapture", &[&js::get(event, "pointerId")]);
            }
            let area = js::call(&part, "getBoundingClientRect", &[]).ok()?;
            let fraction = |at, start, size| {
                let side = |name| js::get(&area, name).as_f64().unwrap_or_default();
                (number(at) - side(start)) / side(size).max(1.0)
            };
            let (x, y) = (fraction("clientX", "x", "width"), fraction("clientY", "y", "height"));
            report(&part, &target, Gesture::Pointer { phase, x, y })
        }
    };
    is_consumed?.then(|| event.prevent_default())
}

/// Gives whether the widget has consumed the gesture.
fn report(part: &Element, target: &str, gesture: Gesture<'_>) -> Option<bool> {
    act_on(part, &mut |widget, cx| widget.handle(target, gesture, cx))
}

/// Lets `act` work on the widget that holds `part`.
pub fn act_on(part: &Element, act: agui_view::Act<'_>) -> Option<bool> {
    let block = block_of(part)?;
    match element::mount_around(part) {
        Some(mount) => Some(mount.act(&block, act)),
        None => Some(Local::of(&js::closest(part, "agui-form")?)?.act(act)),
    }
}

fn state(control: &JsValue) -> (String, bool) {
    let value = js::get(control, "value").as_string().unwrap_or_default();
    (value, js::get(control, "checked").is_truthy())
}
