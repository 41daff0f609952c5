//! The schema that a page has declared on a slot.

use agui_protocol::Block;

use super::env::{Env, only, set};
use crate::{
    block::Scope,
    markup::{Element, el},
    widget::Effect,
};

/// What shows in the place of a block that the slot's schema does not accept.
pub(crate) fn refusal(block: &Block, scope: &Scope) -> Option<Element> {
    let schema = scope.host.slot_schema()?;
    let env = Env::new(schema, &*scope.host, scope.settings.language);
    let (keyword, _) = env.check(schema, &block.content.declared_value()?).err()?;
    // Text that is still being written may yet come right.
    if block.content.text().is_some() && block.state.is_open() {
        return Some(el("div"));
    }
    let cause = ["the block `", &block.id, "` fails `", keyword, "` in the slot's schema"];
    let mut detail = only("code", "invalid".into());
    set(&mut detail, "message", cause.concat().into());
    let raise = Effect::Raise { name: "agui-error", detail };
    scope.effects.borrow_mut().push((block.id.clone(), raise));
    scope.has_widgets.set(true);
    Some(el("p").class("agui-unavailable").text(&env.say("refused", "")))
}
