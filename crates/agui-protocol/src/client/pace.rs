//! Decides when a slot is too slow to render at full rate.

/// A render that takes longer than this is slow.
const SLOW_MS: f64 = 100.0;
/// How many renders in a row must disagree with the present state to change it.
const RUN: u8 = 3;

#[derive(Default)]
pub(super) struct Pace {
    pub throttled: bool,
    disagreeing: u8,
}

impl Pace {
    /// Gives whether this render has throttled or released the slot.
    pub fn rendered(&mut self, millis: f64) -> bool {
        let disagrees = (millis > SLOW_MS) != self.throttled;
        self.disagreeing = if disagrees { self.disagreeing + 1 } else { 0 };
        let changes = self.disagreeing == RUN;
        if changes {
            *self = Self { throttled: !self.throttled, disagreeing: 0 };
        }
        changes
    }
}
