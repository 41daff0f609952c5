//! The one thread that writes to the store. Whatever changes while it waits for the disk goes into
//! its next group, so a thousand streams cost one sync.

use std::{
    sync::{Arc, Weak, mpsc::Receiver},
    thread,
    time::Duration,
};

use agui_protocol::ledger::Commit;

use crate::{agent, hub::Hub, now, store::Append, stream::Stream, typeset};

/// When this many streams are busy, a short wait makes groups far larger, and so cheaper.
const CROWD: usize = 8;
const CROWDED_WAIT: Duration = Duration::from_millis(2);

/// A stream, the seq that a commit brings it to, and that commit.
type Taken = (Arc<Stream>, u64, Commit);

pub(crate) fn run(hub: &Weak<Hub>, queue: &Receiver<Arc<Stream>>) {
    while let Ok(first) = queue.recv()
        && let Some(hub) = hub.upgrade()
    {
        // Taking a commit lets its stream queue again, so the group is fixed before that.
        let streams: Vec<_> = [first].into_iter().chain(queue.try_iter()).collect();
        let is_crowded = streams.len() >= CROWD;
        commit(&hub, streams);
        if is_crowded {
            thread::sleep(CROWDED_WAIT);
        }
    }
}

fn commit(hub: &Arc<Hub>, streams: Vec<Arc<Stream>>) {
    let (taken, group): (Vec<_>, Vec<_>) = streams.into_iter().filter_map(take).unzip();
    let accepted = hub.with_store(|store| store.append(now(), &group)).unwrap_or_default();
    let accepted = accepted.into_iter().chain(std::iter::repeat(false));
    for ((stream, seq, commit), accepted) in taken.into_iter().zip(accepted) {
        if accepted {
            hub.subscribers.tell(&stream.id, seq, commit.edits());
            publish(hub, &stream, commit);
        } else {
            stream.close();
        }
    }
}

fn take(stream: Arc<Stream>) -> Option<(Taken, Append)> {
    let (seq, expected, commit, checkpoint) = {
        let mut state = stream.lock().ok()?;
        state.queued = false;
        let ledger = &mut state.ledger;
        let (expected, commit) = ledger.take_commit(now())?;
        (
            ledger.seq(),
            expected,
            commit,
            ledger.needs_checkpoint().then(|| ledger.checkpoint(now())),
        )
    };
    let json = serde_json::to_string(checkpoint.as_ref().unwrap_or(&commit));
    let (json, is_checkpoint) = (json.inspect_err(|_| stream.close()).ok()?, checkpoint.is_some());
    let append = Append { stream: stream.id.clone(), expected, json, is_checkpoint };
    Some(((stream, seq, commit), append))
}

fn publish(hub: &Arc<Hub>, stream: &Arc<Stream>, commit: Commit) {
    // An agent starts only now, so that no tool runs for a prompt that the store has lost.
    let started: Vec<_> = commit.started().cloned().collect();
    _ = stream.change(|state, now| {
        typeset::notice(hub, stream, state, commit.edits());
        state.ledger.stored(commit);
        state.last_used = now;
        started.into_iter().for_each(|run| agent::start(hub, stream, state, run));
        agent::deliver(hub, state, now);
        Ok(())
    });
    stream.announce();
}
