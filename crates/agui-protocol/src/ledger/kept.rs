//! What an agent in the gateway's process keeps in a stream, out of viewers' sight.

use serde_json::{Map, Value};

use super::{Ledger, Producer, commit::Note};
use crate::{
    Fault, Id, Millis, Op, Progress, SlotName,
    block::json_bytes,
    limits::check_nesting,
    name::check_id,
    push::{Change, Payload, Write},
};

impl Ledger {
    /// What an agent has kept, by key.
    pub fn kept(&self, agent: &str) -> Option<&Map<String, Value>> {
        self.kept.get(agent)
    }

    /// Keeps a value for the producer's agent, or forgets the key if the value is null.
    ///
    /// # Errors
    /// If the producer's run has ended, or the value is past a limit.
    pub fn keep(
        &mut self,
        now: Millis,
        producer: &Producer,
        key: &str,
        value: Value,
    ) -> Result<(), Fault> {
        check_id(key, "key")?;
        check_nesting(&value)?;
        self.transact(now, |batch| {
            let agent = batch.author(producer, producer.run.as_ref(), &Payload::Alive)?.agent;
            let old = batch.ledger.kept(&agent).and_then(|kept| kept.get(key));
            if *old.unwrap_or(&Value::Null) == value {
                return Ok(());
            }
            let is_forgetting = value.is_null();
            batch.note(Note::Kept { agent, key: key.into(), value });
            if is_forgetting { Ok(()) } else { batch.check_limits() }
        })
    }

    /// Closes a question or a form that is open, so that it shows as not answered.
    ///
    /// # Errors
    /// If the producer's run has ended, or the slot is not its own.
    pub fn withdraw(
        &mut self,
        now: Millis,
        producer: &Producer,
        slot: &SlotName,
        id: &Id,
    ) -> Result<(), Fault> {
        let (change, depends_on) = (Change::Delete, Vec::new());
        let write = Write { slot: Some(slot.clone()), id: Some(id.clone()), change, depends_on };
        self.transact(now, |batch| {
            batch.author(producer, producer.run.as_ref(), &Payload::Write(write.into()))?;
            if batch
                .ledger
                .block(slot, id)
                .is_some_and(|it| it.content.asks() && it.state.is_open())
            {
                batch.edit(slot, Op::Mark { id: id.clone(), state: Progress::Stopped });
            }
            Ok(())
        })
    }

    pub(super) fn note_kept(&mut self, agent: &Id, key: &str, value: &Value) {
        let kept = self.kept.entry(agent.clone()).or_default();
        let old = match value {
            Value::Null => kept.swap_remove(key),
            _ => kept.insert(key.into(), value.clone()),
        };
        self.bytes += bytes(key, value);
        self.bytes -= old.map_or(0, |old| bytes(key, &old));
    }
}

pub(super) fn bytes(key: &str, value: &Value) -> usize {
    if value.is_null() { 0 } else { key.len() + json_bytes(value) }
}
