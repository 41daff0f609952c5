//! Gets a write to its stream's writer, and the answer back.

use std::{
    collections::HashMap,
    mem::DropGuard,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use agui_protocol::{Code, Fault, Id, ledger::Receipt};
use axum::body::Bytes;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::{sync::oneshot, time::sleep};

use super::Cluster;
use crate::{
    store::Store,
    stream::{Stream, unavailable},
    write::Request,
};

const BETWEEN_TRIES: Duration = Duration::from_millis(200);
const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
/// How many of the latest requests are known again, if a connection delivers one twice.
const REMEMBERED: usize = 10_000;

/// A line of JSON. The body of a push follows it as it is.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Letter<R> {
    /// `birth` is that of the stream that the request was authorised for, if it existed.
    Ask {
        from: Id,
        number: u64,
        stream: Id,
        birth: Option<u32>,
        request: R,
    },
    Answer {
        number: u64,
        outcome: Outcome,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Outcome {
    Done(Receipt),
    Refused(Fault),
    /// Nothing was done, because the node does not write the stream.
    Moved,
}

#[derive(Default)]
pub(super) struct Post(Mutex<Desk>);

#[derive(Default)]
struct Desk {
    last_number: u64,
    waiting: HashMap<u64, oneshot::Sender<Outcome>>,
    seen: IndexSet<(Id, u64)>,
}

impl Cluster {
    /// Has the stream's writer carry out a request. Gives nothing if this node is the writer, or
    /// has just become it. If the writer has died, this waits until its lease has run out.
    pub async fn forward(
        self: &Arc<Self>,
        stream: &Arc<Stream>,
        request: &Request,
    ) -> Result<Option<Receipt>, Fault> {
        let deadline = Instant::now() + self.redis.lease() * 2;
        while let Some(writer) = stream.with_replica(|replica, _| replica.follows().cloned())? {
            if Instant::now() > deadline {
                return Err(unavailable());
            }
            let Some(writer) = writer else {
                self.take_over(stream, None).await?;
                continue;
            };
            match self.ask(&writer, stream, request).await? {
                Some(Outcome::Done(receipt)) => return Ok(Some(receipt)),
                Some(Outcome::Refused(fault)) => return Err(fault),
                Some(Outcome::Moved) => {}
                None if self.redis.has_expired(&writer).await? => {
                    self.take_over(stream, Some(&writer)).await?;
                }
                None => sleep(BETWEEN_TRIES).await,
            }
            self.catch_up(stream).await?;
        }
        Ok(None)
    }

    /// Gives nothing if the writer was not listening. After an error, it may have done the work.
    async fn ask(
        &self,
        writer: &Id,
        stream: &Stream,
        request: &Request,
    ) -> Result<Option<Outcome>, Fault> {
        let birth = stream.with_replica(|_, ledger| ledger.exists().then(|| ledger.birth()))?;
        self.report_first(stream).await?;
        let (waiting, answer) = self.post.expect();
        let (from, number, stream) = (self.redis.node().clone(), *waiting, stream.id.clone());
        let letter = seal(&Letter::Ask { from, number, stream, birth, request }, request.body());
        if !self.redis.send(writer, &letter).await? {
            return Ok(None);
        }
        self.hub()?.metrics.forwards.inc();
        let died = async {
            loop {
                sleep(self.redis.lease() / 10).await;
                if self.redis.has_expired(writer).await.unwrap_or(true) {
                    return;
                }
            }
        };
        tokio::select! {
            biased;
            answer = answer => answer.map(Some).map_err(|_| unavailable()),
            () = self.redis.outage() => Err(unavailable()),
            () = died => Err(unavailable()),
            () = sleep(ANSWER_TIMEOUT) => Err(unavailable()),
        }
    }

    pub(super) fn open_letter(self: Arc<Self>, letter: Vec<u8>) {
        let letter = Bytes::from(letter);
        let Some(end) = letter.iter().position(|byte| *byte == b'\n') else { return };
        match serde_json::from_slice::<Letter<Value>>(&letter[..end]) {
            Ok(Letter::Answer { number, outcome }) => {
                if let Some(waiter) = self.post.desk().waiting.remove(&number) {
                    _ = waiter.send(outcome);
                }
            }
            Ok(Letter::Ask { from, number, stream, birth, request }) => {
                if !self.post.is_new(&from, number) {
                    return;
                }
                tokio::spawn(async move {
                    // A node of a later release may ask for something that this one cannot do.
                    let request = Request::deserialize(request).map_err(|_| unavailable());
                    let request = request.map(|it| it.with_body(letter.slice(end + 1..)));
                    let outcome = async { self.serve(&from, &stream, birth, request?).await };
                    let outcome = outcome.await.unwrap_or_else(Outcome::Refused);
                    self.redis
                        .send(&from, &seal(&Letter::<()>::Answer { number, outcome }, b""))
                        .await
                });
            }
            Err(_) => tracing::error!("a message from another node is unreadable"),
        }
    }

    async fn serve(
        &self,
        from: &Id,
        id: &Id,
        birth: Option<u32>,
        request: Request,
    ) -> Result<Outcome, Fault> {
        let hub = self.hub()?;
        let stream = hub.stream(id).await?;
        let (is_writer, is_same, is_busy) = stream.with_replica(|replica, ledger| {
            let is_same = birth.is_none_or(|birth| ledger.exists() && birth == ledger.birth());
            (replica.follows().is_none(), is_same, ledger.is_working())
        })?;
        if !is_writer {
            return Ok(Outcome::Moved);
        }
        if !is_same {
            return Err(Code::NotFound.because("the stream has been deleted"));
        }
        if hub.drain.has_begun() && !is_busy {
            self.redis.claim(id, Some(self.redis.node()), from).await?;
            stream.close();
            return Ok(Outcome::Moved);
        }
        request.perform(&hub, &stream).await.map(Outcome::Done)
    }
}

impl Post {
    /// Numbers a request, and waits for its answer until the number is dropped.
    fn expect(&self) -> (DropGuard<u64, impl FnOnce(u64)>, oneshot::Receiver<Outcome>) {
        let (mut desk, (sender, answer)) = (self.desk(), oneshot::channel());
        desk.last_number += 1;
        let number = desk.last_number;
        desk.waiting.insert(number, sender);
        (DropGuard::new(number, |number| _ = self.desk().waiting.remove(&number)), answer)
    }

    fn is_new(&self, from: &Id, number: u64) -> bool {
        let seen = &mut self.desk().seen;
        if seen.len() == 2 * REMEMBERED {
            seen.drain(..REMEMBERED);
        }
        seen.insert((from.clone(), number))
    }

    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn seal(letter: &Letter<impl Serialize>, body: &[u8]) -> Vec<u8> {
    [&serde_json::to_vec(letter).unwrap_or_default(), &b"\n"[..], body].concat()
}
