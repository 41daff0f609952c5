//! Lets a form continue the one that is there, and holds slots to their declared schemas.

use std::{collections::HashMap, sync::Arc};

use serde_json::Value;

use super::{transaction::Transaction, write::Target};
use crate::{Block, Content, Fault, Op, Slot, SlotName, Snapshot, push::Change};

/// For each slot that has a declared schema, what checks a [value](Content::declared_value).
pub type SlotChecks = HashMap<SlotName, Box<dyn Fn(&Value) -> Result<(), Fault> + Send + Sync>>;

impl Transaction<'_> {
    /// Checks a block, as `op` would leave it, against its slot's declared schema.
    pub(super) fn admit(&self, slot: &SlotName, op: &Op) -> Result<(), Fault> {
        let (Some(check), Some(id)) = (self.ledger.rules.slot_checks.get(slot), op.id()) else {
            return Ok(());
        };
        let blocks = Vec::from_iter(self.ledger.block(slot, id).cloned().map(Arc::new));
        let mut trial = Slot::from(Snapshot { seq: 1, blocks });
        trial.apply(op);
        trial.get(id).and_then(|block| block.content.declared_value()).iter().try_for_each(check)
    }

    /// With no id, a rejection is for the slot's last form, and a replacement takes the id of the
    /// last open one, so that what the user has typed there stays.
    pub(super) fn continue_form(
        &self,
        target: &mut Target,
        change: &mut Change,
    ) -> Result<(), Fault> {
        let replaces = matches!(change, Change::Replace(_));
        let (Change::Append(Content::Form(form))
        | Change::Replace(Content::Form(form))
        | Change::Insert(Content::Form(form), _)) = change
        else {
            return Ok(());
        };
        let rejects = !form.errors.is_null() && (replaces || form.schema.is_null());
        let is_meant = |block: &&Block| {
            matches!(block.content, Content::Form(_)) && (rejects || block.state.is_open())
        };
        let slot = self.ledger.slots.get(&target.slot);
        let block = slot.and_then(|slot| match &target.id {
            Some(id) => slot.get(id),
            None if replaces || rejects => slot.blocks().rev().find(is_meant),
            None => None,
        });
        let earlier = block.and_then(|block| match &block.content {
            Content::Form(earlier) => Some((&**earlier, block.state)),
            _ => None,
        });
        target.id = block.map(|block| block.id.clone()).or(target.id.take());
        Arc::make_mut(form).follow(earlier)
    }
}
