//! Takes what users do, and hands their events to agents.

use serde_json::{Value, json};

use super::{Ledger, Receipt, commit::Note, transaction::Transaction};
use crate::{
    Action, Block, Code, Content, Event, Fault, Id, Millis, Op, Progress, Question, SlotName,
    fault::quote, limits::check_nesting, name::check_id,
};

impl Ledger {
    /// Applies what a user did, once for each `key`. `is_outside` says whether an agent pushes over
    /// HTTP, or refuses its name.
    ///
    /// # Errors
    /// If the stream does not offer the action, or is full.
    pub fn input(
        &mut self,
        now: Millis,
        key: Option<&str>,
        action: Action,
        is_outside: impl Fn(&str) -> Result<bool, Fault>,
    ) -> Result<Receipt, Fault> {
        key.iter().try_for_each(|key| check_id(key, "key"))?;
        self.once(now, key.map(Into::into), |ledger| {
            let run = ledger.transact(now, |batch| match action {
                Action::Prompt { text, agent } => {
                    batch.prompt(&agent, &text, &is_outside).map(Some)
                }
                Action::Retry { run } => batch.retry(&run, &is_outside).map(Some),
                Action::Stop { agent } => {
                    batch.stop(agent.as_ref());
                    Ok(None)
                }
                Action::Event { name, slot, block_id, data } => {
                    batch.event(name, slot, block_id, data).map(|()| None)
                }
            })?;
            Ok(Receipt { run, ..Receipt::default() })
        })
    }

    /// Offers each stored event on a block, with its id, to `route`, and starts a run for it if that
    /// names an agent. An event is offered again after a crash, unless its hand-over was stored.
    pub fn deliver(&mut self, now: Millis, mut route: impl FnMut(usize, &Event) -> Option<Id>) {
        let events = (1..).zip(self.events()).skip(self.events_delivered);
        let on_blocks = events.filter(|(_, event)| matches!(event, Event::Event { .. }));
        let routes: Vec<_> = on_blocks.map(|(id, event)| (id, route(id, event))).collect();
        self.events_delivered = self.events_stored;
        for (id, agent) in routes {
            self.amend(now, |batch| {
                agent.iter().for_each(|agent| drop(batch.start_event_run(agent, id)));
                batch.note(Note::Delivered { through: id });
            });
        }
    }
}

impl Transaction<'_> {
    fn event(&mut self, name: String, slot: SlotName, id: Id, data: Value) -> Result<(), Fault> {
        check_nesting(&data).map_err(|fault| fault.in_field("data"))?;
        let not_offered = || {
            let (name, id) = (quote(&name), quote(&id));
            Code::Forbidden.because(format!("no block {id} in `{slot}` offers the action {name}"))
        };
        let block = self.ledger.block(&slot, &id).filter(|block| block.is_shown());
        let block = block.ok_or_else(not_offered)?;
        if block.content.asks() && name == "submit" && !block.state.is_open() {
            return Err(Code::Conflict.because("the question is closed; it takes no other answer"));
        }
        let by = block.by.clone();
        let (op, data) = match &block.content {
            Content::Question(question) if name == "submit" => answer(block, question, &data)?,
            Content::Form(form) if name == "submit" => form.submit(block, data)?,
            Content::Component(component) if component.actions.contains(&name) => (None, data),
            Content::Surface(_) => {
                let message = self.surface_event(&slot, &id, &name, &data);
                let Some(message) = message.ok_or_else(not_offered)? else { return Ok(()) };
                (None, message)
            }
            _ => return Err(not_offered()),
        };
        // The agent gets a whole lease to act on an answer, however long the user took.
        if self.ledger.silences.contains_key(&by) {
            self.ledger.heard(&by, self.now);
        }
        op.into_iter().for_each(|op| self.edit(&slot, op));
        self.tell(Event::Event { name, slot, block_id: id, data });
        self.check_limits()
    }
}

/// Gives the op that shows the answer, and the data for the agent.
fn answer(block: &Block, question: &Question, data: &Value) -> Result<(Option<Op>, Value), Fault> {
    let approved = data["approved"].as_bool().ok_or_else(|| {
        Code::Invalid.because("missing; give true or false").in_field("data.approved")
    })?;
    let content = Content::Question(Question { approved: Some(approved), ..question.clone() });
    let op = Op::put(Block { content, state: Progress::Done, ..block.clone() });
    Ok((Some(op), json!({ "approved": approved })))
}
