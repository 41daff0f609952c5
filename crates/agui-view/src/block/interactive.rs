//! Runs a block's widget: its renderings, its draft and its effects.

use std::mem::{Discriminant, discriminant};

use agui_protocol::{Block, Content, Revision};
use serde_json::Value;

use super::Scope;
use crate::{
    a2ui::SurfaceView,
    catalog::Mounted,
    form::FormWidget,
    markup::Element,
    page::hash,
    widget::{Context, Effect, Widget},
};

/// Something to do with a widget.
pub type Act<'a> = &'a mut dyn FnMut(&mut dyn Widget, &Context<'_>) -> Vec<Effect>;

/// The widget for this kind of content, if it has one.
fn widget_for(content: &Content) -> Option<Box<dyn Widget>> {
    match content {
        Content::Component(_) => Some(Box::new(Mounted::default())),
        Content::Surface(_) => Some(Box::new(SurfaceView::default())),
        Content::Form(_) => Some(Box::new(FormWidget::default())),
        _ => None,
    }
}

pub(super) struct Interactive {
    widget: Box<dyn Widget>,
    kind: Discriminant<Content>,
    dom_id: String,
    is_new: bool,
    /// The draft as the host has it.
    kept: Option<Value>,
}

impl Interactive {
    pub fn new(block: &Block, scope: &Scope) -> Option<Self> {
        let widget = widget_for(&block.content)?;
        let names = [&scope.address.stream, scope.slot.as_str(), &block.id];
        let place = names.iter().fold(scope.instance, |seed, name| hash(name, seed));
        let dom_id = format!("agui-{place:x}");
        Some(Self { widget, kind: discriminant(&block.content), dom_id, is_new: true, kept: None })
    }

    pub fn fits(&self, block: &Block) -> bool {
        self.kind == discriminant(&block.content)
    }

    pub fn render(&mut self, block: &Block, revision: Revision, scope: &Scope) -> Element {
        let focused = scope.host.focused(&block.id);
        let cx = context(block, revision, scope, &self.dom_id, focused.as_deref());
        let key = cx.draft_key();
        let mut tree = self.widget.render(&cx);
        if std::mem::take(&mut self.is_new)
            && let Some(draft) = scope.host.draft(&key)
        {
            self.widget.restore(&draft, &cx);
            (tree, self.kept) = (self.widget.render(&cx), Some(draft));
        }
        let mut effects = self.widget.take_effects();
        while !effects.is_empty() {
            let effect = effects.remove(0);
            if let Effect::Fetch { tag, query } = &effect
                && let Some(rows) = scope.host.prefetched(&key, query)
            {
                effects.extend(self.widget.answer(tag, Ok(rows), &cx));
                tree = self.widget.render(&cx);
                effects.extend(self.widget.take_effects());
            } else {
                scope.effects.borrow_mut().push((block.id.clone(), effect));
            }
        }
        let draft = self.widget.draft();
        if draft != self.kept {
            scope.host.keep_draft(&key, draft.as_ref());
            self.kept = draft;
        }
        scope.has_widgets.set(true);
        tree
    }

    pub fn act(&mut self, block: &Block, revision: Revision, scope: &Scope, act: Act<'_>) {
        let focused = scope.host.focused(&block.id);
        let cx = context(block, revision, scope, &self.dom_id, focused.as_deref());
        let effects = act(&mut *self.widget, &cx).into_iter().map(|it| (block.id.clone(), it));
        scope.effects.borrow_mut().extend(effects);
    }
}

fn context<'a>(
    block: &'a Block,
    revision: Revision,
    scope: &'a Scope,
    dom_id: &'a str,
    focused: Option<&'a str>,
) -> Context<'a> {
    let Scope { slot, address, settings, host, .. } = scope;
    Context { block, revision, slot, address, settings, dom_id, focused, host: &**host }
}
