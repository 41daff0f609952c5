//! Starts and ends runs, and takes what users do.

use serde_json::{Value, json};

use super::{Ledger, Receipt, commit::Note, transaction::Transaction};
use crate::{
    Action, Block, Code, Content, Event, Fault, Id, Millis, Notice, Op, Progress, Question, Run,
    RunStatus, SlotName, Tool, ToolStatus, fault::quote, name::check_id,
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
                Action::Prompt { text, agent } => batch.prompt(&agent, &text, is_outside).map(Some),
                Action::Retry { run } => batch.retry(&run, is_outside).map(Some),
                Action::Stop { agent } => {
                    batch.stop(agent.as_ref());
                    Ok(None)
                }
                Action::Event { name, slot, block_id, data } => {
                    batch.answer(name, slot, block_id, &data).map(|()| None)
                }
            })?;
            Ok(Receipt { run, ..Receipt::default() })
        })
    }

    /// Ends a run, unless it has ended already.
    pub fn end(&mut self, now: Millis, run: &Id, status: RunStatus) {
        let agent = self.runs().find(|(_, it)| it.id == *run).map(|(agent, _)| agent.clone());
        agent.iter().for_each(|agent| self.amend(now, |batch| batch.end_run(agent, status)));
    }

    /// The run that an agent has going.
    pub fn running(&self, agent: &str) -> Option<&Run> {
        self.latest_run(agent).filter(|run| run.status == RunStatus::Running)
    }

    fn latest_run(&self, agent: &str) -> Option<&Run> {
        self.runs().find(|(name, _)| ***name == *agent).map(|(_, run)| run)
    }
}

