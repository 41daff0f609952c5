//! Limits of rate.

use agui_protocol::{Code, Fault, Millis};

/// How far ahead of its rate a caller may get, in microseconds.
const BURST: u64 = 5_000_000;

/// Allows so many a second on average, and five seconds' worth at once.
#[derive(Default)]
pub(crate) struct Rate {
    /// When all that was allowed so far would have happened at the steady rate, in microseconds.
    paid_until: u64,
}

impl Rate {
    pub fn admit(&mut self, now: Millis, per_second: u32, what: &str) -> Result<(), Fault> {
        let now = now * 1_000;
        // The upper bound keeps a clock that is set back from locking callers out.
        self.paid_until = self.paid_until.clamp(now, now + BURST);
        let paid_until = self.paid_until + 1_000_000 / u64::from(per_second.max(1));
        if paid_until > now + BURST {
            let message = format!("over the limit of {per_second} {what} a second; slow down");
            return Err(Code::TooFast.because(message));
        }
        self.paid_until = paid_until;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_the_rate_holds() {
        let mut rate = Rate::default();
        let mut admitted =
            |now| (0..1_000).filter(|_| rate.admit(now, 20, "inputs").is_ok()).count();
        assert_eq!([admitted(9_000), admitted(10_000), admitted(99_000)], [100, 20, 100]);
        assert_eq!([admitted(5_000), admitted(6_000)], [0, 20], "after the clock was set back");
    }
}
