//! Who may write what, and on behalf of which run.

use serde::{Deserialize, Serialize};

use super::{Ledger, Receipt, commit::Note, transaction::Transaction};
use crate::{
    Code, DEFAULT_AGENT, Event, Fault, Id, Millis, RunStatus, SlotName,
    fault::quote,
    name::check_id,
    push::{Line, Payload},
};

/// A source of frames: an agent in the gateway's process, or one that pushes over HTTP.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Producer {
    /// Keeps its numbering and its idempotency keys apart from other producers'.
    pub name: Id,
    /// The agent that it speaks for, when it names no run.
    pub agent: Id,
    /// The run that its frames belong to. Once that has ended, they are refused.
    pub run: Option<Id>,
    /// The slot domains that it may write to. Without a list, all but the gateway's own.
    pub domains: Option<Vec<Id>>,
}

impl Default for Producer {
    fn default() -> Self {
        Self { name: "default".into(), agent: DEFAULT_AGENT.into(), run: None, domains: None }
    }
}

/// On whose behalf a payload applies.
pub(super) struct Author {
    /// The agent whose transcript is the default slot.
    pub agent: Id,
    pub run: Option<Id>,
    /// Whether it pushes over HTTP, and so can go silent without the gateway's knowing.
    pub outside: bool,
}

impl Producer {
    /// For what the gateway [keeps](Ledger::keep) itself, under a name that no agent can have.
    pub fn keeper(name: &str) -> Self {
        Self { name: name.into(), agent: name.into(), run: None, domains: None }
    }

    /// What its blocks are signed with when it has no run.
    fn signature(&self) -> Id {
        ["push:", &self.name].concat().into()
    }

    /// Whether it may write to the slots of a domain.
    pub fn may_write(&self, domain: &str) -> bool {
        self.domains.as_ref().is_none_or(|domains| domains.iter().any(|own| **own == *domain))
    }

    fn check_domain(&self, domain: &str) -> Result<(), Fault> {
        if self.may_write(domain) {
            return Ok(());
        }
        let (got, own) = (quote(domain), self.domains.as_deref().unwrap_or_default().join(", "));
        Err(Code::Forbidden
            .because(format!("the domain {got} is not this agent's; write to: {own}")))
    }
}

impl Ledger {
    /// Applies a push, whole or not at all.
    ///
    /// # Errors
    /// On the first line that does not fit the stream, the producer's rights or the limits.
    pub fn push(
        &mut self,
        now: Millis,
        producer: &Producer,
        key: Option<&str>,
        lines: Vec<Line<'_>>,
    ) -> Result<Receipt, Fault> {
        check_id(&producer.name, "producer")?;
        key.iter().try_for_each(|key| check_id(key, "Idempotency-Key"))?;
        let key = key.map(|key| format!("{}\n{key}", producer.name));
        self.once(now, key, |ledger| ledger.transact(now, |batch| batch.order(producer, lines)))
    }

    /// Applies one payload of an agent in this process, and gives the id of the block written.
    ///
    /// # Errors
    /// If it does not fit the stream, the producer's rights or the limits. A block that the catalog
    /// refuses leaves a placeholder.
    pub fn submit(
        &mut self,
        now: Millis,
        producer: &Producer,
        payload: Payload,
    ) -> Result<Option<Id>, Fault> {
        let payload = match self.continue_with(producer, payload) {
            Ok(id) => return Ok(Some(id)),
            Err(payload) => payload,
        };
        let sequel = self.sequel_to(producer, &payload);
        let (id, complaint) = self.transact(now, |batch| {
            let author = batch.author(producer, producer.run.as_ref(), &payload)?;
            let id = batch.perform(producer, author, payload)?;
            batch.check_limits().map(|()| (id, batch.complaints.first().cloned()))
        })?;
        self.sequel = sequel.zip(id.clone()).map(|(sequel, block)| sequel(block));
        complaint.map_or(Ok(id), Err)
    }
}

