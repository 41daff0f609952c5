//! Cleans the HTML in a file. A page trusts HTML from its gateway, and anyone can write a file.

use std::{collections::HashMap, sync::Arc};

use agui_content::is_typeset;
use agui_protocol::{Block, Content, Edit, Op, Slot, SlotName, ledger::Rules};
use indexmap::IndexSet;

pub struct Cleaner {
    rules: Arc<Rules>,
    /// The slots as the file has them. A piece of HTML can be judged only with those before it.
    slots: HashMap<SlotName, Slot>,
}

impl Cleaner {
    pub fn new(rules: Arc<Rules>) -> Self {
        Self { rules, slots: HashMap::new() }
    }

    /// The edits with no HTML in them, and then each block of HTML that they change, cleaned.
    pub fn clean<'a>(&mut self, edits: impl Iterator<Item = &'a Edit>) -> Vec<Edit> {
        let (mut safe, mut changed) = (Vec::new(), IndexSet::new());
        for Edit { slot: name, op } in edits {
            let slot = self.slots.entry(name.clone()).or_default();
            slot.apply(op);
            let block = op.block().and_then(|block| slot.get(&block.id));
            let html = block.filter(|block| matches!(block.content, Content::Html(_)));
            changed.extend(html.map(|block| (name, block.id.clone())));
            let op = without_markup(op.clone(), html.is_some());
            safe.extend(op.map(|op| Edit { slot: name.clone(), op }));
        }
        for (name, id) in changed {
            let op = self.slots[name].get(&id).and_then(|block| cleaning(block, &self.rules));
            safe.extend(op.map(|op| Edit { slot: name.clone(), op }));
        }
        safe
    }
}

pub fn clean_slot(slot: &mut Slot, rules: &Rules) {
    let ops: Vec<_> = slot.blocks().filter_map(|block| cleaning(block, rules)).collect();
    ops.iter().for_each(|op| slot.apply(op));
}

/// The op that cleans a block of HTML. If that is refused, the reason shows in its place.
fn cleaning(block: &Block, rules: &Rules) -> Option<Op> {
    let Content::Html(source) = &block.content else { return None };
    let content =
        (rules.clean_html)(source).map_or_else(Content::Plain, |it| Content::Html(it.html));
    let block = Block { content, typeset: Vec::new(), ..block.clone() };
    Some(Op::Insert { block: block.into(), position: None })
}

fn without_markup(mut op: Op, is_for_html: bool) -> Option<Op> {
    match &mut op {
        Op::Typeset { html, .. } if !is_typeset(html) => return None,
        Op::Append { block, .. } | Op::Insert { block, .. } | Op::Replace { block }
            if is_for_html || !block.typeset.is_empty() =>
        {
            let block = Arc::make_mut(block);
            block.typeset.retain(|(_, html)| is_typeset(html));
            if is_for_html {
                block.content = Content::Html(String::new());
            }
        }
        _ => {}
    }
    // Cutting the cleaned HTML short could open a tag again.
    if let (Op::Append { keep, .. }, true) = (&mut op, is_for_html) {
        *keep = None;
    }
    Some(op)
}
