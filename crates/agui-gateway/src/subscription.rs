//! One connection's reader, as either transport uses it.

use std::{pin::Pin, sync::Arc, time::Duration};

use agui_protocol::{
    Body, Code, Delivery, Fault, Frame, Handshake, Millis, Reader, ledger::Ledger,
};
use futures_util::FutureExt;
use tokio::time::{Instant, Sleep, sleep};

use crate::{
    access::Grant,
    hub::Hub,
    now,
    stream::{State, Stream},
};

/// Frames that are ready together go out in writes of about this size.
const WRITE_BYTES: usize = 64 << 10;

pub(crate) struct Subscription {
    hub: Arc<Hub>,
    stream: Arc<Stream>,
    /// The reader lives in the stream, where its agents can see what is watched.
    key: usize,
    alarm: Pin<Box<Sleep>>,
    alarm_at: Millis,
    expires: Millis,
    rewound: u32,
    once: bool,
    has_more: bool,
    ended: bool,
}

impl Subscription {
    pub fn new(hub: &Arc<Hub>, grant: Grant, handshake: &Handshake) -> Result<Self, Fault> {
        let Grant { stream, expires, admitted, .. } = grant;
        hub.drain.check_viewers()?;
        let (mut state, limit) = (stream.lock()?, hub.rules.limits.viewers);
        if state.readers.len() >= limit {
            let message = format!("over the limit of {limit} connections to a stream");
            return Err(Code::TooFast.because(message + "; try again when some have closed"));
        }
        let reader = Reader::new(now(), handshake, &state.ledger)?.admitted_at(admitted);
        if state.readers.is_empty() {
            // Most streams have one viewer, and a slab would start with room for four.
            state.readers.reserve_exact(1);
        }
        let (key, rewound) = (state.readers.insert(reader), state.ledger.rewound());
        drop(state);
        let (hub, alarm, once) = (hub.clone(), Box::pin(sleep(Duration::ZERO)), handshake.once);
        let subscription = Self {
            hub,
            stream,
            key,
            alarm,
            alarm_at: Millis::MAX,
            expires,
            rewound,
            once,
            has_more: false,
            ended: false,
        };
        subscription.report();
        Ok(subscription)
    }

    /// Changes what is watched, or how.
    pub fn steer<T>(&self, work: impl FnOnce(&mut Reader, &Ledger) -> T) -> Result<T, Fault> {
        let State { readers, ledger, .. } = &mut *self.stream.lock()?;
        self.report();
        Ok(work(&mut readers[self.key], ledger))
    }

    /// The next frame. If the connection must end, the last one says why. Cancelling the wait
    /// loses nothing.
    pub async fn next(&mut self) -> Option<Delivery> {
        while !self.ended {
            let (progress, now) = (self.stream.progress(), now());
            let until = match self.poll(now) {
                Ok(Next::Send(delivery, has_more)) => {
                    self.has_more = has_more;
                    return Some(delivery);
                }
                Ok(Next::Wait(until)) => until.min(self.expires),
                Ok(Next::End) => break,
                Err(fault) => {
                    (self.ended, self.has_more) = (true, false);
                    let frame = Frame::unnumbered(self.stream.id.clone(), now, Body::Error(fault));
                    return Some(Delivery { frame, through: None });
                }
            };
            // An alarm that rings early costs one look, where putting it off would cost at each frame.
            if until < self.alarm_at || self.alarm.is_elapsed() {
                let wait = Duration::from_millis(until.saturating_sub(now));
                self.alarm.as_mut().reset(Instant::now() + wait);
                self.alarm_at = until;
            }
            tokio::select! {
                biased;
                () = progress => {}
                () = &mut self.alarm => {}
            }
        }
        None
    }

    /// The frame that is ready behind the last, unless the write that they share is full.
    pub fn next_in_round(&mut self, bytes: usize) -> Option<Delivery> {
        (self.has_more && bytes < WRITE_BYTES).then(|| self.next().now_or_never())??
    }

    fn poll(&self, now: Millis) -> Result<Next, Fault> {
        if now >= self.expires {
            return Err(
                Code::Unauthorized.because("the credential has expired; connect with a new one")
            );
        }
        let State { readers, ledger, .. } = &mut *self.stream.lock()?;
        if ledger.rewound() != self.rewound {
            return Err(Code::Unavailable.because("the store has lost frames; reconnect"));
        }
        let reader = &mut readers[self.key];
        if self.once && reader.has_caught_up() {
            return Ok(Next::End);
        }
        Ok(match reader.poll(now, ledger) {
            Some(delivery) => Next::Send(delivery, reader.deadline(ledger) <= now),
            None if self.once && reader.has_caught_up() => Next::End,
            None => self.hub.drain.check_viewers().map(|()| Next::Wait(reader.deadline(ledger)))?,
        })
    }

    fn report(&self) {
        self.hub.cluster.iter().for_each(|cluster| cluster.audience_changed(&self.stream));
    }
}

enum Next {
    /// A frame, and whether another may be ready.
    Send(Delivery, bool),
    Wait(Millis),
    End,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if let Ok(mut state) = self.stream.lock() {
            state.readers.remove(self.key);
            state.last_used = now();
        }
        self.report();
    }
}