impl Transaction<'_> {
    /// Decides whose payload this is, and whether the producer may send it.
    pub(super) fn author(
        &self,
        producer: &Producer,
        run: Option<&Id>,
        payload: &Payload,
    ) -> Result<Author, Fault> {
        let slot = match payload {
            Payload::Write(write) => write.slot.as_ref(),
            _ => None,
        };
        if slot.is_some_and(SlotName::is_reserved) {
            return Err(Code::Forbidden.because("the domain `agui` is the gateway's; use another"));
        }
        let author = match run {
            Some(run) => self.named_author(producer, run, payload)?,
            None => self.unnamed_author(slot.map_or(&producer.agent, SlotName::domain), payload)?,
        };
        // A producer with no run has nothing of another's to end or keep alive.
        if author.run.is_some() || matches!(payload, Payload::Write(_)) {
            producer.check_domain(&author.agent)?;
        }
        slot.iter().try_for_each(|slot| producer.check_domain(slot.domain()))?;
        Ok(author)
    }

    fn named_author(&self, producer: &Producer, id: &Id, what: &Payload) -> Result<Author, Fault> {
        let found = self.ledger.runs().find(|(_, run)| run.id == *id);
        match found {
            Some((agent, run)) if run.status == RunStatus::Running => {
                Ok(Author { agent: agent.clone(), run: Some(id.clone()), outside: run.outside })
            }
            // Ending a run again is harmless, and what an agent does when it hears of a Stop.
            _ if matches!(what, Payload::End(_)) => {
                let agent = found.map_or(&producer.agent, |(agent, _)| agent).clone();
                Ok(Author { agent, run: None, outside: false })
            }
            _ => Err(Code::RunEnded
                .because(format!("the run {} is not running; stop working on it", quote(id)))),
        }
    }

    /// A frame that names no run belongs to the outside run, if any, of its slot's domain.
    fn unnamed_author(&self, agent: &str, what: &Payload) -> Result<Author, Fault> {
        let run = self.ledger.running(agent).filter(|run| run.outside).map(|run| run.id.clone());
        let fenced = run.is_none() && self.is_fenced(agent);
        if fenced && matches!(what, Payload::Write(_)) {
            return Err(Code::RunEnded.because(format!(
                "the user stopped the agent {}; stop working and send an `end` frame",
                quote(agent)
            )));
        }
        Ok(Author { agent: agent.into(), run, outside: true })
    }

    pub(super) fn perform(
        &mut self,
        producer: &Producer,
        Author { agent, run, outside }: Author,
        payload: Payload,
    ) -> Result<Option<Id>, Fault> {
        let by = run.clone().unwrap_or_else(|| producer.signature());
        if outside {
            self.ledger.heard(&by, self.now);
        }
        match payload {
            Payload::Write(mut write) => {
                let named = self.surface_home(producer, &agent, &write).or(write.slot.take());
                write.slot = named.or_else(|| self.home_of(producer, &write));
                let known = self.complaints.len();
                let id = self.write(&agent, by.clone(), *write)?;
                if outside {
                    let news = self.complaints[known..].to_vec();
                    news.into_iter().for_each(|fault| self.report(&agent, &by, fault));
                }
                return Ok(id);
            }
            Payload::Log(text) => self.note(Note::Log { by, text }),
            Payload::End(status) => {
                run.iter().for_each(|run| self.end_own_run(run, status));
                if outside {
                    self.close_blocks(&producer.signature(), status);
                }
                if producer.may_write(&agent) {
                    self.lift_fence(&agent);
                }
            }
            Payload::Alive => {}
        }
        Ok(None)
    }

    /// Tells a producer of a fault that came to light after its push was answered.
    pub(super) fn report(&mut self, agent: &str, producer: &Id, fault: Fault) {
        self.tell(Event::Error { agent: agent.into(), producer: producer.clone(), fault });
    }
}
