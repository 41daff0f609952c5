//! Keeps the memory of a check flat, by dropping what no later line can be wrong about.

use agui_protocol::{
    Block, Content, Edit, Op,
    ledger::Ledger,
    push::{Change, Payload},
};

/// About how many blocks are remembered besides those that can be changed in place.
const REMEMBERED: usize = 256;

#[derive(Default)]
pub struct Forgetter {
    /// How many blocks were left the last time.
    kept: usize,
    has_dropped_blocks: bool,
}

impl Forgetter {
    /// Empties a payload of the text that it carries.
    pub fn lighten(&self, payload: &mut Payload) {
        let Payload::Write(write) = payload else { return };
        match &mut write.change {
            Change::Append(content) | Change::Replace(content) | Change::Insert(content, _) => {
                empty(content);
            }
            Change::Tool(tool) => (tool.args, tool.result) = (None, None),
            _ => {}
        }
        // The block that these name may be one that was dropped.
        if self.has_dropped_blocks {
            write.depends_on.clear();
            if let Change::Insert(_, position) = &mut write.change {
                *position = None;
            }
        }
    }

    /// Drops old blocks, once there are twice as many as the last time.
    pub fn prune(&mut self, ledger: &mut Ledger) {
        let count = |ledger: &Ledger| ledger.slots().values().map(|it| it.blocks().len()).sum();
        let before: usize = count(ledger);
        if before <= 2 * self.kept.max(REMEMBERED) {
            return;
        }
        let (mut edits, recent) = (Vec::new(), REMEMBERED.div_ceil(ledger.slots().len()));
        for (name, slot) in ledger.slots() {
            let blocks = slot.snapshot().blocks;
            let old = blocks.len().saturating_sub(recent);
            let kept = blocks.into_iter().enumerate().filter(|(at, it)| *at >= old || lasts(it));
            let inserts = kept.map(|(_, block)| Op::Insert { block, position: None });
            let ops = [Op::Delete { id: None }].into_iter().chain(inserts);
            edits.extend(ops.map(|op| Edit { slot: name.clone(), op }));
        }
        ledger.impose(0, edits);
        self.kept = count(ledger);
        self.has_dropped_blocks |= self.kept < before;
    }
}

fn lasts(block: &Block) -> bool {
    matches!(block.content, Content::Component(_) | Content::Surface(_) | Content::Form(_))
        || !block.is_shown()
}

fn empty(content: &mut Content) {
    match content {
        Content::Plain(text)
        | Content::Markdown(text)
        | Content::Html(text)
        | Content::Reasoning(text) => *text = String::new(),
        Content::Image(image) => image.src = String::new(),
        _ => {}
    }
}
