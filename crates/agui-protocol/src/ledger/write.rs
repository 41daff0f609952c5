//! Turns a producer's write into ops on blocks.

use std::sync::Arc;

use super::transaction::Transaction;
use crate::{
    Block, Code, Content, Fault, Id, Op, Progress, SlotName, Tool,
    fault::quote,
    limits::check_nesting,
    push::{Change, Write},
};

/// Where a write goes, and what its block is signed with.
pub(super) struct Target {
    pub slot: SlotName,
    pub id: Option<Id>,
    pub by: Id,
    /// What the block depends on that is not there yet.
    pub missing: Vec<String>,
}

impl Transaction<'_> {
    /// Gives the id of the block written. A write that fails has changed nothing.
    pub(super) fn write(&mut self, agent: &str, by: Id, write: Write) -> Result<Option<Id>, Fault> {
        let slot = write.slot.map_or_else(|| SlotName::transcript(agent), Ok)?;
        let missing = self.missing(write.depends_on)?;
        let is_for_slot = write.id.is_none();
        let mut target = Target { slot: slot.clone(), id: write.id, by, missing };
        let mut change = write.change;
        self.continue_form(&mut target, &mut change)?;
        let op = match change {
            Change::Append(content) => self.append(target, content)?,
            Change::Replace(content) if is_for_slot => {
                Op::Replace { block: self.block(target, content)? }
            }
            Change::Replace(content) => self.insert(target, content, None)?,
            Change::Insert(content, position) => self.insert(target, content, position)?,
            Change::Delete | Change::Unmount => Op::Delete { id: target.id },
            Change::Tool(tool) => self.tool(target, tool)?,
            Change::A2ui(message) => {
                self.a2ui(target, message);
                return Ok(None);
            }
            Change::Mount(component) => {
                return Ok(self.mount(target, component)?.and_then(|op| self.place(&slot, op)));
            }
            Change::Update { props, actions, loading } => {
                let op = self.update(target, props, actions, loading)?;
                return Ok(op.and_then(|op| self.place(&slot, op)));
            }
        };
        Ok(self.place(&slot, op))
    }

    pub(super) fn place(&mut self, slot: &SlotName, op: Op) -> Option<Id> {
        self.admit(slot, &op).map_err(|fault| self.complain(fault)).ok()?;
        let id = op.id().cloned();
        self.pause_last_before(slot, &op);
        self.edit(slot, op);
        id
    }

    fn append(&mut self, target: Target, content: Content) -> Result<Op, Fault> {
        let existing = match &target.id {
            Some(id) => self.ledger.block(&target.slot, id),
            None => self.last(&target.slot).filter(|last| {
                last.content.takes(&content)
                    && !last.state.is_final()
                    && target.missing.iter().all(|name| last.depends_on.contains(name))
            }),
        };
        let id = match existing {
            Some(block) if block.content.takes(&content) => block.id.clone(),
            Some(block) if content.text().is_some() => {
                let fix = "append in its format, use another id, or replace it";
                let message = format!("the block {} has another format; {fix}", quote(&block.id));
                return Err(Code::Conflict.because(message).in_field("format"));
            }
            Some(_) => return self.insert(target, content, None),
            None => return Ok(Op::Append { block: self.block(target, content)?, keep: None }),
        };
        let (keep, content) = match content {
            Content::Html(source) => self.continue_html(&target.slot, &id, &source)?,
            content => (None, content),
        };
        Ok(Op::Append { block: Block::new(id, content, target.by).into(), keep })
    }

    pub(super) fn insert(
        &mut self,
        target: Target,
        content: Content,
        position: Option<Id>,
    ) -> Result<Op, Fault> {
        if let Some(id) =
            position.as_ref().filter(|id| self.ledger.block(&target.slot, id).is_none())
        {
            let (id, slot) = (quote(id), &target.slot);
            let fix = "name a block that is there, or leave this out to insert last";
            let fault = Code::Invalid.because(format!("`{slot}` has no block {id}; {fix}"));
            return Err(fault.in_field("position"));
        }
        Ok(Op::Insert { block: self.block(target, content)?, position })
    }

    /// With no id, a status goes to the latest open call of the same name.
    fn tool(&mut self, mut target: Target, mut tool: Tool) -> Result<Op, Fault> {
        /// Calls that run side by side stand close together, and a full search would make each
        /// new call cost as much as the transcript is long.
        const NEARBY: usize = 256;
        tool.values().try_for_each(check_nesting)?;
        let is_open_call = |block: &&Block| match &block.content {
            Content::Tool(open) => open.name == tool.name && open.status.is_open(),
            _ => false,
        };
        let earlier = self.ledger.slots.get(&target.slot).and_then(|slot| match &target.id {
            Some(id) => slot.get(id),
            None => slot.blocks().rev().take(NEARBY).find(is_open_call),
        });
        if let Some(Block { id, content: Content::Tool(earlier), depends_on, .. }) = earlier {
            target.id = Some(id.clone());
            target.missing.clone_from(depends_on);
            tool.args = tool.args.or_else(|| earlier.args.clone());
        }
        self.insert(target, Content::Tool(tool), None)
    }

    fn block(&mut self, target: Target, content: Content) -> Result<Arc<Block>, Fault> {
        let id = target.id.unwrap_or_else(|| self.new_id("block", &target.slot));
        let content = match content {
            Content::Html(source) => self.start_html(&target.slot, &id, &source)?,
            content => content,
        };
        let state = match &content {
            Content::Image(_) => Progress::Done,
            Content::Tool(tool) if !tool.status.is_open() => Progress::Done,
            Content::Component(component) if !component.loading => Progress::Done,
            _ => Progress::Open,
        };
        Ok(Block { state, depends_on: target.missing, ..Block::new(id, content, target.by) }.into())
    }

    /// Text that a new block is about to follow shows as finished from then on.
    fn pause_last_before(&mut self, slot: &SlotName, op: &Op) {
        let (Op::Append { block, .. } | Op::Insert { block, position: None }) = op else { return };
        if let Some(last) = self.last(slot)
            && last.id != block.id
            && last.state.is_open()
            && last.content.text().is_some()
            && self.ledger.block(slot, &block.id).is_none()
        {
            self.edit(slot, Op::Mark { id: last.id.clone(), state: Progress::Paused });
        }
    }

    fn last(&self, slot: &SlotName) -> Option<&Block> {
        self.ledger.slots.get(slot)?.blocks().next_back()
    }
}
