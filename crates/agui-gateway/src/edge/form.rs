//! Checks schemas, and gives the verdict on what users submit.

use std::sync::Arc;

use agui_content::{Problem, Schema};
use agui_protocol::{
    Action, Code, Content, Fault,
    form::Form,
    ledger::Ledger,
    push::{Change, Payload},
};

use crate::stream::Stream;

/// The most problems that a refusal lists.
const MOST_LISTED: usize = 10;

/// Checks what an agent sends, whether it runs in this process or pushes over HTTP.
pub(crate) fn check_payload(payload: &Payload) -> Result<(), Fault> {
    let Payload::Write(write) = payload else { return Ok(()) };
    match &write.change {
        Change::Append(Content::Form(form))
        | Change::Replace(Content::Form(form))
        | Change::Insert(Content::Form(form), _)
            if !form.schema.is_null() =>
        {
            compile(form).map(drop)
        }
        _ => Ok(()),
    }
}

/// The open form that an action was checked against, if it was for one.
pub(crate) struct Checked(Option<Arc<Form>>);

pub(crate) fn check_action(stream: &Stream, action: &Action) -> Result<Checked, Fault> {
    let form = target(&stream.lock()?.ledger, action).cloned();
    if let (Some(form), Action::Event { data, .. }) = (&form, action) {
        refuse("data", &compile(form)?.problems(data))?;
    }
    Ok(Checked(form))
}

impl Checked {
    /// Makes sure that the agent has not changed the schema since the check, which took no lock.
    pub fn confirm(&self, ledger: &Ledger, action: &Action) -> Result<(), Fault> {
        match (target(ledger, action), &self.0) {
            (None, _) => Ok(()),
            (Some(now), Some(then)) if Arc::ptr_eq(now, then) || now.schema == then.schema => {
                Ok(())
            }
            _ => Err(Code::Unavailable.because("the form has just changed; submit it again")),
        }
    }
}

fn target<'a>(ledger: &'a Ledger, action: &Action) -> Option<&'a Arc<Form>> {
    let Action::Event { name, slot, block_id, .. } = action else { return None };
    let block = ledger.slots().get(slot)?.get(block_id)?;
    let Content::Form(form) = &block.content else { return None };
    (name == "submit" && block.state.is_open() && block.is_shown()).then_some(form)
}

fn compile(form: &Form) -> Result<Schema, Fault> {
    Schema::compile(&form.schema).map_err(|problem| fault("content", &problem))
}

/// Fails on the first problem, in the field `name`, and lists the others.
pub(crate) fn refuse(name: &str, problems: &[Problem]) -> Result<(), Fault> {
    let [first, others @ ..] = problems else { return Ok(()) };
    let mut refusal = fault(name, first);
    for other in others.iter().take(MOST_LISTED - 1) {
        refusal.message.extend(["; ", &fault(name, other).message]);
    }
    Err(refusal)
}

fn fault(name: &str, problem: &Problem) -> Fault {
    let code = if problem.keyword == "limit" { Code::TooLarge } else { Code::Invalid };
    code.because(&problem.message).in_field([name, &problem.pointer].concat())
}