impl Transaction<'_> {
    fn prompt(
        &mut self,
        agent: &Id,
        text: &str,
        is_outside: impl Fn(&str) -> Result<bool, Fault>,
    ) -> Result<Id, Fault> {
        let transcript = SlotName::transcript(agent).map_err(|fault| fault.in_field("agent"))?;
        let outside = is_outside(agent)?;
        if text.trim().is_empty() {
            return Err(Code::Invalid.because("empty; write a question").in_field("text"));
        }
        // A form sends its line breaks as CRLF.
        let text = text.replace("\r\n", "\n");
        let run = self.start_run(agent, &transcript, text.clone(), outside);
        let block =
            Block::new(self.new_id("prompt", &transcript), Content::Prompt(text), run.clone());
        self.edit(&transcript, Op::put(Block { state: Progress::Done, ..block }));
        self.check_limits().map(|()| run)
    }

    fn retry(
        &mut self,
        run: &Id,
        is_outside: impl Fn(&str) -> Result<bool, Fault>,
    ) -> Result<Id, Fault> {
        let asked = self.ledger.events.iter().rev().find_map(|event| match event {
            Event::Prompt { agent, run: id, text } if id == run => {
                Some((agent.clone(), text.clone()))
            }
            _ => None,
        });
        let is_offered = |(agent, _): &(Id, String)| {
            let ended_early = |status| !matches!(status, RunStatus::Running | RunStatus::Completed);
            self.ledger.latest_run(agent).is_some_and(|it| it.id == *run && ended_early(it.status))
        };
        let (agent, text) = asked.filter(is_offered).ok_or_else(|| {
            let only = "only an agent's latest run can be, if it ended early";
            Code::Conflict.because(format!("the run {} cannot be retried; {only}", quote(run)))
        })?;
        let run = self.start_run(&agent, &SlotName::transcript(&agent)?, text, is_outside(&agent)?);
        self.check_limits().map(|()| run)
    }

    fn start_run(&mut self, agent: &Id, transcript: &SlotName, text: String, outside: bool) -> Id {
        self.end_run(agent, RunStatus::Stopped);
        let notice = self.ledger.latest_run(agent).map(|run| notice_id(&run.id));
        if let Some(id) = notice.filter(|id| self.ledger.block(transcript, id).is_some()) {
            self.edit(transcript, Op::Mark { id, state: Progress::Done });
        }
        let id = self.new_id("run", transcript);
        self.set_run(agent, Run { id: id.clone(), status: RunStatus::Running, outside });
        self.lift_fence(agent);
        if outside {
            self.ledger.heard(&id, self.now);
        }
        self.tell(Event::Prompt { agent: agent.clone(), run: id.clone(), text });
        id
    }

    fn stop(&mut self, only: Option<&Id>) {
        let running = self.ledger.runs().filter(|(agent, run)| {
            run.status == RunStatus::Running && only.is_none_or(|only| only == *agent)
        });
        for (agent, outside) in
            running.map(|(agent, run)| (agent.clone(), run.outside)).collect::<Vec<_>>()
        {
            self.end_run(&agent, RunStatus::Stopped);
            if outside {
                self.note(Note::Fence { agent, up: true });
            }
        }
    }

    pub(super) fn lift_fence(&mut self, agent: &Id) {
        if self.ledger.fences.contains_key(agent) {
            self.note(Note::Fence { agent: agent.clone(), up: false });
        }
    }

    fn answer(&mut self, name: String, slot: SlotName, id: Id, data: &Value) -> Result<(), Fault> {
        let block =
            self.ledger.block(&slot, &id).filter(|block| block.is_shown() && name == "submit");
        let Some(block @ Block { content: Content::Question(question), .. }) = block else {
            let (name, id) = (quote(&name), quote(&id));
            let message = format!("no block {id} in `{slot}` offers the action {name}");
            return Err(Code::Forbidden.because(message));
        };
        if !block.state.is_open() {
            return Err(Code::Conflict.because("the question is closed; it takes no other answer"));
        }
        let approved = data["approved"].as_bool().ok_or_else(|| {
            Code::Invalid.because("missing; give true or false").in_field("data.approved")
        })?;
        let content = Content::Question(Question { approved: Some(approved), ..question.clone() });
        let block = Block { content, state: Progress::Done, ..block.clone() };
        // The agent gets a whole lease to act on the answer, however long the user took.
        if self.ledger.silences.contains_key(&block.by) {
            self.ledger.heard(&block.by, self.now);
        }
        self.edit(&slot, Op::put(block));
        self.tell(Event::Event { name, slot, block_id: id, data: json!({ "approved": approved }) });
        Ok(())
    }

    pub(super) fn end_run(&mut self, agent: &Id, status: RunStatus) {
        let Some(run) = self.ledger.running(agent).cloned() else { return };
        self.close_blocks(&run.id, status, run.outside);
        if status != RunStatus::Completed
            && let Ok(transcript) = SlotName::transcript(agent)
        {
            let notice = Content::Notice(Notice { run: run.id.clone(), status });
            self.edit(&transcript, Op::put(Block::new(notice_id(&run.id), notice, run.id.clone())));
        }
        if matches!(status, RunStatus::Stopped | RunStatus::Interrupted) {
            self.tell(Event::Stop { agent: agent.clone(), run: run.id.clone() });
        }
        self.set_run(agent, Run { status, ..run });
    }

    /// Leaves no spinner or half-written block of a writer that has finished.
    pub(super) fn close_blocks(&mut self, by: &Id, status: RunStatus, outside: bool) {
        let completed = status == RunStatus::Completed;
        self.report_waiting(by);
        self.edit_unfinished(by, |block| match &block.content {
            Content::Tool(tool) if status == RunStatus::Stopped => {
                Some(end_tool(block, tool, ToolStatus::Stopped))
            }
            Content::Tool(tool) => Some(end_tool(block, tool, ToolStatus::Failed)),
            // An outside agent may end its turn with a question, and read the answer later.
            Content::Question(_) if completed && outside => None,
            _ => {
                let whole = block.content.text().is_some() && (completed || !block.state.is_open());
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

    fn set_run(&mut self, agent: &Id, run: Run) {
        let block = Block::new(agent.clone(), Content::Run(run.clone()), run.id);
        self.edit(&SlotName::runs(), Op::put(Block { state: Progress::Done, ..block }));
    }
}

pub(super) fn end_tool(block: &Block, tool: &Tool, status: ToolStatus) -> Op {
    let content = Content::Tool(Tool { status, ..tool.clone() });
    Op::put(Block { content, state: Progress::Done, ..block.clone() })
}

fn notice_id(run: &str) -> Id {
    [run, "-end"].concat().into()
}
