//! Starts and ends runs.

use super::{Commit, Ledger, commit::Note, transaction::Transaction};
use crate::{
    Block, Code, Content, Event, Fault, Id, Millis, Notice, Op, Progress, Run, RunStatus, SlotName,
    Tool, ToolStatus, fault::quote,
};

/// Says whether an agent pushes over HTTP, or refuses its name.
pub(super) type IsOutside<'a> = &'a dyn Fn(&str) -> Result<bool, Fault>;

impl Ledger {
    /// Ends a run, unless it has ended already.
    pub fn end(&mut self, now: Millis, run: &Id, status: RunStatus) {
        self.amend(now, |batch| batch.end_run(run, status));
    }

    /// The run with this id, while the control slot holds it.
    pub fn run(&self, id: &str) -> Option<&Run> {
        self.runs().map(|(_, run)| run).find(|run| *run.id == *id)
    }

    /// Whether the run with this id is going.
    pub fn is_running(&self, id: &str) -> bool {
        self.run(id).is_some_and(Run::is_running)
    }

    /// The run that an agent has going for a prompt.
    pub fn running(&self, agent: &str) -> Option<&Run> {
        match &self.block(&SlotName::runs(), agent)?.content {
            Content::Run(run) if run.is_running() => Some(run),
            _ => None,
        }
    }

    fn runs_where(&self, wanted: impl Fn(&Run) -> bool) -> Vec<Run> {
        self.runs().map(|(_, run)| run).filter(|run| wanted(run)).cloned().collect()
    }
}

impl Commit {
    /// The runs that it starts or ends.
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.edits().iter().filter_map(|edit| match &edit.op.block()?.content {
            Content::Run(run) => Some(run),
            _ => None,
        })
    }

    /// The runs that it starts.
    pub fn started(&self) -> impl Iterator<Item = &Run> {
        self.runs().filter(|run| run.is_running())
    }
}

