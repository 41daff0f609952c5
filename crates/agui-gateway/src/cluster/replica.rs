//! One node's copy of a stream: keeping it current, and becoming its writer.

use std::{collections::HashMap, sync::Arc, time::Instant};

use agui_protocol::{
    Fault, Id,
    ledger::{Commit, Ledger},
};

use super::{CHECK, Cluster, census::Census};
use crate::{
    agent,
    hub::{Hub, parse_commit},
    random,
    store::{
        Position,
        redis::{Entry, Tail},
    },
    stream::{State, Stream, unavailable},
    write::Request,
};

pub(crate) struct Replica {
    role: Role,
    /// The term of the last stored commit.
    term: u64,
    /// Held during a read from Redis. It tells when the last that succeeded began.
    reading: Arc<tokio::sync::Mutex<Option<Instant>>>,
    pub(super) check_at: Instant,
    /// Who watches on the other nodes.
    pub(super) elsewhere: HashMap<Id, Census>,
}

enum Role {
    Writer { term: u64 },
    Follower { writer: Option<Id> },
}

impl Replica {
    pub fn new() -> Self {
        Self {
            role: Role::Follower { writer: None },
            term: 0,
            reading: Arc::default(),
            check_at: Instant::now() + CHECK,
            elsewhere: HashMap::new(),
        }
    }

    /// Unless this node writes the stream, the one that does, if any.
    pub fn follows(&self) -> Option<&Option<Id>> {
        match &self.role {
            Role::Follower { writer } => Some(writer),
            Role::Writer { .. } => None,
        }
    }

    /// The term of the last stored commit, and that of this node's commits.
    pub fn terms(&self) -> (u64, u64) {
        match self.role {
            Role::Writer { term } => (self.term, term),
            Role::Follower { .. } => (self.term, 0),
        }
    }

    /// Notes that a commit of this node's is stored.
    pub fn stored(&mut self) {
        self.term = self.terms().1;
    }

    fn position(&self, ledger: &Ledger) -> Position {
        Position { commits: ledger.commits_stored(), term: self.term }
    }
}

impl Stream {
    pub(super) fn with_replica<T>(
        &self,
        work: impl FnOnce(&mut Replica, &mut Ledger) -> T,
    ) -> Result<T, Fault> {
        let State { replica, ledger, .. } = &mut *self.lock()?;
        Ok(work(replica.as_mut().ok_or_else(unavailable)?, ledger))
    }
}

/// Applies a commit that Redis has announced. Gives whether the stream is current through it.
pub(super) fn take_commit(stream: &Stream, after: Position, entry: &Entry) -> bool {
    let take = |replica: &mut Replica, ledger: &mut Ledger| {
        let position = replica.position(ledger);
        if let Role::Writer { term } = replica.role {
            return term == entry.position.term;
        }
        if position == after
            && let Ok(commit) = parse_commit(&stream.id, &entry.json)
            && !commit.is_checkpoint()
        {
            ledger.replay(commit);
            replica.term = entry.position.term;
            stream.announce();
            return true;
        }
        position.term == entry.position.term && position.commits >= entry.position.commits
    };
    stream.with_replica(take).unwrap_or(true)
}

impl Cluster {
    /// Brings a stream up to all that Redis held when this was called. A crowd shares one read.
    pub async fn catch_up(self: &Arc<Self>, stream: &Arc<Stream>) -> Result<(), Fault> {
        let asked = Instant::now();
        let reading = stream.with_replica(|replica, _| replica.reading.clone())?;
        let mut last_read = reading.lock_owned().await;
        if last_read.is_some_and(|began| began > asked) {
            return stream.lock().map(drop);
        }
        let began = Instant::now();
        let position = stream.with_replica(|replica, ledger| replica.position(ledger))?;
        let tail = self.redis.read(&stream.id, position).await?;
        if tail.is_lost {
            stream.close();
            self.rewind(&stream.id, &tail);
            return Err(unavailable());
        }
        let bytes = tail.entries.iter().map(|entry| entry.json.len()).sum();
        let (stream, node) = (stream.clone(), self.redis.node().clone());
        let apply = move |hub: &Hub| {
            apply(hub, &stream, tail, &node).inspect_err(|_| stream.close())?;
            *last_read = Some(began);
            stream.announce();
            Ok(())
        };
        self.hub()?.sized(bytes, apply).await
    }

    /// Closes a stream whose commit was not stored, and finds out whether earlier ones were lost.
    pub fn abandon(self: &Arc<Self>, stream: &Stream) {
        let position = stream.with_replica(|replica, ledger| replica.position(ledger));
        let (cluster, id) = (self.clone(), stream.id.clone());
        stream.close();
        tokio::spawn(async move {
            let tail = cluster.redis.read(&id, position.ok()?).await.ok()?;
            tail.is_lost.then(|| cluster.rewind(&id, &tail))
        });
    }

    /// Pages may have seen commits that a failover has lost, and their seqs will be used again.
    fn rewind(&self, id: &Id, tail: &Tail) {
        let (Ok(hub), true) = (self.hub(), tail.exists) else { return };
        tracing::error!(stream = %id, "Redis has lost the end of a stream; its pages start afresh");
        hub.metrics.rewinds.inc();
        let id = id.clone();
        tokio::spawn(async move { hub.write(&hub.stream(&id).await?, Request::Rewind).await });
    }
}

fn apply(hub: &Hub, stream: &Arc<Stream>, tail: Tail, node: &Id) -> Result<(), Fault> {
    let Tail { writer, entries, .. } = tail;
    let parse = |entry: &Entry| Ok((entry.position, parse_commit(&stream.id, &entry.json)?));
    let commits = entries.iter().map(parse).collect::<Result<Vec<(_, Commit)>, Fault>>()?;
    stream.change(|state, now| {
        let replica = state.replica.as_mut().ok_or_else(unavailable)?;
        if let Role::Writer { term } = replica.role {
            let is_ours = writer.is_none_or(|writer| writer == *node)
                && commits.iter().all(|(position, _)| position.term == term);
            return is_ours.ok_or_else(unavailable);
        }
        let ledger = &mut state.ledger;
        let birth = ledger.exists().then(|| ledger.birth());
        for (position, commit) in commits {
            if position.commits > ledger.commits_stored() {
                ledger.replay(commit);
                replica.term = position.term;
            }
        }
        // It was deleted and made anew, and a checkpoint has hidden that.
        if birth.is_some_and(|birth| birth != ledger.birth()) {
            return Err(unavailable());
        }
        if writer.as_ref() == Some(node) {
            replica.role = Role::Writer { term: random() };
            ledger.recover(now);
            agent::deliver(hub, state, now);
        } else {
            replica.role = Role::Follower { writer };
        }
        Ok(())
    })
}
