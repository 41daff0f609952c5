//! The short way for a token that follows a token.
//!
//! When a write has appended text, and nothing has happened to the stream since, the same write with
//! other text would pass the same checks and make the same op. Most writes are like that.

use super::{Ledger, Producer};
use crate::{
    Block, Content, Edit, Id, Op, SlotName,
    push::{Change, Payload, Write},
};

/// Where the last write went.
pub(super) struct Sequel {
    run: Id,
    slot: SlotName,
    /// Whether the write named its block.
    is_named: bool,
    is_markdown: bool,
    block: Id,
}

/// The slot and the text of a write that may have a sequel, and whether that is Markdown.
fn token(payload: &Payload) -> Option<(&Write, &SlotName, &str, bool)> {
    let Payload::Write(write) = payload else { return None };
    let slot = write.slot.as_ref().filter(|_| write.depends_on.is_empty())?;
    match &write.change {
        Change::Append(Content::Plain(text)) => Some((write, slot, text, false)),
        Change::Append(Content::Markdown(text)) => Some((write, slot, text, true)),
        _ => None,
    }
}

impl Ledger {
    /// Gives what makes a sequel of this payload, once it is known which block that went to.
    pub(super) fn sequel_to(
        &self,
        producer: &Producer,
        payload: &Payload,
    ) -> Option<impl FnOnce(Id) -> Sequel + use<>> {
        let (write, slot, _, is_markdown) = token(payload)?;
        let run = producer.run.clone().filter(|run| self.run(run).is_some_and(|it| !it.outside))?;
        let (slot, is_named) = (slot.clone(), write.id.is_some());
        let is_plain = self.waiting.is_empty() && !self.rules.slot_checks.contains_key(&slot);
        is_plain.then_some(move |block| Sequel { run, slot, is_named, is_markdown, block })
    }

    /// Applies a payload if it is the sequel, and gives its block. Otherwise it hands it back.
    pub(super) fn continue_with(
        &mut self,
        producer: &Producer,
        payload: Payload,
    ) -> Result<Id, Payload> {
        let follows = |sequel: &mut Sequel| {
            token(&payload).is_some_and(|(write, slot, text, is_markdown)| {
                producer.run.as_ref() == Some(&sequel.run)
                    && (slot, is_markdown) == (&sequel.slot, sequel.is_markdown)
                    && write.id.as_ref() == sequel.is_named.then_some(&sequel.block)
                    && producer.may_write(slot.domain())
                    && self.bytes + text.len() <= self.rules.limits.stream_bytes
            })
        };
        let Some(sequel) = self.sequel.take_if(follows) else { return Err(payload) };
        let id = sequel.block.clone();
        if let Payload::Write(write) = payload
            && let Change::Append(content) = write.change
        {
            let block = Block::new(id.clone(), content, sequel.run.clone()).into();
            let edit = Edit { slot: sequel.slot.clone(), op: Op::Append { block, keep: None } };
            self.apply(&edit);
            self.log(edit);
        }
        self.sequel = Some(sequel);
        Ok(id)
    }
}
