//! The one task that writes to the store. Whatever changes while it waits goes into its next group,
//! so a thousand streams cost one sync.

use std::{
    iter,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use agui_protocol::{Fault, ledger::Commit};
use tokio::sync::mpsc::UnboundedReceiver;

use crate::{
    agent,
    hub::Hub,
    now,
    store::{Append, Position},
    stream::{Stream, unavailable},
    typeset,
};

/// When many streams are busy, a wait makes groups far larger, and so cheaper. It is this long for
/// each stream in the last group.
const WAIT_PER_STREAM: Duration = Duration::from_micros(50);
const WAITS: (Duration, Duration) = (Duration::from_micros(500), Duration::from_millis(10));
/// A group this large is worth a thread of its own to write as JSON.
const LARGE_GROUP: usize = 1 << 20;

/// A commit on its way to the store.
struct Taken {
    stream: Arc<Stream>,
    after: Position,
    term: u64,
    /// The seq that it brings the stream to.
    seq: u64,
    commit: Commit,
    checkpoint: Option<Box<Commit>>,
}

pub(crate) async fn run(hub: Weak<Hub>, mut queue: UnboundedReceiver<Arc<Stream>>) {
    let mut streams = Vec::new();
    // Taking a commit lets its stream queue again, so the group is fixed before that.
    while queue.recv_many(&mut streams, usize::MAX).await > 0
        && let Some(hub) = hub.upgrade()
    {
        let wait = WAIT_PER_STREAM.saturating_mul(streams.len().try_into().unwrap_or(u32::MAX));
        let group = streams.drain(..).filter_map(take).collect();
        // In a task of its own, so that a panic costs one group and not all that follow.
        _ = tokio::spawn(commit(hub, group)).await;
        if wait >= WAITS.0 {
            tokio::time::sleep(wait.min(WAITS.1)).await;
        }
    }
}

fn take(stream: Arc<Stream>) -> Option<Taken> {
    let mut state = stream.lock().ok()?;
    state.queued = false;
    let (last_term, term) = state.replica.as_ref().map_or((0, 0), |replica| replica.terms());
    let (ledger, now) = (&mut state.ledger, now());
    let (commits, commit) = ledger.take_commit(now)?;
    let checkpoint = ledger.needs_checkpoint().then(|| ledger.checkpoint(now).into());
    let (after, seq) = (Position { commits, term: last_term }, ledger.seq());
    drop(state);
    Some(Taken { stream, after, term, seq, commit, checkpoint })
}

async fn commit(hub: Arc<Hub>, group: Vec<Taken>) {
    let streams: Vec<_> = group.iter().map(|taken| taken.stream.clone()).collect();
    let Ok((group, stored)) = store(&hub, group).await else {
        return streams.iter().for_each(|stream| stream.close());
    };
    for (Taken { stream, commit, .. }, stored) in group.into_iter().zip(stored) {
        match (stored, &hub.cluster) {
            (true, _) => publish(&hub, &stream, commit),
            (false, Some(cluster)) => cluster.abandon(&stream),
            (false, None) => stream.close(),
        }
        hub.metrics.failed_commits.inc_by((!stored).into());
    }
}

/// Gives the group back, and for each commit whether it is stored.
async fn store(hub: &Arc<Hub>, group: Vec<Taken>) -> Result<(Vec<Taken>, Vec<bool>), Fault> {
    let bytes: usize = group.iter().map(Taken::bytes).sum();
    let write = |group: Vec<Taken>| {
        let appends = group.iter().map(Taken::to_append).collect::<Result<Vec<_>, _>>();
        Ok((appends.map_err(|_| unavailable())?, group))
    };
    let (appends, group) = match bytes < LARGE_GROUP {
        true => write(group)?,
        false => hub.blocking(move |_| write(group)).await?,
    };
    let started = Instant::now();
    let stored = hub.store.append(now(), appends).await.map_err(Fault::from);
    let stored = stored.unwrap_or_else(|_| vec![false; group.len()]);
    hub.metrics.commit_seconds.observe(started.elapsed().as_secs_f64());
    if hub.subscribers.is_empty() {
        return Ok((group, stored));
    }
    hub.blocking(|hub| {
        for (taken, _) in iter::zip(&group, &stored).filter(|(_, stored)| **stored) {
            hub.subscribers.tell(&taken.stream.id, taken.seq, taken.commit.edits());
        }
        Ok((group, stored))
    })
    .await
}

impl Taken {
    fn bytes(&self) -> usize {
        if self.checkpoint.is_some() { LARGE_GROUP } else { self.commit.bytes() }
    }

    fn to_append(&self) -> serde_json::Result<Append> {
        Ok(Append {
            stream: self.stream.id.clone(),
            after: self.after,
            term: self.term,
            lines: serde_json::to_string(&self.commit)?,
            checkpoint: self.checkpoint.as_ref().map(serde_json::to_string).transpose()?,
        })
    }
}

fn publish(hub: &Arc<Hub>, stream: &Arc<Stream>, commit: Commit) {
    hub.metrics.count(&commit);
    // An agent starts only now, so that no tool runs for a prompt that the store has lost.
    let started: Vec<_> = commit.started().cloned().collect();
    let changes_runs = commit.runs().next().is_some();
    _ = stream.change(|state, now| {
        typeset::notice(hub, stream, state, commit.edits());
        state.ledger.stored(commit);
        state.replica.iter_mut().for_each(|replica| replica.stored());
        state.last_used = now;
        started.into_iter().for_each(|run| agent::start(hub, stream, state, run));
        agent::deliver(hub, state, now);
        Ok(())
    });
    stream.announce();
    if changes_runs {
        stream.announce_runs();
    }
}
