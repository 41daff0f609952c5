//! One connection's reader, as either transport uses it.

use std::{sync::Arc, time::Duration};

use agui_protocol::{
    Body, Code, Delivery, Fault, Frame, Handshake, Limits, Millis, Reader, ledger::Ledger,
};
use tokio::sync::watch;

use crate::{
    access::Grant,
    now,
    stream::{State, Stream},
};

pub(crate) struct Subscription {
    stream: Arc<Stream>,
    /// The reader lives in the stream, where its agents can see what is watched.
    key: usize,
    progress: watch::Receiver<()>,
    expires: Millis,
    once: bool,
    ended: bool,
}

impl Subscription {
    pub fn new(grant: Grant, handshake: &Handshake, limits: &Limits) -> Result<Self, Fault> {
        let Grant { stream, expires, .. } = grant;
        let progress = stream.progress();
        let mut state = stream.lock()?;
        if state.readers.len() >= limits.viewers {
            let message = format!("over the limit of {} connections to a stream", limits.viewers);
            return Err(Code::TooFast.because(message + "; try again when some have closed"));
        }
        let reader = Reader::new(now(), handshake, &state.ledger)?;
        let key = state.readers.insert(reader);
        drop(state);
        Ok(Self { stream, key, progress, expires, once: handshake.once, ended: false })
    }

    pub fn with_reader<T>(
        &self,
        work: impl FnOnce(&mut Reader, &mut Ledger) -> T,
    ) -> Result<T, Fault> {
        let State { readers, ledger, .. } = &mut *self.stream.lock()?;
        Ok(work(&mut readers[self.key], ledger))
    }

    /// The next frame. If the connection must end, the last one says why. Cancelling the wait
    /// loses nothing.
    pub async fn next(&mut self) -> Option<Delivery> {
        while !self.ended {
            let now = now();
            match self.poll(now) {
                Ok(Next::Send(delivery)) => return Some(*delivery),
                Ok(Next::Wait(until)) => {
                    let wait = Duration::from_millis(until.min(self.expires).saturating_sub(now));
                    _ = tokio::time::timeout(wait, self.progress.changed()).await;
                }
                Ok(Next::End) => self.ended = true,
                Err(fault) => {
                    self.ended = true;
                    let frame = Frame::unnumbered(self.stream.id.clone(), now, Body::Error(fault));
                    return Some(Delivery { frame, through: None });
                }
            }
        }
        None
    }

    fn poll(&mut self, now: Millis) -> Result<Next, Fault> {
        if now >= self.expires {
            return Err(
                Code::Unauthorized.because("the credential has expired; connect with a new one")
            );
        }
        self.progress.mark_unchanged();
        self.with_reader(|reader, ledger| {
            if self.once && reader.has_caught_up() {
                return Next::End;
            }
            match reader.poll(now, ledger) {
                Some(delivery) => Next::Send(delivery.into()),
                None if self.once && reader.has_caught_up() => Next::End,
                None => Next::Wait(reader.deadline(ledger)),
            }
        })
    }
}

enum Next {
    Send(Box<Delivery>),
    Wait(Millis),
    End,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if let Ok(mut state) = self.stream.lock() {
            state.readers.remove(self.key);
            state.last_used = now();
        }
    }
}
