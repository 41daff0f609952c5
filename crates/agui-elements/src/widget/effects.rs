//! Does what widgets ask for.

use std::rc::Rc;

use agui_protocol::{Action, Fault, Id};
use agui_view::widget::Effect;
use serde_json::Value;
use web_sys::Element;

use crate::{element::Mount, js};

/// Follows a rendering of widgets. Gives whether one has consumed the gesture that led to it.
pub fn perform(mount: &Rc<Mount>, effects: Vec<(Id, Effect)>) -> bool {
    show_dialogs(&mount.element);
    let mut is_consumed = false;
    for (block, effect) in effects {
        let (connection, slot) = (&mount.connection, &mount.slot);
        match effect {
            Effect::Send { tag, name, data } => {
                let event =
                    Action::Event { name, slot: slot.clone(), block_id: block.clone(), data };
                answer(mount, block, tag, connection.send_action(event));
            }
            Effect::Fetch { tag, query } => {
                let rows = connection.fetch_rows(slot, &block, query);
                answer(mount, block, tag, rows);
            }
            effect => {
                let origin = mount.block(&block).unwrap_or_else(|| mount.element.clone());
                is_consumed |= perform_here(&mount.element, &origin, effect);
            }
        }
    }
    is_consumed
}

/// Does what needs no connection. Events start at `origin`.
pub fn perform_here(element: &Element, origin: &Element, effect: Effect) -> bool {
    match effect {
        Effect::Raise { name, detail } => {
            js::emit(origin, name, &js::from_json(Ok(detail.to_string())));
        }
        Effect::Focus(id) => {
            let found = js::find(element, &["#", &web_sys::css::escape(&id)].concat());
            found.inspect(|control| drop(js::call(control, "focus", &[])));
        }
        Effect::Open(url) => {
            let arguments = [&url.into(), &"_blank".into(), &"noopener,noreferrer".into()];
            let _ = js::call(&js::window(), "open", &arguments);
        }
        other => return matches!(other, Effect::Consume),
    }
    false
}

fn answer(mount: &Rc<Mount>, block: Id, tag: String, reply: js::Task<Result<String, Fault>>) {
    let mount = mount.clone();
    js::spawn(async move {
        let outcome = reply.await.map(|json| serde_json::from_str(&json).unwrap_or(Value::Null));
        if let Err(fault) = &outcome {
            js::emit(&mount.element, "agui-error", &js::fault(fault));
        }
        let mut outcome = Some(outcome);
        mount.act(&block, &mut |widget, cx| {
            outcome.take().map_or_default(|outcome| widget.answer(&tag, outcome, cx))
        });
    });
}

fn show_dialogs(element: &Element) {
    let out_of_step =
        "dialog[data-modal]:not(:modal), dialog[data-on-close]:modal:not([data-modal])";
    for dialog in js::find_all(element, out_of_step) {
        let method = if dialog.has_attribute("data-modal") { "showModal" } else { "close" };
        let _ = js::call(&dialog, method, &[]);
    }
}
