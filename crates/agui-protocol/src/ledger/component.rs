//! Mounts and updates components. One that the catalog refuses affects its own block only.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Producer, transaction::Transaction, write::Target};
use crate::{
    Block, Code, Component, Content, Fault, Op, SlotName,
    fault::quote,
    limits::check_nesting,
    push::{Change, Write},
};

/// Judges a component, given what it was before.
pub type CheckComponent = Box<dyn Fn(Option<&Component>, &Component) -> Verdict + Send + Sync>;

/// What the catalog says of a component.
#[derive(Debug)]
pub enum Verdict {
    /// It may show.
    Sound,
    /// The gateway does not know it. It shows on a page that does, and the agent is told.
    Unknown(Fault),
    /// It must not show.
    Unfit(Fault),
}

impl Transaction<'_> {
    /// The slot of the component that a write with no slot is meant for, if that is there already.
    pub(super) fn home_of(&self, producer: &Producer, write: &Write) -> Option<SlotName> {
        let is_meant = |block: &Block| match write.change {
            Change::Mount(_) | Change::Update { .. } | Change::Unmount => {
                matches!(block.content, Content::Component(_))
            }
            _ => false,
        };
        let id = write.id.as_ref()?;
        let mut slots = self.ledger.slots.iter().rev();
        let home = slots.find(|(name, slot)| {
            slot.get(id).is_some_and(is_meant) && producer.may_write(name.domain())
        });
        home.map(|(name, _)| name.clone())
    }

    pub(super) fn mount(
        &mut self,
        target: Target,
        mut new: Component,
    ) -> Result<Option<Op>, Fault> {
        check_nesting(&new.props).map_err(|fault| fault.in_field("props"))?;
        if let Some(props) = new.props.as_object_mut() {
            props.retain(|_, value| !value.is_null());
        }
        let old = self.mounted(&target).filter(|old| old.kind == new.kind && !old.refused);
        if old == Some(&new) && !new.loading {
            return Ok(None);
        }
        let has_predecessor = old.is_some_and(|old| !old.loading);
        match (self.ledger.rules.check_component)(old, &new) {
            Verdict::Sound => {}
            Verdict::Unknown(fault) => self.complain_of(&target, fault),
            Verdict::Unfit(fault) => {
                self.complain_of(&target, fault);
                if has_predecessor {
                    return Ok(None);
                }
                new = Component { kind: new.kind, refused: true, ..Component::default() };
            }
        }
        self.put_component(target, new)
    }

    /// An update that is refused leaves the component as it was.
    pub(super) fn update(
        &mut self,
        target: Target,
        mut props: Map<String, Value>,
        actions: Option<Vec<String>>,
        loading: bool,
    ) -> Result<Option<Op>, Fault> {
        props.values().try_for_each(check_nesting).map_err(|fault| fault.in_field("props"))?;
        let Some(old) = self.mounted(&target).filter(|old| !old.refused) else {
            self.complain_of(&target, Code::NotFound.because("not mounted; mount it first"));
            return Ok(None);
        };
        props.retain(|name, value| old.props[name] != *value);
        let actions = actions.unwrap_or_else(|| old.actions.clone());
        let only_props_differ = actions == old.actions && !old.loading && !loading;
        if props.is_empty() && only_props_differ {
            return Ok(None);
        }
        let new = Component { actions, loading, ..old.merged(&props) };
        if let Verdict::Unfit(fault) = (self.ledger.rules.check_component)(Some(old), &new) {
            self.complain_of(&target, fault);
            return Ok(None);
        }
        match target.id {
            Some(id) if only_props_differ => Ok(Some(Op::Update { id, props: Arc::new(props) })),
            _ => self.put_component(target, new),
        }
    }

    fn put_component(&mut self, mut target: Target, new: Component) -> Result<Option<Op>, Fault> {
        let earlier = target.id.as_ref().and_then(|id| self.ledger.block(&target.slot, id));
        if let Some(earlier) = earlier.filter(|_| target.missing.is_empty()) {
            target.missing.clone_from(&earlier.depends_on);
        }
        self.insert(target, Content::Component(new.into()), None).map(Some)
    }

    fn mounted(&self, target: &Target) -> Option<&Component> {
        match &self.ledger.block(&target.slot, target.id.as_ref()?)?.content {
            Content::Component(component) => Some(component),
            _ => None,
        }
    }

    fn complain_of(&mut self, target: &Target, mut fault: Fault) {
        let id = quote(target.id.as_deref().unwrap_or_default());
        fault.message = format!("the component {id}: {}", fault.message);
        self.complain(fault);
    }
}