impl Transaction<'_> {
    pub(super) fn prompt(
        &mut self,
        agent: &Id,
        text: &str,
        is_outside: IsOutside,
    ) -> Result<Id, Fault> {
        let transcript = SlotName::transcript(agent).map_err(|fault| fault.in_field("agent"))?;
        let outside = is_outside(agent)?;
        if text.trim().is_empty() {
            return Err(Code::Invalid.because("empty; write a question").in_field("text"));
        }
        // A form sends its line breaks as CRLF.
        let text = text.replace("\r\n", "\n");
        let run = self.start_prompt_run(agent, text.clone(), outside);
        let block =
            Block::new(self.new_id("prompt", &transcript), Content::Prompt(text), run.clone());
        self.edit(&transcript, Op::put(Block { state: Progress::Done, ..block }));
        self.check_limits().map(|()| run)
    }

    pub(super) fn retry(&mut self, id: &Id, is_outside: IsOutside) -> Result<Id, Fault> {
        let ended_early =
            |run: &&Run| !matches!(run.status, RunStatus::Running | RunStatus::Completed);
        let Some(Run { agent, event, .. }) = self.ledger.run(id).filter(ended_early).cloned()
        else {
            let only = "only an agent's latest run can be, if it ended early";
            return Err(
                Code::Conflict.because(format!("the run {} cannot be retried; {only}", quote(id)))
            );
        };
        let outside = is_outside(&agent)?;
        let asked = self.ledger.events.iter().rev().find_map(|event| match event {
            Event::Prompt { run, text, .. } if run == id => Some(text.clone()),
            _ => None,
        });
        let run = match event {
            Some(event) => self.start_event_run(&agent, event),
            None => self.start_prompt_run(&agent, asked.unwrap_or_default(), outside),
        };
        self.check_limits().map(|()| run)
    }

    pub(super) fn stop(&mut self, only: Option<&Id>) {
        let is_meant = |run: &Run| run.is_running() && only.is_none_or(|only| *only == run.agent);
        for run in self.ledger.runs_where(is_meant) {
            self.end_run(&run.id, RunStatus::Stopped);
            if run.outside {
                self.note(Note::Fence { agent: run.agent, up: true });
            }
        }
    }

    pub(super) fn is_fenced(&self, agent: &str) -> bool {
        self.ledger.fences.contains_key(agent) && self.lifted.iter().all(|it| **it != *agent)
    }

    pub(super) fn lift_fence(&mut self, agent: &Id) {
        if self.is_fenced(agent) {
            self.lifted.push(agent.clone());
            self.note(Note::Fence { agent: agent.clone(), up: false });
        }
    }

    /// A prompt's run takes the place of the one before it.
    fn start_prompt_run(&mut self, agent: &Id, text: String, outside: bool) -> Id {
        for run in self.ledger.runs_where(|run| run.agent == *agent && run.event.is_none()) {
            self.end_run(&run.id, RunStatus::Stopped);
            self.withdraw_retry(&run);
        }
        let id = self.start_run(agent, outside, None);
        self.lift_fence(agent);
        if outside {
            self.ledger.heard(&id, self.now);
        }
        self.tell(Event::Prompt { agent: agent.clone(), run: id.clone(), text });
        id
    }

    /// An event's run stands beside the others, since a click must not cut an answer short.
    pub(super) fn start_event_run(&mut self, agent: &Id, event: usize) -> Id {
        let is_past = |run: &Run| run.agent == *agent && run.event.is_some() && !run.is_running();
        for run in self.ledger.runs_where(is_past) {
            self.withdraw_retry(&run);
            self.edit(&SlotName::runs(), Op::Delete { id: Some(block_id(&run)) });
        }
        self.start_run(agent, false, Some(event))
    }

    fn start_run(&mut self, agent: &Id, outside: bool, event: Option<usize>) -> Id {
        let id = self.new_id("run", &SlotName::runs());
        let status = RunStatus::Running;
        self.set_run(Run { id: id.clone(), agent: agent.clone(), status, outside, event });
        id
    }

    fn withdraw_retry(&mut self, run: &Run) {
        let id = notice_id(&run.id);
        if let Ok(transcript) = SlotName::transcript(&run.agent)
            && self.ledger.block(&transcript, &id).is_some()
        {
            self.edit(&transcript, Op::Mark { id, state: Progress::Done });
        }
    }

    pub(super) fn end_run(&mut self, id: &Id, status: RunStatus) {
        let Some(run) = self.ledger.run(id).filter(|run| run.is_running()).cloned() else { return };
        self.close_blocks(id, status);
        if status != RunStatus::Completed
            && let Ok(transcript) = SlotName::transcript(&run.agent)
        {
            let notice = Content::Notice(Notice { run: id.clone(), status });
            self.edit(&transcript, Op::put(Block::new(notice_id(id), notice, id.clone())));
        }
        if matches!(status, RunStatus::Stopped | RunStatus::Interrupted) {
            self.tell(Event::Stop { agent: run.agent.clone(), run: id.clone() });
        }
        self.set_run(Run { status, ..run });
    }

    /// An event's run that gives way to a prompt offers no retry, like a prompt's that does.
    pub(super) fn end_own_run(&mut self, id: &Id, status: RunStatus) {
        let Some(run) = self.ledger.run(id).filter(|run| run.is_running()).cloned() else { return };
        self.end_run(id, status);
        if status == RunStatus::Stopped && self.ledger.running(&run.agent).is_some() {
            self.withdraw_retry(&run);
        }
    }

    /// Leaves no spinner or half-written block of a writer that has finished.
    pub(super) fn close_blocks(&mut self, by: &Id, status: RunStatus) {
        let completed = status == RunStatus::Completed;
        self.report_waiting(by);
        if completed {
            self.report_surfaces(by);
        }
        self.edit_unfinished(by, |block| match &block.content {
            Content::Tool(tool) if status == RunStatus::Stopped => {
                Some(end_tool(block, tool, ToolStatus::Stopped))
            }
            Content::Tool(tool) => Some(end_tool(block, tool, ToolStatus::Failed)),
            // An agent may end its turn with a question, and get the answer as an event.
            content if content.asks() && completed => None,
            _ => {
                let whole = completed || !block.state.is_open();
                let state = if whole { Progress::Done } else { Progress::Stopped };
                Some(Op::Mark { id: block.id.clone(), state })
            }
        });
    }

    pub(super) fn edit_unfinished(&mut self, by: &Id, op: impl Fn(&Block) -> Option<Op>) {
        let unfinished = self.ledger.unfinished().filter(|(_, block)| block.by == *by);
        let edits: Vec<_> =
            unfinished.filter_map(|(slot, block)| Some((slot.clone(), op(block)?))).collect();
        edits.into_iter().for_each(|(slot, op)| self.edit(&slot, op));
    }

    fn set_run(&mut self, run: Run) {
        let block = Block::new(block_id(&run), Content::Run(run.clone()), run.id);
        self.edit(&SlotName::runs(), Op::put(Block { state: Progress::Done, ..block }));
    }
}

pub(super) fn end_tool(block: &Block, tool: &Tool, status: ToolStatus) -> Op {
    let content = Content::Tool(Tool { status, ..tool.clone() });
    Op::put(Block { content, state: Progress::Done, ..block.clone() })
}

/// The id of a run's block in the control slot.
fn block_id(run: &Run) -> Id {
    match run.event {
        Some(_) => [&*run.agent, ":", &run.id].concat().into(),
        None => run.agent.clone(),
    }
}

fn notice_id(run: &str) -> Id {
    [run, "-end"].concat().into()
}
